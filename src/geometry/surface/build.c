#include "geometry/surface/stages.h"

// Holes that add up to more than this share of the area are openings, as in a cup or a pipe.
static const double SMALL_HOLES = 0.04;
static const double NUDGE = 1e-5; // of the mesh's size: clear of a triangle, and of no other

static double winding_before(const Surface *surface, const Triangle *triangle, Vec3 point) {
    double nudge = NUDGE * vec3_length(surface->nodes->half);
    return surface_winding(surface, vec3_add_scaled(point, nudge, triangle->normal));
}

// Before a piece that is inside out the winding number is -1; in a hollow it is 0, as outside.
static bool turn_outwards(Arena *scratch, Surface *surface) {
    typedef struct {
        const Triangle *largest;
        double area;
        bool flips;
    } Piece;
    Piece *pieces = ARENA_NEW(scratch, Piece, surface->triangle_count);
    if (!pieces)
        return false;
    Triangle *end = surface->triangles + surface->triangle_count;
    for (Triangle *triangle = surface->triangles; triangle < end; triangle++) {
        Piece *piece = &pieces[triangle->face];
        double area = vec3_length(triangle_area(surface, triangle));
        if (area > piece->area)
            *piece = (Piece){.largest = triangle, .area = area};
    }
    for (Piece *piece = pieces; piece < pieces + surface->triangle_count; piece++)
        piece->flips =
            piece->largest && winding_before(surface, piece->largest,
                                             triangle_middle(surface, piece->largest)) < -0.75;
    for (Triangle *triangle = surface->triangles; triangle < end; triangle++)
        if (pieces[triangle->face].flips)
            flip_triangle(triangle);
    refit_tree(surface);
    return true;
}

// Six times the volume of the cones from the middle of the surface to its triangles.
static double signed_volume(const Surface *surface) {
    double sum = 0;
    for (int t = 0; t < surface->triangle_count; t++) {
        const Triangle *triangle = &surface->triangles[t];
        sum +=
            2 * vec3_dot(triangle_area(surface, triangle),
                         vec3_sub(triangle_corner(surface, triangle, 0), surface->nodes->middle));
    }
    return sum;
}

static void flip_all(Surface *surface) {
    for (int t = 0; t < surface->triangle_count; t++)
        flip_triangle(&surface->triangles[t]);
    refit_tree(surface);
}

// Tries the middle, and a point close to each corner.
static bool is_buried(const Surface *surface, const Triangle *triangle) {
    Vec3 middle = triangle_middle(surface, triangle);
    for (int k = -1; k < 3; k++) {
        Vec3 corner = k < 0 ? middle : triangle_corner(surface, triangle, k);
        Vec3 point = vec3_add_scaled(corner, 0.01, vec3_sub(middle, corner));
        if (winding_before(surface, triangle, point) < 0.75)
            return false;
    }
    return true;
}

// Returns how many are left.
static int hide_triangles(Surface *surface) {
    int shown = 0;
    double size = vec3_length(surface->nodes->half);
    for (int t = 0; t < surface->triangle_count; t++) {
        Triangle *triangle = &surface->triangles[t];
        triangle->hidden = vec3_length(triangle_area(surface, triangle)) < 1e-14 * size * size ||
                           (surface->solid && is_buried(surface, triangle));
        shown += !triangle->hidden;
    }
    return shown;
}

static bool release(Arena *scratch, ArenaMark mark, bool done) {
    arena_release(scratch, mark);
    return done;
}

static bool finish(Arena *arena, Arena *scratch, Surface *surface, Moments *moments) {
    ArenaMark empty = arena_mark(scratch);
    if (!release(scratch, empty, agree_on_sides(scratch, surface)) ||
        !release(scratch, empty, plant_tree(arena, scratch, surface)))
        return false;
    if (signed_volume(surface) < 0)
        flip_all(surface);
    if (!release(scratch, empty, turn_outwards(scratch, surface)) ||
        !release(scratch, empty, measure_moments(scratch, surface, moments)))
        return false;
    if (moments->volume < 0)
        flip_all(surface);
    moments->volume = fabs(moments->volume);
    surface->solid = moments->volume > 0 && moments->caps < SMALL_HOLES * moments->area;
    for (int v = 0; v < surface->vertex_count; v++)
        surface->vertices[v] = vec3_sub(surface->vertices[v], moments->center);
    refit_tree(surface);
    fit_slabs(surface);
    if (!hide_triangles(surface))
        surface->triangle_count = 0;
    return find_features(arena, scratch, surface);
}

bool surface_make(Arena *arena, const Vec3 *points, int point_count, const int (*triangles)[3],
                  int triangle_count, Surface *surface, Moments *moments) {
    Arena scratch = {0};
    ArenaMark empty = arena_mark(&scratch);
    *surface = (Surface){0};
    *moments = (Moments){0};
    bool made =
        release(&scratch, empty,
                weld(arena, &scratch, points, point_count, triangles, triangle_count, surface)) &&
        (!surface->triangle_count || finish(arena, &scratch, surface, moments));
    arena_free(&scratch);
    return made;
}
