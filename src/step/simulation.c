// A step of the whole scene: find the islands, then step each that is awake.
#include <stdlib.h>

#include "step/joint_rows.h"
#include "step/soft/soft_step.h"

static const double DEFAULT_STEP = 0.01; // s
static const double SAME_TIME = 1e-9;    // s
enum { STEPS_BEFORE_SLEEP = 4, MOST_STEPS_IN_A_RUN = 1 << 30 };

Simulation *simulation_create(const Scene *scene, int watch_count) {
    Arena arena = {0};
    int count = scene->body_count;
    Simulation *simulation = ARENA_NEW(&arena, Simulation, 1);
    Workspace *workspace = ARENA_NEW(&arena, Workspace, 1);
    if (!simulation || !workspace) {
        arena_free(&arena);
        return NULL;
    }
    *simulation = (Simulation){.model = model_create(scene),
                               .inputs = ARENA_NEW(&arena, Load, count),
                               .threads = 1,
                               .haste = 1,
                               .workspace = workspace};
    *workspace = (Workspace){
        .solver = {simulation->model, &workspace->scratch, ARENA_NEW(&arena, BodyScratch, count)},
        .kicked = ARENA_NEW(&arena, Frame, count),
        .probe = ARENA_NEW(&arena, Frame, count),
        .loads = ARENA_NEW(&arena, Load, count),
        .pressing = ARENA_NEW(&arena, Load, count),
        .drive = ARENA_NEW(&arena, Load, count),
        .joints = ARENA_NEW(&arena, JointScratch, scene->joint_count),
        .cues = ARENA_NEW(&arena, const Cue *, count),
        .has_input = ARENA_NEW(&arena, bool, count),
        .reach = ARENA_NEW(&arena, double, count),
        .travel = ARENA_NEW(&arena, double, count),
        .ties = ARENA_NEW(&arena, IndexPair, 2 * watch_count)};
    bool allocated = simulation->model && simulation->inputs && workspace->solver.bodies &&
                     workspace->kicked && workspace->probe && workspace->pressing &&
                     workspace->loads && workspace->drive && workspace->joints && workspace->cues &&
                     workspace->has_input && workspace->reach && workspace->travel &&
                     workspace->ties &&
                     state_create(&arena, scene, watch_count, &simulation->state) &&
                     state_create(&arena, scene, watch_count, &workspace->before) &&
                     state_add_nodes(&arena, scene, &simulation->state) &&
                     (!scene->soft_count || soft_work_create(&arena, scene, workspace));
    workspace->arena = arena;
    if (allocated)
        return simulation;
    simulation_free(simulation);
    return NULL;
}

void simulation_free(Simulation *simulation) {
    if (!simulation)
        return;
    Workspace *workspace = simulation->workspace;
    if (simulation->model && workspace->soft)
        soft_work_free(simulation->model->scene, workspace->soft);
    model_free(simulation->model);
    state_free(&simulation->state);
    state_free(&workspace->before);
    problem_free(&workspace->first);
    problem_free(&workspace->second);
    free(workspace->contacts.items);
    free(workspace->other_contacts.items);
    free(workspace->memories.items);
    free(workspace->next_memories.items);
    arena_free(&workspace->scratch);
    arena_free(&workspace->island_arena);
    arena_free(&workspace->arena);
}

double simulation_longest_step(const Simulation *simulation) {
    NumberId written = simulation->model->scene->step;
    return written ? smaller(DEFAULT_STEP, simulation->model->numbers[written].value)
                   : DEFAULT_STEP;
}

double simulation_step_count(const Simulation *simulation, double span) {
    return ceil(span / simulation_longest_step(simulation) * (1 - 1e-4));
}

static Frame driven_frame(const Simulation *simulation, int body, double time) {
    return cue_frame(simulation->workspace->cues[body], simulation->model, body,
                     simulation->script ? simulation->script->start : 0, time);
}

static void place_driven_bodies(Simulation *simulation) {
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        if (simulation->model->bodies[b].motion == MOTION_DRIVEN)
            simulation->state.frames[b] = driven_frame(simulation, b, simulation->state.time);
}

