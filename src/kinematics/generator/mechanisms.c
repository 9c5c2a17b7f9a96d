// Levers, wheels, sliders, chains, and blocks joined as their places suggest.
#include "kinematics/generator/fittings.h"
#include "kinematics/generator/objects.h"

static RodKind draw_rod_kind(Assembly *a) {
    return chance(a, 0.55) ? ROD_SQUARE : chance(a, 0.6) ? ROD_ROUND : ROD_CAPSULE;
}

// A plate on the ground, and one or two posts that hold a pivot along y over a part this thick.
static void add_stand(Assembly *a, Vec3 pivot, double thickness) {
    double post = between(a, 0.04, 0.12), offset = (thickness + post) / 2 + a->style.gap;
    double width = between(a, 0.25, 0.8), depth = 2 * offset + post + between(a, 0, 0.35);
    add_block(a, block_layer(block_standing(width, depth, 1), DOWN, 0, between(a, 0.03, 0.15)));
    int posts = count_between(a, 1, 2);
    for (int k = 0; k < posts; k++) {
        double y = k ? -offset : offset, height = pivot.z + post / 2;
        add_block(a, block_around(vec3(0, y, height / 2), vec3(post, post, height)));
    }
    if (a->style.hinges)
        add_cylinder(a, vec3_add_scaled(pivot, offset + post, FRONT),
                     vec3_add_scaled(pivot, offset + post, BACK), post / 4);
}

static void add_weight(Assembly *a, Vec3 at, double size) {
    if (chance(a, 0.6))
        add_capsule(a, at, at, size / 2);
    else
        add_block(a, block_around(at, vec3(size, size, size)));
}

void build_lever(Assembly *a) {
    enum { UPRIGHT, SEESAW, PENDULUM, BARRIER } kind = count_between(a, 0, 3);
    double width = between(a, 0.03, 0.1), length = between(a, 0.5, 0.9);
    RodKind rod = draw_rod_kind(a);
    double thickness = rod == ROD_SQUARE ? scale_between(a, 0.03, 0.25) : width;
    double height = kind == UPRIGHT ? between(a, 0, 0.1) : between(a, 0.15, 0.45);
    Vec3 pivot = vec3(0, 0, kind == PENDULUM ? length + height / 2 + 0.05 : height);
    add_stand(a, pivot, thickness);
    double lean = chance(a, 0.4) ? between(a, -0.7, 0.7) : 0, swing = between(a, 0.6, 1.2);
    Vec3 way = kind == UPRIGHT ? vec3(sin(lean), 0, cos(lean)) : kind == PENDULUM ? DOWN : RIGHT;
    lean *= kind == UPRIGHT;
    swing *= kind == SEESAW ? 0.5 : 1;
    begin_hinged(a, 0, pivot, FRONT, kind == BARRIER ? 0 : lean - swing,
                 kind == BARRIER ? M_PI_2 : lean + swing);
    Vec3 tip = vec3_add_scaled(pivot, length, way);
    Vec3 tail = vec3_add_scaled(pivot, kind == SEESAW ? -length : -width / 2, way);
    add_rod(a, rod, BACK, (Station){tail, width, thickness}, tip);
    if (a->style.handles && kind != SEESAW)
        add_weight(a, tip, width * between(a, 1.5, 3));
}

// About the y axis through `hub`: a disk, a spoked wheel or blades.
static void add_rotor(Assembly *a, Vec3 hub, double radius, double thickness) {
    Vec3 from = vec3_add_scaled(hub, thickness / 2, FRONT),
         to = vec3_add_scaled(hub, thickness / 2, BACK);
    double kind = between(a, 0, 1), width = radius * between(a, 0.1, 0.35);
    add_cylinder(a, from, to, kind < 0.35 ? radius : 0.2 * radius);
    if (kind > 0.7)
        add_tube(a, from, to, radius, radius * between(a, 0.75, 0.9));
    for (int k = 0, count = kind < 0.35 ? 0 : count_between(a, 2, 5); k < count; k++) {
        Vec3 way = vec3(cos(2 * M_PI * k / count), 0, sin(2 * M_PI * k / count));
        add_rod(a, ROD_SQUARE, BACK, (Station){hub, width, thickness / 2},
                vec3_add_scaled(hub, 0.92 * radius, way));
    }
    if (kind < 0.35)
        add_handle(a, vec3_add_scaled(from, 0.6 * radius, RIGHT), FRONT, RIGHT, radius / 2);
}

