// The two half kicks of a substep, with the impulses of lasting contacts.
#include "contact/coefficients.h"
#include "step/impulse/rounds.h"
#include "step/joint_rows.h"

// More bending than this is no curvature: the contact has leapt, as across a rim that passes flat.
static const double LEAPING = 0.3;

bool is_touching(const Substep *step, const Contact *contact) {
    double gap = contact->touch.gap.value / contact->size;
    return gap < GAP_TOUCHING ||
           (gap < GAP_HELD && find_memory(&step->workspace->memories, contact->key));
}

bool is_resting(const Substep *step, const Contact *contact, const Frame *frames) {
    return fabs(contact_rate(contact, frames)) <= step->slow && is_touching(step, contact);
}

static Block *add_contact(const Substep *step, Problem *problem, const Contact *contact) {
    Real friction = sliding_friction(step->tape, step->model, step->frames, contact);
    friction.value *= step->simulation->luck.sliding;
    return problem_add_contact(step->tape, problem, step->model, step->frames, contact, &friction);
}

// A compliant contact pushes with max(0, -stiffness gap - damping rate) while it overlaps.
static void prescribe(const Substep *step, const Problem *problem, Block *block,
                      const Contact *contact, const Frame *velocities, Real duration) {
    Tape *tape = step->tape;
    Real rate = row_velocity(tape, &problem->rows[block->row], velocities);
    Real elastic =
        real_mul(tape, step->model->numbers[contact->rule->stiffness], contact->touch.gap);
    Real pull =
        real_add(tape, elastic, real_mul(tape, step->model->numbers[contact->rule->damping], rate));
    block->law = NORMAL_PRESCRIBED;
    block->elastic = -smaller(elastic.value, 0) * duration.value;
    if (pull.value < 0 && contact->touch.gap.value <= GAP_ZERO * contact->size)
        block->least = real_times(tape, -1, real_mul(tape, duration, pull));
}

static void guess_impulses(const Substep *step, Problem *problem, const Block *block,
                           double duration) {
    const Memory *memory = find_memory(&step->workspace->memories, block->key);
    Row *rows = &problem->rows[block->row];
    if (!memory)
        return;
    problem->guessed = true;
    rows->impulse.value = duration * memory->normal;
    for (int r = 1; r <= block->tangents; r++)
        rows[r].impulse.value = duration * vec3_dot(memory->friction, rows[r].legs->linear.value);
}

static bool remember_loads(const Substep *step, const Problem *problem, double duration) {
    Memories *memories = &step->workspace->memories;
    memories->count = 0;
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        const Row *rows = &problem->rows[block->row];
        if (!block->tight && !(block->law == NORMAL_PRESCRIBED && rows->impulse.value > 0))
            continue;
        Memory memory = {.key = block->key,
                         .normal = (block->law == NORMAL_HOLDS ? rows->impulse.value
                                                               : larger(0, rows->impulse.value)) /
                                   duration};
        for (int r = 1; r <= block->tangents; r++)
            memory.friction = vec3_add_scaled(memory.friction, rows[r].impulse.value / duration,
                                              rows[r].legs->linear.value);
        if (!append_memories(memories, &memory, 1))
            return false;
    }
    return true;
}

static bool note_solution(const Substep *step, const Problem *problem, double duration) {
    step->simulation->doubts.approximate |= !problem->exact;
    return duration <= 0 || remember_loads(step, problem, duration);
}

static bool solve(const Substep *step, Problem *problem, Frame *frames, double duration) {
    return solve_impulses(step->tape, &step->workspace->solver, problem, frames) &&
           note_solution(step, problem, duration);
}

