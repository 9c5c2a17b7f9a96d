#include "support/meshes.h"

#include <stdio.h>

#include "support/check.h"

const int CUBE_FACES[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                              {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};

static void write_point(FILE *file, Vec3 point) {
    fprintf(file, "v %.17g %.17g %.17g\n", point.x, point.y, point.z);
}

void write_box_mesh(const char *path, Vec3 low, Vec3 high) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int k = 0; k < 8; k++)
        write_point(file,
                    vec3(k & 1 ? high.x : low.x, k & 2 ? high.y : low.y, k & 4 ? high.z : low.z));
    for (int f = 0; f < 6; f++) {
        const int *face = CUBE_FACES[f];
        fprintf(file, "f %d %d %d %d\n", face[0] + 1, face[1] + 1, face[2] + 1, face[3] + 1);
    }
    assert_int_equal(fclose(file), 0);
}

void write_grid_mesh(const char *path, Vec3 (*place)(double u, double v), int along_u,
                     int along_v) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int i = 0; i <= along_u; i++)
        for (int j = 0; j <= along_v; j++)
            write_point(file, place((double)i / along_u, (double)j / along_v));
    for (int i = 0; i < along_u; i++)
        for (int j = 0; j < along_v; j++) {
            int first = i * (along_v + 1) + j + 1, next = first + along_v + 1;
            fprintf(file, "f %d %d %d %d\n", first, next, next + 1, first + 1);
        }
    assert_int_equal(fclose(file), 0);
}

Vec3 on_torus(double u, double v) {
    double radius = TORUS_RING + TORUS_TUBE * cos(2 * M_PI * v);
    return vec3(radius * cos(2 * M_PI * u), radius * sin(2 * M_PI * u),
                TORUS_TUBE * sin(2 * M_PI * v));
}

Vec3 on_bowl(double u, double v) {
    double radius = 0.5 * sin(M_PI_2 * v);
    return vec3(radius * cos(2 * M_PI * u), radius * sin(2 * M_PI * u),
                0.5 - 0.5 * cos(M_PI_2 * v));
}

Vec3 on_square(double u, double v) {
    return vec3(4 * u - 2, 4 * v - 2, 0);
}
