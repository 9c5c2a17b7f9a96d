#include "kinematics/general/samples.h"

enum { SHARED_SAMPLES = 768, LEAST_SAMPLES = 12, CORNER_DIRECTIONS = 14 };

// Towards a cube's corners and faces, a little askew so that no two points tie.
static Vec3 corner_direction(int k) {
    Vec3 direction = k < 8 ? vec3(k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1)
                           : vec3_scale(k & 1 ? 1 : -1, vec3_axis(k / 2 - 4));
    return vec3_add(direction, vec3(0.011, 0.017, 0.029));
}

static void add_corners(const Poses *mesh, const int *faces, int face_count, int component,
                        Samples *samples) {
    int best[CORNER_DIRECTIONS];
    for (int k = 0; k < CORNER_DIRECTIONS; k++) {
        Vec3 direction = corner_direction(k);
        double farthest = -INFINITY;
        best[k] = mesh->faces[faces[0]][0];
        for (int n = 0; n < 3 * face_count; n++) {
            int point = mesh->faces[faces[n / 3]][n % 3];
            double along = vec3_dot(mesh->points[point], direction);
            best[k] = along > farthest ? point : best[k];
            farthest = larger(farthest, along);
        }
        int earlier = 0;
        while (best[earlier] != best[k])
            earlier++;
        if (earlier == k) {
            samples->components[samples->count] = component;
            samples->spots[samples->count++] = spot_of_point(best[k]);
        }
    }
}

static void add_component(const Poses *mesh, int component, double area, int count, int *faces,
                          Random *random, Samples *samples) {
    int face_count = 0, first = samples->count;
    for (int f = 0; f < mesh->face_count; f++)
        if (samples->point_components[mesh->faces[f][0]] == component)
            faces[face_count++] = f;
    double volume = 0; // its sign tells which way the triangles are wound
    for (int f = 0; f < face_count; f++) {
        const int *face = mesh->faces[faces[f]];
        volume += vec3_dot(corners_area(mesh->points, face),
                           vec3_sub(mesh->points[face[0]], mesh->points[mesh->faces[faces[0]][0]]));
    }
    spots_spread(mesh, faces, face_count, random, &samples->spots[first], count);
    for (; samples->count < first + count; samples->count++) {
        Vec3 normal = corners_area(mesh->points, samples->spots[samples->count].corners);
        samples->normals[samples->count] =
            vec3_scale(copysign(1 / (vec3_length(normal) + 1e-300), volume), normal);
        samples->areas[samples->count] = area / count;
        samples->components[samples->count] = component;
    }
    add_corners(mesh, faces, face_count, component, samples);
}

static void scale_places(const Poses *mesh, double total_area, Samples *samples) {
    Extent *extent = &samples->extent;
    for (int i = 0; i < samples->count; i++) {
        samples->places[i] = spot_place(&samples->spots[i], mesh->points);
        extent->center =
            vec3_add_scaled(extent->center, samples->areas[i] / total_area, samples->places[i]);
    }
    for (int i = 0; i < samples->count; i++)
        extent->radius =
            larger(extent->radius, vec3_length(vec3_sub(samples->places[i], extent->center)));
    for (int i = 0; i < samples->count; i++) {
        samples->places[i] = extent_scaled(*extent, samples->places[i]);
        samples->areas[i] /= extent->radius * extent->radius;
    }
}

bool samples_take(Arena *arena, const Poses *mesh, Random *random, Samples *samples) {
    const double favor = 0.75; // small components get more than their share
    int most = SHARED_SAMPLES + MOST_PIECES * (LEAST_SAMPLES + CORNER_DIRECTIONS);
    *samples = (Samples){.spots = ARENA_TAKE(arena, Spot, most),
                         .places = ARENA_TAKE(arena, Vec3, most),
                         .normals = ARENA_NEW(arena, Vec3, most),
                         .areas = ARENA_NEW(arena, double, most),
                         .components = ARENA_TAKE(arena, int, most),
                         .point_components = ARENA_TAKE(arena, int, mesh->point_count)};
    int *faces = ARENA_NEW(arena, int, mesh->face_count);
    if (!samples->spots || !samples->places || !samples->normals || !samples->areas ||
        !samples->components || !samples->point_components || !faces ||
        !mesh_components(arena, mesh, samples->point_components, &samples->component_count))
        return false;
    double areas[MOST_PIECES] = {0}, total = 0, shares = 0;
    for (int f = 0; f < mesh->face_count; f++)
        areas[samples->point_components[mesh->faces[f][0]]] +=
            vec3_length(corners_area(mesh->points, mesh->faces[f]));
    for (int k = 0; k < samples->component_count; k++) {
        total += areas[k];
        shares += pow(areas[k], favor);
    }
    for (int k = 0; k < samples->component_count; k++)
        add_component(mesh, k, areas[k],
                      (int)larger(LEAST_SAMPLES, SHARED_SAMPLES * pow(areas[k], favor) / shares),
                      faces, random, samples);
    scale_places(mesh, total, samples);
    return true;
}

bool groups_join(int *group_of, int a, int b) {
    int kept = a < b ? a : b, lost = a < b ? b : a;
    for (int k = 0; a != b && k < MOST_PIECES; k++)
        group_of[k] = group_of[k] == lost ? kept : group_of[k] - (group_of[k] > lost);
    return a != b;
}

int partition_largest(const Samples *samples, const Partition *partition) {
    double areas[MOST_PIECES] = {0};
    for (int i = 0; i < samples->count; i++)
        if (partition->pieces[i] >= 0)
            areas[partition->pieces[i]] += samples->areas[i];
    int largest = 0;
    for (int k = 1; k < partition->count; k++)
        largest = areas[k] > areas[largest] ? k : largest;
    return largest;
}
