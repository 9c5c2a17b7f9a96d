// Recordings for tests, to and from CSV text, by way of files in the working directory.
#pragma once

#include "format/recording/recording_file.h"

// A context that gathers its warnings, one a line.
typedef struct {
    Context context;
    char warnings[4 * MESSAGE_SIZE];
} Listener;

Context *listener_start(Listener *listener);

// Writes the text to in.csv and reads it. `scene_text` is YAML, or NULL for no scene.
Recording *recording_from_text(Context *context, const char *text, const char *scene_text,
                               const Selection *selection);
// Asserts that the recording exists and is written as this CSV text, and frees it.
void assert_recording_text(Context *context, Recording *recording, const char *expected);
// Asserts that a call gave NULL for bad input, with both parts in its message.
void assert_bad_input(const Context *context, const void *result, const char *place,
                      const char *cause);
