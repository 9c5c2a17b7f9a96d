#include "support/known_gradients.h"

#include <string.h>

#include "support/gradients.h"

#define G 9.81
#define ROOT3 1.7320508075688772
#define FLOOR "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
#define BLOCK(rest) FLOOR "  box: {shape: {box: [0.2, 0.2, 0.1]}, " rest "}\n"
#define BALL(name, rest) "  " name ": {shape: {sphere: 0.1}, " rest "}\n"
#define CONTACT(mu, e)                                                                             \
    "parameters: {mu: " mu ", e: {fit: " e "}}\ncontact: {friction: mu, restitution: e}\n"
#define TABLE(e) "dimensions: 2\ngravity: 0\n" CONTACT("0", e) "bodies:\n"
#define ROTOR                                                                                      \
    "dimensions: 2\ngravity: 0\nparameters: {moment: 1}\nbodies: {rotor: {inertia: moment}}"
#define SPHERE_ON_BOX                                                                              \
    "gravity: 0\n" CONTACT(                                                                        \
        "0.5", "0.6") "bodies:\n  box: {shape: {box: [1, 1, 1]}, fixed: "                          \
                      "true}\n" BALL("ball", "position: [-1.013, 0, 0], velocity: [2, 0, 0]")
#define OBLIQUE TABLE("1") BALL("a", "velocity: [1, 0]") BALL("b", "position: [0.52, 0.1]")
#define CORNER                                                                                     \
    "dimensions: 2\n" CONTACT("0", "0.5") "bodies:\n  floor: {shape: {plane: [0, 1]}}\n"           \
                                          "  wall: {shape: {plane: [1, 0]}}\n" BALL(               \
                                              "ball",                                              \
                                              "position: [0.6, 1.32625], velocity: [-1, 0]")
// The spring exerts nothing, but makes one island of the two pairs.
#define TWO_PAIRS                                                                                  \
    TABLE("1")                                                                                     \
    BALL("a", "velocity: [1, 0]")                                                                  \
    BALL("b", "position: [0.525, 0]")                                                              \
    BALL("c", "position: [0, 1], velocity: [2, 0]")                                                \
    BALL("d", "position: [0.85, 1]")                                                               \
    "forces: {tie: {kind: spring, between: [a, c], "                                               \
    "stiffness: 0, length: 1}}"

