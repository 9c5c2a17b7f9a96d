#include "math/turns.h"

#include <stdbool.h>

Quat quat_of_euler(const char *sequence, Vec3 angles) {
    Quat q = quat_identity();
    for (int k = 0; k < 3; k++) {
        bool moving = sequence[k] >= 'x';
        Vec3 axis = vec3_axis(sequence[k] - (moving ? 'x' : 'X'));
        Quat turn = quat_exp(vec3_scale(AXIS(angles, k), axis));
        q = moving ? quat_multiply(q, turn) : quat_multiply(turn, q);
    }
    return q;
}

// Roll comes from what yaw leaves, so the three agree even where the pitch is a right angle.
Vec3 quat_roll_pitch_yaw(Quat q) {
    Mat3 m = quat_matrix(q);
    double level = hypot(m.at[0][0], m.at[1][0]);
    double yaw = level > 1e-14 ? atan2(m.at[1][0], m.at[0][0]) : 0, c = cos(yaw), s = sin(yaw);
    return vec3(atan2(s * m.at[0][2] - c * m.at[1][2], c * m.at[1][1] - s * m.at[0][1]),
                atan2(-m.at[2][0], level), yaw);
}

// Each row of 4 q q' is along q; the one with the largest diagonal entry is best conditioned.
Quat quat_of_matrix(const Mat3 *m) {
    Vec3 x = mat3_row(m, 0), y = mat3_row(m, 1), z = mat3_row(m, 2);
    const double rows[4][4] = {{1 + x.x + y.y + z.z, z.y - y.z, x.z - z.x, y.x - x.y},
                               {z.y - y.z, 1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x},
                               {x.z - z.x, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                               {y.x - x.y, x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int k = 1; k < 4; k++)
        best = rows[k][k] > rows[best][best] ? k : best;
    const double *row = rows[best];
    double sign = row[0] < 0 ? -1 : 1;
    return quat_normalize((Quat){sign * row[0], vec3_scale(sign, vec3(row[1], row[2], row[3]))});
}

Quat quat_from_z(Vec3 direction) {
    double across = hypot(direction.x, direction.y);
    Vec3 axis = across > 0 ? vec3(-direction.y / across, direction.x / across, 0) : vec3_axis(0);
    return quat_exp(vec3_scale(atan2(across, direction.z), axis));
}
