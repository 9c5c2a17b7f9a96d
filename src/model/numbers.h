// The values that a scene's numbers take in one trajectory.
#pragma once

#include "model/model.h"

// The group of a number that has `per`: the trajectory's label, or its cell of the table.
// NULL on failure.
const char *number_group(Context *context, const Scene *scene, NumberId id, const char *label);

// Fills values[scene->number_count]. A NULL label stands for no trajectory in particular: it takes
// the table's first row, and the plain guess of a number that differs between groups.
bool numbers_for_trajectory(Context *context, const Scene *scene, const char *label,
                            double *values);

// Evaluates the model with the numbers of no trajectory in particular, as `simulate` takes them.
bool model_evaluate_as_written(Context *context, Model *model);

// Sets the numbers that are stored among the weights.
void numbers_take_weights(Scene *scene);
// Sets the numbers in which its variants differ to their means.
void numbers_take_variants(Scene *scene);
