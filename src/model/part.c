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
    Shape shape = {part->kind, vector_of(tape, numbers, part->size),
                   placement_pose(tape, numbers, &part->placement, planar), planar, part->mesh};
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
