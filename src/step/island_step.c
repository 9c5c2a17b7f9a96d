// Takes one island through a step, in substeps that end at events.
#include "step/joint_rows.h"
#include "step/tree/tree.h"

// A rebound is dropped when the applied forces would undo it within this share of a substep.
static const double SLOW_SHARE = 0.05;
// Past either count, slow impacts no longer get their own time.
enum { PILE_CONTACTS = 64, PILE_IMPACTS = 48 };
enum { MOST_STICKINGS = 24 };          // substeps of one step that are shortened for a slip's end
static const double PILE_MARGIN = 0.5; // of a contact's size
// Of a substep: in a shorter kick, rounding would hide the accelerations from a derivative.
static const double LEAST_KICK = 1e-6;
static const double SHORTEST_STEP = 1e-10;
// A substep is split, into at most so many, when its contacts bend the motion by more than this.
static const double MOST_BENDING = 0.04;
enum { MOST_SPLITS = 8 };

static void set_slow(Substep *step) {
    double fastest = 0;
    for (int k = 0; k < step->island->body_count; k++) {
        Vec3 velocity = step->frames[step->island->bodies[k]].velocity.value;
        fastest = larger(fastest, vec3_dot(velocity, velocity));
    }
    step->slow = SLOW_SHARE * step->longest * step->pressing + 1e-7 * sqrt(fastest) + 1e-12;
    measure_joints(step);
}

static bool gather(Substep *step) {
    return gather_contacts(step->tape, step->model, step->frames, step->island,
                           step->pile ? PILE_MARGIN : GAP_HELD, &step->workspace->contacts);
}

// In a pile, keeps only the contacts that could close within the substep.
static void drop_distant_contacts(Substep *step) {
    Contacts *contacts = &step->workspace->contacts;
    double fastest = 0;
    for (int k = 0; k < contacts->count; k++)
        fastest = larger(fastest, fabs(contact_rate(&contacts->items[k], step->frames)));
    double reach = (fastest + step->pressing * step->longest) * step->longest;
    int kept = 0;
    for (int k = 0; k < contacts->count; k++)
        if (contacts->items[k].touch.gap.value < reach + GAP_HELD * contacts->items[k].size)
            contacts->items[kept++] = contacts->items[k];
    contacts->count = kept;
}

// Kicks, and finds how long the substep lasts before a slip sticks. A point of contact that races,
// as on a rim that is nearly flat, bends the motion faster than any spin shows, and shortens it
// too.
static bool kick_until_sticking(Substep *step, Real *duration) {
    *duration = step->h;
    for (int attempt = 0;; attempt++) {
        TapeMark mark = tape_mark(step->tape);
        bool too_early;
        if (!first_kick(step))
            return false;
        if (attempt == 0 && step->bending > MOST_BENDING) {
            tape_rewind(step->tape, mark);
            double splits = smaller(ceil(step->bending / MOST_BENDING), MOST_SPLITS);
            *duration = step->h = real_times(step->tape, 1 / splits, step->h);
            continue;
        }
        if (step->pile || !step->workspace->first.block_count || step->stickings > MOST_STICKINGS)
            return true;
        Real sticking = real(smaller(duration->value, 2.5 * step->h.value));
        if (find_sticking(step, &sticking, &too_early)) {
            *duration = sticking;
            step->stickings++;
            return true;
        }
        if (!too_early || attempt == 3) {
            *duration = step->h;
            return true;
        }
        tape_rewind(step->tape, mark);
        step->stickings++;
        step->h = real_times(step->tape, 0.25, step->h);
    }
}

// `left` is the time to the end of the step. The contacts are those of the present frames.
static bool take_substep(Substep *step, Real *left, bool *hit) {
    double count = ceil(left->value / step->longest * (1 - 1e-6));
    step->h = count > 1 ? real_times(step->tape, 1 / count, *left) : *left;
    if (left->value < LEAST_KICK * step->usual)
        step->h = real(LEAST_KICK * step->usual);
    if (step->pile) {
        drop_distant_contacts(step);
        if (!resolve_impact(step, step->h.value))
            return false;
    }
    Real duration;
    if (!kick_until_sticking(step, &duration))
        return false;
    if (duration.value > left->value)
        duration = *left;
    if (!find_impact(step, &duration, hit))
        return false;
    *hit |= find_limit_hit(step, &duration);
    if (!finish_substep(step, duration, *hit))
        return false;
    bool is_rest = duration.value == left->value && duration.slot == left->slot && !*hit;
    *left = is_rest ? real(0) : real_sub(step->tape, *left, duration);
    step->time += duration.value;
    return true;
}

static bool recall_memories(const Substep *step) {
    const Memories *all = &step->simulation->state.memories;
    Memories *own = &step->workspace->memories;
    own->count = 0;
    if (step->workspace->islands.count == 1)
        return append_memories(own, all->items, all->count);
    for (int k = 0; all->count && k < step->island->pair_count; k++) {
        int count;
        const Memory *first = pair_memories(all, &step->island->pairs[k], &count);
        if (!append_memories(own, first, count))
            return false;
    }
    for (int k = 0; all->count && k < step->island->joint_count; k++) {
        int count, dial = step->island->joints[k]->dial;
        const Memory *first = pair_memories(all, &(BodyPair){dial, dial, NULL}, &count);
        if (!append_memories(own, first, count))
            return false;
    }
    return true;
}

