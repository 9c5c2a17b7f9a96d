#include "fit/wide_train.h"

#include <stdlib.h>

#include "fit/lesson.h"
#include "net/adam.h"

enum { FEWEST_WIDE_WEIGHTS = 4000, MOST_LESSONS = 1024 };
enum { SHARD_SITES = 96, EPOCHS = 100, FEWEST_STEPS = 400, MOST_STEPS = 3000 };
static const double RATE = 0.05; // times the inverse root of the width, as the weights' size is

typedef struct {
    const Shooting *shooting;
    int index; // of the network
    Packed packed;
    Lesson *lessons;
    int count;
} Course;

bool is_wide_potential(const Scene *scene, int network) {
    for (int k = 0; k < scene->learned_count; k++)
        if (scene->learned[k].networks[NET_POTENTIAL] == network)
            return scene->networks[network].size.depth &&
                   network_weight_count(&scene->networks[network]) >= FEWEST_WIDE_WEIGHTS;
    return false;
}

static void lesson_job(Worker *worker, int item, void *shared) {
    const Course *course = shared;
    const Shooting *shooting = course->shooting;
    const Window *source = &shooting->windows[(long)item * shooting->count / course->count];
    if (!source->run->held_out)
        lesson_create(worker, shooting->estimate, source, course->index, &course->lessons[item]);
}

static double shard_loss(const void *problem, int shard, Trace *trace, Random *random) {
    (void)shard;
    const Course *course = problem;
    const Lesson *drawn[SHARD_SITES];
    int count = 0;
    for (int sites = 0; sites < SHARD_SITES; sites += drawn[count++]->sites)
        drawn[count] = &course->lessons[random_below(random, course->count)];
    return lessons_pull(trace->arena, &course->packed, drawn, count, trace->slopes);
}

// Leaves out the windows that gave no lesson, and returns the sites of the rest.
static double keep_made_lessons(Course *course) {
    int kept = 0;
    double sites = 0;
    for (int k = 0; k < course->count; k++)
        if (course->lessons[k].map) {
            sites += course->lessons[k].sites;
            course->lessons[kept++] = course->lessons[k];
        }
    course->count = kept;
    return sites;
}

static bool run_adam(Course *course, double sites, double end, bool *hurried) {
    const Context *context = course->shooting->context;
    Packed *packed = &course->packed;
    double *weights = course->shooting->estimate->unknowns->weights;
    Adam adam = {packed->weights,          packed->count,      MOST_SHARDS,
                 context_threads(context), .loss = shard_loss, course,
                 .ranks = context->ranks};
    Random random = random_stream(context->seed, (uint64_t)course->index);
    double steps = clamp(EPOCHS * sites / (MOST_SHARDS * SHARD_SITES), FEWEST_STEPS, MOST_STEPS);
    double rate = RATE / sqrt(packed->network->size.width), start = wall_seconds();
    bool ready = adam_start(course->shooting->arena, &adam);
    packed_load(packed, weights);
    for (int step = 0; ready; step++) {
        double spent = is_past(context->stop, end) ? 1 : (wall_seconds() - start) / (end - start);
        double progress = larger(step / steps, ranks_largest(context->ranks, spent));
        *hurried |= progress >= 1 && step < steps;
        if (!(progress < 1) || isnan(adam_step(&adam, rate * (1 - progress), &random)))
            break;
        packed_refresh(packed);
    }
    packed_store(packed, packed->weights, weights);
    adam_free(&adam);
    return ready;
}

bool train_wide_potential(Shooting *shooting, int network, double end, bool *hurried) {
    Arena *arena = shooting->arena;
    ArenaMark mark = arena_mark(arena);
    Course course = {shooting, network, .count = (int)smaller(shooting->count, MOST_LESSONS)};
    course.lessons = ARENA_NEW(arena, Lesson, course.count);
    if (!course.lessons ||
        !packed_create(arena, &shooting->estimate->data->scene->networks[network], best_panel(),
                       &course.packed))
        return shooting_lacks_memory(shooting);
    shooting_run(shooting, course.count, lesson_job, &course);
    double sites = keep_made_lessons(&course);
    if (!shooting->interrupted && course.count && !run_adam(&course, sites, end, hurried))
        shooting_lacks_memory(shooting);
    for (int k = 0; k < course.count; k++)
        free(course.lessons[k].map);
    arena_release(arena, mark);
    return !shooting->interrupted;
}
