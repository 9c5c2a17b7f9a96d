// First the transformers learn from every object. Then, where there are few, each is learned for
// itself.
#include "kinematics/train.h"

#include "kinematics/extent.h"
#include "kinematics/general/transformer.h"
#include "kinematics/known/known.h"

enum { MOST_KNOWN_FRAMES = 4000 };

typedef struct {
    Context *context;
    const Training *training;
    Kinematics *model;
    Corpus corpus;
    Arena scratch;
    double deadline, saved;
} Trainer;

static void *copy_into(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_take(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

#define COPY(arena, items, count) copy_into(arena, items, (size_t)(count), sizeof *(items))

static size_t total_points(const Poses *poses) {
    return (size_t)poses->frame_count * (size_t)poses->point_count;
}

static bool check_object(Context *context, const Poses *poses) {
    if (!kinematics_check_mesh(context, poses))
        return false;
    double least = 1e-5 * extent_of(poses->points, poses->point_count).radius;
    for (size_t i = (size_t)poses->point_count; i < total_points(poses); i++)
        if (vec3_length(vec3_sub(poses->points[i], poses->points[i % poses->point_count])) > least)
            return true;
    return FAIL_INPUT(context,
                      "%s has only one shape, so there is no motion to learn; give poses "
                      "that differ",
                      poses->name);
}

static bool is_same_mesh(const Poses *a, const Poses *b) {
    return a->point_count == b->point_count && a->face_count == b->face_count &&
           memcmp(a->points, b->points, (size_t)a->point_count * sizeof(Vec3)) == 0 &&
           (!a->face_count ||
            memcmp(a->faces, b->faces, (size_t)a->face_count * sizeof *a->faces) == 0);
}

// Files with the same rest shape are poses of one object.
static bool gather_objects(Trainer *trainer) {
    const Corpus *given = &trainer->training->corpus;
    Poses *objects = ARENA_TAKE(&trainer->scratch, Poses, given->object_count);
    int count = 0;
    for (int k = 0; objects && k < given->object_count; k++) {
        const Poses *poses = &given->objects[k];
        Poses *own = objects;
        while (own < objects + count && !is_same_mesh(own, poses))
            own++;
        if (own == objects + count) {
            objects[count++] = *poses;
            continue;
        }
        Vec3 *points = ARENA_TAKE(&trainer->scratch, Vec3, total_points(own) + total_points(poses));
        if (!points)
            return FAIL_MEMORY(trainer->context);
        memcpy(points, own->points, total_points(own) * sizeof *points);
        memcpy(points + total_points(own), poses->points, total_points(poses) * sizeof *points);
        own->points = points;
        own->frame_count += poses->frame_count;
    }
    trainer->corpus = (Corpus){objects, count, given->generated_count, given->categories};
    for (int k = 0; k < count; k++)
        if (!check_object(trainer->context, &objects[k]))
            return false;
    return objects || FAIL_MEMORY(trainer->context);
}

static double mark_of(const Trainer *trainer) {
    const Corpus *corpus = &trainer->corpus;
    const Kinematics *start = trainer->training->start;
    double settings[] = {trainer->training->modes, corpus->generated_count, corpus->categories,
                         start ? start->data_mark : -1};
    uint64_t hash = hash_numbers(trainer->context->seed, settings, 4);
    for (const Poses *own = corpus->objects; own < corpus->objects + corpus->object_count; own++)
        for (size_t frame = 0; frame < (size_t)own->frame_count; frame++)
            hash =
                hash_numbers(hash, &own->points[frame * own->point_count].x, 3 * own->point_count);
    return (double)(random_bits(&(Random){hash}) >> 12);
}

static bool copy_mesh(Arena *arena, const Poses *from, Poses *to) {
    *to = (Poses){"",
                  COPY(arena, from->points, from->point_count),
                  COPY(arena, from->faces, from->face_count),
                  1,
                  from->point_count,
                  from->face_count};
    return to->points && to->faces;
}

static bool copy_known(Arena *arena, const KnownMesh *from, KnownMesh *to) {
    *to = *from;
    to->weights = COPY(arena, from->weights, from->mesh.point_count * from->handle_count);
    to->maps =
        COPY(arena, from->maps, (1 + from->component_count) * from->handle_count * MAP_NUMBERS);
    to->spreads = COPY(arena, from->spreads, from->component_count);
    to->network = COPY(arena, from->network, autoencoder_size(from->modes, from->component_count));
    to->codes = COPY(arena, from->codes, from->code_count * from->modes);
    return copy_mesh(arena, &from->mesh, &to->mesh) && to->weights && to->maps && to->spreads &&
           to->network && to->codes;
}

static bool start_model(Trainer *trainer, bool *resumed) {
    const Training *training = trainer->training;
    Kinematics *model = trainer->model;
    model->modes = training->modes;
    model->data_mark = mark_of(trainer);
    const Kinematics *from = training->checkpoint;
    *resumed = from && from->data_mark == model->data_mark;
    from = *resumed ? from : training->start;
    int size = transformer_weights(NULL, NULL);
    Random random = random_stream(trainer->context->seed, UINT64_MAX);
    model->network =
        from ? COPY(&model->arena, from->network, size) : ARENA_TAKE(&model->arena, float, size);
    bool done = size && model->network && (from || transformer_weights(model->network, &random));
    if (*resumed) {
        model->schedule = from->schedule;
        for (int k = 0; k < from->known_count; k++)
            done = done &&
                   copy_known(&model->arena, &from->known[k], &model->known[model->known_count++]);
    }
    return done || FAIL_MEMORY(trainer->context);
}

static bool on_round(void *listener) {
    Trainer *trainer = listener;
    const Training *training = trainer->training;
    if (!training->save || wall_seconds() - trainer->saved < training->checkpoint_interval)
        return true;
    double before = wall_seconds();
    bool saved = training->save(trainer->context, trainer->model, training->listener);
    trainer->saved = before + 20 * (wall_seconds() - before); // a large model is saved less often
    return saved;
}

// For a stage that gets this share of the time that is left.
static Stint stint_of(Trainer *trainer, const char *stage, double share) {
    double now = wall_seconds();
    return (Stint){now + share * (trainer->deadline - now), stage, on_round, trainer};
}

// Time grows as the square of the frames, so a long series is thinned.
static bool thin_frames(Arena *arena, Poses *poses) {
    size_t count = (size_t)poses->point_count;
    if (poses->frame_count <= MOST_KNOWN_FRAMES)
        return true;
    Vec3 *points = ARENA_TAKE(arena, Vec3, count * MOST_KNOWN_FRAMES);
    for (size_t k = 0; points && k < MOST_KNOWN_FRAMES; k++)
        memcpy(&points[k * count],
               &poses->points[k * (size_t)poses->frame_count / MOST_KNOWN_FRAMES * count],
               count * sizeof *points);
    poses->frame_count = MOST_KNOWN_FRAMES;
    return (poses->points = points);
}

static bool start_known(Trainer *trainer, const Poses *poses, const Components *components,
                        double deadline) {
    Kinematics *model = trainer->model;
    KnownMesh *known = &model->known[model->known_count++];
    *known = (KnownMesh){.modes = model->modes,
                         .component_count = components->count,
                         .spreads = COPY(&model->arena, components->spreads, components->count)};
    return known->spreads && copy_mesh(&model->arena, poses, &known->mesh) &&
           skin_fit(&model->arena, components, trainer->context->stop, deadline, known);
}

static bool learn_object(Trainer *trainer, int index) {
    Context *context = trainer->context;
    Kinematics *model = trainer->model;
    KnownMesh *known = &model->known[index];
    bool is_new = index == model->known_count;
    if (!is_new && known->schedule.finished)
        return true;
    Poses poses = trainer->corpus.objects[index];
    double share = 1. / (trainer->corpus.object_count - index);
    Stint stint = stint_of(trainer, "learning the object", share);
    Components components;
    Arena arena = {0};
    bool done = (thin_frames(&arena, &poses) && components_find(&arena, &poses, &components)) ||
                FAIL_MEMORY(context);
    if (done && components.count == 0)
        done = FAIL_INPUT(context, "%s hardly moves; give poses that differ more", poses.name);
    if (done && is_new)
        done =
            start_known(trainer, &poses, &components, stint_of(trainer, "", share / 3).deadline) ||
            FAIL_MEMORY(context);
    if (done && (known->component_count != components.count ||
                 (!is_new && known->code_count != components.frame_count)))
        done = FAIL_INPUT(context, "the checkpoint does not suit %s; remove it", poses.name);
    done = done && autoencoder_train(context, &model->arena, &components, &stint, known);
    arena_free(&arena);
    return done;
}

static bool train(Trainer *trainer, TrainingReport *report) {
    if (!gather_objects(trainer) || !start_model(trainer, &report->resumed))
        return false;
    Kinematics *model = trainer->model;
    const Ranks *ranks = trainer->context->ranks; // the first may have resumed
    ranks_follow_first(ranks, model->network,
                       (size_t)transformer_weights(NULL, NULL) * sizeof(float));
    ranks_follow_first(ranks, &model->schedule, sizeof model->schedule);
    int count = report->object_count = trainer->corpus.object_count;
    int known_count = count <= MOST_KNOWN_MESHES ? count : 0;
    report->object_count += trainer->corpus.generated_count;
    double share = known_count == 0 ? 1 : trainer->corpus.generated_count ? 0.7 : 0.2;
    Stint stint = stint_of(trainer, "training the transformers", share);
    if (!model->schedule.finished &&
        !general_train(trainer->context, &trainer->corpus, &stint, !trainer->training->start,
                       model->network, &model->schedule))
        return false;
    report->cut_short = !model->schedule.finished;
    for (int k = 0; k < known_count && is_own_rank(ranks, 0); k++) {
        if (!learn_object(trainer, k))
            return false;
        report->cut_short |= !model->known[k].schedule.finished;
    }
    return true;
}

Kinematics *kinematics_train(Context *context, const Training *training, TrainingReport *report) {
    double now = wall_seconds();
    Trainer trainer = {context, training, kinematics_new(context, "that was trained"),
                       .deadline = deadline_after(now, training->time_limit), .saved = now};
    bool done = trainer.model && train(&trainer, report);
    arena_free(&trainer.scratch);
    if (!done)
        kinematics_free(trainer.model);
    return done ? trainer.model : NULL;
}
