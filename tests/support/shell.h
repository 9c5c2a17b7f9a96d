// Runs the built programs as a user does. Use it inside a temporary folder (support/files.h).
#pragma once

#include <jansson.h>

#include "base/context.h"

typedef struct {
    int status;
    char *out, *errors;
} Outcome;

// A shell command line, with the build folder first on the path.
Outcome shell_run(const char *format, ...) PRINTF_LIKE(1, 2);
void outcome_free(Outcome *outcome);

// Each fails the test, showing standard error, unless the command ends as expected.
void shell_expect(int status, const char *error_part, const char *command);
#define shell_succeed(command) shell_expect(0, "", command)
// Adds --json and returns all of standard output, which must be one object.
json_t *shell_json(int status, const char *command);

// The value at a path such as "parameters/mu/interval/0", which must exist.
json_t *json_at(json_t *root, const char *path);
double json_number_at(json_t *root, const char *path);

// Predicts a recording from its first `observed` seconds, and returns the score's value at `path`.
double shell_forecast_error(const char *scene, const char *recording, double observed,
                            const char *path);
