// The `v` and `f` lines of an OBJ file. assimp cannot serve here: it makes a point of every corner
// of every face, drops the points that no face uses, and rounds them to 32 bits.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/mesh/draft.h"

static const char BLANKS[] = " \t\r\n\\";

typedef struct {
    char *words; // those after the keyword
    int line;
    int points_before;
    const char *material; // or NULL
} Statement;

// Ends the statement at `*cursor` with a zero and moves past it. A backslash continues a point
// or a face; elsewhere it may end a folder's name.
static char *next_statement(char **cursor, int *line) {
    char *start = *cursor, *end = start;
    for (bool continued = true; continued;) {
        end += strcspn(end, "\r\n");
        char *last = end;
        continued = *end && last > start && last[-1] == '\\' && (*start == 'v' || *start == 'f');
        end += (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        ++*line;
        if (!continued)
            *last = 0;
    }
    *cursor = end;
    start[strcspn(start, "#")] = 0;
    return start;
}

static bool read_point(Draft *draft, Statement statement) {
    Vec3 point;
    for (int k = 0; k < 3; k++) {
        const char *word = strtok_r(NULL, BLANKS, &statement.words);
        if (!word || !text_to_number(word, &AXIS(point, k)))
            return FAIL_INPUT(
                draft->context,
                "%s:%d: expected a number, found \"%.40s\"; write a point as `v x y z`",
                draft->path, statement.line, word ? word : "");
    }
    if (!draft_add_point(draft, point))
        return false;
    for (int k = 0; k < 3; k++) { // its colour may follow
        const char *word = draft->paint ? strtok_r(NULL, BLANKS, &statement.words) : NULL;
        if (!word || !text_to_number(word, &AXIS(point, k)))
            return true;
    }
    draft_paint_point(draft, point);
    return true;
}

// A corner is v, v/vt, v//vn or v/vt/vn. It counts from 1, or back from the latest point.
static bool read_face(Draft *draft, Statement statement) {
    ArenaMark mark = arena_mark(&draft->scratch);
    int *corners = ARENA_TAKE(&draft->scratch, int, strlen(statement.words) / 2 + 1), count = 0;
    if (!corners)
        return FAIL_MEMORY(draft->context);
    for (char *word, *end; (word = strtok_r(NULL, BLANKS, &statement.words));) {
        long number = strtol(word, &end, 10);
        long index = number < 0 ? statement.points_before + number : number - 1;
        if ((*end && *end != '/') || index < 0 || index >= draft->point_count)
            return FAIL_INPUT(draft->context,
                              "%s:%d: \"%.40s\" names none of the file's %d points; mend the face, "
                              "or export the mesh again",
                              draft->path, statement.line, word, draft->point_count);
        corners[count++] = (int)index;
    }
    if (count < 3)
        return FAIL_INPUT(
            draft->context,
            "%s:%d: a face has %d corners; give it at least 3, or export the mesh again",
            draft->path, statement.line, count);
    int first = draft->triangle_count;
    bool added = draft_add_polygon(draft, corners, count);
    draft_paint_triangles(draft, first, statement.material);
    arena_release(&draft->scratch, mark);
    return added;
}

// Faces are read last, since one may come before its points.
bool read_obj(Draft *draft) {
    if (memchr(draft->bytes, 0, draft->size))
        return FAIL_INPUT(draft->context,
                          "%s: an OBJ file is plain text, and this is not; export the mesh again",
                          draft->path);
    Statement *faces = NULL;
    size_t face_count = 0, capacity = 0;
    bool done = true;
    char *cursor = draft->bytes;
    const char *material = NULL;
    for (int line = 0; done && *cursor;) {
        Statement statement = {
            .line = line + 1, .points_before = draft->point_count, .material = material};
        const char *keyword = strtok_r(next_statement(&cursor, &line), BLANKS, &statement.words);
        if (keyword && strcmp(keyword, "v") == 0) {
            done = read_point(draft, statement);
        } else if (keyword && strcmp(keyword, "f") == 0 && face_count <= MOST_MESH_TRIANGLES) {
            done = ARRAY_RESERVE(faces, capacity, face_count + 1) || FAIL_MEMORY(draft->context);
            if (done)
                faces[face_count++] = statement;
        } else if (keyword && strcmp(keyword, "usemtl") == 0) {
            material = statement.words;
        } else if (keyword && strcmp(keyword, "mtllib") == 0) {
            draft_read_materials(draft, statement.words);
        }
    }
    for (size_t k = 0; done && k < face_count; k++)
        done = read_face(draft, faces[k]);
    free(faces);
    return done;
}
