// ATI takes 121 samples of (x, y, visible), all times 8, in an npz whose bytes torch has saved.
#include "report/render/film.h"

static const float SCALE = 8;
static const char JOB[] = "- image: visviva/first.png\n"
                          "  text: WHAT HAPPENS. Static camera.\n"
                          "  track: visviva/tracks.pth\n";

static bool make(Film *film) {
    const Sighting *tracks = film_tracks(film, 0);
    if (!tracks)
        return false;
    size_t frames = (size_t)film->frames, count = (size_t)film->track_count;
    float(*samples)[3] = arena_take(film->arena, frames * count, sizeof *samples);
    for (size_t k = 0; samples && k < frames * count; k++) {
        float *sample = samples[k % count * frames + k / count];
        sample[0] = SCALE * tracks[k].x;
        sample[1] = SCALE * tracks[k].y;
        sample[2] = tracks[k].visible ? SCALE : 0;
    }
    NamedBytes array =
        bundle_npy(film->arena, "array.npy", "<f4", (size_t[]){count, frames, 1, 3, 0}, samples);
    return film_add(film, bundle_torch(film->arena, "tracks.pth",
                                       bundle_zip(film->arena, "tracks.npz", &array, 1))) &&
           film_add(film, (NamedBytes){"job.yaml", JOB, sizeof JOB - 1});
}

const RenderFormat FORMAT_ATI = {
    "ati",
    832,
    480,
    .frames = 121,
    .rate = 24,
    .make = make,
    .instructions =
        "Tracks for ATI (github.com/bytedance/ATI).\n\n"
        "tracks.pth  the bytes of an npz, whose `array` is float32, N x 121 x 1 x 3: x and y in\n"
        "            pixels from the top left of first.png, and 1 where visible; all times 8\n"
        "job.yaml    names the files; write your prompt there\n\n"
        "In ATI's folder, with HERE set to this one:\n\n"
        "  cp -r \"$HERE\" visviva\n"
        "  bash run_example.sh -p visviva/job.yaml -c ./Wan2.1-ATI-14B-480P -o samples\n\n"
        "These files follow that program's formats, but have not been tried with it.\n"};
