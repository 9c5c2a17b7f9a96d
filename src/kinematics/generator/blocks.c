// Boxes with box-shaped holes, as the boundary of the filled cells of an uneven grid.
#include "kinematics/generator/assembly.h"

enum { MOST_PIECES = 24, MOST_BREAKS = 2 * MOST_HOLES + 2 };
static const double SAME_PLACE = 1e-6;

typedef struct {
    Block block;
    const Block *holes;
    int hole_count;
    unsigned left_out; // a bit for each side whose faces are not made
    double *lines[3];
    int counts[3]; // of lines
    bool *filled;  // [z][y][x]: the cell above each corner
    int *numbers;  // the same, for the corner's point, plus 1
} Carving;

int piece_count(const Assembly *a, double length) {
    return (int)clamp(ceil(length / a->style.cell), a->style.divisions, MOST_PIECES);
}

double cut_place(Assembly *a, int k, int count) {
    double jitter = k > 0 && k < count ? a->style.unevenness * between(a, -0.5, 0.5) : 0;
    return (k + jitter) / count;
}

static int insert_break(double *breaks, int count, double place) {
    for (int k = 0; k + 1 < count; k++)
        if (place > breaks[k] + SAME_PLACE && place < breaks[k + 1] - SAME_PLACE) {
            memmove(&breaks[k + 2], &breaks[k + 1], (size_t)(count - k - 1) * sizeof *breaks);
            breaks[k + 1] = place;
            return count + 1;
        }
    return count;
}

static bool draw_lines(Assembly *a, Carving *c, int axis, bool divided) {
    double breaks[MOST_BREAKS] = {AXIS(c->block.low, axis), AXIS(c->block.high, axis)};
    double whole = breaks[1] - breaks[0];
    int count = 2, total = 0;
    for (int h = 0; h < c->hole_count; h++) {
        count = insert_break(breaks, count, AXIS(c->holes[h].low, axis));
        count = insert_break(breaks, count, AXIS(c->holes[h].high, axis));
    }
    double *lines = c->lines[axis] = ARENA_TAKE(&a->scratch, double, count *MOST_PIECES);
    for (int k = 0; lines && k + 1 < count; k++) {
        double length = breaks[k + 1] - breaks[k];
        bool wall = length < smaller(0.2 * whole, a->style.cell);
        int pieces = divided && !wall ? piece_count(a, length) : 1;
        for (int piece = 0; piece < pieces; piece++)
            lines[total++] = breaks[k] + length * cut_place(a, piece, pieces);
    }
    if (lines)
        lines[total] = breaks[count - 1];
    c->counts[axis] = total + 1;
    return lines;
}

static int corner_index(const Carving *c, const int at[3]) {
    return (at[2] * c->counts[1] + at[1]) * c->counts[0] + at[0];
}

static void corner_of(const Carving *c, int index, int at[3]) {
    at[0] = index % c->counts[0];
    at[1] = index / c->counts[0] % c->counts[1];
    at[2] = index / c->counts[0] / c->counts[1];
}

static Vec3 corner_place(const Carving *c, const int at[3]) {
    return vec3(c->lines[0][at[0]], c->lines[1][at[1]], c->lines[2][at[2]]);
}

static bool is_solid(const Carving *c, const int at[3]) {
    Vec3 middle;
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] + 1 == c->counts[axis])
            return false;
        AXIS(middle, axis) = (c->lines[axis][at[axis]] + c->lines[axis][at[axis] + 1]) / 2;
    }
    for (int h = 0; h < c->hole_count; h++) {
        Vec3 above = vec3_sub(middle, c->holes[h].low), below = vec3_sub(c->holes[h].high, middle);
        if (above.x > 0 && above.y > 0 && above.z > 0 && below.x > 0 && below.y > 0 && below.z > 0)
            return false;
    }
    return true;
}

// Returns the count of corners, which is 0 when memory runs out.
static int fill_grid(Assembly *a, Carving *c, bool divided) {
    bool made = true;
    for (int axis = 0; axis < 3; axis++)
        made = draw_lines(a, c, axis, divided) && made;
    int count = c->counts[0] * c->counts[1] * c->counts[2], at[3];
    c->filled = ARENA_NEW(&a->scratch, bool, count);
    c->numbers = ARENA_NEW(&a->scratch, int, count);
    if (!made || !c->filled || !c->numbers) {
        a->out_of_memory = true;
        return 0;
    }
    for (int index = 0; index < count; index++) {
        corner_of(c, index, at);
        c->filled[index] = is_solid(c, at);
    }
    return count;
}

