// Small fits and predictions whose recordings are written from closed forms.
#include <stdio.h>

#include "base/random.h"
#include "math/vector.h"
#include "support/check.h"
#include "support/files.h"
#include "support/fitting.h"
#include "support/shell.h"

#define FLOOR "floor: {shape: {plane: [0, 0, 1]}}"

typedef void Motion(FILE *file, int run, double t, Random *noise);

static void record(const char *header, int runs, int rows, double interval, Motion *motion) {
    FILE *file = fopen("motion.csv", "w");
    Random noise = {1};
    assert_non_null(file);
    fprintf(file, "trajectory,t,%s\n", header);
    for (int k = 0; k < runs * rows; k++) {
        fprintf(file, "%d,%.12f,", k / rows, k % rows * interval);
        motion(file, k / rows, k % rows * interval, &noise);
        fputc('\n', file);
    }
    fclose(file);
}

static Fitted fit_text(const char *scene) {
    write_text("scene.yaml", scene);
    return fit_files("scene.yaml", "motion.csv", NULL);
}

static void assert_found(const Fitted *fitted, const char *name, double truth, double tolerance) {
    vv_parameter parameter = fitted_parameter(fitted, name);
    assert_true(parameter.determined);
    assert_near(parameter.value, truth, tolerance);
    assert_below(parameter.interval[1] - parameter.interval[0], 10 * tolerance);
}

// 10 N on 2 kg, less friction of 0.3 g.
static void pushed_block(FILE *file, int run, double t, Random *noise) {
    (void)run, (void)noise;
    fprintf(file, "%.12f,0,0.05,1,0,0,0,10", 2.057 * t * t / 2);
}

static void a_known_force_gives_the_mass(void **state) {
    (void)state;
    record("block.x,block.y,block.z,block.qw,block.qx,block.qy,block.qz,block.fx", 1, 60, 0.02,
           pushed_block);
    Fitted fitted =
        fit_text("bodies: {" FLOOR ", block: {shape: {box: [0.2, 0.2, 0.1]}, mass: {fit: 1}}}\n"
                 "contact: {friction: 0.3}");
    assert_found(&fitted, "bodies.block.mass", 2, 1e-4);
    fitted_free(&fitted);
}

static void sliding_block(FILE *file, int run, double t, Random *noise) {
    t = smaller(t, (2 + run) / 2.943);
    fprintf(file, "%.12f", (2 + run) * t - 2.943 * t * t / 2 + 1e-3 * random_normal(noise));
}

static void with_no_known_force_mass_is_undetermined(void **state) {
    (void)state;
    record("block.x", 2, 60, 0.02, sliding_block);
    Fitted fitted =
        fit_text("bodies: {" FLOOR ", block: {shape: {box: [0.2, 0.2, 0.1]}, mass: {fit: 1},"
                 " position: [0, 0, 0.05]}}\ncontact: {friction: {fit: 0.6}}");
    assert_found(&fitted, "contact.friction", 0.3, 2e-3);
    assert_false(fitted_parameter(&fitted, "bodies.block.mass").determined);
    assert_near(fitted_parameter(&fitted, "bodies.block.mass").value, 1, 1e-3);
    fitted_free(&fitted);
}

static void flight(FILE *file, int run, double t, Random *noise) {
    fprintf(file, "%.12f,%.12f", run * t + 1e-3 * random_normal(noise),
            5 + 2 * t - 4.85 * t * t + 1e-3 * random_normal(noise));
}

static void friction_in_flight_is_undetermined(void **state) {
    (void)state;
    record("ball.x,ball.z", 3, 50, 0.02, flight);
    Fitted fitted =
        fit_text("gravity: {fit: 5}\nbodies: {" FLOOR ", ball: {shape: {sphere: 0.1}}}\n"
                 "contact: {friction: {fit: 0.6}}");
    assert_found(&fitted, "gravity", 9.7, 0.01);
    vv_parameter friction = fitted_parameter(&fitted, "contact.friction");
    assert_false(friction.determined);
    assert_contains(friction.reason, "no effect");
    assert_near(friction.value, 0.6, 0);
    fitted_free(&fitted);
}

static void the_written_start_can_be_fitted(void **state) {
    (void)state;
    record("ball.x,ball.z", 1, 50, 0.02, flight);
    Fitted fitted = fit_text(
        "gravity: 9.7\nrecording: {start: scene}\n"
        "bodies: {ball: {kind: particle, position: [0, 0, 5], velocity: [0, 0, {fit: -3}]}}");
    assert_found(&fitted, "bodies.ball.velocity.2", 2, 2e-3);
    fitted_free(&fitted);
}

// From rest under quadratic drag k, with masses 1, 2, 3, 4 and k 0.05 for the first two, 0.3 after.
static void fall_in_air(FILE *file, int run, double t, Random *noise) {
    double k = (run < 2 ? 0.05 : 0.3) / (1 + run);
    fprintf(file, "%.12f", 40 - log(cosh(t * sqrt(9.81 * k))) / k + 2e-3 * random_normal(noise));
}

