// What a Model keeps for its scene's networks, and the watch on their trained ranges.
#include "model/losses.h"
#include "model/soft/material.h"

// Of a range's width: a network holds a little beyond its data.
static const double RANGE_MARGIN = 0.1;

static int constant_count(const Scene *scene, const Learned *learned) {
    int index = learned->networks[NET_CONSTANTS];
    return index < 0 ? 0 : scene->networks[index].outputs;
}

bool learned_create_models(Arena *arena, Model *model) {
    const Scene *scene = model->scene;
    model->weights = scene->weights;
    model->passes = ARENA_NEW(arena, Pass, scene->network_count);
    model->learned = ARENA_NEW(arena, LearnedModel, scene->learned_count);
    if (!model->passes || !model->learned)
        return false;
    for (int k = 0; k < scene->network_count; k++)
        if (!pass_create(arena, &scene->networks[k], k, &model->passes[k]))
            return false;
    for (int k = 0; k < scene->learned_count; k++) {
        const Learned *learned = &scene->learned[k];
        LearnedModel *own = &model->learned[k];
        *own = (LearnedModel){ARENA_NEW(arena, Coordinate, learned->places.count),
                              ARENA_NEW(arena, Coordinate, learned->rates.count),
                              ARENA_NEW(arena, Real, constant_count(scene, learned))};
        if (!own->places || !own->rates || !own->constants)
            return false;
    }
    return true;
}

void learned_evaluate_models(Tape *tape, const Model *model) {
    const Scene *scene = model->scene;
    for (int k = 0; k < scene->network_count; k++)
        pass_use_weights(&model->passes[k], model->weights);
    for (int k = 0; k < scene->learned_count; k++) {
        const Learned *learned = &scene->learned[k];
        if (constant_count(scene, learned))
            losses_set_constants(
                tape, learned->rates.count,
                pass_answer(tape, learned_pass(model, learned, NET_CONSTANTS), NULL, false),
                model->learned[k].constants);
    }
}

static Stray find_stray_among(const Model *model, const Learned *learned,
                              const Quantities *quantities, const Coordinate *coordinates) {
    const Scale *scales = quantity_scales(quantities, model->weights);
    for (int k = 0; k < quantities->count; k++) {
        const Scale *scale = &scales[k];
        double value = coordinates[k].value.value, middle = (scale->low + scale->high) / 2;
        double distance = value - scale->center - middle;
        if (quantities == &learned->places && quantities->kinds[k] == INPUT_ANGLE)
            distance = remainder(distance, 2 * M_PI);
        double width = scale->high - scale->low;
        if (fabs(distance) > width / 2 + RANGE_MARGIN * larger(width, scale->spread))
            return (Stray){learned,
                           quantities->names[k],
                           value,
                           scale->center + scale->low,
                           scale->center + scale->high,
                           0};
    }
    return (Stray){0};
}

Stray find_stray(const Model *model, const Frame *frames) {
    Stray stray = {0};
    for (int k = 0; !stray.learned && k < model->scene->learned_count; k++) {
        const Learned *learned = &model->scene->learned[k];
        if (learned_gauge(learned, model->weights)->stage == STAGE_UNTRAINED)
            continue;
        learned_observe(NULL, model, learned, frames);
        stray = find_stray_among(model, learned, &learned->places, model->learned[k].places);
        if (!stray.learned)
            stray = find_stray_among(model, learned, &learned->rates, model->learned[k].rates);
    }
    return stray;
}

void warn_of_stray(Context *context, const Scene *scene, Stray stray, const char *label) {
    if (stray.learned)
        context_warn(context,
                     "%s:%d: at t = %.6g s%s%s, %s is %.4g, outside the range that %s was trained "
                     "on, %.4g to %.4g; the motion from there on may be wrong",
                     scene->path, stray.learned->line, stray.time, label ? " of trajectory " : "",
                     label ? label : "", stray.name, stray.value, stray.learned->name, stray.low,
                     stray.high);
}

void warn_of_untrained(Context *context, const Scene *scene) {
    for (int k = 0; k < scene->learned_count; k++)
        if (learned_gauge(&scene->learned[k], scene->weights)->stage == STAGE_UNTRAINED)
            context_warn(context,
                         "%s:%d: %s is not trained, so it exerts no force; run `fit` first",
                         scene->path, scene->learned[k].line, scene->learned[k].name);
    for (const SceneMaterial *own = scene->materials;
         own < scene->materials + scene->material_count; own++)
        if (own->kind->is_learned && !material_gauge(own, scene->weights)->is_trained)
            context_warn(
                context,
                "%s:%d: materials.%s is not trained, so it is only a guess; run `fit` first",
                scene->path, own->line, own->name);
}
