// Turns the candidates that touch into pinches. All press before any rubs, so that friction sees
// the velocity that it has to stop. Nodes on fixed planes, the commonest by far, do both at once.
#include "contact/contact.h"
#include "contact/soft/part_depth.h"
#include "math/dense.h"

static const double GIVE = 0.1, ONSET = 0.02, BOTTOM = 0.25; // in spacings
static const double WHOLE_BODY_DAMPING = 9;

// A node of a latent body has the whole body behind it, and no inner waves to lose its energy to.
static Real whole_body_damping(Tape *tape, Real damping, Real restitution) {
    double lack = 1 - restitution.value;
    return real_mul(tape, damping,
                    real_function(tape, 1 + WHOLE_BODY_DAMPING * pow(lack, 4), restitution,
                                  -4 * WHOLE_BODY_DAMPING * pow(lack, 3), real(0), 0));
}

// Restitution is that of the skin alone: at 0 a node's contact is critically damped.
static Law find_law(Tape *tape, const Model *model, const ContactRule *rule, const Tissue *own,
                    const Tissue *other) {
    double spacing =
        smaller(own->soft->lattice.spacing, other ? other->soft->lattice.spacing : INFINITY);
    Law law = {model->numbers[rule->stiffness],
               model->numbers[rule->damping],
               model->numbers[rule->friction],
               INFINITY,
               ONSET * spacing,
               INFINITY};
    if (rule->law == LAW_RIGID) {
        double frequency = contact_frequency(spacing);
        Real mass = own->node_mass;
        if (other)
            mass = real_div(tape, real_mul(tape, mass, other->node_mass),
                            real_add(tape, mass, other->node_mass));
        law.stiffness = real_times(tape, frequency * frequency, mass);
        law.damping = real_mul(tape, mass,
                               real_add_times(tape, real(2 * frequency), -2 * frequency,
                                              model->numbers[rule->restitution]));
        if (own->latent && (!other || other->latent))
            law.damping = whole_body_damping(tape, law.damping, model->numbers[rule->restitution]);
        law.give = GIVE * spacing;
    }
    law.stiffness = real_mul(tape, law.stiffness, own->skin.base[SKIN_STIFFNESS]);
    law.damping = real_mul(tape, law.damping, own->skin.base[SKIN_DAMPING]);
    law.friction = real_mul(tape, law.friction, own->skin.base[SKIN_FRICTION]);
    return law;
}

static Meeting meet(Tape *tape, const Squeeze *squeeze, const Nearby *nearby,
                    const NearPair *pair) {
    const Model *model = squeeze->model;
    bool is_rigid_probing = pair->kind == PART_ON_SURFACE;
    const SoftBody *soft = model->scene->bodies[is_rigid_probing ? pair->b : pair->a].soft;
    const Tissue *own = &model->tissues[soft - model->scene->softs];
    const Tissue *other = pair->kind == PROBES_ON_SURFACE ? model_tissue(model, pair->b) : NULL;
    Meeting meeting = {pair,
                       is_rigid_probing ? NULL : own,
                       is_rigid_probing ? own : other,
                       find_law(tape, model, pair->rule, own, other),
                       real_add(tape, model->numbers[soft->radius],
                                model->numbers[other ? other->soft->radius : 0]),
                       .travel = nearby->travel,
                       .imminent = squeeze->imminent};
    if (pair->kind == PROBES_ON_PART) // a depth in faces that may fold is less to be trusted
        meeting.law.bottom = BOTTOM * soft->lattice.spacing;
    int rigid = is_rigid_probing ? pair->a : pair->b;
    if (!other)
        meeting.shape =
            place_part(tape, &model->bodies[rigid].parts[pair->part], &squeeze->frames[rigid]);
    return meeting;
}

