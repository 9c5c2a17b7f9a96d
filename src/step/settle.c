// Makes a start state possible: overlapping bodies are moved apart, by the least mass-weighted
// motion, and their velocities are left alone.
#include "step/workspace.h"

enum { MOST_PASSES = 50 };

// Solves for the velocity that would close every overlap in one second, and moves by it.
static bool push_apart(Simulation *simulation, const Island *island, Overlap *deepest,
                       bool *moved) {
    Workspace *workspace = simulation->workspace;
    const Model *model = simulation->model;
    Tape *tape = simulation->tape;
    Frame *frames = simulation->state.frames;
    Contacts *contacts = &workspace->contacts;
    Problem *problem = &workspace->first;
    TapeMark mark = tape_mark(tape);
    if (!gather_contacts(tape, model, frames, island, 10 * GAP_HELD, contacts))
        return false;
    bool overlapping = false;
    problem_clear(problem);
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        double depth = -contact->touch.gap.value;
        if (contact->rule->law == LAW_COMPLIANT && depth < contact->size)
            continue;
        const Block *block = problem_add_contact(tape, problem, model, frames, contact, NULL);
        if (!block)
            return false;
        problem->rows[block->row].bias = contact->touch.gap;
        overlapping |= depth > 100 * GAP_ZERO * contact->size;
        if (depth > larger(deepest->depth, GAP_TOUCHING * contact->size))
            *deepest = (Overlap){depth, contact->key.a, contact->key.b};
    }
    if (!overlapping) {
        tape_rewind(tape, mark);
        return true;
    }
    *moved = true;
    for (int k = 0; k < island->body_count; k++)
        workspace->probe[island->bodies[k]] = (Frame){.pose = frames[island->bodies[k]].pose};
    if (!solve_impulses(tape, &workspace->solver, problem, workspace->probe))
        return false;
    for (int k = 0; k < island->body_count; k++) {
        const Frame *motion = &workspace->probe[island->bodies[k]];
        Frame *frame = &frames[island->bodies[k]];
        frame->pose.position = real3_add(tape, frame->pose.position, motion->velocity);
        frame->pose.rotation =
            rotation_compose(tape, rotation_exp(tape, motion->spin), frame->pose.rotation);
        frame->angle += motion->spin.value.z;
    }
    return true;
}

bool simulation_settle(Context *context, Simulation *simulation, Overlap *deepest) {
    Workspace *workspace = simulation->workspace;
    *deepest = (Overlap){0};
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        workspace->reach[b] = 0.05 * simulation->model->bodies[b].radius;
    bool moved = true;
    for (int pass = 0; moved && pass < MOST_PASSES; pass++) {
        moved = false;
        if (!workspace->islands_are_current && !update_islands(simulation))
            return FAIL_MEMORY(context);
        for (int k = 0; k < workspace->islands.count; k++)
            if (!push_apart(simulation, &workspace->islands.items[k], deepest, &moved))
                return FAIL_MEMORY(context);
    }
    return true;
}

bool simulation_settle_aloud(Context *context, Simulation *simulation) {
    const Scene *scene = simulation->model->scene;
    Overlap overlap;
    if (!simulation_settle(context, simulation, &overlap))
        return false;
    if (overlap.depth > 0)
        context_warn(context,
                     "%s:%d: '%s' and '%s' start overlapping by %.3g m, and were moved apart",
                     scene->path, scene->bodies[overlap.b].line, scene->bodies[overlap.a].name,
                     scene->bodies[overlap.b].name, overlap.depth);
    return true;
}
