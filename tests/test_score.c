#include <math.h>

#include "fit/score.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"

static Score *score_texts(Context *context, const char *predicted_text, const char *measured_text) {
    Recording *prediction = recording_from_text(context, predicted_text, NULL, NULL);
    Recording *measured = recording_from_text(context, measured_text, NULL, NULL);
    assert_true(prediction && measured);
    Score *score = score_prediction(context, prediction, measured);
    recording_free(prediction);
    recording_free(measured);
    return score;
}

static void assert_position(Context *context, const char *prediction, const char *measured,
                            double error, size_t rows) {
    Score *score = score_texts(context, prediction, measured);
    assert_true(score && score->error_count == 1);
    assert_near(score->errors[0].position, error, 1e-12);
    assert_int_equal(score->rows, rows);
    score_free(score);
}

static void distances_are_averaged_over_time_then_trajectories(void **state) {
    (void)state;
    assert_position(&(Context){0},
                    "trajectory,t,a.x,a.y,a.z,predicted\n1,0,3,4,9,1\n"
                    "0,0,99,0,9,0\n0,1,1,0,9,1\n0,2,3,7,9,1\n0,3,50,0,9,1\n",
                    "trajectory,t,a.y,a.x\n0,0,0,0\n0,1,0,0\n0,2,,0\n0,3,,\n1,0,0,0\n",
                    (5 + (1 + 3) / 2.0) / 2, 3);
}

static void rotations_ignore_sign_and_angles_ignore_turns(void **state) {
    (void)state;
    Score *score = score_texts(&(Context){0},
                               "t,a.qw,a.qx,a.qy,a.qz,j.angle,s.offset\n0,-0.8,0,-0.6,0,12.5,2\n",
                               "t,a.qw,a.qx,a.qy,a.qz,j.angle,s.offset\n0,1.01,0,0,0,0,2.5\n");
    assert_true(score && score->error_count == 3);
    assert_string_equal(score->errors[0].name, "a");
    assert_near(score->errors[0].rotation, 2 * acos(0.8), 1e-12);
    assert_true(isnan(score->errors[0].position) && isnan(score->errors[0].angle));
    assert_near(score->errors[1].angle, 4 * M_PI - 12.5, 1e-12);
    assert_near(score->errors[2].position, 0.5, 1e-12);
    score_free(score);
}

static void rounded_times_match_and_other_times_do_not(void **state) {
    (void)state;
    Listener listener;
    Context *context = listener_start(&listener);
    const char *at_30_hz = "t,a.x\n0,1\n0.0333333,2\n0.0666667,3\n0.1,6\n";
    assert_position(context, at_30_hz, "t,a.x\n0,0\n0.03,0\n0.07,0\n0.1,0\n", 3, 4);
    assert_string_equal(listener.warnings, "");
    assert_position(context, at_30_hz, "t,a.x\n0,0\n0.02,0\n0.04,0\n0.06,0\n0.08,0\n0.1,0\n", 3.5,
                    2);
    assert_contains(listener.warnings, "4 rows");
}

static void what_the_prediction_leaves_out_is_never_silent(void **state) {
    (void)state;
    Listener listener;
    Context *context = listener_start(&listener);
    const char *measured = "trajectory,t,a.x\n0,0,0\n0,1,0\n1,0,0\n";
    assert_position(context, "trajectory,t,a.x\n0,0,2\n", measured, 2, 1);
    assert_contains(listener.warnings, "1 of the 2 trajectories");
    assert_contains(listener.warnings, "1 rows");
    assert_bad_input(context, score_texts(context, "t,a.x\n0,0\n1,nan\n", measured), "a.x",
                     "t = 1");
}

static void nothing_in_common_is_bad_input(void **state) {
    (void)state;
    const char *cases[][2] = {{"trajectory,t,b.x\n0,0,1\n", "no position"},
                              {"trajectory,t,a.x\n7,0,1\n", "no trajectory"},
                              {"t,a.x\n5,1\n", "no row"},
                              {"t,a.x,predicted\n0,1,0\n", "no predicted row"}};
    for (int i = 0; i < 4; i++) {
        Context context = {0};
        assert_bad_input(&context, score_texts(&context, cases[i][0], "trajectory,t,a.x\n0,0,1\n"),
                         "in.csv", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_averaged_over_time_then_trajectories),
        cmocka_unit_test(rotations_ignore_sign_and_angles_ignore_turns),
        cmocka_unit_test(rounded_times_match_and_other_times_do_not),
        cmocka_unit_test(what_the_prediction_leaves_out_is_never_silent),
        cmocka_unit_test(nothing_in_common_is_bad_input),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
