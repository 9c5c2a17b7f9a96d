// What the formats of `render` share. Each is a file that fills a RenderFormat.
#pragma once

#include "format/bundle.h"
#include "report/picture/spots.h"
#include "report/render/render.h"

enum { MOST_FILES = 6 };

typedef struct RenderFormat RenderFormat;

typedef struct {
    Context *context;
    Arena *arena;
    const RenderFormat *format;
    RenderOptions options; // with the size filled in
    Take take;
    Camera camera;
    int frames;                       // they span the take evenly
    double rate;                      // a second
    const unsigned char *first_frame; // of a control signal
    int track_count;
    NamedBytes files[MOST_FILES];
    int file_count;
} Film;

struct RenderFormat {
    const char *name;
    int width, height; // 0: it has no camera
    int frames;
    double rate;
    bool is_video;
    // NULL; or it is a control signal, and this says how to use its folder.
    const char *instructions;
    bool (*make)(Film *film); // adds the files
};

extern const RenderFormat FORMAT_MP4, FORMAT_PNG, FORMAT_GLB, FORMAT_WAN_MOVE, FORMAT_TRACKING,
    FORMAT_VACE, FORMAT_ATI;

static inline bool film_add(Film *film, NamedBytes file) {
    film->files[film->file_count++] = file;
    return file.bytes || FAIL_MEMORY(film->context);
}

static inline size_t film_frame_size(const Film *film) {
    return 3 * (size_t)film->camera.width * (size_t)film->camera.height;
}

double film_time(const Film *film, int frame);
// False, with no error set, when memory runs out.
bool film_shot(const Film *film, Arena *scratch, int frame, Shot *shot);
// Refuses a camera that sees no moving body in any frame.
bool film_check_view(const Film *film);

// It is called from several threads. False: out of memory.
typedef bool Painter(const Film *film, Arena *scratch, int frame, const void *shared,
                     unsigned char *pixels);
// A Painter of the lit scene.
bool paint_scene(const Film *film, Arena *scratch, int frame, const void *shared,
                 unsigned char *pixels);
// `quality` is x264's rate factor: lower is finer.
bool film_add_video(Film *film, const char *name, int quality, Painter *paint, const void *shared);

// Follows points that show in the first frame; see spots_choose. Returns [frame][track_count], all
// finite, or NULL on failure.
const Sighting *film_tracks(Film *film, int grid);
