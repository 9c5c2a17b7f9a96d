// Solids that are lofted through a series of outlines.
#include "geometry/shape.h"
#include "kinematics/generator/assembly.h"

enum { MOST_CORNERS = 24, CAP_RINGS = 3 };

// Its corners are at center + x u + y v, for each (x, y) of the loft's outline.
typedef struct {
    Vec3 center, u, v;
} Section;

typedef struct {
    double outline[MOST_CORNERS][2]; // anticlockwise about u x v, which is the way forwards
    int corner_count;
    int first, last; // the first points of the first section and of the latest
    bool started, pointed;
    Section previous;
} Loft;

static Loft loft_of_arc(int corner_count, double step) {
    Loft loft = {.corner_count = corner_count};
    for (int k = 0; k < corner_count; k++) {
        loft.outline[k][0] = cos(k * step);
        loft.outline[k][1] = sin(k * step);
    }
    return loft;
}

static void join_sections(Assembly *a, Loft *loft, int next, bool pointed) {
    int before = !loft->pointed, after = !pointed;
    for (int k = 0; loft->started && k < loft->corner_count; k++) {
        int l = (k + 1) % loft->corner_count;
        add_quad(a, loft->last + before * k, loft->last + before * l, next + after * l,
                 next + after * k);
    }
    loft->first = loft->started ? loft->first : next;
    loft->last = next;
    loft->started = true;
    loft->pointed = pointed;
}

static void add_section(Assembly *a, Loft *loft, Section section) {
    bool pointed = vec3_dot(section.u, section.u) == 0;
    int first = a->point_count;
    for (int k = 0; k < (pointed ? 1 : loft->corner_count); k++)
        add_point(a,
                  vec3_add_scaled(vec3_add_scaled(section.center, loft->outline[k][0], section.u),
                                  loft->outline[k][1], section.v));
    join_sections(a, loft, first, pointed);
}

static Vec3 mix(Vec3 from, Vec3 to, double share) {
    return vec3_add_scaled(from, share, vec3_sub(to, from));
}

static void loft_to(Assembly *a, Loft *loft, Section to) {
    Section from = loft->previous;
    double length = vec3_length(vec3_sub(to.center, from.center));
    int pieces =
        loft->started && length > smaller(0.15, a->style.cell) ? piece_count(a, length) : 1;
    for (int k = 1; k < pieces; k++) {
        double share = cut_place(a, k, pieces);
        add_section(a, loft,
                    (Section){mix(from.center, to.center, share), mix(from.u, to.u, share),
                              mix(from.v, to.v, share)});
    }
    add_section(a, loft, to);
    loft->previous = to;
}

static void cap_ends(Assembly *a, const Loft *loft) {
    for (int k = 1; k + 1 < loft->corner_count; k++) {
        add_triangle(a, loft->first, loft->first + k + 1, loft->first + k);
        add_triangle(a, loft->last, loft->last + k, loft->last + k + 1);
    }
}

void add_revolved(Assembly *a, Vec3 origin, Vec3 axis, const Ring *rings, int count) {
    Loft loft = loft_of_arc(a->style.sides, 2 * M_PI / a->style.sides);
    Vec3 u = direction_across(axis, vec3_least_axis(axis)), v = vec3_cross(axis, u);
    for (int k = 0; k < count; k++)
        loft_to(a, &loft,
                (Section){vec3_add_scaled(origin, rings[k].height, axis),
                          vec3_scale(rings[k].radius, u), vec3_scale(rings[k].radius, v)});
    if (rings[0].radius > 0)
        join_sections(a, &loft, loft.first, false);
}

void add_tube(Assembly *a, Vec3 from, Vec3 to, double radius, double bore) {
    double length = vec3_length(vec3_sub(to, from));
    add_revolved(a, from, direction_or(vec3_sub(to, from), UP),
                 (Ring[]){{0, bore}, {0, radius}, {length, radius}, {length, bore}}, 4);
}

void add_cylinder(Assembly *a, Vec3 from, Vec3 to, double radius) {
    add_tube(a, from, to, radius, 0);
}

void add_capsule(Assembly *a, Vec3 from, Vec3 to, double radius) {
    double length = vec3_length(vec3_sub(to, from));
    Ring rings[2 * CAP_RINGS + 2];
    int count = 0;
    for (int k = 0; k <= CAP_RINGS; k++) {
        double angle = k * M_PI_2 / CAP_RINGS;
        rings[count++] = (Ring){-radius * cos(angle), radius * sin(angle)};
    }
    for (int k = length > 0 ? CAP_RINGS : CAP_RINGS - 1; k >= 0; k--)
        rings[count++] = (Ring){length - rings[k].height, rings[k].radius};
    add_revolved(a, from, direction_or(vec3_sub(to, from), UP), rings, count);
}

void add_swept(Assembly *a, Vec3 normal, const Station *stations, int count, bool round) {
    int sides = a->style.sides < 10 ? a->style.sides : 10;
    Loft loft = round ? loft_of_arc(sides, 2 * M_PI / sides)
                      : (Loft){{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}}, .corner_count = 4};
    for (int k = 0; k < count; k++) {
        Vec3 at = stations[k].at, none = {0, 0, 0};
        Vec3 in = k > 0 ? direction_or(vec3_sub(at, stations[k - 1].at), none) : none;
        Vec3 out = k + 1 < count ? direction_or(vec3_sub(stations[k + 1].at, at), none) : none;
        Vec3 across = direction_or(vec3_cross(normal, vec3_add(in, out)), UP);
        loft_to(a, &loft,
                (Section){at, vec3_scale(stations[k].width / 2, across),
                          vec3_scale(stations[k].thickness / 2, normal)});
    }
    cap_ends(a, &loft);
}

void add_vault(Assembly *a, Block block) {
    Loft loft = loft_of_arc(a->style.sides / 2 + 1, 2 * M_PI / a->style.sides);
    Vec3 size = block_size(block);
    for (int end = -1; end <= 1; end += 2)
        loft_to(a, &loft,
                (Section){block_point(block, vec3(end, 0, -1)), vec3(0, size.y / 2, 0),
                          vec3(0, 0, size.z)});
    cap_ends(a, &loft);
}
