#include "fit/unknowns.h"

#include "model/numbers.h"
#include "model/soft/material.h"

static Unknown describe(const Data *data, NumberId id, const char *group, double guess) {
    const Number *number = &data->scene->numbers[id];
    Unknown unknown = {id,
                       group,
                       guess,
                       number->domain == DOMAIN_POSITIVE,
                       number->domain == DOMAIN_ZERO_TO_ONE,
                       number->min,
                       number->max,
                       strcmp(number->unit, "m") == 0 ? data->length : 1,
                       false};
    if (number->weight && *number->unit) // a uniform field, which may well be gravity
        unknown.unit = 10;
    for (int m = 0; !number->weight && m < data->scene->material_count; m++)
        for (int k = 0; k < MOST_MATERIAL_KEYS; k++)
            if (data->scene->materials[m].numbers[k] == id) // a damping of 1 s would be vast
                unknown.unit = larger(fabs(guess), 1e-3);
    if (unknown.logarithmic) {
        unknown.low = number->min > 0 ? log(number->min) : -INFINITY;
        unknown.high = log(number->max);
    }
    return unknown;
}

// The count of unknowns, if there is none for it yet.
static int find_group(const Unknowns *unknowns, int first, const char *group) {
    int k = first;
    while (k < unknowns->count && group && strcmp(unknowns->items[k].group, group) != 0)
        k++;
    return k;
}

static bool add_unknowns(Context *context, Data *data, int free_index, Unknowns *unknowns) {
    NumberId id = unknowns->free_numbers[free_index];
    const Number *number = &data->scene->numbers[id];
    int first = unknowns->count;
    for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
        const char *group =
            number->per ? number_group(context, data->scene, id, run->trajectory->label) : NULL;
        if (number->per && !group)
            return false;
        // Runs of different files never merge, even where their labels are the same.
        bool own = group && strcmp(number->per, "trajectory") == 0;
        if (own &&
            (run_own_value(run, number) || find_group(unknowns, first, group) < unknowns->count))
            group = run->full_label;
        int k = find_group(unknowns, first, group);
        if (own && k < unknowns->count)
            return FAIL_INPUT(
                context,
                "%s: trajectory '%s' is in an earlier file of that name too, and %s:%d fits one "
                "value "
                "for each trajectory; give the files different names, or the runs different labels",
                run->recording->path, run->trajectory->label, data->scene->path, number->line);
        if (k == MOST_UNKNOWNS)
            return FAIL_INPUT(
                context, "%s:%d: a fit learns at most %d numbers; fit fewer trajectories at once",
                data->scene->path, number->line, MOST_UNKNOWNS);
        if (k == unknowns->count)
            unknowns->items[unknowns->count++] = describe(data, id, group, run->numbers[id]);
        run->unknowns[free_index] = k;
    }
    unknowns->grouped |= number->per != NULL;
    return true;
}

bool unknowns_create(Context *context, Arena *arena, Data *data, Unknowns *unknowns) {
    const Scene *scene = data->scene;
    *unknowns = (Unknowns){.items = ARENA_TAKE(arena, Unknown, MOST_UNKNOWNS),
                           .free_numbers = ARENA_TAKE(arena, NumberId, scene->number_count),
                           .coordinates = ARENA_TAKE(arena, double, MOST_UNKNOWNS),
                           .weights = ARENA_TAKE(arena, double, scene->weight_count)};
    if (!unknowns->items || !unknowns->free_numbers || !unknowns->coordinates || !unknowns->weights)
        return FAIL_MEMORY(context);
    for (int k = 0; k < scene->weight_count; k++)
        unknowns->weights[k] = scene->weights[k];
    for (NumberId id = 0; id < scene->number_count; id++)
        if (scene->numbers[id].free)
            unknowns->free_numbers[unknowns->free_count++] = id;
    for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
        run->unknowns = ARENA_TAKE(arena, int, unknowns->free_count);
        if (!run->unknowns)
            return FAIL_MEMORY(context);
    }
    for (int k = 0; k < unknowns->free_count; k++)
        if (!add_unknowns(context, data, k, unknowns))
            return false;
    for (int k = 0; k < unknowns->count; k++) {
        const Unknown *unknown = &unknowns->items[k];
        unknowns->coordinates[k] = unknown_coordinate(unknown, unknown->guess);
    }
    return true;
}

bool unknowns_extend(Context *context, Arena *arena, Data *data, const Unknowns *base,
                     const NumberId *ids, int count, int copies, Unknowns *unknowns) {
    *unknowns = *base;
    unknowns->count += copies * count;
    unknowns->free_count += count;
    if (unknowns->count > MOST_UNKNOWNS)
        return FAIL_INPUT(
            context, "%s: a fit learns at most %d numbers; write `law: network` for fewer pairs",
            data->scene->path, MOST_UNKNOWNS);
    unknowns->items = arena_copy(arena, base->items, base->count, unknowns->count, sizeof(Unknown));
    unknowns->coordinates =
        arena_copy(arena, base->coordinates, base->count, unknowns->count, sizeof(double));
    unknowns->free_numbers = arena_copy(arena, base->free_numbers, base->free_count,
                                        unknowns->free_count, sizeof(NumberId));
    if (!unknowns->items || !unknowns->coordinates || !unknowns->free_numbers)
        return FAIL_MEMORY(context);
    for (int k = 0; k < copies * count; k++) {
        unknowns->free_numbers[base->free_count + k % count] = ids[k % count];
        unknowns->items[base->count + k] = describe(data, ids[k % count], NULL, 0);
    }
    for (Run *run = data->runs; run < data->runs + data->run_count; run++) {
        run->unknowns =
            arena_copy(arena, run->unknowns, base->free_count, unknowns->free_count, sizeof(int));
        if (!run->unknowns)
            return FAIL_MEMORY(context);
        for (int k = 0; k < count; k++)
            run->unknowns[base->free_count + k] = base->count + k;
    }
    return true;
}
