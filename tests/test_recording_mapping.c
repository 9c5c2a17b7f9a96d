// The scene's `recording:` block, and the selection of rows.
#include <math.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"

#define BALL "bodies: {ball: {shape: {sphere: 0.1}}}\n"
#define DISKS "dimensions: 2\nbodies: {a: {shape: {sphere: 1}}, b: {shape: {sphere: 1}}}\n"

static void assert_maps(const char *scene, const char *text, const Selection *selection,
                        const char *expected) {
    Listener listener;
    Context *context = listener_start(&listener);
    assert_recording_text(context, recording_from_text(context, text, scene, selection), expected);
    assert_string_equal(listener.warnings, "");
}

static void units_apply_to_lengths_unless_the_header_has_its_own(void **state) {
    (void)state;
    assert_maps(BALL "recording: {units: mm}", "t,ball.x,ball.y (cm),ball.vx,ball.fx\n0,9,9,9,9\n",
                NULL, "t,ball.x,ball.y,ball.vx,ball.fx\n0,0.009,0.09,0.009,9\n");
    assert_maps(DISKS "recording: {angles: degrees}",
                "t,a.angle,a.rate,b.angle [rad]\n0,180,90,1\n", NULL,
                "t,a.angle,a.rate,b.angle\n0,3.141592653589793,1.5707963267948966,1\n");
}

static void y_up_turns_vectors_and_quaternions(void **state) {
    (void)state;
    assert_maps(BALL "recording: {up: y}",
                "t,ball.x,ball.y,ball.z,ball.qw,ball.qx,ball.qy,ball.qz,ball.vy\n"
                "0,1,2,3,0.1,0.5,0.7,0.5,4\n",
                NULL,
                "t,ball.x,ball.y,ball.z,ball.qw,ball.qx,ball.qy,ball.qz,ball.vz\n"
                "0,1,-3,2,0.1,0.5,-0.5,0.7,4\n");
}

static void rules_rename_scale_and_subtract(void **state) {
    (void)state;
    assert_maps(BALL "recording:\n  units: cm\n  ignore: [ball.v*, like*]\n  columns:\n"
                     "    trajectory: Run\n    t: {from: n, scale: 0.5}\n    ball.z: ball.y\n"
                     "    ball.x: {from: X, minus: origin, scale: -2, offset: 10}\n",
                "run,n,x,origin,ball.y,ball.vx,likelihood\nA,1,300,100,50,oops,1\n", NULL,
                "trajectory,t,ball.x,ball.z\nA,0.5,6,0.5\n");
    assert_maps(DISKS "recording: {columns: {b.angle: {from: b.angle, minus: a.angle}}}",
                "t,a.angle,b.angle\n0,1,3\n", NULL, "t,a.angle,b.angle\n0,1,2\n");
    assert_maps(BALL "recording: {columns: {ball.x: {from: x, scale: 0.25}}}", "t,x (px)\n0,8\n",
                NULL, "t,ball.x\n0,2\n");
}

static void a_rate_counts_rows_or_frames(void **state) {
    (void)state;
    const char *scene = BALL "recording: {rate: 4}";
    assert_maps(scene, "ball.x,ball.y\n1,1\n,\n3,3\n", NULL,
                "t,ball.x,ball.y\n0,1,1\n0.25,,\n0.5,3,3\n");
    assert_maps(scene, "trajectory,ball.x\n0,1\n1,2\n0,3\n", NULL,
                "trajectory,t,ball.x\n0,0,1\n1,0,2\n0,0.25,3\n");
    assert_maps(scene, "Frame,ball.x\n10,1\n13,2\n", NULL, "t,ball.x\n0,1\n0.75,2\n");
}

static void names_that_differ_by_case_stay_apart(void **state) {
    (void)state;
    assert_maps("bodies: {a: {mass: 1, kind: particle}, A: {mass: 1, kind: particle}}",
                "t,A.x\n0,1\n", NULL, "t,A.x\n0,1\n");
}

