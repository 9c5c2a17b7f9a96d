// A body's mass, centre of mass and inertia: as written, or from its shape, solid and uniform.
#pragma once

#include "model/model.h"

// The body's parts must still be placed in its own frame.
bool body_evaluate_mass(Context *context, Tape *tape, const Model *model, const SceneBody *written,
                        Body *body);
