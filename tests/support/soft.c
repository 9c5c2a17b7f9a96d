#include "support/soft.h"

#include "model/numbers.h"
#include "model/soft/material.h"
#include "step/simulate.h"
#include "support/check.h"

#include <stdio.h>

void randomize_materials(Scene *scene, uint64_t seed) {
    Random random = random_stream(seed, 7);
    for (const SceneMaterial *own = scene->materials;
         own < scene->materials + scene->material_count; own++)
        for (int k = MATERIAL_GAUGE_NUMBERS; material_learns(own) && k < own->weight_count; k++)
            scene->weights[own->offset + k] =
                random_normal(&random) * (k < FIRST_LAYER_WEIGHT ? 0.5 : 0.3);
    numbers_take_weights(scene);
}

Recording *simulate_soft(const Scene *scene, double duration, double rate,
                         const Recording *inputs) {
    Context context = {.threads = 1};
    Recording *run =
        simulate_scene(&context, scene, &(SimulateOptions){duration, rate, inputs, true});
    if (!run)
        fail_msg("%s", context.message);
    return run;
}

static const Cloud *cloud_of(const Recording *run, const char *body, const char *ending) {
    const Cloud *cloud = recording_cloud(run, body, ending);
    assert_non_null(cloud);
    return cloud;
}

const Vec3 *cloud_at(const Recording *run, const char *body, const char *ending, size_t row) {
    const Cloud *cloud = cloud_of(run, body, ending);
    return &cloud->values[row * (size_t)cloud->point_count];
}

double lowest_point(const Recording *run, const char *body, size_t row) {
    double lowest = INFINITY;
    for (int i = 0; i < cloud_of(run, body, "points")->point_count && !isnan(lowest); i++)
        lowest = smaller(lowest, cloud_at(run, body, "points", row)[i].z);
    return lowest;
}

double peak_kinetic_energy(const Recording *run) {
    return farthest_from(run, "energy.kinetic", 0, 0);
}

static bool is_in_cell(const Vec3 *points, const int cell[4], Vec3 point) {
    Mat3 edges;
    for (int k = 0; k < 9; k++)
        edges.at[k / 3][k % 3] =
            AXIS(points[cell[1 + k % 3]], k / 3) - AXIS(points[cell[0]], k / 3);
    Mat3 inverse = mat3_inverse(&edges);
    Vec3 shares = mat3_apply(&inverse, vec3_sub(point, points[cell[0]]));
    return shares.x >= 0 && shares.y >= 0 && shares.z >= 0 && shares.x + shares.y + shares.z <= 1;
}

static double intrusion(const Lattice *lattice, const Vec3 *points, Vec3 point) {
    bool inside = false;
    for (int c = 0; c < lattice->cell_count; c++)
        inside |= is_in_cell(points, lattice->cells[c], point);
    double depth = inside ? INFINITY : 0;
    for (int f = 0; inside && f < lattice->face_count; f++) {
        const int *face = lattice->faces[f];
        depth = smaller(depth,
                        vec3_length(vec3_sub(
                            point, face_point(points, face, face_weights(points, face, point)))));
    }
    return isnan(point.x) ? INFINITY : depth;
}

double deepest_intrusion(const Scene *scene, const Recording *run, int a, int b) {
    double deepest = 0;
    for (size_t row = 0; row < run->row_count; row++) {
        const Vec3 *own = cloud_at(run, scene->bodies[a].name, "points", row),
                   *other = cloud_at(run, scene->bodies[b].name, "points", row);
        for (int i = 0; i < scene->bodies[a].point_count; i++)
            deepest = larger(deepest, intrusion(&scene->bodies[b].soft->lattice, other, own[i]));
    }
    return deepest;
}

void write_points(const char *path, const Vec3 *points, int count) {
    FILE *file = fopen(path, "wb");
    char header[119];
    assert_non_null(file);
    snprintf(header, sizeof header, "{'descr': '<f8', 'fortran_order': False, 'shape': (%d, 3), }",
             count);
    fwrite("\x93NUMPY\x01\x00\x76\x00", 1, 10, file);
    fprintf(file, "%-117s\n", header);
    fwrite(points, sizeof *points, (size_t)count, file);
    assert_int_equal(fclose(file), 0);
}

int grid_points(int nx, int ny, int nz, double pitch, Vec3 *points) {
    int count = 0;
    for (int x = 0; x < nx; x++)
        for (int y = 0; y < ny; y++)
            for (int z = 0; z < nz; z++)
                points[count++] = vec3_scale(
                    pitch, vec3(x - (nx - 1) / 2.0, y - (ny - 1) / 2.0, z - (nz - 1) / 2.0));
    return count;
}
