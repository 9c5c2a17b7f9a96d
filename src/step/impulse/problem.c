#include "step/impulse/problem.h"

#include <stdlib.h>

void problem_free(Problem *problem) {
    free(problem->rows);
    free(problem->blocks);
}

Block *problem_add_block(Problem *problem, ContactKey key, int tangents) {
    if (!ARRAY_RESERVE(problem->blocks, problem->block_capacity, problem->block_count + 1) ||
        !ARRAY_RESERVE(problem->rows, problem->row_capacity, problem->row_count + 1 + tangents))
        return NULL;
    Block *block = &problem->blocks[problem->block_count++];
    // Field by field: GCC clears a whole one with a string instruction, which is slow to start,
    // and a chain of assignments would wait to read each back.
    block->law = NORMAL_PUSHES;
    block->least = real(0);
    block->friction = real(0);
    block->restitution = real(0);
    block->elastic = 0;
    block->lossless = block->tight = false;
    block->sliding = FRICTION_NONE;
    block->row = problem->row_count;
    block->tangents = tangents;
    block->key = key;
    for (int k = 0; k <= tangents; k++) {
        Row *row = &problem->rows[problem->row_count++];
        row->leg_count = 0;
        row->bias = real(0);
        row->yield = real(0);
        row->impulse = real(0);
    }
    return block;
}

// The rows of the block before the last, if they have the same normal and as many tangents.
static const Row *rows_alike(const Problem *problem, const Real3 *normal) {
    const Block *last = &problem->blocks[problem->block_count - 1];
    if (problem->block_count < 2 || last[-1].tangents != last->tangents)
        return NULL;
    const Row *rows = &problem->rows[last[-1].row];
    const Real3 *own = &rows->legs->linear;
    bool alike = rows->leg_count && own->slot == normal->slot && own->value.x == normal->value.x &&
                 own->value.y == normal->value.y && own->value.z == normal->value.z;
    return alike ? rows : NULL;
}

STAGE void add_leg(Tape *tape, Row *row, int body, int side, Real3 lever, Real3 direction) {
    Leg *leg = &row->legs[row->leg_count++];
    leg->body = body;
    leg->sign = side ? -1 : 1;
    leg->linear = direction;
    leg->angular = real3_cross(tape, lever, direction);
}

STAGE Block *add_contact(Tape *tape, Problem *problem, const Model *model, const Frame *frames,
                         const Contact *contact, const Real *friction) {
    bool rough = friction && (friction->value > 0 || (tape && friction->slot));
    int tangents = rough ? model->scene->dimensions - 1 : 0;
    Block *block = problem_add_block(problem, contact->key, tangents);
    if (!block)
        return NULL;
    Real3 normal = contact->touch.normal, first = {0}, second = {0};
    const Row *alike = rough ? rows_alike(problem, &contact->touch.normal) : NULL;
    if (rough)
        block->friction = *friction;
    if (alike) {
        first = alike[1].legs->linear;
        second = alike[tangents].legs->linear;
    } else if (rough) {
        Vec3 across = tangents == 1 ? vec3_axis(2) : vec3_least_axis(normal.value);
        first = real3_unit(tape, real3_cross(tape, real3(across), normal));
        if (tangents == 2)
            second = real3_cross(tape, normal, first);
    }
    Row *rows = &problem->rows[block->row];
    for (int side = 0; side < 2; side++) {
        int body = side ? contact->key.b : contact->key.a;
        if (model->bodies[body].motion == MOTION_FIXED)
            continue;
        Real3 lever = real3_sub(tape, contact->touch.point, frames[body].pose.position);
        add_leg(tape, rows, body, side, lever, normal);
        if (tangents > 0)
            add_leg(tape, &rows[1], body, side, lever, first);
        if (tangents > 1)
            add_leg(tape, &rows[2], body, side, lever, second);
    }
    return block;
}

// It is compiled apart without the links.
Block *problem_add_contact(Tape *tape, Problem *problem, const Model *model, const Frame *frames,
                           const Contact *contact, const Real *friction) {
    return tape ? add_contact(tape, problem, model, frames, contact, friction)
                : add_contact(NULL, problem, model, frames, contact, friction);
}

static void link_product(Tape *tape, Slot out, double sign, Real3 a, Real3 b) {
    Vec3 by_a = vec3_scale(sign, b.value), by_b = vec3_scale(sign, a.value);
    tape_link(tape, out, 1, a.slot, 3, &by_a);
    tape_link(tape, out, 1, b.slot, 3, &by_b);
}

Real row_velocity(Tape *tape, const Row *row, const Frame *frames) {
    Real u = {0, tape_slots(tape, true, 1)};
    for (const Leg *leg = row->legs; leg < row->legs + row->leg_count; leg++) {
        const Frame *frame = &frames[leg->body];
        u.value += leg->sign * (vec3_dot(leg->linear.value, frame->velocity.value) +
                                vec3_dot(leg->angular.value, frame->spin.value));
    }
    for (const Leg *leg = row->legs; tape && leg < row->legs + row->leg_count; leg++) {
        link_product(tape, u.slot, leg->sign, leg->linear, frames[leg->body].velocity);
        link_product(tape, u.slot, leg->sign, leg->angular, frames[leg->body].spin);
    }
    return u;
}
