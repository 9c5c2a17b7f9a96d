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
    *block = (Block){.row = problem->row_count, .tangents = tangents, .key = key};
    for (int k = 0; k <= tangents; k++) {
        Row *row = &problem->rows[problem->row_count++];
        row->leg_count = 0;
        row->bias = row->yield = row->impulse = real(0);
    }
    return block;
}

Block *problem_add_contact(Tape *tape, Problem *problem, const Model *model, const Frame *frames,
                           const Contact *contact, const Real *friction) {
    bool rough = friction && (friction->value > 0 || (tape && friction->slot));
    int tangents = rough ? model->scene->dimensions - 1 : 0;
    Block *block = problem_add_block(problem, contact->key, tangents);
    if (!block)
        return NULL;
    Real3 directions[3] = {contact->touch.normal};
    if (rough) {
        block->friction = *friction;
        Vec3 across = tangents == 1 ? vec3_axis(2) : vec3_least_axis(directions[0].value);
        directions[1] = real3_unit(tape, real3_cross(tape, real3(across), directions[0]));
        if (tangents == 2)
            directions[2] = real3_cross(tape, directions[0], directions[1]);
    }
    for (int side = 0; side < 2; side++) {
        int body = side ? contact->key.b : contact->key.a;
        if (model->bodies[body].motion == MOTION_FIXED)
            continue;
        Real3 lever = real3_sub(tape, contact->touch.point, frames[body].pose.position);
        for (int k = 0; k <= tangents; k++) {
            Row *row = &problem->rows[block->row + k];
            Leg *leg = &row->legs[row->leg_count++];
            leg->body = body;
            leg->sign = side ? -1 : 1;
            leg->linear = directions[k];
            leg->angular = real3_cross(tape, lever, directions[k]);
        }
    }
    return block;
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
        if (tape) {
            link_product(tape, u.slot, leg->sign, leg->linear, frame->velocity);
            link_product(tape, u.slot, leg->sign, leg->angular, frame->spin);
        }
    }
    return u;
}