// Each line gives the closed form from which the numbers follow. T is the duration.
const KnownGradient KNOWN_GRADIENTS[] = {
    {.name = "free fall",
     .scene = "bodies: {box: {shape: {box: [0.1, 0.2, 0.3]}}}",
     .duration = 0.5,
     .column = "box.x",
     .varied = {"box.position", "box.velocity", "box.spin"},
     .gradient = {1, 0, 0, 0.5}},
    // z = z0 + (f / m - g) T^2 / 2
    {.name = "lifted off the floor",
     .scene = BLOCK("position: [0, 0, 0.05]"),
     .duration = 0.5,
     .column = "box.z",
     .varied = {"box.force"},
     .value = 0.05 + 1.22625,
     .gradient = {0, 0, 0.125},
     .control = {0, 0, 2 * G}},
    {.name = "not lifted",
     .scene = BLOCK("position: [0, 0, 0.05]"),
     .duration = 0.5,
     .column = "box.z",
     .varied = {"box.force"},
     .value = 0.05,
     .control = {0, 0, G / 2}},
    {.name = "dropped with no slip",
     .scene = CONTACT("0.5", "0.5") FLOOR BALL("ball", "position: [0, 0, 1]"),
     .duration = 1,
     .column = "ball.x",
     .varied = {"mu"}},
    // v = -e u
    {.name = "sphere on box",
     .scene = SPHERE_ON_BOX,
     .duration = 0.5,
     .column = "ball.vx",
     .varied = {"e", "mu", "ball.velocity"},
     .value = -1.2,
     .gradient = {-2, 0, -0.6}},
    // They swap velocities: x_b = x_a + v_a T + 2 r. The hit is on the boundary of a step.
    {.name = "equal balls",
     .scene = TABLE("1") BALL("a", "velocity: [1, 0]") BALL("b", "position: [0.52, 0]"),
     .duration = 1,
     .column = "b.x",
     .varied = {"a.position", "b.position", "a.velocity", "b.velocity"},
     .value = 1.2,
     .gradient = {1, 0, 0, 0, 1, 0, 0, 0}},
    // v = cos w (cos w, sin w), where w = 30 degrees and dw / d offset = 1 / (2 r cos w) = 5.7735
    {.name = "oblique hit, along",
     .scene = OBLIQUE,
     .duration = 1,
     .column = "b.vx",
     .varied = {"b.position"},
     .value = 0.75,
     .gradient = {0, -5}},
    {.name = "oblique hit, across",
     .scene = OBLIQUE,
     .duration = 1,
     .column = "b.vy",
     .varied = {"b.position"},
     .value = ROOT3 / 4,
     .gradient = {0, 5 / ROOT3}},
    // x = v^2 / (2 mu g)
    {.name = "sliding to a stop",
     .scene = CONTACT("0.3", "0") BLOCK("position: [0, 0, 0.05], velocity: [2, 0, 0]"),
     .duration = 1,
     .column = "box.x",
     .varied = {"mu", "box.velocity"},
     .value = 0.679579,
     .gradient = {-2.265262, 0.679579, 0, NAN}},
    // angle = torque T^2 / (2 I)
    {.name = "rotor, 0.5 s",
     .scene = ROTOR,
     .duration = 0.5,
     .column = "rotor.angle",
     .varied = {"rotor.torque", "moment"},
     .value = 0.0125,
     .gradient = {0.125, -0.0125},
     .control = {0.1}},
    {.name = "rotor, 2 s",
     .scene = ROTOR,
     .duration = 2,
     .column = "rotor.angle",
     .varied = {"rotor.torque", "moment"},
     .value = 0.2,
     .gradient = {2, -0.2},
     .control = {0.1}},
    {.name = "rotor, 10 s",
     .scene = ROTOR,
     .duration = 10,
     .column = "rotor.angle",
     .varied = {"rotor.torque", "moment"},
     .value = 5,
     .gradient = {50, -5},
     .control = {0.1}},
    {.name = "rotor, 100,000 steps",
     .scene = ROTOR,
     .duration = 1000,
     .column = "rotor.angle",
     .varied = {"rotor.torque", "moment"},
     .value = 5e4,
     .gradient = {5e5, -5e4},
     .control = {0.1}},
    {.name = "at rest after many bounces",
     .scene = CONTACT("0.5", "0.8") FLOOR BALL("ball", "position: [0, 0, 1.1]"),
     .duration = 10,
     .column = "ball.z",
     .varied = {"ball.position", "e"},
     .value = 0.1},
    // It hits both at t = 0.5 s. x = r + e (-v T - x0 + r); with u = g t, s = T - t and
    // dt / dy0 = 1 / u: y = r + e u s - g s^2 / 2.
    {.name = "into a corner, along",
     .scene = CORNER,
     .duration = 0.7,
     .column = "ball.x",
     .varied = {"ball.position", "ball.velocity", "e"},
     .value = 0.2,
     .gradient = {-0.5, 0, -0.35, 0, 0.2}},
    {.name = "into a corner, up",
     .scene = CORNER,
     .duration = 0.7,
     .column = "ball.y",
     .varied = {"ball.position", "e"},
     .value = 0.1 + 0.03 * G,
     .gradient = {0, 0.1, 0.1 * G}},
    {.name = "two pairs at once, first",
     .scene = TWO_PAIRS,
     .duration = 1,
     .column = "b.x",
     .varied = {"a.position", "b.position", "c.position", "d.position"},
     .value = 1.2,
     .gradient = {1}},
    {.name = "two pairs at once, second",
     .scene = TWO_PAIRS,
     .duration = 1,
     .column = "d.x",
     .varied = {"a.position", "b.position", "c.position", "d.position"},
     .value = 2.2,
     .gradient = {0, 0, 0, 0, 1}},
    // As the ball in the corner.
    {.name = "flat box bouncing",
     .scene = CONTACT("0.5", "0.5") BLOCK("position: [0, 0, 1.27625]"),
     .duration = 0.7,
     .column = "box.z",
     .varied = {"box.position", "e", "mu"},
     .value = 0.05 + 0.03 * G,
     .gradient = {0, 0, 0.1, 0.1 * G}},
    {.name = "flat box landing",
     .scene = CONTACT("0.5", "0") BLOCK("position: [0, 0, 0.5]"),
     .duration = 0.6,
     .column = "box.qx",
     .varied = {"box.position", "box.orientation", "box.spin"}},
    // The normals are 30 degrees off, so the cue keeps -1/5 of its speed, from t = 0.5 s.
    {.name = "one ball onto two",
     .scene = TABLE("1") BALL("cue", "position: [-0.67320508075688772, 0], velocity: [1, 0]")
         BALL("a", "position: [0, 0.1]") BALL("b", "position: [0, -0.1]"),
     .duration = 1,
     .column = "cue.x",
     .varied = {"cue.position", "cue.velocity"},
     .value = -0.1 * ROOT3 - 0.1,
     .gradient = {-0.2, NAN, -0.2, NAN},
     .warning = "one instant"},
    // A sliding puck meets a wall after 0.5 s, on the boundary of a step, at u = 1.5 m/s. It stops
    // at x = -(e u)^2 / (2 mu g), where u^2 = v^2 + 2 mu g x0.
    {.name = "sliding into a wall",
     .scene = "gravity: 10\nparameters: {mu: 0.1}\n"
              "contact: {friction: mu, pairs: [{between: [puck, wall], friction: 0, restitution: "
              "0.5}]}\n" FLOOR "  wall: {shape: {plane: [-1, 0, 0], offset: -0.1}}\n" BALL(
                  "puck", "kind: particle, position: [-0.875, 0, 0.1], velocity: [2, 0, 0]"),
     .duration = 1.5,
     .column = "puck.x",
     .varied = {"mu", "puck.position", "puck.velocity"},
     .value = -0.28125,
     .gradient = {5, -0.25, 0, NAN, -0.5, 0, NAN}},
};
const size_t KNOWN_GRADIENT_COUNT = sizeof KNOWN_GRADIENTS / sizeof *KNOWN_GRADIENTS;

static void compare(double actual, double expected, GradientError *error) {
    if (isnan(expected))
        return;
    double *worst = expected == 0 ? &error->at_zero : &error->relative;
    double miss = expected == 0 ? fabs(actual) : fabs(actual / expected - 1);
    *worst = isnan(miss) ? INFINITY : fmax(*worst, miss);
}

GradientError measure_known_gradient(const KnownGradient *known) {
    Probe *probe = probe_create(known->scene, known->duration, 1 / known->duration, known->varied,
                                NAMES(known->column));
    for (size_t c = 0; c < 3 && c < probe->size; c++)
        probe->values[c] += known->control[c];
    GradientError error = {0};
    compare(probe_end(probe, 0), known->value, &error);
    for (size_t i = 0; i < probe->size; i++)
        compare(probe->gradient[i], known->gradient[i], &error);
    error.warned_as_due =
        known->warning ? strstr(probe->warnings, known->warning) != NULL : !*probe->warnings;
    probe_free(probe);
    return error;
}
