// Fitting, predicting and planning through a joint, against closed forms.
#include <math.h>
#include <stdio.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

#define ROTOR                                                                                      \
    "gravity: 0\nbodies: {rotor: {inertia: 1}}\njoints:\n  axle: {kind: hinge, between: [world, "  \
    "rotor], axis: [0, 1, 0], "

static double coasting_angle(int run, double t) {
    return 20.0 + run + (10.0 + run) * (1 - exp(-0.7 * t)) / 0.7;
}

static void damping_is_learned_from_angles_alone(void **state) {
    (void)state;
    FILE *file = fopen("coast.csv", "w");
    assert_non_null(file);
    fputs("trajectory,t,axle.angle\n", file);
    for (int run = 0; run < 2; run++)
        for (int row = 0; row <= 40; row++)
            fprintf(file, "%d,%g,%.12f\n", run, row / 40.0, coasting_angle(run, row / 40.0));
    fclose(file);
    write_text("rotor.yaml", ROTOR "damping: {fit: 0.1}}");
    json_t *fit = shell_json(0, "visviva fit rotor.yaml coast.csv -o fitted.yaml");
    assert_near(json_number_at(fit, "parameters/joints.axle.damping/value"), 0.7, 1e-4);
    json_decref(fit);

    // The prediction goes on from the measured turn, not from one near zero.
    shell_succeed("visviva predict fitted.yaml coast.csv --observe 0.3 -o ahead.csv");
    json_t *shown = shell_json(0, "visviva show ahead.csv");
    assert_near(json_number_at(shown, "ranges/axle.angle/max"), coasting_angle(1, 1), 1e-3);
    json_decref(shown);
}

// It stops after 2^2 / (2 friction) = 4 rad, which changes by -8 rad for each N m.
static void dry_friction_has_a_gradient(void **state) {
    (void)state;
    write_text("rotor.yaml", "parameters: {drag: 0.5}\n" ROTOR "rate: 2, friction: drag}");
    write_text(
        "task.yaml",
        "duration: 5\nvary: {drag: {}, axle.rate: {}}\ngoals: [{of: axle.angle, target: 0}]");
    json_t *plan = shell_json(0, "visviva plan rotor.yaml task.yaml --iterations 0");
    assert_near(json_number_at(plan, "loss"), 16, 1e-4);
    assert_near(json_number_at(plan, "gradient/drag"), 2 * 4 * -8, 0.064);
    assert_near(json_number_at(plan, "gradient/axle.rate"), 2 * 4 * 4, 0.032);
    json_decref(plan);
}

// With effort 0.1 the best torque falls linearly, and the loss is 0.1 / (0.1 + 1/3).
static void a_torque_is_planned_and_replayed(void **state) {
    (void)state;
    write_text("rotor.yaml", ROTOR "angle: 0}");
    write_text("task.yaml",
               "duration: 1\neffort: 0.1\nstart: {axle.angle: 2}\nvary: {axle.torque: {}}\n"
               "goals: [{of: axle.angle, target: 3}]");
    json_t *plan =
        shell_json(0, "visviva plan rotor.yaml task.yaml -o plan.csv --write-scene planned.yaml");
    assert_near(json_number_at(plan, "loss"), 3.0 / 13, 1e-4);
    json_decref(plan);
    json_t *replay =
        shell_json(0, "visviva simulate planned.yaml --inputs plan.csv --duration 1 -o replay.csv");
    assert_near(json_number_at(replay, "ranges/axle.angle/max"), 3 - 3.0 / 13, 1e-3);
    json_decref(replay);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damping_is_learned_from_angles_alone),
        cmocka_unit_test(dry_friction_has_a_gradient),
        cmocka_unit_test(a_torque_is_planned_and_replayed),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
