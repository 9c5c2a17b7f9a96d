#include "kinematics/extent.h"

#include <string.h>

#include "math/dense.h"

Extent extent_of(const Vec3 *points, int count) {
    Vec3 low = points[0], high = points[0];
    for (int i = 1; i < count; i++) {
        Vec3 point = points[i];
        low = vec3(smaller(low.x, point.x), smaller(low.y, point.y), smaller(low.z, point.z));
        high = vec3(larger(high.x, point.x), larger(high.y, point.y), larger(high.z, point.z));
    }
    return (Extent){vec3_scale(0.5, vec3_add(low, high)), vec3_length(vec3_sub(high, low)) / 2};
}

Mat3 principal_axes(const Vec3 *points, int count, Vec3 *mean) {
    *mean = vec3(0, 0, 0);
    for (int i = 0; i < count; i++)
        *mean = vec3_add_scaled(*mean, 1. / count, points[i]);
    Mat3 s = {0}, axes = mat3_diagonal(vec3(1, 1, 1));
    for (int i = 0; i < count; i++)
        mat3_add_outer(&s, 1, vec3_sub(points[i], *mean), vec3_sub(points[i], *mean));
    double values[3];
    if (symmetric_eigen(&s.at[0][0], 3, values)) {
        Vec3 rows[3] = {mat3_row(&s, 2), mat3_row(&s, 1)};
        rows[2] = vec3_cross(rows[0], rows[1]);
        memcpy(&axes, rows, sizeof rows);
    }
    return axes;
}
