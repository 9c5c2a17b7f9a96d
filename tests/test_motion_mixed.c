// Random scenes of every kind of body: no NaN, no tunnelling, no gain of energy and no hang.
// `test_motion_mixed FIRST COUNT` tries other seeds, and prints the scene if there is just one.
#include <stdlib.h>
#include <string.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/faults.h"
#include "support/files.h"
#include "support/mixed_scene.h"
#include "support/soft.h"

static int first = 0, count = 80;

static void assert_sound(const Survey *survey) {
    assert_int_equal(survey->failed + survey->gained + survey->sunk, 0);
}

static void random_scenes_are_sound(void **state) {
    (void)state;
    Survey survey = {0};
    for (int seed = first; seed < first + count; seed++)
        survey_mixed_scene(seed, count == 1, &survey);
    assert_sound(&survey);
}

// These are several times as quick.
static void more_scenes_without_nodes_are_sound(void **state) {
    (void)state;
    Survey survey = {0};
    MixedScene mixed;
    for (int seed = first + count, left = 120; left > 0; seed++) {
        make_mixed_scene(seed, &mixed);
        if (strstr(mixed.text.chars, "nodes:"))
            continue;
        survey_mixed_scene(seed, false, &survey);
        left--;
    }
    assert_sound(&survey);
}

static void rare_scenes_are_sound(void **state) {
    (void)state;
    static const int SEEDS[] = {
        832,   // nodes sink behind a sheet
        963,   // a cord closes up within a bend
        965,   // rigid bodies crush a soft one until its faces fold
        1490,  // a box's corner slides over the edge of a mesh
        2550,  // a mesh starts with a corner through a thin plate
        11519, // friction wedges bodies together
        11817, // a soft body starts with nodes in both halves of a thin plate
        14820, // a light linkage starts inside heavy bodies
    };
    Survey survey = {0};
    for (size_t k = 0; k < sizeof SEEDS / sizeof *SEEDS; k++)
        survey_mixed_scene(SEEDS[k], false, &survey);
    assert_sound(&survey);
}

static Faults faults_of(const char *text, double duration) {
    Scene *scene = scene_from_text(text);
    Faults faults = find_faults(scene, duration, 5);
    assert_string_equal(faults.context.message, "");
    scene_free(scene);
    return faults;
}

static void a_feather_is_parted_from_two_anvils(void **state) {
    (void)state;
    Faults faults =
        faults_of(ON_A_FLOOR
                  "  a: {mass: 500, shape: {sphere: 0.025}, position: [0.0086, -0.0099, 0.02]}\n"
                  "  b: {mass: 0.0005, shape: {cylinder: [0.028, 0.05]}, position: [0, 0, 0.055]}\n"
                  "  c: {mass: 1500, shape: {sphere: 0.025}, position: [0.0087, -0.0024, 0.091]}\n",
                  0.001);
    assert_below(faults.overlap, 1e-3);
}

static void a_block_stays_on_a_latent_one_of_its_outline(void **state) {
    (void)state;
    Faults faults =
        faults_of(ON_A_FLOOR
                  "  a: {kind: latent, shape: {mesh: block.obj, scale: 0.1}, kinematics: builtin,\n"
                  "      modes: 1, position: [0, 0, 0.025]}\n"
                  "  b: {shape: {mesh: block.obj, scale: 0.1}, position: [0, 0, 0.08],\n"
                  "      velocity: [0, 0, -1]}\n",
                  0.05);
    assert_below(0.04, faults.closest); // of 0.05
}

static void a_rigid_body_of_points_rests_on_its_balls(void **state) {
    (void)state;
    Vec3 points[8];
    write_points("points.npy", points, grid_points(2, 2, 2, 0.1, points));
    Recording *run = simulate_text(
        0.3, ON_A_FLOOR "  a: {shape: {points: points.npy, radius: 0.01}, position: [0, 0, 0.1]}");
    assert_near(final_value(run, "a.z"), 0.05 + 0.01, 1e-6);
    recording_free(run);
}

int main(int argument_count, char **arguments) {
    if (argument_count == 3) {
        first = (int)strtol(arguments[1], NULL, 10);
        count = (int)strtol(arguments[2], NULL, 10);
        cmocka_set_test_filter("random_*");
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_are_sound),
        cmocka_unit_test(more_scenes_without_nodes_are_sound),
        cmocka_unit_test(rare_scenes_are_sound),
        cmocka_unit_test(a_feather_is_parted_from_two_anvils),
        cmocka_unit_test(a_block_stays_on_a_latent_one_of_its_outline),
        cmocka_unit_test(a_rigid_body_of_points_rests_on_its_balls),
    };
    return cmocka_run_group_tests(tests, write_mixed_scene_files, leave_temporary_folder);
}
