#include "support/chain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double GRAVITY = 9.81;

// How far turning link i moves the centre of link k.
static double lever(const Chain *chain, int i, int k) {
    return i < k ? chain->links[i].length : (i == k) * chain->links[k].center;
}

// The mass matrix is this times cos(angle i - angle j).
static double coupling(const Chain *chain, int i, int j) {
    double sum = (i == j) * chain->links[i].inertia;
    for (int k = 0; k < chain->count; k++)
        sum += chain->links[k].mass * lever(chain, i, k) * lever(chain, j, k);
    return sum;
}

// In place, by Gauss-Jordan elimination.
static void divide_by_mass(const Chain *chain, const double *angles, double *vector) {
    int n = chain->count;
    double mass[MOST_LINKS][MOST_LINKS];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            mass[i][j] = coupling(chain, i, j) * cos(angles[i] - angles[j]);
    for (int pivot = 0; pivot < n; pivot++)
        for (int i = 0; i < n; i++) {
            double factor = (i != pivot) * mass[i][pivot] / mass[pivot][pivot];
            for (int j = 0; j < n; j++)
                mass[i][j] -= factor * mass[pivot][j];
            vector[i] -= factor * vector[pivot];
        }
    for (int i = 0; i < n; i++)
        vector[i] /= mass[i][i];
}

void chain_ends(const Chain *chain, const double *state, double *ends) {
    double sum[4] = {0};
    for (int i = 0; i < chain->count; i++) {
        double x = chain->links[i].length * sin(state[i]), rate = state[chain->count + i];
        double y = -chain->links[i].length * cos(state[i]);
        const double own[4] = {x, y, -rate * y, rate * x};
        for (int k = 0; k < 4; k++)
            ends[4 * i + k] = sum[k] += own[k];
    }
}

static void add_magnet(const Chain *chain, const double *state, double *torques) {
    double ends[MOST_LINKS][4];
    chain_ends(chain, state, ends[0]);
    for (int k = 0; k < chain->count; k++) {
        double x = chain->magnet[0] - ends[k][0], y = chain->magnet[1] - ends[k][1];
        double square = x * x + y * y + chain->magnet[2] * chain->magnet[2];
        double pull = chain->links[k].attraction / (square * sqrt(square));
        for (int i = 0; i <= k; i++)
            torques[i] += pull * chain->links[i].length * (x * cos(state[i]) + y * sin(state[i]));
    }
}

static void chain_rates(const void *world, const double *state, double *rates) {
    const Chain *chain = world;
    int n = chain->count;
    const double *spin = state + n;
    double *torques = rates + n;
    for (int i = 0; i < n; i++) {
        double drag = chain->links[i].damping * (spin[i] - (i ? spin[i - 1] : 0));
        rates[i] = spin[i];
        torques[i] = -drag;
        if (i)
            torques[i - 1] += drag;
        for (int j = 0; j < n; j++)
            torques[i] -= coupling(chain, i, j) * sin(state[i] - state[j]) * spin[j] * spin[j] +
                          GRAVITY * chain->links[j].mass * lever(chain, i, j) * sin(state[i]);
    }
    if (chain->magnet[2] != 0)
        add_magnet(chain, state, torques);
    divide_by_mass(chain, state, torques);
}

static double chain_gap(const void *world, const double *state, int end) {
    const Chain *chain = world;
    double ends[MOST_LINKS][4];
    chain_ends(chain, state, ends[0]);
    return ends[end][1] - chain->links[end].radius - chain->floor;
}

static ReferenceContact chain_contact(const void *world, const double *state, int end) {
    const Chain *chain = world;
    ReferenceContact rows = {
        .width = chain->count, .friction = chain->friction, .restitution = chain->restitution};
    for (int i = 0; i < chain->count; i++) {
        double length = (i <= end) * chain->links[i].length;
        rows.speed[i] = i;
        rows.response[0][i] = rows.direction[0][i] = length * sin(state[i]);
        rows.response[1][i] = rows.direction[1][i] = length * cos(state[i]);
    }
    divide_by_mass(chain, state, rows.response[0]);
    divide_by_mass(chain, state, rows.response[1]);
    return rows;
}

Mechanics chain_mechanics(const Chain *chain) {
    return (Mechanics){.world = chain,
                       .positions = chain->count,
                       .speeds = chain->count,
                       .contacts = chain->floor == 0 ? 0 : chain->count,
                       .step = 5e-4,
                       .contact_step = 4e-5,
                       .rates = chain_rates,
                       .gap = chain_gap,
                       .contact = chain_contact};
}

static void write_row(FILE *file, const Chain *chain, const ChainCamera *camera,
                      const double *state, Dice *dice) {
    double ends[MOST_LINKS][4];
    chain_ends(chain, state, ends[0]);
    for (int i = 0; i < chain->count; i++) {
        if (camera->columns == JOINT_ANGLES)
            ends[i][0] = state[i] - (i ? state[i - 1] : 0);
        for (int k = 0; k < 1 << camera->columns; k++)
            fprintf(file, ",%.10f", ends[i][k] + camera->noise * dice_gaussian(dice));
    }
    fputc('\n', file);
}

void record_chain(const Chain *chain, const ChainCamera *camera, const char *path) {
    Mechanics mechanics = chain_mechanics(chain);
    Dice starts = dice_seeded(camera->seed), noise = dice_seeded(camera->seed + 7777);
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fputs("trajectory,t", file);
    for (int i = 0; i < chain->count; i++)
        if (camera->columns == JOINT_ANGLES)
            fprintf(file, ",j%d.angle", i + 1);
        else if (camera->columns == END_POSITIONS)
            fprintf(file, ",%1$c.x,%1$c.y", 'a' + i);
        else
            fprintf(file, ",%1$c.x,%1$c.y,%1$c.vx,%1$c.vy", 'a' + i);
    fputc('\n', file);
    for (int run = 0; run < camera->runs; run++) {
        double state[2 * MOST_LINKS];
        do
            for (int i = 0; i < chain->count; i++) {
                double size = dice_uniform(&starts, camera->swing[0], camera->swing[1]);
                state[i] =
                    copysign(size, i && camera->one_side ? state[0] : dice_uniform(&starts, -1, 1));
                state[chain->count + i] = camera->start_rate * dice_gaussian(&starts);
            }
        while (reference_overlaps(&mechanics, state));
        for (int row = 0; row <= (int)lround(camera->duration * camera->rate); row++) {
            fprintf(file, "%d,%.6f", run, row / camera->rate);
            write_row(file, chain, camera, state, &noise);
            reference_advance(&mechanics, state, 1 / camera->rate);
        }
    }
    fclose(file);
}
