// Planar pendulums for the reference simulator. A chain hangs from the origin under 9.81 m/s^2; its
// state is each link's angle from hanging, then their rates.
#pragma once

#include "support/reference.h"

enum { MOST_LINKS = 3 };

typedef struct {
    double length, mass;
    double center, inertia; // m from its joint; about that centre
    double damping;         // of its joint
    double radius;          // of a ball at its end, which does not spin
    double attraction;      // J m: that end's energy is -attraction / its distance from the magnet
} Link;

typedef struct {
    int count;
    Link links[MOST_LINKS];
    double floor; // its height; 0: there is none
    double friction, restitution;
    double magnet[3]; // the third entry is its distance from the plane of motion
} Chain;

Mechanics chain_mechanics(const Chain *chain);
// x, y, vx and vy of each link's end.
void chain_ends(const Chain *chain, const double *state, double *ends);

typedef struct {
    int runs;
    double duration, rate; // s, Hz
    double swing[2];       // rad: the range of each start angle's size
    bool one_side;         // every link starts on the same side
    double start_rate;     // rad/s: the deviation of each
    double noise;          // m or rad
    enum { JOINT_ANGLES, END_POSITIONS, END_STATES } columns;
    unsigned seed;
} ChainCamera;

// CSV of the joints j1, j2, ... or of the ends a, b, ...
void record_chain(const Chain *chain, const ChainCamera *camera, const char *path);

static const Chain MAGNET_PENDULUM = {
    .count = 2,
    .links = {{.length = 0.5, .mass = 0.3, .center = 0.5, .radius = 0.05, .attraction = 0.03},
              {.length = 0.4, .mass = 0.18, .center = 0.4, .radius = 0.05, .attraction = 0.06}},
    .floor = -0.8,
    .restitution = 0.75,
    .magnet = {0.35, -0.55, 0.2}};
static const ChainCamera MAGNET_CAMERA = {.runs = 150,
                                          .duration = 1,
                                          .rate = 100,
                                          .swing = {0, 1.8},
                                          .start_rate = 1,
                                          .noise = 1e-4,
                                          .columns = END_POSITIONS};

static const Chain THREE_LINKS = {
    .count = 3,
    .links = {{.length = 0.3, .mass = 0.5, .center = 0.16, .inertia = 0.0045, .damping = 0.003},
              {.length = 0.25, .mass = 0.35, .center = 0.11, .inertia = 0.002, .damping = 0.001},
              {.length = 0.2, .mass = 0.2, .center = 0.12, .inertia = 0.0008, .damping = 0.0005}}};
static const ChainCamera ENCODERS = {.runs = 12,
                                     .duration = 2.5,
                                     .rate = 250,
                                     .swing = {0.5236, 1.0472},
                                     .one_side = true,
                                     .noise = 5e-4};
