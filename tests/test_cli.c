// The command as a user meets it: usage, exit statuses, JSON and files.
#include <math.h>
#include <stdlib.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

#define RECORD_TOSSES "make_tosses '" SOURCE_FOLDER "/examples/tosses/truth.yaml'"

// The mass is free, though nothing that is measured depends on it.
static int enter_with_files(void **state) {
    if (enter_temporary_folder(state) != 0)
        return -1;
    write_text("stone.yaml", "gravity: {fit: 8}\n"
                             "bodies:\n"
                             "  stone: {kind: particle, mass: {fit: 2}, position: [0, 0, 1]}\n");
    FILE *file = fopen("drops.csv", "w");
    assert_non_null(file);
    fputs("trajectory,t,stone.z\n", file);
    for (int drop = 0; drop < 4; drop++)
        for (int row = 0; row <= 50; row++) {
            double t = row / 50.0, noise = 1e-4 * sin(1e3 * (row * row + drop));
            fprintf(file, "%d,%g,%.6f\n", drop, t, 1 + drop * t - 9.81 / 2 * t * t + noise);
        }
    return fclose(file);
}

static void every_command_has_help_with_an_example(void **state) {
    (void)state;
    const char *commands[] = {"", "simulate", "fit", "predict", "score", "plan", "show", "convert"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        Outcome help = shell_run("visviva %s --help", commands[i]);
        assert_int_equal(help.status, 0);
        assert_contains(help.out, "Usage: visviva");
        assert_contains(help.out, "Example:");
        outcome_free(&help);
    }
    shell_succeed("visviva --version | grep -E '^visviva [0-9]+[.][0-9]+[.][0-9]+$'");
}

static void mistakes_end_with_2_and_a_remedy(void **state) {
    (void)state;
    static const char *const MISTAKES[][2] = {
        {"visviva simulat", "did you mean `simulate`"},
        {"visviva simulate stone.yaml --duraton 1 -o a.csv", "did you mean --duration"},
        {"visviva simulate stone.yaml -xyz", "no flag `-xyz`"},
        {"visviva simulate stone.yaml --energy=1", "--energy takes no value"},
        {"visviva simulate stone.yaml -o a.csv", "--duration is missing"},
        {"visviva simulate stone.yaml --duration 1", "--output is missing"},
        {"visviva simulate --duration 1 -o a.csv", "too few files"},
        {"visviva show stone.yaml drops.csv", "`drops.csv` is one file too many"},
        {"visviva simulate stone.yaml --duration 1s -o a.csv", "not `1s`"},
        {"visviva simulate stone.yaml --duration nan -o a.csv", "not `nan`"},
        {"visviva simulate stone.yaml --duration -1 -o a.csv", "duration is -1"},
        {"visviva simulate stone.yaml --duration 1 --rate 0 -o a.csv", "rate is 0"},
        {"visviva simulate stone.yaml --duration 1e6 --rate 1e6 -o a.csv", "lower the duration"},
        {"visviva simulate stone.yaml --duration 1 -o nowhere/a.csv", "nowhere"},
        {"visviva simulate absent.yaml --duration 1 -o a.csv", "absent.yaml"},
        {"visviva show drops.csv --threads 0", "--threads"},
        {"visviva show drops.csv --seed -1", "--seed"},
        {"visviva show drops.csv --from 2 --to 1", "no time lies"},
        {"visviva show \"$(printf 'caf\\351.csv')\"", "caf"},
        {"visviva fit stone.yaml drops.csv -o other.csv", "end the name in .yaml"},
        {"visviva fit stone.yaml drops.csv -o nowhere/a.yaml", "nowhere"},
        {"visviva fit stone.yaml drops.csv --time-limit 0 -o a.yaml", "time limit"},
        {"visviva predict stone.yaml drops.csv -o ./drops.csv", "would replace the input"},
        {"visviva predict stone.yaml drops.csv --observe -1 -o a.csv", "observe"},
        {"visviva convert stone.yaml -o a.csv", "is a scene"},
    };
    for (size_t i = 0; i < sizeof MISTAKES / sizeof *MISTAKES; i++) {
        shell_expect(2, MISTAKES[i][1], MISTAKES[i][0]);
        json_t *result = shell_json(2, MISTAKES[i][0]);
        assert_contains(json_string_value(json_at(result, "error")), MISTAKES[i][1]);
        json_decref(result);
    }
    shell_expect(2, "Usage", "visviva");
    shell_expect(2, "--output needs a value", "visviva simulate stone.yaml -o");
    shell_succeed("test ! -e a.csv && test ! -e a.yaml");
}

static void a_failure_leaves_the_earlier_output(void **state) {
    (void)state;
    write_text("kept.csv", "earlier\n");
    write_text("typo.yaml", "bodies:\n  stone: {mas: 1}\n");
    shell_expect(2, "typo.yaml:2", "visviva simulate typo.yaml --duration 1 -o kept.csv");
    shell_expect(1, "kept.csv", // the limit stands in for a full disk
                 "ulimit -f 8; visviva simulate stone.yaml --duration 100 -o kept.csv");
    shell_succeed("test \"$(cat ./*kept*)\" = earlier && test \"$(ls -A | grep -c kept)\" = 1");
    shell_expect(1, "standard output", "visviva show drops.csv >/dev/full");
}

