#include "model/part.h"

#include "geometry/mesh.h"

static Real3 vector_of(Tape *tape, const Real *numbers, const NumberId ids[3]) {
    return real3_join(tape, numbers[ids[0]], numbers[ids[1]], numbers[ids[2]]);
}

static bool is_turned(const Placement *placement) {
    return placement->turn[0] || placement->turn[1] || placement->turn[2] || placement->turn[3];
}

Pose placement_pose(Tape *tape, const Real *numbers, const Placement *placement, bool planar) {
    Pose pose = {vector_of(tape, numbers, placement->position), rotation(quat_identity())};
    Real first = numbers[placement->turn[0]];
    if (planar)
        pose.rotation = rotation_exp(tape, real3_join(tape, real(0), real(0), first));
    else if (is_turned(placement))
        pose.rotation =
            rotation_from_quaternion(tape, first, vector_of(tape, numbers, &placement->turn[1]));
    return pose;
}

Shape part_shape(Tape *tape, const Real *numbers, const ScenePart *part, bool planar) {
    Shape shape = {part->kind,
                   vector_of(tape, numbers, part->size),
                   placement_pose(tape, numbers, &part->placement, planar),
                   planar,
                   part->mesh,
                   numbers[part->rounding]};
    if (part->kind->unbounded) {
        shape.size = real3_unit(tape, shape.size);
        Real3 surface = real3_scale(tape, numbers[part->offset], shape.size);
        shape.pose.position = pose_apply(tape, &shape.pose, surface);
    } else if (part->mesh) {
        Real3 center = real3_scale(tape, numbers[part->size[0]], real3(part->mesh->moments.center));
        shape.pose.position = pose_apply(tape, &shape.pose, center);
    }
    return shape;
}

// `unit` times each correction, but for those past all likelihood.
static Real3 corrections_of(Tape *tape, const Real *numbers, const NumberId ids[3], Real unit) {
    const double most = 10;
    Real3 bounded = real3_join(tape, real_clamp(numbers[ids[0]], -most, most),
                               real_clamp(numbers[ids[1]], -most, most),
                               real_clamp(numbers[ids[2]], -most, most));
    return real3_scale(tape, unit, bounded);
}

static Real mean_size(Tape *tape, const Shape *shape) {
    if (shape->mesh)
        return real_times(tape, shape->kind->outer_radius(shape) / shape->size.value.x,
                          real3_at(shape->size, 0));
    return real_times(tape, shape->kind->round ? 1 : 0.4, real3_length(tape, shape->size));
}

void correct_shape(Tape *tape, const Real *numbers, const ScenePart *part, Shape *shape) {
    const double tilt = 0.005, stretch = 0.03, rounding = 0.05; // for a correction of 1
    bool is_plane = part->kind->unbounded;
    Real3 change = corrections_of(tape, numbers, part->corrections[CORRECT_SIZE],
                                  real(is_plane ? tilt : stretch));
    if (is_plane) {
        shape->size = real3_unit(tape, real3_add(tape, shape->size, change));
        return;
    }
    Real size = mean_size(tape, shape), added[3];
    for (int k = 0; k < 3; k++)
        added[k] = real_mul(tape, real3_at(shape->size, k), real3_at(change, k));
    shape->size = real3_add(tape, shape->size, real3_join(tape, added[0], added[1], added[2]));
    shape->pose.position = real3_add(tape, shape->pose.position,
                                     corrections_of(tape, numbers, part->corrections[CORRECT_PLACE],
                                                    real_times(tape, stretch, size)));
    Real3 blunting = corrections_of(tape, numbers, part->corrections[CORRECT_ROUNDING],
                                    real_times(tape, rounding, size));
    shape->rounding = real_add(tape, shape->rounding, real3_at(blunting, 0));
}
