// The times, within a substep, at which a slip turns to sticking or two bodies meet. Both are
// differentiated, which is what makes a derivative through an impact right.
#include "step/workspace.h"

enum { MOST_SAMPLES = 200 };

// The slip along its first direction, at the start and after the first kick.
static void measure_slip(Tape *tape, const Substep *step, const Block *block, Real *before,
                         Real *after) {
    const Row *rows = &step->workspace->first.rows[block->row];
    *before = *after = real(0);
    for (int r = 1; r <= block->tangents; r++) {
        Real start = row_velocity(tape, &rows[r], step->frames);
        Real halfway =
            real_add(tape, row_velocity(tape, &rows[r], step->workspace->kicked), rows[r].bias);
        *before = real_add(tape, *before, real_mul(tape, start, start));
        *after = real_add(tape, *after, real_mul(tape, start, halfway));
    }
}

// Slip falls linearly, so it ends at (h/2) before / (before - after).
static Real sticking_time(Tape *tape, const Substep *step, Real before, Real after) {
    return real_div(tape, real_mul(tape, real_times(tape, 0.5, step->h), before),
                    real_sub(tape, before, after));
}

bool find_sticking(const Substep *step, Real *duration, bool *too_early) {
    const Problem *problem = &step->workspace->first;
    const Block *first = NULL;
    double earliest = duration->value;
    *too_early = false;
    for (const Block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        if (block->sliding == FRICTION_NONE)
            continue;
        Real before, after;
        measure_slip(NULL, step, block, &before, &after);
        double slight = 0.25 * block->friction.value * step->slow;
        if (before.value <= slight * slight || after.value >= before.value)
            continue;
        double time = sticking_time(NULL, step, before, after).value;
        if (after.value <= 1e-5 * before.value) {
            *too_early = true;
        } else if (time < earliest) {
            earliest = time;
            first = block;
        }
    }
    if (!first || *too_early)
        return false;
    Real before, after;
    measure_slip(step->tape, step, first, &before, &after);
    *duration = sticking_time(step->tape, step, before, after);
    return true;
}

// Two parts on their way through the substep.
typedef struct {
    const Substep *step;
    ContactKey key;
    const Part *a, *b;
    double size;
    Vec3 start_velocity, end_velocity; // of a's centre relative to b's
    double turning_speed;              // m/s: bounds the speed of surface points about the centres
    double speed, acceleration;        // bound those of any gap
    int known_count;                   // touches seen at the start, and how deep each was
    int known[MOST_TOUCHES];
    double floors[MOST_TOUCHES];
} Approach;

static void bound_motion(const Substep *step, const BodyPair *pair, double limit,
                         Approach *approach) {
    approach->step = step;
    approach->key = (ContactKey){pair->a, pair->b, 0, 0};
    approach->start_velocity = vec3(0, 0, 0);
    approach->turning_speed = approach->acceleration = 0;
    double share = 2 * limit / step->h.value, spins = 0;
    Vec3 gained = {0};
    for (int side = 0; side < 2; side++) {
        int b = side ? pair->b : pair->a, other = side ? pair->a : pair->b;
        const Frame *start = &step->frames[b], *kicked = &step->workspace->kicked[b];
        double sign = side ? -1 : 1, radius = step->model->bodies[b].turning_radius;
        if (step->model->bodies[b].motion == MOTION_FIXED)
            continue;
        approach->start_velocity =
            vec3_add_scaled(approach->start_velocity, sign, start->velocity.value);
        gained =
            vec3_add_scaled(gained, sign, vec3_sub(kicked->velocity.value, start->velocity.value));
        if (radius == 0)
            continue;
        if (isinf(radius))
            radius = 2 * step->model->bodies[other].radius +
                     vec3_length(vec3_sub(start->pose.position.value,
                                          step->frames[other].pose.position.value));
        double spun = vec3_length(vec3_sub(kicked->spin.value, start->spin.value));
        double spin = vec3_length(start->spin.value) + share * spun;
        approach->turning_speed += 1.1 * spin * radius;
        approach->acceleration += (2 * spun / step->h.value + 2 * spin * spin) * radius;
        spins += isfinite(step->model->bodies[other].radius) ? spin : 0;
    }
    approach->end_velocity = vec3_add_scaled(approach->start_velocity, share, gained);
    approach->speed = approach->turning_speed + larger(vec3_length(approach->start_velocity),
                                                       vec3_length(approach->end_velocity));
    approach->acceleration += 2 * vec3_length(gained) / step->h.value + 2 * spins * approach->speed;
}