static void simulate_writes_the_rows_asked_for(void **state) {
    (void)state;
    json_t *result =
        shell_json(0, "visviva simulate stone.yaml --duration 0.5 --rate 20 --energy -o a.npz");
    assert_string_equal(json_string_value(json_at(result, "output")), "a.npz");
    json_decref(result);
    result = shell_json(0, "visviva show a.npz");
    assert_near(json_number_at(result, "rows"), 11, 0);
    assert_near(json_number_at(result, "rate"), 20, 0);
    assert_near(json_number_at(result, "ranges/stone.z/min"), 0, 1e-9);
    assert_near(json_number_at(result, "ranges/energy.kinetic/max"), 16, 1e-9);
    json_decref(result);
}

static void fit_predict_and_score_give_their_keys(void **state) {
    (void)state;
    json_t *fit = shell_json(0, "visviva fit stone.yaml drops.csv -o fitted.yaml");
    double gravity = json_number_at(fit, "parameters/gravity/value");
    assert_near(gravity, 9.81, 0.002);
    assert_true(json_is_true(json_at(fit, "parameters/gravity/determined")));
    assert_below(json_number_at(fit, "parameters/gravity/interval/0"), gravity);
    assert_below(gravity, json_number_at(fit, "parameters/gravity/interval/1"));
    json_t *mass = json_at(fit, "parameters/bodies.stone.mass");
    assert_true(json_is_false(json_at(mass, "determined")));
    assert_true(json_is_null(json_at(mass, "interval")));
    assert_true(json_string_length(json_at(mass, "reason")) > 0);
    json_decref(fit);
    shell_succeed("visviva fit stone.yaml drops.csv -o fitted.yaml | grep 'mass.*undetermined'");

    shell_succeed("visviva predict fitted.yaml drops.csv --observe 0.3 -o prediction.csv");
    json_t *score = shell_json(0, "visviva score prediction.csv drops.csv");
    assert_below(json_number_at(score, "errors/stone/position"), 0.002);
    json_decref(score);
}

static void show_derives_mass_and_inertia(void **state) {
    (void)state;
    write_text("brick.yaml",
               "bodies:\n"
               "  brick: {shape: [{box: [1, 2, 3], position: [1, 0, 0]}], density: 2}");
    json_t *result = shell_json(0, "visviva show brick.yaml");
    assert_near(json_number_at(result, "bodies/brick/mass"), 12, 1e-12);
    assert_near(json_number_at(result, "bodies/brick/inertia/0"), 13, 1e-12);
    assert_near(json_number_at(result, "bodies/brick/center/0"), 1, 1e-12);
    json_decref(result);
    shell_succeed("visviva show brick.yaml | grep 'mass: 12$'");
}

static void convert_keeps_the_selected_rows(void **state) {
    (void)state;
    shell_succeed("visviva convert drops.csv --trajectories 0,2-3 --from 0.1 --to 0.5 -o a.npz");
    shell_succeed("visviva convert a.npz -o a.csv");
    json_t *result = shell_json(0, "visviva show a.csv");
    assert_near(json_number_at(result, "trajectories"), 3, 0);
    assert_near(json_number_at(result, "rows"), 3 * 21, 0);
    assert_near(json_number_at(result, "rate"), 50, 0);
    assert_string_equal(json_string_value(json_at(result, "columns/2")), "stone.z");
    json_decref(result);
}

static void warnings_go_to_standard_error_unless_quiet(void **state) {
    (void)state;
    write_text("extra.csv", "t,stone.z,humidity\n0,1,40\n1,2,41\n");
#define CONVERT "visviva convert extra.csv --scene stone.yaml -o a.csv"
    shell_expect(0, "humidity", CONVERT);
    shell_succeed("test -z \"$(" CONVERT " --quiet 2>&1)\"");
    json_t *result = shell_json(0, CONVERT " --quiet");
    assert_contains(json_string_value(json_at(result, "warnings/0")), "humidity");
    json_decref(result);
}

static void threads_do_not_change_a_bit(void **state) {
    (void)state;
    shell_succeed(RECORD_TOSSES " 3 1 tosses.csv");
    shell_succeed("set -e; for n in 1 2; do visviva fit '" SOURCE_FOLDER
                  "/examples/tosses/guess.yaml' tosses.csv --to 0.4 --threads $n -o $n.yaml; "
                  "visviva predict 1.yaml tosses.csv --observe 0.1 --threads $n -o $n.csv; done");
    shell_succeed("cmp 1.yaml 2.yaml >&2 && cmp 1.csv 2.csv >&2");
}

static void the_c_example_learns_its_restitution(void **state) {
    (void)state;
    shell_succeed("learn_bounce >learned && cat learned >&2 && grep 'restitution 0.800' learned");
}

#define WITH_FILES(test)                                                                           \
    cmocka_unit_test_setup_teardown(test, enter_with_files, leave_temporary_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FILES(every_command_has_help_with_an_example),
        WITH_FILES(mistakes_end_with_2_and_a_remedy),
        WITH_FILES(a_failure_leaves_the_earlier_output),
        WITH_FILES(simulate_writes_the_rows_asked_for),
        WITH_FILES(fit_predict_and_score_give_their_keys),
        WITH_FILES(show_derives_mass_and_inertia),
        WITH_FILES(convert_keeps_the_selected_rows),
        WITH_FILES(warnings_go_to_standard_error_unless_quiet),
        WITH_FILES(threads_do_not_change_a_bit),
        WITH_FILES(the_c_example_learns_its_restitution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
