// Makes a start state possible: overlapping bodies are moved apart, by the least mass-weighted
// motion, and their velocities are left alone. Contacts may also be seated: closed, and at rest.
#include "step/latent/ties.h"
#include "step/settle_joints.h"
#include "step/soft/soft_step.h"

enum { MOST_PASSES = 120, PASSES_WITH_CONTACTS = 100, PASSES_BEFORE_LIFT = 25 };
enum { MOST_SEATING_PASSES = 6 };
static const double WIDEST_SEAT = 0.2; // of a contact's size

static const double LARGEST_TURN = 0.5; // rad, in one pass
// Of a body's inner radius, in one of the earlier passes: so that none is pushed through a wall.
static const double LARGEST_SHIFT = 0.8;

static bool is_seated(const Contact *contact, double seat) {
    return seat > 0 && contact->rule->law == LAW_RIGID &&
           contact->touch.gap.value < smaller(seat, WIDEST_SEAT * contact->size);
}

static void move_by(Tape *tape, Frame *frame, const Frame *motion, double share) {
    Real3 turn = real3_scale(tape, real(share), motion->spin);
    frame->pose.position =
        real3_add_scaled(tape, frame->pose.position, real(share), motion->velocity);
    frame->pose.rotation = rotation_compose(tape, rotation_exp(tape, turn), frame->pose.rotation);
    frame->angle += turn.value.z;
}

static double allowed_share(const Simulation *simulation, const Island *island, int pass) {
    double excess = 1;
    for (int k = 0; k < island->body_count; k++) {
        const Body *body = &simulation->model->bodies[island->bodies[k]];
        const Frame *motion = &simulation->workspace->probe[island->bodies[k]];
        excess = larger(excess, vec3_length(motion->spin.value) / LARGEST_TURN);
        if (pass < PASSES_WITH_CONTACTS / 2 && body->part_count && island->pair_count > 1)
            excess = larger(excess, vec3_length(motion->velocity.value) /
                                        (LARGEST_SHIFT * body->parts->inner_radius));
    }
    return 1 / excess;
}

// A compound that lies across a thin wall is pushed both ways at once, and gets nowhere.
static bool lift_off_wall(Simulation *simulation, const Contact *contact) {
    const Body *bodies = simulation->model->bodies;
    bool is_first = bodies[contact->key.a].motion == MOTION_FREE;
    int own = is_first ? contact->key.a : contact->key.b,
        wall = is_first ? contact->key.b : contact->key.a;
    Frame *frame = &simulation->state.frames[own];
    Vec3 way = vec3_scale(is_first ? 1 : -1, contact->touch.normal.value);
    double side = vec3_dot(way, vec3_sub(frame->pose.position.value, contact->touch.point.value));
    if (bodies[wall].motion == MOTION_FREE || bodies[own].part_count < 2 || side < 0 ||
        isinf(bodies[wall].radius) || contact->touch.gap.value > -WIDEST_SEAT * contact->size)
        return false;
    frame->pose.position.value =
        vec3_add_scaled(frame->pose.position.value, bodies[own].radius, way);
    return true;
}

// Solves for the velocity that would close every overlap in one second, and moves by it.
static bool push_apart(Simulation *simulation, const Island *island, double seat, int pass,
                       Settling *settling, bool *moved) {
    bool first = pass == 0;
    Workspace *workspace = simulation->workspace;
    const Model *model = simulation->model;
    Tape *tape = simulation->tape;
    Frame *frames = simulation->state.frames;
    Contacts *contacts = &workspace->contacts;
    Problem *problem = &workspace->first;
    TapeMark mark = tape_mark(tape);
    if (!gather_contacts(tape, model, frames, island, WIDEST_SEAT, contacts))
        return false;
    if (pass >= PASSES_WITH_CONTACTS) // joints come first, and whole linkages are parted afterwards
        contacts->count = 0;
    bool misplaced = false;
    problem_clear(problem);
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        double depth = -contact->touch.gap.value;
        if (contact->rule->law == LAW_COMPLIANT && depth < contact->size)
            continue;
        if (pass == PASSES_BEFORE_LIFT && lift_off_wall(simulation, contact))
            return *moved = true;
        Block *block = problem_add_contact(tape, problem, model, frames, contact, NULL);
        if (!block)
            return false;
        problem->rows[block->row].bias = contact->touch.gap;
        block->law = is_seated(contact, seat) ? NORMAL_HOLDS : NORMAL_PUSHES;
        // A seated contact always moves once, so that its gap has no derivative left.
        misplaced |=
            (block->law == NORMAL_HOLDS ? fabs(depth) : depth) > 100 * GAP_ZERO * contact->size ||
            (block->law == NORMAL_HOLDS && first);
        if (depth > larger(settling->depth, GAP_TOUCHING * contact->size)) {
            settling->depth = depth;
            settling->a = contact->key.a;
            settling->b = contact->key.b;
        }
    }
    JointErrors errors = {0};
    if (!add_joint_errors(simulation, island, problem, &errors))
        return false;
    settling->violated = first && errors.joint ? errors.joint : settling->violated;
    settling->open = errors.joint ? errors.joint : settling->open;
    if (!misplaced && !errors.misplaced && !(first && island->joint_count)) {
        tape_rewind(tape, mark);
        return true;
    }
    *moved = true;
    for (int k = 0; k < island->body_count; k++)
        workspace->probe[island->bodies[k]] = (Frame){.pose = frames[island->bodies[k]].pose};
    if (!solve_impulses(tape, &workspace->solver, problem, workspace->probe))
        return false;
    double share = allowed_share(simulation, island, seat > 0 ? MOST_PASSES : pass);
    for (int k = 0; k < island->body_count; k++)
        move_by(tape, &frames[island->bodies[k]], &workspace->probe[island->bodies[k]], share);
    return true;
}

