#include "geometry/lattice/point_tree.h"
#include "kinematics/general/samples.h"

enum { LINKS_EACH = 9 };
static const double LEAP_COST = 6; // of a straight line where no path leads, times its length

typedef struct {
    int from, to;
    double length;
} Link;

typedef struct {
    int *members, count; // samples
    Link *links;
    int link_count;
} Web;

// Links near samples, but not those that face each other across a gap.
static bool web_make(Arena *arena, const Samples *samples, const Partition *parts, int part,
                     Web *web) {
    *web = (Web){ARENA_TAKE(arena, int, samples->count), 0,
                 ARENA_TAKE(arena, Link, LINKS_EACH * samples->count), 0};
    Vec3 *places = ARENA_TAKE(arena, Vec3, samples->count);
    if (!web->members || !web->links || !places)
        return false;
    for (int i = 0; i < samples->count; i++)
        if (parts->pieces[i] == part && samples->areas[i] > 0) {
            places[web->count] = samples->places[i];
            web->members[web->count++] = i;
        }
    PointTree tree;
    if (!point_tree_build(arena, places, web->count, &tree))
        return false;
    for (int k = 0; k < web->count; k++) {
        NearPoints near = points_near(&tree, k, LINKS_EACH, INFINITY);
        for (int n = 0; n < near.count; n++) {
            Link link = {web->members[k], web->members[near.points[n]], near.distances[n]};
            Vec3 way = vec3_sub(samples->places[link.to], samples->places[link.from]);
            if (vec3_dot(way, samples->normals[link.from]) < 0.3 * link.length ||
                vec3_dot(way, samples->normals[link.to]) > -0.3 * link.length ||
                vec3_dot(samples->normals[link.from], samples->normals[link.to]) > -0.3)
                web->links[web->link_count++] = link;
        }
    }
    return true;
}

// Bellman and Ford, sweeping to and fro.
static void find_distances(const Samples *samples, const Web *web, int seed, double *distances) {
    for (int i = 0; i < samples->count; i++)
        distances[i] = LEAP_COST * vec3_length(vec3_sub(samples->places[i], samples->places[seed]));
    for (int sweep = 0, changed = 1; changed; sweep++) {
        changed = 0;
        for (int k = 0; k < web->link_count; k++) {
            const Link *link = &web->links[sweep % 2 ? k : web->link_count - 1 - k];
            double from = distances[link->from], to = distances[link->to];
            changed |= fabs(from - to) > 1.2 * link->length + 1e-9;
            distances[link->from] = smaller(from, to + link->length);
            distances[link->to] = smaller(to, from + link->length);
        }
    }
}

// Each seed is the sample farthest from those before it.
bool patches_cut(Arena *arena, const Samples *samples, const Partition *parts, int part,
                 Patches *patches) {
    int count = samples->count, *pieces = ARENA_TAKE(arena, int, count);
    *patches = (Patches){{pieces, 0}, .distances = ARENA_TAKE(arena, double, PATCH_COUNT *count)};
    Web web;
    if (!pieces || !patches->distances || !web_make(arena, samples, parts, part, &web))
        return false;
    for (int i = 0; i < count; i++)
        pieces[i] = -1;
    for (int patch = 0, seed = web.members[0]; patch < PATCH_COUNT; patch++) {
        double *distances = &patches->distances[patch * count];
        find_distances(samples, &web, patches->seeds[patch] = seed, distances);
        patches->partition.count++;
        patches->reach = 0;
        for (int k = 0; k < web.count; k++) {
            int i = web.members[k];
            if (patch == 0 || distances[i] < patches->distances[pieces[i] * count + i])
                pieces[i] = patch;
            double distance = patches->distances[pieces[i] * count + i];
            seed = distance > patches->reach ? i : seed;
            patches->reach = larger(patches->reach, distance);
        }
        if (patches->reach == 0)
            break;
    }
    for (const Link *link = web.links; link < web.links + web.link_count; link++)
        patches->touches[pieces[link->from]][pieces[link->to]] =
            patches->touches[pieces[link->to]][pieces[link->from]] = true;
    return true;
}

// Gaussians of the straight distance, which is smooth, or of the path where that is much longer.
void patches_weigh(const Samples *samples, const Patches *patches, Vec3 place, double *weights) {
    int nearest = patches->seeds[0], count = patches->partition.count;
    double least = INFINITY, sum = 0, width = larger(patches->reach, 0.03);
    for (int i = 0; i < samples->count; i++) {
        Vec3 way = vec3_sub(samples->places[i], place);
        if (vec3_dot(way, way) < least && patches->partition.pieces[i] >= 0) {
            least = vec3_dot(way, way);
            nearest = i;
        }
    }
    least = INFINITY;
    for (int k = 0; k < count; k++) {
        double straight = vec3_length(vec3_sub(samples->places[patches->seeds[k]], place));
        double path = 0.7 * patches->distances[k * samples->count + nearest];
        weights[k] = pow(larger(straight, path) / width, 2);
        least = smaller(least, weights[k]);
    }
    for (int k = 0; k < count; k++)
        sum += weights[k] = larger(0, exp(least - weights[k]) - 1e-3);
    for (int k = 0; k < count; k++)
        weights[k] /= sum;
}
