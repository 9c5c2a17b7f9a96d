// What the stepper needs of a scene, worked out from one set of its numbers. Numbers that have
// slots pass them on, so the model is differentiable by any of them. Each thread has its own.
#pragma once

#include "geometry/broad_phase.h"
#include "model/scene.h"

// The state of one body, in world axes.
typedef struct Frame {
    Pose pose;      // the centre of mass, and the body's axes
    Real3 velocity; // of the centre of mass
    Real3 spin;
    double angle; // 2D: the rotation about z, unwrapped
} Frame;

// At the centre of mass, in world axes.
typedef struct Load {
    Real3 force, torque;
} Load;

typedef struct {
    Shape shape;   // placed relative to the centre of mass
    bool centered; // its pose is the identity, and stays so for any numbers
    double outer_radius, inner_radius;
} Part;

typedef struct {
    Motion motion;
    bool absent;             // left out of this run
    Real mass, inverse_mass; // the inverse is 0 unless it moves freely
    double joint_mobility;   // 1/kg: the inverse mass, or for a mere spacer that of its load
    bool isotropic;          // its inertia is one number, as in 2D and for particles
    Real inverse_moment;     // when isotropic; 0 unless it turns freely
    Real33 inertia, inverse_inertia; // about the centre of mass, in body axes
    Real3 center;                    // of mass, in the body's frame
    Part *parts;
    int part_count;
    double radius;         // of a ball about the centre of mass that holds it; infinite for a plane
    double turning_radius; // the same, leaving out parts that turning does not move
    Frame start;           // as written
} Body;

typedef struct {
    Real3 at[MOST_JOINT_BODIES];
    Real3 axes[3];   // its unit axis and two across it, in its first body; in 2D the last is z
    Rotation unturn; // the inverse of its `orientation`
} Joint;

typedef struct LearnedModel LearnedModel;
typedef struct Tissue Tissue;

typedef struct Model {
    Arena arena;
    const Scene *scene;
    Real *numbers;         // [scene->number_count]; they start as written. Set them, then evaluate
    const double *weights; // the scene's, unless they are set to others before evaluating
    struct Pass *passes;   // [network]
    LearnedModel *learned;
    Slot weight_slot; // the first of the weights' own, for a material's gradient; or 0. Set it,
                      // then evaluate
    Tissue *tissues;  // [soft body]
    Real *inverse_node_masses; // [node]
    Slot node_slot;            // those that the nodes keep through a run
    Body *bodies;
    Joint *joints;
    IndexPair *jointed; // the pairs of bodies that share a joint, in order
    int jointed_count;
    Frame *placing; // [body]: scratch, where joints place any
    Real3 gravity;
} Model;

Model *model_create(const Scene *scene); // NULL: out of memory
void model_free(Model *model);
// Fails when the numbers describe no possible body.
bool model_evaluate(Context *context, Tape *tape, Model *model);

Real3 model_vector(Tape *tape, const Model *model, const NumberId ids[3]);
// The rule for a pair of bodies.
const ContactRule *model_contact_rule(const Model *model, int a, int b);

// The change of spin that an angular impulse makes.
static inline Real3 body_spin_change(Tape *tape, const Body *body, Rotation axes, Real3 impulse) {
    if (body->isotropic)
        return real3_scale(tape, body->inverse_moment, impulse);
    Real3 local = real33_apply(tape, &body->inverse_inertia, rotation_undo(tape, axes, impulse));
    return rotation_apply(tape, axes, local);
}

// 1/kg: an upper bound on the speed that a unit impulse at this lever gives to its own point.
double body_mobility(const Body *body, Vec3 lever);
double body_kinetic_energy(const Body *body, const Frame *frame);

// A point that is fixed in a body, or in the world.
typedef struct {
    Real3 lever; // from the centre of mass, in world axes
    Real3 position, velocity;
} Anchor;

// `at` is in the body's own frame.
Anchor model_anchor(Tape *tape, const Model *model, const Frame *frames, int body, Real3 at);
// The same without the velocity.
Anchor model_point(Tape *tape, const Model *model, const Frame *frames, int body, Real3 at);
// Whether a joint holds the two directly, so that they do not collide.
bool model_joins(const Model *model, int a, int b);
// The frame of a body whose own origin has this state.
Frame body_frame_from_origin(Tape *tape, const Body *body, Frame origin);
