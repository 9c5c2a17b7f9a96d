// Closes the loop: learns a puck's mass and drag, then steers the true puck to a goal by planning
// anew on the learned model every 0.1 s. Halfway there it gets a push that no plan knows of.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <visviva.h>

// The true puck also has quadratic drag, which the model lacks.
#define PUCK_SCENE(mass, drag)                                                                     \
    "dimensions: 2\ngravity: 0\n"                                                                  \
    "bodies: {puck: {kind: particle, mass: " mass "}}\n"                                           \
    "forces: {air: {kind: drag, of: [puck], " drag "}}\n"

enum { TICKS = 30, PUSHED_AT = 12, STATE_SIZE = 4, TEXT_SIZE = 512 };
static const double TICK = 0.1;                            // s
static const double GOAL[2] = {1, 0.5}, PUSH[2] = {-1, 3}; // m; N, for one tick
static const char *const STATE[] = {"puck.x", "puck.y", "puck.vx", "puck.vy", NULL};
static const char *const SET[] = {"puck.position", "puck.velocity", "puck.force", NULL};

// `world` takes the state and a force, and gives the state before and after one tick.
static vv_status advance(vv_context *context, const vv_rollout *world, const double force[2],
                         double state[STATE_SIZE]) {
    double values[] = {state[0], state[1], state[2], state[3], force[0], force[1]};
    double rows[2][STATE_SIZE] = {{0}};
    vv_status status = vv_rollout_run(context, world, 1, values, rows[0]);
    memcpy(state, rows[1], sizeof rows[1]);
    return status;
}

// Shakes the true puck, and fits the model to its positions.
static vv_status learn(vv_context *context, const vv_rollout *world, vv_scene **model) {
    enum { COLUMNS = 5 };
    static const char *const NAMES[COLUMNS] = {"t", "puck.x", "puck.y", "puck.fx", "puck.fy"};
    double cells[COLUMNS][TICKS], state[STATE_SIZE] = {0};
    vv_status status = VV_OK;
    for (int k = 0; status == VV_OK && k < TICKS; k++) {
        double force[2] = {cos(0.3 * k), sin(0.5 * k)};
        const double row[COLUMNS] = {k * TICK, state[0], state[1], force[0], force[1]};
        for (int c = 0; c < COLUMNS; c++)
            cells[c][k] = row[c];
        status = advance(context, world, force, state);
    }
    vv_array arrays[COLUMNS];
    for (int c = 0; c < COLUMNS; c++)
        arrays[c] = (vv_array){.name = NAMES[c], .values = cells[c], .shape = {TICKS}};
    vv_recording *shaken = NULL;
    vv_scene *guess = NULL;
    vv_fit *fit = NULL;
    if (status == VV_OK)
        status = vv_recording_from_arrays(context, arrays, COLUMNS, NULL, &shaken);
    if (status == VV_OK)
        status =
            vv_scene_parse(context, PUCK_SCENE("{fit: 1}", "linear: {fit: 0.1}"), NULL, &guess);
    if (status == VV_OK)
        status = vv_fit_scene(context, guess, &shaken, 1, NULL, &fit);
    if (status == VV_OK)
        status = vv_fit_make_scene(context, fit, model);
    vv_fit_free(fit);
    vv_scene_free(guess);
    vv_recording_free(shaken);
    return status;
}

// The first force of a plan that stops the puck on the goal in the time that is left.
static vv_status choose_force(vv_context *context, const vv_scene *model,
                              const double state[STATE_SIZE], int ticks_left, double force[2]) {
    char task[TEXT_SIZE];
    snprintf(task, sizeof task,
             "duration: %g\n"
             "start: {puck.position: [%.9f, %.9f], puck.velocity: [%.9f, %.9f]}\n"
             "vary: {puck.force: {rate: %g, min: -2, max: 2}}\n"
             "goals:\n"
             "  - {of: puck.position, target: [%g, %g]}\n"
             "  - {of: puck.velocity, target: [0, 0], weight: 0.01}\n"
             "effort: 1e-5\n",
             ticks_left * TICK, state[0], state[1], state[2], state[3], 1 / TICK, GOAL[0], GOAL[1]);
    vv_plan *plan;
    vv_status status = vv_plan_text(context, model, task, NULL, &plan);
    if (status == VV_OK)
        memcpy(force, vv_plan_find_variable(plan, "puck.force")->values, 2 * sizeof *force);
    vv_plan_free(plan);
    return status;
}

static vv_status steer(vv_context *context, const vv_rollout *world, const vv_scene *model) {
    double state[STATE_SIZE] = {0};
    vv_status status = VV_OK;
    for (int tick = 0; status == VV_OK && tick < TICKS; tick++) {
        double force[2] = {0};
        status = choose_force(context, model, state, TICKS - tick, force);
        for (int c = 0; tick == PUSHED_AT && c < 2; c++)
            force[c] += PUSH[c];
        if (status == VV_OK)
            status = advance(context, world, force, state);
    }
    if (status == VV_OK)
        printf("ended %.2f mm from the goal\n",
               1e3 * hypot(state[0] - GOAL[0], state[1] - GOAL[1]));
    return status;
}

int main(void) {
    vv_context *context = vv_context_create();
    vv_scene *truth = NULL, *model = NULL;
    vv_rollout *world = NULL;
    vv_rollout_options options = VV_ROLLOUT_DEFAULTS;
    options.rate = 1 / TICK;
    vv_status status =
        vv_scene_parse(context, PUCK_SCENE("0.6", "linear: 0.3, quadratic: 0.2"), NULL, &truth);
    if (status == VV_OK)
        status = vv_rollout_create(context, truth, TICK, SET, STATE, &options, &world);
    if (status == VV_OK)
        status = learn(context, world, &model);
    if (status == VV_OK)
        status = steer(context, world, model);
    if (status != VV_OK)
        fprintf(stderr, "%s\n", vv_context_message(context));
    vv_rollout_free(world);
    vv_scene_free(model);
    vv_scene_free(truth);
    vv_context_free(context);
    return (int)status;
}
