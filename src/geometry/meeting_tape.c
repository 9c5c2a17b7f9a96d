// The derivatives of a meeting. Its point slides along each curve so that the curve's tangent stays
// square to the normal; that condition is differentiated at its solution.
#include "geometry/meeting.h"
#include "geometry/touch.h"

// A feature near its meeting point, to first order in the distance slid along it.
typedef struct {
    Real3 point;     // of a face: its middle
    Real3 direction; // a curve's tangent, or a face's normal
    Real3 bend;      // of a rim: d direction / d slide
} Contact;

// A direction that is fixed in the feature's shape.
static Real3 carried(Tape *tape, const PlacedFeature *feature, Vec3 direction) {
    Slot turn = feature->owner->shape->pose.rotation.slot;
    Real3 out = {direction, tape_slots(tape, turn, 3)};
    tape_link_cross(tape, out.slot, turn, vec3_scale(-1, direction));
    return out;
}

static Contact material_contact(Tape *tape, const PlacedFeature *feature, Vec3 point) {
    const Shape *shape = feature->owner->shape;
    Contact contact = {.point =
                           anchor_point(tape, &shape->pose, &feature->owner->turn,
                                        feature->local.anchor, shape->kind->extents(tape, shape))};
    Vec3 offset = vec3_sub(point, feature->center);
    if (feature->local.type == FEATURE_RIM) {
        double radius = rim_radius(feature);
        Real3 spoke = carried(tape, feature, vec3_scale(1 / radius, offset));
        contact.point = real3_add_scaled(tape, contact.point, real3_at(shape->size, 0), spoke);
        contact.direction = carried(tape, feature, curve_tangent(feature, point));
        contact.bend = real3(vec3_scale(-1 / radius, spoke.value));
    } else if (feature->local.type != FEATURE_CORNER) {
        contact.direction = carried(tape, feature, feature->direction);
    }
    if (feature->local.type == FEATURE_EDGE)
        contact.point = real3_add_scaled(
            tape, contact.point, real(vec3_dot(offset, feature->direction)), contact.direction);
    return contact;
}

// `slides` has a slot for each side, whose value is zero.
static void slide(Tape *tape, const Meeting *meeting, Slot slides, Contact contacts[2]) {
    for (int k = 0; k < 2; k++) {
        Contact *contact = &contacts[k];
        Real distance = {0, slot_at(slides, k)};
        if (is_curve(meeting->features[k]))
            contact->point =
                real3_add_scaled(tape, contact->point, distance, real3(contact->direction.value));
        if (meeting->features[k]->local.type == FEATURE_RIM)
            contact->direction =
                real3_add_scaled(tape, contact->direction, distance, contact->bend);
    }
}

// tangent . (p_a - p_b) = 0 on each curve, or tangent . normal = 0 against a face.
static Slot solve_slides(Tape *tape, const Meeting *meeting, const Contact contacts[2]) {
    TapeMark unknown = tape_mark(tape);
    Contact trial[2] = {contacts[0], contacts[1]};
    slide(tape, meeting, tape_slots(tape, true, 2), trial);
    Real3 offset = real3_sub(tape, trial[0].point, trial[1].point);
    Real residuals[2] = {0};
    for (int k = 0; k < 2; k++)
        if (is_curve(meeting->features[k]))
            residuals[k] =
                real3_dot(tape, trial[k].direction,
                          meeting->source == NORMAL_OF_FACE ? trial[!k].direction : offset);
    return tape_root(tape, unknown, real3_join(tape, residuals[0], residuals[1], real(0)).slot, 2);
}

static Slot normal_slot(Tape *tape, const Meeting *meeting, const Contact contacts[2]) {
    Real3 along;
    if (meeting->source == NORMAL_OF_FACE)
        along = contacts[meeting->features[1]->local.type == FEATURE_FACE].direction;
    else if (meeting->source == NORMAL_ACROSS_CURVES)
        along = real3_unit(tape, real3_cross(tape, contacts[0].direction, contacts[1].direction));
    else if (meeting->source == NORMAL_ALONG_OFFSET)
        along = real3_unit(tape, real3_sub(tape, contacts[0].point, contacts[1].point));
    else
        return 0;
    bool reversed = vec3_dot(along.value, meeting->normal) < 0;
    return reversed ? real3_scale(tape, real(-1), along).slot : along.slot;
}

// The values are the meeting's own, so they are the same to the bit with or without a tape.
Touch meeting_touch(Tape *tape, const Meeting *meeting, int feature) {
    Touch touch = {real(meeting->gap), real3(meeting->normal), real3(meeting_point(meeting)),
                   feature};
    if (!tape)
        return touch;
    Contact contacts[2];
    Real paddings[2];
    for (int k = 0; k < 2; k++) {
        const PlacedFeature *placed = meeting->features[k];
        contacts[k] = material_contact(tape, placed, meeting->points[k]);
        paddings[k] = feature_padding(placed->owner->shape, &placed->local);
    }
    if (is_curve(meeting->features[0]) || is_curve(meeting->features[1]))
        slide(tape, meeting, solve_slides(tape, meeting, contacts), contacts);
    touch.normal.slot = normal_slot(tape, meeting, contacts);

    // One side is a ball, which a face cannot be, and the other the half-space that it faces.
    int ball = meeting->features[0]->local.type == FEATURE_FACE;
    Real3 normal = ball ? real3_scale(tape, real(-1), touch.normal) : touch.normal;
    Real3 surface = contacts[!ball].point;
    if (meeting->features[!ball]->local.padded)
        surface = real3_add_scaled(tape, surface, paddings[!ball], normal);
    Touch linked = ball_touch(tape, contacts[ball].point, paddings[ball], surface, normal, feature);
    touch.gap.slot = linked.gap.slot;
    touch.point.slot = linked.point.slot;
    return touch;
}
