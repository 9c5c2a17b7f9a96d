// Soft objects: limbs for their solid, and a surface that is fine enough to bend.
#include "kinematics/generator/objects.h"

static void start_soft(Assembly *a) {
    a->style.cell = scale_between(a, 0.05, 0.16);
    a->style.divisions = count_between(a, 1, 3);
    a->style.panels = false;
    a->loose = true;
}

static Vec3 add_limb(Assembly *a, Vec3 from, Vec3 to, double radius) {
    if (a->limb_count < MOST_LIMBS)
        a->limbs[a->limb_count++] = (Limb){{from, to}, radius};
    return to;
}

static void add_soft_block(Assembly *a, Block block) {
    add_limb(a, block.low, block.high, 0);
    add_block(a, block);
}

// A cone, a barrel or a waisted rod along x.
static void add_turned_bar(Assembly *a, double radius) {
    enum { STEPS = 6 };
    double taper = between(a, 0, 0.7), belly = between(a, -0.3, 0.7);
    Ring rings[STEPS + 3] = {[STEPS + 2] = {1, 0}};
    for (int k = 0; k <= STEPS; k++) {
        double x = (double)k / STEPS;
        rings[k + 1] = (Ring){x, radius * (1 - taper * x) * (1 + belly * sin(M_PI * x))};
    }
    for (int k = 1; k <= STEPS; k++) {
        double own = (rings[k].radius + rings[k + 1].radius) / 2;
        add_limb(a, vec3(clamp(rings[k].height, own, 1 - own), 0, 0),
                 vec3(clamp(rings[k + 1].height, own, 1 - own), 0, 0), own);
    }
    add_revolved(a, vec3(0, 0, 0), RIGHT, rings, STEPS + 3);
}

void build_bar(Assembly *a) {
    start_soft(a);
    double width = scale_between(a, 0.06, 0.35), kind = between(a, 0, 1), radius = width / 2;
    if (kind < 0.5) {
        add_soft_block(
            a, block_standing(1, width, width * (chance(a, 0.4) ? 1 : between(a, 0.35, 1))));
    } else if (kind < 0.8) {
        add_limb(a, vec3(radius, 0, 0), vec3(1 - radius, 0, 0), radius);
        if (chance(a, 0.5))
            add_capsule(a, vec3(radius, 0, 0), vec3(1 - radius, 0, 0), radius);
        else
            add_cylinder(a, vec3(0, 0, 0), RIGHT, radius);
    } else {
        add_turned_bar(a, radius);
    }
}

void build_plate(Assembly *a) {
    start_soft(a);
    a->style.cell *= 1.3;
    double depth = between(a, 0.3, 1);
    add_soft_block(a, block_standing(1, depth, scale_between(a, 0.03, 0.15)));
}

static void build_curved_rod(Assembly *a) {
    enum { STEPS = 12 };
    bool ring = chance(a, 0.25);
    double width = between(a, 0.1, 0.2) * (ring ? 1.3 : 1), step = ring ? 0.2 : 0.11, heading = 0;
    double curl = ring ? 2 * M_PI / STEPS : between(a, 0.05, 0.35),
           wave = ring ? 0 : between(a, 0, 0.5);
    Vec3 at = {0, 0, 0};
    for (int k = 0; k < STEPS; k++) {
        at = add_limb(a, at, vec3_add_scaled(at, step, vec3(cos(heading), sin(heading), 0)),
                      width / 2);
        heading += curl * cos(wave * k);
    }
    add_skin(a);
}

// A spine along x, with arms along y; the surface is what is left of their bounding block.
void build_branched(Assembly *a) {
    start_soft(a);
    if (chance(a, 0.3)) {
        build_curved_rod(a);
        return;
    }
    double width = between(a, 0.1, 0.25), reach = between(a, 0.3, 0.8), kind = between(a, 0, 1);
    double other = chance(a, 0.25) ? reach * between(a, 0.4, 1) : 0;
    Block spine = block_standing(1, width, width * between(a, 0.5, 1.5));
    Block whole = block_extend(block_extend(spine, BACK, reach), FRONT, other);
    double starts[2] = {kind < 0.65 ? 0 : between(a, 0.2, 0.5), 1 - width};
    int arms = kind < 0.25 ? 2 : 1, hole_count = 0;
    Block holes[MOST_HOLES];
    add_limb(a, spine.low, spine.high, 0);
    for (int k = 0; k <= arms; k++) {
        Block space =
            block_slice(spine, RIGHT, k ? starts[k - 1] + width : -1, k < arms ? starts[k] : 2);
        holes[hole_count++] = block_layer(space, BACK, 0, 1);
        holes[hole_count++] = block_layer(space, FRONT, 0, 1);
    }
    for (int k = 0; k < arms; k++) {
        Block arm = block_slice(whole, RIGHT, starts[k], starts[k] + width);
        add_limb(a, arm.low, arm.high, 0);
    }
    a->style.panels = chance(a, 0.12);
    add_carved(a, whole, holes, hole_count);
}

