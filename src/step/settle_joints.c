// The joints' part in making a start state possible.
#include "step/settle_joints.h"

// Shares of a joint's length, or radians.
static const double EXACT = 1e-11, NOTICEABLE = 1e-5;

static void note_error(const SceneJoint *joint, double error, JointErrors *errors) {
    errors->misplaced |= error > EXACT;
    if (error > larger(errors->worst, NOTICEABLE)) {
        errors->worst = error;
        errors->joint = joint;
    }
}

bool add_joint_errors(Simulation *simulation, const Island *island, Problem *problem,
                      JointErrors *errors) {
    const Frame *frames = simulation->state.frames;
    for (int k = 0; k < island->joint_count; k++) {
        const SceneJoint *joint = island->joints[k];
        Linkage linkage = linkage_at(simulation->tape, simulation->model, joint, frames);
        Coordinate rows[MOST_LOCKS + 2];
        int locks = joint->kind->lock(&linkage, rows), count = locks;
        for (int side = 0; joint->limited && side < 2; side++)
            rows[count++] = limit_gap(simulation->tape, simulation->model, joint,
                                      linkage_travel(&linkage, frames[joint->dial].angle), side);
        double length =
            linkage_length(&linkage) + 1e-4 * vec3_length(linkage.ends[1].position.value);
        for (int r = 0; r < count; r++) {
            const Block *block = problem_add_coordinate(problem, joint_key(joint, r), &rows[r],
                                                        r < locks ? NORMAL_HOLDS : NORMAL_PUSHES);
            if (!block)
                return false;
            problem->rows[block->row].bias = rows[r].value;
            double error = r < locks ? fabs(rows[r].value.value) : -rows[r].value.value;
            note_error(joint, error / (rows[r].is_angle ? 1 : length), errors);
        }
    }
    return true;
}

bool add_joint_locks(Simulation *simulation, const Island *island, Problem *problem,
                     JointErrors *errors) {
    Frame *frames = simulation->state.frames;
    for (int k = 0; k < island->joint_count; k++) {
        const SceneJoint *joint = island->joints[k];
        Linkage linkage = linkage_at(simulation->tape, simulation->model, joint, frames);
        Coordinate locks[MOST_LOCKS];
        for (int r = 0, count = joint->kind->lock(&linkage, locks); r < count; r++) {
            if (!problem_add_coordinate(problem, joint_key(joint, r), &locks[r], NORMAL_HOLDS))
                return false;
            note_error(joint, fabs(coordinate_rate(NULL, &locks[r], frames).value), errors);
        }
        if (joint->kind->travel == TRAVEL_ANGLE)
            frames[joint->dial].angle =
                linkage_travel(&linkage, frames[joint->dial].angle).value.value;
    }
    return true;
}
