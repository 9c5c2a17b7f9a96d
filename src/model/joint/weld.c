// Two bodies move as one.
#include "model/joint.h"

static int weld_lock(const Linkage *linkage, Coordinate *locks) {
    int count = lock_points(linkage, locks);
    return count + lock_rotations(linkage, &locks[count]);
}

const JointKind JOINT_WELD = {
    .name = "weld",
    .body_count = 2,
    .keys = (const char *const[]){"orientation", NULL},
    .places_rigidly = true,
    .places = true,
    .lock = weld_lock,
};
