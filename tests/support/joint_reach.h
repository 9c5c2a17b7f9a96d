#pragma once

#include "support/jointed_objects.h"

// The share of its range through which these points have moved the object's joint. It is 0 unless
// they are that pose, to within a third of its distance from rest.
double joint_reach(Arena *arena, const TestObject *object, const Vec3 *points);
