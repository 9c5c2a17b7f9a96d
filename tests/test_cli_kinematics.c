// `kinematics train`, `pose` and `sample`, as a user runs them.
#include "format/poses/poses_file.h"
#include "format/recording/npz.h"
#include "support/check.h"
#include "support/files.h"
#include "support/jointed_objects.h"
#include "support/shape_errors.h"
#include "support/shell.h"

static Context context;
static Arena arena;
static TestObject lidded;

static int start(void **state) {
    if (enter_temporary_folder(state) != 0)
        return 1;
    lidded = make_test_object(&arena, OBJECT_CASE, 4);
    TestObject beam = make_test_object(&arena, OBJECT_BEAM, 2);
    Poses still = lidded.poses, bare = lidded.poses;
    still.frame_count = 1;
    bare.face_count = 0;
    return !(poses_write(&context, "case.npz", &lidded.poses) &&
             poses_write(&context, "still.npz", &still) &&
             poses_write(&context, "bare.npz", &bare) &&
             poses_write(&context, "beam.npz", &beam.poses));
}

static int finish(void **state) {
    arena_free(&arena);
    return leave_temporary_folder(state);
}

static void pose_writes_the_shapes_and_their_errors(void **state) {
    (void)state;
    json_t *result =
        shell_json(0, "visviva kinematics pose builtin still.npz case.npz --modes 4 -o out.npz");
    Poses out;
    assert_true(poses_read(&context, &arena, "out.npz", &out));
    assert_int_equal(out.frame_count, 4);
    double error =
        mean_distance(pose_points(&out, 3), pose_points(&lidded.poses, 3), out.point_count);
    assert_below(error, 0.005);
    assert_near(json_number_at(result, "errors/3"), error, 1e-9);
    assert_int_equal(json_array_size(json_at(result, "coordinates/3")), 4);
    assert_int_equal(json_array_size(json_at(result, "warnings")), 0);
    json_decref(result);
    shell_succeed("visviva kinematics pose builtin still.npz case.npz --modes 4 --threads 1 -o "
                  "one.npz && cmp one.npz out.npz");
}

static void a_far_target_reports_what_remains(void **state) {
    (void)state;
    Poses far = make_test_object(&arena, OBJECT_CASE, 2).poses;
    for (int i = 0; i < 2 * far.point_count; i++)
        far.points[i].x *= 5;
    assert_true(poses_write(&context, "far.npz", &far));
    shell_expect(0, "2 of 2 targets are far from every reachable shape",
                 "visviva kinematics pose builtin still.npz far.npz --modes 2 -o out.npz");
}

static void samples_follow_the_seed(void **state) {
    (void)state;
    shell_succeed(
        "for name in 1 1again 2; do visviva kinematics sample builtin still.npz --count 3 "
        "--seed ${name%again} -o $name.npz; done; cmp 1.npz 1again.npz && ! cmp 1.npz 2.npz");
    Poses out;
    assert_true(poses_read(&context, &arena, "2.npz", &out));
    assert_int_equal(out.frame_count, 3);
    assert_int_equal(out.face_count, lidded.poses.face_count);
}

static void training_keeps_its_time_limit(void **state) {
    (void)state;
    write_text("model.npz.checkpoint", "left by something else");
    json_t *result = shell_json(
        0, "visviva kinematics train case.npz case.npz --modes 2 --time-limit 0.5 -o model.npz");
    assert_below(json_number_at(result, "seconds"), 3);
    assert_true(json_is_true(json_at(result, "cut_short")));
    assert_near(json_number_at(result, "objects"), 1, 0);
    assert_near(json_number_at(result, "meshes/0/frames"), 8, 0);
    assert_contains(json_string_value(json_at(result, "warnings/0")), "started anew");
    json_decref(result);
    shell_succeed("! test -e model.npz.checkpoint && visviva kinematics sample model.npz bare.npz "
                  "-o out.npz");
    shell_expect(0, "is not the mesh that",
                 "visviva kinematics sample model.npz beam.npz -o out.npz");
    shell_expect(2, "3 modes are more than the 2",
                 "visviva kinematics sample model.npz still.npz --modes 3 -o out.npz");
}

static void bad_input_is_refused(void **state) {
    (void)state;
    const double one = 1, later = 99;
    assert_true(
        npz_write(&context, "empty.npz", &(NpzArray){"kinematics_version", .values = &one}, 1));
    assert_true(
        npz_write(&context, "later.npz", &(NpzArray){"kinematics_version", .values = &later}, 1));
    shell_succeed("head -c 9000 '" SOURCE_FOLDER "/src/kinematics/builtin.npz' > cut.npz");
    const char *const cases[][2] = {
        {"pose builtin still.npz beam.npz -o x.npz", "--unordered"},
        {"pose builtin still.npz case.npz --modes 17 -o x.npz", "17 modes are more than the 16"},
        {"pose builtin still.npz case.npz -o case.npz", "would replace the input"},
        {"sample builtin still.npz -o x.obj", "npz"},
        {"sample builtin bare.npz -o x.npz", "no triangles"},
        {"sample builtin still.npz --count 999999999 -o x.npz", "must be at most"},
        {"sample cut.npz still.npz -o x.npz", "cut.npz is missing or damaged"},
        {"sample empty.npz still.npz -o x.npz", "is damaged: its `modes`"},
        {"sample later.npz still.npz -o x.npz", "use a later release"},
        {"sample case.npz still.npz -o x.npz", "is not a shape model"},
        {"train still.npz -o x.npz", "still.npz"},
        {"train case.npz --modes 33 -o x.npz", "at most 32"},
        {"train case.npz --time-limit 0 -o x.npz", "more than 0"},
        {"train -o x.npz", "too few files"},
        {"learn case.npz -o x.npz", "train, pose or sample"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        shell_expect(2, cases[i][1], arena_format(&arena, "visviva kinematics %s", cases[i][0]));
    shell_succeed("! test -e x.npz");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pose_writes_the_shapes_and_their_errors),
                                       cmocka_unit_test(a_far_target_reports_what_remains),
                                       cmocka_unit_test(samples_follow_the_seed),
                                       cmocka_unit_test(training_keeps_its_time_limit),
                                       cmocka_unit_test(bad_input_is_refused)};
    return cmocka_run_group_tests(tests, start, finish);
}
