// A glTF's clips: channels that each give one property of one node as time goes by.
#pragma once

#include "format/poses/gltf_data.h"
#include "format/poses/poses_file.h"

typedef enum {
    PROPERTY_TRANSLATION,
    PROPERTY_ROTATION, // x y z w
    PROPERTY_SCALE,
    PROPERTY_WEIGHTS, // of morph targets
    PROPERTY_COUNT
} Property;

extern const char *const PROPERTY_NAMES[PROPERTY_COUNT];

typedef enum { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_SPLINE } Interpolation;

typedef struct {
    int node;
    Property property;
    Interpolation interpolation;
    Accessor times;
    const float *values; // [key][width]; a spline's is [key][in-tangent, value, out-tangent][width]
    int width;
} Channel;

typedef struct {
    Clip summary;
    Channel *channels;
    int channel_count;
} AnimationClip;

typedef struct {
    AnimationClip *clips;
    int clip_count, frame_count; // the frames include the rest shape
} Animation;

// It lives as long as `gltf`. Clips that move no node are left out.
bool animation_read(Gltf *gltf, Animation *animation);

// Fills `width` numbers. Before its first key and after its last, a channel holds their values.
void channel_evaluate(const Channel *channel, double time, double *values);

// sample.c: adds the clips' frames to `poses`, which holds the file's mesh.
bool animation_sample(Gltf *gltf, const Animation *animation, Arena *arena, Poses *poses);
