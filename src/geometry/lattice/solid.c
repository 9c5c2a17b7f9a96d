#include "geometry/lattice/solid.h"

enum { VOLUME_SAMPLES = 8192, MOST_FRAMES = 16 };

static Nearest part_nearest(const Shape *part, Vec3 point) {
    Nearest nearest = part->kind->nearest(part, pose_undo(NULL, &part->pose, real3(point)).value);
    nearest.normal = quat_apply(part->pose.rotation.value, nearest.normal);
    return nearest;
}

static double solid_reach(const Solid *solid, Vec3 direction) {
    double reach = -INFINITY;
    for (int p = 0; p < solid->part_count; p++) {
        const Shape *part = &solid->parts[p];
        Vec3 own = quat_apply(quat_inverse(part->pose.rotation.value), direction);
        reach = larger(reach, vec3_dot(direction, part->pose.position.value) +
                                  part->kind->reach(part, own));
    }
    return reach;
}

static Solid boxed(const Shape *parts, int part_count, Quat frame) {
    Solid solid = {.parts = parts, .part_count = part_count};
    Vec3 axes[3];
    double sizes[3];
    int longest = 0;
    for (int k = 0; k < 3; k++) {
        axes[k] = quat_apply(frame, vec3_axis(k));
        double low = -solid_reach(&solid, vec3_scale(-1, axes[k]));
        sizes[k] = solid_reach(&solid, axes[k]) - low;
        solid.corner = vec3_add_scaled(solid.corner, low, axes[k]);
        longest = sizes[k] > (1 + 1e-9) * sizes[longest] ? k : longest;
    }
    for (int k = 0; k < 3; k++) {
        solid.axes[k] = axes[(longest + k) % 3];
        AXIS(solid.size, k) = sizes[(longest + k) % 3];
    }
    return solid;
}

static double box_volume(const Solid *solid) {
    return solid->size.x * solid->size.y * solid->size.z;
}

// The share of a part that no earlier part holds, from an evenly spread sequence of points.
static double uncovered_share(const Shape *parts, int index) {
    const double root = 1.2207440846057596; // of x^4 = x + 1
    const Vec3 stride = {1 / root, 1 / (root * root), 1 / (root * root * root)};
    Solid own = boxed(&parts[index], 1, parts[index].pose.rotation.value);
    FillGrid box = fill_grid(&own, (int[]){1, 1, 1});
    int inside = 0, covered = 0;
    for (int k = 0; k < VOLUME_SAMPLES; k++) {
        Vec3 steps = vec3_add_scaled(vec3(0.5, 0.5, 0.5), k, stride);
        Vec3 point = grid_to_body(&box, vec3(fmod(steps.x, 1), fmod(steps.y, 1), fmod(steps.z, 1)));
        if (!(part_nearest(&parts[index], point).distance < 0))
            continue;
        int other = 0;
        while (other < index && !(part_nearest(&parts[other], point).distance < 0))
            other++;
        inside++, covered += other < index;
    }
    return inside ? 1 - (double)covered / inside : 1;
}

// The box is the least of those along the body's axes and along its parts' own.
bool solid_of_parts(const Shape *parts, int part_count, Solid *solid) {
    for (int p = 0; p < part_count; p++)
        if (parts[p].kind->unbounded || parts[p].planar)
            return false;
    *solid = boxed(parts, part_count, quat_identity());
    for (int p = 0; p < part_count && p < MOST_FRAMES; p++) {
        Solid turned = boxed(parts, part_count, parts[p].pose.rotation.value);
        if (box_volume(&turned) < (1 - 1e-9) * box_volume(solid))
            *solid = turned;
    }
    for (int p = 0; p < part_count; p++)
        solid->volume +=
            parts[p].kind->mass(NULL, &parts[p]).volume.value * (p ? uncovered_share(parts, p) : 1);
    double length = solid->size.x;
    return isfinite(solid->volume) && solid->volume > 1e-12 * length * length * length &&
           smaller(solid->size.y, solid->size.z) > 1e-9 * length;
}

FillGrid fill_grid(const Solid *solid, const int cubes[3]) {
    Vec3 size = solid->size;
    return (FillGrid){solid,
                      {cubes[0], cubes[1], cubes[2]},
                      {size.x / cubes[0], size.y / cubes[1], size.z / cubes[2]}};
}

Vec3 grid_to_body(const FillGrid *grid, Vec3 steps) {
    Vec3 point = grid->solid->corner;
    for (int k = 0; k < 3; k++)
        point = vec3_add_scaled(point, AXIS(steps, k) * AXIS(grid->pitch, k), grid->solid->axes[k]);
    return point;
}

Tangent grid_surface(const FillGrid *grid, Vec3 steps) {
    const Solid *solid = grid->solid;
    Vec3 point = grid_to_body(grid, steps);
    Nearest nearest = part_nearest(&solid->parts[0], point);
    for (int p = 1; p < solid->part_count; p++) {
        Nearest other = part_nearest(&solid->parts[p], point);
        if (other.distance < nearest.distance)
            nearest = other;
    }
    Tangent surface = {.point = steps, .metres = nearest.distance};
    for (int k = 0; k < 3; k++) {
        double along = vec3_dot(nearest.normal, solid->axes[k]);
        AXIS(surface.point, k) -= nearest.distance * along / AXIS(grid->pitch, k);
        AXIS(surface.normal, k) = along * AXIS(grid->pitch, k);
    }
    surface.normal = direction_or(surface.normal, vec3_axis(2));
    surface.distance = vec3_dot(surface.normal, vec3_sub(steps, surface.point));
    return surface;
}
