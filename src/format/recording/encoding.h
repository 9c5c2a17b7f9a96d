// Text from one encoding to another.
#pragma once

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `*target_size` is the room in `target`, and becomes the number of bytes written.
static inline bool encoding_convert(const char *from, const char *source, size_t source_size,
                                    const char *to, char *target, size_t *target_size) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = *target_size;
    size_t result = iconv(converter, (char **)&source, &source_size, &target, &room);
    iconv_close(converter);
    *target_size -= room;
    return result != (size_t)-1;
}