static void numbers_can_differ_between_trajectories(void **state) {
    (void)state;
    record("ball.z", 4, 45, 1 / 15.0, fall_in_air);
    write_text("index.csv",
               "trajectory,sort,grams\n0,smooth,1000\n1,smooth,2000\n2,rough,3000\n3,rough,4000\n");
    Fitted fitted =
        fit_text("gravity: {fit: 8}\nrecording: {table: index.csv}\n"
                 "bodies: {ball: {kind: particle, mass: {column: grams, scale: 0.001}}}\n"
                 "forces: {air: {kind: drag, quadratic: {fit: 0.01, per: sort}}}");
    assert_found(&fitted, "gravity", 9.81, 0.02);
    assert_found(&fitted, "forces.air.quadratic[smooth]", 0.05, 5e-4);
    assert_found(&fitted, "forces.air.quadratic[rough]", 0.3, 2e-3);
    assert_below(prediction_error(&fitted, "motion.csv", 1, "motion.csv", "ball").position, 0.02);
    fitted_free(&fitted);
}

static void swing(FILE *file, int run, double t, Random *noise) {
    fprintf(file, "%.12f",
            0.1 * exp(-0.1 * t) * cos(sqrt(200 - 0.01) * t + run) + 1e-3 * random_normal(noise));
}

static void a_spring_is_found_from_a_guess_many_periods_off(void **state) {
    (void)state;
    record("bob.x", 1, 1000, 0.01, swing);
    Fitted fitted = fit_text(
        "gravity: 0\nbodies: {bob: {kind: particle, mass: 0.5}}\nforces:\n"
        "  k: {kind: spring, between: [world, bob], stiffness: {fit: 5}, damping: {fit: 1}}");
    assert_found(&fitted, "forces.k.stiffness", 100, 0.02);
    assert_found(&fitted, "forces.k.damping", 0.1, 2e-3);
    fitted_free(&fitted);
}

// A ball, turned far from its written pose, that spins as it flies; markers on its three axes.
static void markers_in_flight(FILE *file, int run, double t, Random *noise) {
    Quat q = quat_multiply(quat_exp(vec3_scale(t, vec3(3, -4, run))), quat_exp(vec3(run, 2, 1)));
    for (int m = 0; m < 3; m++) {
        Vec3 at =
            vec3_add_scaled(vec3(t, 0, 2 * t - 4.85 * t * t), 0.1, quat_apply(q, vec3_axis(m)));
        fprintf(file, "%s%.9f,%.9f,%.9f", m ? "," : "", at.x + 5e-4 * random_normal(noise),
                at.y + 5e-4 * random_normal(noise), at.z + 5e-4 * random_normal(noise));
    }
}

static void markers_alone_are_enough(void **state) {
    (void)state;
    record("p.x,p.y,p.z,q.x,q.y,q.z,r.x,r.y,r.z", 3, 60, 0.01, markers_in_flight);
    Fitted fitted =
        fit_text("gravity: {fit: 9}\nbodies: {ball: {shape: {sphere: 0.1}}}\nmarkers:\n"
                 "  p: {body: ball, at: [{fit: 0.08}, 0, 0]}\n  q: {body: ball, at: [0, 0.1, 0]}\n"
                 "  r: {body: ball, at: [0, 0, 0.1]}");
    assert_found(&fitted, "gravity", 9.7, 0.01);
    assert_found(&fitted, "markers.p.at.0", 0.1, 3e-4);
    fitted_free(&fitted);
}

static void a_single_complete_state_is_exact(void **state) {
    (void)state;
    write_text("scene.yaml", "dimensions: 2\ngravity: 10\nbodies: {ball: {kind: particle}}");
    write_text("start.csv", "t,ball.x,ball.y,ball.vx,ball.vy\n1,2,3,4,5\n1.5,,,,\n");
    shell_succeed("visviva predict scene.yaml start.csv --duration 0.5 -o out.csv");
    shell_succeed("awk -F, 'NR == 2 && $0 != \"1,2,3,4,5,0\" { exit 1 }"
                  " END { exit !(NR == 4 && $1 == 2 && ($2 - 6)^2 + ($3 - 3)^2 < 1e-20 && $6 == 1) "
                  "}' out.csv");
}

static void a_time_limit_still_gives_a_scene(void **state) {
    (void)state;
    record("ball.x,ball.z", 3, 50, 0.02, flight);
    write_text("scene.yaml", "gravity: {fit: 5}\nbodies: {ball: {kind: particle}}");
    json_t *fit =
        shell_json(0, "visviva fit scene.yaml motion.csv --time-limit 1e-9 -o fitted.yaml");
    assert_near(json_number_at(fit, "parameters/gravity/value"), 5, 0);
    assert_true(json_is_false(json_at(fit, "parameters/gravity/determined")));
    assert_contains(json_string_value(json_at(fit, "parameters/gravity/reason")), "time limit");
    json_decref(fit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_force_gives_the_mass),
        cmocka_unit_test(with_no_known_force_mass_is_undetermined),
        cmocka_unit_test(friction_in_flight_is_undetermined),
        cmocka_unit_test(the_written_start_can_be_fitted),
        cmocka_unit_test(numbers_can_differ_between_trajectories),
        cmocka_unit_test(a_spring_is_found_from_a_guess_many_periods_off),
        cmocka_unit_test(markers_alone_are_enough),
        cmocka_unit_test(a_single_complete_state_is_exact),
        cmocka_unit_test(a_time_limit_still_gives_a_scene),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