void build_blob(Assembly *a) {
    start_soft(a);
    if (chance(a, 0.25)) {
        a->style.cell *= 2;
        double depth = between(a, 0.4, 1);
        add_soft_block(a, block_standing(1, depth, between(a, 0.3, 1)));
        return;
    }
    Vec3 at = {0, 0, 0};
    for (int k = count_between(a, 1, 4); k > 0; k--) {
        Vec3 way = any_direction(a);
        Vec3 end = vec3_add_scaled(at, between(a, 0.1, 0.5), way);
        add_limb(a, at, end, between(a, 0.1, 0.28));
        at = chance(a, 0.5) ? end : at;
    }
    add_skin(a);
}

// Two segments, and their mirror image across y = 0.
static void add_limb_pair(Assembly *a, Vec3 root, Vec3 reach, double radius) {
    Vec3 knee = vec3_add_scaled(root, 0.5, reach), end = vec3_add(root, reach);
    knee.x += between(a, -0.05, 0.05);
    for (int k = 0; k < 2; k++) {
        add_limb(a, add_limb(a, root, knee, 1.15 * radius), end, radius);
        root.y = -root.y, knee.y = -knee.y, end.y = -end.y;
    }
}

static void add_upright_body(Assembly *a, double girth, double limb) {
    Vec3 hips = {0, 0, 0}, chest = {0, 0, between(a, 0.25, 0.4)};
    add_limb(a, hips, chest, girth);
    add_limb(a, chest, vec3(0, 0, chest.z + girth + 0.1), girth * between(a, 0.5, 0.9));
    double leg = between(a, 0.35, 0.55), arm = between(a, 0.3, 0.45), droop = between(a, 0, 0.9);
    add_limb_pair(a, vec3(0, 0.7 * girth, 0), vec3(0, 0.1, -leg), limb);
    add_limb_pair(a, vec3(0, girth, chest.z), vec3(0, arm * cos(droop), -arm * sin(droop)), limb);
}

// It has a neck and a tail, and up to three pairs of legs, fins or wings.
static void add_level_body(Assembly *a, double girth, double limb) {
    double length = between(a, 0.35, 0.6), rise = between(a, 0, 1.1), neck = between(a, 0.12, 0.35);
    Vec3 hips = {0, 0, 0}, chest = add_limb(a, hips, vec3(length, 0, 0), girth);
    Vec3 head = add_limb(a, chest, vec3_add_scaled(chest, neck, vec3(cos(rise), 0, sin(rise))),
                         0.55 * girth);
    add_limb(a, head, vec3_add(head, vec3(0.08, 0, -0.02)), girth * between(a, 0.5, 0.9));
    double tail = between(a, 0.1, 0.55), lift = between(a, -0.5, 0.4);
    Vec3 middle = add_limb(a, hips, vec3(-tail / 2, 0, lift * tail / 3), (girth + limb) / 2);
    add_limb(a, middle, vec3(-tail, 0, lift * tail), limb);
    int pairs = chance(a, 0.6) ? 2 : count_between(a, 0, 3);
    double leg = girth + between(a, 0.1, 0.35),
           splay = chance(a, 0.65) ? 0.15 : between(a, 0.6, 1.6);
    for (int k = 0; k < pairs; k++)
        add_limb_pair(a, vec3(length * (pairs > 1 ? k / (pairs - 1.0) : 0.4), 0.7 * girth, 0),
                      vec3(0, leg * sin(splay), -leg * cos(splay)), limb);
}

void build_animal(Assembly *a) {
    start_soft(a);
    a->loose = false;
    double girth = between(a, 0.09, 0.16), limb = between(a, 0.04, 0.06);
    if (chance(a, 0.25))
        add_upright_body(a, girth, limb);
    else
        add_level_body(a, girth, limb);
    if (chance(a, 0.85)) {
        add_skin(a);
        return;
    }
    a->style.sides = 6;
    for (int k = 0; k < a->limb_count; k++)
        add_capsule(a, a->limbs[k].ends.low, a->limbs[k].ends.high, a->limbs[k].radius);
}
