#include "geometry/shape.h"

const ShapeKind *const SHAPE_KINDS[] = {&SHAPE_SPHERE,   &SHAPE_BOX,   &SHAPE_CAPSULE,
                                        &SHAPE_CYLINDER, &SHAPE_PLANE, NULL};
