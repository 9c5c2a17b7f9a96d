// Carcasses whose compartments have doors and drawers.
#include "kinematics/generator/fittings.h"
#include "kinematics/generator/objects.h"

typedef struct {
    Block body;
    double wall;
    bool overlay; // fronts cover the carcass's edges
    bool solid;   // it has no compartments, only fronts
    double front; // their thickness
    Block cells[MOST_HOLES];
    int cell_count;
} Carcass;

static Carcass draw_carcass(Assembly *a, Block body, int columns, int rows) {
    Carcass c = {.body = body, .cell_count = columns * rows};
    c.wall = smaller(draw_wall(a), 0.15 * block_size(body).z / rows);
    c.overlay = chance(a, 0.5);
    c.front = scale_between(a, 0.015, 0.05);
    Block inner = block_extend(block_grow(body, -c.wall / 2), FRONT, c.wall);
    for (int k = 0; k < c.cell_count; k++) {
        double column = k % columns, row = floor((double)k / columns);
        Block cell = block_slice(inner, RIGHT, column / columns, (column + 1) / columns);
        c.cells[k] = block_grow(block_slice(cell, UP, row / rows, (row + 1) / rows), -c.wall / 2);
    }
    return c;
}

static void add_carcass(Assembly *a, const Carcass *c) {
    if (c->solid)
        add_block(a, c->body);
    else if (c->cell_count == 1 && a->style.sheets)
        add_tray(a, c->body, FRONT, c->wall);
    else
        add_carved(a, c->body, c->cells, c->cell_count);
    if (chance(a, 0.2))
        add_legs(a, c->body, scale_between(a, 0.04, 0.7));
    if (chance(a, 0.15))
        add_block(a, block_spread(block_layer(c->body, UP, 0, c->wall), UP, between(a, 0.01, 0.1)));
}

static Block front_of(const Assembly *a, const Carcass *c, Block cell) {
    double gap = a->style.gap;
    if (!c->overlay && !c->solid)
        return block_spread(block_layer(cell, FRONT, -c->front, 0), FRONT, -gap);
    double margin = c->cell_count == 1 ? c->wall : c->wall / 2 - gap / 2;
    return block_spread(block_layer(cell, FRONT, gap, gap + c->front), FRONT, margin);
}

// Objects repeat one design in all their drawers, so `design` is a stream that each starts anew.
static void add_drawer(Assembly *a, const Carcass *c, Block cell, Random design) {
    Random own = a->random;
    a->random = design;
    double gap = smaller(a->style.gap, 0.1 * block_size(cell).z);
    Block tray = block_extend(block_spread(cell, FRONT, -gap), BACK, -gap), front = tray;
    if (chance(a, 0.3))
        tray = block_extend(tray, BACK, -between(a, 0, 0.2) * block_size(tray).y);
    begin_sliding(a, 0, FRONT, 0, 0.9 * block_size(tray).y);
    if (chance(a, 0.45)) {
        front = front_of(a, c, cell);
        add_block(a, front);
        tray = block_extend(tray, FRONT, tray.low.y - front.high.y);
        if (chance(a, 0.5))
            tray = block_extend(tray, UP, -between(a, 0, 0.35) * block_size(tray).z);
    } else if (chance(a, c->solid ? 0.7 : 0.3)) {
        front = tray = block_extend(tray, FRONT, scale_between(a, 0.005, 0.1));
    }
    if (chance(a, 0.5))
        add_tray(a, tray, UP, c->wall * between(a, 0.4, 1));
    else
        add_block(a, tray);
    add_handle_on(a, front, FRONT, vec3(0, 0, chance(a, 0.7) ? 0 : 0.5), RIGHT);
    a->random = own;
}

static void add_door(Assembly *a, Block door, Vec3 hinge, Random design) {
    Random own = a->random;
    a->random = design;
    begin_cover(a, 0, door, FRONT, hinge, hinge.z < 0 ? M_PI_2 : between(a, 1.5, 2.1));
    add_leaf(a, door, BACK);
    a->random = own;
}

static void add_doors(Assembly *a, const Carcass *c, Block cell, Random design) {
    Block front = front_of(a, c, cell);
    Vec3 size = block_size(front);
    double off_center = block_center(front).x;
    if (fabs(off_center) > 0.01) {
        add_door(a, front, off_center > 0 ? RIGHT : LEFT, design);
    } else if (size.x > 0.5 * size.z && chance(a, 0.3)) {
        add_door(a, block_slice(front, LEFT, 0.503, 1), LEFT, design);
        add_door(a, block_slice(front, RIGHT, 0.503, 1), RIGHT, design);
    } else {
        bool upright = chance(a, size.x > size.z ? 0.55 : 0.93);
        add_door(a, front, upright ? LEFT : chance(a, 0.7) ? DOWN : UP, design);
    }
}

void build_cabinet(Assembly *a) {
    Block body = draw_body(a, 0.35, 0.5, 2.2);
    int columns = chance(a, 0.15) ? 2 : 1, rows = chance(a, 0.25) ? 2 : 1;
    Carcass c = draw_carcass(a, body, columns, rows);
    bool top_drawers = rows == 2 && chance(a, 0.6);
    for (int k = 0; top_drawers && k < columns; k++) {
        c.cells[k] = block_extend(c.cells[k], UP, 0.25 * body.high.z);
        c.cells[columns + k] = block_extend(c.cells[columns + k], DOWN, -0.25 * body.high.z);
    }
    c.solid = !top_drawers && chance(a, 0.2);
    add_carcass(a, &c);
    if (c.cell_count == 1 && !c.solid && chance(a, 0.25)) // a shelf
        add_block(a, block_extend(block_slice(c.cells[0], UP, 0.49, 0.51), FRONT, -0.06));
    Random design = {random_bits(&a->random)};
    for (int k = 0; k < c.cell_count; k++)
        if (top_drawers && k >= columns)
            add_drawer(a, &c, c.cells[k], design);
        else
            add_doors(a, &c, c.cells[k], design);
}

void build_drawer(Assembly *a) {
    int rows = chance(a, 0.7) ? 1 : count_between(a, 2, 3), columns = chance(a, 0.08) ? 2 : 1;
    double depth = scale_between(a, 0.5, 1.7);
    Block body = block_standing(0.8, 0.8 * depth, scale_between(a, 0.18, 0.95) * sqrt(rows));
    Carcass c = draw_carcass(a, body, columns, rows);
    double kind = between(a, 0, 1);
    c.solid = kind < 0.16;
    if (c.cell_count == 1 && kind > 0.88) // a sleeve, open behind
        c.cells[0] = block_extend(c.cells[0], BACK, c.wall);
    else if (c.cell_count == 1 && (kind > 0.75 || kind < 0.08)) // under a table, or over a plinth
        c.body = chance(a, 0.5) ? block_extend(body, DOWN, between(a, 0.1, 0.6))
                                : block_widen(body, RIGHT, between(a, 0.05, 0.3));
    Carcass shell = c;
    if (c.cell_count == 1 && chance(a, 0.08)) // with no top, or no floor
        shell.cells[0] = block_extend(c.cells[0], either_way(a, UP), 1);
    add_carcass(a, &shell);
    Random design = {random_bits(&a->random)};
    int empty = c.cell_count > 1 && chance(a, 0.2) ? count_between(a, 0, c.cell_count - 1) : -1;
    for (int k = 0; k < c.cell_count; k++)
        if (k != empty)
            add_drawer(a, &c, c.cells[k], design);
}
