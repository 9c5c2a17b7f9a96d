// VACE takes a depth video, and a mask that is white where it is to generate. A photograph stands
// in the first frame, under a black mask, so that it is kept.
#include "report/render/film.h"

enum { QUALITY = 10 };

static bool is_kept(const Film *film, int frame) {
    return frame == 0 && film->options.image;
}

static bool paint_depth(const Film *film, Arena *scratch, int frame, const void *shared,
                        unsigned char *pixels) {
    (void)shared;
    Shot shot;
    if (is_kept(film, frame))
        return memcpy(pixels, film->first_frame, film_frame_size(film));
    return film_shot(film, scratch, frame, &shot) && shot_draw_depth(scratch, &shot, pixels);
}

static bool paint_mask(const Film *film, Arena *scratch, int frame, const void *shared,
                       unsigned char *pixels) {
    (void)scratch, (void)shared;
    return memset(pixels, is_kept(film, frame) ? 0 : 255, film_frame_size(film));
}

static bool make(Film *film) {
    return film_check_view(film) && film_add_video(film, "depth.mp4", QUALITY, paint_depth, NULL) &&
           film_add_video(film, "mask.mp4", QUALITY, paint_mask, NULL);
}

const RenderFormat FORMAT_VACE = {
    "vace",
    832,
    480,
    .frames = 81,
    .rate = 16,
    .is_video = true,
    .make = make,
    .instructions =
        "A depth video for VACE on Wan 2.1 (github.com/ali-vilab/VACE).\n\n"
        "depth.mp4  81 frames of 1 / depth, stretched in each frame so that the nearest is white\n"
        "mask.mp4   white where VACE is to generate\n\n"
        "With --image, the first frame of depth.mp4 is that photograph, and its mask is black.\n"
        "In VACE's folder, with HERE set to this one:\n\n"
        "  python vace/vace_wan_inference.py --ckpt_dir PATH_TO_ITS_MODEL \\\n"
        "    --src_video \"$HERE/depth.mp4\" --src_mask \"$HERE/mask.mp4\" \\\n"
        "    --prompt 'WHAT HAPPENS. Static camera.'\n\n"
        "These files follow that program's formats, but have not been tried with it.\n"};
