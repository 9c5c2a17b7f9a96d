#include <strings.h>

#include "base/json.h"
#include "base/text.h"
#include "format/ffmpeg.h"
#include "format/output_file.h"
#include "model/latent/latent_body.h"
#include "report/render/film.h"

static const RenderFormat *const FORMATS[] = {&FORMAT_MP4,      &FORMAT_PNG,      &FORMAT_GLB,
                                              &FORMAT_WAN_MOVE, &FORMAT_TRACKING, &FORMAT_VACE,
                                              &FORMAT_ATI};
enum { FORMAT_COUNT = sizeof FORMATS / sizeof *FORMATS };
// The ground reaches this many times as far as the motion: to the horizon, or in a mesh file not.
static const double GROUND_IN_PICTURES = 2000, GROUND_IN_MESHES = 2;

static bool choose_format(Film *film, const char *path) {
    const char *dot = strrchr(path, '.'), *name = film->options.format;
    Suggestion suggestion = {.word = name ? name : ""};
    const RenderFormat *by_ending = NULL;
    for (int k = 0; k < FORMAT_COUNT; k++) {
        if (name && strcasecmp(name, FORMATS[k]->name) == 0)
            film->format = FORMATS[k];
        if (dot && !FORMATS[k]->instructions && strcasecmp(dot + 1, FORMATS[k]->name) == 0)
            by_ending = FORMATS[k];
        suggestion_offer(&suggestion, FORMATS[k]->name);
    }
    film->format = name ? film->format : by_ending;
    if (film->format && by_ending && by_ending != film->format)
        return FAIL_INPUT(
            film->context, "the format %s writes %s, but %s is named as %s; rename it",
            film->format->name, film->format->instructions ? "a folder" : "another file", path,
            by_ending->name);
    if (film->format)
        return true;
    if (name && suggestion.name)
        return FAIL_INPUT(film->context, "there is no format `%s`; did you mean %s?", name,
                          suggestion.name);
    return FAIL_INPUT(
        film->context, "%s `%s`; give --format mp4, png, glb, wan-move, tracking, vace or ati",
        name ? "there is no format" : "no format goes with the name", name ? name : path);
}

static bool refuse_option(const Film *film, const char *option) {
    return FAIL_INPUT(film->context, "the format %s takes no %s; leave it out", film->format->name,
                      option);
}

static bool check_options(Film *film) {
    const RenderFormat *format = film->format;
    RenderOptions *options = &film->options;
    if (options->image && !format->instructions)
        return refuse_option(film, "image");
    if ((options->rate != 0 || options->duration != 0) && format != &FORMAT_MP4)
        return refuse_option(film, "rate or duration");
    if (options->exposures && format != &FORMAT_PNG)
        return refuse_option(film, "count of exposures");
    if (!format->width)
        return (!options->width && !options->height) || refuse_option(film, "size");
    int width = options->width = options->width ? options->width : format->width;
    int height = options->height = options->height ? options->height : format->height;
    if (smaller(width, height) < SHORTEST_SIDE || larger(width, height) > LONGEST_SIDE)
        return FAIL_INPUT(film->context,
                          "the size %dx%d is impossible; each side is from %d to %d pixels", width,
                          height, SHORTEST_SIDE, LONGEST_SIDE);
    return !format->is_video || (width % 2 == 0 && height % 2 == 0) ||
           FAIL_INPUT(film->context,
                      "the size %dx%d is odd, and H.264 video needs even sides; use %dx%d", width,
                      height, width + width % 2, height + height % 2);
}

static bool set_stage(Film *film, Stage *stage, const Recording *recording) {
    Take *take = &film->take;
    if (!take_create(stage, recording, recording->trajectories, 1, take) ||
        !take_dress(take, take->bounds,
                    film->format->width ? GROUND_IN_PICTURES : GROUND_IN_MESHES))
        return false;
    bool any = false;
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++)
        any |= piece->role != ROLE_MARKER &&
               (course_moves(&take->courses[piece->mount]) || stage->mounts[piece->mount].figure);
    if (!any)
        return FAIL_INPUT(film->context,
                          "%s places no moving body of %s, so there is nothing to draw; `view` "
                          "plots its columns, and `predict` fills in every body's",
                          recording->path ? recording->path : "the recording", stage->scene->path);
    if (recording->trajectory_count > 1)
        context_warn(film->context,
                     "%s holds %d trajectories, and the first, %s, is drawn; choose another with "
                     "--trajectories",
                     recording->path ? recording->path : "the recording",
                     recording->trajectory_count, recording->trajectories->label);
    take_warn_of_gaps(take);
    return !film->format->width ||
           camera_create(take, film->options.width, film->options.height, &film->camera);
}

