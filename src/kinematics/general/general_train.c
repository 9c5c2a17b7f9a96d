
#include "kinematics/general/general.h"
#include "kinematics/general/lessons.h"
#include "kinematics/generator.h"

enum { VIEWINGS_AT_ONCE = 256, ROUND_STEPS = 100, VIEWINGS_PER_ROUND = 100 };

// Seams of each lesson in one shard.
static const int QUOTAS[LESSON_COUNT] = {
    [LEVEL_COMPONENTS] = 64, [LEVEL_PARTS] = 32, [LEVEL_PATCHES] = 1, [LESSON_GROUPS] = 44};
enum { MOST_SHARD_SEAMS = 2 * (64 + MOST_SEAMS + 1) };

// What one shard draws from: the lessons of its own viewings, which only its rank makes.
typedef struct {
    Lesson *lessons[LESSON_COUNT];
    int counts[LESSON_COUNT];
} Syllabus;

typedef struct {
    Syllabus shards[MOST_SHARDS];
    int shard_count;
    const Ranks *ranks;
    Arena *arenas; // [viewing]
    int viewing_count;
    bool hurried; // some viewings were skipped
} Course;

// Each of a user's objects is viewed several times, with new samples and in other poses.
static int own_viewings(const Corpus *corpus) {
    int count = corpus->object_count;
    int wanted = (int)larger(smaller(48. * count, 1000), corpus->generated_count / 4.);
    return count ? count * (int)larger(4, ceil((double)wanted / count)) : 0;
}

static bool view_object(const Corpus *corpus, uint64_t seed, int viewing, Arena *arena,
                        Lesson *lessons) {
    Arena scratch = {0};
    Random random = random_stream(seed + 1, (uint64_t)viewing);
    int own = own_viewings(corpus), rest = 0;
    Poses poses;
    bool done = true;
    if (viewing < own) {
        poses = corpus->objects[viewing % corpus->object_count];
        rest =
            viewing / corpus->object_count % 4 == 3 ? random_below(&random, poses.frame_count) : 0;
    } else {
        done = generate_object(&(Context){.threads = 1}, &scratch, seed, viewing - own,
                               1 + LESSON_POSES, corpus->categories, &poses, NULL);
    }
    done = done && lessons_make(arena, &scratch, &poses, rest, &random, lessons);
    arena_free(&scratch);
    return done;
}

// It stops early where it would take more than a third of the time.
static bool gather(Context *context, Arena *arena, const Corpus *corpus, double deadline,
                   Course *course) {
    int total = own_viewings(corpus) + corpus->generated_count;
    double stop = wall_seconds() + (deadline - wall_seconds()) / 3;
    course->arenas = ARENA_NEW(arena, Arena, total);
    Lesson *made = ARENA_NEW(arena, Lesson, (size_t)total * LESSON_COUNT);
    bool done = course->arenas && made;
    int shards = course->shard_count;
    for (int k = 0; k < shards * LESSON_COUNT; k++)
        done &= (course->shards[k % shards].lessons[k / shards] =
                     ARENA_TAKE(arena, Lesson, total / shards + 1)) != NULL;
    for (int first = 0; done && first < total; first = course->viewing_count) {
        int end = course->viewing_count = (int)smaller(total, first + VIEWINGS_AT_ONCE);
#pragma omp parallel for schedule(dynamic) reduction(&& : done) num_threads(context_threads(context))
        for (int k = first; k < end; k++)
            if (is_own_rank(course->ranks, ranks_deal(course->ranks, k % shards)) &&
                (k < shards || !is_past(context->stop, stop)))
                done = view_object(corpus, context->seed, k, &course->arenas[k],
                                   &made[k * LESSON_COUNT]) &&
                       done;
        course->hurried = is_past(context->stop, stop);
        context_progress(context, "studying the objects", (double)end / total);
    }
    for (int k = 0; done && k < total * LESSON_COUNT; k++) {
        Syllabus *own = &course->shards[k / LESSON_COUNT % shards];
        if (made[k].count)
            own->lessons[k % LESSON_COUNT][own->counts[k % LESSON_COUNT]++] = made[k];
    }
    course->hurried = ranks_any(course->ranks, course->hurried);
    return done || FAIL_MEMORY(context);
}

