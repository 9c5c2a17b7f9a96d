// The steps that commands share. Those that fail have reported why, and give false or NULL.
#pragma once

#include "command.h"

// Makes the context from the arguments.
bool run_start(Run *run);
// Prints the result or the error, frees everything, and returns the exit status.
int run_finish(Run *run);

__attribute__((format(printf, 3, 4))) bool run_fail(Run *run, vv_status status, const char *format,
                                                    ...);
// Takes what a library function returned.
bool run_check(Run *run, vv_status status);
// The same for a search, before which interrupt_begin_search was called.
bool run_check_search(Run *run, vv_status status);
// The same for a vv_..._describe function, whose text becomes the result.
bool run_describe(Run *run, vv_status status, char **json);

// Later recordings are read with this scene, and no output may be a file that it names. A NULL path
// reads none.
bool run_read_scene(Run *run, const char *path);
vv_recording *run_read_recording(Run *run, const char *path);
// Every file after the first, none of which the output may be.
bool run_read_recordings(Run *run);
// Where a library function is to leave a recording that the run then owns.
vv_recording **run_new_recording(Run *run);

// Refuses an output that would replace this input, which may be NULL.
bool run_protect(Run *run, const char *input);
bool run_protect_from(Run *run, const char *output, const char *input); // for another than -o
// Before the work: the output can be written, and is none of the inputs.
bool run_check_recording_output(Run *run);
// Writes the output, and describes it as the result.
bool run_write_recording(Run *run, const vv_recording *recording);
