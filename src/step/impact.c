// An impact after Glocker and Pfeiffer: compression stops every closing contact, then each pushes
// again with at least restitution times that impulse. In each phase friction is bounded by the
// phase's whole normal impulse. Resting contacts take part but do not rebound.
#include "contact/coefficients.h"
#include "step/joint_rows.h"

// A hit whose closing speed is under this share of the bodies' relative speed is a graze.
static const double GRAZING = 1e-3;
// Past this many impacts in a step, bodies that pass a blow to and fro take it together.
enum { MOST_TURNS = 24 };

static bool rebounds(const Substep *step, const Contact *contact, double rate) {
    return -rate > step->slow &&
           -rate * impact_coefficients(NULL, step->model, step->frames, contact).restitution.value >
               step->slow;
}

static bool takes_part(const Substep *step, const Contact *contact, double rate, double lookahead) {
    return contact->rule->law == LAW_RIGID &&
           (is_touching(step, contact) || contact->touch.gap.value + lookahead * rate < 0);
}

// Bodies that touch without load, and do not close, get their own impact afterwards. So a blow
// passes down a row of balls, whether or not they quite touch.
static bool waits_its_turn(const Substep *step, const Contact *contact) {
    const Contacts *contacts = &step->workspace->contacts;
    BodyPair pair = {contact->key.a, contact->key.b, contact->rule};
    int count;
    const Memory *memories = pair_memories(&step->workspace->memories, &pair, &count);
    double mobility = step->model->bodies[pair.a].inverse_mass.value +
                      step->model->bodies[pair.b].inverse_mass.value;
    if (step->pile || step->impacts > MOST_TURNS || is_plastic(step->model, contact->rule))
        return false;
    for (int k = 0; k < count; k++)
        if (memories[k].normal * mobility * step->longest > step->slow)
            return false;
    for (const Contact *other = contacts->items; other < contacts->items + contacts->count; other++)
        if (other->key.a == pair.a && other->key.b == pair.b && is_touching(step, other) &&
            contact_rate(other, step->frames) < -step->slow)
            return false;
    return true;
}

static void notice_hit(const Substep *step, const Contact *contact, double rate,
                       const Contact *previous) {
    Simulation *simulation = step->simulation;
    int a = contact->key.a, b = contact->key.b;
    Vec3 relative = vec3_sub(step->frames[a].velocity.value, step->frames[b].velocity.value);
    bool bounded = isfinite(step->model->bodies[a].radius + step->model->bodies[b].radius);
    simulation->doubts.grazing |= bounded && -rate < GRAZING * vec3_length(relative) &&
                                  !remembers_parts(&step->workspace->memories, contact->key);
    if (-rate <= step->slow || (previous && previous->key.a == a && previous->key.b == b))
        return;
    simulation->doubts.tied |= previous && rebounds(step, contact, rate) &&
                               rebounds(step, previous, contact_rate(previous, step->frames));
    simulation->impacts++;
    for (int k = 0; k < simulation->state.watch_count; k++) {
        Watch *watch = &simulation->state.watches[k];
        if ((watch->a == a && watch->b == b) || (watch->a == b && watch->b == a))
            watch->seen++;
    }
}

static void capture_watches(const Substep *step) {
    State *state = &step->simulation->state;
    for (Watch *watch = state->watches; watch != state->watches + state->watch_count; watch++)
        if (watch->seen >= watch->count && isnan(watch->time)) {
            watch->time = step->time;
            watch->frame = step->frames[watch->body];
        }
}

static bool solve(const Substep *step, Problem *problem) {
    bool solved = solve_impulses(step->tape, &step->workspace->solver, problem, step->frames);
    step->simulation->doubts.approximate |= !problem->exact;
    return solved;
}

// Copies the compression's rows, and asks of each rebounding contact its share of their impulse.
static bool pose_restitution(const Substep *step, double weakening) {
    const Problem *compression = &step->workspace->first;
    Problem *problem = &step->workspace->second;
    if (!ARRAY_RESERVE(problem->rows, problem->row_capacity, compression->row_count) ||
        !ARRAY_RESERVE(problem->blocks, problem->block_capacity, compression->block_count))
        return false;
    problem_clear(problem);
    for (; problem->row_count < compression->row_count; problem->row_count++) {
        problem->rows[problem->row_count] = compression->rows[problem->row_count];
        problem->rows[problem->row_count].impulse = real(0);
    }
    for (; problem->block_count < compression->block_count; problem->block_count++) {
        Block *block = &problem->blocks[problem->block_count];
        *block = compression->blocks[problem->block_count];
        if (block->lossless) // an armature now resists a change from the compressed rate
            problem->rows[block->row].bias = real_times(
                step->tape, -1, row_velocity(step->tape, &problem->rows[block->row], step->frames));
        if (block->tight)
            block->least =
                real_mul(step->tape, real_times(step->tape, weakening, block->restitution),
                         compression->rows[block->row].impulse);
    }
    return true;
}