void build_wheel(Assembly *a) {
    double radius = between(a, 0.15, 0.45), thickness = scale_between(a, 0.03, 0.2);
    Vec3 hub = vec3(0, 0, radius + between(a, 0.03, 0.4));
    if (chance(a, 0.55)) {
        add_stand(a, hub, thickness);
    } else {
        double side = 2 * radius * between(a, 0.7, 2), depth = scale_between(a, 0.05, 0.7);
        add_block(a,
                  block_around(vec3_add_scaled(hub, (thickness + depth) / 2 + a->style.gap, BACK),
                               vec3(side, depth, side * between(a, 0.7, 1.2))));
        a->loose = true;
    }
    begin_hinged(a, 0, hub, FRONT, -1.5, 1.5);
    add_rotor(a, hub, radius, thickness);
}

static void build_piston(Assembly *a) {
    double radius = between(a, 0.06, 0.2), bore = radius * between(a, 0.6, 0.9);
    double out = between(a, 0.03, 0.4), rod = larger(bore - a->style.gap, bore / 2);
    Block sleeve = block_standing(2 * radius, 2 * radius, 0.8);
    bool round = chance(a, 0.6);
    if (round)
        add_tube(a, vec3(0, 0, 0), vec3(0, 0, 0.8), radius, bore);
    else
        add_tray(a, sleeve, UP, radius - bore);
    begin_sliding(a, 0, UP, 0, 0.65);
    add_rod(a, round ? ROD_ROUND : ROD_SQUARE, BACK, (Station){vec3(0, 0, 0.08), 2 * rod, 2 * rod},
            vec3(0, 0, 0.8 + out));
    if (a->style.handles)
        add_block(a, block_layer(sleeve, UP, out, out + 0.04));
    a->loose = true;
}

static void build_rail(Assembly *a) {
    double width = between(a, 0.04, 0.15), length = between(a, 0.12, 0.35);
    Block rail = block_around(vec3(0, 0, 0), vec3(1, width, between(a, 0.04, 0.12)));
    add_block(a, rail);
    for (int k = 0, stops = chance(a, 0.5) ? 2 : 0; k < stops; k++)
        add_block(a, block_spread(block_layer(rail, k ? LEFT : RIGHT, 0, 0.05), LEFT, 0.06));
    double start = between(a, 0, 1 - length);
    Block carriage = block_slice(rail, RIGHT, start, start + length);
    Block bore = block_grow(rail, a->style.gap);
    begin_sliding(a, 0, RIGHT, -start, 1 - length - start);
    carriage = block_spread(carriage, RIGHT, between(a, 0.03, 0.12));
    add_carved(a, carriage, &bore, 1);
    add_handle_on(a, carriage, UP, vec3(0, 0, 0), RIGHT);
    a->loose = chance(a, 0.3);
}

static void build_sliding_panel(Assembly *a) {
    Block opening = block_standing(1, 0.08, between(a, 0.5, 1)),
          hole = block_widen(opening, BACK, 1);
    add_carved(a, block_spread(opening, BACK, between(a, 0.03, 0.08)), &hole, 1);
    Vec3 way = chance(a, 0.6) ? RIGHT : UP;
    Block inner = block_spread(opening, BACK, -a->style.gap);
    if (chance(a, 0.7))
        add_block(a, block_slice(block_slice(inner, way, 0.5, 1), BACK, 0.55, 0.9));
    Block panel = block_slice(block_slice(inner, way, 0, 0.5), BACK, 0.1, 0.45);
    begin_sliding(a, 0, way, 0, 0.9 * block_length(panel, way));
    add_block(a, panel);
    add_handle_on(a, panel, FRONT, vec3_scale(-0.7, way), vec3_cross(way, FRONT));
}

