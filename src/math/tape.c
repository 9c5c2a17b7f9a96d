#include "math/tape.h"

#include <stdlib.h>

#include "base/arena.h"
#include "math/dense.h"
#include "math/vector.h"

void tape_clear(Tape *tape) {
    tape->end = (TapeMark){.slots = 1};
    tape->out_of_memory = false;
}

void tape_free(Tape *tape) {
    free(tape->links);
    free(tape->numbers);
    free(tape->scratch);
    *tape = (Tape){0};
}

bool tape_grow(Tape *tape, size_t numbers) {
    bool grown = ARRAY_RESERVE(tape->links, tape->link_capacity, tape->end.links + 1) &&
                 ARRAY_RESERVE(tape->numbers, tape->number_capacity, tape->end.numbers + numbers);
    tape->out_of_memory |= !grown;
    return grown;
}

static inline void add_lanes(double *restrict out, double scale, const double *restrict in,
                             int count) {
    for (int group = 0; group < count; group += TAPE_LANE_GROUP)
#pragma omp simd
        for (int lane = 0; lane < TAPE_LANE_GROUP; lane++)
            out[group + lane] += scale * in[group + lane];
}

// `tangents` starts at slot `lowest`; earlier slots count as constant.
HOT_LOOP static void push_links(const Tape *tape, size_t first, Slot lowest, double *tangents,
                                int lanes) {
    for (size_t k = first; k < tape->end.links; k++) {
        const Link *link = &tape->links[k];
        if (link->in < lowest)
            continue;
        double *out = tangents + (ptrdiff_t)(link->out - lowest) * lanes;
        const double *in = tangents + (ptrdiff_t)(link->in - lowest) * lanes;
        if (link->kind == LINK_SCALED) {
            add_lanes(out, link->scale, in, link->rows * lanes);
        } else {
            const double *jacobian = tape->numbers + link->offset;
            for (int i = 0; i < link->rows; i++)
                for (int j = 0; j < link->columns; j++)
                    add_lanes(&out[i * lanes], *jacobian++, &in[j * lanes], lanes);
        }
    }
}

void tape_push(const Tape *tape, TapeMark from, double *tangents, int lanes) {
    push_links(tape, from.links, 0, tangents, lanes);
}

void tape_pull(const Tape *tape, TapeMark from, TapeMark to, double *adjoints) {
    for (size_t k = to.links; k-- > from.links;) {
        const Link *link = &tape->links[k];
        double *in = adjoints + link->in;
        const double *out = adjoints + link->out;
        if (link->kind == LINK_SCALED) {
            for (int i = 0; i < link->rows; i++)
                in[i] += link->scale * out[i];
        } else {
            const double *jacobian = tape->numbers + link->offset;
            for (int i = 0; i < link->rows; i++, jacobian += link->columns) {
                double adjoint = out[i];
                if (adjoint != 0)
                    for (int j = 0; j < link->columns; j++)
                        in[j] += jacobian[j] * adjoint;
            }
        }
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

Slot tape_root(Tape *tape, TapeMark unknown, Slot residual, int n) {
    if (!tape || residual < unknown.slots)
        return 0;
    const int lanes = TAPE_LANE_GROUP;
    size_t size = (size_t)(tape->end.slots - unknown.slots) * lanes;
    if (!ARRAY_RESERVE(tape->scratch, tape->scratch_capacity, size)) {
        tape->out_of_memory = true;
        return 0;
    }
    memset(tape->scratch, 0, size * sizeof(double));
    for (int i = 0; i < n; i++)
        tape->scratch[i * lanes + i] = 1;
    push_links(tape, unknown.links, unknown.slots, tape->scratch, lanes);

    Mat3 slope = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            slope.at[i][j] = tape->scratch[(residual - unknown.slots + i) * lanes + j];
    Mat3 inverse = pseudo_inverse(&slope);
    double jacobian[9];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            jacobian[i * n + j] = -inverse.at[i][j];
    Slot root = tape_slots(tape, true, n);
    tape_link(tape, root, n, residual, n, jacobian);
    return root;
}