typedef struct {
    int count;
    const SeamView *views[MOST_SHARD_SEAMS];
    const Answer *answers[MOST_SHARD_SEAMS];
    int poses[MOST_SHARD_SEAMS];
    float twists[MOST_SHARD_SEAMS][TWIST_NUMBERS];
    KeyRange *ranges;
} Batch;

static void add_lessons(const Syllabus *own, int level, Random *random, Batch *batch) {
    for (int end = batch->count + QUOTAS[level]; own->counts[level] && batch->count < end;) {
        const Lesson *lesson = &own->lessons[level][random_below(random, own->counts[level])];
        KeyRange range = {batch->count, lesson->count};
        int pose = random_below(random, LESSON_POSES);
        for (int k = 0; k < lesson->count; k++, batch->count++) {
            batch->views[batch->count] = &lesson->views[k];
            batch->answers[batch->count] = &lesson->answers[k];
            batch->poses[batch->count] = pose;
            batch->ranges[batch->count] = range;
            memcpy(batch->twists[batch->count], lesson->answers[k].twists[pose],
                   sizeof batch->twists[0]);
        }
    }
}

// The mean loss over two kinds of lesson.
static double teach(const Syllabus *own, int first, int second, Trace *trace, Random *random) {
    Batch batch = {.ranges = ARENA_TAKE(trace->arena, KeyRange, MOST_SHARD_SEAMS)};
    if (!batch.ranges)
        return NAN;
    add_lessons(own, first, random, &batch);
    add_lessons(own, second, random, &batch);
    Tokens tokens = {
        batch.count, batch.views, batch.ranges, batch.twists[0], first != LEVEL_COMPONENTS, random};
    Heads heads;
    if (batch.count == 0 || !transformer_run(trace, &tokens, &heads))
        return batch.count ? NAN : 0;
    Tape tape = {0};
    double loss = 0;
    for (int k = 0; k < batch.count; k++)
        loss += answer_loss(&tape, batch.answers[k], batch.poses[k], random, &heads, k);
    tape_free(&tape);
    return loss / batch.count;
}

static double shard_loss(const void *course, int shard, Trace *trace, Random *random) {
    const Syllabus *own = &((const Course *)course)->shards[shard];
    double loss = teach(own, LEVEL_COMPONENTS, LESSON_GROUPS, trace, random);
    loss += teach(own, LEVEL_PARTS, LEVEL_PATCHES, trace, random);
    trace_pull(trace);
    return loss;
}

bool general_train(Context *context, const Corpus *corpus, const Stint *stint, bool is_fresh,
                   float *network, Schedule *schedule) {
    Arena arena = {0};
    int shards = corpus->generated_count + own_viewings(corpus) < 200 ? 1 : MOST_SHARDS;
    if (shards == 1 && !is_own_rank(context->ranks, 0))
        return true;
    Course course = {.shard_count = shards, .ranks = shards > 1 ? context->ranks : NULL};
    Adam adam = {network,
                 transformer_weights(NULL, NULL),
                 shards,
                 context_threads(context),
                 0.05,
                 shard_loss,
                 .problem = &course,
                 .ranks = course.ranks};
    bool done = gather(context, &arena, corpus, stint->deadline, &course) &&
                (adam_start(&arena, &adam) || FAIL_MEMORY(context));
    // More passes over the same lessons would only learn them by heart.
    int rounds =
        (int)smaller(1 + corpus->object_count / 2., 16) + course.viewing_count / VIEWINGS_PER_ROUND;
    Regime regime = {is_fresh ? 2e-3 : 3e-4, ROUND_STEPS, 40, 0.005, .most_rounds = rounds};
    done = done && schedule_run(context, stint, &regime, &adam, schedule);
    schedule->finished = schedule->finished && !course.hurried;
    adam_free(&adam);
    for (int k = 0; k < course.viewing_count; k++)
        arena_free(&course.arenas[k]);
    arena_free(&arena);
    return done;
}
