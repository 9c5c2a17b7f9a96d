#include "kinematics/spots.h"

void spots_spread(const Poses *mesh, const int *faces, int face_count, Random *random, Spot *spots,
                  int count) {
    double total = 0, passed = 0, offset = random_uniform(random, 0, 1);
    for (int f = 0; f < face_count; f++)
        total += vec3_length(corners_area(mesh->points, mesh->faces[faces ? faces[f] : f]));
    double across = random_uniform(random, 0, 1);
    for (int f = 0, made = 0; f < face_count; f++) {
        const int *corners = mesh->faces[faces ? faces[f] : f];
        double area = vec3_length(corners_area(mesh->points, corners));
        for (; made < count; made++) {
            double into = (made + offset) * total / count - passed;
            if (into >= area && f + 1 < face_count)
                break;
            double out = area > 0 ? sqrt(clamp(into / area, 0, 1)) : 0;
            across = fmod(across + 0.6180339887498949, 1); // the golden ratio spreads them
            spots[made] = (Spot){{corners[0], corners[1], corners[2]},
                                 {1 - out, out * across, out * (1 - across)}};
        }
        passed += area;
    }
}

bool spot_finder_make(Arena *arena, const Poses *mesh, const Vec3 *points, SpotFinder *finder) {
    finder->points = points;
    finder->boxes = ARENA_TAKE(arena, Box, 2 * mesh->face_count);
    if (!finder->boxes ||
        !face_tree_create(arena, points, mesh->faces, mesh->face_count, &finder->tree))
        return false;
    face_tree_fit(&finder->tree, points, finder->boxes);
    return true;
}

double spot_nearest(const SpotFinder *finder, Vec3 point, double reach, Spot *spot) {
    const Vec3 *points = finder->points;
    double least = INFINITY;
    for (int k = 0; k < finder->tree.branch_count;) {
        const Branch *branch = &finder->tree.branches[k];
        bool near = box_is_within(&finder->boxes[k], point, reach);
        k = near ? k + 1 : branch->after;
        if (!near || branch->face < 0)
            continue;
        const int *face = finder->tree.faces[branch->face];
        Spot own = {{face[0], face[1], face[2]},
                    triangle_weights(points[face[0]], points[face[1]], points[face[2]], point)};
        double distance = vec3_length(vec3_sub(spot_place(&own, points), point));
        if (distance <= reach) {
            least = reach = distance;
            *spot = own;
        }
    }
    return least;
}
