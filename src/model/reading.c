#include "model/reading.h"

#include "model/joint.h"
#include "model/latent/latent_state.h"

static Reading of_vector(Real3 vector) {
    return (Reading){{vector.value.x, vector.value.y, vector.value.z}, vector.slot};
}

static Reading read_frame(const Frame *frame, SignalKind kind) {
    Quat q = frame->pose.rotation.value;
    switch (kind) {
    case SIGNAL_POSITION:
        return of_vector(frame->pose.position);
    case SIGNAL_VELOCITY:
        return of_vector(frame->velocity);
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

static Real3 marker_offset(Tape *tape, const Model *model, const SceneMarker *marker) {
    return real3_sub(tape, model_vector(tape, model, marker->at), real3(marker->blended_at));
}

static Reading read_latent(Tape *tape, const Model *model, const Nodes *nodes,
                           const Signal *signal) {
    Latent latent = latent_of(model, nodes, model->scene->bodies[signal->body].soft);
    Frame frame = latent_frame(&latent);
    if (signal->node)
        return of_vector(latent_mesh_point(
            tape, &latent, signal->node - 1 - latent.soft->first_node, signal_is_rate(signal)));
    if (signal->marker < 0)
        return read_frame(&frame, signal->kind);
    const SceneMarker *marker = &model->scene->markers[signal->marker];
    return of_vector(latent_marker(tape, &latent, marker->blend, marker_offset(tape, model, marker),
                                   signal_is_rate(signal)));
}

static Reading read_soft(Tape *tape, const Model *model, const Nodes *nodes, const Signal *signal) {
    if (model->scene->bodies[signal->body].soft->latent)
        return read_latent(tape, model, nodes, signal);
    if (signal->node)
        return of_vector(vectors_at(signal_is_rate(signal) ? nodes->velocities : nodes->positions,
                                    signal->node - 1));
    const SoftBody *soft = model->scene->bodies[signal->body].soft;
    Nodes own = nodes_of(nodes, soft);
    if (signal->marker < 0) {
        Frame frame = nodes_frame(tape, soft, own, signal_is_rate(signal));
        return read_frame(&frame, signal->kind);
    }
    const SceneMarker *marker = &model->scene->markers[signal->marker];
    return of_vector(nodes_blend(tape, signal_is_rate(signal) ? own.velocities : own.positions,
                                 marker->blend, marker_offset(tape, model, marker)));
}

static bool is_off_center(const Body *body) {
    return body->center.slot || vec3_dot(body->center.value, body->center.value) != 0;
}

Reading signal_read(Tape *tape, const Model *model, const Frame *frames, const Nodes *nodes,
                    const Signal *signal) {
    if (nodes && signal->body != WORLD && model->scene->bodies[signal->body].soft)
        return read_soft(tape, model, nodes, signal);
    if (signal->joint) {
        Linkage linkage = linkage_at(tape, model, signal->joint, frames);
        Coordinate travel = linkage_travel(&linkage, frames[signal->body].angle);
        Real value = signal_is_rate(signal) ? coordinate_rate(tape, &travel, frames) : travel.value;
        return (Reading){{value.value}, tape ? value.slot : 0};
    }
    if ((signal->kind == SIGNAL_POSITION || signal->kind == SIGNAL_VELOCITY) &&
        (signal->marker >= 0 || is_off_center(&model->bodies[signal->body]))) {
        Real3 at = real3(vec3(0, 0, 0));
        if (signal->marker >= 0)
            at = model_vector(tape, model, model->scene->markers[signal->marker].at);
        Anchor anchor = model_anchor(tape, model, frames, signal->body, at);
        return of_vector(signal->kind == SIGNAL_POSITION ? anchor.position : anchor.velocity);
    }
    return read_frame(&frames[signal->body], signal->kind);
}
