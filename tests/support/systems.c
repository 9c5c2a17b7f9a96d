#include "support/systems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/chain.h"

enum { MOST_RUN_CHUNKS = 20 };

void add_columns(Arena *arena, System *system, const char *body, const char *const *suffixes) {
    for (; *suffixes; suffixes++)
        system->columns[system->column_count++] = arena_format(arena, "%s.%s", body, *suffixes);
}

void add_constant(System *system, Constant constant) {
    system->constants[system->constant_count++] = constant;
}

static void draw_pendulum(const void *world, Dice *dice, double *state) {
    const Chain *chain = world;
    for (int i = 0; i < chain->count; i++) {
        state[i] = dice_uniform(dice, 0, M_PI);
        state[chain->count + i] = dice_gaussian(dice);
    }
}

static void read_pendulum(const void *world, const double *state, double *cells) {
    chain_ends(world, state, cells);
}

static void describe_pendulum(Arena *arena, bool elastic, System *system) {
    static const Chain CHAINS[] = {
        {.count = 3,
         .links = {{.length = 0.35, .center = 0.35, .mass = 0.1, .radius = 0.05},
                   {.length = 0.4, .center = 0.4, .mass = 0.2, .radius = 0.15},
                   {.length = 0.35, .center = 0.35, .mass = 0.15, .radius = 0.1}},
         .floor = -1,
         .friction = 0.5},
        {.count = 3,
         .links = {{.length = 0.35, .center = 0.35, .mass = 0.2, .radius = 0.15},
                   {.length = 0.4, .center = 0.4, .mass = 0.13, .radius = 0.08},
                   {.length = 0.35, .center = 0.35, .mass = 0.15, .radius = 0.1}},
         .floor = -1,
         .restitution = 1}};
    const Chain *chain = &CHAINS[elastic];
    system->mechanics = chain_mechanics(chain);
    system->draw = draw_pendulum;
    system->read = read_pendulum;
    for (int i = 0; i < chain->count; i++) {
        const char *name = arena_format(arena, "%c", 'a' + i);
        add_columns(arena, system, name, (const char *const[]){"x", "y", "vx", "vy", NULL});
        if (i)
            add_constant(system, (Constant){arena_format(arena, "bodies.%s.mass", name),
                                            chain->links[i].mass, RATIO});
    }
    add_constant(system, (Constant){"contact.friction", chain->friction, FRICTION});
    add_constant(system, (Constant){"contact.restitution", chain->restitution, RESTITUTION});
}

System *system_create(Arena *arena, int index) {
    static const char *const NAMES[SYSTEM_COUNT][2] = {
        {"BP5-e", "balls_elastic"}, {"BP5", "balls"},     {"CP3-e", "pendulum_elastic"},
        {"CP3", "pendulum"},        {"BD5", "disks"},     {"Rope", "rope"},
        {"Gyro-e", "gyroscope"},    {"Gyro", "gyroscope"}};
    System *system = ARENA_NEW(arena, System, 1);
    if (!system)
        abort();
    system->name = NAMES[index][0];
    system->scene = NAMES[index][1];
    system->rate = 100;
    system->run_rows = 100;
    if (index < 2 || index == 4)
        describe_balls(arena, index == 0, index == 4, system);
    else if (index < 4)
        describe_pendulum(arena, index == 2, system);
    else if (index == 5)
        describe_rope(arena, 200, system);
    else
        describe_gyroscope(arena, index == 6, system);
    return system;
}

// Fills a run's chunks, and notes which have a contact between their rows.
static void simulate_run(const System *system, Dice *dice, double *cells, bool *touched) {
    double state[MOST_STATE];
    do
        system->draw(system->mechanics.world, dice, state);
    while (reference_overlaps(&system->mechanics, state));
    for (int row = 0; row < system->run_rows; row++) {
        bool touches = row && reference_advance(&system->mechanics, state, 1 / system->rate);
        touched[row / CHUNK_ROWS] = row % CHUNK_ROWS && (touched[row / CHUNK_ROWS] || touches);
        system->read(system->mechanics.world, state, &cells[row * system->column_count]);
    }
}

double *draw_chunks(Arena *arena, const System *system, int count, unsigned seed) {
    enum { FROM_ONE_RUN = 4 };
    int size = CHUNK_ROWS * system->column_count, offered = system->run_rows / CHUNK_ROWS;
    double *chunks = ARENA_TAKE(arena, double, (size_t)count *(size_t)size);
    double *run = ARENA_TAKE(arena, double, offered *size);
    if (!chunks || !run)
        abort();
    Dice dice = dice_seeded(seed);
    for (ptrdiff_t made = 0; made < count;) {
        bool touched[MOST_RUN_CHUNKS], taken[MOST_RUN_CHUNKS] = {false};
        simulate_run(system, &dice, run, touched);
        bool always_touches = !memchr(touched, false, (size_t)offered);
        for (int tries = 0, took = 0; tries < 50 && took < FROM_ONE_RUN && made < count; tries++) {
            int k = (int)dice_uniform(&dice, 0, offered);
            if (taken[k] || (!always_touches && touched[k] != made % 2))
                continue;
            memcpy(&chunks[made++ * size], &run[k * size], size * sizeof *run);
            taken[k] = true;
            took++;
        }
    }
    return chunks;
}

void write_chunks(const System *system, const double *chunks, int count, int measured, double noise,
                  const char *path) {
    Dice dice = dice_seeded(1);
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs("trajectory,t", file);
    for (int c = 0; c < system->column_count; c++)
        fprintf(file, ",%s", system->columns[c]);
    for (int row = 0; row < count * CHUNK_ROWS; row++) {
        fprintf(file, "\n%d,%g", row / CHUNK_ROWS, row % CHUNK_ROWS / system->rate);
        for (int c = 0; c < system->column_count; c++, chunks++)
            if (row % CHUNK_ROWS < measured)
                fprintf(file, ",%.12g", *chunks + noise * dice_gaussian(&dice));
            else
                fputc(',', file);
    }
    fputc('\n', file);
    fclose(file);
}

// An angle stands for a point on the unit circle, and a quaternion for itself or its opposite.
static double row_error(const System *system, const double *predicted, const double *truth) {
    double error = 0, size = 0, sign = 1;
    for (int c = 0; c < system->column_count; c++) {
        const char *suffix = strchr(system->columns[c], '.');
        if (strcmp(suffix, ".qw") == 0)
            sign =
                copysign(1, predicted[c] * truth[c] + predicted[c + 1] * truth[c + 1] +
                                predicted[c + 2] * truth[c + 2] + predicted[c + 3] * truth[c + 3]);
        double off = (suffix[1] == 'q' ? sign : 1) * predicted[c] - truth[c];
        bool angle = strcmp(suffix, ".angle") == 0;
        error += angle ? pow(2 * sin(off / 2), 2) : off * off;
        size += angle ? 1 : truth[c] * truth[c];
    }
    return sqrt(error / size);
}

double chunk_error(const System *system, const double *predicted, const double *truth, int count) {
    double sum = 0;
    for (ptrdiff_t row = 0; row < (ptrdiff_t)count * CHUNK_ROWS; row++)
        sum += row_error(system, &predicted[row * system->column_count],
                         &truth[row * system->column_count]);
    return sum / count;
}
