// Two points stay together.
#include "model/joint.h"

const JointKind JOINT_BALL = {
    .name = "ball",
    .body_count = 2,
    .keys = (const char *const[]){NULL},
    .places = true,
    .lock = lock_points,
};