void simulation_reset(Simulation *simulation, double time) {
    Workspace *workspace = simulation->workspace;
    State *state = &simulation->state;
    workspace->any_driven = false;
    for (int b = 0; b < simulation->model->scene->body_count; b++) {
        const Body *body = &simulation->model->bodies[b];
        state->frames[b] = workspace->kicked[b] = workspace->probe[b] = body->start;
        state->still_steps[b] = 0;
        simulation->inputs[b] = workspace->pressing[b] = (Load){0};
        workspace->has_input[b] = false;
        workspace->cues[b] = NULL;
        workspace->any_driven |= body->motion == MOTION_DRIVEN;
    }
    for (int k = 0; simulation->script && k < simulation->script->cue_count; k++)
        workspace->cues[simulation->script->cues[k].body] = &simulation->script->cues[k];
    for (int k = 0; k < state->watch_count; k++) {
        Watch *watch = &state->watches[k];
        *watch = (Watch){watch->a, watch->b, watch->count, watch->body, .time = NAN};
        workspace->ties[2 * k] = (IndexPair){watch->a, watch->body};
        workspace->ties[2 * k + 1] = (IndexPair){watch->b, watch->body};
    }
    memset(state->paces, 0, (size_t)pace_count(simulation->model->scene) * sizeof(double));
    state->time = time;
    simulation->luck = NO_LUCK;
    state->memories.count = 0;
    state->dissipated = state->work = state->surplus = 0;
    simulation->doubts = (Doubts){0};
    simulation->stray = (Stray){0};
    simulation->impacts = 0;
    workspace->islands_are_current = false;
    place_driven_bodies(simulation);
    if (workspace->soft)
        soft_reset(simulation);
}

static bool same_vector(Real3 a, Real3 b) {
    return a.value.x == b.value.x && a.value.y == b.value.y && a.value.z == b.value.z;
}

static void wake(Simulation *simulation, int body) {
    const Scene *scene = simulation->model->scene;
    simulation->state.still_steps[body] = 0;
    if (!scene->bodies[body].is_dial)
        return;
    const SceneJoint *joint = &scene->joints[body - scene->joints->dial];
    for (int end = 0; end < joint->kind->body_count; end++)
        if (joint->bodies[end] != WORLD)
            simulation->state.still_steps[joint->bodies[end]] = 0;
}

void simulation_set_input(Simulation *simulation, int body, Load input) {
    Load *old = &simulation->inputs[body];
    if (!same_vector(old->force, input.force) || !same_vector(old->torque, input.torque))
        wake(simulation, body);
    *old = input;
    simulation->workspace->has_input[body] = true;
}

void simulation_set_pressing(Simulation *simulation, int body, Load pressing) {
    Load *old = &simulation->workspace->pressing[body];
    if (!same_vector(real3(vec3(0, 0, 0)), pressing.force) ||
        !same_vector(real3(vec3(0, 0, 0)), pressing.torque)) {
        wake(simulation, body);
        simulation->workspace->has_input[body] = true;
    }
    *old = pressing;
}

bool update_islands(Simulation *simulation) {
    Workspace *workspace = simulation->workspace;
    arena_release(&workspace->island_arena, (ArenaMark){0});
    workspace->islands_are_current = !islands_can_change(simulation->model);
    return find_islands(&workspace->island_arena, simulation->model, simulation->state.frames,
                        workspace->reach, workspace->ties, 2 * simulation->state.watch_count,
                        &workspace->islands);
}

// A generous guess at how far each body goes; a body that goes further has the step redone.
static void guess_reach(Simulation *simulation, double duration) {
    const Model *model = simulation->model;
    double fall = vec3_length(model->gravity.value) * duration * duration;
    for (int b = 0; b < model->scene->body_count; b++) {
        const Body *body = &model->bodies[b];
        double speed = vec3_length(simulation->state.frames[b].velocity.value);
        simulation->workspace->reach[b] =
            body->motion == MOTION_FIXED ? 0
                                         : 1.5 * speed * duration + fall +
                                               (body->part_count ? 0.05 * body->radius : INFINITY);
    }
}

static bool widen_reach(Simulation *simulation) {
    Workspace *workspace = simulation->workspace;
    bool widened = false;
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        if (workspace->travel[b] > workspace->reach[b]) {
            workspace->reach[b] = 2 * workspace->travel[b];
            widened = true;
        }
    return widened;
}

static bool is_asleep(const State *state, const Island *island) {
    for (int k = 0; k < island->body_count; k++)
        if (state->still_steps[island->bodies[k]] < STEPS_BEFORE_SLEEP)
            return false;
    return true;
}

