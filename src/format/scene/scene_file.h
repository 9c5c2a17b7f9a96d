// Scenes to and from YAML files.
#pragma once

#include "fit/fit.h"
#include "model/scene.h"

// Both are NULL on failure. `path` names the text in messages, and its folder anchors relative
// paths.
Scene *scene_read(Context *context, const char *path);
Scene *scene_parse(Context *context, const char *text, const char *path);
void scene_free(Scene *scene); // NULL is allowed

// The writers take a scene made above. They keep its text, comments included, and change only
// values and relative paths. The file is replaced whole or left untouched.

// The learned values become the new guesses. For NAME.yaml, weights go to NAME.weights.npz.
bool scene_write_fitted(Context *context, const Scene *scene, const Fit *fit, const char *path);

typedef struct {
    NumberId number;   // not 0
    const char *group; // NULL, or one group of a number with `per`
    double value;
} NumberChange;

typedef enum { START_POSITION, START_ORIENTATION, START_VELOCITY, START_SPIN } StartField;

// Replaces the key with plain numbers, or adds it.
typedef struct {
    int body;
    StartField field;
    double values[4]; // as a scene writes them: in 2D, values[0] is the orientation or the spin
} StartChange;

typedef struct {
    const NumberChange *numbers;
    int number_count;
    const StartChange *starts;
    int start_count;
    const double *weights;    // NULL: they stay in their file
    const Variants *variants; // NULL: the block stays as it is
    const Scatter *scatter;   // the same
} SceneChanges;

bool scene_write_changed(Context *context, const Scene *scene, const SceneChanges *changes,
                         const char *path);
