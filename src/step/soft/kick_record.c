#include "step/soft/kick_record.h"

#include "math/dense.h"

_Static_assert(sizeof(KickRecord) % sizeof(double) == 0, "its numbers follow it at once");

void kick_record(Tape *tape, KickRecord head, NodeMotion motion, const Quad *forces) {
    size_t count = (size_t)head.tissue->soft->lattice.node_count;
    Vec3 *copy = (Vec3 *)tape_operator(tape, &head, sizeof head,
                                       3 * (size_t)(2 + head.tissue->masses_vary) * count);
    if (!copy)
        return;
    memcpy(copy, motion.positions, count * sizeof(Vec3));
    memcpy(copy + count, motion.velocities, count * sizeof(Vec3));
    for (size_t i = 0; head.tissue->masses_vary && i < count; i++)
        copy[2 * count + i] = quad_vector(forces[i]);
}

Kick kick_recall(const void *record) {
    Kick kick;
    memcpy(&kick.head, record, sizeof kick.head);
    const Vec3 *copy = (const Vec3 *)((const char *)record + sizeof kick.head);
    kick.count = kick.head.tissue->soft->lattice.node_count;
    kick.motion = (NodeMotion){copy, copy + kick.count};
    kick.forces = copy + 2 * (ptrdiff_t)kick.count;
    return kick;
}

STAGE PackBits bits_of(Pack3 a) {
    return (PackBits)a.x | (PackBits)a.y | (PackBits)a.z;
}

HOT_LOOP bool kick_take_tangents(const Kick *kick, PackTangents tangents, Pack3 *positions,
                                 Pack3 *velocities) {
    const Tissue *tissue = kick->head.tissue;
    PackBits bits = (PackBits)*pack_tangent(tangents, tissue->mass.slot);
    for (int i = 0; i < kick->count; i++) {
        positions[i] = pack3_tangent(tangents, kick->head.positions + 3 * i);
        velocities[i] = pack3_tangent(tangents, kick->head.seen + 3 * i);
        bits |= bits_of(positions[i]) | bits_of(velocities[i]);
    }
    for (const Field *field = tissue->fields; field < tissue->fields + tissue->field_count; field++)
        for (int c = 0; c < field->kind->width; c++)
            bits |= (PackBits)*pack_tangent(tangents, field->base[c].slot) |
                    (PackBits)*pack_tangent(tangents, slot_at(field->gain_slot, c));
    bool any = false;
    for (int lane = 0; lane < PACK; lane++)
        any |= (bits[lane] & INT64_MAX) != 0;
    return any;
}

void kick_pull_velocities(const Kick *kick, double *adjoints, Vec3 *pulled) {
    const Vec3 *velocities = (const Vec3 *)&adjoints[kick->head.velocities];
    for (int i = 0; i < kick->count; i++) {
        Real inverse = kick->head.tissue->inverse_masses[i];
        pulled[i] = vec3_scale(kick->head.span * inverse.value, velocities[i]);
        if (inverse.slot)
            adjoints[inverse.slot] += kick->head.span * vec3_dot(velocities[i], kick->forces[i]);
    }
}
