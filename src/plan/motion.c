// A task's values to and from a recording.
#include "plan/plan.h"
#include "step/output.h"

typedef struct {
    Output output;
    Recording *recording;
    size_t row;
} Recorder;

static void record_row(void *self, Simulation *simulation, bool at_stop, Slot loss) {
    (void)loss;
    Recorder *recorder = self;
    if (!at_stop)
        return;
    recorder->recording->time[recorder->row] = simulation->state.time;
    recorder->recording->trajectories->rows[recorder->row] = recorder->row;
    output_store(&recorder->output, simulation, recorder->row++); // only a ledger needs memory
}

static bool add_control_columns(const Rollout *rollout, Recorder *recorder) {
    for (const Variable *variable = rollout->variables;
         variable < rollout->variables + rollout->variable_count; variable++)
        for (int c = 0; variable_is_control(variable) && c < variable->width; c++) {
            double **columns = recorder->output.columns[variable->signal - rollout->signals.items];
            columns[c] = recording_add_column(recorder->recording, variable->signal->columns[c]);
            if (!columns[c])
                return false;
        }
    return true;
}

static bool recorder_create(const Rollout *rollout, Recorder *recorder) {
    size_t count = 1;
    double time = 0;
    for (; time < rollout->duration; count++)
        time = rollout_next_stop(rollout, time);
    Recording *recording = recorder->recording = recording_create(count, 1);
    if (!recording)
        return false;
    recording->trajectories[0] =
        (Trajectory){"0", ARENA_TAKE(&recording->arena, size_t, count), count};
    return recording->trajectories->rows &&
           output_create(recording, &rollout->scene, &rollout->signals, NULL, false,
                         &recorder->output) &&
           add_control_columns(rollout, recorder);
}

Recording *task_motion(Context *context, const Task *task, const double *values) {
    Recorder recorder = {0};
    Crew crew;
    bool done = (task_crew_create(&(Context){.threads = 1}, task, &crew) &&
                 recorder_create(&task->rollout, &recorder)) ||
                FAIL_MEMORY(context);
    done = done &&
           (rollout_run(crew.workers, &task->rollout, values, (Observer){record_row, &recorder}) ||
            worker_pass_error(crew.workers, context));
    crew_free(&crew);
    if (done)
        return recorder.recording;
    recording_free(recorder.recording);
    return NULL;
}

// Each row of the variable takes the last measured value at or before its time.
static void take_column(Task *task, const Variable *variable, int column, const Recording *guess,
                        const double *cells) {
    const Trajectory *trajectory = guess->trajectories;
    double held = NAN, origin = guess->time[trajectory->rows[0]];
    size_t next = 0;
    for (int row = 0; row < variable->rows; row++) {
        double time = origin + (row ? row / variable->rate : 0) + SAME_STOP;
        for (; next < trajectory->row_count && guess->time[trajectory->rows[next]] <= time; next++)
            held = isnan(cells[trajectory->rows[next]]) ? held : cells[trajectory->rows[next]];
        int i = variable->offset + row * variable->width + column;
        if (!isnan(held))
            task->start[i] = fmin(fmax(held, task->lower[i]), task->upper[i]);
    }
}

bool task_take_guess(Context *context, Task *task, const Recording *guess) {
    bool used = false;
    for (int k = task->held_count; k < task->rollout.variable_count; k++) {
        const Variable *variable = &task->rollout.variables[k];
        for (int c = 0; variable->signal && c < variable->width; c++) {
            const double *cells = recording_column(guess, variable->signal->columns[c]);
            if (cells)
                take_column(task, variable, c, guess, cells);
            used |= cells != NULL;
        }
    }
    return used || FAIL_INPUT(context,
                              "%s: it has no column of a start state or control that %s varies; "
                              "give the output of an earlier plan",
                              guess->path, task->path);
}