STAGE void take_probe(Tape *tape, const Meeting *meeting, const SoftProbe *probe, int count,
                      Pinch *pinch) {
    const Skin *skin = &meeting->prober->skin;
    pinch->a.body = meeting->pair->a;
    pinch->a.count = count;
    pinch->a.leans_out = pinch->a.is_moving_body = false;
    for (int k = 0; k < count; k++) {
        pinch->a.nodes[k] = meeting->prober->soft->first_node + probe->nodes[k];
        pinch->a.weights[k] = pinch->a.reaches[k] = real(count == 1 ? 1
                                                         : k        ? probe->along
                                                                    : 1 - probe->along);
    }
    double share = meeting->pair->rule->law == LAW_RIGID ? probe->share : 1;
    pinch->law = meeting->law;
    pinch->law.stiffness = real_mul(tape, real_times(tape, share, pinch->law.stiffness),
                                    skin_gain(skin, *probe->nodes, SKIN_STIFFNESS));
    pinch->law.damping = real_mul(tape, real_times(tape, share, pinch->law.damping),
                                  skin_gain(skin, *probe->nodes, SKIN_DAMPING));
    pinch->law.friction =
        real_mul(tape, pinch->law.friction, skin_gain(skin, *probe->nodes, SKIN_FRICTION));
}

STAGE void take_fixed(int body, Side *side) {
    side->body = body;
    side->count = 0;
    side->leans_out = side->is_moving_body = false;
}

STAGE void take_rigid(Tape *tape, const Squeeze *squeeze, int body, Real3 point, Side *side) {
    take_fixed(body, side);
    side->is_moving_body = squeeze->model->bodies[body].motion != MOTION_FIXED;
    side->lever = real3_sub(tape, point, squeeze->frames[body].pose.position);
}

// Notes when to look at it next, and returns whether it touches or is about to.
STAGE bool is_close(const Meeting *meeting, Candidate *candidate, double gap) {
    candidate->due = meeting->travel + gap;
    return gap < meeting->imminent;
}

STAGE void squeeze_plane(Tape *tape, Squeeze *squeeze, const Meeting *meeting,
                         Candidate *candidates) {
    const SoftBody *soft = meeting->prober->soft;
    Real3 normal = rotation_apply(tape, meeting->shape.pose.rotation, meeting->shape.size);
    Real level =
        real_add(tape, meeting->radius, real3_dot(tape, normal, meeting->shape.pose.position));
    for (const Candidate *candidate = candidates; candidate < candidates + meeting->pair->count;
         candidate++) {
        const SoftProbe *probe = &soft->surface.probes[candidate->probe];
        Real3 point = vectors_at(squeeze->nodes.positions, soft->first_node + *probe->nodes);
        if (!(vec3_dot(normal.value, point.value) < level.value))
            continue;
        Pinch pinch;
        take_probe(tape, meeting, probe, 1, &pinch);
        take_fixed(meeting->pair->b, &pinch.b);
        pinch.normal = normal;
        pinch.depth = real_sub(tape, level, real3_dot(tape, normal, point));
        pinch_measure(squeeze, &pinch);
        if (squeeze->crowding)
            pinch_crowd(squeeze, &pinch);
        if (squeeze->duration > 0) {
            pinch_press(tape, squeeze, &pinch);
            pinch_rub(tape, squeeze, &pinch);
        }
    }
}

STAGE bool touch_part(Tape *tape, const Squeeze *squeeze, const Meeting *meeting,
                      Candidate *candidate, Real3 point, Pinch *pinch) {
    double foresight = meeting->pair->foresight;
    double gap =
        foresight > 0
            ? measure_on_wall(tape, squeeze, meeting, candidate->probe, point, pinch)
            : measure_on_part(tape, meeting, point, vec3(0, 0, 0), meeting->imminent, pinch);
    if (!is_close(meeting, candidate, gap - foresight) || !(gap < meeting->imminent))
        return false;
    take_rigid(tape, squeeze, meeting->pair->b, point, &pinch->b);
    return true;
}

// In the face's own axes, the point is corner 0 + reach_1 u + reach_2 v + height u x v.
STAGE Real3 reach_from_face(Tape *tape, const Real3 corners[3], Real3 point, Side *side) {
    Real3 u = real3_sub(tape, corners[1], corners[0]), v = real3_sub(tape, corners[2], corners[0]);
    Real3 offset = real3_sub(tape, point, corners[0]), area = real3_cross(tape, u, v);
    Real3 dual = real3_scale(tape, real_div(tape, real(1), real3_dot(tape, area, area)), area);
    Real height = real3_dot(tape, offset, dual);
    side->reaches[1] = real3_dot(tape, real3_cross(tape, offset, v), dual);
    side->reaches[2] = real3_dot(tape, real3_cross(tape, u, offset), dual);
    side->reaches[0] = real_sub(tape, real_sub(tape, real(1), side->reaches[1]), side->reaches[2]);
    side->leans[0] = real3_scale(tape, height, real3_sub(tape, u, v));
    side->leans[1] = real3_scale(tape, height, v);
    side->leans[2] = real3_scale(tape, real_times(tape, -1, height), u);
    return area;
}

