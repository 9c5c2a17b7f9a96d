#include "fit/marker_poses.h"

#include "math/rigid_fit.h"
#include "math/turns.h"

MarkerPose marker_pose(const Vec3 *from, const Vec3 *to, const double *weights, int count,
                       bool planar) {
    if (!planar) {
        RigidFit fit = rigid_fit(from, to, weights, count);
        return (MarkerPose){quat_of_matrix(&fit.turn), fit.shift};
    }
    Vec3 from_mean = mean_point(from, weights, count), to_mean = mean_point(to, weights, count);
    double cosine = 0, sine = 0;
    for (int i = 0; i < count; i++) {
        Vec3 a = vec3_sub(from[i], from_mean), b = vec3_sub(to[i], to_mean);
        cosine += weights[i] * vec3_dot(a, b);
        sine += weights[i] * vec3_cross(a, b).z;
    }
    Quat turn = quat_exp(vec3(0, 0, atan2(sine, cosine)));
    return (MarkerPose){turn, vec3_sub(to_mean, quat_apply(turn, from_mean))};
}

bool is_marker_channel(const Channel *channel, int body) {
    const Signal *signal = channel->signal;
    return signal->body == body && signal->marker >= 0 && signal->kind == SIGNAL_POSITION;
}

bool read_marker(const Channel *channel, const double *cells, Vec3 *point) {
    const double *own = &cells[channel->offset];
    Vec3 read = vec3(own[0], own[1], channel->signal->width == 3 ? own[2] : 0);
    bool whole = !isnan(read.x + read.y + read.z);
    *point = whole ? read : vec3(0, 0, 0);
    return whole;
}

bool place_by_markers(Arena *scratch, const Model *model, const Run *run, const double *cells,
                      Frame *frames) {
    const Scene *scene = model->scene;
    ArenaMark mark = arena_mark(scratch);
    Vec3 *from = ARENA_TAKE(scratch, Vec3, scene->marker_count);
    Vec3 *to = ARENA_TAKE(scratch, Vec3, scene->marker_count);
    double *weights = ARENA_TAKE(scratch, double, scene->marker_count);
    for (int b = 0; from && to && weights && b < scene->body_count; b++) {
        Frame *frame = &frames[b];
        bool turns = scene->bodies[b].motion == MOTION_FREE && scene->bodies[b].spins;
        int count = 0;
        for (const Channel *channel = run->channels;
             turns && channel < run->channels + run->channel_count; channel++) {
            const Signal *signal = channel->signal;
            turns = signal->body != b || isnan(cells[channel->offset]) ||
                    (signal->kind != SIGNAL_ORIENTATION && signal->kind != SIGNAL_ANGLE);
            if (!is_marker_channel(channel, b) || !read_marker(channel, cells, &to[count]))
                continue;
            Vec3 at = model_vector(NULL, model, scene->markers[signal->marker].at).value;
            from[count] = quat_apply(frame->pose.rotation.value, at);
            weights[count++] = 1;
        }
        if (!turns || count < scene->dimensions)
            continue;
        MarkerPose pose = marker_pose(from, to, weights, count, scene->dimensions == 2);
        frame->pose = (Pose){real3(pose.shift),
                             rotation(quat_multiply(pose.turn, frame->pose.rotation.value))};
        frame->angle += scene->dimensions == 2 ? quat_log(pose.turn).z : 0;
    }
    arena_release(scratch, mark);
    return from && to && weights;
}