// Unequal restitutions among simultaneous contacts can add energy; the rebound is then weakened.
static bool restitute(const Substep *step, Work *work) {
    Workspace *workspace = step->workspace;
    TapeMark mark = tape_mark(step->tape);
    copy_frames(step->island, step->frames, workspace->probe);
    for (int percent = 100;; percent = percent > 20 ? percent - 5 : 0) {
        double weakening = percent / 100.0;
        if (!pose_restitution(step, weakening) || !solve(step, &workspace->second))
            return false;
        Work more = impulse_work(step, &workspace->second, 1, workspace->probe, step->frames);
        if (more.total <= -work->total * (1 + 1e-5) || weakening == 0) {
            *work = (Work){work->total + more.total, work->on_driven + more.on_driven};
            return true;
        }
        tape_rewind(step->tape, mark);
        copy_frames(step->island, workspace->probe, step->frames);
    }
}

// In a sampled run no two impacts are quite alike. Only a step's first is struck off its point,
// since the true point may then still close, and is hit again.
static void scatter_hit(const Substep *step, Coefficients *coefficients, Contact *contact) {
    const double reach = 0.4; // of the contact's size, for a scatter of 1
    Luck *luck = &step->simulation->luck;
    Vec3 away, normal = contact->touch.normal.value;
    coefficients->friction.value *= exp(luck->impacts * random_normal(&luck->random));
    coefficients->restitution.value = smaller(
        1, coefficients->restitution.value * exp(luck->impacts * random_normal(&luck->random)));
    for (int axis = 0; axis < 3; axis++)
        AXIS(away, axis) = axis < step->model->scene->dimensions ? random_normal(&luck->random) : 0;
    away = vec3_add_scaled(away, -vec3_dot(away, normal), normal);
    if (step->impacts <= 1)
        contact->touch.point.value = vec3_add_scaled(contact->touch.point.value,
                                                     reach * luck->impacts * contact->size, away);
}

static bool add_hit(const Substep *step, Problem *problem, const Contact *contact, double rate) {
    Coefficients coefficients = impact_coefficients(step->tape, step->model, step->frames, contact);
    bool rebounding = -rate * coefficients.restitution.value > step->slow;
    Contact scattered;
    if (step->simulation->luck.impacts > 0 && -rate > 10 * step->slow) {
        scattered = *contact;
        contact = &scattered;
        scatter_hit(step, &coefficients, &scattered);
    }
    Block *block = problem_add_contact(step->tape, problem, step->model, step->frames, contact,
                                       &coefficients.friction);
    if (block && rebounding)
        block->restitution = coefficients.restitution;
    return block;
}

bool resolve_impact(const Substep *step, double lookahead) {
    Workspace *workspace = step->workspace;
    Problem *problem = &workspace->first;
    const Contacts *contacts = &workspace->contacts;
    if (lookahead == 0 && !postpone_independent_hits(step, step->frames, &workspace->contacts))
        return false;
    const Contact *last_hit = NULL;
    bool closing = false, rebounding = false;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        double rate = contact_rate(contact, step->frames);
        bool hit =
            rate < 0 && contact->touch.gap.value + lookahead * rate < GAP_TOUCHING * contact->size;
        if (hit && lookahead == 0) {
            notice_hit(step, contact, rate, last_hit);
            last_hit = -rate > step->slow ? contact : last_hit;
        }
        if (takes_part(step, contact, rate, lookahead)) {
            closing |= rate < 0;
            rebounding |= rebounds(step, contact, rate);
        }
    }
    find_limit_hits(step, lookahead, &closing, &rebounding);
    if (lookahead > 0 ? rebounding : closing) {
        problem_clear(problem);
        for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
             contact++) {
            double rate = contact_rate(contact, step->frames);
            if (!takes_part(step, contact, rate, lookahead) ||
                (rebounding && waits_its_turn(step, contact)))
                continue;
            if (!add_hit(step, problem, contact, rate))
                return false;
        }
        copy_frames(step->island, step->frames, workspace->probe);
        if (!add_joints_to_impact(step, problem, lookahead) || !solve(step, problem))
            return false;
        Work work = impulse_work(step, problem, 1, workspace->probe, step->frames);
        if (!problem->exact)
            work.total -= take_back(step, work.total);
        if (rebounding && !restitute(step, &work))
            return false;
        if (step->simulation->keeps_ledger)
            book_impulses(step, work);
    }
    capture_watches(step);
    return true;
}