// The rows hold at the start, and the velocity should suit them halfway through the step. The
// difference, J(halfway) v - J v, is a bias; it is the centripetal term of a pivot.
static void add_curvature(Substep *step, Row *rows, int tangents, const Contact *halfway) {
    Tape *tape = step->tape;
    const Frame *probe = step->workspace->probe;
    Real3 velocity = relative_velocity(tape, &probe[halfway->key.a], &probe[halfway->key.b],
                                       halfway->touch.point);
    Real rate = real3_dot(tape, halfway->touch.normal, velocity);
    Real3 slip =
        real3_add_scaled(tape, velocity, real_times(tape, -1, rate), halfway->touch.normal);
    for (int r = 0; r <= tangents; r++) {
        Real later = r ? real3_dot(tape, rows[r].legs->linear, slip) : rate;
        Real change = real_sub(tape, later, row_velocity(tape, &rows[r], step->frames));
        if (r == 0 && -change.value > step->slow) {
            double bending = -change.value / surface_speed(step, halfway);
            step->bending = larger(step->bending, bending);
            if (bending > LEAPING)
                return;
        }
        rows[r].bias = real_add(tape, rows[r].bias, change);
    }
}

static bool add_curvatures(Substep *step, Problem *problem, Real half) {
    Workspace *workspace = step->workspace;
    copy_frames(step->island, step->frames, workspace->probe);
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        drift(step->tape, &step->model->bodies[b], &workspace->probe[b], half);
    }
    if (!gather_contacts(step->tape, step->model, workspace->probe, step->island, 10 * GAP_HELD,
                         &workspace->other_contacts))
        return false;
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        const Contact *halfway = find_contact(&workspace->other_contacts, block->key);
        if (halfway)
            add_curvature(step, &problem->rows[block->row], block->tangents, halfway);
    }
    return true;
}

static bool is_pressed_in(const Substep *step, const Contact *contact) {
    double gap = contact->touch.gap.value / contact->size;
    return gap < -GAP_ZERO || (gap <= GAP_ZERO && contact_rate(contact, step->frames) <= 0);
}

// A resting contact closes its gap in one usual substep, by a force that is no larger in a shorter
// one. In a pile, a contact that is still apart may close just its gap.
static Real gap_bias(const Substep *step, const Contact *contact) {
    Real gap = contact->touch.gap;
    if (step->pile && gap.value > 0)
        return real_div(step->tape, gap, step->h);
    // A light body that races makes substeps short, and its heavy neighbours must not be thrown.
    double most = GAP_HELD * contact->size *
                  smaller(1, 16 * step->usual / simulation_longest_step(step->simulation));
    if (gap.value < -most)
        gap = real(-most);
    return real_mul(step->tape, real_times(step->tape, 1 / (step->usual * step->usual), step->h),
                    gap);
}

static void guess_joint_impulses(const Substep *step, Problem *problem, int first,
                                 double duration) {
    for (int k = first; k < problem->block_count; k++)
        guess_impulses(step, problem, &problem->blocks[k], duration);
    problem->guessed |= first == 0 && problem->block_count;
}

typedef struct {
    const Substep *step;
    Real half;
    int count;
} Rounds;

static bool revise_kick(void *self) {
    enum { MOST_ROUNDS = 8 };
    Rounds *rounds = self;
    const Substep *step = rounds->step;
    Workspace *workspace = step->workspace;
    if (++rounds->count == MOST_ROUNDS ||
        !correct_joint_biases(step, &workspace->first, workspace->kicked))
        return false;
    copy_frames(step->island, step->frames, workspace->kicked);
    accelerate(step, workspace->kicked, rounds->half);
    return true;
}

// Joints hold exactly after the drift: the solve is repeated with what the drift showed, and each
// round gains a factor of about the angle turned.
static bool kick_with_joints(Substep *step, Real half) {
    Workspace *workspace = step->workspace;
    Problem *problem = &workspace->first;
    int first = problem->block_count;
    if (!add_joints_to_first_kick(step, problem, half))
        return false;
    guess_joint_impulses(step, problem, first, half.value);
    correct_joint_biases(step, problem, step->frames);
    return solve_in_rounds(step->tape, &workspace->solver, problem, workspace->kicked, revise_kick,
                           &(Rounds){step, half, 0}) &&
           note_solution(step, problem, half.value);
}

