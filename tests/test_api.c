// The public header: results, lifetimes, and arguments that must be refused.
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/shell.h"
#include "visviva.h"

#define STONE(gravity)                                                                             \
    "gravity: " gravity "\nbodies: {stone: {kind: particle, position: [0, 0, 1]}}\n"

// A stone that falls for a second under a gravity of 4.
typedef struct {
    vv_context *context;
    vv_scene *scene;
    vv_recording *fall;
} Fixture;

#define assert_done(fixture, call)                                                                 \
    do {                                                                                           \
        if ((call) != VV_OK)                                                                       \
            fail_msg("%s", vv_context_message((fixture)->context));                                \
    } while (0)

#define assert_refused(fixture, call, part)                                                        \
    do {                                                                                           \
        assert_int_equal(call, VV_BAD_INPUT);                                                      \
        assert_contains(vv_context_message((fixture)->context), part);                             \
    } while (0)

static int set_up(void **state) {
    Fixture *f = *state = test_calloc(1, sizeof *f);
    f->context = vv_context_create();
    assert_done(f, vv_scene_parse(f->context, STONE("4"), NULL, &f->scene));
    assert_done(f, vv_simulate(f->context, f->scene, 1, NULL, &f->fall));
    return 0;
}

static int tear_down(void **state) {
    Fixture *f = *state;
    vv_context_free(f->context);
    vv_scene_free(f->scene);
    vv_recording_free(f->fall);
    test_free(f);
    return 0;
}

static double last_height(const vv_recording *recording) {
    return vv_recording_column(recording, "stone.z")[vv_recording_row_count(recording) - 1];
}

static void columns_are_read_in_place(void **state) {
    Fixture *f = *state;
    assert_int_equal(vv_recording_row_count(f->fall), 101);
    assert_int_equal(vv_recording_column_count(f->fall), 7);
    assert_string_equal(vv_recording_column_name(f->fall, 0), "t");
    assert_string_equal(vv_recording_column_name(f->fall, 3), "stone.z");
    assert_near(vv_recording_column(f->fall, "t")[50], 0.5, 1e-15);
    assert_near(last_height(f->fall), -1, 1e-9);
    assert_null(vv_recording_column_name(f->fall, 7));
    assert_null(vv_recording_column(f->fall, "stone.qw"));
    assert_null(vv_recording_trajectory_label(f->fall, 1));
}

static void arrays_are_mapped_and_selected(void **state) {
    Fixture *f = *state;
    vv_scene *scene;
    const char *text = STONE("4") "recording: {units: mm, columns: {stone.z: height}}";
    assert_done(f, vv_scene_parse(f->context, text, NULL, &scene));
    vv_array arrays[] = {
        {.name = "t", .values = (double[]){0, 1, 2}, .shape = {3}},
        {.name = "trajectory", .texts = (const char *[]){"low", "high"}, .shape = {2}},
        {.name = "height", .values = (double[]){1, 2, 3, 4, 5, 6}, .shape = {2, 3}}};
    vv_read_options options = VV_READ_DEFAULTS;
    options.scene = scene;
    options.trajectories = "high";
    options.from = 1;
    vv_recording *recording;
    assert_done(f, vv_recording_from_arrays(f->context, arrays, 3, &options, &recording));
    vv_scene_free(scene);
    size_t count;
    const size_t *rows = vv_recording_trajectory_rows(recording, 0, &count);
    assert_int_equal(vv_recording_trajectory_count(recording), 1);
    assert_string_equal(vv_recording_trajectory_label(recording, 0), "high");
    assert_int_equal(count, 2);
    assert_near(vv_recording_column(recording, "stone.z")[rows[0]], 0.005, 1e-15);
    vv_recording_free(recording);
}

