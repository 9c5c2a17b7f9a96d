#include "kinematics/generator/fittings.h"

double draw_wall(Assembly *a) {
    return scale_between(a, 0.01, 0.07);
}

Block draw_body(Assembly *a, double least_depth, double least_height, double most_height) {
    double depth = between(a, least_depth, 1);
    return block_standing(1, depth, scale_between(a, least_height, most_height));
}

void add_rod(Assembly *a, RodKind kind, Vec3 normal, Station from, Vec3 to) {
    if (kind == ROD_SQUARE)
        add_swept(a, normal, (Station[]){from, {to, from.width, from.thickness}}, 2, false);
    else if (kind == ROD_ROUND)
        add_cylinder(a, from.at, to, from.width / 2);
    else
        add_capsule(a, from.at, to, from.width / 2);
}

static void add_loop(Assembly *a, Vec3 at, Vec3 rise, Vec3 half, Vec3 normal, double width) {
    Vec3 top = vec3_add(at, rise);
    Station path[] = {{vec3_sub(at, half), width, width},
                      {vec3_add_scaled(top, -0.85, half), width, width},
                      {vec3_add_scaled(top, 0.85, half), width, width},
                      {vec3_add(at, half), width, width}};
    add_swept(a, normal, path, 4, chance(a, 0.5));
}

void add_handle(Assembly *a, Vec3 at, Vec3 outwards, Vec3 along, double length) {
    if (!a->style.handles)
        return;
    double rise = between(a, 0.025, 0.08), width = rise * between(a, 0.3, 0.7);
    Vec3 top = vec3_add_scaled(at, rise, outwards), normal = vec3_cross(outwards, along);
    double kind = between(a, 0, 1);
    if (kind < 0.3) {
        add_loop(a, at, vec3_sub(top, at), vec3_scale(length / 2, along), normal, width / 1.5);
    } else if (kind < 0.75) {
        double broad = chance(a, 0.3) ? width : length;
        add_rod(a, ROD_SQUARE, normal, (Station){at, broad, width}, top);
    } else if (kind < 0.9) {
        add_cylinder(a, at, top, width);
    } else {
        Vec3 center = vec3_add_scaled(at, 0.4 * rise, outwards);
        add_capsule(a, center, center, rise / 2);
    }
}

void add_handle_on(Assembly *a, Block block, Vec3 outwards, Vec3 offset, Vec3 along) {
    add_handle(a, block_point(block, vec3_add(outwards, offset)), outwards, along,
               between(a, 0.12, 0.5) * block_length(block, along));
}

void add_hinges(Assembly *a, Vec3 middle, Vec3 axis, double length) {
    if (!a->style.hinges)
        return;
    int count = count_between(a, 1, 3);
    double half = length * (count == 1 ? between(a, 0.25, 0.5) : between(a, 0.04, 0.1));
    double reach = length * between(a, 0.25, 0.38), width = between(a, 0.02, 0.05);
    RodKind kind = chance(a, 0.35) ? ROD_SQUARE : ROD_ROUND;
    for (int k = 0; k < count; k++) {
        Vec3 at =
            vec3_add_scaled(middle, count > 1 ? reach * (2.0 * k / (count - 1) - 1) : 0, axis);
        add_rod(a, kind, vec3_least_axis(axis),
                (Station){vec3_add_scaled(at, -half, axis), width, width},
                vec3_add_scaled(at, half, axis));
    }
}

void add_legs(Assembly *a, Block body, double height) {
    double width = between(a, 0.04, 0.1);
    Block inner = block_spread(body, UP, -width * between(a, 0.5, 1));
    RodKind kind = chance(a, 0.7) ? ROD_SQUARE : ROD_ROUND;
    for (int k = 0; k < 4; k++) {
        Vec3 top = block_point(inner, vec3(k & 1 ? 1 : -1, k & 2 ? 1 : -1, -1));
        add_rod(a, kind, BACK, (Station){top, width, width}, vec3_add_scaled(top, height, DOWN));
    }
}

static void add_cover_handle(Assembly *a, Block slab, Vec3 outwards, Vec3 hinge, Vec3 axis) {
    bool on_rim = outwards.z > 0 && chance(a, 0.5);
    if (on_rim)
        add_handle_on(a, slab, opposite(hinge), vec3(0, 0, 0), axis);
    else if (outwards.z > 0 && chance(a, 0.3))
        add_handle_on(a, slab, outwards, vec3(0, 0, 0), axis);
    else
        add_handle_on(a, slab, outwards, vec3_scale(-between(a, 0.6, 0.85), hinge), axis);
}

// A flat piece that hangs from the cover's free edge over the body.
static void add_clasp(Assembly *a, Block slab, Vec3 outwards, Vec3 hinge, Vec3 axis) {
    Block rim = block_layer(slab, opposite(hinge), 0, between(a, 0.008, 0.03));
    double below = between(a, 0.02, 0.08), half = between(a, 0.02, 0.08);
    double above = smaller(block_length(slab, outwards), between(a, 0.02, 0.07));
    rim = block_layer(rim, opposite(outwards), -above, below);
    add_block(a, block_slice(rim, axis, 0.5 - half, 0.5 + half));
}

int begin_cover(Assembly *a, int parent, Block slab, Vec3 outwards, Vec3 hinge, double widest) {
    // A thin cover may turn about any depth of its edge; a deep one turns where it meets the body.
    bool thin = block_length(slab, outwards) < 0.08;
    double depth = thin && chance(a, 0.4) ? count_between(a, 0, 1) : -1;
    Vec3 pivot = block_point(slab, vec3_add_scaled(hinge, depth, outwards));
    Vec3 axis = vec3_cross(outwards, hinge);
    bool hinges_move = chance(a, 0.3);
    int cover = begin_hinged(a, parent, pivot, axis, 0, widest);
    if (outwards.z > 0 && chance(a, 0.2))
        add_clasp(a, slab, outwards, hinge, axis);
    else
        add_cover_handle(a, slab, outwards, hinge, axis);
    a->current = hinges_move ? cover : parent;
    add_hinges(a, pivot, axis, block_length(slab, axis));
    return a->current = cover;
}

Vec3 draw_hinge_side(Assembly *a, Block slab, Vec3 outwards) {
    Vec3 side = side_across(a, outwards), other = vec3_cross(outwards, side);
    bool swap = block_length(slab, side) > block_length(slab, other) && chance(a, 0.8);
    return swap ? other : side;
}

void add_trimmings(Assembly *a) {
    int face_count = a->face_count;
    for (int k = count_between(a, 1, 4); k > 0 && !a->out_of_memory; k--) {
        const int *face = a->faces[random_below(&a->random, face_count)];
        Vec3 sum = vec3_add(a->points[face[0]], vec3_add(a->points[face[1]], a->points[face[2]]));
        Vec3 at = vec3_scale(1.0 / 3, sum), size;
        a->current = a->owners[face[0]];
        for (int axis = 0; axis < 3; axis++)
            AXIS(size, axis) = scale_between(a, 0.02, 0.12);
        if (chance(a, 0.75))
            add_block(a, block_around(at, size));
        else
            add_capsule(a, at, at, size.x / 2);
    }
}
