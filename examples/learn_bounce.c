// Learns a ball's restitution from its height alone.
#include <stdio.h>

#include <visviva.h>

#define BALL_SCENE(restitution)                                                                    \
    "bodies:\n"                                                                                    \
    "  floor: {shape: {plane: [0, 0, 1]}}\n"                                                       \
    "  ball: {shape: {sphere: 0.05}, position: [0, 0, 1]}\n"                                       \
    "contact: {restitution: " restitution "}\n"

// Stands in for a camera: only the times and the heights are kept.
static vv_status record_heights(vv_context *context, vv_recording **heights) {
    vv_scene *world = NULL;
    vv_recording *motion = NULL;
    vv_status status = vv_scene_parse(context, BALL_SCENE("0.8"), NULL, &world);
    if (status == VV_OK)
        status = vv_simulate(context, world, 2.0, NULL, &motion);
    if (status == VV_OK) {
        size_t rows = vv_recording_row_count(motion);
        vv_array columns[] = {
            {.name = "t", .values = vv_recording_column(motion, "t"), .shape = {rows}},
            {.name = "ball.z", .values = vv_recording_column(motion, "ball.z"), .shape = {rows}}};
        status = vv_recording_from_arrays(context, columns, 2, NULL, heights);
    }
    vv_recording_free(motion);
    vv_scene_free(world);
    return status;
}

int main(void) {
    vv_context *context = vv_context_create();
    vv_recording *heights = NULL;
    vv_scene *scene = NULL;
    vv_fit *fit = NULL;
    vv_status status = record_heights(context, &heights);
    if (status == VV_OK)
        status = vv_scene_parse(context, BALL_SCENE("{fit: 0.5}"), NULL, &scene);
    if (status == VV_OK)
        status = vv_fit_scene(context, scene, &heights, 1, NULL, &fit);
    if (status == VV_OK)
        printf("restitution %.3f\n", vv_fit_find_parameter(fit, "contact.restitution")->value);
    else
        fprintf(stderr, "%s\n", vv_context_message(context));
    vv_fit_free(fit);
    vv_scene_free(scene);
    vv_recording_free(heights);
    vv_context_free(context);
    return (int)status;
}
