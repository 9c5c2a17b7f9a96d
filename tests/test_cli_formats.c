// The files in tests/formats/VERSION were written by that version of each format, and never change.
#include <stdlib.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

static int copy_files(void **state) {
    int failed = enter_temporary_folder(state);
    shell_succeed("cp '" SOURCE_FOLDER "'/tests/formats/1/* .");
    return failed;
}

// Nothing in the files may be passed over with a warning.
static json_t *run_quietly(const char *command) {
    json_t *result = shell_json(0, command);
    const json_t *warning = json_array_get(json_at(result, "warnings"), 0);
    if (warning)
        fail_msg("%s", json_string_value(warning));
    return result;
}

static void a_scene_runs(void **state) {
    (void)state;
    json_t *run = run_quietly("visviva simulate scene.yaml --duration 0.1 -o run.npz");
    assert_near(json_number_at(run, "ranges/stone.z/min"), 5 - 10 * 0.01 / 2, 1e-9);
    assert_near(json_number_at(run, "ranges/pin.angle/max"), 0.5, 1e-9);
    json_decref(run);
}

static void recordings_hold_their_values(void **state) {
    (void)state;
    static const char *const COMMANDS[] = {
        "visviva convert recording.csv --scene scene.yaml -o out.csv",
        "visviva convert recording.npz -o out.csv"};
    for (int i = 0; i < 2; i++) {
        json_decref(run_quietly(COMMANDS[i]));
        char *text = read_text("out.csv");
        assert_string_equal(text,
                            "trajectory,t,stone.z\na,0,5\na,0.1,4.95\na,0.2,\nb,0,5\nb,0.2,4.8\n");
        free(text);
    }
}

// They are of tests/support/cart.h, which accelerates by 1.5 m/s^2 when left alone.
static void weights_mean_what_they_did(void **state) {
    (void)state;
    json_t *run = run_quietly("visviva simulate fitted.yaml --duration 0.2 -o run.csv");
    assert_near(json_number_at(run, "ranges/cart.offset/max"), 1.5 * 0.04 / 2, 1e-4);
    json_decref(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_scene_runs),
                                       cmocka_unit_test(recordings_hold_their_values),
                                       cmocka_unit_test(weights_mean_what_they_did)};
    return cmocka_run_group_tests(tests, copy_files, leave_temporary_folder);
}