static void mistakes_in_names_are_pointed_out(void **state) {
    (void)state;
    Listener listener;
    Context *context = listener_start(&listener);
    Recording *recording = recording_from_text(context, "t,ball.x,bal.y,ball.qw\n0,1,2,1\n",
                                               BALL "recording: {columns: {ball.z: height}}", NULL);
    assert_recording_text(context, recording, "t,ball.x,ball.qw\n0,1,\n");
    assert_contains(listener.warnings, "bal.y (did you mean ball.y?)");
    assert_contains(listener.warnings, "no column \"height\"");
    assert_contains(listener.warnings, "all of .qw");
}

static void predictions_are_not_mapped(void **state) {
    (void)state;
    Context context = {0};
    Scene *scene = scene_parse(&context, BALL "recording: {units: mm, up: y, begin: 5}", "s.yaml");
    assert_non_null(scene);
    write_text("prediction.csv", "t,Predicted,BALL.Y\n0,False,1\n1,True,2\n");
    assert_recording_text(&context,
                          recording_read_unmapped(&context, "prediction.csv", scene, NULL),
                          "t,ball.y,predicted\n0,1,0\n1,2,1\n");
    scene_free(scene);
}

static const char RUNS[] = "trajectory,t,ball.x,ball.fx\n0,0,1,7\n0,1,2,\n0,2,3,\n"
                           "5,0,4,\n5,1,5,\nlast,1,6,\n";

static void selections_keep_ranges_labels_and_times(void **state) {
    (void)state;
    assert_maps(BALL, RUNS, &(Selection){"1-9, last", -INFINITY, INFINITY, false, false},
                "trajectory,t,ball.x,ball.fx\n5,0,4,\n5,1,5,\nlast,1,6,\n");
    assert_maps(BALL, RUNS, &(Selection){"0,5", 1, 1, false, false},
                "trajectory,t,ball.x,ball.fx\n0,1,2,7\n5,1,5,\n");
    const Selection wrong[] = {{"1-4", 0, 9, false, false},
                               {"5-0", 0, 9, false, false},
                               {"0,", 0, 9, false, false},
                               {NULL, 3, 9, false, false}};
    const char *causes[] = {"0, 5, last", "backwards", "empty item", "from 0 to 2"};
    for (int i = 0; i < 4; i++) {
        Context context = {0};
        assert_bad_input(&context, recording_from_text(&context, RUNS, BALL, &wrong[i]), "--",
                         causes[i]);
    }
}

static void begin_comes_from_the_table(void **state) {
    (void)state;
    const char *scene = BALL "recording: {table: index.csv, begin: {column: release}}";
    write_text("index.csv", "trajectory,release\n0,1.5\n5,\nlast,2\n");
    assert_maps(scene, RUNS, NULL, "trajectory,t,ball.x,ball.fx\n0,2,3,7\n5,0,4,\n5,1,5,\n");
    Context context = {0};
    write_text("index.csv", "trajectory,release\n0,soon\n");
    assert_bad_input(&context, recording_from_text(&context, RUNS, scene, NULL), "index.csv:2",
                     "\"soon\"");
    write_text("index.csv", "trajectory,release\n0,1\n");
    assert_bad_input(&context, recording_from_text(&context, RUNS, scene, NULL), "index.csv",
                     "trajectory 5");
}

static void a_driven_body_keeps_its_path_across_the_cut(void **state) {
    (void)state;
    assert_maps("bodies: {hand: {driven: true, shape: {sphere: 1}}}\nrecording: {begin: 1}",
                "t,hand.x,hand.y\n0,0,5\n1,,\n4,8,\n", NULL, "t,hand.x,hand.y\n1,2,5\n4,8,\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_apply_to_lengths_unless_the_header_has_its_own),
        cmocka_unit_test(y_up_turns_vectors_and_quaternions),
        cmocka_unit_test(rules_rename_scale_and_subtract),
        cmocka_unit_test(a_rate_counts_rows_or_frames),
        cmocka_unit_test(names_that_differ_by_case_stay_apart),
        cmocka_unit_test(mistakes_in_names_are_pointed_out),
        cmocka_unit_test(predictions_are_not_mapped),
        cmocka_unit_test(selections_keep_ranges_labels_and_times),
        cmocka_unit_test(begin_comes_from_the_table),
        cmocka_unit_test(a_driven_body_keeps_its_path_across_the_cut),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
