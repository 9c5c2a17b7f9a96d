#include "plan/scales.h"

#include "math/dense.h"

// m: the extent of the bounded bodies and the targets together.
static double scene_length(const Task *task, const Model *model) {
    double extent[3] = {0}, radius = 0;
    for (int c = 0; c < 3; c++) {
        double low = INFINITY, high = -INFINITY;
        for (const Body *body = model->bodies; body < model->bodies + model->scene->body_count;
             body++) {
            if (isinf(body->radius))
                continue;
            low = fmin(low, AXIS(body->start.pose.position.value, c));
            high = fmax(high, AXIS(body->start.pose.position.value, c));
            radius = fmax(radius, body->radius);
        }
        for (const Goal *goal = task->goals; goal < task->goals + task->goal_count; goal++)
            if (goal->signal->kind == SIGNAL_POSITION && c < goal->signal->width) {
                low = fmin(low, goal->target[c]);
                high = fmax(high, goal->target[c]);
            }
        extent[c] = fmax(0, high - low);
    }
    double length = fmax(sqrt(dense_dot(extent, extent, 3)), 4 * radius);
    return length > 0 ? length : 1;
}

static double natural_scale(const Signal *signal, const Model *model, double length, double time) {
    int moved = signal->body;
    for (int end = 0; signal->joint && end < 2; end++)
        if (signal->joint->bodies[end] != WORLD &&
            model->bodies[signal->joint->bodies[end]].motion == MOTION_FREE)
            moved = signal->joint->bodies[end];
    const Body *body = &model->bodies[moved];
    double gravity = vec3_length(model->gravity.value);
    double speed = length / time + sqrt(gravity * length) / 2;
    double spin = fmax(1 / time, body->part_count ? speed / body->radius : 0);
    switch (signal->kind) {
    case SIGNAL_POSITION:
        return length / 4;
    case SIGNAL_VELOCITY:
        return speed;
    case SIGNAL_SPIN:
    case SIGNAL_RATE:
        return spin;
    case SIGNAL_FORCE:
        return body->mass.value * (2 * length / (time * time) + gravity / 2);
    case SIGNAL_TORQUE:
        return body->inertia.row[2].value.z * 2 * spin / time +
               (signal->joint ? body->mass.value * gravity * length / 8 : 0);
    default:
        return 1;
    }
}

void task_scales(const Task *task, const Model *model, double *scales) {
    const Rollout *rollout = &task->rollout;
    double length = scene_length(task, model);
    for (const Variable *variable = rollout->variables;
         variable < rollout->variables + rollout->variable_count; variable++) {
        const Signal *signal = variable->signal;
        const double *start = &task->start[variable->offset];
        int count = variable->rows * variable->width;
        double scale = sqrt(dense_dot(start, start, count) / variable->rows);
        if (signal) {
            bool is_place = !signal_is_rate(signal) && !signal_is_input(signal);
            scale =
                fmax(is_place ? 0 : scale, natural_scale(signal, model, length, rollout->duration));
        }
        for (int i = variable->offset; i < variable->offset + count; i++) {
            double range = task->upper[i] - task->lower[i];
            scales[i] = scale > 0 ? scale : 1;
            if (range > 0 && isfinite(range))
                scales[i] = signal ? fmin(scales[i], range) : range / 2;
        }
    }
}