// With the velocities of that instant. It is made in `room`, unless the body has not moved.
static const Frame *frame_at(const Substep *step, int body, double time, Frame *room) {
    const Frame *start = &step->frames[body], *kicked = &step->workspace->kicked[body];
    if (time == 0 || step->model->bodies[body].motion == MOTION_FIXED)
        return start;
    *room = frame_after(NULL, step, body, real(time));
    double share = time / step->h.value;
    room->velocity.value = vec3_add_scaled(room->velocity.value, share,
                                           vec3_sub(kicked->velocity.value, start->velocity.value));
    room->spin.value =
        vec3_add_scaled(room->spin.value, share, vec3_sub(kicked->spin.value, start->spin.value));
    return room;
}

// The gap above where it began, if it began overlapping; NaN for a touch that cannot be an impact.
static double free_gap(Approach *approach, const Touch *touch, double rate, double time) {
    approach->key.feature = touch->feature;
    if (first_kick_block(approach->step, approach->key))
        return NAN;
    if (time == 0) {
        approach->known[approach->known_count] = touch->feature;
        approach->floors[approach->known_count++] = smaller(touch->gap.value, 0);
    }
    for (int k = 0; k < approach->known_count; k++)
        if (approach->known[k] == touch->feature)
            return touch->gap.value - approach->floors[k];
    bool takes_over = touch->gap.value < GAP_TOUCHING * approach->size &&
                      fabs(rate) <= approach->step->slow + 0.05 * approach->speed &&
                      remembers_parts(&approach->step->workspace->memories, approach->key);
    return takes_over ? NAN : touch->gap.value;
}

typedef struct {
    bool hit;
    double advance; // s: safe to go on by; after a hit, back to where its gap was zero
} Sample;

// No gap can close before gap + rate t - acceleration t^2 / 2 does. This converges quadratically.
static double safe_time(double gap, double rate, double acceleration) {
    double root = sqrt(rate * rate + 2 * acceleration * larger(gap, 0));
    if (rate < 0)
        return 2 * gap / (root - rate);
    return acceleration > 0 ? (root + rate) / acceleration : INFINITY;
}

// An edge that is level with a face, as at the seam of two flush boxes, seems to strike the side
// below that face; a moment later it lies on the face, and no deeper. Returns that moment, or 0.
static double time_to_skim(const Approach *approach, const Touch *touch, double rate, double time) {
    const ShapeKind *kind_a = approach->a->shape.kind, *kind_b = approach->b->shape.kind;
    double depth = GAP_TOUCHING * approach->size, moment = 4 * depth / -rate;
    if (kind_a->unbounded || kind_b->unbounded || kind_a->round || kind_b->round ||
        moment > approach->step->longest)
        return 0;
    Frame rooms[2];
    const Frame *a = frame_at(approach->step, approach->key.a, time + moment, &rooms[0]);
    const Frame *b = frame_at(approach->step, approach->key.b, time + moment, &rooms[1]);
    Shape shape_a = place_part(NULL, approach->a, a), shape_b = place_part(NULL, approach->b, b);
    Manifold later;
    collide(NULL, &shape_a, &shape_b, 0, &later);
    bool skims = later.separation > -depth && vec3_dot(later.axis, touch->normal.value) < 0.5;
    return skims ? moment : 0;
}

static Sample take_sample(Approach *approach, double time, double limit) {
    Frame rooms[2];
    const Frame *a = frame_at(approach->step, approach->key.a, time, &rooms[0]);
    const Frame *b = frame_at(approach->step, approach->key.b, time, &rooms[1]);
    Shape shape_a = place_part(NULL, approach->a, a), shape_b = place_part(NULL, approach->b, b);
    double zero = GAP_ZERO * approach->size, reach = approach->speed * (limit - time) + zero;
    Sample sample = {false, INFINITY};
    if (part_clearance(approach->a, &shape_a, approach->b, &shape_b) > reach)
        return sample;
    Manifold manifold;
    collide(NULL, &shape_a, &shape_b, reach, &manifold);
    double closing =
        approach->turning_speed - smaller(vec3_dot(manifold.axis, approach->start_velocity),
                                          vec3_dot(manifold.axis, approach->end_velocity));
    if (manifold.separation > zero + larger(closing, 0) * (limit - time))
        return sample;

    // Between two bounded shapes new features may come, so they never move far unseen.
    sample.advance =
        0.25 * (approach->a->inner_radius + approach->b->inner_radius) / approach->speed;
    double back = 0;
    for (const Touch *touch = manifold.touches; touch < manifold.touches + manifold.count;
         touch++) {
        double rate = touch_rate(touch, a, b), gap = free_gap(approach, touch, rate, time);
        if (gap <= zero && rate < 0) {
            double skimming = sample.hit ? 0 : time_to_skim(approach, touch, rate, time);
            if (skimming > 0)
                return (Sample){false, skimming};
            sample.hit = true;
            back = gap < -zero ? smaller(back, -gap / rate) : back;
        } else if (!isnan(gap)) {
            sample.advance = smaller(sample.advance, safe_time(gap, rate, approach->acceleration));
        }
    }
    if (closing > 0)
        sample.advance = larger(sample.advance, manifold.separation / closing);
    sample.advance = sample.hit ? back : larger(sample.advance, 1e-9 * limit);
    return sample;
}

