// Objects with a lid, a leaf or a flap.
#include "kinematics/generator/fittings.h"
#include "kinematics/generator/objects.h"

static double draw_widest(Assembly *a) {
    return between(a, 1.5, 2.1);
}

static void add_two_flaps(Assembly *a, Block lid, Vec3 hinge) {
    for (int k = 0; k < 2; k++, hinge = opposite(hinge)) {
        Block flap = block_extend(block_slice(lid, hinge, 0.5, 1), opposite(hinge), -0.003);
        begin_cover(a, 0, flap, UP, hinge, draw_widest(a));
        add_block(a, flap);
    }
}

// Bands around the body, or things inside it.
static void furnish_case(Assembly *a, Block body, bool hollow) {
    double place = between(a, 0.1, 0.3), width = between(a, 0.03, 0.1);
    for (int k = chance(a, 0.1) ? 0 : 2; k < 2; k++)
        add_block(
            a, block_widen(block_slice(body, k ? LEFT : RIGHT, place, place + width), BACK, 0.012));
    if (hollow && chance(a, 0.08))
        add_block(a, block_slice(block_slice(body, RIGHT, place, place + width), UP, 0, 0.85));
    if (chance(a, 0.06))
        add_block(a, block_spread(block_layer(body, DOWN, 0, width / 2), UP, width / 2));
}

void build_case(Assembly *a) {
    Block body = draw_body(a, 0.3, 0.1, chance(a, 0.15) ? 1.8 : 0.8);
    double wall = draw_wall(a), kind = between(a, 0, 1);
    bool hollow = chance(a, 0.6), flat = kind<0.55, vaulted = kind> 0.88;
    if (hollow)
        add_tray(a, body, UP, wall);
    else
        add_block(a, body);
    furnish_case(a, body, hollow);
    if (chance(a, 0.12))
        add_legs(a, body, scale_between(a, 0.03, 0.3));
    Vec3 hinge = vaulted ? BACK : draw_hinge_side(a, body, UP);
    if (chance(a, 0.3))
        add_handle_on(a, body, opposite(hinge), vec3(0, 0, between(a, 0, 0.8)),
                      vec3_cross(UP, hinge));
    double height =
        flat ? scale_between(a, 0.012, 0.09) : smaller(0.4, between(a, 0.15, 1) * body.high.z);
    Block lid = block_layer(body, UP, a->style.gap, a->style.gap + height);
    if (chance(a, 0.2))
        lid = block_spread(lid, UP, between(a, 0.005, 0.04));
    else if (flat && hollow && chance(a, 0.1))
        lid = block_spread(block_layer(body, UP, -height, 0), UP, -wall - a->style.gap);
    if (flat && chance(a, 0.08)) {
        add_two_flaps(a, lid, hinge);
        return;
    }
    begin_cover(a, 0, lid, UP, hinge, draw_widest(a));
    if (vaulted)
        add_vault(a, lid);
    else if (!flat && hollow && chance(a, 0.55))
        add_tray(a, lid, DOWN, wall);
    else
        add_leaf(a, lid, DOWN);
}

void build_pot(Assembly *a) {
    double radius = 0.4, height = scale_between(a, 0.12, 1.4), wall = draw_wall(a);
    double foot = radius * (chance(a, 0.5) ? 1 : between(a, 0.6, 1.25));
    Ring outline[] = {
        {0, 0},   {0, foot}, {height, radius}, {height, radius - wall}, {wall, foot - wall},
        {wall, 0}};
    bool hollow = chance(a, 0.6);
    outline[3].radius *= hollow;
    add_revolved(a, vec3(0, 0, 0), UP, outline, hollow ? 6 : 4);
    double rim = scale_between(a, 0.015, 0.12), dome = chance(a, 0.5) ? between(a, 0, 0.2) : 0;
    Block lid = block_layer(block_standing(2 * radius, 2 * radius, height), UP, a->style.gap,
                            a->style.gap + rim + dome);
    a->style.hinges = false; // a round lid needs one short hinge to show where it turns
    Vec3 hinge = {between(a, 0.06, 0.25), between(a, 0.03, 0.1), between(a, 0.04, 0.18)};
    Vec3 shift = {0, between(a, 0, 0.4) * hinge.y, between(a, -0.3, 0.1) * hinge.z};
    add_block(a, block_around(vec3_add(vec3(0, radius, height), shift), hinge));
    begin_cover(a, 0, lid, UP, BACK, draw_widest(a));
    add_revolved(
        a, vec3(0, 0, lid.low.z), UP,
        (Ring[]){
            {0, 0}, {0, radius}, {rim, radius}, {rim + 0.7 * dome, 0.6 * radius}, {rim + dome, 0}},
        5);
}

