// Rotations as files spell them.
#pragma once

#include "math/vector.h"

// Turns by angles[k] about the axes that `sequence` names, in order. With "xyz" the axes turn
// along, so that it is Rx Ry Rz; with "XYZ" they stay, so that it is Rz Ry Rx.
Quat quat_of_euler(const char *sequence, Vec3 angles);
// The angles for "XYZ": roll, pitch and yaw.
Vec3 quat_roll_pitch_yaw(Quat q);
// The matrix may be a little off a rotation.
Quat quat_of_matrix(const Mat3 *m);
// The least turn that takes z to a unit vector.
Quat quat_from_z(Vec3 direction);
