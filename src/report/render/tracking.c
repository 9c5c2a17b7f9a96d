// Diffusion as Shader takes a video of points on black. Each keeps the colour of its place in the
// first frame: red is x, green is y, and blue is 1 / depth between its 2nd and 98th percentiles.
#include <stdlib.h>

#include "math/statistics.h"
#include "report/render/film.h"

enum { GRID = 70, QUALITY = 10, SQUARES_TO_THE_HEIGHT = 120 };

typedef struct {
    const Sighting *tracks;
    unsigned char (*colours)[3];
} Points;

static bool colour_points(const Film *film, Points *points) {
    size_t count = (size_t)film->track_count;
    double *nearness = ARENA_TAKE(film->arena, double, count);
    points->colours = arena_take(film->arena, count, sizeof *points->colours);
    if (!nearness || !points->colours)
        return FAIL_MEMORY(film->context);
    for (size_t k = 0; k < count; k++)
        nearness[k] = points->tracks[k].nearness;
    double low = quantile(nearness, count, 0.02), high = quantile(nearness, count, 0.98);
    for (size_t k = 0; k < count; k++) {
        const Sighting *first = &points->tracks[k];
        const double shares[3] = {first->x / film->camera.width, first->y / film->camera.height,
                                  (first->nearness - low) / (high - low + 1e-12)};
        for (int c = 0; c < 3; c++)
            points->colours[k][c] = (unsigned char)(255 * clamp(shares[c], 0, 1) + 0.5);
    }
    return true;
}

static int compare_nearness(const void *left, const void *right) {
    const Sighting *a = *(const Sighting *const *)left, *b = *(const Sighting *const *)right;
    if (a->nearness != b->nearness)
        return a->nearness < b->nearness ? -1 : 1;
    return (a > b) - (a < b);
}

static bool paint_points(const Film *film, Arena *scratch, int frame, const void *shared,
                         unsigned char *pixels) {
    const Points *points = shared;
    const Sighting *own = &points->tracks[(ptrdiff_t)frame * film->track_count];
    const Sighting **order = ARENA_TAKE(scratch, const Sighting *, film->track_count);
    if (!order)
        return false;
    int width = film->camera.width, height = film->camera.height, count = 0;
    double side = larger(2, round((double)height / SQUARES_TO_THE_HEIGHT));
    for (int k = 0; k < film->track_count; k++)
        if (own[k].visible)
            order[count++] = &own[k];
    qsort(order, (size_t)count, sizeof *order, compare_nearness);
    memset(pixels, 0, film_frame_size(film));
    for (int k = 0; k < count; k++) {
        double left = round(order[k]->x - side / 2), top = round(order[k]->y - side / 2);
        for (ptrdiff_t y = (int)larger(top, 0); y < smaller(top + side, height); y++)
            for (int x = (int)larger(left, 0); x < smaller(left + side, width); x++)
                memcpy(&pixels[3 * (y * width + x)], points->colours[order[k] - own], 3);
    }
    return true;
}

static bool make(Film *film) {
    Points points = {.tracks = film_tracks(film, GRID)};
    return points.tracks && colour_points(film, &points) &&
           film_add_video(film, "tracking.mp4", QUALITY, paint_points, &points);
}

const RenderFormat FORMAT_TRACKING = {
    "tracking",
    720,
    480,
    .frames = 49,
    .rate = 8,
    .is_video = true,
    .make = make,
    .instructions =
        "A tracking video for Diffusion as Shader (github.com/IGL-HKUST/DiffusionAsShader).\n\n"
        "tracking.mp4  49 frames of points, each coloured by its x, y and nearness in first.png\n\n"
        "In that program's folder, with HERE set to this one:\n\n"
        "  python demo.py --checkpoint_path PATH_TO_ITS_MODEL --input_path \"$HERE/first.png\" \\\n"
        "    --tracking_path \"$HERE/tracking.mp4\" --prompt 'WHAT HAPPENS. Static camera.'\n\n"
        "These files follow that program's formats, but have not been tried with it.\n"};
