// Hand tools. Each lies along x, and opens about z.
#include "kinematics/generator/fittings.h"
#include "kinematics/generator/objects.h"

enum { MOST_STATIONS = 6 };

// The arm on the side y > 0; the other is its mirror image.
typedef struct {
    Station path[MOST_STATIONS];
    int count;
    bool round;
    double lift;  // along the pin, where the arms lie on each other
    double splay; // rad
    Block pad;    // a jaw or a grip, unless it is empty
    double loop;  // the radius of a ring for a finger, or 0
} Arm;

static void add_arm(Assembly *a, const Arm *arm, double sign) {
    Station path[MOST_STATIONS];
    int first = a->point_count;
    for (int k = 0; k < arm->count; k++) {
        path[k] = arm->path[k];
        path[k].at = vec3(path[k].at.x, sign * path[k].at.y, sign * arm->lift);
    }
    add_swept(a, UP, path, arm->count, arm->round);
    if (block_size(arm->pad).x > 0) {
        Vec3 center = block_center(arm->pad);
        add_block(a, block_around(vec3(center.x, sign * center.y, sign * arm->lift),
                                  block_size(arm->pad)));
    }
    if (arm->loop > 0) {
        Vec3 center = vec3_add(arm->path[0].at, vec3(-0.6 * arm->loop, 0, 0));
        center = vec3(center.x, sign * larger(center.y, arm->loop), sign * arm->lift);
        Vec3 half = vec3(0, 0, path[0].thickness / 2);
        add_tube(a, vec3_sub(center, half), vec3_add(center, half), arm->loop, 0.7 * arm->loop);
    }
    turn_points(a, first, vec3(0, 0, 0), vec3(0, 0, sign * arm->splay));
}

// The arms open equally about the origin, and the base is just their pin.
static void add_arms(Assembly *a, const Arm *arm, double low, double high) {
    a->loose = true;
    int first = begin_hinged(a, 0, vec3(0, 0, 0), UP, low / 2, high / 2);
    add_arm(a, arm, 1);
    int second = begin_hinged(a, 0, vec3(0, 0, 0), DOWN, low / 2, high / 2);
    a->members[second].mirrors = first;
    add_arm(a, arm, -1);
    a->current = 0;
}

static void add_pin(Assembly *a, double width, double length) {
    add_rod(a, chance(a, 0.3) ? ROD_SQUARE : ROD_ROUND, BACK,
            (Station){vec3(0, 0, -length / 2), width, width}, vec3(0, 0, length / 2));
}

void build_tongs(Assembly *a) {
    double width = scale_between(a, 0.015, 0.12), thickness = scale_between(a, 0.03, 0.22);
    bool stacked = thickness < width && chance(a, 0.4);
    double apart = a->style.gap / 2 + (chance(a, 0.25) ? between(a, 0, 0.05) : 0);
    double y = stacked ? 0 : width / 2 + apart, tip = chance(a, 0.7) ? 1 : between(a, 0.3, 1.6);
    double bow = chance(a, 0.3) ? between(a, 0.02, 0.1) : 0;
    Arm arm = {
        .path = {{vec3(chance(a, 0.7) ? 0 : -between(a, 0, apart > 0.015 ? 0.45 : 0.15), y, 0),
                  width, thickness}},
        .count = 1,
        .lift = stacked ? (thickness + a->style.gap) / 2 : 0};
    if (bow > 0)
        arm.path[arm.count++] =
            (Station){vec3(between(a, 0.4, 0.85), y + bow, 0), width, thickness};
    arm.path[arm.count++] = (Station){vec3(1, y, 0), width * smaller(tip, 1), thickness * tip};
    arm.round = chance(a, 0.15);
    arm.splay = stacked || chance(a, 0.35) ? between(a, 0.02, 0.25) : 0;
    if (chance(a, 0.35)) {
        double length = between(a, 0.06, 0.25), broad = thickness * between(a, 1, 2);
        arm.pad = block_around(vec3(1 - length / 3, y, 0), vec3(length, width + apart, broad));
    }
    add_arms(a, &arm, -2 * arm.splay, between(a, 0.6, 1.3));
    if (a->style.hinges)
        add_pin(a, 2 * y + width * between(a, -0.3, 1),
                2 * arm.lift + thickness * between(a, 1, 1.4));
}