void build_book(Assembly *a) {
    Block base = draw_body(a, 0.35, 0.015, 0.14);
    double gap = a->style.gap, thickness = base.high.z * (chance(a, 0.4) ? 1 : between(a, 0.2, 1));
    Vec3 hinge = draw_hinge_side(a, base, UP);
    add_block(a, base);
    a->loose = chance(a, 0.3);
    a->style.handles = false;
    Block leaf = block_layer(base, UP, gap, gap + thickness);
    if (chance(a, 0.2)) { // it lies open, as a hinge does
        leaf = block_layer(base, hinge, gap, gap + block_length(base, hinge));
        int part = begin_cover(a, 0, leaf, UP, opposite(hinge), 2.2);
        a->members[part].low = -between(a, 0, 1);
    } else {
        if (chance(a, 0.25)) // a spine
            add_block(a, block_extend(block_layer(base, hinge, 0, 0.02), UP, gap + thickness));
        begin_cover(a, 0, leaf, UP, hinge, between(a, 1.7, 2.5));
    }
    add_block(a, leaf);
}

// Around an opening: all four sides, an arch, the hinge's side alone, or a whole wall.
static void add_frame(Assembly *a, Block opening, Vec3 hinge, double depth) {
    double bar = scale_between(a, 0.03, 0.15), kind = between(a, 0, 1);
    Block outer = block_widen(block_spread(opening, FRONT, bar), FRONT, depth);
    Block hole = block_widen(opening, FRONT, 1);
    if (kind < 0.2) {
        outer = block_layer(outer, hinge, -bar, 0);
        if (chance(a, 0.3)) // it is a wall
            outer = block_extend(outer, hinge, between(a, 0.2, 1));
    } else if (kind < 0.6) {
        double stand = hinge.z > 0 ? between(a, 0, 0.5) : 0;
        outer = block_extend(outer, DOWN, stand - bar);
        hole = block_extend(hole, DOWN, 1);
        if (chance(a, 0.35))
            add_block(a, block_widen(block_layer(outer, DOWN, 0, bar), FRONT, between(a, 0, 0.3)));
    } else if (kind < 0.7) {
        outer = block_spread(outer, FRONT, between(a, 0.1, 0.4));
    }
    add_carved(a, outer, &hole, 1);
}

void build_flap(Assembly *a) {
    double kind = between(a, 0, 1), thickness = scale_between(a, 0.012, 0.07);
    Vec3 hinge = kind < 0.45 ? UP : kind < 0.95 ? LEFT : DOWN;
    double width = hinge.x != 0 ? between(a, 0.35, 1) : scale_between(a, 0.4, 1.6);
    Block flap = block_standing(width, thickness, between(a, 0.6, 1));
    double depth = between(a, 0, 0.05);
    add_frame(a, block_spread(flap, FRONT, a->style.gap), hinge, depth);
    if (chance(a, 0.15)) // it lies on the frame, not in it
        flap = block_layer(block_spread(flap, FRONT, between(a, 0, 0.04)), FRONT, depth,
                           depth + thickness);
    else if (hinge.z > 0 && chance(a, 0.5))
        flap = block_extend(block_widen(flap, LEFT, -between(a, 0, 0.12) * width), DOWN,
                            -between(a, 0, 0.3));
    a->style.handles = a->style.handles && (hinge.z <= 0 || chance(a, 0.3));
    int part = begin_cover(a, 0, flap, FRONT, hinge, between(a, 1.2, 1.8));
    if (!a->style.handles || chance(a, 0.2)) { // it swings both ways
        a->members[part].low = -a->members[part].high;
        a->members[part].pivot = block_point(flap, hinge);
    }
    Block pane = block_widen(block_spread(flap, FRONT, -0.07), FRONT, 1);
    if (chance(a, 0.12))
        add_carved(a, flap, &pane, 1);
    else
        add_leaf(a, flap, FRONT);
    if (chance(a, 0.08)) // a trapdoor
        a->loose = true;
}
