// The forces of an elastic material's two fields together, which is several times as fast as each
// by itself. The solid may have only its `rubber` and its shear viscosity.
#pragma once

#include "model/soft/field.h"

// As a FieldKind's `force`.
double rubber_force(const Field *solid, const Field *volume, NodeStates states, int threads,
                    Quad *forces);