// Sets the weights of the nearest point, on a corner, an edge or the face, and returns that point.
STAGE Real3 weigh_corners(Tape *tape, const Real3 corners[3], Real3 point, Vec3 weights,
                          Side *side) {
    int zeros = (weights.x == 0) + (weights.y == 0) + (weights.z == 0);
    for (int k = 0; k < 3; k++)
        side->weights[k] = zeros ? real(AXIS(weights, k)) : side->reaches[k];
    if (zeros == 1) {
        int from = weights.x == 0 ? 1 : weights.y == 0 ? 2 : 0, to = (from + 1) % 3;
        Real3 edge = real3_sub(tape, corners[to], corners[from]);
        side->weights[to] =
            real_div(tape, real3_dot(tape, real3_sub(tape, point, corners[from]), edge),
                     real3_dot(tape, edge, edge));
        side->weights[from] = real_sub(tape, real(1), side->weights[to]);
    }
    Real3 nearest = {0};
    for (int k = 0; k < 3; k++)
        nearest = real3_add_scaled(tape, nearest, side->weights[k], corners[k]);
    return nearest;
}

static bool has_sunk(const Squeeze *squeeze, const Meeting *meeting, int probe, double depth) {
    Sinking *history = &history_of(squeeze, meeting, probe)->own;
    if (squeeze->step > 0 &&
        depth > history_depth(history, squeeze->step) + squeeze->closing + meeting->law.onset)
        return false;
    if (squeeze->duration > 0 && depth > 0)
        history_note_depth(history, squeeze->step, depth);
    return true;
}

// A rigid body's probes are not numbered, so the nodes remember how deep their faces were dented.
static bool has_dented(const Squeeze *squeeze, const Meeting *meeting, const int face[3],
                       double depth) {
    ProbeHistory *histories = &squeeze->histories[meeting->surface->soft->first_probe];
    double before = 0;
    for (int k = 0; k < 3; k++)
        before = larger(before, history_depth(&histories[face[k]].dent, squeeze->step));
    if (squeeze->step > 0 && depth > before + squeeze->closing + meeting->law.onset)
        return false;
    for (int k = 0; k < 3 && squeeze->duration > 0 && depth > 0; k++)
        history_note_depth(&histories[face[k]].dent, squeeze->step, depth);
    return true;
}

STAGE bool touch_surface(Tape *tape, const Squeeze *squeeze, const Meeting *meeting,
                         const Nearby *nearby, Candidate *candidate, Real3 point, Real radius,
                         Pinch *pinch) {
    const SoftBody *soft = meeting->surface->soft;
    Vectors own = nodes_of(&squeeze->nodes, soft).positions;
    double spacing = soft->lattice.spacing;
    FacePoint found = nearest_on_faces(&soft->lattice, own.values, nearby, candidate, point.value);
    if (!is_close(meeting, candidate, found.distance - radius.value) ||
        found.distance < -DEEPEST * spacing)
        return false;
    const int *face = soft->lattice.faces[found.face];
    if (!(vec3_length(face_area(own.values, face)) > 1e-6 * spacing * spacing))
        return false;
    double depth = radius.value - found.distance;
    if (meeting->prober ? !has_sunk(squeeze, meeting, candidate->probe, depth)
                        : !has_dented(squeeze, meeting, face, depth))
        return false;
    Side *side = &pinch->b;
    Real3 corners[3];
    take_fixed(soft->body, side);
    side->count = 3;
    side->leans_out = true;
    for (int k = 0; k < 3; k++) {
        side->nodes[k] = soft->first_node + face[k];
        corners[k] = vectors_at(own, face[k]);
    }
    Real3 area = reach_from_face(tape, corners, point, side),
          nearest = weigh_corners(tape, corners, point, found.weights, side);
    Real3 offset = real3_sub(tape, point, nearest);
    bool on_face = found.weights.x * found.weights.y * found.weights.z > 0 ||
                   fabs(found.distance) < 1e-7 * spacing;
    pinch->normal =
        real3_unit(tape, on_face ? area : real3_scale(tape, real(found.distance), offset));
    pinch->depth = real_sub(tape, radius, real3_dot(tape, pinch->normal, offset));
    if (!meeting->prober) { // a rigid body rubs on the face itself
        side->leans_out = false;
        memcpy(side->reaches, side->weights, sizeof side->reaches);
        take_rigid(tape, squeeze, meeting->pair->a, nearest, &pinch->a);
        pinch->law = meeting->law;
    }
    return true;
}

