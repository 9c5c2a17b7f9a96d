// The `recording:` block that `show` offers for a file.
#include <stdlib.h>
#include <string.h>

#include "format/recording/capture/capture.h"
#include "format/recording/units.h"
#include "format/yaml/editor.h"

enum { MOST_SUGGESTED = 200 };

static void suggest_settings(FILE *stream, const Provenance *provenance) {
    if (provenance->in_frames)
        fputs("  rate: 30  # frames a second: put in the camera's\n", stream);
    if (provenance->in_pixels)
        fputs("  units: 0.001  # metres for each pixel: put in yours\n"
              "  up: -y  # an image's y points down\n"
              "  likelihood: 0.6  # points under it count as not measured\n",
              stream);
    else if (provenance->usually_y_up)
        fprintf(stream, "  up: y  # usual in %s files; write z if that was up\n",
                provenance->format);
    else if (provenance->format)
        fputs(strcmp(provenance->format, "Tracker") == 0
                  ? "  units: m  # those of the calibration stick\n"
                    "  up: y  # a 3D scene takes it as z\n"
                  : "  up: z\n",
              stream);
}

static void suggest_rule(FILE *stream, int *count, bool active, const char *name,
                         const char *from) {
    if (!(*count)++)
        fputs("  columns:  # the scene's name, then the file's\n", stream);
    if (*count > MOST_SUGGESTED)
        return;
    fputs(active ? "    " : "    # ", stream);
    yaml_print_string(stream, name);
    fputs(": ", stream);
    yaml_print_string(stream, from);
    fputc('\n', stream);
}

// A marker or body of the suggested name needs no rule, so those lines are comments.
static bool suggest_owner(Arena *arena, FILE *stream, int *count, const char *column) {
    const char *owner = arena_format(arena, "%.*s", (int)strlen(column) - 2, column);
    const char *name = owner ? plain_spelling(arena, owner, "") : NULL;
    if (name)
        suggest_rule(stream, count, false, name, owner);
    return name;
}

// False: out of memory.
static bool suggest_columns(Arena *arena, FILE *stream, const Recording *recording) {
    int count = 0;
    for (int i = 0; i < recording->column_count; i++) {
        const char *column = recording->columns[i].name, *dot = strrchr(column, '.');
        const char *own = arena_format(arena, "body.%s", column);
        if (!own)
            return false;
        if (!dot && (name_is_state(own) || name_is_input(own)))
            suggest_rule(stream, &count, true, own, column);
        else if (!dot && !recording->provenance.format && strcmp(column, "predicted") != 0)
            suggest_rule(stream, &count, false, "BODY.x", column);
        else if (dot && recording->provenance.format && strcmp(dot, ".x") == 0 &&
                 !suggest_owner(arena, stream, &count, column))
            return false;
    }
    return true;
}

char *recording_suggest_block(const Recording *recording) {
    static const char KEY[] = "recording:\n";
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    Arena arena = {0};
    fputs(KEY, stream);
    suggest_settings(stream, &recording->provenance);
    bool written = suggest_columns(&arena, stream, recording);
    arena_free(&arena);
    if (fclose(stream) != 0 || !written) {
        free(text);
        return NULL;
    }
    if (size == strlen(KEY))
        *text = '\0';
    return text;
}