static bool step_islands(Context *context, Simulation *simulation, double duration) {
    Workspace *workspace = simulation->workspace;
    workspace->next_memories.count = 0;
    for (int k = 0; k < workspace->islands.count; k++) {
        const Island *island = &workspace->islands.items[k];
        const Learned *abstract = island_abstract_body(simulation->model, island);
        if (abstract ? !step_abstract(context, simulation, abstract, duration)
                     : !is_asleep(&simulation->state, island) &&
                           !step_island(context, simulation, island, duration))
            return false;
    }
    order_memories(&workspace->next_memories);
    Memories used = simulation->state.memories;
    simulation->state.memories = workspace->next_memories;
    workspace->next_memories = used;
    return true;
}

static bool step_changing_islands(Context *context, Simulation *simulation, double duration) {
    Workspace *workspace = simulation->workspace;
    const Scene *scene = simulation->model->scene;
    TapeMark mark = tape_mark(simulation->tape);
    guess_reach(simulation, duration);
    if (!state_copy(scene, &simulation->state, &workspace->before))
        return FAIL_MEMORY(context);
    for (;;) {
        memset(workspace->travel, 0, (size_t)scene->body_count * sizeof(double));
        if (!update_islands(simulation))
            return FAIL_MEMORY(context);
        if (!step_islands(context, simulation, duration))
            return false;
        if (!widen_reach(simulation))
            return true;
        tape_rewind(simulation->tape, mark);
        if (!state_copy(scene, &workspace->before, &simulation->state))
            return FAIL_MEMORY(context);
    }
}

// Within a step a driven body has the constant acceleration that brings it to its next velocity.
static void aim_driven_bodies(Simulation *simulation, double end) {
    double rate = 1 / (end - simulation->state.time);
    for (int b = 0; b < simulation->model->scene->body_count; b++) {
        if (simulation->model->bodies[b].motion != MOTION_DRIVEN)
            continue;
        Frame *now = &simulation->state.frames[b], next = driven_frame(simulation, b, end);
        simulation->workspace->drive[b] =
            (Load){real3(vec3_scale(rate, vec3_sub(next.velocity.value, now->velocity.value))),
                   real3(vec3_scale(rate, vec3_sub(next.spin.value, now->spin.value)))};
    }
}

static bool is_all_asleep(const Simulation *simulation) {
    const Islands *islands = &simulation->workspace->islands;
    for (int k = 0; k < islands->count; k++)
        if (!is_asleep(&simulation->state, &islands->items[k]))
            return false;
    return true;
}

bool step_rigid(Context *context, Simulation *simulation, double end) {
    Workspace *workspace = simulation->workspace;
    if (workspace->any_driven)
        aim_driven_bodies(simulation, end);
    if (!is_all_asleep(simulation) &&
        !(workspace->islands_are_current ? step_islands : step_changing_islands)(
            context, simulation, end - simulation->state.time))
        return false;
    simulation->state.time = end;
    if (workspace->any_driven)
        place_driven_bodies(simulation);
    return true;
}

// In equal steps, with the inputs as they are.
static bool advance_evenly(Context *context, Simulation *simulation, double until) {
    Workspace *workspace = simulation->workspace;
    State *state = &simulation->state;
    double start = state->time;
    double count = simulation_step_count(simulation, until - start);
    for (long k = 1;
         k <= (long)smaller(count, 1e18) && (workspace->soft || !is_all_asleep(simulation)); k++) {
        if (k > MOST_STEPS_IN_A_RUN)
            return FAIL_RUN(context, "the run from t = %g s to %g s takes over %d steps", start,
                            until, MOST_STEPS_IN_A_RUN);
        if (is_halted(context->stop))
            return FAIL_RUN(context, "stopped");
        double end = k == (long)count ? until : start + (until - start) * (double)k / count;
        if (simulation->watches_ranges && !simulation->stray.learned) {
            simulation->stray = find_stray(simulation->model, state->frames);
            simulation->stray.time = state->time;
        }
        if (!(workspace->soft ? step_soft : step_rigid)(context, simulation, end))
            return false;
    }
    state->time = until;
    return true;
}

bool simulation_advance(Context *context, Simulation *simulation, double until) {
    const Script *script = simulation->script;
    while (simulation->state.time < until) {
        double now = simulation->state.time,
               next = script ? script_next_change(script, now) : until;
        for (int k = 0; script && k < script->cue_count; k++)
            if (simulation->model->bodies[script->cues[k].body].motion != MOTION_DRIVEN)
                simulation_set_input(simulation, script->cues[k].body,
                                     cue_input(&script->cues[k], now));
        if (!advance_evenly(context, simulation, next < until - SAME_TIME ? next : until))
            return false;
    }
    return !(simulation->tape && simulation->tape->out_of_memory) || FAIL_MEMORY(context);
}
