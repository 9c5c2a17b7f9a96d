#include "math/tape.h"

#include <stdlib.h>

#include "base/arena.h"
#include "math/dense.h"
#include "math/four.h"
#include "math/vector.h"

void tape_clear(Tape *tape) {
    tape->end = (TapeMark){.slots = 1};
    tape->out_of_memory = false;
}

void tape_free(Tape *tape) {
    free(tape->links);
    free(tape->numbers);
    free(tape->scratch);
    free(tape->marks);
    *tape = (Tape){0};
}

bool tape_grow(Tape *tape, size_t numbers) {
    bool grown = ARRAY_RESERVE(tape->links, tape->link_capacity, tape->end.links + 1) &&
                 ARRAY_RESERVE(tape->numbers, tape->number_capacity, tape->end.numbers + numbers);
    tape->out_of_memory |= !grown;
    return grown;
}

double *tape_operator(Tape *tape, const void *record, size_t size, size_t count) {
    size_t head = (size + sizeof(double) - 1) / sizeof(double);
    if (!tape_has_room(tape, head + count))
        return NULL;
    double *copy = memcpy(&tape->numbers[tape->end.numbers], record, size);
    tape->links[tape->end.links++] = (Link){.kind = LINK_OPERATOR, .offset = tape->end.numbers};
    tape->end.numbers += head + count;
    return copy + head;
}

static const Operator *operator_of(const double *record) {
    const Operator *own;
    memcpy(&own, record, sizeof own);
    return own;
}

#define KERNEL static inline __attribute__((always_inline)) void

// Lanes are taken two Fours at a time, since every count of them is even.
_Static_assert(TAPE_LANE_GROUP % 8 == 0, "a group of lanes holds pairs of Fours");

KERNEL add_scaled(Four *out, double scale, const Four *in, int count) {
    for (ptrdiff_t k = 0; k < count; k += 2) {
        out[k] += scale * in[k];
        out[k + 1] += scale * in[k + 1];
    }
}

// out[i] += the sum of jacobian[i down + j across] in[j], where each is `groups` long.
KERNEL add_product(Four *restrict out, int rows, const Four *restrict in, int columns,
                   const double *jacobian, ptrdiff_t down, ptrdiff_t across, ptrdiff_t groups) {
    for (ptrdiff_t g = 0; g < groups; g += 2)
        for (int i = 0; i < rows; i++) {
            Four low = out[i * groups + g], high = out[i * groups + g + 1];
            for (int j = 0; j < columns; j++) {
                low += jacobian[i * down + j * across] * in[j * groups + g];
                high += jacobian[i * down + j * across] * in[j * groups + g + 1];
            }
            out[i * groups + g] = low;
            out[i * groups + g + 1] = high;
        }
}

// The usual sizes get loops of their own, which the compiler unrolls.
KERNEL add_block(Four *out, int rows, const Four *in, int columns, const double *jacobian,
                 bool transposed, int groups) {
    if (rows == 3 && columns == 3)
        add_product(out, 3, in, 3, jacobian, transposed ? 1 : 3, transposed ? 3 : 1, groups);
    else if (rows == 3 && columns == 1)
        add_product(out, 3, in, 1, jacobian, 1, 1, groups);
    else if (rows == 1 && columns == 3)
        add_product(out, 1, in, 3, jacobian, 1, 1, groups);
    else
        add_product(out, rows, in, columns, jacobian, transposed ? 1 : columns,
                    transposed ? rows : 1, groups);
}

// `tangents` starts at slot `lowest`; earlier slots count as constant.
HOT_LOOP static void push_links(Tape *tape, size_t first, Slot lowest, double *tangents,
                                int lanes) {
    int groups = lanes / 4;
    const double *numbers = tape->numbers;
    const Link *links = tape->links;
    for (size_t k = first, end = tape->end.links; k < end; k++) {
        const Link *link = &links[k];
        if (link->in < lowest)
            continue;
        Four *out = (Four *)tangents + (ptrdiff_t)(link->out - lowest) * groups;
        const Four *in = (Four *)tangents + (ptrdiff_t)(link->in - lowest) * groups;
        if (link->kind == LINK_SCALED)
            add_scaled(out, link->scale, in, link->rows * groups);
        else if (link->kind == LINK_OPERATOR)
            tape->out_of_memory |=
                !operator_of(&numbers[link->offset])->push(&numbers[link->offset], tangents, lanes);
        else
            add_block(out, link->rows, in, link->columns, &numbers[link->offset], false, groups);
    }
}

void tape_push(Tape *tape, TapeMark from, double *tangents, int lanes) {
    push_links(tape, from.links, 0, tangents, lanes);
}

// `in` += jacobian' `out`. A zero adjoint passes nothing on, even through an infinite slope.
KERNEL pull_block(double *restrict in, int columns, const double *restrict out, int rows,
                  const double *jacobian) {
    for (int i = 0; i < rows; i++, jacobian += columns)
        if (out[i] != 0)
            for (int j = 0; j < columns; j++)
                in[j] += jacobian[j] * out[i];
}

