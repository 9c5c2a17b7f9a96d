// A joint's rows in each solve of a substep: its locks, its limits, and on its free coordinate its
// armature, damping and dry friction.
#pragma once

#include "model/joint.h"
#include "step/workspace.h"

// What the stepper keeps of a joint within a substep.
struct JointScratch {
    Real rate;   // of its free coordinate, before the kick that is being made
    double size; // rad or m: what the gaps of its limits are measured in
    double slow; // rad/s or m/s: slower is resting
};

// The features of a joint's keys: its locks come first.
enum {
    FEATURE_LIMITS = MOST_LOCKS,
    FEATURE_ARMATURE = MOST_LOCKS + 2,
    FEATURE_DAMPING,
    FEATURE_FRICTION
};

static inline ContactKey joint_key(const SceneJoint *joint, int feature) {
    return (ContactKey){joint->dial, joint->dial, 0, feature};
}

static inline JointScratch *joint_scratch(const Substep *step, const SceneJoint *joint) {
    return &step->workspace->joints[joint - step->model->scene->joints];
}

// Its free coordinate, in these frames.
Coordinate joint_travel(Tape *tape, const Substep *step, const SceneJoint *joint,
                        const Frame *frames);
// The distance to the lower (0) or the upper (1) limit.
Coordinate limit_gap(Tape *tape, const Model *model, const SceneJoint *joint, Coordinate travel,
                     int side);
// A block of one row, whose speed is the coordinate's rate. NULL: out of memory.
Block *problem_add_coordinate(Problem *problem, ContactKey key, const Coordinate *coordinate,
                              NormalLaw law);

// joint_loads.c
// Adds the joints' inputs to workspace->loads; or, returned, their power between two sets of
// frames.
void add_joint_inputs(const Substep *step, const Frame *frames);
double joint_input_power(const Substep *step, const Frame *before, const Frame *after);
// m/s^2: the largest acceleration that a joint's input could cause.
double joint_pressing(const Substep *step);
// Sets each joint's `size` and `slow`.
void measure_joints(const Substep *step);
// The steps a second that a joint asks for.
double joint_pace(const Substep *step, const SceneJoint *joint);

// joint_rows.c
// Each adds rows at step->frames. False: out of memory.
bool add_joints_to_first_kick(const Substep *step, Problem *problem, Real half);
bool add_joints_to_second_kick(const Substep *step, Problem *problem, Real half, Real share);
bool add_joints_to_impact(const Substep *step, Problem *problem, double lookahead);
// Whether a limit is being hit, and whether it rebounds.
void find_limit_hits(const Substep *step, double lookahead, bool *closing, bool *rebounding);

// Corrects the first kick's biases so that the locks and limits hold after the drift from `frames`.
// Returns whether they were out by more than rounding.
bool correct_joint_biases(const Substep *step, Problem *problem, const Frame *frames);
// Notes each rate before the drift, and each unwrapped angle after it.
void note_joint_rates(const Substep *step, const Frame *frames);
void note_joint_angles(const Substep *step);

// limit_event.c
// Shortens *duration to the first hit of a limit, if there is one, and then returns true.
bool find_limit_hit(const Substep *step, Real *duration);
