// The objects and the measures that models of shapes are judged with.
#include "support/check.h"
#include "support/jointed_objects.h"
#include "support/shape_errors.h"

enum { FRAMES = 5 };

static Vec3 *moved(Arena *arena, const Poses *poses, int frame, double scale, Vec3 turn,
                   Vec3 shift) {
    Vec3 *points = ARENA_TAKE(arena, Vec3, poses->point_count);
    for (int p = 0; p < poses->point_count; p++)
        points[p] =
            vec3_add_scaled(shift, scale, quat_apply(quat_exp(turn), pose_points(poses, frame)[p]));
    return points;
}

static void joints_are_measured_however_the_object_lies(void **state) {
    (void)state;
    Arena arena = {0};
    for (int kind = 0; kind < JOINTED_OBJECTS; kind++) {
        TestObject object = make_test_object(&arena, kind, FRAMES);
        for (int frame = 0; frame < FRAMES; frame++) {
            const Vec3 *points =
                moved(&arena, &object.poses, frame, 1, vec3(1, -2, 0.5), vec3(3, 1, 2));
            assert_near(joint_coordinate(&object, points), object.range * frame / (FRAMES - 1),
                        1e-7);
            assert_below(part_distortion(&object, points), 1e-8);
        }
        const Vec3 *grown = moved(&arena, &object.poses, 0, 1.2, vec3(0, 0, 0), vec3(0, 0, 0));
        assert_near(part_distortion(&object, grown), 0.06, 0.04); // at most half of 0.2
    }
    arena_free(&arena);
}

// Sections that stay rigid about their centres sweep the same volume (Pappus).
static void soft_objects_bend_and_keep_their_volume(void **state) {
    (void)state;
    Arena arena = {0};
    for (int kind = JOINTED_OBJECTS; kind < OBJECT_COUNT; kind++) {
        Poses poses = make_test_object(&arena, kind, FRAMES).poses;
        if (kind == OBJECT_BEAM)
            assert_near(pose_volume(&poses, 0), 0.6 * 0.08 * 0.06, 1e-12);
        for (int frame = 1; frame < FRAMES; frame++) {
            assert_near(pose_volume(&poses, frame) / pose_volume(&poses, 0), 1, 0.04);
            assert_below(0.003,
                         rigid_error(poses.points, pose_points(&poses, frame), poses.point_count));
        }
    }
    arena_free(&arena);
}

static void a_shifted_box_has_the_known_errors(void **state) {
    (void)state;
    Arena arena = {0};
    Poses beam = make_test_object(&arena, OBJECT_BEAM, 2).poses;
    const Vec3 none = {0, 0, 0}, *along = moved(&arena, &beam, 0, 1, none, vec3(0.2, 0, 0));
    assert_near(diagonal(beam.points, beam.point_count), sqrt(0.37), 1e-12);
    assert_near(mean_distance(beam.points, along, beam.point_count), 0.2, 1e-12);
    assert_near(rigid_error(beam.points, along, beam.point_count), 0, 1e-9);
    assert_near(intersection_over_union(&beam, beam.points, along), 0.4 / 0.8, 0.01);
    assert_near(intersection_over_union(&beam, along, along), 1, 0);
    assert_near(chamfer_distance(&beam, along, along), 0, 0);
    // On average a point is half the beam's height from the face that is nearest to the other.
    const Vec3 *above = moved(&arena, &beam, 0, 1, none, vec3(0, 0, 1));
    assert_near(chamfer_distance(&beam, beam.points, above), 1 - 0.03, 1e-3);
    assert_near(intersection_over_union(&beam, beam.points, above), 0, 0);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joints_are_measured_however_the_object_lies),
        cmocka_unit_test(soft_objects_bend_and_keep_their_volume),
        cmocka_unit_test(a_shifted_box_has_the_known_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
