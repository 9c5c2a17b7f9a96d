// A soft body's measured points and velocities, as channels of a run: one for each node. They share
// the noise of the body's own position or velocity, and take the place of its other columns.
#include "fit/data.h"

#include "model/soft/soft_body.h"

static const char *const ENDINGS[] = {"points", "velocities", "forces"};

bool has_cloud(const Recording *recording, const SceneBody *body, bool any) {
    for (int k = 0; body->soft && k < (any ? 3 : 1); k++)
        if (recording_cloud(recording, body->name, ENDINGS[k]))
            return true;
    return false;
}

bool add_cloud_channels(Arena *arena, const Data *data, int index, Channel *channels, Run *run) {
    const Signal *whole = &data->signals.items[index];
    const SceneBody *body = &data->scene->bodies[whole->body];
    bool rates = whole->kind == SIGNAL_VELOCITY;
    const Cloud *cloud = recording_cloud(run->recording, body->name, ENDINGS[rates]);
    if (!cloud || !(rates || whole->kind == SIGNAL_POSITION))
        return true;
    Signal *signals = ARENA_TAKE(arena, Signal, body->point_count);
    RunCloud *own = &run->clouds[body->soft - data->scene->softs];
    *(rates ? &own->velocities : &own->points) = run->width;
    for (int i = 0; signals && i < body->point_count; i++, run->width += 3) {
        signals[i] = *whole;
        signals[i].node = 1 + body->soft->first_node + i;
        channels[run->channel_count++] = (Channel){&signals[i], index, run->width};
    }
    return signals;
}

void find_cloud_cells(const Scene *scene, const Run *run, Cells *cells) {
    for (int k = 0; k < 2 * scene->soft_count; k++) {
        const SceneBody *body = &scene->bodies[scene->softs[k / 2].body];
        int offset = k % 2 ? run->clouds[k / 2].velocities : run->clouds[k / 2].points;
        const Cloud *cloud =
            offset < 0 ? NULL : recording_cloud(run->recording, body->name, ENDINGS[k % 2]);
        for (int c = 0; cloud && c < 3 * body->point_count; c++)
            cells[offset + c] =
                (Cells){(const double *)cloud->values + c, 3 * (size_t)body->point_count};
    }
}