static void a_fit_outlives_its_scene_and_predicts(void **state) {
    Fixture *f = *state;
    vv_scene *scene;
    vv_fit *fit;
    assert_done(f, vv_scene_parse(f->context, STONE("{fit: 9}"), NULL, &scene));
    assert_done(f, vv_fit_scene(f->context, scene, &f->fall, 1, NULL, &fit));
    vv_scene_free(scene);
    const vv_parameter *gravity = vv_fit_find_parameter(fit, "gravity");
    assert_int_equal(vv_fit_parameter_count(fit), 1);
    assert_ptr_equal(gravity, vv_fit_parameter(fit, 0));
    assert_null(vv_fit_parameter(fit, 1));
    assert_true(gravity->determined);
    assert_near(gravity->guess, 9, 0);
    assert_near(gravity->value, 4, 1e-4);
    assert_done(f, vv_fit_make_scene(f->context, fit, &scene));
    vv_fit_free(fit);

    vv_predict_options options = VV_PREDICT_DEFAULTS;
    options.observe = 0;
    vv_recording *prediction;
    vv_score *score;
    assert_done(f, vv_predict(f->context, scene, f->fall, &options, &prediction));
    assert_done(f, vv_score_prediction(f->context, prediction, f->fall, &score));
    vv_scene_free(scene);
    vv_recording_free(prediction);
    assert_int_equal(vv_score_error_count(score), 1);
    assert_string_equal(vv_score_error(score, 0)->name, "stone");
    assert_below(vv_score_error(score, 0)->position, 1e-4);
    assert_true(isnan(vv_score_error(score, 0)->rotation));
    vv_score_free(score);
}

static void the_rate_survives_gaps_and_rounded_times(void **state) {
    Fixture *f = *state;
    enum { ROWS = 241 };
    double time[ROWS];
    for (int row = 0; row < ROWS; row++)
        time[row] = round(1000 * row / 120.0) / 1000 + (row > 120 ? 5 : 0);
    vv_array arrays[] = {{.name = "t", .values = time, .shape = {ROWS}},
                         {.name = "caf\xe9", .values = time, .shape = {ROWS}}};
    vv_recording *recording;
    char *text;
    assert_done(f, vv_recording_from_arrays(f->context, arrays, 2, NULL, &recording));
    assert_done(f, vv_recording_describe(f->context, recording, &text));
    json_t *description = json_loads(text, 0, NULL);
    assert_near(json_number_at(description, "rate"), 120, 0.03);
    json_decref(description);
    vv_text_free(text);
    vv_recording_free(recording);
}

static void count_warning(void *listener, const char *text) {
    *(int *)listener += strstr(text, "humidity") != NULL;
}

static void warnings_reach_the_listener(void **state) {
    Fixture *f = *state;
    int warnings = 0;
    vv_context_options settings = VV_CONTEXT_DEFAULTS;
    settings.on_warning = count_warning;
    settings.listener = &warnings;
    assert_done(f, vv_context_configure(f->context, &settings));
    const double values[] = {0, 1};
    vv_array arrays[] = {{.name = "t", .values = values, .shape = {2}},
                         {.name = "stone.z", .values = values, .shape = {2}},
                         {.name = "humidity", .values = values, .shape = {2}}};
    vv_read_options options = VV_READ_DEFAULTS;
    options.scene = f->scene;
    vv_recording *recording;
    assert_done(f, vv_recording_from_arrays(f->context, arrays, 3, &options, &recording));
    assert_int_equal(warnings, 1);
    vv_recording_free(recording);
}

static void older_options_get_defaults_for_newer_fields(void **state) {
    Fixture *f = *state;
    vv_simulate_options options = {.size = offsetof(vv_simulate_options, rate), .energy = true};
    vv_recording *motion;
    assert_done(f, vv_simulate(f->context, f->scene, 1, &options, &motion));
    assert_int_equal(vv_recording_row_count(motion), 101);
    assert_non_null(vv_recording_column(motion, "energy.kinetic"));
    vv_recording_free(motion);
    options.size = 0;
    assert_refused(f, vv_simulate(f->context, f->scene, 1, &options, &motion), "DEFAULTS");
    options.size = sizeof options + 8;
    assert_refused(f, vv_simulate(f->context, f->scene, 1, &options, &motion), "as new as");
}

