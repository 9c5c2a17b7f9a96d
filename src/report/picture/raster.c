#include "report/picture/raster.h"

#include <string.h>

#include "base/lists.h"
#include "math/dense.h"

static const double OVERLAP = 1e-7; // pixels: so that rounding opens no crack between neighbours
enum { CELL = 8 };                  // pixels, of the grid that probes are sorted into

void facets_add(Facets *facets, const Vec3 corners[3], const Vec3 *nearness, bool one_sided,
                int item, int triangle) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    int behind = 0;
    for (int k = 0; k < 3; k++) {
        behind += !(corners[k].z > 0);
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = smaller(low[axis], AXIS(corners[k], axis) / corners[k].z);
            high[axis] = larger(high[axis], AXIS(corners[k], axis) / corners[k].z);
        }
    }
    Facet facet = {
        .right = facets->width, .bottom = facets->height, .item = item, .triangle = triangle};
    if (behind == 3 || (!behind && !(high[0] >= 0 && high[1] >= 0 && low[0] < facet.right &&
                                     low[1] < facet.bottom)))
        return;
    if (!behind) {
        facet.left = (float)larger(low[0] - 1e-3, 0);
        facet.top = (float)larger(low[1] - 1e-3, 0);
        facet.right = (float)smaller(high[0] + 1e-3, facet.right);
        facet.bottom = (float)smaller(high[1] + 1e-3, facet.bottom);
    }
    // With y down, a triangle that faces the camera has a negative determinant.
    double determinant = vec3_dot(
        corners[0], vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    if (!(fabs(determinant) > 1e-200) || (one_sided && determinant > 0))
        return;
    for (int k = 0; k < 3; k++) {
        Vec3 from = corners[(k + 1) % 3], edge = vec3_sub(corners[(k + 2) % 3], from);
        facet.weights[k] = vec3_scale(1 / determinant, vec3_cross(from, edge));
        facet.nearness =
            vec3_add_scaled(facet.nearness, nearness ? AXIS(*nearness, k) : 1, facet.weights[k]);
    }
    facets->items[facets->count++] = facet;
}

bool strip_create(Arena *arena, int width, int rows, int samples, Strip *strip) {
    size_t count = (size_t)width * (size_t)rows * (size_t)samples;
    *strip =
        (Strip){0, rows, samples, ARENA_LINES(arena, float, count), ARENA_LINES(arena, int, count)};
    return strip->nearness && strip->facets;
}

// Narrows [left, right] to where the triangle is on this line.
static inline void find_span(const Facet *facet, double y, double *left, double *right) {
    for (int k = 0; k < 3; k++) {
        Vec3 weight = facet->weights[k];
        double level = weight.y * y + weight.z;
        if (weight.x > 0)
            *left = larger(*left, -level / weight.x - OVERLAP);
        else if (weight.x < 0)
            *right = smaller(*right, -level / weight.x + OVERLAP);
        else if (level < -OVERLAP * fabs(weight.y))
            *right = -1;
    }
}

HOT_LOOP void raster_strip(const Facets *facets, const Strip *strip) {
    static const double SHIFTS[] = {0.375, 0.875, 0.125, 0.625};
    int samples = strip->samples, first = strip->first * samples,
        end = first + strip->rows * samples;
    size_t count = (size_t)facets->width * (size_t)(end - first);
    memset(strip->nearness, 0, count * sizeof(float));
    memset(strip->facets, -1, count * sizeof(int));
    for (int index = 0; index < facets->count; index++) {
        const Facet *facet = &facets->items[index];
        if (facet->bottom < strip->first || facet->top > strip->first + strip->rows)
            continue;
        int last = (int)smaller(floor(facet->bottom * samples - 0.5), end - 1);
        for (int line = (int)larger(ceil(facet->top * samples - 0.5), first); line <= last;
             line++) {
            double y = (line + 0.5) / samples, shift = samples == 1 ? 0.5 : SHIFTS[line % 4];
            double left = facet->left, right = facet->right;
            find_span(facet, y, &left, &right);
            if (!(left <= right))
                continue;
            int from = (int)ceil(left - shift), length = (int)floor(right - shift) + 1 - from;
            ptrdiff_t start = (ptrdiff_t)(line - first) * facets->width + from;
            float *restrict nearest = &strip->nearness[start];
            int *restrict owners = &strip->facets[start];
            float base = (float)linear_at(facet->nearness, from + shift, y),
                  slope = (float)facet->nearness.x;
            for (int x = 0; x < length; x++) {
                float nearness = base + slope * (float)x;
                owners[x] = nearness > nearest[x] ? index : owners[x];
                nearest[x] = nearness > nearest[x] ? nearness : nearest[x];
            }
        }
    }
}

static void try_facet(const Facets *facets, int index, Probe *probe) {
    const Facet *facet = &facets->items[index];
    double left = facet->left, right = facet->right;
    double nearness = linear_at(facet->nearness, probe->x, probe->y);
    if (probe->y < facet->top || probe->y > facet->bottom || !(nearness > probe->nearness))
        return;
    find_span(facet, probe->y, &left, &right);
    if (probe->x >= left && probe->x <= right) {
        probe->facet = index;
        probe->nearness = nearness;
    }
}

bool raster_probe(Arena *scratch, const Facets *facets, Probe *probes, int count) {
    int columns = facets->width / CELL + 1, outside = columns * (facets->height / CELL + 1);
    int *cells = ARENA_TAKE(scratch, int, count);
    for (int p = 0; cells && p < count; p++) {
        Probe *probe = &probes[p];
        *probe = (Probe){probe->x, probe->y, -1, 0};
        bool inside =
            probe->x >= 0 && probe->x < facets->width && probe->y >= 0 && probe->y < facets->height;
        cells[p] = inside ? (int)probe->y / CELL * columns + (int)probe->x / CELL : outside;
    }
    Lists grid;
    if (!cells || !lists_of_groups(scratch, outside + 1, cells, count, 1, &grid))
        return false;
    for (int index = 0; index < facets->count; index++) {
        const Facet *facet = &facets->items[index];
        for (int row = (int)facet->top / CELL; row <= (int)facet->bottom / CELL; row++)
            for (int k = grid.starts[row * columns + (int)facet->left / CELL];
                 k < grid.starts[row * columns + (int)facet->right / CELL + 1]; k++)
                try_facet(facets, index, &probes[grid.items[k]]);
    }
    return true;
}
