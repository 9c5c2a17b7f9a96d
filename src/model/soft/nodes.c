#include "model/soft/nodes.h"

#include "math/dense.h"

void nodes_add_placed(Tape *tape, const SoftBody *soft, const Frame *frame,
                      const Deformation *deformations, double sign, bool by_slack, Nodes own) {
    for (int i = 0; i < soft->lattice.node_count; i++) {
        Deformation deformation = deformations ? deformations[i] : (Deformation){0};
        Real share = real(by_slack ? sign * soft->slack[i] : sign);
        Real3 lever = rotation_apply(tape, frame->pose.rotation,
                                     real3(vec3_add(soft->lattice.nodes[i], deformation.offset)));
        vectors_add_at(tape, own.positions, i, share, real3_add(tape, frame->pose.position, lever));
        if (soft->pinned && soft->pinned[i])
            continue;
        Real3 velocity = real3_add(tape, frame->velocity, real3_cross(tape, frame->spin, lever));
        vectors_add_at(
            tape, own.velocities, i, share,
            real3_add(tape, velocity,
                      rotation_apply(tape, frame->pose.rotation, real3(deformation.velocity))));
    }
}

Deformation node_deformation(const SoftBody *soft, const Frame *frame, int node, Vec3 position,
                             Vec3 velocity) {
    Quat undo = quat_inverse(frame->pose.rotation.value);
    Vec3 lever = vec3_sub(position, frame->pose.position.value);
    Vec3 carried = vec3_add(frame->velocity.value, vec3_cross(frame->spin.value, lever));
    return (Deformation){vec3_sub(quat_apply(undo, lever), soft->lattice.nodes[node]),
                         quat_apply(undo, vec3_sub(velocity, carried))};
}

// A sum with slots of its own, to be added to in place.
static Vectors new_sums(Tape *tape, Vectors of, Vec3 *memory, int count) {
    return (Vectors){memset(memory, 0, (size_t)count * sizeof(Vec3)),
                     tape_slots(tape, of.slot, 3 * count), count};
}

// The rotation that takes the axes most nearly onto these columns is the leading eigenvector of a
// 4 x 4 matrix (Horn 1987). Where the columns leave a turn open, it is the least.
static Quat best_rotation(const Vec3 columns[3]) {
    Vec3 x = columns[0], y = columns[1], z = columns[2];
    double tie = 1e-12 * (vec3_length(x) + vec3_length(y) + vec3_length(z)) + 1e-300, values[4];
    double matrix[16] = {x.x + y.y + z.z + tie, y.z - z.y, z.x - x.z, x.y - y.x, y.z - z.y,
                         x.x - y.y - z.z,       x.y + y.x, z.x + x.z, z.x - x.z, x.y + y.x,
                         y.y - x.x - z.z,       y.z + z.y, x.y - y.x, z.x + x.z, y.z + z.y,
                         z.z - x.x - y.y};
    if (!symmetric_eigen(matrix, 4, values))
        return quat_identity();
    const double *q = &matrix[12];
    return (Quat){fabs(q[0]), vec3_scale(q[0] < 0 ? -1 : 1, vec3(q[1], q[2], q[3]))};
}

// At the best rotation the columns exert no torque on its axes.
static Rotation fit_rotation(Tape *tape, Vectors columns) {
    Rotation best = rotation(best_rotation(columns.values));
    if (!tape || !columns.slot)
        return best;
    TapeMark mark = tape_mark(tape);
    best.slot = tape_slots(tape, true, 3);
    Real3 torque = {0};
    for (int k = 0; k < 3; k++)
        torque = real3_add(tape, torque,
                           real3_cross(tape, rotation_apply(tape, best, real3(vec3_axis(k))),
                                       vectors_at(columns, k)));
    best.slot = tape_root(tape, mark, torque.slot, 3);
    return best;
}