static void add_cell_face(Assembly *a, Carving *c, const int cell[3], int axis, int upper) {
    int u = (axis + 1) % 3, v = (axis + 2) % 3, corners[4];
    for (int k = 0; k < 4; k++) {
        int at[3] = {cell[0], cell[1], cell[2]};
        at[axis] += upper;
        at[upper ? u : v] += k == 1 || k == 2;
        at[upper ? v : u] += k >= 2;
        int *number = &c->numbers[corner_index(c, at)];
        if (!*number)
            *number = add_point(a, corner_place(c, at)) + 1;
        corners[k] = *number - 1;
    }
    add_quad(a, corners[0], corners[1], corners[2], corners[3]);
}

static void add_boundary(Assembly *a, Carving c) {
    ArenaMark mark = arena_mark(&a->scratch);
    int count = fill_grid(a, &c, true), at[3];
    for (int index = 0; index < count; index++)
        for (int side = 0; c.filled[index] && side < 6; side++) {
            int axis = side / 2, step = side % 2 ? 1 : -1;
            corner_of(&c, index, at);
            at[axis] += step;
            bool covered = at[axis] >= 0 && c.filled[corner_index(&c, at)];
            at[axis] -= step;
            if (!covered && !(c.left_out >> side & 1))
                add_cell_face(a, &c, at, axis, side % 2);
        }
    arena_release(&a->scratch, mark);
}

static bool are_cells_in(const Carving *c, const bool *set, const int low[3], const int high[3]) {
    for (int z = low[2]; z < high[2]; z++)
        for (int y = low[1]; y < high[1]; y++)
            for (int x = low[0]; x < high[0]; x++)
                if (x < 0 || y < 0 || z < 0 || !set[corner_index(c, (int[3]){x, y, z})])
                    return false;
    return true;
}

// Both ways along one axis after another, as far as the cells of `room` reach.
static void grow_panel(Assembly *a, const Carving *c, const bool *room, int low[3], int high[3]) {
    int axis = count_between(a, 0, 2), turn = count_between(a, 1, 2);
    for (int k = 0; k < 3; k++, axis = (axis + turn) % 3) {
        do
            high[axis]++;
        while (are_cells_in(c, room, low, high));
        high[axis]--;
        do
            low[axis]--;
        while (are_cells_in(c, room, low, high));
        low[axis]++;
    }
}

// Panels grow from cells taken at random, so that any wall may be the one set between the others.
static void add_panels(Assembly *a, Carving c) {
    ArenaMark mark = arena_mark(&a->scratch);
    int count = fill_grid(a, &c, false);
    bool *bare = ARENA_TAKE(&a->scratch, bool, count);
    a->out_of_memory |= !bare;
    if (bare)
        memcpy(bare, c.filled, (size_t)count * sizeof *bare);
    while (bare) {
        int seed = -1, low[3], at[3];
        for (int index = 0, seen = 0; index < count; index++)
            seed = bare[index] && random_below(&a->random, ++seen) == 0 ? index : seed;
        if (seed < 0)
            break;
        corner_of(&c, seed, low);
        int high[3] = {low[0] + 1, low[1] + 1, low[2] + 1};
        grow_panel(a, &c, a->style.overlaps ? c.filled : bare, low, high);
        for (at[2] = low[2]; at[2] < high[2]; at[2]++)
            for (at[1] = low[1]; at[1] < high[1]; at[1]++)
                for (at[0] = low[0]; at[0] < high[0]; at[0]++)
                    bare[corner_index(&c, at)] = false;
        add_block(a, (Block){corner_place(&c, low), corner_place(&c, high)});
    }
    arena_release(&a->scratch, mark);
}

void add_block(Assembly *a, Block block) {
    add_boundary(a, (Carving){.block = block});
}

void add_carved(Assembly *a, Block block, const Block *holes, int hole_count) {
    Carving carving = {.block = block, .holes = holes, .hole_count = hole_count};
    if (a->style.panels)
        add_panels(a, carving);
    else
        add_boundary(a, carving);
}

static unsigned side_bit(Vec3 side) {
    return 1U << (2 * side_axis(side) + (side.x + side.y + side.z > 0));
}

void add_leaf(Assembly *a, Block block, Vec3 side) {
    bool flat = a->style.sheets && block_length(block, side) < 0.06 && chance(a, 0.7);
    add_boundary(a, (Carving){.block = block, .left_out = flat ? ~side_bit(side) : 0});
}

void add_tray(Assembly *a, Block block, Vec3 open, double wall) {
    wall = smaller(wall, 0.3 * smaller(block_least_across(block, open), block_length(block, open)));
    Block hollow = block_extend(block_grow(block, -wall), open, 2 * wall);
    if (a->style.sheets)
        add_boundary(a, (Carving){.block = block, .left_out = side_bit(open)});
    else
        add_carved(a, block, &hollow, 1);
}
