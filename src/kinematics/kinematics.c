#include "kinematics/kinematics.h"

#include <stdlib.h>

#include "kinematics/extent.h"
#include "kinematics/general/general.h"
#include "kinematics/known/known.h"

bool kinematics_check_mesh(Context *context, const Poses *mesh) {
    if (mesh->point_count > MOST_DECODED_POINTS)
        return FAIL_INPUT(context,
                          "%s has %d points, and the shape model takes up to %d; simplify it",
                          mesh->name, mesh->point_count, MOST_DECODED_POINTS);
    double radius = mesh->point_count ? extent_of(mesh->points, mesh->point_count).radius : 0;
    return (radius > 1e-12 && radius < 1e12) ||
           FAIL_INPUT(context, "%s is %g m across; give a mesh of an ordinary size", mesh->name,
                      2 * radius);
}

bool kinematics_draw(Context *context, Arena *arena, const Kinematics *model, const Poses *mesh,
                     int modes, int draw_count, Decoder *decoder) {
    if (modes > model->modes)
        return FAIL_INPUT(context,
                          "%d modes are more than the %d that the model %s has; ask for fewer, or "
                          "train one with more",
                          modes, model->modes, model->name);
    if (!kinematics_check_mesh(context, mesh))
        return false;
    Random random = random_stream(draw_count ? context->seed : 0, 0);
    bool found = false;
    for (int k = 0; !found && k < model->known_count; k++)
        if (!known_decoder(arena, &model->known[k], mesh, modes, draw_count, &random, decoder,
                           &found))
            return FAIL_MEMORY(context);
    if (!found && model->known_count == 1)
        context_warn(
            context,
            "%s is not the mesh that %s was trained on, nor is it of that shape and turned "
            "the same way; its motion is a guess",
            mesh->name, model->name);
    return found ||
           general_decoder(context, arena, model->network, mesh, modes,
                           (int)smaller(model->modes, DEFAULT_MODES), draw_count, &random, decoder);
}

bool kinematics_decoder(Context *context, Arena *arena, const Kinematics *model, const Poses *mesh,
                        int modes, Decoder *decoder) {
    return kinematics_draw(context, arena, model, mesh, modes, 0, decoder);
}

Kinematics *kinematics_new(Context *context, const char *name) {
    Kinematics *model = calloc(1, sizeof *model);
    if (model && (model->name = arena_format(&model->arena, "%s", name)))
        return model;
    kinematics_free(model);
    context_set_error(context, STATUS_FAILED, "out of memory");
    return NULL;
}

void kinematics_free(Kinematics *model) {
    if (model)
        arena_free(&model->arena);
    free(model);
}
