// One trajectory as a video, a picture, an animated mesh or a video generator's control signal.
#pragma once

#include <jansson.h>

#include "model/recording.h"
#include "model/scene.h"

enum { SHORTEST_SIDE = 16, LONGEST_SIDE = 4096 }; // pixels

// What is 0 or NULL takes the format's default.
typedef struct {
    const char *format, *image;
    double rate, duration;
    int width, height, exposures;
} RenderOptions;

// Returns a description of what it wrote; NULL on failure.
json_t *render_recording(Context *context, const Scene *scene, const Recording *recording,
                         const RenderOptions *options, const char *path);
