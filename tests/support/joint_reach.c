#include "support/joint_reach.h"

#include "support/shape_errors.h"

double joint_reach(Arena *arena, const TestObject *object, const Vec3 *points) {
    const Vec3 *rest = object->poses.points;
    int count = object->poses.point_count;
    double coordinate = joint_coordinate(object, points);
    Vec3 move = vec3_scale(coordinate, object->axis), *exact = ARENA_TAKE(arena, Vec3, count);
    if (!exact)
        return 0;
    for (int i = 0; i < count; i++) {
        Vec3 turned = quat_apply(quat_exp(move), vec3_sub(rest[i], object->pivot));
        Vec3 moved = object->slides ? vec3_add(rest[i], move) : vec3_add(object->pivot, turned);
        exact[i] = i < object->first_moving ? rest[i] : moved;
    }
    bool is_that_pose = rigid_error(points, exact, count) < rigid_error(rest, exact, count) / 3;
    return is_that_pose ? coordinate / object->range : 0;
}