STAGE bool touch(Tape *tape, const Squeeze *squeeze, const Meeting *meeting, const Nearby *nearby,
                 Candidate *candidate, Pinch *pinch) {
    if (!meeting->prober) {
        const Shape *shape = &meeting->shape;
        Mat3 turn = quat_matrix(shape->pose.rotation.value);
        Real3 point = anchor_point(tape, &shape->pose, &turn, candidate->anchor,
                                   shape->kind->extents(tape, shape));
        Real radius =
            real_add(tape, meeting->radius, candidate->padded ? real3_at(shape->size, 0) : real(0));
        return touch_surface(tape, squeeze, meeting, nearby, candidate, point, radius, pinch);
    }
    const SoftProbe *probe = &meeting->prober->soft->surface.probes[candidate->probe];
    Real3 point =
        probe_position(tape, nodes_of(&squeeze->nodes, meeting->prober->soft).positions, probe);
    if (meeting->surface ? !touch_surface(tape, squeeze, meeting, nearby, candidate, point,
                                          meeting->radius, pinch)
                         : !touch_part(tape, squeeze, meeting, candidate, point, pinch))
        return false;
    take_probe(tape, meeting, probe, probe->along == 0 ? 1 : 2, pinch);
    return true;
}

static bool is_on_fixed_plane(const Model *model, const NearPair *pair) {
    return pair->kind == PROBES_ON_PART && model->bodies[pair->b].motion == MOTION_FIXED &&
           model->bodies[pair->b].parts[pair->part].shape.kind->unbounded;
}

STAGE bool press_pair(Tape *tape, Squeeze *squeeze, Nearby *nearby, const NearPair *pair) {
    Pinches *pinches = squeeze->pinches;
    Meeting meeting = {0};
    for (Candidate *candidate = &nearby->candidates[pair->first], *end = candidate + pair->count;
         candidate < end; candidate++) {
        if (candidate->due > nearby->travel + squeeze->imminent)
            continue;
        if (!meeting.pair)
            meeting = meet(tape, squeeze, nearby, pair);
        if (!ARRAY_RESERVE(pinches->items, pinches->capacity, pinches->count + 1))
            return false;
        Pinch *pinch = &pinches->items[pinches->count];
        TapeMark mark = tape_mark(tape);
        bool is_found = touch(tape, squeeze, &meeting, nearby, candidate, pinch);
        if (is_found && squeeze->crowding)
            pinch_crowd(squeeze, pinch);
        if (is_found && !(pinch->depth.value > 0))
            pinch_arrive(squeeze, pinch);
        if (!is_found || !(pinch->depth.value > 0)) {
            tape_rewind(tape, mark);
            continue;
        }
        pinch_measure(squeeze, pinch);
        if (squeeze->duration > 0) {
            pinch_press(tape, squeeze, pinch);
            pinches->count++;
        }
    }
    return true;
}

STAGE bool squeeze_all(Tape *tape, Nearby *nearby, Squeeze *squeeze) {
    squeeze->pinches->count = 0;
    for (int k = 0; k < nearby->pair_count; k++)
        if (!is_on_fixed_plane(squeeze->model, &nearby->pairs[k]) &&
            !press_pair(tape, squeeze, nearby, &nearby->pairs[k]))
            return false;
    for (int k = 0; k < squeeze->pinches->count; k++)
        pinch_rub(tape, squeeze, &squeeze->pinches->items[k]);
    for (int k = 0; k < nearby->pair_count; k++)
        if (is_on_fixed_plane(squeeze->model, &nearby->pairs[k])) {
            Meeting meeting = meet(tape, squeeze, nearby, &nearby->pairs[k]);
            squeeze_plane(tape, squeeze, &meeting, &nearby->candidates[nearby->pairs[k].first]);
        }
    return true;
}

// It is compiled apart without the links.
bool squeeze_contacts(Tape *tape, Nearby *nearby, Squeeze *squeeze) {
    return tape ? squeeze_all(tape, nearby, squeeze) : squeeze_all(NULL, nearby, squeeze);
}
