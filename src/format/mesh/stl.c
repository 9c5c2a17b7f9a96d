// STL. A binary file is 80 bytes of header, a count, and 50 bytes for each triangle; its header may
// begin with "solid", as a text file does.
#include <stdint.h>
#include <string.h>

#include "format/mesh/import.h"

enum { HEADER_BYTES = 84, TRIANGLE_BYTES = 50 };

static bool read_binary(Draft *draft, uint32_t count) {
    if (count > MOST_MESH_TRIANGLES)
        return FAIL_INPUT(draft->context, "%s: it has over %d triangles; simplify the mesh",
                          draft->path, MOST_MESH_TRIANGLES);
    return import_meshes(draft, draft->bytes, HEADER_BYTES + (size_t)count * TRIANGLE_BYTES, "stl");
}

static int count_words(const char *text, const char *word) {
    int count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

// assimp knows only lower case, and takes a file that is cut short as far as it goes.
static bool read_text(Draft *draft) {
    for (char *at = draft->bytes; *at; at++)
        *at = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at;
    const char *end = strstr(draft->bytes, "endsolid");
    for (const char *later = end; later; later = strstr(later + 1, "endsolid"))
        end = later;
    if (!end || strstr(end, "endfacet"))
        return FAIL_DAMAGED(draft, "it is cut short before `endsolid`");
    int facets = count_words(draft->bytes, "endfacet");
    if (!import_meshes(draft, draft->bytes, draft->size, "stl"))
        return false;
    return draft->triangle_count >= facets ||
           FAIL_DAMAGED(draft, "only %d of its %d facets are whole", draft->triangle_count, facets);
}

bool read_stl(Draft *draft) {
    uint32_t count = 0;
    if (draft->size >= HEADER_BYTES)
        memcpy(&count, draft->bytes + HEADER_BYTES - sizeof count, sizeof count);
    if (count && draft->size >= HEADER_BYTES + (size_t)count * TRIANGLE_BYTES)
        return read_binary(draft, count);
    if (memchr(draft->bytes, 0, draft->size))
        return FAIL_DAMAGED(draft, "its header counts %u triangles, in a file of %zu bytes", count,
                            draft->size);
    return read_text(draft);
}
