#pragma once

#include "step/joint_rows.h"

typedef struct {
    bool misplaced;          // by more than rounding
    const SceneJoint *joint; // the one most violated, if noticeably so
    double worst;
} JointErrors;

// Rows whose biases are the errors of the island's locks and the gaps of its limits.
bool add_joint_errors(Simulation *simulation, const Island *island, Problem *problem,
                      JointErrors *errors);
// Rows that stop the locks' rates, once the bodies are in place. It also unwraps the angles.
bool add_joint_locks(Simulation *simulation, const Island *island, Problem *problem,
                     JointErrors *errors);
