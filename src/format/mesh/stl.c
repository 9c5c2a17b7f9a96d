// STL. A binary file is 80 bytes of header, a count, and 50 bytes for each triangle; its header may
// begin with "solid", as a text file does.
#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "format/mesh/import.h"

enum { HEADER_BYTES = 84, TRIANGLE_BYTES = 50 };

static bool read_binary(Draft *draft, uint32_t count) {
    if (count > MOST_MESH_TRIANGLES)
        return FAIL_INPUT(draft->context, "%s: it has over %d triangles; simplify the mesh",
                          draft->path, MOST_MESH_TRIANGLES);
    return import_meshes(draft, draft->bytes, HEADER_BYTES + (size_t)count * TRIANGLE_BYTES, "stl");
}

enum { LONGEST_WORD = 64 };

typedef struct {
    char *at, *start; // of the next word, and of the latest
    int line;
    char word[LONGEST_WORD];
} Words;

// Also puts it in lower case, which is all that assimp knows.
static const char *next_word(Words *words) {
    for (; *words->at && strchr(" \t\r\n", *words->at); words->at++)
        words->line += *words->at == '\n';
    words->start = words->at;
    for (; !strchr(" \t\r\n", *words->at); words->at++)
        *words->at =
            (char)(*words->at >= 'A' && *words->at <= 'Z' ? *words->at - 'A' + 'a' : *words->at);
    size_t length = (size_t)(words->at - words->start);
    length = length < LONGEST_WORD ? length : LONGEST_WORD - 1;
    memcpy(words->word, words->start, length);
    words->word[length] = 0;
    return words->word;
}

// Normals are not used, and some are written as no number, so they become zeros.
static bool check_facet(Words *words) {
    static const char *const GRAMMAR[] = {
        "normal", "0", "0", "0", "outer",  "loop", "vertex", "#", "#",       "#",
        "vertex", "#", "#", "#", "vertex", "#",    "#",      "#", "endloop", "endfacet"};
    for (size_t k = 0; k < sizeof GRAMMAR / sizeof *GRAMMAR; k++) {
        double number;
        const char *word = next_word(words);
        if (*GRAMMAR[k] == '0') {
            memset(words->start, ' ', (size_t)(words->at - words->start));
            *words->start = *word ? '0' : 0;
        } else if (*GRAMMAR[k] == '#' ? !text_to_number(word, &number)
                                      : strcmp(word, GRAMMAR[k]) != 0) {
            return false;
        }
    }
    return true;
}

// A solid's name may hold any word, so it is blanked.
static void blank_name(Words *words) {
    memset(words->at, ' ', strcspn(words->at, "\r\n"));
}

// assimp takes a file that is cut short as far as it goes, and names no line where one is wrong.
static bool read_text(Draft *draft) {
    Words words = {.at = draft->bytes, .line = 1};
    bool whole = false;
    while (strcmp(next_word(&words), "solid") == 0) {
        blank_name(&words);
        while (strcmp(next_word(&words), "facet") == 0 && check_facet(&words))
            ;
        if (!(whole = strcmp(words.word, "endsolid") == 0))
            break;
        blank_name(&words);
    }
    if (!*words.word && !whole)
        return FAIL_DAMAGED(draft, "it is cut short before `endsolid`");
    if (*words.word)
        return FAIL_DAMAGED(draft, "\"%s\" is out of place on line %d", words.word, words.line);
    return import_meshes(draft, draft->bytes, draft->size, "stl");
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
