#include "support/gradients.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

static void expect_success(const Probe *probe, vv_status status) {
    if (status != VV_OK)
        fail_msg("%s", vv_context_message(probe->context));
}

static void keep_warning(void *listener, const char *text) {
    Probe *probe = listener;
    size_t used = strlen(probe->warnings);
    snprintf(probe->warnings + used, sizeof probe->warnings - used, "%s\n", text);
}

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

Probe *probe_create(const char *scene, double duration, double rate, const char *const *varied,
                    const char *const *columns) {
    Probe *probe = zeroed(1, sizeof *probe);
    probe->context = vv_context_create();
    vv_context_options listening = VV_CONTEXT_DEFAULTS;
    listening.on_warning = keep_warning;
    listening.listener = probe;
    expect_success(probe, vv_context_configure(probe->context, &listening));
    vv_scene *parsed;
    expect_success(probe, vv_scene_parse(probe->context, scene, NULL, &parsed));
    vv_rollout_options options = VV_ROLLOUT_DEFAULTS;
    options.rate = rate;
    expect_success(probe, vv_rollout_create(probe->context, parsed, duration, varied, columns,
                                            &options, &probe->rollout));
    vv_scene_free(parsed);
    probe->size = vv_rollout_value_count(probe->rollout);
    probe->rows = vv_rollout_row_count(probe->rollout);
    while (columns[probe->columns])
        probe->columns++;
    probe->values = zeroed(probe->size, sizeof(double));
    probe->gradient = zeroed(probe->size, sizeof(double));
    probe->outputs = zeroed(probe->rows * probe->columns, sizeof(double));
    probe->adjoints = zeroed(probe->rows * probe->columns, sizeof(double));
    const vv_variable *variable;
    for (size_t k = 0; (variable = vv_rollout_variable(probe->rollout, k)); k++)
        memcpy(probe->values + variable->offset, variable->values,
               variable->rows * variable->width * sizeof(double));
    return probe;
}

void probe_free(Probe *probe) {
    vv_rollout_free(probe->rollout);
    vv_context_free(probe->context);
    free(probe->values);
    free(probe->gradient);
    free(probe->outputs);
    free(probe->adjoints);
    free(probe);
}

double probe_run(Probe *probe) {
    expect_success(
        probe, vv_rollout_run(probe->context, probe->rollout, 1, probe->values, probe->outputs));
    double loss = 0;
    for (size_t i = 0; i < probe->rows * probe->columns; i++)
        loss += probe->adjoints[i] * probe->outputs[i];
    return loss;
}

void probe_pull(Probe *probe) {
    probe->warnings[0] = '\0';
    expect_success(probe, vv_rollout_gradient(probe->context, probe->rollout, 1, probe->values,
                                              probe->adjoints, probe->gradient));
}

double probe_end(Probe *probe, size_t column) {
    memset(probe->adjoints, 0, probe->rows * probe->columns * sizeof(double));
    probe->adjoints[(probe->rows - 1) * probe->columns + column] = 1;
    probe_pull(probe);
    return probe_run(probe);
}

double probe_difference(Probe *probe, size_t index, double step) {
    double kept = probe->values[index];
    probe->values[index] = kept + step;
    double above = probe_run(probe);
    probe->values[index] = kept - step;
    double below = probe_run(probe);
    probe->values[index] = kept;
    return (above - below) / (2 * step);
}
