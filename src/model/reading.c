#include "model/reading.h"

#include "model/joint.h"

static Reading of_vector(Real3 vector) {
    return (Reading){{vector.value.x, vector.value.y, vector.value.z}, vector.slot};
}

Reading signal_read(Tape *tape, const Model *model, const Frame *frames, const Signal *signal) {
    if (signal->joint) {
        Linkage linkage = linkage_at(tape, model, signal->joint, frames);
        Coordinate travel = linkage_travel(&linkage, frames[signal->body].angle);
        Real value = signal_is_rate(signal) ? coordinate_rate(tape, &travel, frames) : travel.value;
        return (Reading){{value.value}, tape ? value.slot : 0};
    }
    if (signal->kind == SIGNAL_POSITION || signal->kind == SIGNAL_VELOCITY) {
        Real3 at = real3(vec3(0, 0, 0));
        if (signal->marker >= 0)
            at = model_vector(tape, model, model->scene->markers[signal->marker].at);
        Anchor anchor = model_anchor(tape, model, frames, signal->body, at);
        return of_vector(signal->kind == SIGNAL_POSITION ? anchor.position : anchor.velocity);
    }
    const Frame *frame = &frames[signal->body];
    Quat q = frame->pose.rotation.value;
    switch (signal->kind) {
    case SIGNAL_ORIENTATION:
        return (Reading){{q.w, q.v.x, q.v.y, q.v.z}, frame->pose.rotation.slot};
    case SIGNAL_ANGLE:
        return (Reading){{frame->angle}, slot_at(frame->pose.rotation.slot, 2)};
    case SIGNAL_RATE:
        return (Reading){{frame->spin.value.z}, slot_at(frame->spin.slot, 2)};
    default:
        return of_vector(frame->spin);
    }
}
