#include "report/render/film.h"

#include "format/ffmpeg.h"

// Threads are held to as many as share this much memory for their pictures.
static const double PICTURE_BYTES = 2e9;

double film_time(const Film *film, int frame) {
    double first = film->take.time[0], last = film->take.time[film->take.row_count - 1];
    return first + (last - first) * frame / larger(film->frames - 1, 1);
}

bool film_shot(const Film *film, Arena *scratch, int frame, Shot *shot) {
    double time = film_time(film, frame);
    return shot_create(scratch, &film->take, &film->camera, &time, 1, shot);
}

static bool refuse_view(const Film *film, const char *when) {
    const Scene *scene = film->take.stage->scene;
    Ball motion = box_ball(film->take.bounds);
    if (!scene->camera.line)
        return FAIL_INPUT(film->context,
                          "%s: no moving body shows %s, as others hide them; add a `camera` with a "
                          "`position` from which one can be seen",
                          scene->path, when);
    return FAIL_INPUT(film->context,
                      "%s:%d: the camera sees no moving body %s; the motion is within %.3g m of "
                      "[%.3g, %.3g, %.3g]. Aim the camera's `target` there, or remove `camera`",
                      scene->path, scene->camera.line, when, motion.radius, motion.center.x,
                      motion.center.y, motion.center.z);
}

bool film_check_view(const Film *film) {
    const int most_looks = 200;
    Spots spots = {0};
    for (int frame = 0; !spots.count && frame < film->frames;
         frame += 1 + film->frames / most_looks) {
        ArenaMark mark = arena_mark(film->arena);
        Shot shot;
        if (!film_shot(film, film->arena, frame, &shot) ||
            !spots_choose(film->arena, &shot, 0, &spots))
            return FAIL_MEMORY(film->context);
        arena_release(film->arena, mark);
    }
    return spots.count || refuse_view(film, "in any frame");
}

bool paint_scene(const Film *film, Arena *scratch, int frame, const void *shared,
                 unsigned char *pixels) {
    (void)shared;
    Shot shot;
    return film_shot(film, scratch, frame, &shot) && shot_draw(scratch, &shot, pixels);
}

static int thread_count(const Film *film) {
    double bytes = 4.0 * (double)film_frame_size(film);
    for (int k = 0; k < film->take.piece_count; k++)
        bytes += 2.0 * sizeof(Facet) * film->take.pieces[k].figure->triangle_count;
    return (int)clamp(PICTURE_BYTES / bytes, 1, context_threads(film->context));
}

// Each thread paints whole frames, and hands them over in order.
bool film_add_video(Film *film, const char *name, int quality, Painter *paint, const void *shared) {
    Ffmpeg video;
    if (!video_start(film->context, film->camera.width, film->camera.height, film->rate, quality,
                     &video))
        return false;
    bool painted = true, sent = true;
#pragma omp parallel num_threads(thread_count(film))
    {
        Arena scratch = {0};
        bool goes_on = true;
#pragma omp for ordered schedule(dynamic)
        for (int frame = 0; frame < film->frames; frame++) {
            arena_release(&scratch, (ArenaMark){0});
            unsigned char *pixels = ARENA_TAKE(&scratch, unsigned char, film_frame_size(film));
            bool ready = !goes_on || (pixels && paint(film, &scratch, frame, shared, pixels));
#pragma omp ordered
            {
                painted &= ready && !is_halted(film->context->stop);
                sent = sent && (!painted || video_add(&video, pixels));
                goes_on = painted && sent;
                context_progress(film->context, "rendering", (frame + 1.0) / film->frames);
            }
        }
        arena_free(&scratch);
    }
    NamedBytes file = {.name = name};
    bool finished = video_finish(film->context, film->arena, &video, &file);
    return (painted || FAIL_MEMORY(film->context)) && finished &&
           (sent || FAIL_RUN(film->context, "ffmpeg stopped before the last frame")) &&
           film_add(film, file);
}

static void warn_of_hidden_bodies(const Film *film, const Spots *spots) {
    const Scene *scene = film->take.stage->scene;
    int hidden = 0, first = 0;
    for (int b = scene->body_count - 1; b >= 0; b--)
        if (course_moves(&film->take.courses[b]) && !spots->has_any[b])
            hidden++, first = b;
    if (hidden)
        context_warn(film->context,
                     "%s%s no tracks, not being visible in the first frame; move the camera, or "
                     "start later with --from",
                     scene->bodies[first].name, hidden > 1 ? " and others have" : " has");
}

static bool choose_spots(Film *film, int grid, Spots *spots) {
    Shot shot;
    if (!film_shot(film, film->arena, 0, &shot) || !spots_choose(film->arena, &shot, grid, spots))
        return FAIL_MEMORY(film->context);
    bool any = false;
    for (int b = 0; b < film->take.stage->scene->body_count; b++)
        any |= spots->has_any[b];
    if (!any || !spots->count)
        return refuse_view(film, "in the first frame");
    warn_of_hidden_bodies(film, spots);
    return true;
}

const Sighting *film_tracks(Film *film, int grid) {
    Spots spots;
    if (!choose_spots(film, grid, &spots))
        return NULL;
    ptrdiff_t count = film->track_count = spots.count;
    Sighting *tracks = ARENA_TAKE(film->arena, Sighting, film->frames * count);
    bool done = tracks;
#pragma omp parallel for schedule(dynamic) reduction(&& : done) num_threads(thread_count(film))
    for (int frame = 0; frame < film->frames; frame++) {
        Arena scratch = {0};
        Shot shot;
        done = done && tracks && !is_halted(film->context->stop) &&
               film_shot(film, &scratch, frame, &shot) &&
               spots_sight(&scratch, &shot, &spots, &tracks[frame * count]);
        arena_free(&scratch);
    }
    // A point that passes behind the camera stays where it was last.
    for (ptrdiff_t k = count; done && k < film->frames * count; k++)
        if (!(fabsf(tracks[k].x) < 1e6F && fabsf(tracks[k].y) < 1e6F))
            tracks[k] = (Sighting){tracks[k - count].x, tracks[k - count].y, 0, false};
    return done || FAIL_MEMORY(film->context) ? tracks : NULL;
}
