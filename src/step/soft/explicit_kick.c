#include "math/dense.h"
#include "step/soft/kick_record.h"

HOT_LOOP static bool push_kick(const void *record, double *all, int lanes) {
    Kick kick = kick_recall(record);
    Pack3 *const *packs = kick.head.tissue->scratch->packs;
    for (int lane = 0; lane < lanes; lane += PACK) {
        PackTangents tangents = {all + lane, lanes};
        if (!kick_take_tangents(&kick, tangents, packs[0], packs[1]))
            continue;
        tissue_push(kick.head.tissue, kick.motion,
                    &(FieldTangents){packs[0], packs[1], tangents, packs[2]});
        for (int i = 0; i < kick.count; i++)
            pack3_set_tangent(tangents, kick.head.velocities + 3 * i,
                              pack3_add(pack3_tangent(tangents, kick.head.velocities + 3 * i),
                                        kick_tangent(&kick, tangents, i, packs[2][i])));
    }
    return true;
}

static bool pull_kick(const void *record, double *adjoints) {
    Kick kick = kick_recall(record);
    const TissueScratch *scratch = kick.head.tissue->scratch;
    kick_pull_velocities(&kick, adjoints, scratch->vectors[0]);
    tissue_quick_pull(kick.head.tissue, kick.motion, scratch->vectors[0], adjoints);
    Vec3 *positions = (Vec3 *)&adjoints[kick.head.positions],
         *velocities = (Vec3 *)&adjoints[kick.head.seen];
    for (int i = 0; i < kick.count; i++) {
        positions[i] = vec3_add(positions[i], quad_vector(scratch->sums[0][i]));
        velocities[i] = vec3_add(velocities[i], quad_vector(scratch->sums[1][i]));
    }
    return true;
}

static const Operator KICK = {push_kick, pull_kick};

HOT_LOOP double explicit_kick(Tape *tape, const Tissue *tissue, Nodes own, double h, int threads) {
    Quad *forces = tissue->scratch->sums[0];
    NodeMotion motion = {own.positions.values, own.seen.values};
    double stiffening = tissue_quick_force(tissue, motion, threads, forces);
    if (tape)
        kick_record(tape,
                    (KickRecord){&KICK, tissue, NULL, h, own.positions.slot, own.velocities.slot,
                                 own.seen.slot},
                    motion, forces);
    for (int i = 0; i < own.velocities.count; i++)
        own.velocities.values[i] = vec3_add_scaled(
            own.velocities.values[i], h * tissue->inverse_masses[i].value, quad_vector(forces[i]));
    return stiffening;
}
