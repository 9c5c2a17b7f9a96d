// The lit scene, as a video or as one picture.
#include "report/render/film.h"

enum { MOST_FRAMES = 100000, MOST_EXPOSED_TRIANGLES = 5000000, QUALITY = 18 };

static bool make_mp4(Film *film) {
    const Take *take = &film->take;
    double duration = film->options.duration > 0 ? film->options.duration
                                                 : take->time[take->row_count - 1] - take->time[0];
    film->rate = film->options.rate > 0 ? film->options.rate : film->rate;
    double frames = round(duration * film->rate) + 1;
    if (!(frames <= MOST_FRAMES))
        return FAIL_INPUT(film->context,
                          "%g s at %g frames a second are more than the %d frames that a video can "
                          "have; shorten it with --duration, or choose a part with --from and --to",
                          duration, film->rate, MOST_FRAMES);
    film->frames = (int)frames;
    return film_check_view(film) && film_add_video(film, "video.mp4", QUALITY, paint_scene, NULL);
}

static bool make_png(Film *film) {
    film->frames = film->options.exposures ? film->options.exposures : 1;
    double triangles = 0;
    for (int k = 0; k < film->take.piece_count; k++)
        triangles += film->take.pieces[k].figure->triangle_count;
    if (triangles * (film->frames - 1) > MOST_EXPOSED_TRIANGLES)
        return FAIL_INPUT(film->context,
                          "%d exposures of %.0f triangles are more than the %d that a picture can "
                          "have; ask for fewer",
                          film->frames, triangles, MOST_EXPOSED_TRIANGLES);
    if (!film_check_view(film))
        return false;
    double *times = ARENA_TAKE(film->arena, double, film->frames);
    unsigned char *pixels = ARENA_TAKE(film->arena, unsigned char, film_frame_size(film));
    for (int frame = 0; times && frame < film->frames; frame++)
        times[frame] = film_time(film, frame);
    Shot shot;
    bool drawn = times && pixels &&
                 shot_create(film->arena, &film->take, &film->camera, times, film->frames, &shot) &&
                 shot_draw(film->arena, &shot, pixels);
    return film_add(film, bundle_png(film->arena, "picture.png", drawn ? pixels : NULL,
                                     film->camera.width, film->camera.height));
}

const RenderFormat FORMAT_MP4 = {"mp4", 832, 480, .rate = 30, .is_video = true, .make = make_mp4};
const RenderFormat FORMAT_PNG = {"png", 832, 480, .make = make_png};