void build_scissors(Assembly *a) {
    double width = scale_between(a, 0.03, 0.11), thickness = scale_between(a, 0.012, 0.11);
    double blade = between(a, 0.22, 0.8), grip = 1 - blade, kind = between(a, 0, 1);
    double tip = chance(a, 0.5) ? width : width * between(a, 0.15, 0.7);
    Arm arm = {.path = {{vec3(-grip, 0, 0), width, thickness}, {vec3(blade, 0, 0), tip, thickness}},
               .count = 2,
               .lift = (thickness + a->style.gap) / 2};
    if (kind < 0.55) { // straight bars that cross
        arm.splay = chance(a, 0.45) ? 0 : between(a, 0.04, 0.3);
        arm.lift *= arm.splay == 0 || chance(a, 0.8);
    } else { // the handles bend apart, and the jaws meet
        double spread = between(a, 0.06, 0.16);
        arm.path[0].at.y = -spread;
        arm.path[1] =
            (Station){vec3(-grip * between(a, 0.3, 0.7), -0.8 * spread, 0), width, thickness};
        arm.path[2] = (Station){vec3(0, 0, 0), width * between(a, 1, 1.5), thickness};
        arm.path[3] = (Station){vec3(blade / 2, between(a, 0.4, 1) * width, 0), width, thickness};
        arm.path[4] = (Station){vec3(blade, tip / 2, 0), tip, thickness};
        arm.count = 5;
        arm.lift *= chance(a, 0.7);
    }
    if (a->style.handles && kind < 0.55)
        arm.loop = between(a, 0.05, 0.1);
    else if (a->style.handles)
        arm.pad = block_around(arm.path[0].at, vec3(0.4 * grip, 1.4 * width, 1.4 * thickness));
    add_arms(a, &arm, -2 * arm.splay, between(a, 0.6, 1.3));
    if (chance(a, 0.5))
        add_pin(a, width * between(a, 0.4, 1), (2 * arm.lift + thickness) * between(a, 1.05, 1.5));
}

void build_knife(Assembly *a) {
    double width = between(a, 0.12, 0.3), thickness = between(a, 0.06, 0.16);
    double steel = thickness * between(a, 0.15, 0.5), broad = width * between(a, 0.6, 1);
    Block handle = block_around(vec3(0.5 - width / 2, 0, 0), vec3(1, width, thickness));
    Block slot = block_around(block_center(handle), vec3(2, 1, steel + 2 * a->style.gap));
    slot = chance(a, 0.5) ? block_slice(slot, BACK, 0.5 - 0.35 * width, 1)
                          : block_slice(slot, RIGHT, 0, 0.7);
    bool beside = chance(a, 0.3), open = chance(a, 0.25);
    add_carved(a, handle, &slot, !beside);
    if (a->style.hinges)
        add_pin(a, 0.3 * width, 1.3 * thickness + 2 * beside * steel);
    double z = beside ? (thickness + steel) / 2 + a->style.gap : 0, y = between(a, 0, 0.3) * width;
    double length = between(a, 0.65, 0.85) * (open ? -1 : 1);
    begin_hinged(a, 0, vec3(0, 0, 0), open ? DOWN : UP, 0, between(a, 2, 2.6));
    Station blade[] = {{vec3(-0.1 * length, y, z), broad, steel},
                       {vec3(0.7 * length, y, z), broad, steel},
                       {vec3(length, y, z), broad * between(a, 0.1, 1), steel}};
    add_swept(a, UP, blade, 3, false);
    a->loose = true;
}
