// A symmetric top, pinned at the origin, whose rim hits a wall. Its state is a quaternion, then its
// spin in its own axes.
#include <math.h>

#include "support/systems.h"

static const double MASS = 0.1, TILT_INERTIA = 0.028, AXIAL_INERTIA = 0.048;
static const double STEM = 0.5, RIM = 0.3, WALL = -0.33, GRAVITY = 9.81;

typedef struct {
    double friction, restitution;
} Wall;

// About the pivot.
static double moment(int axis) {
    return axis == 2 ? AXIAL_INERTIA : TILT_INERTIA + MASS * STEM * STEM;
}

static void cross(const double *a, const double *b, double *out) {
    for (int k = 0; k < 3; k++)
        out[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

// From the body's axes to the world's, or with `sign` -1 back.
static void turn(const double *q, double sign, const double *vector, double *out) {
    double once[3], twice[3], square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    cross(q + 1, vector, once);
    cross(q + 1, once, twice);
    for (int k = 0; k < 3; k++)
        out[k] = vector[k] + 2 * (sign * q[0] * once[k] + twice[k]) / square;
}

static void gyroscope_rates(const void *world, const double *state, double *rates) {
    (void)world;
    const double *spin = state + 4;
    const double momentum[3] = {moment(0) * spin[0], moment(1) * spin[1], moment(2) * spin[2]};
    double weight[3], torque[3], gyroscopic[3];
    turn(state, -1, (double[]){0, 0, -MASS * GRAVITY}, weight);
    cross((double[]){0, 0, STEM}, weight, torque);
    cross(spin, momentum, gyroscopic);
    cross(state + 1, spin, rates + 1);
    rates[0] = 0;
    for (int k = 0; k < 3; k++) {
        rates[0] -= state[1 + k] * spin[k] / 2;
        rates[1 + k] = (rates[1 + k] + state[0] * spin[k]) / 2;
        rates[4 + k] = (torque[k] - gyroscopic[k]) / moment(k);
    }
}

// The rim's point that is nearest to the wall, in the body's axes. Returns its gap.
static double nearest_point(const double *state, double *point) {
    double normal[3];
    turn(state, -1, (double[]){0, 1, 0}, normal);
    double across = hypot(normal[0], normal[1]);
    point[0] = -RIM * normal[0] / across;
    point[1] = -RIM * normal[1] / across;
    point[2] = STEM;
    return STEM * normal[2] - RIM * across - WALL;
}

static double gyroscope_gap(const void *world, const double *state, int contact) {
    (void)world, (void)contact;
    double point[3];
    return nearest_point(state, point);
}

static ReferenceContact gyroscope_contact(const void *world, const double *state, int contact) {
    (void)contact;
    const Wall *wall = world;
    ReferenceContact rows = {.width = 3,
                             .speed = {0, 1, 2},
                             .friction = wall->friction,
                             .restitution = wall->restitution};
    double point[3], along[3];
    nearest_point(state, point);
    for (int d = 0; d < 3; d++) {
        turn(state, -1, (double[]){d == 1, d == 0, d == 2}, along);
        cross(point, along, rows.direction[d]);
        for (int k = 0; k < 3; k++)
            rows.response[d][k] = rows.direction[d][k] / moment(k);
    }
    return rows;
}

// From ZXZ angles and their rates.
static void draw_gyroscope(const void *world, Dice *dice, double *state) {
    (void)world;
    double heading = dice_uniform(dice, -1.5, 1.5), tilt = dice_uniform(dice, -1.5, 1.5);
    double roll = dice_uniform(dice, -1.5, 1.5), precession = dice_uniform(dice, -4.5, 4.5);
    double nutation = dice_uniform(dice, -0.3, 0.3), spin = 1.5 * (7 + dice_gaussian(dice));
    state[0] = cos(tilt / 2) * cos((heading + roll) / 2);
    state[1] = sin(tilt / 2) * cos((heading - roll) / 2);
    state[2] = sin(tilt / 2) * sin((heading - roll) / 2);
    state[3] = cos(tilt / 2) * sin((heading + roll) / 2);
    state[4] = precession * sin(tilt) * sin(roll) + nutation * cos(roll);
    state[5] = precession * sin(tilt) * cos(roll) - nutation * sin(roll);
    state[6] = precession * cos(tilt) + copysign(spin, dice_uniform(dice, -1, 1));
}

static void read_gyroscope(const void *world, const double *state, double *cells) {
    (void)world;
    double length = hypot(hypot(state[0], state[1]), hypot(state[2], state[3]));
    turn(state, 1, (double[]){0, 0, STEM}, cells);
    for (int k = 0; k < 4; k++)
        cells[3 + k] = state[k] / length;
    turn(state, 1, state + 4, cells + 10);
    cross(cells + 10, cells, cells + 7);
}

void describe_gyroscope(Arena *arena, bool elastic, System *system) {
    static const Wall WALLS[] = {{0.1, 0.8}, {0, 1}};
    system->mechanics = (Mechanics){.world = &WALLS[elastic],
                                    .positions = 4,
                                    .speeds = 3,
                                    .contacts = 1,
                                    .step = 5e-4,
                                    .contact_step = 2e-5,
                                    .rates = gyroscope_rates,
                                    .gap = gyroscope_gap,
                                    .contact = gyroscope_contact};
    system->rate = 50;
    system->draw = draw_gyroscope;
    system->read = read_gyroscope;
    add_columns(arena, system, "top",
                (const char *const[]){"x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx",
                                      "wy", "wz", NULL});
    add_constant(system, (Constant){"tilt_inertia", TILT_INERTIA, RATIO});
    add_constant(system, (Constant){"contact.friction", WALLS[elastic].friction, FRICTION});
    add_constant(system,
                 (Constant){"contact.restitution", WALLS[elastic].restitution, RESTITUTION});
}