bool first_kick(Substep *step) {
    Workspace *workspace = step->workspace;
    Problem *problem = &workspace->first;
    Real half = real_times(step->tape, 0.5, step->h);
    copy_frames(step->island, step->frames, workspace->kicked);
    accelerate(step, workspace->kicked, half);
    step->bending = 0;
    problem_clear(problem);
    for (int k = 0; k < workspace->contacts.count; k++) {
        const Contact *contact = &workspace->contacts.items[k];
        bool compliant = contact->rule->law == LAW_COMPLIANT;
        if (compliant ? !is_pressed_in(step, contact)
                      : !step->pile && !is_resting(step, contact, step->frames))
            continue;
        Block *block = add_contact(step, problem, contact);
        if (!block)
            return false;
        guess_impulses(step, problem, block, half.value);
        if (compliant)
            prescribe(step, problem, block, contact, step->frames, half);
        else
            problem->rows[block->row].bias = gap_bias(step, contact);
        problem->rows[block->row].gap = contact->touch.gap;
    }
    if (problem->block_count && !step->pile && !add_curvatures(step, problem, half))
        return false;
    if (step->island->joint_count)
        return kick_with_joints(step, half);
    return solve(step, problem, workspace->kicked, half.value);
}

const Block *first_kick_block(const Substep *step, ContactKey key) {
    const Problem *problem = &step->workspace->first;
    int low = 0, high = problem->block_count;
    while (low < high) {
        int middle = (low + high) / 2, order = compare_keys(&problem->blocks[middle].key, &key);
        if (order == 0)
            return &problem->blocks[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// A contact that bore load goes on, as does one that took over from such a contact as its bodies
// slid or rolled.
static bool lasts(const Substep *step, const Contact *contact, const Block *before,
                  bool ends_in_impact) {
    if (contact->rule->law == LAW_COMPLIANT)
        return before || contact->touch.gap.value < -GAP_TOUCHING * contact->size;
    if (!is_touching(step, contact))
        return false;
    if (before)
        return true;
    bool strikes =
        ends_in_impact && fabs(contact_rate(contact, step->workspace->kicked)) > 1e-2 * step->slow;
    return !strikes && remembers_parts(&step->workspace->memories, contact->key) &&
           !find_contact(&step->workspace->contacts, contact->key);
}

// Where the first kick closed an overlap it may take back that push, so that no velocity is left.
static bool second_kick(Substep *step, Real half, Real share, bool ends_in_impact) {
    Workspace *workspace = step->workspace;
    Problem *problem = &workspace->second;
    Contacts *contacts = &workspace->other_contacts;
    accelerate(step, step->frames, half);
    problem_clear(problem);
    if (!workspace->first.block_count)
        return true;
    if (!gather_contacts(step->tape, step->model, step->frames, step->island, GAP_HELD, contacts))
        return false;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        const Block *before = first_kick_block(step, contact->key);
        if (!lasts(step, contact, before, ends_in_impact))
            continue;
        Block *block = add_contact(step, problem, contact);
        if (!block)
            return false;
        guess_impulses(step, problem, block, half.value);
        if (contact->rule->law == LAW_COMPLIANT)
            prescribe(step, problem, block, contact, workspace->probe, half);
        else if (before && before->tight &&
                 (step->pile || workspace->first.rows[before->row].gap.value <
                                    -0.01 * GAP_TOUCHING * contact->size))
            block->least =
                real_times(step->tape, -1,
                           real_mul(step->tape, share, workspace->first.rows[before->row].impulse));
    }
    int first = problem->block_count;
    if (!add_joints_to_second_kick(step, problem, half, share))
        return false;
    guess_joint_impulses(step, problem, first, half.value);
    return solve(step, problem, step->frames, half.value);
}

static bool needs_end_velocities(const Substep *step) {
    const Problem *first = &step->workspace->first;
    for (int k = 0; k < first->block_count; k++)
        if (first->blocks[k].law == NORMAL_PRESCRIBED &&
            first->rows[first->blocks[k].row].leg_count)
            return true;
    return step->island->term_count;
}

// Forces that depend on velocity see the end's as v(h/2) + (v(h/2) - v(0)), which is second order.
static void drift_island(const Substep *step, Real duration) {
    Workspace *workspace = step->workspace;
    Tape *tape = step->tape;
    bool predicts = needs_end_velocities(step);
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        Frame *frame = &step->frames[b], *kicked = &workspace->kicked[b];
        Real3 gained = {0}, spun = {0};
        if (predicts) {
            gained = real3_sub(tape, kicked->velocity, frame->velocity);
            spun = real3_sub(tape, kicked->spin, frame->spin);
        }
        *frame = *kicked;
        drift(tape, &step->model->bodies[b], frame, duration);
        if (predicts) {
            workspace->probe[b] = *frame;
            workspace->probe[b].velocity = real3_add(tape, frame->velocity, gained);
            workspace->probe[b].spin = real3_add(tape, frame->spin, spun);
        }
    }
}

// Whether a kick's impulses may have added energy: they were not found exactly, or threw a body, as
// they do where friction wedges it against the closing of an overlap.
static bool is_suspect(const Substep *step, const Problem *problem, const Frame *before,
                       const Frame *after) {
    if (!problem->block_count || step->pile || !problem->exact)
        return problem->block_count;
    double fastest[2] = {100 * step->slow * step->slow, 0}; // squared
    for (int k = 0; k < step->island->body_count; k++) {
        int b = step->island->bodies[k];
        fastest[0] =
            larger(fastest[0], vec3_dot(before[b].velocity.value, before[b].velocity.value));
        fastest[1] = larger(fastest[1], vec3_dot(after[b].velocity.value, after[b].velocity.value));
    }
    return fastest[1] > 2 * fastest[0] + pow(2 * step->pressing * step->h.value, 2);
}

bool finish_substep(Substep *step, Real duration, bool ends_in_impact) {
    Workspace *workspace = step->workspace;
    bool booked = step->simulation->keeps_ledger;
    Real share = real(1), half = real_times(step->tape, 0.5, duration);
    if (duration.value != step->h.value || duration.slot != step->h.slot) {
        share = real_div(step->tape, duration, step->h);
        for (int k = 0; k < step->island->body_count; k++) {
            Frame frame = step->frames[step->island->bodies[k]];
            blend_velocities(step->tape, &frame, &workspace->kicked[step->island->bodies[k]],
                             share);
            workspace->kicked[step->island->bodies[k]] = frame;
        }
    }
    Work work = {0};
    bool was_rough = is_suspect(step, &workspace->first, step->frames, workspace->kicked);
    if (booked || was_rough)
        work = impulse_work(step, &workspace->first, share.value, step->frames, workspace->kicked);
    if (booked)
        book_loads(step, half.value, step->frames, workspace->kicked);
    note_joint_rates(step, workspace->kicked);
    drift_island(step, duration);
    note_joint_angles(step);
    if (step->island->term_count || step->island->joint_count)
        find_loads(step, step->island->term_count ? workspace->probe : step->frames);
    if (booked || workspace->first.block_count)
        copy_frames(step->island, step->frames, workspace->kicked);
    if (!second_kick(step, half, share, ends_in_impact))
        return false;
    bool is_rough =
        was_rough || is_suspect(step, &workspace->second, workspace->kicked, step->frames);
    if (!booked && !is_rough)
        return true;
    Work more = impulse_work(step, &workspace->second, 1, workspace->kicked, step->frames);
    // The result must not depend on whether the ledger is kept.
    double gain = more.total + (was_rough ? work.total : 0);
    work = (Work){work.total + more.total, work.on_driven + more.on_driven};
    if (booked)
        book_loads(step, half.value, workspace->kicked, step->frames);
    if (is_rough)
        work.total -= take_back(step, gain);
    if (booked)
        book_impulses(step, work);
    return true;
}
