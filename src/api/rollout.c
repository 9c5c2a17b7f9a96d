// Runs as functions of a flat vector, and their vector-Jacobian products.
#include <limits.h>
#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "base/text.h"
#include "model/quantity.h"
#include "step/batch.h"

static const double LONGEST_DURATION = 1e7; // s
static const double HIGHEST_RATE = 1e6;     // Hz

struct vv_rollout {
    vv_scene *scene;
    Rollout rollout;
    Batch shape; // without any runs
    vv_variable *variables;
};

vv_variable *variables_hand_over(Rollout *rollout, const double *values, const double *gradient) {
    vv_variable *variables = ARENA_TAKE(&rollout->arena, vv_variable, rollout->variable_count);
    for (int k = 0; variables && k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        variables[k] = (vv_variable){.name = variable->name,
                                     .offset = (size_t)variable->offset,
                                     .rows = (size_t)variable->rows,
                                     .width = (size_t)variable->width,
                                     .values = values + variable->offset,
                                     .gradient = gradient ? gradient + variable->offset : NULL};
    }
    return variables;
}

static bool refuse_name(Context *context, const char *name, const char *problem,
                        const char *nearest) {
    if (nearest)
        return FAIL_INPUT(context, "\"%.80s\" is %s; did you mean \"%s\"?", name, problem, nearest);
    return FAIL_INPUT(context, "\"%.80s\" is %s", name, problem);
}

static bool add_variable(Context *context, Rollout *rollout, const char *name) {
    Variable variable;
    if (!rollout_find_variable(rollout, name, &variable)) {
        Suggestion suggestion = {.word = name};
        for (const char **known = rollout_variable_names(&rollout->arena, rollout); known && *known;
             known++)
            suggestion_offer(&suggestion, *known);
        return refuse_name(context, name,
                           "no parameter, and no start state or input of a moving body",
                           suggestion.name);
    }
    if (rollout_already_sets(rollout, &variable))
        return FAIL_INPUT(context, "\"%s\" is varied twice, or its body has recorded inputs", name);
    variable.rate = rollout->rate;
    return rollout_add_variable(context, rollout, variable);
}

static bool pick_column(Context *context, const Signals *signals, const char *name, Pick *pick) {
    pick->signal = quantity_of_column(signals, name, &pick->column);
    if (pick->signal && !signal_is_input(pick->signal))
        return true;
    Suggestion suggestion = {.word = name};
    for (int s = 0; s < signals->count; s++)
        for (int c = 0; !signal_is_input(&signals->items[s]) && c < signals->items[s].width; c++)
            suggestion_offer(&suggestion, signals->items[s].columns[c]);
    return refuse_name(context, name, "no output column of this scene", suggestion.name);
}

static bool build(Context *context, const char *const *varied, const char *const *columns,
                  vv_rollout *made) {
    Rollout *rollout = &made->rollout;
    for (; *varied; varied++)
        if (!add_variable(context, rollout, *varied))
            return false;
    int count = 0;
    while (columns[count])
        count++;
    double rows = intervals_within(rollout->duration, rollout->rate) + 1;
    if (!call_check_positive(context, "the number of columns", count, INT_MAX) ||
        !call_check_size(context, rows, count))
        return false;
    Pick *picks = ARENA_TAKE(&rollout->arena, Pick, count);
    double *written = ARENA_TAKE(&rollout->arena, double, rollout->size);
    made->variables = written ? variables_hand_over(rollout, written, NULL) : NULL;
    if (!picks || !made->variables)
        return FAIL_MEMORY(context);
    rollout_written_values(rollout, written);
    for (int k = 0; k < count; k++)
        if (!pick_column(context, &rollout->signals, columns[k], &picks[k]))
            return false;
    made->shape =
        (Batch){.rollout = rollout, .picks = picks, .pick_count = count, .row_count = (int)rows};
    return true;
}

