// Fitting, predicting and planning through latent bodies.
#include "format/recording/recording_file.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/fitting.h"
#include "support/latent.h"

#include <sys/stat.h>

#define HELD "joints: {hold: {kind: weld, between: [world, a]}}\n"
#define TIP "markers: {tip: {body: a, at: [0, 0, -0.4]}}\n"
#define BALL "ball: {shape: {sphere: 0.03}, position: [-0.1, 0, -0.25], velocity: [2, 0, 0]}"

// Writes truth.npz, whole; and tip.csv, with 0.2 mm of noise.
static void record(double duration, const char *text) {
    Scene *scene = scene_from_text(text);
    Recording *run = simulate_soft(scene, duration, 50, NULL);
    Random random = {5};
    Text table = {0};
    text_add(&table, "t,tip.x,tip.z\n");
    for (size_t row = 0; row < run->row_count; row++)
        text_add(&table, "%g,%.5f,%.5f\n", run->time[row],
                 values_of(run, "tip.x")[row] + 2e-4 * random_normal(&random),
                 values_of(run, "tip.z")[row] + 2e-4 * random_normal(&random));
    write_text("tip.csv", table.chars);
    assert_true(recording_write(&(Context){0}, run, "truth.npz"));
    recording_free(run);
    scene_free(scene);
}

static void one_marker_gives_the_damping_and_the_unknown_start(void **state) {
    (void)state;
    record(2, "bodies: {a: {" FLAP ", pose: open.npy, damping: 0.7}}\n" HELD TIP);
    write_text("guess.yaml", "bodies: {a: {" FLAP ", damping: {fit: 0.1}}}\n" HELD TIP);
    Fitted fitted = fit_files("guess.yaml", "tip.csv", NULL);
    assert_near(fitted_parameter(&fitted, "bodies.a.damping").value, 0.7, 0.005);
    assert_below(prediction_error(&fitted, "tip.csv", 0.5, "truth.npz", "tip").position, 1e-3);
    fitted_free(&fitted);
}

static void losses_are_learned_and_kept_with_the_scene(void **state) {
    (void)state;
    record(2, "bodies: {a: {" FLAP ", pose: open.npy, damping: 0.7}}\n" HELD TIP);
    write_text("guess.yaml", "bodies: {a: {" FLAP ", pose: open.npy}}\n" HELD TIP
                             "forces: {losses: {kind: dissipation, of: [a]}}");
    Fitted fitted = fit_files("guess.yaml", "truth.npz", NULL);
    assert_int_equal(mkdir("elsewhere", 0700), 0);
    assert_int_equal(vv_fit_write(fitted.context, fitted.fit, "elsewhere/fitted.yaml"), VV_OK);
    vv_scene_free(fitted.scene);
    assert_int_equal(vv_scene_read(fitted.context, "elsewhere/fitted.yaml", &fitted.scene), VV_OK);
    assert_below(prediction_error(&fitted, "truth.npz", 0, "truth.npz", "a").position, 2e-4);
    fitted_free(&fitted);
}

static void a_blow_gives_the_mass(void **state) {
    (void)state;
    record(0.2, "bodies: {a: {" FLAP ", mass: 3}, " BALL "}\n" HELD TIP);
    write_text("guess.yaml", "bodies: {a: {" FLAP ", mass: {fit: 1.5}}, " BALL "}\n" HELD TIP);
    Fitted fitted = fit_files("guess.yaml", "truth.npz", NULL);
    assert_near(fitted_parameter(&fitted, "bodies.a.mass").value, 3, 0.03);
    fitted_free(&fitted);
}

static void the_points_of_a_spinning_bar_give_its_stiffness(void **state) {
    (void)state;
    record(0.3,
           "materials: {m: {kind: elastic, young: 1.0e+4}}\nbodies: {a: {" BAR
           ", material: m, nodes: 20, orientation: [0.2, 1, 0.5, 0], spin: [0, 0, 12]}}\n" TIP);
    write_text("guess.yaml", "materials: {m: {kind: elastic, young: {fit: 3.0e+4}}}\n"
                             "bodies: {a: {" BAR ", material: m, nodes: 20}}\n" TIP);
    Fitted fitted = fit_files("guess.yaml", "truth.npz", NULL);
    assert_near(fitted_parameter(&fitted, "materials.m.young").value, 1e4, 100);
    fitted_free(&fitted);
}

static void a_planned_push_lifts_the_flap(void **state) {
    (void)state;
    vv_context *context = vv_context_create();
    vv_scene *scene;
    vv_plan *plan;
    vv_recording *motion;
    assert_int_equal(
        vv_scene_parse(context, "bodies: {a: {" FLAP "}}\n" HELD TIP, "scene.yaml", &scene), VV_OK);
    assert_int_equal(vv_plan_text(context, scene,
                                  "duration: 0.5\nvary: {a.force: {rate: 10}}\n"
                                  "goals: [{of: tip.position, target: [0.24, null, -0.32]}]",
                                  NULL, &plan),
                     VV_OK);
    assert_int_equal(vv_plan_motion(context, plan, &motion), VV_OK);
    assert_near(vv_recording_column(motion, "tip.x")[vv_recording_row_count(motion) - 1], 0.24,
                1e-4);
    vv_recording_free(motion);
    vv_plan_free(plan);
    vv_scene_free(scene);
    vv_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_marker_gives_the_damping_and_the_unknown_start),
        cmocka_unit_test(losses_are_learned_and_kept_with_the_scene),
        cmocka_unit_test(a_blow_gives_the_mass),
        cmocka_unit_test(the_points_of_a_spinning_bar_give_its_stiffness),
        cmocka_unit_test(a_planned_push_lifts_the_flap),
    };
    return cmocka_run_group_tests(tests, write_latent_objects, leave_temporary_folder);
}