// Nodes in a line have no inertia about it, and are given a trace.
static Real3 find_spin(Tape *tape, const SoftBody *soft, Nodes own, Real3 center) {
    Vec3 memory[4];
    Vectors sums =
        new_sums(tape, own.positions, memory, 4); // the inertia's rows, then the momentum
    for (int k = 0; k < 3; k++)
        AXIS(memory[k], k) = 1e-12 * soft->size * soft->size + 1e-50;
    for (int i = 0; i < soft->lattice.node_count; i++) {
        Real share = real(soft->lattice.shares[i]);
        Real3 lever = real3_sub(tape, vectors_at(own.positions, i), center);
        for (int k = 0; k < 4; k++) {
            Real3 velocity = k < 3 ? real3_cross(tape, real3(vec3_axis(k)), lever)
                                   : vectors_at(own.velocities, i);
            vectors_add_at(tape, sums, k, share, real3_cross(tape, lever, velocity));
        }
    }
    Real33 inverse = real33_inverse(
        tape, &(Real33){{vectors_at(sums, 0), vectors_at(sums, 1), vectors_at(sums, 2)}});
    return real33_apply(tape, &inverse, vectors_at(sums, 3));
}

Frame nodes_frame(Tape *tape, const SoftBody *soft, Nodes own, bool with_spin) {
    Vec3 memory[5];
    Vectors sums = new_sums(tape, own.positions, memory, 5); // three columns, centre and velocity
    for (int i = 0; i < soft->lattice.node_count; i++) {
        double share = soft->lattice.shares[i];
        Vec3 rest = vec3_sub(soft->lattice.nodes[i], soft->center);
        for (int k = 0; k < 4; k++)
            vectors_add_at(tape, sums, k, real(k < 3 ? share * AXIS(rest, k) : share),
                           vectors_at(own.positions, i));
        vectors_add_at(tape, sums, 4, real(share), vectors_at(own.velocities, i));
    }
    Frame frame = {.pose.rotation = fit_rotation(tape, sums)};
    if (with_spin)
        frame.spin = find_spin(tape, soft, own, vectors_at(sums, 3));
    Real3 lever = rotation_apply(tape, frame.pose.rotation, real3(soft->center));
    frame.pose.position = real3_sub(tape, vectors_at(sums, 3), lever);
    frame.velocity = real3_sub(tape, vectors_at(sums, 4), real3_cross(tape, frame.spin, lever));
    return frame;
}

bool fit_frame(const SoftBody *soft, const Vec3 *points, Frame *frame) {
    Vec3 center = {0}, rest = {0}, columns[3] = {0};
    double total = 0;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < soft->lattice.node_count; i++) {
            double share = soft->lattice.shares[i];
            if (isnan(vec3_dot(points[i], points[i])))
                continue;
            Vec3 offset = vec3_sub(soft->lattice.nodes[i], rest);
            for (int k = 0; round && k < 3; k++)
                columns[k] = vec3_add_scaled(columns[k], share * AXIS(offset, k), points[i]);
            if (!round) { // running means
                total += share;
                center = vec3_add_scaled(center, share / total, vec3_sub(points[i], center));
                rest = vec3_add_scaled(rest, share / total, offset);
            }
        }
    }
    if (total == 0)
        return false;
    Quat turn = best_rotation(columns);
    *frame = (Frame){.pose = {real3(vec3_sub(center, quat_apply(turn, rest))), rotation(turn)}};
    return true;
}

Real3 nodes_blend(Tape *tape, Vectors own, const Blend *blend, Real3 moved) {
    Vec3 memory;
    Vectors sum = new_sums(tape, own, &memory, 1);
    for (int k = 0; k < blend->count; k++)
        vectors_add_at(tape, sum, 0,
                       real_add(tape, real(blend->weights[k]),
                                real3_dot(tape, real3(blend->slopes[k]), moved)),
                       vectors_at(own, blend->nodes[k]));
    return vectors_at(sum, 0);
}
