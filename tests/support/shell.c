#include "support/shell.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "support/check.h"
#include "support/files.h"

Outcome shell_run(const char *format, ...) {
    char *command, *line;
    va_list values;
    va_start(values, format);
    assert_true(vasprintf(&command, format, values) >= 0);
    va_end(values);
    assert_true(asprintf(&line, "PATH='%s':$PATH; (%s\n) </dev/null >.out 2>.errors", BUILD_FOLDER,
                         command) >= 0);
    int status = system(line);
    free(command);
    free(line);
    assert_true(WIFEXITED(status));
    return (Outcome){WEXITSTATUS(status), read_text(".out"), read_text(".errors")};
}

void outcome_free(Outcome *outcome) {
    free(outcome->out);
    free(outcome->errors);
}

static void check_status(const Outcome *outcome, int status, const char *command) {
    if (outcome->status != status)
        fail_msg("`%s` ended with %d, not %d:\n%s", command, outcome->status, status,
                 outcome->errors);
}

void shell_expect(int status, const char *error_part, const char *command) {
    Outcome outcome = shell_run("%s", command);
    check_status(&outcome, status, command);
    assert_contains(outcome.errors, error_part);
    outcome_free(&outcome);
}

json_t *shell_json(int status, const char *command) {
    Outcome outcome = shell_run("%s --json", command);
    check_status(&outcome, status, command);
    json_t *object = json_loads(outcome.out, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(object))
        fail_msg("`%s --json` did not print one object:\n%s", command, outcome.out);
    outcome_free(&outcome);
    return object;
}

json_t *json_at(json_t *root, const char *path) {
    for (const char *key = path; *key; key += *key == '/') {
        size_t length = strcspn(key, "/");
        root = json_is_array(root) ? json_array_get(root, strtoul(key, NULL, 10))
                                   : json_object_getn(root, key, length);
        key += length;
    }
    if (!root)
        fail_msg("the JSON has no %s", path);
    return root;
}

double json_number_at(json_t *root, const char *path) {
    json_t *value = json_at(root, path);
    if (!json_is_number(value))
        fail_msg("%s is not a number", path);
    return json_number_value(value);
}

double shell_forecast_error(const char *scene, const char *recording, double observed,
                            const char *path) {
    char command[512];
    snprintf(command, sizeof command, "visviva predict %s %s --observe %g -o ahead.npz", scene,
             recording, observed);
    shell_succeed(command);
    snprintf(command, sizeof command, "visviva score ahead.npz %s", recording);
    json_t *score = shell_json(0, command);
    double error = json_number_at(score, path);
    json_decref(score);
    return error;
}
