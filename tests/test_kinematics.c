// The built-in shape model on objects that it never saw, and training on one object's poses.
#include <cblas.h>

#include "format/kinematics_file.h"
#include "kinematics/nearest_pose.h"
#include "kinematics/train.h"
#include "support/check.h"
#include "support/files.h"
#include "support/joint_reach.h"
#include "support/shape_errors.h"
#include "support/shell.h"

static Context context = {.threads = 1};
static Arena arena;
static Kinematics *builtin;

static int start(void **state) {
    openblas_set_num_threads(1);
    builtin = kinematics_read(&context, "builtin");
    return builtin ? enter_temporary_folder(state) : 1;
}

static int finish(void **state) {
    kinematics_free(builtin);
    arena_free(&arena);
    return leave_temporary_folder(state);
}

static Vec3 *shape_of(const Decoder *decoder, const Poses *mesh, const double *z,
                      const RigidFit *placement) {
    Vec3 *points = ARENA_TAKE(&arena, Vec3, mesh->point_count);
    assert_true(points && decoder_shape(&arena, decoder, mesh->points, z, placement, points));
    return points;
}

static Vec3 *nearest_shape(const Kinematics *model, const Poses *mesh, int modes,
                           PoseTargets target) {
    Decoder decoder;
    NearestPose pose;
    assert_true(kinematics_decoder(&context, &arena, model, mesh, modes, &decoder));
    assert_true(nearest_poses(&context, &decoder, mesh, &target, &pose));
    return shape_of(&decoder, mesh, pose.z, &pose.placement);
}

// The error that is left of one frame, over that of the best rigid motion.
static double share_left(const Kinematics *model, const Poses *poses, int frame, int modes) {
    int count = poses->point_count;
    const Vec3 *target = pose_points(poses, frame);
    Vec3 *posed =
        nearest_shape(model, poses, modes, (PoseTargets){target, 1, count, .moves = true});
    return mean_distance(posed, target, count) / rigid_error(poses->points, target, count);
}

static void builtin_poses_unseen_objects(void **state) {
    (void)state;
    for (int kind = 0; kind < OBJECT_COUNT; kind++) {
        bool is_jointed = kind < JOINTED_OBJECTS;
        TestObject object = make_test_object(&arena, kind, 2);
        assert_below(share_left(builtin, &object.poses, 1, is_jointed ? 4 : 8),
                     is_jointed ? 1. / 3 : 0.5);
    }
}

static void samples_move_joints_and_keep_parts_rigid(void **state) {
    (void)state;
    for (int kind = 0; kind < JOINTED_OBJECTS; kind++) {

        TestObject object = make_test_object(&arena, kind, 2);
        Decoder decoder;
        assert_true(kinematics_draw(&context, &arena, builtin, &object.poses, 0, 32, &decoder));
        double widest = 0;
        for (int k = 0; k < decoder.draw_count; k++) {
            Vec3 *points =
                shape_of(&decoder, &object.poses, &decoder.draws[k * decoder.modes], NULL);
            widest = larger(widest, joint_reach(&arena, &object, points));

            assert_below(part_distortion(&object, points), 0.02);
        }
        assert_below(0.5, widest);
    }
}

// Each triangle gets points of its own, as in an STL file.
static Poses loose_triangles(const Poses *poses, Quat turn, double scale, Vec3 shift) {
    int count = 3 * poses->face_count;
    Poses loose = {"loose",
                   ARENA_TAKE(&arena, Vec3, count * poses->frame_count),
                   arena_take(&arena, (size_t)count, sizeof(int)),
                   poses->frame_count,
                   count,
                   poses->face_count};
    assert_true(loose.points && loose.faces);
    for (int i = 0; i < count * poses->frame_count; i++) {
        int corner = i % count;
        Vec3 point = pose_points(poses, i / count)[poses->faces[corner / 3][corner % 3]];
        loose.points[i] = vec3_add_scaled(shift, scale, quat_apply(turn, point));
        loose.faces[corner / 3][corner % 3] = corner;
    }
    return loose;
}

static void placement_and_welding_do_not_matter(void **state) {
    (void)state;
    TestObject object = make_test_object(&arena, OBJECT_CASE, 2);
    Poses loose =
        loose_triangles(&object.poses, quat_exp(vec3(1, -2, 0.5)), 1000, vec3(4e4, 0, -9e3));
    assert_below(share_left(builtin, &loose, 1, 4), 0.1);
}

static void a_moved_cloud_is_matched(void **state) {
    (void)state;
    TestObject object = make_test_object(&arena, OBJECT_CASE, 2);
    int count = object.poses.point_count;
    Vec3 *target = &object.poses.points[count], *cloud = ARENA_TAKE(&arena, Vec3, count);
    assert_non_null(cloud);
    for (int i = 0; i < count; i++)
        cloud[count - 1 - i] = target[i] =
            vec3_add(quat_apply(quat_exp(vec3(0.3, 0, 2)), target[i]), vec3(1, 2, 3));
    Vec3 *posed = nearest_shape(builtin, &object.poses, 4,
                                (PoseTargets){cloud, 1, count, true, .moves = true});
    assert_below(chamfer_distance(&object.poses, posed, target), 0.01 * diagonal(target, count));
}

static int saves_left;

static bool save_and_count(Context *own, const Kinematics *model, const void *path) {
    return --saves_left > 0 || (kinematics_write(own, model, path) && FAIL_RUN(own, "interrupted"));
}

// Trains for so many more rounds, and reads the checkpoint that it then leaves.
static Kinematics *train_rounds(const Poses *poses, const Kinematics *checkpoint, int rounds,
                                int threads, const char *path) {
    Context own = {.threads = threads};
    Training training = {
        {poses, .object_count = 1}, 1, INFINITY, NULL, checkpoint, save_and_count, path, -INFINITY};
    saves_left = rounds;
    assert_null(kinematics_train(&own, &training, &(TrainingReport){0}));
    assert_string_equal(own.message, "interrupted");
    Kinematics *model = kinematics_read(&context, path);
    assert_non_null(model);
    return model;
}

static void a_flap_is_learned_and_training_resumes_exactly(void **state) {
    (void)state;
    TestObject flap = make_test_object(&arena, OBJECT_FLAP, 12);
    Kinematics *early = train_rounds(&flap.poses, NULL, 2, 1, "early.npz");
    Kinematics *resumed = train_rounds(&flap.poses, early, 1, 1, "resumed.npz");
    Kinematics *whole = train_rounds(&flap.poses, NULL, 3, 2, "whole.npz");
    shell_succeed("cmp resumed.npz whole.npz && ! cmp early.npz whole.npz");

    TestObject between = make_test_object(&arena, OBJECT_FLAP, 3);
    assert_below(share_left(whole, &between.poses, 1, 1), 0.03);
    Poses loose = loose_triangles(&between.poses, quat_identity(), 3, vec3(1, 2, 3));
    assert_below(share_left(whole, &loose, 1, 1), 0.03);
    assert_in_range(whole->known[0].handle_count, 2, 3);
    kinematics_free(early);
    kinematics_free(resumed);
    kinematics_free(whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builtin_poses_unseen_objects),
        cmocka_unit_test(samples_move_joints_and_keep_parts_rigid),
        cmocka_unit_test(placement_and_welding_do_not_matter),
        cmocka_unit_test(a_moved_cloud_is_matched),
        cmocka_unit_test(a_flap_is_learned_and_training_resumes_exactly)};
    return cmocka_run_group_tests(tests, start, finish);
}