static void absurd_numbers_are_refused(void **state) {
    Fixture *f = *state;
    const double runs[][2] = {{-1, 100}, {NAN, 100}, {INFINITY, 100}, {1, 0},
                              {1, -5},   {1, NAN},   {1, INFINITY},   {1e6, 1e6}};
    vv_recording *result = f->fall;
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++) {
        vv_simulate_options options = VV_SIMULATE_DEFAULTS;
        options.rate = runs[i][1];
        assert_refused(f, vv_simulate(f->context, f->scene, runs[i][0], &options, &result), "the");
        assert_null(result);
    }
    vv_predict_options far = VV_PREDICT_DEFAULTS;
    far.duration = 1e7;
    assert_refused(f, vv_predict(f->context, f->scene, f->fall, &far, &result), "rows");
    vv_array huge = {.name = "t", .values = (double[]){0}, .shape = {SIZE_MAX, SIZE_MAX}};
    assert_refused(f, vv_recording_from_arrays(f->context, &huge, 1, NULL, &result), "rows");
    vv_context_options settings = VV_CONTEXT_DEFAULTS;
    settings.threads = -1;
    assert_refused(f, vv_context_configure(f->context, &settings), "threads");
    assert_done(f, vv_context_configure(f->context, NULL));
    assert_string_equal(vv_context_message(f->context), "");
}

static void null_arguments_are_refused(void **state) {
    Fixture *f = *state;
    vv_context *context = f->context;
    vv_scene *scene;
    vv_recording *recording = NULL;
    vv_fit *fit;
    vv_score *score;
    char *json;
    assert_refused(f, vv_fit_scene(context, f->scene, &recording, 1, NULL, &fit), "NULL");
    assert_refused(f, vv_fit_scene(context, f->scene, &f->fall, 0, NULL, &fit), "recordings");
    assert_refused(f, vv_scene_read(context, NULL, &scene), "`path`");
    assert_refused(f, vv_scene_parse(context, STONE("1"), NULL, NULL), "`scene`");
    assert_refused(f, vv_scene_describe(context, NULL, &json), "`scene`");
    assert_refused(f, vv_recording_read(context, NULL, NULL, &recording), "`path`");
    assert_refused(f, vv_recording_write(context, NULL, "a.csv"), "`recording`");
    assert_refused(f, vv_simulate(context, NULL, 1, NULL, &recording), "`scene`");
    assert_refused(f, vv_predict(context, f->scene, NULL, NULL, &recording), "`recording`");
    assert_refused(f, vv_score_prediction(context, f->fall, NULL, &score), "`measured`");
    assert_refused(f, vv_fit_write(context, NULL, "a.yaml"), "`fit`");
    vv_array empty = {.name = "t", .shape = {2}};
    assert_refused(f, vv_recording_from_arrays(context, &empty, 1, NULL, &recording), "values");
    assert_int_equal(vv_simulate(NULL, f->scene, 1, NULL, &recording), VV_BAD_INPUT);
    assert_int_equal(vv_recording_row_count(NULL), 0);
    assert_null(vv_fit_find_parameter(NULL, "gravity"));
    vv_fit_free(NULL);
    vv_score_free(NULL);
}

#define WITH_FALL(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_FALL(columns_are_read_in_place),
        WITH_FALL(arrays_are_mapped_and_selected),
        WITH_FALL(a_fit_outlives_its_scene_and_predicts),
        WITH_FALL(the_rate_survives_gaps_and_rounded_times),
        WITH_FALL(warnings_reach_the_listener),
        WITH_FALL(older_options_get_defaults_for_newer_fields),
        WITH_FALL(absurd_numbers_are_refused),
        WITH_FALL(null_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
