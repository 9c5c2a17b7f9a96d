// Point masses that hang from the origin on springs, with limits to each length and each bend. The
// state is x and y of each, then their rates.
#include <math.h>
#include <stdlib.h>

#include "support/systems.h"

static const double MASS = 0.1, STIFFNESS = 100, LENGTH = 0.05, STRETCH = 0.01, BEND = 0.3;
static const double GRAVITY = 9.81;

// The link that ends at mass i.
static void link_span(const double *state, int i, double *span) {
    for (int k = 0; k < 2; k++)
        span[k] = state[2 * i + k] - (i ? state[2 * i - 2 + k] : 0);
}

static double length_of(const double *span) {
    return sqrt(span[0] * span[0] + span[1] * span[1]);
}

static void rope_rates(const void *world, const double *state, double *rates) {
    int links = *(const int *)world;
    double *accelerations = rates + 2 * links, span[2];
    for (int i = 0; i < links; i++) {
        link_span(state, i, span);
        double pull = STIFFNESS / MASS * (1 - LENGTH / length_of(span));
        for (int k = 0; k < 2; k++) {
            rates[2 * i + k] = state[2 * (links + i) + k];
            accelerations[2 * i + k] = -pull * span[k] - k * GRAVITY;
            if (i)
                accelerations[2 * i - 2 + k] += pull * span[k];
        }
    }
}

// Even contacts are lengths, and odd ones the bends between them. This is how far each is from
// the middle of its range; a bend's is given as its tangent.
static double travel(const double *state, int contact) {
    double a[2], b[2];
    link_span(state, contact / 2, a);
    if (contact % 2 == 0)
        return length_of(a) - LENGTH;
    link_span(state, contact / 2 + 1, b);
    return (a[0] * b[1] - a[1] * b[0]) / (a[0] * b[0] + a[1] * b[1]);
}

static double rope_gap(const void *world, const double *state, int contact) {
    (void)world;
    return (contact % 2 ? tan(BEND) : STRETCH) - fabs(travel(state, contact));
}

static ReferenceContact rope_contact(const void *world, const double *state, int contact) {
    (void)world;
    int link = contact / 2;
    double slopes[3][2] = {0}, span[2], at = travel(state, contact);
    double scale = -copysign(contact % 2 ? 1 + at * at : 1, at);
    for (int side = 0; side <= contact % 2; side++) {
        link_span(state, link + side, span);
        double length = length_of(span), turning = (side ? 1 : -1) / (length * length);
        for (int k = 0; k < 2; k++) {
            double slope = contact % 2 ? turning * (k ? span[0] : -span[1]) : span[k] / length;
            slopes[side][k] -= scale * slope;
            slopes[side + 1][k] += scale * slope;
        }
    }
    ReferenceContact rows = {0};
    for (int k = link ? 0 : 2; k < 4 + 2 * (contact % 2); k++, rows.width++) {
        rows.speed[rows.width] = 2 * (link - 1) + k;
        rows.direction[0][rows.width] = slopes[k / 2][k % 2];
        rows.response[0][rows.width] = slopes[k / 2][k % 2] / MASS;
    }
    return rows;
}

static void draw_rope(const void *world, Dice *dice, double *state) {
    int links = *(const int *)world;
    double angle = dice_uniform(dice, 0, M_PI), sum[4] = {0};
    for (int i = 0; i < links; i++) {
        double x = LENGTH * sin(angle), y = -LENGTH * cos(angle), rate = dice_gaussian(dice);
        const double own[4] = {x, y, -rate * y, rate * x};
        for (int k = 0; k < 4; k++)
            state[2 * (k / 2 * links + i) + k % 2] = sum[k] += own[k];
        angle += dice_uniform(dice, -BEND, BEND);
    }
}

static void read_rope(const void *world, const double *state, double *cells) {
    int links = *(const int *)world;
    for (int k = 0; k < 4 * links; k++)
        cells[k] = state[2 * (k / 2 % 2 * links + k / 4) + k % 2];
}

void describe_rope(Arena *arena, int links, System *system) {
    int *world = ARENA_TAKE(arena, int, 1);
    if (!world)
        abort();
    *world = links;
    system->mechanics = (Mechanics){.world = world,
                                    .positions = 2 * links,
                                    .speeds = 2 * links,
                                    .contacts = 2 * links - 1,
                                    .step = 1e-4,
                                    .contact_step = 1e-4,
                                    .rates = rope_rates,
                                    .gap = rope_gap,
                                    .contact = rope_contact};
    system->rate = 200;
    system->run_rows = 20;
    system->draw = draw_rope;
    system->read = read_rope;
    for (int i = 0; i < links; i++) {
        add_columns(arena, system, arena_format(arena, "p%d", i),
                    (const char *const[]){"x", "y", "vx", "vy", NULL});
        add_constant(system, (Constant){arena_format(arena, "bodies.p%d.mass", i), MASS, RATIO});
    }
    add_constant(system, (Constant){"rebound", 0, RESTITUTION});
}
