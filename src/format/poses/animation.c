#include "format/poses/animation.h"

#include <string.h>

const char *const PROPERTY_NAMES[PROPERTY_COUNT] = {"translation", "rotation", "scale", "weights"};
static const char *const INTERPOLATIONS[] = {"LINEAR", "STEP", "CUBICSPLINE"};

// Times are stored in single precision, and by some exporters in whole milliseconds.
static const double TIME_ROUNDING = 1e-3; // s

// `count` if it is none of them.
static int index_of(const char *name, const char *const *names, int count) {
    int index = 0;
    while (index < count && strcmp(name, names[index]) != 0)
        index++;
    return index;
}

static bool read_sampler(Gltf *gltf, const json_t *sampler, Channel *channel) {
    static const int WIDTHS[PROPERTY_COUNT] = {3, 4, 3, 1};
    const char *name = gltf_text(sampler, "interpolation");
    int interpolation = *name ? index_of(name, INTERPOLATIONS, 3) : INTERPOLATE_LINEAR;
    if (interpolation > INTERPOLATE_SPLINE)
        return FAIL_GLTF(gltf, "a sampler is not LINEAR, STEP or CUBICSPLINE");
    Accessor values;
    if (!gltf_accessor(gltf, json_object_get(sampler, "input"), 1, "key times", &channel->times) ||
        !gltf_accessor(gltf, json_object_get(sampler, "output"), WIDTHS[channel->property],
                       "key values", &values))
        return false;
    int items = channel->times.count * (interpolation == INTERPOLATE_SPLINE ? 3 : 1);
    if (channel->property == PROPERTY_WEIGHTS ? values.count % items : values.count != items)
        return FAIL_GLTF(gltf, "a sampler has %d values for %d times", values.count,
                         channel->times.count);
    const float *times = channel->times.values;
    for (int key = 0; key < channel->times.count; key++)
        if (!isfinite(times[key]) || (key > 0 && times[key] < times[key - 1]))
            return FAIL_GLTF(gltf, "the times of a sampler do not rise at key %d", key);
    channel->interpolation = (Interpolation)interpolation;
    channel->values = values.values;
    channel->width = values.count / items * values.width;
    return true;
}

// Channels of materials, cameras and lights are passed over.
static bool read_channels(Gltf *gltf, const json_t *source, AnimationClip *clip) {
    clip->channels = ARENA_TAKE(&gltf->arena, Channel, gltf_count(source, "channels"));
    if (!clip->channels)
        return FAIL_MEMORY(gltf->context);
    size_t index;
    json_t *item;
    json_array_foreach(json_object_get(source, "channels"), index, item) {
        const json_t *target = json_object_get(item, "target"),
                     *node = json_object_get(target, "node");
        int property = index_of(gltf_text(target, "path"), PROPERTY_NAMES, PROPERTY_COUNT);
        if (!node || property == PROPERTY_COUNT)
            continue;
        if (!gltf_item(gltf->root, "nodes", node))
            return FAIL_GLTF(gltf, "the node of a channel is missing");
        Channel *channel = &clip->channels[clip->channel_count++];
        *channel = (Channel){.node = (int)json_integer_value(node), .property = (Property)property};
        if (!read_sampler(gltf, gltf_item(source, "samplers", json_object_get(item, "sampler")),
                          channel))
            return false;
        clip->summary.duration =
            larger(clip->summary.duration, channel->times.values[channel->times.count - 1]);
    }
    return true;
}

bool animation_read(Gltf *gltf, Animation *animation) {
    *animation = (Animation){
        .clips = ARENA_NEW(&gltf->arena, AnimationClip, gltf_count(gltf->root, "animations")),
        .frame_count = 1};
    if (!animation->clips)
        return FAIL_MEMORY(gltf->context);
    size_t index;
    json_t *source;
    json_array_foreach(json_object_get(gltf->root, "animations"), index, source) {
        AnimationClip *clip = &animation->clips[animation->clip_count];
        if (!read_channels(gltf, source, clip))
            return false;
        if (!clip->channel_count)
            continue;
        double frames = floor((clip->summary.duration + TIME_ROUNDING) * POSE_RATE) + 1;
        if (animation->frame_count + frames > MOST_SAMPLED_FRAMES)
            return FAIL_INPUT(
                gltf->context,
                "%s: its clips make over %d frames at %d Hz; export fewer or shorter ones",
                gltf->path, MOST_SAMPLED_FRAMES, POSE_RATE);
        clip->summary = (Clip){gltf_text(source, "name"), clip->summary.duration,
                               animation->frame_count, (int)frames};
        animation->frame_count += (int)frames;
        animation->clip_count++;
    }
    return true;
}

// The last key that is not after `time`, or the first. A key that was meant to be at `time` counts.
static int key_at(const Accessor *times, double time) {
    int low = 0, high = times->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(times->values[middle] <= (float)time ? &low : &high) = middle;
    }
    return low;
}

// The shares of two unit quaternions in the point a share `t` along the shorter arc between them.
static void arc_shares(const float *from, const float *to, double t, double shares[2]) {
    double dot = 0;
    for (int k = 0; k < 4; k++)
        dot += (double)from[k] * to[k];
    double angle = acos(smaller(fabs(dot), 1));
    shares[0] = angle > 1e-6 ? sin((1 - t) * angle) / sin(angle) : 1 - t;
    shares[1] = copysign(angle > 1e-6 ? sin(t * angle) / sin(angle) : t, dot);
}

void channel_evaluate(const Channel *channel, double time, double *values) {
    bool spline = channel->interpolation == INTERPOLATE_SPLINE;
    int key = key_at(&channel->times, time), width = channel->width,
        stride = spline ? 3 * width : width;
    const float *times = &channel->times.values[key];
    const float *from = &channel->values[key * stride + spline * width];
    if (channel->interpolation == INTERPOLATE_STEP || key + 1 == channel->times.count ||
        time <= times[0]) {
        for (int k = 0; k < width; k++)
            values[k] = from[k];
        return;
    }
    const float *to = from + stride;
    double span = (double)times[1] - times[0], t = (time - times[0]) / span, shares[2] = {1 - t, t};
    if (spline) // Hermite's
        shares[1] = t * t * (3 - 2 * t), shares[0] = 1 - shares[1];
    else if (channel->property == PROPERTY_ROTATION)
        arc_shares(from, to, t, shares);
    for (int k = 0; k < width; k++) {
        values[k] = shares[0] * from[k] + shares[1] * to[k];
        if (spline)
            values[k] += span * t * (1 - t) * ((1 - t) * from[width + k] - t * to[k - width]);
    }
}
