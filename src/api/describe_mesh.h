#pragma once

#include "api/json.h"
#include "geometry/shape.h"

// One of a body's `shapes` in a scene's description.
json_t *describe_mesh_shape(const Shape *shape);
