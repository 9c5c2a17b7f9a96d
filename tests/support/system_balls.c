// Five balls or uniform disks in the unit box. Each has x, y and an angle.
#include <math.h>
#include <string.h>

#include "support/systems.h"

enum { BALLS = 5, PAIRS = 10, WALLS = 4, COORDINATES = 3 * BALLS };

typedef struct {
    double mass[BALLS], radius[BALLS];
    double friction[PAIRS + 1], restitution[PAIRS + 1]; // the last is the walls'
    bool spinning;
} Balls;

static const int ENDS[PAIRS][2] = {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {1, 2},
                                   {1, 3}, {1, 4}, {2, 3}, {2, 4}, {3, 4}};

static void ball_rates(const void *world, const double *state, double *rates) {
    (void)world;
    memcpy(rates, state + COORDINATES, COORDINATES * sizeof *state);
    memset(rates + COORDINATES, 0, COORDINATES * sizeof *state);
}

// Contacts are the pairs, then each ball's walls. The normal points to the first end.
static double separation(const Balls *balls, const double *state, int contact, double *normal) {
    if (contact >= PAIRS) {
        int ball = (contact - PAIRS) / WALLS, wall = (contact - PAIRS) % WALLS, far = wall / 2;
        normal[wall % 2] = 1 - 2 * far;
        normal[!(wall % 2)] = 0;
        return far + normal[wall % 2] * state[3 * ball + wall % 2] - balls->radius[ball];
    }
    const int *ends = ENDS[contact];
    double x = state[3 * ends[0]] - state[3 * ends[1]];
    double y = state[3 * ends[0] + 1] - state[3 * ends[1] + 1], distance = sqrt(x * x + y * y);
    normal[0] = x / distance;
    normal[1] = y / distance;
    return distance - balls->radius[ends[0]] - balls->radius[ends[1]];
}

static double ball_gap(const void *world, const double *state, int contact) {
    double normal[2];
    return separation(world, state, contact, normal);
}

static ReferenceContact ball_contact(const void *world, const double *state, int contact) {
    const Balls *balls = world;
    int rule = contact < PAIRS ? contact : PAIRS;
    ReferenceContact rows = {.width = contact < PAIRS ? 6 : 3,
                             .friction = balls->friction[rule],
                             .restitution = balls->restitution[rule]};
    double n[2];
    separation(balls, state, contact, n);
    for (int k = 0; k < rows.width; k++) {
        int ball = contact < PAIRS ? ENDS[contact][k / 3] : (contact - PAIRS) / WALLS;
        double sign = k < 3 ? 1 : -1, r = balls->radius[ball];
        const double along[2][3] = {{sign * n[0], sign * n[1], 0}, {-sign * n[1], sign * n[0], -r}};
        double yield = (k % 3 < 2 ? 1 : balls->spinning * 2 / (r * r)) / balls->mass[ball];
        rows.speed[k] = 3 * ball + k % 3;
        for (int d = 0; d < 2; d++) {
            rows.direction[d][k] = along[d][k % 3];
            rows.response[d][k] = yield * along[d][k % 3];
        }
    }
    return rows;
}

static void draw_balls(const void *world, Dice *dice, double *state) {
    const Balls *balls = world;
    for (int k = 0; k < COORDINATES; k++) {
        double r = balls->radius[k / 3];
        state[k] = k % 3 < 2 ? dice_uniform(dice, r, 1 - r) : dice_uniform(dice, -M_PI, M_PI);
        state[COORDINATES + k] = (balls->spinning ? 0.5 : k % 3 < 2) * dice_gaussian(dice);
    }
}

static void read_balls(const void *world, const double *state, double *cells) {
    const Balls *balls = world;
    for (int ball = 0; ball < BALLS; ball++)
        for (int k = 0; k < 6; k++)
            if (balls->spinning || k % 3 < 2)
                *cells++ = state[k / 3 * COORDINATES + 3 * ball + k % 3];
}

void describe_balls(Arena *arena, bool alike, bool spinning, System *system) {
    static const Balls ALIKE = {.mass = {0.1, 0.1, 0.1, 0.1, 0.1},
                                .radius = {0.1, 0.1, 0.1, 0.1, 0.1},
                                .restitution = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}};
    static const Balls UNLIKE[] = {{{0.05, 0.1, 0.3, 0.4, 0.5},
                                    {0.05, 0.1, 0.13, 0.15, 0.18},
                                    {0.5, 0.4, 0.6, 0.8, 0.9, 1.1, 0.7, 0.1, 0, 0.3, 0.1},
                                    {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 0.8},
                                    false},
                                   {{0.05, 0.1, 0.3, 0.4, 0.5},
                                    {0.05, 0.1, 0.13, 0.15, 0.18},
                                    {0.3, 0.5, 0.1, 0.4, 1.4, 0.9, 0.8, 0, 0.2, 0.6, 0.1},
                                    {0.2, 0.4, 0.1, 0.9, 0.8, 0.3, 1, 0.9, 0.7, 0, 0.8},
                                    true}};
    static const char *const COLUMNS[][7] = {{"x", "y", "vx", "vy"},
                                             {"x", "y", "angle", "vx", "vy", "rate"}};
    const Balls *balls = alike ? &ALIKE : &UNLIKE[spinning];
    system->mechanics = (Mechanics){.world = balls,
                                    .positions = COORDINATES,
                                    .speeds = COORDINATES,
                                    .contacts = PAIRS + BALLS * WALLS,
                                    .step = 5e-4,
                                    .contact_step = 5e-5,
                                    .rates = ball_rates,
                                    .gap = ball_gap,
                                    .contact = ball_contact};
    system->draw = draw_balls;
    system->read = read_balls;
    for (int ball = 0; ball < BALLS; ball++) {
        add_columns(arena, system, arena_format(arena, "b%d", ball), COLUMNS[spinning]);
        if (ball)
            add_constant(system, (Constant){arena_format(arena, "bodies.b%d.mass", ball),
                                            balls->mass[ball], RATIO});
    }
    for (int k = alike ? PAIRS : 0; k <= PAIRS; k++) {
        const char *rule = k < PAIRS ? arena_format(arena, "contact.pairs.%d", k) : "contact";
        add_constant(system, (Constant){arena_format(arena, "%s.friction", rule),
                                        balls->friction[k], FRICTION});
        add_constant(system, (Constant){arena_format(arena, "%s.restitution", rule),
                                        balls->restitution[k], RESTITUTION});
    }
}