// The first time before `limit` at which the parts meet, or infinity. Should the search take too
// long it stops where it is, and the substep ends there with no harm.
static double meeting_time(Approach *approach, double limit) {
    double time = 0, clear = 0, overlapping = INFINITY;
    for (int k = 0; k < MOST_SAMPLES; k++) {
        Sample sample = take_sample(approach, time, limit);
        if (sample.hit && (sample.advance == 0 || time - clear <= 1e-12 * limit))
            return time;
        if (sample.hit)
            overlapping = time;
        else
            clear = time;
        double next = time + sample.advance;
        if (isfinite(overlapping)) {
            if (overlapping - clear <= 1e-12 * limit)
                return overlapping;
            time = next > clear && next < overlapping ? next : (clear + overlapping) / 2;
        } else if (time == limit || isinf(next)) {
            return INFINITY;
        } else {
            time = smaller(next, limit);
        }
    }
    return time;
}

static double pair_meeting_time(const Substep *step, const BodyPair *pair, double limit) {
    const Body *a = &step->model->bodies[pair->a], *b = &step->model->bodies[pair->b];
    Approach approach;
    bound_motion(step, pair, limit, &approach);
    double earliest = INFINITY;
    for (int parts = 0; approach.speed > 0 && parts < a->part_count * b->part_count; parts++) {
        approach.key.parts = parts;
        approach.a = &a->parts[parts / b->part_count];
        approach.b = &b->parts[parts % b->part_count];
        approach.size = smaller(approach.a->inner_radius, approach.b->inner_radius);
        approach.known_count = 0;
        if (isfinite(approach.size))
            earliest = smaller(earliest, meeting_time(&approach, smaller(limit, earliest)));
    }
    return earliest;
}

// The time is the root of the closing gaps, each in units of its own closing speed: so when
// several close at once and affect each other, it moves by the mean of what each would ask.
static bool differentiate_time(const Substep *step, Real *time) {
    Workspace *workspace = step->workspace;
    Tape *tape = step->tape;
    Contacts *contacts = &workspace->other_contacts;
    TapeMark unknown = tape_mark(tape);
    Real guess = {time->value, tape_slots(tape, true, 1)}, sum = real(0);
    for (int k = 0; k < step->island->body_count; k++)
        workspace->probe[step->island->bodies[k]] =
            frame_after(tape, step, step->island->bodies[k], guess);
    if (!gather_contacts(tape, step->model, workspace->probe, step->island, GAP_MET, contacts))
        return false;
    for (int k = 0; k < step->island->body_count; k++) {
        Frame room;
        workspace->probe[step->island->bodies[k]] =
            *frame_at(step, step->island->bodies[k], time->value, &room);
    }
    if (!postpone_independent_hits(step, workspace->probe, contacts))
        return false;
    for (const Contact *contact = contacts->items; contact < contacts->items + contacts->count;
         contact++) {
        if (first_kick_block(step, contact->key))
            continue;
        double rate = contact_rate(contact, workspace->probe);
        if (rate < -1e-2 * step->slow && contact->touch.gap.value > -GAP_HELD * contact->size)
            sum = real_add_times(tape, sum, 1 / rate, contact->touch.gap);
    }
    time->slot = tape_root(tape, unknown, sum.slot, 1);
    return true;
}

bool find_impact(const Substep *step, Real *duration, bool *found) {
    double earliest = INFINITY;
    for (int k = 0; k < step->island->pair_count; k++)
        earliest = smaller(earliest, pair_meeting_time(step, &step->island->pairs[k],
                                                       smaller(duration->value, earliest)));
    *found = isfinite(earliest);
    if (!*found)
        return true;
    *duration = real(earliest);
    return !step->tape || differentiate_time(step, duration);
}
