// A material's network has too many weights to push forwards through a soft body's run, and the run
// too many numbers to pull back one by one. So it is trained on gradients, a few windows at a time.
#include "fit/soft_fit.h"

#include "fit/checkpoints.h"
#include "fit/errand.h"
#include "fit/history_notes.h"
#include "math/dense.h"
#include "math/statistics.h"
#include "model/soft/material.h"

enum { BATCH = 6, EPOCHS = 160, MOST_STEPS = 1200, CHECKS = 12, SHORTEST_REACH = 6 };
static const double RATE = 0.01, MOMENTUM = 0.9, MEMORY = 0.99;

// Times the batch's median. A chaotic window's gradient is huge, and true over no distance.
static const double LONGEST_GRADIENT = 1.5;

typedef struct {
    Shooting *shooting;
    Unknowns *unknowns;
    const int *calm_rows;
    int taught, weight_count;
    int *order, next; // a shuffle of the taught windows
    Random random;
    Window batch[BATCH];
    double *gradients; // [BATCH][weight]
    double *moments;   // [2][weight]
    double *best;      // the weights, then the unknowns' coordinates
    double least;      // their cost
} Trainer;

static int draw_window(Trainer *trainer) {
    int place = trainer->next++ % trainer->taught;
    int other = place + random_below(&trainer->random, trainer->taught - place),
        drawn = trainer->order[other];
    trainer->order[other] = trainer->order[place];
    return trainer->order[place] = drawn;
}

// Windows end ever further from their first contact as training goes on.
static void draw_batch(Trainer *trainer, double progress) {
    for (Window *window = trainer->batch; window < trainer->batch + BATCH; window++) {
        int w = draw_window(trainer);
        *window = trainer->shooting->windows[w];
        double most = larger(window->count - trainer->calm_rows[w], SHORTEST_REACH);
        double reach =
            SHORTEST_REACH *
            pow(most / SHORTEST_REACH, random_uniform(&trainer->random, 0.3, 0.8) + progress / 2);
        window->count = (int)smaller(window->count, trainer->calm_rows[w] + reach);
    }
}

static void gradient_job(Worker *worker, int item, void *shared) {
    const Trainer *trainer = shared;
    double *gradient = &trainer->gradients[(ptrdiff_t)item * trainer->weight_count];
    if (!window_gradient(worker, trainer->shooting->estimate, &trainer->batch[item], gradient))
        memset(gradient, 0, (size_t)trainer->weight_count * sizeof(double));
}

// Into the first.
static void sum_gradients(const Trainer *trainer) {
    ptrdiff_t n = trainer->weight_count;
    double lengths[BATCH], sorted[BATCH];
    for (int k = 0; k < BATCH; k++)
        sorted[k] = lengths[k] =
            sqrt(dense_dot(&trainer->gradients[k * n], &trainer->gradients[k * n], (int)n));
    double longest = LONGEST_GRADIENT * quantile(sorted, BATCH, 0.5);
    for (int k = 0; k < BATCH; k++)
        for (int i = 0; i < n; i++)
            trainer->gradients[i] =
                (k ? trainer->gradients[i] : 0) +
                trainer->gradients[k * n + i] * (lengths[k] > longest ? longest / lengths[k] : 1);
}

void take_adam_step(int count, const double *gradient, int step, double rate, double *moments,
                    double *weights) {
    double *mean = moments, *square = moments + count;
    double mean_share = 1 - pow(MOMENTUM, step + 1), square_share = 1 - pow(MEMORY, step + 1);
    for (int i = 0; i < count; i++) {
        mean[i] += (1 - MOMENTUM) * (gradient[i] - mean[i]);
        square[i] += (1 - MEMORY) * (gradient[i] * gradient[i] - square[i]);
        if (square[i] > 0)
            weights[i] -= rate * mean[i] / mean_share / sqrt(square[i] / square_share);
    }
}

