// Sets a scene's `variants` and `uncertainty` blocks.
#pragma once

#include "format/yaml/editor.h"
#include "model/scene.h"

void write_variants(Editor *editor, const Scene *scene, const Variants *variants);
void write_uncertainty(Editor *editor, const Scene *scene, const Scatter *scatter,
                       const Variants *variants);
