// The forces that a recording puts on the nodes of soft bodies.
#include "step/script.h"

#include <string.h>

// A point that was not measured keeps its force. Returns whether any changed.
static bool update(const Vec3 *row, int count, Vec3 *held) {
    bool changed = false;
    for (int k = 0; k < 3 * count; k++) {
        double value = ((const double *)row)[k];
        changed |= !isnan(value) && value != ((double *)held)[k];
        ((double *)held)[k] = isnan(value) ? ((double *)held)[k] : value;
    }
    return changed;
}

static bool is_zero(const Vec3 *forces, int count) {
    for (int i = 0; i < count; i++)
        if (vec3_dot(forces[i], forces[i]) > 0)
            return false;
    return true;
}

static bool read_pushes(Arena *arena, const Recording *recording, const Trajectory *trajectory,
                        const Cloud *cloud, bool *changes_at, Pushes *pushes) {
    int count = cloud->point_count;
    Vec3 *held = ARENA_NEW(arena, Vec3, count);
    pushes->times.time = ARENA_TAKE(arena, double, trajectory->row_count);
    pushes->forces = ARENA_NEW(arena, const Vec3 *, trajectory->row_count);
    if (!held || !pushes->times.time || !pushes->forces)
        return false;
    for (size_t k = 0; k < trajectory->row_count; k++) {
        if (!update(&cloud->values[trajectory->rows[k] * (size_t)count], count, held))
            continue;
        changes_at[k] = true;
        pushes->times.time[pushes->times.count++] = recording->time[trajectory->rows[k]];
        if (is_zero(held, count))
            continue;
        Vec3 *copy = ARENA_TAKE(arena, Vec3, count);
        if (!copy)
            return false;
        pushes->forces[pushes->times.count - 1] = memcpy(copy, held, (size_t)count * sizeof(Vec3));
    }
    return true;
}

bool script_read_pushes(Arena *arena, const Scene *scene, const Recording *recording,
                        const Trajectory *trajectory, bool *changes_at, Script *script) {
    for (int b = 0; b < scene->body_count; b++) {
        const Cloud *cloud = scene->bodies[b].point_count
                                 ? recording_cloud(recording, scene->bodies[b].name, "forces")
                                 : NULL;
        if (cloud && !script->pushes &&
            !(script->pushes = ARENA_NEW(arena, Pushes, scene->body_count)))
            return false;
        if (cloud &&
            !read_pushes(arena, recording, trajectory, cloud, changes_at, &script->pushes[b]))
            return false;
    }
    return true;
}

const Vec3 *script_pushes(const Script *script, int body, double time) {
    size_t knots =
        script && script->pushes ? curve_knots_until(&script->pushes[body].times, time) : 0;
    return knots ? script->pushes[body].forces[knots - 1] : NULL;
}
