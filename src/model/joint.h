// Joints, as functions of their bodies' poses. Each kind is a file in joint/ that fills a
// JointKind.
#pragma once

#include "model/model.h"

// A coordinate's rate is the sum of sign (linear . velocity + angular . spin) over its grips.
typedef struct {
    int body;
    double sign;
    Real3 linear, angular;
} Grip;

typedef struct {
    Real value;
    Grip grips[MOST_JOINT_BODIES]; // none for the world or a fixed body
    int grip_count;
    bool is_angle;
} Coordinate;

enum { MOST_LOCKS = 6 };

// Where a joint's bodies are.
typedef struct {
    Tape *tape;
    const Model *model;
    const SceneJoint *joint;
    const Frame *frames;
    Anchor ends[MOST_JOINT_BODIES];
} Linkage;

typedef enum { TRAVEL_NONE, TRAVEL_ANGLE, TRAVEL_LENGTH } Travel;

struct JointKind {
    const char *name;
    int body_count;
    const char *const *keys; // beyond kind, between and at; ends with NULL
    Travel travel;           // what its one free coordinate is, if it has one
    bool has_columns;        // for that coordinate, its rate and its input
    bool places_rigidly;     // a body with no position of its own takes its orientation from it
    bool places;             // and its position
    // Fills the coordinates that it holds at zero, and returns their count.
    int (*lock)(const Linkage *linkage, Coordinate *locks);
    // NULL without travel. An angle is within half a turn of zero.
    Coordinate (*measure)(const Linkage *linkage);
};

extern const JointKind JOINT_HINGE, JOINT_SLIDER, JOINT_BALL, JOINT_WELD, JOINT_ROD, JOINT_BEND;
extern const JointKind *const JOINT_KINDS[]; // ends with NULL

Linkage linkage_at(Tape *tape, const Model *model, const SceneJoint *joint, const Frame *frames);
// Its free coordinate; an angle is unwrapped to lie near `near`, or between limits that are less
// than a turn apart.
Coordinate linkage_travel(const Linkage *linkage, double near);
Real coordinate_rate(Tape *tape, const Coordinate *coordinate, const Frame *frames);
// Adds a generalised force along it.
void coordinate_push(Tape *tape, const Coordinate *coordinate, Real effort, Load *loads);
// m: the arm that turns its angles into distances, and on which its forces swing its bodies.
double linkage_length(const Linkage *linkage);

// Sets the frame of the body that the joint places, from the other's and from the joint's travel
// and rate. A ball joint keeps the body's own rotation and spin.
void joint_place(Tape *tape, const Model *model, const SceneJoint *joint, Real travel, Real rate,
                 Frame *frames);

// For the kinds' files.
// The first body's rotation; or the second's, less the joint's `orientation`.
Rotation linkage_rotation(const Linkage *linkage, int end);
// The joint's axis and two directions across it, right-handed, turned by `rotation`.
void linkage_axes(const Linkage *linkage, Rotation rotation, Real3 axes[3]);
// Adds a pull along `direction` at a lever from the end's centre of mass.
void add_pull(const Linkage *linkage, Coordinate *coordinate, int end, double sign, Real3 direction,
              Real3 lever);
// A coordinate whose rate is the second body's spin less the first's, about `axis`.
Coordinate relative_turn(const Linkage *linkage, Real value, Real3 axis);
int lock_points(const Linkage *linkage, Coordinate *locks);
int lock_rotations(const Linkage *linkage, Coordinate *locks);
