#include "model/numbers.h"

#include "model/recording.h"

// Index into the table's cells, or -1.
static int find_cell(Context *context, const Scene *scene, const Number *number, const char *column,
                     const char *label) {
    const Table *table = scene->table;
    int row = label ? table_row(table, label) : 0;
    if (row < 0 || row >= table->row_count) {
        context_set_error(context, STATUS_BAD_INPUT,
                          "%s: no row for trajectory '%s', whose '%s' %s:%d needs; add the row, or "
                          "leave the trajectory out with --trajectories",
                          table->path, label ? label : "0", column, scene->path, number->line);
        return -1;
    }
    return row * table->column_count + table_column(table, column);
}

const char *number_group(Context *context, const Scene *scene, NumberId id, const char *label) {
    const Number *number = &scene->numbers[id];
    if (strcmp(number->per, "trajectory") == 0)
        return label;
    int cell = find_cell(context, scene, number, number->per, label);
    return cell < 0 ? NULL : scene->table->cells[cell];
}

static bool value_from_table(Context *context, const Scene *scene, const Number *number,
                             const char *label, double *value) {
    const Table *table = scene->table;
    int cell = find_cell(context, scene, number, number->column, label);
    if (cell < 0)
        return false;
    int line = table->lines[cell / table->column_count];
    const char *text = table->cells[cell];
    *value = *text ? number->scale * table->numbers[cell] : number->value;
    if (isnan(*value))
        return FAIL_INPUT(context,
                          "%s:%d: '%s' in column '%s' is not a number; fill the cell, give a "
                          "`default` for empty cells at %s:%d, or leave the trajectory out with "
                          "--trajectories",
                          table->path, line, text, number->column, scene->path, number->line);
    if (*value < number->min || *value > number->max ||
        (number->domain == DOMAIN_POSITIVE && *value <= 0))
        return FAIL_INPUT(context,
                          "%s:%d: '%s' in column '%s' is impossible for %s, which lies between %g "
                          "and %g; correct the cell",
                          table->path, line, text, number->column, number->name, number->min,
                          number->max);
    return true;
}

bool numbers_for_trajectory(Context *context, const Scene *scene, const char *label,
                            double *values) {
    for (NumberId id = 0; id < scene->number_count; id++) {
        const Number *number = &scene->numbers[id];
        values[id] = number->value;
        if (number->column && !value_from_table(context, scene, number, label, &values[id]))
            return false;
        if (!number->per || !label)
            continue;
        const char *group = number_group(context, scene, id, label);
        if (!group)
            return false;
        for (int k = 0; k < number->group_value_count; k++)
            if (strcmp(number->group_values[k].group, group) == 0)
                values[id] = number->group_values[k].value;
    }
    return true;
}

void numbers_take_weights(Scene *scene) {
    for (Number *number = scene->numbers; number < scene->numbers + scene->number_count; number++)
        if (number->weight)
            number->value = scene->weights[number->weight];
}

bool model_evaluate_as_written(Context *context, Model *model) {
    const Scene *scene = model->scene;
    double *values = ARENA_TAKE(&model->arena, double, scene->number_count);
    if (!values)
        return FAIL_MEMORY(context);
    if (!numbers_for_trajectory(context, scene, NULL, values))
        return false;
    for (int i = 0; i < scene->number_count; i++)
        model->numbers[i].value = values[i];
    return model_evaluate(context, NULL, model);
}

void numbers_take_variants(Scene *scene) {
    for (int k = 0; k < scene->variants.number_count; k++)
        scene->numbers[scene->variants.numbers[k]].value =
            variants_value(&scene->variants, scene->variants.shares, k);
}
