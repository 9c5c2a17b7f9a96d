#include "fit/checkpoints.h"

enum { WORK_TO_SAVING = 20 }; // at least, in time

static void save(Context *context, const Scene *scene, const Checkpoints *checkpoints, Fit *fit) {
    const Unknowns *unknowns = checkpoints->unknowns;
    fit->values = ARENA_TAKE(&fit->arena, FittedValue, unknowns->count);
    fit->weights = arena_copy(&fit->arena, unknowns->weights, scene->weight_count,
                              scene->weight_count, sizeof(double));
    if (!fit->values || !fit->weights)
        return;
    for (int i = 0; i < unknowns->count; i++) {
        const Unknown *unknown = &unknowns->items[i];
        if (scene->numbers[unknown->number].weight)
            fit->weights[scene->numbers[unknown->number].weight] = unknowns->coordinates[i];
        else
            fit->values[fit->value_count++] =
                (FittedValue){.number = unknown->number,
                              .group = unknown->group,
                              .value = unknown_value(unknown, unknowns->coordinates[i])};
    }
    fit->weights = scene->weight_count ? fit->weights : NULL;
    checkpoints->options->save(context, fit, checkpoints->options->listener);
}

void checkpoint_if_due(const Shooting *shooting) {
    const Estimate *estimate = shooting->estimate;
    Checkpoints *checkpoints = estimate->checkpoints;
    double before = wall_seconds();
    if (!checkpoints || before < checkpoints->due || shooting->interrupted ||
        estimate->unknowns != checkpoints->unknowns)
        return;
    Fit fit = {0};
    save(shooting->context, estimate->data->scene, checkpoints, &fit);
    arena_free(&fit.arena);
    checkpoints->due = before + larger(checkpoints->options->checkpoint_interval,
                                       WORK_TO_SAVING * (wall_seconds() - before));
}