// Whether friction at enough points pins every body, and the island to something fixed.
static bool is_locked(const Substep *step) {
    const Problem *problem = &step->workspace->second;
    BodyScratch *scratch = step->workspace->solver.bodies;
    int anchors = 0, most_needed = 0;
    bool locked = true;
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        const Row *row = &problem->rows[block->row];
        if (!block->tight)
            continue;
        locked &= block->friction.value > 0;
        anchors += row->leg_count == 1;
        for (int k = 0; k < row->leg_count; k++)
            scratch[row->legs[k].body].mark++;
    }
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        int needed = step->model->scene->bodies[b].spins ? step->model->scene->dimensions : 1;
        locked &= scratch[b].mark >= needed;
        most_needed = needed > most_needed ? needed : most_needed;
        scratch[b].mark = 0;
    }
    return locked && anchors >= most_needed;
}

static void count_stillness(const Substep *step) {
    double limit = 1e-7 * step->pressing * simulation_longest_step(step->simulation);
    bool still = true;
    for (int k = 0; still && k < step->island->body_count; k++) {
        const Body *body = &step->model->bodies[step->island->bodies[k]];
        const Frame *frame = &step->frames[step->island->bodies[k]];
        still = body->motion == MOTION_FREE && vec3_length(frame->velocity.value) <= limit &&
                vec3_length(frame->spin.value) * (body->part_count ? body->radius : 1) <= limit;
    }
    still = still && (!step->simulation->differentiable || is_locked(step));
    for (int k = 0; k < step->island->body_count; k++) {
        int *steps = &step->simulation->state.still_steps[step->island->bodies[k]];
        *steps = still ? *steps + 1 : 0;
    }
}

// Notes how far each body has gone, and fails on one that has left the range of numbers.
static bool check_bodies(Context *context, const Substep *step) {
    Workspace *workspace = step->workspace;
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        const Frame *frame = &step->frames[b];
        double size = vec3_dot(frame->velocity.value, frame->velocity.value) +
                      vec3_dot(frame->spin.value, frame->spin.value);
        if (!(size < 1e24))
            return FAIL_RUN(
                context,
                "the run diverged at t = %.6g s: body '%s' moves faster than 1e12; look "
                "for a force or stiffness that is far too large for its mass",
                step->time, step->model->scene->bodies[b].name);
        if (!workspace->islands_are_current) {
            Vec3 moved = vec3_sub(frame->pose.position.value,
                                  workspace->before.frames[b].pose.position.value);
            workspace->travel[b] = larger(workspace->travel[b], vec3_length(moved));
        }
    }
    return true;
}

// A joint's limits count as contacts.
static int count_loaded_contacts(const Substep *step) {
    const Memories *memories = &step->workspace->memories;
    int count = step->island->joint_count ? 0 : memories->count;
    for (int k = 0; step->island->joint_count && k < memories->count; k++) {
        const ContactKey *key = &memories->items[k].key;
        count +=
            key->a != key->b || (key->feature >= FEATURE_LIMITS && key->feature < FEATURE_ARMATURE);
    }
    return count;
}

bool step_island(Context *context, Simulation *simulation, const Island *island, double duration) {
    Workspace *workspace = simulation->workspace;
    Substep step = {.simulation = simulation,
                    .workspace = workspace,
                    .tape = simulation->tape,
                    .model = simulation->model,
                    .island = island,
                    .frames = simulation->state.frames,
                    .time = simulation->state.time,
                    .longest = simulation_longest_step(simulation)};
    if (!recall_memories(&step))
        return FAIL_MEMORY(context);
    if (island->joint_count && step_tree(&step, duration)) {
        step.pressing = vec3_length(step.model->gravity.value);
        problem_clear(&workspace->second);
        count_stillness(&step);
        return check_bodies(context, &step);
    }
    bool hit = false;
    for (Real left = real(duration); left.value > 0 || hit;) {
        step.pile |= count_loaded_contacts(&step) > PILE_CONTACTS || step.impacts > PILE_IMPACTS;
        simulation->doubts.approximate |= step.pile;
        find_loads(&step, step.frames);
        step.pressing = largest_acceleration(&step);
        set_slow(&step);
        if (!gather(&step) || (hit && !resolve_impact(&step, 0)))
            return FAIL_MEMORY(context);
        if (hit && island->term_count)
            find_loads(&step, step.frames);
        int hastiest;
        step.longest = longest_substep(&step, &hastiest);
        if (!(step.longest > SHORTEST_STEP))
            return FAIL_RUN(
                context,
                "the run diverged at t = %.6g s: body '%s' needs steps under %g s; look "
                "for a force or stiffness that is far too large for its mass",
                step.time, step.model->scene->bodies[hastiest].name, SHORTEST_STEP);
        step.usual =
            larger(duration / ceil(duration / step.longest * (1 - 1e-6)), 0.1 * step.longest);
        // An impact at the very end leaves no time, but the derivative of that time still counts.
        left.value = larger(left.value, 1e-13 * duration);
        set_slow(&step);
        if (!take_substep(&step, &left, &hit))
            return FAIL_MEMORY(context);
        step.impacts += hit;
        if (!check_bodies(context, &step))
            return false;
    }
    count_stillness(&step);
    return append_memories(&workspace->next_memories, workspace->memories.items,
                           workspace->memories.count) ||
           FAIL_MEMORY(context);
}
