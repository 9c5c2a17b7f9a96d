// Volume, centre and second moments, as sums over the tetrahedra from one origin to each triangle.
// Each hole is first capped by a fan from the middle of its border.
#include "geometry/surface/stages.h"

typedef struct {
    Vec3 origin;
    double volume;
    Vec3 first;
    Mat3 second;
} Sums;

// With s = a + b + c: the integral of x is V s / 4, and of x x' it is V (aa' + bb' + cc' + ss')
// / 20.
static void add_tetrahedron(Sums *sums, double times, Vec3 a, Vec3 b, Vec3 c) {
    Vec3 terms[4] = {vec3_sub(a, sums->origin), vec3_sub(b, sums->origin),
                     vec3_sub(c, sums->origin)};
    terms[3] = vec3_add(vec3_add(terms[0], terms[1]), terms[2]);
    double volume = times * vec3_dot(terms[0], vec3_cross(terms[1], terms[2])) / 6;
    sums->volume += volume;
    sums->first = vec3_add_scaled(sums->first, volume / 4, terms[3]);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 4; k++)
                sums->second.at[i][j] += volume / 20 * AXIS(terms[k], i) * AXIS(terms[k], j);
}

// A cap must run `times` more often from `low` to `high` than back.
typedef struct {
    int low, high, times;
} Border;

// Kept at the vertex that stands for the border.
typedef struct {
    int parent;
    double length;
    Vec3 moment, area;
} Hole;

static Hole *hole_at(Hole *holes, int vertex) {
    while (holes[vertex].parent != vertex)
        vertex = holes[vertex].parent = holes[holes[vertex].parent].parent;
    return &holes[vertex];
}

static int list_borders(const Surface *surface, const HalfEdge *halves, int count,
                        Border *borders) {
    int border_count = 0;
    for (int i = 0, uses; i < count; i += uses) {
        int times = 0;
        uses = edge_uses(&halves[i], halves + count);
        for (int k = 0; k < uses; k++)
            times += runs_upwards(surface, &halves[i + k]) ? -1 : 1;
        if (times)
            borders[border_count++] = (Border){halves[i].low, halves[i].high, times};
    }
    return border_count;
}

// Returns the area of the caps but those within the solid, such as the open back of an eyeball.
static double cap_holes(const Surface *surface, const Border *borders, int count, Hole *holes,
                        Sums *sums) {
    const Vec3 *vertices = surface->vertices;
    for (int v = 0; v < surface->vertex_count; v++)
        holes[v].parent = v;
    for (int k = 0; k < count; k++) {
        int root = hole_at(holes, borders[k].high)->parent;
        hole_at(holes, borders[k].low)->parent = root;
    }
    for (int k = 0; k < count; k++) {
        Hole *hole = hole_at(holes, borders[k].low);
        Vec3 a = vertices[borders[k].low], b = vertices[borders[k].high];
        double length = vec3_length(vec3_sub(a, b));
        hole->length += length;
        hole->moment = vec3_add_scaled(hole->moment, length / 2, vec3_add(a, b));
    }
    for (int k = 0; k < count; k++) {
        Hole *hole = hole_at(holes, borders[k].low);
        Vec3 a = vertices[borders[k].low], b = vertices[borders[k].high];
        Vec3 middle = vec3_scale(1 / hole->length, hole->moment);
        add_tetrahedron(sums, borders[k].times, a, b, middle);
        hole->area = vec3_add_scaled(hole->area, borders[k].times, vector_area(a, b, middle));
    }
    double area = 0;
    for (int v = 0; v < surface->vertex_count; v++)
        if (holes[v].length > 0 &&
            surface_winding(surface, vec3_scale(1 / holes[v].length, holes[v].moment)) < 0.75)
            area += vec3_length(holes[v].area);
    return area;
}

// Under this share of area^(3/2), a volume is the rounding of a flat mesh.
static const double LEAST_VOLUME = 1e-6;

static bool is_positive_definite(const Mat3 *m) {
    Vec3 minors = vec3_cross(mat3_row(m, 0), mat3_row(m, 1));
    return m->at[0][0] > 0 && minors.z > 0 && vec3_dot(minors, mat3_row(m, 2)) > 0;
}

// A wavy sheet has lobes on both sides of its cap, whose sums are those of no solid.
static void take_means(const Sums *sums, Moments *moments) {
    moments->center = sums->origin;
    if (!(fabs(sums->volume) > LEAST_VOLUME * pow(moments->area, 1.5)))
        return;
    Vec3 center = vec3_scale(1 / sums->volume, sums->first);
    Mat3 spread;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            spread.at[i][j] =
                sums->second.at[i][j] / sums->volume - AXIS(center, i) * AXIS(center, j);
    if (!is_positive_definite(&spread))
        return;
    moments->volume = sums->volume;
    moments->center = vec3_add(sums->origin, center);
    moments->spread = spread;
}

bool measure_moments(Arena *scratch, Surface *surface, Moments *moments) {
    int count;
    const HalfEdge *halves = list_half_edges(scratch, surface, &count);
    Border *borders = ARENA_TAKE(scratch, Border, 3 * surface->triangle_count);
    Hole *holes = ARENA_NEW(scratch, Hole, surface->vertex_count);
    if (!halves || !borders || !holes)
        return false;
    *moments = (Moments){0};
    Sums sums = {.origin = surface->nodes->center};
    for (int t = 0; t < surface->triangle_count; t++) {
        const Triangle *triangle = &surface->triangles[t];
        add_tetrahedron(&sums, 1, triangle_corner(surface, triangle, 0),
                        triangle_corner(surface, triangle, 1),
                        triangle_corner(surface, triangle, 2));
        moments->area += vec3_length(triangle_area(surface, triangle));
    }
    int border_count = list_borders(surface, halves, count, borders);
    surface->closed = border_count == 0;
    moments->caps = cap_holes(surface, borders, border_count, holes, &sums);
    take_means(&sums, moments);
    return true;
}