void tape_pull(Tape *tape, TapeMark from, TapeMark to, double *adjoints) {
    for (size_t k = to.links; k-- > from.links;) {
        const Link *link = &tape->links[k];
        double *in = adjoints + link->in;
        const double *out = adjoints + link->out;
        if (link->kind == LINK_SCALED && link->rows == 1) {
            *in += link->scale * *out;
        } else if (link->kind == LINK_SCALED && link->rows == 3) {
            for (int i = 0; i < 3; i++)
                in[i] += link->scale * out[i];
        } else if (link->kind == LINK_SCALED) {
            for (int i = 0; i < link->rows; i++)
                in[i] += link->scale * out[i];
        } else if (link->kind == LINK_OPERATOR) {
            const double *record = tape->numbers + link->offset;
            tape->out_of_memory |= !operator_of(record)->pull(record, adjoints);
        } else if (link->columns == 3) {
            pull_block(in, 3, out, link->rows, tape->numbers + link->offset);
        } else if (link->columns == 1) {
            pull_block(in, 1, out, link->rows, tape->numbers + link->offset);
        } else {
            pull_block(in, link->columns, out, link->rows, tape->numbers + link->offset);
        }
    }
}

HOT_LOOP void tape_pull_lanes(const Tape *tape, double *adjoints, int lanes) {
    int groups = lanes / 4;
    const double *numbers = tape->numbers;
    const Link *links = tape->links;
    for (size_t k = tape->end.links; k-- > 0;) {
        const Link *link = &links[k];
        Four *in = (Four *)adjoints + (ptrdiff_t)link->in * groups;
        const Four *out = (Four *)adjoints + (ptrdiff_t)link->out * groups;
        if (link->kind == LINK_SCALED)
            add_scaled(in, link->scale, out, link->rows * groups);
        else
            add_block(in, link->columns, out, link->rows, &numbers[link->offset], true, groups);
    }
}

// The pseudo-inverse, through Gram-Schmidt on the rows: A = L Q, dependent rows dropped.
static Mat3 pseudo_inverse(const Mat3 *a) {
    Vec3 basis[3], dual[3];
    double size = 0;
    for (int i = 0; i < 3; i++)
        size = larger(size, vec3_length(mat3_row(a, i)));
    Mat3 inverse = {0};
    bool taken[3] = {false};
    for (int rank = 0; rank < 3; rank++) {
        int best = -1;
        double longest = 1e-9 * size;
        for (int i = 0; i < 3; i++) {
            Vec3 rest = mat3_row(a, i), mix = vec3_axis(i);
            for (int k = 0; k < rank; k++) {
                double along = vec3_dot(rest, basis[k]);
                rest = vec3_add_scaled(rest, -along, basis[k]);
                mix = vec3_add_scaled(mix, -along, dual[k]);
            }
            if (!taken[i] && vec3_length(rest) > longest) {
                longest = vec3_length(rest);
                best = i;
                basis[rank] = vec3_scale(1 / longest, rest);
                dual[rank] = vec3_scale(1 / longest, mix);
            }
        }
        if (best < 0)
            break;
        taken[best] = true;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                inverse.at[i][j] += AXIS(basis[rank], i) * AXIS(dual[rank], j);
    }
    return inverse;
}

// The slopes of `result` by the n slots after the mark, as [n][tape_lanes(n)]. NULL: out of memory.
static double *local_slopes(Tape *tape, TapeMark unknown, Slot result, int n) {
    int lanes = tape_lanes(n);
    size_t size = (size_t)(tape->end.slots - unknown.slots) * (size_t)lanes;
    if (!vectors_reserve(&tape->scratch, &tape->scratch_capacity, size)) {
        tape->out_of_memory = true;
        return NULL;
    }
    memset(tape->scratch, 0, size * sizeof(double));
    for (int i = 0; i < n; i++)
        tape->scratch[i * lanes + i] = 1;
    push_links(tape, unknown.links, unknown.slots, tape->scratch, lanes);
    return &tape->scratch[(ptrdiff_t)(result - unknown.slots) * lanes];
}

// Gauss-Jordan elimination in place. Near the identity it needs no pivoting.
Slot tape_fixed_point(Tape *tape, TapeMark unknown, Slot image, int n) {
    double *a = local_slopes(tape, unknown, image, n);
    if (!a)
        return 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            a[i * n + j] = (i == j) - a[i * tape_lanes(n) + j];
    for (int p = 0; p < n; p++) {
        double inverse = 1 / a[p * n + p];
        a[p * n + p] = 1;
        for (int j = 0; j < n; j++)
            a[p * n + j] *= inverse;
        for (int i = 0; i < n; i++) {
            double factor = a[i * n + p];
            if (i == p)
                continue;
            a[i * n + p] = 0;
            for (int j = 0; j < n; j++)
                a[i * n + j] -= factor * a[p * n + j];
        }
    }
    Slot point = tape_slots(tape, true, n);
    tape_link(tape, point, n, image, n, a);
    return point;
}

Slot tape_root(Tape *tape, TapeMark unknown, Slot residual, int n) {
    const double *slopes =
        tape && residual >= unknown.slots ? local_slopes(tape, unknown, residual, n) : NULL;
    if (!slopes)
        return 0;
    Mat3 slope = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            slope.at[i][j] = slopes[i * tape_lanes(n) + j];
    Mat3 inverse = pseudo_inverse(&slope);
    double jacobian[9];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            jacobian[i * n + j] = -inverse.at[i][j];
    Slot root = tape_slots(tape, true, n);
    tape_link(tape, root, n, residual, n, jacobian);
    return root;
}
