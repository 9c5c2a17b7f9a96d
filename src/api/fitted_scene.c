// A scene with a fit's values, as vv_fit_write would write it, made without a file.
#include <string.h>

#include "api/handles.h"
#include "model/numbers.h"

// Groups that the fit did not see keep their values.
static bool set_group(Arena *arena, Number *number, const FittedValue *fitted) {
    int at = 0;
    while (at < number->group_value_count &&
           strcmp(number->group_values[at].group, fitted->group) != 0)
        at++;
    number->group_value_count += at == number->group_value_count;
    number->group_values[at] =
        (GroupValue){arena_format(arena, "%s", fitted->group), fitted->value};
    return number->group_values[at].group;
}

// The mean of the determined groups becomes the guess for groups not yet seen.
static bool learn_groups(Arena *arena, Number *number, NumberId id, const Fit *fit) {
    GroupValue *groups =
        ARENA_TAKE(arena, GroupValue, number->group_value_count + fit->value_count);
    if (!groups)
        return false;
    for (int i = 0; i < number->group_value_count; i++)
        groups[i] = number->group_values[i];
    number->group_values = groups;
    double sum = 0, determined = 0;
    for (int i = 0; i < fit->value_count; i++) {
        const FittedValue *fitted = &fit->values[i];
        if (fitted->number != id || !fitted->group)
            continue;
        if (!set_group(arena, number, fitted))
            return false;
        sum += fitted->determined ? fitted->value : 0;
        determined += fitted->determined;
    }
    if (determined > 0)
        number->value = sum / determined;
    return true;
}

static bool learn_numbers(Scene *scene, const Fit *fit) {
    Number *numbers = ARENA_TAKE(&scene->arena, Number, scene->number_count);
    if (!numbers)
        return false;
    scene->numbers = memcpy(numbers, scene->numbers, scene->number_count * sizeof *numbers);
    for (int i = 0; i < fit->value_count; i++)
        if (!fit->values[i].group)
            numbers[fit->values[i].number].value = fit->values[i].value;
    for (NumberId id = 1; id < scene->number_count; id++)
        if (numbers[id].per && !learn_groups(&scene->arena, &numbers[id], id, fit))
            return false;
    return true;
}

static bool learn_weights(Scene *scene, const Fit *fit) {
    if (!fit->weights)
        return true;
    scene->weights = ARENA_TAKE(&scene->arena, double, scene->weight_count);
    if (!scene->weights)
        return false;
    memcpy(scene->weights, fit->weights, (size_t)scene->weight_count * sizeof(double));
    numbers_take_weights(scene);
    return true;
}

static bool learn_ensemble(Scene *scene, const Fit *fit) {
    for (int k = 0; fit->variants && k < scene->variants.number_count; k++)
        scene->numbers[scene->variants.numbers[k]].value = 0;
    if ((fit->variants && !variants_copy(&scene->arena, fit->variants, &scene->variants)) ||
        (fit->scatter && !scatter_copy(&scene->arena, fit->scatter, &scene->scatter)))
        return false;
    numbers_take_variants(scene);
    return true;
}

bool scene_make_fitted(Context *context, const vv_scene *source, const Fit *fit,
                       vv_scene **handle) {
    vv_scene *made = scene_new_handle(source->scene);
    if (!made)
        return FAIL_MEMORY(context);
    made->source = scene_hold(source);
    made->copy = *source->scene;
    made->copy.arena = (Arena){0};
    made->scene = &made->copy;
    if (!learn_numbers(&made->copy, fit) || !learn_weights(&made->copy, fit) ||
        !learn_ensemble(&made->copy, fit)) {
        vv_scene_free(made);
        return FAIL_MEMORY(context);
    }
    *handle = made;
    return true;
}