static bool add_first_frame(Film *film) {
    const Camera *camera = &film->camera;
    if (film->options.image) {
        if (!photograph_read(film->context, film->arena, film->options.image, camera->width,
                             camera->height, &film->first_frame))
            return false;
    } else {
        unsigned char *pixels = ARENA_TAKE(film->arena, unsigned char, film_frame_size(film));
        film->first_frame =
            pixels && paint_scene(film, film->arena, 0, NULL, pixels) ? pixels : NULL;
    }
    const char *text = film->format->instructions;
    return film_add(film, bundle_png(film->arena, "first.png", film->first_frame, camera->width,
                                     camera->height)) &&
           film_add(film, (NamedBytes){"README.txt", text, strlen(text)});
}

static bool protect_inputs(const Film *film, const char *output) {
    const Scene *scene = film->take.stage->scene;
    if (!output)
        return FAIL_MEMORY(film->context);
    if (output_is_stream(output))
        return true;
    bool same = is_same_file(film->options.image, output) || is_same_file(scene->path, output) ||
                is_same_file(film->take.recording->path, output);
    for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count; body++) {
        same |= body->soft && body->soft->latent &&
                is_same_file(body->soft->latent->mesh->path, output);
        for (int p = 0; p < body->part_count; p++)
            same |= body->parts[p].mesh && is_same_file(body->parts[p].mesh->path, output);
    }
    return !same || FAIL_INPUT(film->context,
                               "the output would replace the input %s; write elsewhere", output);
}

static bool write_files(const Film *film, const char *path) {
    if (!film->format->instructions)
        return protect_inputs(film, path) &&
               output_write(film->context, path, film->files->bytes, film->files->size);
    for (int k = 0; k < film->file_count; k++)
        if (!protect_inputs(film, arena_format(film->arena, "%s/%s", path, film->files[k].name)))
            return false;
    return bundle_write(film->context, path, film->files, film->file_count);
}

static json_t *describe_film(const Film *film) {
    const Camera *camera = &film->camera;
    json_t *files = json_array();
    json_t *description = json_pack(
        "{ss si so so}", "format", film->format->name, "frames", film->frames, "trajectory",
        json_text(film->take.trajectory->label), "times",
        json_finite_array((double[]){film_time(film, 0), film_time(film, film->frames - 1)}, 2));
    for (int k = 0; film->format->instructions && k < film->file_count; k++)
        json_push(&files, json_string(film->files[k].name));
    json_put(&description, "files", files);
    json_put_known(&description, "rate", film->rate > 0 ? film->rate : NAN);
    if (film->track_count)
        json_put(&description, "tracks", json_integer(film->track_count));
    if (!camera->width)
        return description;
    json_put(&description, "size", json_pack("[ii]", camera->width, camera->height));
    json_put(&description, "camera",
             json_pack("{so so sf}", "position", json_finite_array(&camera->position.x, 3),
                       "target", json_finite_array(&camera->target.x, 3), "fov_degrees",
                       camera->fov_degrees));
    return description;
}

json_t *render_recording(Context *context, const Scene *scene, const Recording *recording,
                         const RenderOptions *options, const char *path) {
    Stage stage = {0};
    Film film = {context, &stage.arena, .options = *options};
    if (!choose_format(&film, path) || !check_options(&film) ||
        !(film.format->instructions ? bundle_check : output_check)(context, path))
        return NULL;
    film.frames = film.format->frames;
    film.rate = film.format->rate;
    json_t *description = NULL;
    if (stage_create(context, scene, &stage) && set_stage(&film, &stage, recording) &&
        (!film.format->instructions || add_first_frame(&film)) && film.format->make(&film) &&
        ((description = describe_film(&film)) || FAIL_MEMORY(context)) &&
        !write_files(&film, path)) {
        json_decref(description);
        description = NULL;
    }
    stage_free(&stage);
    return description;
}
