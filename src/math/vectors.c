#include "math/vectors.h"

#include "math/dense.h"

#include <limits.h>

static void link_all(Tape *tape, Vectors to, double scale, Vectors from) {
    for (int done = 0, count = 3 * to.count; tape && done < count; done += SHRT_MAX)
        tape_link_scaled(tape, to.slot + done, slot_at(from.slot, done),
                         count - done < SHRT_MAX ? count - done : SHRT_MAX, scale);
}

HOT_LOOP void vectors_add(Tape *tape, Vectors to, double scale, Vectors from) {
    double *out = (double *)to.values;
    const double *in = (const double *)from.values;
#pragma omp simd
    for (int k = 0; k < 3 * to.count; k++)
        out[k] += scale * in[k];
    link_all(tape, to, scale, from);
}

Vectors vectors_copy(Tape *tape, Vectors from, Vec3 *memory) {
    Vectors copy = {memcpy(memory, from.values, (size_t)from.count * sizeof(Vec3)),
                    tape_slots(tape, true, 3 * from.count), from.count};
    link_all(tape, copy, 1, from);
    return copy;
}

HOT_LOOP void vectors_blend(Tape *tape, Vectors to, double share, Vectors from) {
    double *out = (double *)to.values;
    const double *in = (const double *)from.values;
#pragma omp simd
    for (int k = 0; k < 3 * to.count; k++)
        out[k] = (1 - share) * out[k] + share * in[k];
    link_all(tape, to, -share, to);
    link_all(tape, to, share, from);
}