static bool match_velocities(Simulation *simulation, const Island *island, double seat,
                             Settling *settling) {
    Workspace *workspace = simulation->workspace;
    Frame *frames = simulation->state.frames;
    Contacts *contacts = &workspace->contacts;
    if (!gather_contacts(simulation->tape, simulation->model, frames, island, GAP_TOUCHING,
                         contacts))
        return false;
    problem_clear(&workspace->first);
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        if (!is_seated(contact, seat))
            continue;
        Block *block = problem_add_contact(simulation->tape, &workspace->first, simulation->model,
                                           frames, contact, NULL);
        if (!block)
            return false;
        block->law = NORMAL_HOLDS;
        settling->seated = true;
    }
    JointErrors errors = {0};
    if (!add_joint_locks(simulation, island, &workspace->first, &errors))
        return false;
    settling->violated = settling->violated ? settling->violated : errors.joint;
    return solve_impulses(simulation->tape, &workspace->solver, &workspace->first, frames);
}

bool simulation_settle(Context *context, Simulation *simulation, double seat, Settling *settling) {
    Workspace *workspace = simulation->workspace;
    const Islands *islands = &workspace->islands;
    *settling = (Settling){0};
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        workspace->reach[b] = WIDEST_SEAT * simulation->model->bodies[b].radius;
    bool moved = true;
    for (int pass = 0; moved && pass < MOST_PASSES; pass++) {
        if (seat > 0 && pass == MOST_SEATING_PASSES && !settling->open)
            break;
        seat = pass < MOST_SEATING_PASSES ? seat : 0; // a joint comes before a seat
        moved = false;
        settling->open = NULL;
        if (!workspace->islands_are_current && !update_islands(simulation))
            return FAIL_MEMORY(context);
        for (int k = 0; k < islands->count; k++)
            if (!push_apart(simulation, &islands->items[k], seat, pass, settling, &moved))
                return FAIL_MEMORY(context);
    }
    for (int k = 0; k < islands->count; k++)
        if ((seat > 0 || islands->items[k].joint_count) &&
            !match_velocities(simulation, &islands->items[k], seat, settling))
            return FAIL_MEMORY(context);
    if (workspace->soft)
        settle_latent_joints(simulation, settling);
    return true;
}

bool simulation_settle_aloud(Context *context, Simulation *simulation) {
    const Scene *scene = simulation->model->scene;
    Settling overlap;
    if (!simulation_settle(context, simulation, 0, &overlap))
        return false;
    if ((scene->soft_count || overlap.depth > 0) && !soft_settle(simulation, &overlap))
        return FAIL_MEMORY(context);
    if (overlap.open)
        return FAIL_INPUT(
            context,
            "%s:%d: the joint '%s' cannot be closed together with the others; check the lengths "
            "and `at` points of its loop, its limits, and the start state",
            scene->path, overlap.open->line, overlap.open->name);
    if (overlap.violated)
        context_warn(context,
                     "%s:%d: the start state violates the joint '%s', and was projected onto it",
                     scene->path, overlap.violated->line, overlap.violated->name);
    if (overlap.depth > 0)
        context_warn(context,
                     "%s:%d: '%s' and '%s' start overlapping by %.3g m, and were moved apart",
                     scene->path, scene->bodies[overlap.b].line, scene->bodies[overlap.a].name,
                     scene->bodies[overlap.b].name, overlap.depth);
    return true;
}