vv_status vv_rollout_create(vv_context *context, const vv_scene *scene, double duration,
                            const char *const *varied, const char *const *columns,
                            const vv_rollout_options *options, vv_rollout **rollout) {
    Context *call = call_begin(context);
    vv_rollout_options chosen = VV_ROLLOUT_DEFAULTS;
    if (!RESULT(call, rollout) || !GIVEN(call, scene) || !GIVEN(call, varied) ||
        !GIVEN(call, columns) || !call_take_options(call, &chosen, options) ||
        !call_check_positive(call, "the duration", duration, LONGEST_DURATION) ||
        !call_check_positive(call, "the rate", chosen.rate, HIGHEST_RATE))
        return call_end(call, false);
    vv_rollout *made = calloc(1, sizeof *made);
    if (!made)
        return call_end(call, FAIL_MEMORY(call));
    made->scene = scene_hold(scene);
    made->rollout = (Rollout){.duration = duration, .rate = chosen.rate};
    bool done = rollout_create(call, scene->scene, chosen.inputs ? chosen.inputs->recording : NULL,
                               &made->rollout) &&
                build(call, varied, columns, made);
    if (done)
        *rollout = made;
    else
        vv_rollout_free(made);
    return call_end(call, done);
}

size_t vv_rollout_value_count(const vv_rollout *rollout) {
    return rollout ? (size_t)rollout->rollout.size : 0;
}

size_t vv_rollout_row_count(const vv_rollout *rollout) {
    return rollout ? (size_t)rollout->shape.row_count : 0;
}

const vv_variable *vv_rollout_variable(const vv_rollout *rollout, size_t index) {
    return rollout && index < (size_t)rollout->rollout.variable_count ? &rollout->variables[index]
                                                                      : NULL;
}

static bool check_finite(Context *context, const char *name, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return FAIL_INPUT(context, "%s[%zu] is %g; it must be finite", name, i, numbers[i]);
    return true;
}

// The bounds that a scene writes beside a guess are for the fitter, and do not hold here.
static bool check_parameter(Context *context, const Number *number, double value) {
    if (number->domain == DOMAIN_POSITIVE)
        return call_check_positive(context, number->name, value, INFINITY);
    return number->domain == DOMAIN_ANY ||
           call_check_range(context, number->name, value, 0,
                            number->domain == DOMAIN_ZERO_TO_ONE ? 1 : INFINITY);
}

static bool prepare(Context *context, const vv_rollout *handle, size_t runs, const double *values,
                    Batch *batch) {
    const Rollout *rollout = &handle->rollout;
    if (!call_check_positive(context, "the number of runs", (double)runs, INT_MAX) ||
        !check_finite(context, "values", values, runs * rollout->size))
        return false;
    for (int k = 0; k < rollout->variable_count; k++) {
        const Variable *variable = &rollout->variables[k];
        for (size_t run = 0; !variable->signal && run < runs; run++)
            if (!check_parameter(context, &rollout->scene.numbers[variable->numbers[0]],
                                 values[run * rollout->size + variable->offset]))
                return false;
    }
    *batch = handle->shape;
    batch->run_count = (int)runs;
    batch->values = values;
    return true;
}

vv_status vv_rollout_run(vv_context *context, const vv_rollout *rollout, size_t runs,
                         const double *values, double *outputs) {
    Context *call = call_begin(context);
    Batch batch;
    if (!GIVEN(call, rollout) || !GIVEN(call, values) || !GIVEN(call, outputs) ||
        !prepare(call, rollout, runs, values, &batch))
        return call_end(call, false);
    batch.outputs = outputs;
    return call_end(call, batch_run(call, &batch, &context->sweeps));
}

vv_status vv_rollout_gradient(vv_context *context, const vv_rollout *rollout, size_t runs,
                              const double *values, const double *adjoints, double *gradient) {
    Context *call = call_begin(context);
    Batch batch;
    if (!GIVEN(call, rollout) || !GIVEN(call, values) || !GIVEN(call, adjoints) ||
        !GIVEN(call, gradient) || !prepare(call, rollout, runs, values, &batch) ||
        !check_finite(call, "adjoints", adjoints, runs * batch.row_count * batch.pick_count))
        return call_end(call, false);
    batch.adjoints = adjoints;
    batch.gradient = gradient;
    return call_end(call, batch_run(call, &batch, &context->sweeps));
}

void vv_rollout_free(vv_rollout *rollout) {
    if (!rollout)
        return;
    rollout_free(&rollout->rollout);
    vv_scene_free(rollout->scene);
    free(rollout);
}
