// Video and photographs, through the program ffmpeg. It is started without a shell, and is given no
// file's name: bytes go to it through a descriptor, and come back in memory.
#pragma once

#include <sys/types.h>

#include "format/bundle.h"

typedef struct {
    pid_t process;
    int input, output, errors; // descriptors
    size_t frame_size;
} Ffmpeg;

// Starts an H.264 mp4. After a successful start, always finish.
bool video_start(Context *context, int width, int height, double rate, int quality, Ffmpeg *video);
// Rows of red, green and blue bytes. False when ffmpeg has stopped; video_finish says why.
bool video_add(const Ffmpeg *video, const unsigned char *pixels);
bool video_finish(Context *context, Arena *arena, Ffmpeg *video, NamedBytes *file);

// Scales the photograph to cover this size, and keeps its middle.
bool photograph_read(Context *context, Arena *arena, const char *path, int width, int height,
                     const unsigned char **pixels);
