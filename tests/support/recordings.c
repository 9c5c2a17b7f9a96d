#include "support/recordings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"

static void gather_warning(void *state, const char *text) {
    Listener *listener = state;
    size_t length = strlen(listener->warnings);
    snprintf(listener->warnings + length, sizeof listener->warnings - length, "%s\n", text);
}

Context *listener_start(Listener *listener) {
    *listener = (Listener){.context = {.on_warning = gather_warning, .listener = listener}};
    return &listener->context;
}

Recording *recording_from_text(Context *context, const char *text, const char *scene_text,
                               const Selection *selection) {
    Scene *scene = scene_text ? scene_parse(context, scene_text, "scene.yaml") : NULL;
    if (scene_text && !scene)
        fail_msg("%s", context->message);
    write_text("in.csv", text);
    Recording *recording = recording_read(context, "in.csv", scene, selection);
    scene_free(scene);
    return recording;
}

void assert_recording_text(Context *context, Recording *recording, const char *expected) {
    if (!recording)
        fail_msg("%s", context->message);
    assert_true(recording_write(context, recording, "out.csv"));
    recording_free(recording);
    char *text = read_text("out.csv");
    assert_string_equal(text, expected);
    free(text);
}

void assert_bad_input(const Context *context, const void *result, const char *place,
                      const char *cause) {
    if (result)
        fail_msg("the input was accepted; expected: %s", cause);
    assert_int_equal(context->status, STATUS_BAD_INPUT);
    assert_contains(context->message, place);
    assert_contains(context->message, cause);
}
