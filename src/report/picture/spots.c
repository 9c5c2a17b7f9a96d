#include "report/picture/spots.h"

#include "base/lists.h"

enum { MOST_ON_A_BODY = 64, USUAL_MOST = 1024, PIXELS_TO_A_SPOT = 100, MOST_CANDIDATES = 4000 };
enum { RIM = 2 }; // pixels at a body's outline, where a point would soon slip from view
static const double DEPTH_TOLERANCE = 1e-6;

// The moving body that a facet shows; or the count of bodies, for anything else.
static int body_of(const Shot *shot, int facet) {
    const Stage *stage = shot->take->stage;
    int none = stage->scene->body_count;
    if (facet < 0)
        return none;
    const Piece *piece = shot->items[shot->facets.items[facet].item].piece;
    const Mount *mount = &stage->mounts[piece->mount];
    if (mount->kind != MOUNT_BODY && mount->kind != MOUNT_BEAD)
        return none;
    const SceneBody *body = &stage->scene->bodies[mount->bodies[0]];
    return body_moves(body) && (piece->role == ROLE_SOLID || !body->part_count) ? mount->bodies[0]
                                                                                : none;
}

static void add_spot(const Shot *shot, const Probe *probe, Spots *spots) {
    const Facet *facet = probe->facet < 0 ? NULL : &shot->facets.items[probe->facet];
    spots->items[spots->count++] =
        facet ? (Spot){facet->item, facet->triangle, facet_weights(facet, probe->x, probe->y)}
              : (Spot){-1, 0, {probe->x, probe->y, 0}};
}

// Starts in the middle, and then takes whichever candidate is furthest from those taken.
static void spread_spots(const Shot *shot, Probe *candidates, int count, int wanted, Spots *spots) {
    Probe last = {0};
    for (int k = 0; k < count; k++) {
        last.x += candidates[k].x / count;
        last.y += candidates[k].y / count;
    }
    for (int taken = 0; taken < wanted && taken < count; taken++) {
        Probe *best = candidates;
        for (Probe *own = candidates; own < candidates + count; own++) {
            double distance = hypot(own->x - last.x, own->y - last.y);
            own->nearness = !taken       ? -distance
                            : taken == 1 ? distance
                                         : smaller(own->nearness, distance);
            best = own->nearness > best->nearness ? own : best;
        }
        last = *best;
        add_spot(shot, best, spots);
    }
}

typedef struct {
    const Shot *shot;
    Strip picture;
    int *bodies;  // [pixel]
    Lists pixels; // of each body
    Probe *candidates;
} Census;

static bool is_inner(const Census *census, int pixel) {
    int width = census->shot->facets.width, x = pixel % width, y = pixel / width;
    const int *own = &census->bodies[pixel];
    return x >= RIM && y >= RIM && x + RIM < width && y + RIM < census->shot->facets.height &&
           own[-RIM] == *own && own[RIM] == *own && own[-RIM * width] == *own &&
           own[RIM * width] == *own;
}

static int list_candidates(const Census *census, int body, bool inner_only) {
    int first = census->pixels.starts[body], end = census->pixels.starts[body + 1], count = 0;
    int width = census->shot->facets.width;
    for (int k = first; k < end; k += 1 + (end - first) / MOST_CANDIDATES) {
        int pixel = census->pixels.items[k], y = pixel / width;
        if (!inner_only || is_inner(census, pixel))
            census->candidates[count++] =
                (Probe){pixel % width + 0.5, y + 0.5, census->picture.facets[pixel], 0};
    }
    return count;
}

static bool choose_by_pixels(Arena *arena, const Shot *shot, Spots *spots) {
    int bodies = shot->take->stage->scene->body_count, shown = 0;
    int pixels = shot->facets.width * shot->facets.height;
    Census census = {shot, .bodies = ARENA_TAKE(arena, int, pixels),
                     .candidates = ARENA_TAKE(arena, Probe, MOST_CANDIDATES)};
    if (!census.bodies || !census.candidates ||
        !strip_create(arena, shot->facets.width, shot->facets.height, 1, &census.picture))
        return false;
    raster_strip(&shot->facets, &census.picture);
    for (int pixel = 0; pixel < pixels; pixel++)
        census.bodies[pixel] = body_of(shot, census.picture.facets[pixel]);
    if (!lists_of_groups(arena, bodies + 1, census.bodies, pixels, 1, &census.pixels))
        return false;
    for (int b = 0; b < bodies; b++)
        shown += spots->has_any[b] = census.pixels.starts[b + 1] > census.pixels.starts[b];
    for (int b = 0; b < bodies; b++) {
        double area = census.pixels.starts[b + 1] - census.pixels.starts[b];
        double most = clamp(USUAL_MOST / larger(shown, 1), 1, MOST_ON_A_BODY);
        int count = list_candidates(&census, b, true);
        spread_spots(shot, census.candidates, count ? count : list_candidates(&census, b, false),
                     (int)clamp(area / PIXELS_TO_A_SPOT, 1, most), spots);
    }
    return true;
}

