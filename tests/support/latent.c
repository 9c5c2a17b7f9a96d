#include "support/latent.h"

#include "kinematics/kinematics.h"
#include "support/files.h"
#include "support/meshes.h"

#include <stdio.h>

int write_latent_objects(void **state) {
    if (enter_temporary_folder(state))
        return 1;
    write_box_mesh("bar.obj", vec3(0, -BAR_SIDE / 2, -BAR_SIDE / 2),
                   vec3(BAR_LENGTH, BAR_SIDE / 2, BAR_SIDE / 2));
    Text text = {0};
    Vec3 open[FLAP_POINTS];
    for (int k = 0; k < FLAP_POINTS; k++) {
        Vec3 at = k < 8 ? vec3(k & 1 ? 0.1 : -0.1, k & 2 ? 0.15 : -0.15, k & 4 ? 0.12 : 0.02)
                        : vec3(0, FLAP_WIDTH * ((k & 1) - 0.5), k & 2 ? -FLAP_LENGTH : 0);
        open[k] = k < 8 ? at : quat_apply(quat_exp(vec3(0, 1, 0)), at);
        text_add(&text, "v %g %g %g\n", at.x, at.y, at.z);
    }
    for (int f = 0; f < 6; f++)
        text_add(&text, "f %d %d %d %d\n", CUBE_FACES[f][0] + 1, CUBE_FACES[f][1] + 1,
                 CUBE_FACES[f][2] + 1, CUBE_FACES[f][3] + 1);
    text_add(&text, "f 9 10 12 11\n");
    write_text("flap.obj", text.chars);
    write_points("open.npy", open, FLAP_POINTS);
    return 0;
}

double period_of(const Recording *run, const char *column, double level) {
    const double *values = values_of(run, column);
    double first = NAN, last = NAN, count = -1;
    for (size_t k = 1; k < run->row_count; k++)
        if (values[k - 1] < level && values[k] >= level) {
            last = run->time[k] - (run->time[k] - run->time[k - 1]) * (values[k] - level) /
                                      (values[k] - values[k - 1]);
            first = ++count == 0 ? last : first;
        }
    return (last - first) / count;
}

static const double FLAP_TWISTS[3][2 * TWIST_NUMBERS] = {{[7] = 1}, {[10] = 0.1}};
static const int NO_PARENTS[] = {-1, -1};
static const double BAR_MAPS[3][MAP_NUMBERS] = {{[0] = 1}, {[8] = 1}},
                    IDENTITY[MAP_NUMBERS] = {[0] = 1, [5] = 1, [10] = 1};

bool __wrap_kinematics_decoder(Context *context, Arena *arena, const Kinematics *model,
                               const Poses *mesh, int modes, Decoder *decoder) {
    (void)model;
    bool is_flap = strstr(mesh->name, "flap");
    int handles = 1 + is_flap;
    double *weights = ARENA_NEW(arena, double, (mesh->point_count * handles));
    DecoderLayers *layers = ARENA_NEW(arena, DecoderLayers, 1);
    if (!weights || !layers)
        return FAIL_MEMORY(context);
    *decoder = (Decoder){modes ? modes : 1, handles, mesh->point_count, weights, .layers = layers};
    for (int p = 0; p < mesh->point_count; p++)
        weights[p * handles + (is_flap && p >= 8)] = 1;
    for (int m = 0; m < decoder->modes; m++) {
        decoder->high[m] = is_flap ? FLAP_ANGLE : 0.3;
        decoder->low[m] = -decoder->high[m];
    }
    layers->count = 1;
    layers->parents = is_flap ? NO_PARENTS : NULL;
    *layers->items = (DecoderLayer){decoder->modes, MAP_NUMBERS, is_flap ? *FLAP_TWISTS : *BAR_MAPS,
                                    .bias = is_flap ? NULL : IDENTITY};
    return true;
}
