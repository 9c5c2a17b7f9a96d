// Wan-Move takes tracks and their visibility as two NumPy files.
#include "report/render/film.h"

static bool make(Film *film) {
    const Sighting *tracks = film_tracks(film, 0);
    if (!tracks)
        return false;
    size_t frames = (size_t)film->frames, count = (size_t)film->track_count;
    float *places = ARENA_TAKE(film->arena, float, 2 * frames * count);
    bool *visible = ARENA_TAKE(film->arena, bool, frames *count);
    for (size_t k = 0; places && visible && k < frames * count; k++) {
        places[2 * k] = tracks[k].x;
        places[2 * k + 1] = tracks[k].y;
        visible[k] = tracks[k].visible;
    }
    return film_add(film, bundle_npy(film->arena, "tracks.npy", "<f4",
                                     (size_t[]){1, frames, count, 2, 0}, places)) &&
           film_add(film, bundle_npy(film->arena, "visibility.npy", "|b1",
                                     (size_t[]){1, frames, count, 0}, visible));
}

const RenderFormat FORMAT_WAN_MOVE = {
    "wan-move",
    832,
    480,
    .frames = 81,
    .rate = 16,
    .make = make,
    .instructions =
        "Tracks for Wan-Move (github.com/ali-vilab/Wan-Move).\n\n"
        "tracks.npy      float32, 1 x 81 x N x 2: x and y, in pixels from the top left of "
        "first.png\n"
        "visibility.npy  bool, 1 x 81 x N\n\n"
        "In Wan-Move's folder, with HERE set to this one:\n\n"
        "  python generate.py --task wan-move-i2v --size '480*832' --ckpt_dir ./Wan-Move-14B-480P "
        "\\\n"
        "    --image \"$HERE/first.png\" --track \"$HERE/tracks.npy\" \\\n"
        "    --track_visibility \"$HERE/visibility.npy\" --prompt 'WHAT HAPPENS. Static "
        "camera.'\n\n"
        "These files follow that program's formats, but have not been tried with it.\n"};
