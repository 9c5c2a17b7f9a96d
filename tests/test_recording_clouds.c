// Arrays of points: reading, mapping, writing and scoring them, and lone .npy files.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fit/score.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"
#include "support/recordings.h"
#include "visviva.h"

enum { RUNS = 2, ROWS = 3, POINTS = 2, NUMBERS = RUNS * ROWS * POINTS * 3 };

static const double TIMES[ROWS] = {0, 1, 2};
static const RecordingArray TIME = {.name = "t", .values = TIMES, .length = ROWS};
static double numbers[NUMBERS];

// Entry k of its storage is k.
static RecordingArray counting(const char *name, size_t runs) {
    for (int k = 0; k < NUMBERS; k++)
        numbers[k] = k;
    return (RecordingArray){name, numbers, runs, ROWS, NULL, POINTS};
}

// `rules` is the scene's `recording:` block, or NULL for no scene.
static Recording *read_with(Context *context, const char *rules, const Selection *selection,
                            RecordingArray first, RecordingArray second) {
    Scene *scene = NULL;
    if (rules) {
        Text text = {0};
        text_add(&text, "bodies: {cube: {kind: particle}}\nrecording: {%s}\n", rules);
        scene = scene_from_text(text.chars);
        scene->bodies[0].point_count = POINTS;
    }
    RecordingArray arrays[] = {first, second};
    Recording *recording = recording_from_arrays(context, "mine", arrays, 2, scene, selection);
    scene_free(scene);
    return recording;
}

static void assert_point(const Recording *recording, const char *ending, size_t row, size_t point,
                         Vec3 expected) {
    assert_non_null(recording);
    const Cloud *cloud = recording_cloud(recording, "cube", ending);
    Vec3 found = cloud ? cloud->values[row * POINTS + point] : vec3(NAN, NAN, NAN);
    assert_near(found.x, expected.x, 1e-12);
    assert_near(found.y, expected.y, 1e-12);
    assert_near(found.z, expected.z, 1e-12);
}

static void clouds_are_mapped_as_columns_are(void **state) {
    (void)state;
    static const struct {
        const char *rules, *name, *ending;
        Vec3 last;
    } CASES[] = {
        {NULL, "cube.points", "points", {33, 34, 35}},
        {"", "Cube.POINTS", "points", {33, 34, 35}},
        {"", "cube.points (cm)", "points", {0.33, 0.34, 0.35}},
        {"units: mm, up: y", "cube.velocities", "velocities", {0.033, -0.035, 0.034}},
        {"units: mm, up: y", "cube.forces", "forces", {33, -35, 34}},
        {"columns: {cube.points: tracks}", "tracks", "points", {33, 34, 35}},
        {"columns: {cube.points: {from: a, scale: 2, offset: 1}}", "a", "points", {67, 69, 71}},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Listener listener;
        Recording *recording = read_with(listener_start(&listener), CASES[i].rules, NULL, TIME,
                                         counting(CASES[i].name, RUNS));
        assert_point(recording, CASES[i].ending, 5, 1, CASES[i].last);
        assert_int_equal(recording->trajectory_count, RUNS);
        assert_string_equal(listener.warnings, "");
        recording_free(recording);
    }
}

static void a_rate_gives_the_times_and_a_flat_cloud_serves_every_run(void **state) {
    (void)state;
    Context context = {0};
    Recording *recording = read_with(&context, "rate: 4", NULL, counting("cube.forces", 0),
                                     counting("cube.points", RUNS));
    assert_point(recording, "forces", 4, 0, vec3(6, 7, 8));
    assert_point(recording, "points", 4, 0, vec3(24, 25, 26));
    assert_near(recording->time[4], 0.25, 0);
    recording_free(recording);
}

static void selection_keeps_rows_and_carries_only_forces(void **state) {
    (void)state;
    Selection selection = {"1", -INFINITY, 1, false, false};
    Context context = {0};
    RecordingArray points = counting("cube.points", RUNS), forces = counting("cube.forces", RUNS);
    numbers[24] = numbers[25] = numbers[26] = NAN;
    Recording *recording = read_with(&context, "rate: 1, begin: 1", &selection, points, forces);
    assert_point(recording, "forces", 0, 0, vec3(18, 19, 20));
    assert_point(recording, "forces", 0, 1, vec3(27, 28, 29));
    assert_int_equal(recording->row_count, 1);
    assert_true(isnan(recording->clouds[0].values[0].x));
    recording_free(recording);
}

