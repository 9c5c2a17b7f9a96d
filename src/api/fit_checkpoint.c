#include "api/fit_checkpoint.h"

#include <string.h>
#include <unistd.h>

#include "api/call.h"
#include "format/output_file.h"
#include "format/scene/scene_file.h"
#include "format/scene/scene_pair.h"

static const char ENDING[] = "checkpoint.yaml";

// A disk that is full now may not be when the fit ends.
static void save(Context *context, const Fit *fit, void *listener) {
    FitCheckpoint *checkpoint = listener;
    Context quiet = {0};
    bool saved =
        scene_write_fitted(&quiet, scene_as_read(checkpoint->scene), fit, checkpoint->path);
    if (!saved && !checkpoint->has_failed)
        context_warn(context, "the fit goes on without a checkpoint: %s", quiet.message);
    checkpoint->has_failed = !saved;
}

// The next number after `id` that a scene writes as {fit: ...}; number_count when there is none.
static NumberId next_fitted(const Scene *scene, NumberId id) {
    while (++id < scene->number_count && (!scene->numbers[id].free || scene->numbers[id].weight))
        continue;
    return id;
}

static bool learns_the_same(const Scene *a, const Scene *b) {
    NumberId i = next_fitted(a, 0), k = next_fitted(b, 0);
    for (; i < a->number_count && k < b->number_count; i = next_fitted(a, i), k = next_fitted(b, k))
        if (strcmp(a->numbers[i].name, b->numbers[k].name) != 0 ||
            !a->numbers[i].per != !b->numbers[k].per)
            return false;
    bool same = i == a->number_count && k == b->number_count &&
                a->weight_count == b->weight_count &&
                a->weight_block_count == b->weight_block_count;
    for (int w = 0; same && w < a->weight_block_count; w++)
        same = strcmp(a->weight_blocks[w].name, b->weight_blocks[w].name) == 0 &&
               strcmp(a->weight_blocks[w].signature, b->weight_blocks[w].signature) == 0;
    return same;
}

// Only what is learned is taken, so that any other edit of the scene holds.
static bool take_values(Context *context, const Scene *earlier, FitCheckpoint *checkpoint) {
    const Scene *scene = checkpoint->scene->scene;
    int most = earlier->number_count;
    for (NumberId id = 1; id < earlier->number_count; id++)
        most += earlier->numbers[id].group_value_count;
    Fit fit = {.values = ARENA_TAKE(&checkpoint->arena, FittedValue, most),
               .weights = scene->weight_count ? earlier->weights : NULL};
    if (!fit.values)
        return FAIL_MEMORY(context);
    for (NumberId id = next_fitted(scene, 0), from = 0; id < scene->number_count;
         id = next_fitted(scene, id)) {
        from = next_fitted(earlier, from);
        const Number *own = &scene->numbers[id], *old = &earlier->numbers[from];
        for (int k = -1; k < old->group_value_count; k++) {
            GroupValue taken = k < 0 ? (GroupValue){NULL, old->value} : old->group_values[k];
            fit.values[fit.value_count++] =
                (FittedValue){.number = id,
                              .group = taken.group,
                              .value = clamp(taken.value, own->min, own->max)};
        }
    }
    return scene_make_fitted(context, checkpoint->scene, &fit, &checkpoint->resumed);
}

// A fit that was cut short has written its output, and removed its checkpoint.
static bool resume(Context *context, const char *output, FitCheckpoint *checkpoint) {
    const char *path = access(checkpoint->path, F_OK) == 0 ? checkpoint->path : output;
    if (access(path, F_OK) != 0) {
        context_warn(context, "there is no %s or %s to resume from, so the fit starts anew",
                     checkpoint->path, output);
        return true;
    }
    Context quiet = {0};
    Scene *earlier = scene_read(&quiet, path);
    bool done = true;
    if (earlier && learns_the_same(earlier, checkpoint->scene->scene))
        done = take_values(context, earlier, checkpoint);
    else if (quiet.status == STATUS_FAILED)
        done = FAIL_RUN(context, "%s", quiet.message);
    else
        context_warn(context, "%s is damaged or learns other things, so the fit starts anew", path);
    scene_free(earlier);
    return done;
}

bool fit_checkpoint_start(Context *context, const vv_scene *scene, const vv_fit_options *options,
                          FitCheckpoint *checkpoint, FitOptions *inner) {
    checkpoint->scene = scene;
    if (!options->output || output_is_stream(options->output))
        return !options->resume ||
               FAIL_INPUT(context, "a fit resumes from beside its output; name that file too");
    checkpoint->path = scene_sibling(&checkpoint->arena, options->output, ENDING);
    if (!checkpoint->path)
        return FAIL_MEMORY(context);
    bool is_input = is_same_file(checkpoint->path, scene->scene->path);
    inner->save = is_input ? NULL : save;
    inner->listener = checkpoint;
    inner->checkpoint_interval = CHECKPOINT_INTERVAL;
    if (!options->resume && !is_input && access(checkpoint->path, F_OK) == 0)
        context_warn(context,
                     "an earlier fit left %s; this one starts anew, where --resume would "
                     "go on from it",
                     checkpoint->path);
    return !options->resume || resume(context, options->output, checkpoint);
}

void fit_checkpoint_free(FitCheckpoint *checkpoint) {
    vv_scene_free(checkpoint->resumed);
    arena_free(&checkpoint->arena);
}

void fit_checkpoint_remove(const vv_scene *scene, const char *output) {
    Arena arena = {0};
    const char *path = scene_sibling(&arena, output, ENDING);
    if (path && !output_is_stream(output) && !is_same_file(path, scene->scene->path))
        scene_pair_remove(path);
    arena_free(&arena);
}
