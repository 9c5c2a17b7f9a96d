// Impacts at one instant. Those that do not affect each other, as when a smooth ball meets both
// walls of a corner, are taken one after another with no time between. That changes no motion, and
// gives each the derivative of its own time.
#include "contact/coefficients.h"
#include "step/workspace.h"

static const double COUPLING = 1e-6; // of the mobility: less counts as none

static bool is_hit(const Substep *step, const Contact *contact, const Frame *frames) {
    return contact->rule->law == LAW_RIGID &&
           contact->touch.gap.value < GAP_TOUCHING * contact->size &&
           contact_rate(contact, frames) < -step->slow;
}

static bool is_same_pair(const Contact *p, const Contact *q) {
    return p->key.a == q->key.a && p->key.b == q->key.b;
}

// Whether an impulse at one changes the speed at the other, by way of this body.
static bool couple_through(const Substep *step, const Frame *frames, int b, const Contact *p,
                           const Contact *q) {
    const Body *body = &step->model->bodies[b];
    if (body->motion != MOTION_FREE || (q->key.a != b && q->key.b != b))
        return false;
    if (!is_frictionless(step->model, p->rule) || !is_frictionless(step->model, q->rule))
        return true;
    const Pose *pose = &frames[b].pose;
    Vec3 lever = vec3_sub(p->touch.point.value, pose->position.value);
    Real3 turn = body_spin_change(NULL, body, pose->rotation,
                                  real3(vec3_cross(lever, p->touch.normal.value)));
    Vec3 change = vec3_add_scaled(
        vec3_cross(turn.value, vec3_sub(q->touch.point.value, pose->position.value)),
        body->inverse_mass.value, p->touch.normal.value);
    return fabs(vec3_dot(change, q->touch.normal.value)) > COUPLING * body_mobility(body, lever);
}

static bool are_coupled(const Substep *step, const Frame *frames, const Contact *p,
                        const Contact *q) {
    return q->rule->law == LAW_RIGID && is_touching(step, q) &&
           (is_same_pair(p, q) || couple_through(step, frames, p->key.a, p, q) ||
            couple_through(step, frames, p->key.b, p, q));
}

// The first hit whose gap has closed, if another pair is hit too; otherwise -1.
static int find_leader(const Substep *step, const Frame *frames, const Contacts *contacts) {
    int leader = -1;
    for (int k = 0; leader < 0 && k < contacts->count; k++)
        if (contacts->items[k].touch.gap.value < GAP_MET * contacts->items[k].size &&
            is_hit(step, &contacts->items[k], frames))
            leader = k;
    for (int k = 0; leader >= 0 && k < contacts->count; k++)
        if (!is_same_pair(&contacts->items[leader], &contacts->items[k]) &&
            is_hit(step, &contacts->items[k], frames))
            return leader;
    return -1;
}

bool postpone_independent_hits(const Substep *step, const Frame *frames, Contacts *contacts) {
    int leader = step->pile || step->island->joint_count || contacts->count < 2
                     ? -1
                     : find_leader(step, frames, contacts);
    if (leader < 0)
        return true;
    Arena *arena = &step->workspace->scratch;
    ArenaMark mark = arena_mark(arena);
    int *queue = ARENA_TAKE(arena, int, contacts->count);
    bool *joined = ARENA_NEW(arena, bool, contacts->count);
    if (!queue || !joined)
        return false;
    queue[0] = leader;
    joined[leader] = true;
    for (int next = 0, count = 1; next < count; next++)
        for (int k = 0; k < contacts->count; k++)
            if (!joined[k] &&
                are_coupled(step, frames, &contacts->items[queue[next]], &contacts->items[k])) {
                joined[k] = true;
                queue[count++] = k;
            }
    int kept = 0;
    for (int k = 0; k < contacts->count; k++)
        if (joined[k] || !is_hit(step, &contacts->items[k], frames))
            contacts->items[kept++] = contacts->items[k];
    contacts->count = kept;
    arena_release(arena, mark);
    return true;
}