static void unused_and_partial_points_get_warnings(void **state) {
    (void)state;
    Listener listener;
    RecordingArray points = counting("cube.points", 0), other = counting("cube.froces", 0);
    recording_free(read_with(listener_start(&listener), "rate: 1", NULL, points, other));
    assert_contains(listener.warnings, "cube.froces (did you mean cube.forces?)");
    numbers[2] = NAN;
    Recording *recording =
        read_with(listener_start(&listener), "rate: 1, ignore: [cube.f*]", NULL, points, other);
    assert_true(recording && isnan(recording->clouds[0].values[0].x));
    assert_contains(listener.warnings, "1 vectors of cube.points");
    assert_null(strstr(listener.warnings, "unused"));
    recording_free(recording);
}

static void wrong_clouds_are_refused(void **state) {
    (void)state;
    Context context = {0};
    RecordingArray cloud = counting("cube.points", 0);
    cloud.point_count = 4;
    assert_bad_input(&context, read_with(&context, "", NULL, TIME, cloud), "has 4 points", "has 2");
    cloud.length = 2;
    assert_bad_input(&context, read_with(&context, NULL, NULL, TIME, cloud), "(2, 4, 3)",
                     "(3, N, 3)");
    cloud = (RecordingArray){.name = "cube.points", .values = numbers, .length = ROWS};
    assert_bad_input(&context, read_with(&context, "", NULL, TIME, cloud), "shape (3)",
                     "(3, N, 3)");
    assert_bad_input(&context, read_with(&context, "", NULL, TIME, counting("cube.x", 0)),
                     "(3, 2, 3)", "make it (3)");
    assert_bad_input(&context, read_with(&context, "", NULL, TIME, counting("tracks", 0)),
                     "no usable", "cube.points");
    cloud = counting("cube.points", RUNS);
    numbers[22] = -INFINITY;
    assert_bad_input(&context, read_with(&context, "", NULL, TIME, cloud), "index [1, 0]: point 1",
                     "infinite");
}

static void npz_keeps_clouds_and_their_padding(void **state) {
    (void)state;
    for (size_t runs = 0; runs <= RUNS; runs += RUNS) {
        Context context = {0};
        RecordingArray time = {"t", (double[]){0, 1, runs ? NAN : 2, 0, 1, 2}, runs, ROWS, NULL, 0};
        Recording *recording = read_with(&context, NULL, NULL, time, counting("cube.points", runs));
        assert_true(recording && recording_write(&context, recording, "out.npz"));
        recording_free(recording);
        recording = recording_read(&context, "out.npz", NULL, NULL);
        assert_point(recording, "points", 2, 0, runs ? vec3(18, 19, 20) : vec3(12, 13, 14));
        assert_int_equal(recording->row_count, runs ? 5 : 3);
        assert_int_equal(recording->labelled, runs > 0);
        recording_free(recording);
    }
}

static void csv_leaves_clouds_out_unless_nothing_is_left(void **state) {
    (void)state;
    Listener listener;
    Context *context = listener_start(&listener);
    Recording *recording = read_with(context, NULL, NULL, TIME, counting("cube.points", 0));
    assert_false(recording_write(context, recording, "none.csv"));
    assert_bad_input(context, NULL, "cube.points", ".npz");
    assert_int_not_equal(access("none.csv", F_OK), 0);
    recording_add_column(recording, "cube.x")[1] = 5;
    assert_recording_text(context, recording, "t,cube.x\n0,\n1,5\n2,\n");
    assert_contains(listener.warnings, ".npz keeps them");
}

static void the_score_is_the_mean_distance_of_measured_points(void **state) {
    (void)state;
    Context context = {0};
    Recording *prediction = read_with(&context, NULL, NULL, TIME, counting("Cube.points", RUNS));
    Recording *measured = read_with(&context, NULL, NULL, TIME, counting("cube.points", RUNS));
    recording_add_column(prediction, "cube.x")[0] = 100;
    recording_add_column(measured, "cube.x")[0] = 0;
    Vec3 *points = measured->clouds[0].values;
    points[0] = vec3(3, 5, 2); // 5 away; its row's mean is 2.5
    points[2].z += 2;          // alone in its row
    points[3] = points[4] = points[5] = vec3(NAN, NAN, NAN);
    Score *score = score_prediction(&context, prediction, measured);
    assert_true(score && score->error_count == 1 && score->rows == 5);
    assert_near(score->errors[0].position, ((2.5 + 2) / 2 + 0) / 2, 1e-12);
    score_free(score);
    assert_bad_input(&context, score_prediction(&context, measured, prediction), "Cube.points",
                     "lacks a value");
    prediction->clouds[0].point_count = 1;
    assert_bad_input(&context, score_prediction(&context, prediction, measured), "has 1 points",
                     "has 2");
    recording_free(prediction);
    recording_free(measured);
}

