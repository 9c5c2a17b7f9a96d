#include "math/rigid_fit.h"

#include "math/dense.h"

Vec3 mean_point(const Vec3 *points, const double *weights, int count) {
    Vec3 sum = {0, 0, 0};
    double total = 0;
    for (int i = 0; i < count; i++) {
        sum = vec3_add_scaled(sum, weights ? weights[i] : 1, points[i]);
        total += weights ? weights[i] : 1;
    }
    return vec3_scale(total > 0 ? 1 / total : 0, sum);
}

// The leading eigenvector of a 4 x 4 matrix (Horn 1987). Where a turn is left open, it is the
// least.
static Quat best_turn(const Mat3 *from_by_to) {
    Vec3 x = mat3_row(from_by_to, 0), y = mat3_row(from_by_to, 1), z = mat3_row(from_by_to, 2);
    double tie = 1e-12 * (vec3_length(x) + vec3_length(y) + vec3_length(z)) + 1e-300, values[4];
    double matrix[4][4] = {{x.x + y.y + z.z + tie, y.z - z.y, z.x - x.z, x.y - y.x},
                           {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                           {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                           {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
    if (!symmetric_eigen((double *)matrix, 4, values))
        return quat_identity();
    return (Quat){matrix[3][0], vec3(matrix[3][1], matrix[3][2], matrix[3][3])};
}

RigidFit rigid_fit(const Vec3 *from, const Vec3 *to, const double *weights, int count) {
    Vec3 from_mean = mean_point(from, weights, count), to_mean = mean_point(to, weights, count);
    Mat3 products = {0};
    for (int i = 0; i < count; i++)
        mat3_add_outer(&products, weights ? weights[i] : 1, vec3_sub(from[i], from_mean),
                       vec3_sub(to[i], to_mean));
    Mat3 turn = quat_matrix(best_turn(&products));
    return (RigidFit){turn, vec3_sub(to_mean, mat3_apply(&turn, from_mean))};
}

void remove_rigid_motion(Vec3 *points, const Vec3 *rest, const double *weights, int count) {
    RigidFit fit = rigid_fit(points, rest, weights, count);
    for (int i = 0; i < count; i++)
        points[i] = rigid_fit_apply(&fit, points[i]);
}
