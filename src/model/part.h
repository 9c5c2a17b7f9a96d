// From a part as written to its shape, in the body's own frame. `numbers` is indexed by NumberId:
// a model's, or at reading time an array of real(scene->numbers[id].value), with no tape.
#pragma once

#include "model/scene.h"

Pose placement_pose(Tape *tape, const Real *numbers, const Placement *placement, bool planar);
Shape part_shape(Tape *tape, const Real *numbers, const ScenePart *part, bool planar);
// What a learned contact law makes of that shape, which then serves for contact alone.
void correct_shape(Tape *tape, const Real *numbers, const ScenePart *part, Shape *shape);