// A body that covers no pixel's centre gets the nearest middle of a triangle that shows.
static bool choose_by_triangles(Arena *arena, const Shot *shot, Spots *spots) {
    int bodies = shot->take->stage->scene->body_count, count = 0;
    Probe *probes = ARENA_TAKE(arena, Probe, shot->facets.count);
    const Probe **best = ARENA_NEW(arena, const Probe *, bodies);
    if (!probes || !best)
        return false;
    for (int f = 0; f < shot->facets.count; f++) {
        int body = body_of(shot, f);
        if (body == bodies || spots->has_any[body])
            continue;
        const Item *item = &shot->items[shot->facets.items[f].item];
        Vec3 seen = camera_project(shot->camera, triangle_point(item->piece->figure, item->points,
                                                                shot->facets.items[f].triangle,
                                                                vec3(1. / 3, 1. / 3, 1. / 3)));
        probes[count++] = (Probe){.x = seen.x / seen.z, .y = seen.y / seen.z};
    }
    if (!raster_probe(arena, &shot->facets, probes, count))
        return false;
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        int body = body_of(shot, probe->facet);
        if (body < bodies && !spots->has_any[body] &&
            (!best[body] || probe->nearness > best[body]->nearness))
            best[body] = probe;
    }
    for (int b = 0; b < bodies; b++)
        if (best[b]) {
            add_spot(shot, best[b], spots);
            spots->has_any[b] = true;
        }
    return true;
}

static bool add_grid(Arena *arena, const Shot *shot, int grid, Spots *spots) {
    Probe *probes = ARENA_TAKE(arena, Probe, grid * grid);
    for (int row = 0; probes && row < grid; row++)
        for (int column = 0; column < grid; column++)
            probes[row * grid + column] = (Probe){.x = (column + 0.5) * shot->facets.width / grid,
                                                  .y = (row + 0.5) * shot->facets.height / grid};
    if (!probes || !raster_probe(arena, &shot->facets, probes, grid * grid))
        return false;
    for (int k = 0; k < grid * grid; k++)
        add_spot(shot, &probes[k], spots);
    return true;
}

// Moving a spot onto a ball's true surface may, very rarely, have taken it out of view.
static bool keep_visible(Arena *arena, const Shot *shot, Spots *spots) {
    Sighting *sightings = ARENA_TAKE(arena, Sighting, spots->count);
    if (!sightings || !spots_sight(arena, shot, spots, sightings))
        return false;
    int kept = 0;
    for (int k = 0; k < spots->count; k++)
        if (sightings[k].visible)
            spots->items[kept++] = spots->items[k];
    spots->count = kept;
    return true;
}

bool spots_choose(Arena *arena, const Shot *shot, int grid, Spots *spots) {
    int bodies = shot->take->stage->scene->body_count;
    *spots = (Spots){ARENA_TAKE(arena, Spot, USUAL_MOST + bodies + grid * grid), 0,
                     ARENA_NEW(arena, bool, bodies)};
    ArenaMark mark = arena_mark(arena);
    bool done = spots->items && spots->has_any && choose_by_pixels(arena, shot, spots) &&
                choose_by_triangles(arena, shot, spots) && add_grid(arena, shot, grid, spots) &&
                keep_visible(arena, shot, spots);
    arena_release(arena, mark);
    return done;
}

// On a ball it lies on the true sphere, and not on the triangle that stands for it.
static Vec3 spot_place(const Shot *shot, const Spot *spot) {
    const Item *item = &shot->items[spot->item];
    const Figure *figure = item->piece->figure;
    if (!figure->is_ball)
        return triangle_point(figure, item->points, spot->triangle, spot->weights);
    Vec3 own = triangle_point(figure, figure->points, spot->triangle, spot->weights);
    return place_apply(&item->place, piece_point(item->piece, direction_or(own, own)));
}

bool spots_sight(Arena *scratch, const Shot *shot, const Spots *spots, Sighting *sightings) {
    Probe *probes = ARENA_TAKE(scratch, Probe, spots->count);
    for (int k = 0; probes && k < spots->count; k++) {
        const Spot *spot = &spots->items[k];
        Vec3 seen = spot->item < 0 ? vec3(spot->weights.x, spot->weights.y, 1)
                                   : camera_project(shot->camera, spot_place(shot, spot));
        double nearness = seen.z > 1e-9 ? 1 / seen.z : NAN;
        probes[k] = (Probe){.x = seen.x * nearness, .y = seen.y * nearness};
        sightings[k] = (Sighting){(float)probes[k].x, (float)probes[k].y,
                                  spot->item < 0 ? 0 : (float)nearness, false};
    }
    if (!probes || !raster_probe(scratch, &shot->facets, probes, spots->count))
        return false;
    for (int k = 0; k < spots->count; k++) {
        Sighting *own = &sightings[k];
        own->visible = own->x >= 0 && own->x < shot->facets.width && own->y >= 0 &&
                       own->y < shot->facets.height &&
                       probes[k].nearness <= own->nearness * (1 + DEPTH_TOLERANCE);
    }
    return true;
}
