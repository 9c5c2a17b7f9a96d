#include "report/picture/shadow.h"

#include "math/dense.h"

// A texel is this many pixels wide where the motion is.
static const double PIXELS_TO_A_TEXEL = 1.3;
enum { TAPS = SHADOW_TAPS, WIDEST_MAP = 2048 };

static bool casts_shadow(const Item *item) {
    return item->points && item->piece->role != ROLE_GROUND;
}

// The map covers what casts a shadow near the motion. Its texels keep their places from frame to
// frame, so that still edges do not shimmer.
static void lay_out_map(const Shot *shot, Vec3 light, Shadows *shadows) {
    Ball motion = box_ball(shot->take->bounds);
    double distance = vec3_length(vec3_sub(motion.center, shot->camera->position));
    double texel = PIXELS_TO_A_TEXEL * larger(distance, motion.radius / 10) / shot->camera->focal;
    Vec3 across = direction_across(light, vec3_least_axis(light));
    Box box = EMPTY_BOX;
    *shadows = (Shadows){{across, vec3_cross(light, across), light}, .origin = motion.center};
    for (const Item *item = shot->items; item < shot->items + shot->item_count; item++)
        for (int p = 0; casts_shadow(item) && p < item->piece->figure->point_count; p++)
            box = box_around(box, shadows_place(shadows, item->points[p]));
    if (box_is_empty(box))
        return;
    double reach = 2 * larger(motion.radius, texel * shot->camera->width / 2);
    for (int k = 0; k < 2; k++) {
        AXIS(box.low, k) = clamp(AXIS(box.low, k), -reach, reach);
        AXIS(box.high, k) = clamp(AXIS(box.high, k), -reach, reach);
        while (AXIS(box.high, k) - AXIS(box.low, k) > WIDEST_MAP * texel)
            texel *= 2;
    }
    for (int k = 0; k < 3; k++) {
        double start = (floor(AXIS(box.low, k) / texel) - 2 * TAPS) * texel;
        shadows->origin = vec3_add_scaled(shadows->origin, start, shadows->axes[k]);
        shadows->axes[k] = vec3_scale(1 / texel, shadows->axes[k]);
    }
    shadows->texel = texel;
    shadows->width = (int)((box.high.x - box.low.x) / texel) + 4 * TAPS;
    shadows->height = (int)((box.high.y - box.low.y) / texel) + 4 * TAPS;
}

static void mark_blocks(const Facets *facets, bool *is_near) {
    for (const Facet *facet = facets->items; facet < facets->items + facets->count; facet++) {
        int left = (int)larger(facet->left - TAPS, 0),
            right = (int)smaller(facet->right + TAPS, facets->width);
        int top = (int)larger(facet->top - TAPS, 0),
            bottom = (int)smaller(facet->bottom + TAPS, facets->height);
        for (int y = top / SHADOW_BLOCK; y <= bottom / SHADOW_BLOCK; y++)
            for (int x = left / SHADOW_BLOCK; x <= right / SHADOW_BLOCK; x++)
                is_near[y * (facets->width / SHADOW_BLOCK + 1) + x] = true;
    }
}

bool shadows_create(Arena *arena, const Shot *shot, Vec3 light, Shadows *shadows) {
    lay_out_map(shot, light, shadows);
    Strip map;
    bool *is_near = ARENA_NEW(
        arena, bool, (shadows->width / SHADOW_BLOCK + 1) * (shadows->height / SHADOW_BLOCK + 1));
    if (!is_near || !strip_create(arena, shadows->width, shadows->height, 1, &map))
        return false;
    ArenaMark mark = arena_mark(arena);
    Facets facets = {ARENA_TAKE(arena, Facet, shot->triangle_count), 0, shadows->width,
                     shadows->height};
    if (!facets.items)
        return false;
    for (const Item *item = shot->items; item < shot->items + shot->item_count; item++)
        for (int t = 0; casts_shadow(item) && t < item->piece->figure->triangle_count; t++) {
            Vec3 corners[3], nearness;
            for (int k = 0; k < 3; k++) {
                corners[k] =
                    shadows_place(shadows, figure_corner(item->piece->figure, item->points, t, k));
                AXIS(nearness, k) = corners[k].z;
                corners[k].z = 1;
            }
            facets_add(&facets, corners, &nearness, false, 0, t);
        }
    raster_strip(&facets, &map);
    mark_blocks(&facets, is_near);
    arena_release(arena, mark);
    shadows->is_near = is_near;
    shadows->nearness = map.nearness;
    return true;
}

// Each texel nearby is compared with the surface's tangent plane there, so that the surface does
// not shadow itself.
HOT_LOOP double shadows_filter(const Shadows *shadows, Vec3 at, Vec3 normal) {
    double left = at.x - TAPS / 2.0 + 0.5, top = at.y - TAPS / 2.0 + 0.5;
    double facing = larger(vec3_dot(shadows->axes[2], normal), 0.2 / shadows->texel);
    float slopes[2], weights[2][TAPS], offsets[2][TAPS], level = (float)larger(at.z + 0.5, 0.5);
    const int first[2] = {(int)left, (int)top};
    for (int k = 0; k < 2; k++) {
        slopes[k] = (float)(-vec3_dot(shadows->axes[k], normal) / facing);
        for (int tap = 0; tap < TAPS; tap++) {
            offsets[k][tap] = (float)(first[k] + tap + 0.5 - AXIS(at, k));
            weights[k][tap] = (TAPS / 2.0F - fabsf(offsets[k][tap])) / (TAPS * TAPS / 4.0F);
        }
    }
    float hidden = 0;
    for (int y = 0; y < TAPS; y++) {
        const float *row =
            &shadows->nearness[(ptrdiff_t)(first[1] + y) * shadows->width + first[0]];
        float sum = 0, row_level = level + slopes[1] * offsets[1][y];
        for (int x = 0; x < TAPS; x++)
            sum += (float)((row[x] > 0) & (row[x] > row_level + slopes[0] * offsets[0][x])) *
                   weights[0][x];
        hidden += weights[1][y] * sum;
    }
    return 1 - hidden;
}