static void the_public_interface_takes_and_gives_clouds(void **state) {
    (void)state;
    vv_context *context = vv_context_create();
    vv_array arrays[] = {{"t", TIMES, NULL, {ROWS}},
                         {"cube.points", counting("", 0).values, NULL, {RUNS, ROWS, POINTS, 3}}};
    vv_recording *recording;
    assert_int_equal(vv_recording_from_arrays(context, arrays, 2, NULL, &recording), VV_OK);
    assert_int_equal(vv_recording_cloud_count(recording), 1);
    assert_string_equal(vv_recording_cloud_name(recording, 0), "cube.points");
    assert_null(vv_recording_cloud_name(recording, 1));
    size_t count;
    assert_memory_equal(vv_recording_cloud(recording, "cube.points", &count), numbers,
                        sizeof numbers);
    assert_int_equal(count, POINTS);
    assert_null(vv_recording_cloud(recording, "cube", &count));
    char *json;
    assert_int_equal(vv_recording_describe(context, recording, &json), VV_OK);
    assert_contains(json, "\"cube.points\": 2");
    vv_text_free(json);
    vv_recording_free(recording);
    arrays[1].shape[3] = 2;
    assert_int_equal(vv_recording_from_arrays(context, arrays, 2, NULL, &recording), VV_BAD_INPUT);
    vv_context_free(context);
}

// As NumPy's format describes it.
static void write_npy(const char *type, const char *shape, const char *data, size_t size) {
    char header[128];
    int length =
        sprintf(header, "{'descr': '%s', 'fortran_order': True, 'shape': %s, }\n", type, shape);
    FILE *file = fopen("rest.npy", "wb");
    fprintf(file, "\x93NUMPY\1%c%c%c%s", 0, length, 0, header);
    fwrite(data, 1, size, file);
    fclose(file);
}

static void a_lone_array_gives_points(void **state) {
    (void)state;
    Context context = {0};
    Arena arena = {0};
    Vec3 *points = NULL;
    int count = 0;
    assert_false(points_read(&context, &arena, "rest.npy", &points, &count));
    assert_bad_input(&context, NULL, "rest.npy", "cannot be opened");
    write_npy("|i1", "(2, 3)", "\1\4\2\5\3\xfa", 6);
    assert_true(points_read(&context, &arena, "rest.npy", &points, &count));
    assert_int_equal(count, 2);
    assert_memory_equal(points, ((double[]){1, 2, 3, 4, 5, -6}), 2 * sizeof *points);
    static const char *const CASES[][3] = {{"|i1", "(3, 2)", "has shape (3, 2)"},
                                           {"|i1", "(3, 3)", "does not match its size"},
                                           {"<f2", "(1, 3)", "point 0 is NaN"},
                                           {"|O", "(2, 3)", "float64"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_npy(CASES[i][0], CASES[i][1], "\0\0\0\x7e\0\0", 6);
        assert_false(points_read(&context, &arena, "rest.npy", &points, &count));
        assert_bad_input(&context, NULL, "rest.npy", CASES[i][2]);
    }
    write_text("rest.npy", "");
    assert_false(points_read(&context, &arena, "rest.npy", &points, &count));
    assert_bad_input(&context, NULL, "rest.npy", "numpy.save");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clouds_are_mapped_as_columns_are),
        cmocka_unit_test(a_rate_gives_the_times_and_a_flat_cloud_serves_every_run),
        cmocka_unit_test(selection_keeps_rows_and_carries_only_forces),
        cmocka_unit_test(unused_and_partial_points_get_warnings),
        cmocka_unit_test(wrong_clouds_are_refused),
        cmocka_unit_test(npz_keeps_clouds_and_their_padding),
        cmocka_unit_test(csv_leaves_clouds_out_unless_nothing_is_left),
        cmocka_unit_test(the_score_is_the_mean_distance_of_measured_points),
        cmocka_unit_test(the_public_interface_takes_and_gives_clouds),
        cmocka_unit_test(a_lone_array_gives_points),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
