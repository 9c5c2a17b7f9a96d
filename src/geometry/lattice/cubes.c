#include "geometry/lattice/cubes.h"

enum { SMALL_BLOCK = 27 }; // cubes; testing them one by one costs no more than testing the block

static const double THIN_WALL = 0.95;  // steps
static const double THIN_SLACK = 0.05; // steps; a rod along a line of the grid takes every side
static const double ROUNDING = 1e-9;   // steps; it settles ties in the same way on every side

// The cubes from `low` up to, and without, `high`.
typedef struct {
    int low[3], high[3];
} Block;

int cube_cell_corner(GridKey cube, int cell, int corner) {
    static const int CORNERS[CUBE_CELLS][4] = {
        {0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}};
    int odd = (key_coordinate(cube, 0) + key_coordinate(cube, 1) + key_coordinate(cube, 2)) % 2;
    return CORNERS[cell][corner] ^ odd;
}

// Whether the middle of a wall too thin to hold cells of its own passes through this cube.
static bool crossed_by_thin_wall(const FillGrid *grid, const Tangent *near) {
    Vec3 normal = near->normal;
    double reach = (fabs(normal.x) + fabs(normal.y) + fabs(normal.z)) / 2;
    if (near->distance > reach || near->distance < -THIN_WALL / 2)
        return false;
    Tangent far = grid_surface(grid, vec3_add_scaled(near->point, -THIN_WALL, normal));
    if (!(far.distance > 0 && vec3_dot(far.normal, normal) < -0.7))
        return false;
    double thickness = larger(0, THIN_WALL - far.distance);
    return near->distance + thickness / 2 < reach + THIN_SLACK;
}

// A cell is kept if its centre is inside.
static int cells_inside(const FillGrid *grid, GridKey cube) {
    Vec3 center = vec3_add(key_point(cube), vec3(0.5, 0.5, 0.5));
    Tangent surface = grid_surface(grid, center);
    if (crossed_by_thin_wall(grid, &surface))
        return WHOLE_CUBE;
    if (fabs(surface.metres) > 0.26 * vec3_length(grid->pitch))
        return surface.metres < 0 ? WHOLE_CUBE : 0;
    int kept = surface.distance < ROUNDING;
    for (int cell = 1; cell < CUBE_CELLS; cell++) {
        Vec3 tip = key_point(key_corner(cube, cube_cell_corner(cube, cell, 0)));
        kept |= (grid_surface(grid, vec3_scale(0.5, vec3_add(center, tip))).distance < ROUNDING)
                << cell;
    }
    return kept;
}

// -1 if the block is all inside, 1 if it is all outside, and otherwise 0. Its corners are asked
// too, since the sign changes far from any surface in the mouth of an open mesh.
static int block_side(const FillGrid *grid, const Block *block) {
    Vec3 center, half, metres;
    for (int k = 0; k < 3; k++) {
        AXIS(center, k) = (block->high[k] + block->low[k]) / 2.0;
        AXIS(half, k) = (block->high[k] - block->low[k]) / 2.0;
        AXIS(metres, k) = AXIS(half, k) * AXIS(grid->pitch, k);
    }
    double distance = grid_surface(grid, center).metres;
    if (fabs(distance) <= vec3_length(metres))
        return 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 point = center;
        for (int k = 0; k < 3; k++)
            AXIS(point, k) += (corner >> k & 1 ? 1 : -1) * AXIS(half, k);
        if (grid_surface(grid, point).metres * distance < 0)
            return 0;
    }
    return distance < 0 ? -1 : 1;
}

static bool add_cubes(const FillGrid *grid, const Block *block, bool inside, KeyMap *cubes) {
    for (int x = block->low[0]; x < block->high[0]; x++)
        for (int y = block->low[1]; y < block->high[1]; y++)
            for (int z = block->low[2]; z < block->high[2]; z++) {
                int kept = inside ? WHOLE_CUBE : cells_inside(grid, grid_key(x, y, z));
                if (!kept)
                    continue;
                int *place = key_map_place(cubes, grid_key(x, y, z));
                if (!place)
                    return false;
                *place = kept;
            }
    return true;
}

// Halving skips empty space, so the time goes with the nodes and not with the bounding box.
static bool search_block(const FillGrid *grid, Block block, KeyMap *cubes) {
    int longest = 0, sizes[3];
    for (int k = 0; k < 3; k++) {
        sizes[k] = block.high[k] - block.low[k];
        longest = sizes[k] > sizes[longest] ? k : longest;
    }
    if ((double)sizes[0] * sizes[1] * sizes[2] <= SMALL_BLOCK)
        return add_cubes(grid, &block, false, cubes);
    int side = block_side(grid, &block);
    if (side)
        return side > 0 || add_cubes(grid, &block, true, cubes);
    Block upper = block;
    upper.low[longest] = block.high[longest] = block.low[longest] + sizes[longest] / 2;
    return search_block(grid, block, cubes) && search_block(grid, upper, cubes);
}

bool cubes_in_solid(const FillGrid *grid, KeyMap *cubes) {
    Block all = {{0, 0, 0}, {grid->cubes[0], grid->cubes[1], grid->cubes[2]}};
    return search_block(grid, all, cubes);
}

bool nodes_of_cubes(const KeyMap *cubes, KeyMap *nodes) {
    for (size_t k = 0; k < cubes->capacity; k++) {
        KeyEntry cube = cubes->slots[k];
        int used = 0;
        for (int cell = 0; cube.key >= 0 && cell < CUBE_CELLS; cell++)
            for (int corner = 0; corner < 4; corner++)
                used |= (cube.value >> cell & 1) << cube_cell_corner(cube.key, cell, corner);
        for (int corner = 0; corner < 8; corner++)
            if (used >> corner & 1 && !key_map_place(nodes, key_corner(cube.key, corner)))
                return false;
    }
    return true;
}
