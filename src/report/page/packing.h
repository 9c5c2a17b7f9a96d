// Figures and takes as the page's scripts read them. An array is written into one block of bytes,
// and named in the JSON as [TYPE, OFFSET, COUNT]. JSON values are NULL when memory has run out.
#pragma once

#include "base/json.h"
#include "report/stage/camera.h"

// A zeroed Block is empty and ready. Its owner frees `bytes`.
typedef struct {
    unsigned char *bytes;
    size_t size, capacity;
} Block;

json_t *pack_figure(Block *block, const Figure *figure);
json_t *pack_pieces(const Take *take);
// `contacts` may be NULL.
json_t *pack_take(Block *block, const Take *take, const Camera *camera, const Contacts *contacts);