// A material's constants are unknowns, and stand among its weights only while they move here.
static void move_weights(const Trainer *trainer, int step, double progress) {
    const Unknowns *unknowns = trainer->unknowns;
    const Number *numbers = trainer->shooting->estimate->data->scene->numbers;
    double rate = RATE * smaller((step + 1) / 10.0, pow(cos(M_PI / 2 * progress), 2));
    for (int k = 0; k < unknowns->count; k++)
        if (numbers[unknowns->items[k].number].weight)
            unknowns->weights[numbers[unknowns->items[k].number].weight] = unknowns->coordinates[k];
    take_adam_step(trainer->weight_count, trainer->gradients, step, rate, trainer->moments,
                   unknowns->weights);
    for (int k = 0; k < unknowns->count; k++)
        if (numbers[unknowns->items[k].number].weight)
            unknowns->coordinates[k] =
                clamp(unknowns->weights[numbers[unknowns->items[k].number].weight],
                      unknowns->items[k].low, unknowns->items[k].high);
}

static void copy_best(const Trainer *trainer, bool back) {
    double *parts[2] = {trainer->unknowns->weights, trainer->unknowns->coordinates};
    size_t counts[2] = {(size_t)trainer->weight_count, (size_t)trainer->unknowns->count};
    for (int k = 0; k < 2; k++) {
        double *kept = trainer->best + k * counts[0];
        memcpy(back ? parts[k] : kept, back ? kept : parts[k], counts[k] * sizeof(double));
    }
}

// By the mean logarithm of every window's cost, held out or not, since a few chaotic ones would
// otherwise decide. Later weights have seen more, so they stand unless they are clearly worse.
static void keep_if_best(Trainer *trainer) {
    Shooting *shooting = trainer->shooting;
    shooting_survey(shooting);
    history_note_loss(shooting);
    double cost = shooting->interrupted ? INFINITY : 0;
    for (int w = 0; w < shooting->count; w++)
        cost += log(1 + smaller(shooting->windows[w].cost, 1e15)) / shooting->count;
    if (cost < trainer->least + 0.05) {
        trainer->least = smaller(cost, trainer->least);
        copy_best(trainer, false);
        checkpoint_if_due(shooting);
    }
}

static bool trainer_create(Trainer *trainer) {
    Shooting *shooting = trainer->shooting;
    size_t n = (size_t)trainer->weight_count;
    trainer->order = ARENA_TAKE(shooting->arena, int, shooting->count);
    trainer->gradients =
        ARENA_NEW(shooting->arena, double, (BATCH + 3) * n + (size_t)trainer->unknowns->count);
    if (!trainer->order || !trainer->gradients)
        return shooting_lacks_memory(shooting);
    trainer->moments = trainer->gradients + BATCH * n;
    trainer->best = trainer->moments + 2 * n;
    for (; trainer->taught < shooting->count && !shooting->windows[trainer->taught].run->held_out;
         trainer->taught++)
        trainer->order[trainer->taught] = trainer->taught;
    copy_best(trainer, false);
    return trainer->taught > 0;
}

bool train_materials(Shooting *shooting, Unknowns *unknowns, const int *calm_rows, double end) {
    Trainer trainer = {shooting,
                       unknowns,
                       calm_rows,
                       .weight_count = shooting->estimate->data->scene->weight_count,
                       .random = random_stream(shooting->context->seed, 1),
                       .least = INFINITY};
    if (!trainer_create(&trainer))
        return false;
    keep_if_best(&trainer);
    double steps = clamp(EPOCHS * trainer.taught / (double)BATCH, MOST_STEPS / 4.0, MOST_STEPS),
           start = wall_seconds(), progress = 0;
    int step = 0;
    while (progress < 1 && !shooting->interrupted) {
        context_progress(shooting->context, "training materials", 0.3 + 0.6 * progress);
        draw_batch(&trainer, progress);
        if (!shooting_spread(
                shooting, &(Errand){gradient_job, &trainer, BATCH, PLACES(trainer.batch, 1),
                                    .keeps_windows = true,
                                    .results = {PLACES(trainer.gradients, trainer.weight_count)}}))
            break;
        sum_gradients(&trainer);
        move_weights(&trainer, step++, progress);
        double spent = (wall_seconds() - start) / (0.95 * (end - start));
        double next = larger(step / steps, ranks_largest(shooting->context->ranks, spent));
        if (floor(CHECKS * next) > floor(CHECKS * progress))
            keep_if_best(&trainer);
        progress = next;
    }
    copy_best(&trainer, true);
    return step < steps;
}
