// One HTML file that plays and plots recordings. Its scripts are in assets/, and read what is
// written here: a JSON description, and the arrays that it points into.
#pragma once

#include <jansson.h>

#include "model/recording.h"
#include "model/scene.h"

// What is overlaid: a recording, or several that count as one.
typedef struct {
    const char *name;
    bool is_ghost;
} Overlay;

// Clips of different layers that have one label are played together.
typedef struct {
    const Recording *recording;
    const Trajectory *trajectory;
    const char *label; // NULL: it goes with every label
    int layer;
} Clip;

typedef struct {
    const Scene *scene;
    const Overlay *layers;
    const Clip *clips; // layer after layer
    int layer_count, clip_count;
    bool warns; // of bodies that a recording does not place
} Programme;

// Both return malloc'd text, or NULL on failure. The first takes over `verdict`, which may be NULL.
char *page_create(Context *context, const Programme *programme, json_t *verdict);
// `labels`, or any of them, may be NULL, for the names of the files.
char *page_of_recordings(Context *context, const Scene *scene, const Recording *const *recordings,
                         const char *const *labels, int count);

const char *file_name(const char *path); // without its folder
