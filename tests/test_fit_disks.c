// Known constants come back from noisy poses made by an independent simulator.
#include "support/check.h"
#include "support/files.h"
#include "support/fitting.h"
#include "support/shell.h"

static void constants_come_back_within_a_percent(void **state) {
    (void)state;
    assert_below(fit_disks(&USUAL_DISKS, &USUAL_CAMERA).worst, 0.01);
}

static void outliers_and_uneven_steps_do_little_harm(void **state) {
    (void)state;
    DiskCamera camera = USUAL_CAMERA;
    camera.runs = 15;
    camera.outliers = 0.03;
    camera.jitter = 0.8;
    assert_below(fit_disks(&USUAL_DISKS, &camera).worst, 0.015);
}

static void exact_poses_give_exact_constants_and_predictions(void **state) {
    (void)state;
    DiskCamera camera = {.runs = 5, .duration = 1, .rate = 60};
    assert_below(fit_disks(&USUAL_DISKS, &camera).worst, 1e-6);
    Fitted fitted = fit_files("disks.yaml", "disks.csv", NULL);
    camera.seed = 1;
    record_disks(&USUAL_DISKS, &camera, "new.csv");
    vv_error error = prediction_error(&fitted, "new.csv", 0.3, "new.csv", "a");
    assert_below(error.position, 1e-5);
    assert_below(error.angle, 1e-3);
    fitted_free(&fitted);
}

static void the_scale_of_free_masses_is_undetermined(void **state) {
    (void)state;
    DiskCamera camera = USUAL_CAMERA;
    camera.runs = 10;
    record_disks(&USUAL_DISKS, &camera, "disks.csv");
    write_disk_scene(&USUAL_DISKS, "{fit: 1}", "disks.yaml");
    Fitted fitted = fit_files("disks.yaml", "disks.csv", NULL);
    vv_parameter a = fitted_parameter(&fitted, "bodies.a.mass"),
                 c = fitted_parameter(&fitted, "bodies.c.mass");
    assert_false(a.determined || c.determined);
    assert_contains(a.reason, "bodies.b.mass, bodies.c.mass");
    assert_near(c.value / a.value, 5.5, 0.1);
    assert_true(fitted_parameter(&fitted, "contact.restitution").determined);
    fitted_free(&fitted);
}

static void any_number_of_threads_gives_the_same_bits(void **state) {
    (void)state;
    DiskCamera camera = USUAL_CAMERA;
    camera.runs = 5;
    record_disks(&USUAL_DISKS, &camera, "disks.csv");
    write_disk_scene(&USUAL_DISKS, "1", "disks.yaml");
    shell_succeed("visviva fit disks.yaml disks.csv --threads 1 -o one.yaml");
    shell_succeed("visviva fit disks.yaml disks.csv --threads 3 -o three.yaml");
    shell_succeed("cmp one.yaml three.yaml && ! cmp one.yaml disks.yaml");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_come_back_within_a_percent),
        cmocka_unit_test(outliers_and_uneven_steps_do_little_harm),
        cmocka_unit_test(exact_poses_give_exact_constants_and_predictions),
        cmocka_unit_test(the_scale_of_free_masses_is_undetermined),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
