#include "format/scene/scene_file.h"
#include "format/task/task_file.h"

static StartChange start_change(const Variable *variable, const double *values) {
    static const StartField FIELDS[] = {
        [SIGNAL_POSITION] = START_POSITION, [SIGNAL_ORIENTATION] = START_ORIENTATION,
        [SIGNAL_ANGLE] = START_ORIENTATION, [SIGNAL_VELOCITY] = START_VELOCITY,
        [SIGNAL_SPIN] = START_SPIN,         [SIGNAL_RATE] = START_SPIN};
    StartChange change = {.body = variable->signal->body, .field = FIELDS[variable->signal->kind]};
    memcpy(change.values, &values[variable->offset], (size_t)variable->width * sizeof(double));
    return change;
}

// The task's scene differs from the written one when a fit made it without a file.
static SceneChanges list_changes(const Rollout *rollout, const double *values, const Scene *written,
                                 NumberChange *numbers, StartChange *starts) {
    SceneChanges changes = {.numbers = numbers, .starts = starts};
    changes.weights = rollout->scene.weights == written->weights ? NULL : rollout->scene.weights;
    for (NumberId id = 1; id < written->number_count; id++) {
        double value = rollout->scene.numbers[id].value;
        for (int k = 0; k < rollout->variable_count; k++)
            if (rollout->variables[k].numbers[0] == id)
                value = values[rollout->variables[k].offset];
        if (!written->numbers[id].column && !written->numbers[id].weight &&
            value != written->numbers[id].value)
            numbers[changes.number_count++] = (NumberChange){id, NULL, value};
    }
    for (int k = 0; k < rollout->variable_count; k++)
        if (rollout->variables[k].signal && !variable_is_control(&rollout->variables[k]))
            starts[changes.start_count++] = start_change(&rollout->variables[k], values);
    return changes;
}

bool task_write_scene(Context *context, const Task *task, const double *values,
                      const Scene *written, const char *path) {
    Arena arena = {0};
    NumberChange *numbers = ARENA_TAKE(&arena, NumberChange, written->number_count);
    StartChange *starts = ARENA_TAKE(&arena, StartChange, task->rollout.variable_count);
    bool done = (numbers && starts) || FAIL_MEMORY(context);
    if (done) {
        SceneChanges changes = list_changes(&task->rollout, values, written, numbers, starts);
        done = scene_write_changed(context, written, &changes, path);
    }
    arena_free(&arena);
    return done;
}