void build_slider(Assembly *a) {
    void (*const builders[])(Assembly *) = {build_piston, build_rail, build_sliding_panel};
    builders[count_between(a, 0, 2)](a);
}

// A cover on a face, or a wing that goes on from an edge; either turns about the edge they share.
static Block attach_block(Assembly *a, int parent, Block body, Vec3 side) {
    double gap = a->style.gap;
    Vec3 edge = draw_hinge_side(a, body, side);
    if (chance(a, 0.55)) {
        Block cover = block_layer(body, side, gap, gap + scale_between(a, 0.02, 0.4));
        if (chance(a, 0.4))
            cover = block_slice(cover, edge, between(a, 0, 0.5), 1);
        if (chance(a, 0.3))
            cover = block_slice(cover, vec3_cross(side, edge), 0.15, 0.85);
        begin_cover(a, parent, cover, side, edge, between(a, 1.3, 2));
        return cover;
    }
    Block wing = block_layer(body, side, gap, gap + between(a, 0.3, 0.9));
    wing = block_layer(wing, edge, -smaller(block_length(body, edge), between(a, 0.02, 0.1)), 0);
    int part = begin_cover(a, parent, wing, edge, opposite(side), between(a, 0.8, 1.6));
    a->members[part].low = -between(a, 0.8, 1.6);
    return wing;
}

void build_assembly(Assembly *a) {
    Block body = draw_body(a, 0.15, 0.1, 1);
    Vec3 side = chance(a, 0.4) ? UP : side_across(a, UP);
    if (chance(a, 0.3))
        add_tray(a, body, side, draw_wall(a));
    else
        add_block(a, body);
    Block first = attach_block(a, 0, body, side);
    add_block(a, first);
    if (chance(a, 0.2))
        add_block(a, attach_block(a, 1, first, side));
    else if (chance(a, 0.2))
        add_block(a, attach_block(a, 0, body, opposite(side)));
    a->loose = chance(a, 0.4);
}

void build_chain(Assembly *a) {
    int count = chance(a, 0.6) ? count_between(a, 2, 3) : count_between(a, 4, 6), parent = 0;
    RodKind rod = draw_rod_kind(a);
    double width = between(a, 0.03, 0.1), kink = chance(a, 0.4) ? 1.2 : 0, heading = 0;
    double thickness = rod == ROD_SQUARE ? width * scale_between(a, 0.5, 5) : width;
    bool staggered = thickness <= width && chance(a, 0.4), equal = chance(a, 0.5);
    double swing = between(a, 1.4, 2) / sqrt(count - 1);
    double inset = staggered ? -width / 2 : a->style.gap / 2;
    Vec3 joint = {0, 0, 0};
    if (chance(a, 0.4))
        add_block(a, block_around(vec3(0, 0, -0.03), vec3(0.3, thickness + 0.2, 0.06)));
    for (int k = 0; k < count; k++) {
        Vec3 way = vec3(sin(heading), 0, cos(heading));
        Vec3 aside = vec3(0, staggered && k % 2 ? thickness + a->style.gap : 0, 0);
        Vec3 next = vec3_add_scaled(joint, (equal ? 1 : between(a, 0.6, 1.4)) / count, way);
        if (k > 0 && a->style.hinges)
            add_cylinder(a, vec3_add_scaled(joint, 0.6 * thickness, FRONT),
                         vec3_add_scaled(joint, (0.6 + staggered) * thickness, BACK), 0.6 * width);
        if (k > 0)
            parent = begin_hinged(a, parent, joint, BACK, -swing, swing);
        add_rod(a, rod, BACK,
                (Station){vec3_add_scaled(vec3_add(joint, aside), inset, way), width, thickness},
                vec3_add_scaled(vec3_add(next, aside), -inset, way));
        joint = next;
        heading += between(a, -kink, kink);
    }
    a->loose = true;
}
