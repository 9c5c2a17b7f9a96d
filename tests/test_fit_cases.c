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

#define BALL "bodies: {" FLOOR ", ball: {shape: {sphere: 0.03}, position: [0, 0, 1]}}\n"

// Dropped from 1.2 m.
static double bounce_height(double restitution, double t) {
    double speed = sqrt(2 * 9.81 * 1.17);
    t += speed / 9.81;
    while (t > 2 * speed / 9.81 && speed > 1e-6) {
        t -= 2 * speed / 9.81;
        speed *= restitution;
    }
    return 0.03 + larger(0, speed * t - 9.81 * t * t / 2);
}

static void dull_bounce(FILE *file, int run, double t, Random *noise) {
    (void)run;
    fprintf(file, "%.12f", bounce_height(0.3, t) + 2e-3 * random_normal(noise));
}

static void no_bounce(FILE *file, int run, double t, Random *noise) {
    (void)run;
    fprintf(file, "%.12f", bounce_height(0, t) + 2e-3 * random_normal(noise));
}

static void a_bounce_is_found_from_hopeless_guesses(void **state) {
    (void)state;
    record("ball.z", 1, 91, 1.0 / 30, dull_bounce);
    const char *scenes[] = {BALL "gravity: {fit: 9}\ncontact: {restitution: {fit: 0.5}}",
                            BALL "gravity: {fit: 9}\ncontact: {restitution: {fit: 0}}",
                            BALL "gravity: {fit: 98}\ncontact: {restitution: {fit: 0.5}}"};
    for (int k = 0; k < 3; k++) {
        Fitted fitted = fit_text(scenes[k]);
        assert_found(&fitted, "contact.restitution", 0.3, 4e-3);
        assert_found(&fitted, "gravity", 9.81, 0.15);
        fitted_free(&fitted);
    }
}

static void no_rebound_is_a_finding(void **state) {
    (void)state;
    record("ball.z", 1, 40, 1.0 / 30, no_bounce);
    Fitted fitted = fit_text(BALL "contact: {restitution: {fit: 0.5}}");
    assert_found(&fitted, "contact.restitution", 0, 0.05);
    fitted_free(&fitted);
}

static void standing_still(FILE *file, int run, double t, Random *noise) {
    (void)run, (void)t;
    fprintf(file, "%.12f", 1e-3 * random_normal(noise));
}

static void rest_on_a_level_floor_says_nothing_of_friction(void **state) {
    (void)state;
    for (int rows = 30; rows < 34; rows++) {
        record("block.x", 2, rows, 0.02, standing_still);
        Fitted fitted = fit_text("bodies: {" FLOOR ", block: {shape: {box: [0.2, 0.2, 0.1]},"
                                 " position: [0, 0, 0.05]}}\ncontact: {friction: {fit: 0.2}}");
        assert_false(fitted_parameter(&fitted, "contact.friction").determined);
        fitted_free(&fitted);
    }
}

static void three_rows_give_no_interval(void **state) {
    (void)state;
    record("ball.z", 1, 3, 0.03, no_bounce);
    Fitted fitted = fit_text(BALL "gravity: {fit: 9}");
    assert_contains(fitted_parameter(&fitted, "gravity").reason, "too few rows");
    fitted_free(&fitted);
}

static void a_bound_that_holds_a_number_back_is_reported(void **state) {
    (void)state;
    record("ball.x,ball.z", 1, 50, 0.02, flight);
    write_text("scene.yaml", "gravity: {fit: 5, max: 9}\nbodies: {ball: {kind: particle}}");
    shell_expect(0, "gravity stopped at its `max`, 9",
                 "visviva fit scene.yaml motion.csv -o f.yaml");
}

static void long_runs_are_fitted_from_their_opening_on(void **state) {
    (void)state;
    record("ball.x,ball.z", 1, 12500, 1e-4, flight);
    Fitted fitted = fit_text("gravity: {fit: 5}\nbodies: {ball: {kind: particle}}");
    assert_found(&fitted, "gravity", 9.7, 1e-3); // the opening alone gives 0.01
    fitted_free(&fitted);
}

static void labels_may_repeat_or_be_missing_among_files(void **state) {
    (void)state;
    write_text("scene.yaml", "gravity: {fit: 5, per: trajectory}\nbodies: {b: {kind: particle}}");
    write_text("a.csv", "t,b.z\n0,0\n1,-1\n2,-4\n3,-9\n4,-16\n");
    write_text("b.csv", "t,b.z\n0,0\n1,-2\n2,-8\n3,-18\n4,-32\n");
    write_text("c.csv", "trajectory,t,b.z\n7,0,0\n");
    json_t *fit =
        shell_json(0, "visviva fit scene.yaml a.csv c.csv b.csv --trajectories 0 -o fitted.yaml");
    assert_near(json_number_at(fit, "parameters/gravity[0]/value"), 2, 1e-4);
    assert_near(json_number_at(fit, "parameters/gravity[b.csv:0]/value"), 4, 1e-4);
    json_decref(fit);
    json_t *next = shell_json(0, "visviva predict fitted.yaml b.csv --duration 1 -o out.csv");
    assert_near(json_number_at(next, "ranges/b.z/min"), -50, 1e-3);
    json_decref(next);
    shell_expect(2, "selects nothing",
                 "visviva fit scene.yaml a.csv c.csv --trajectories 3 -o f.yaml");
}

// Predicts 20 rows at 60 Hz from the 12 that follow `empty` empty ones; the first is row `first`.
static void assert_bounce_predicted(int first, int empty) {
    FILE *file = fopen("start.csv", "w");
    assert_non_null(file);
    fputs("t,ball.z\n", file);
    int end = first + empty + 32;
    for (int row = first; row < end; row++) {
        bool measured = row >= first + empty && row < end - 20;
        fprintf(file, "%.12f,%.12f\n", row / 60.0, measured ? bounce_height(0.8, row / 60.0) : NAN);
    }
    fclose(file);
    write_text("scene.yaml", BALL "contact: {restitution: 0.8}");
    shell_succeed("visviva predict scene.yaml start.csv -o out.csv");
    json_t *last =
        shell_json(0, "(head -1 out.csv; tail -1 out.csv) >last.csv; visviva show last.csv");
    assert_near(json_number_at(last, "ranges/ball.z/min"), bounce_height(0.8, (end - 1) / 60.0),
                1e-5);
    json_decref(last);
}

static void an_impact_early_in_the_past_does_not_mislead(void **state) {
    (void)state;
    assert_bounce_predicted(28, 0);
    assert_bounce_predicted(0, 60);
}

static void the_ledger_of_a_prediction_balances_where_the_model_is_wrong(void **state) {
    (void)state;
    record("ball.z", 1, 60, 1.0 / 60, dull_bounce);
    write_text("scene.yaml", BALL "gravity: 8\ncontact: {restitution: 0.6}");
    shell_succeed("visviva predict scene.yaml motion.csv --observe 0.8 --energy -o out.csv");
    shell_succeed(
        "awk -F, 'NR > 1 { sum = $(NF-4) + $(NF-3) + $(NF-2) - $(NF-1) }"
        " NR == 2 { first = sum } NR > 1 && !((sum - first)^2 < 1e-12) { exit 1 }' out.csv");
}

static void observing_keeps_its_last_row_on_a_calendar_clock(void **state) {
    (void)state;
    write_text("scene.yaml", "gravity: 0\nbodies: {b: {kind: particle}}");
    write_text("start.csv", "t,b.x\n1700000000.1,0\n1700000000.2,1\n1700000000.3,\n");
    json_t *next = shell_json(0, "visviva predict scene.yaml start.csv --observe 0.1 -o out.csv");
    assert_near(json_number_at(next, "ranges/b.x/max"), 2, 1e-4);
    json_decref(next);
}

static void a_message_never_holds_half_a_character(void **state) {
    (void)state;
    write_text("scene.yaml", BALL);
    shell_succeed("(printf 't,ball.z\\n0,1\\n1,'; printf '€%.0s' $(seq 90)) >word.csv;"
                  " visviva show word.csv --scene scene.yaml 2>&1 | iconv -f utf-8 -t utf-8");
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
        cmocka_unit_test(a_bounce_is_found_from_hopeless_guesses),
        cmocka_unit_test(no_rebound_is_a_finding),
        cmocka_unit_test(rest_on_a_level_floor_says_nothing_of_friction),
        cmocka_unit_test(three_rows_give_no_interval),
        cmocka_unit_test(a_bound_that_holds_a_number_back_is_reported),
        cmocka_unit_test(long_runs_are_fitted_from_their_opening_on),
        cmocka_unit_test(labels_may_repeat_or_be_missing_among_files),
        cmocka_unit_test(an_impact_early_in_the_past_does_not_mislead),
        cmocka_unit_test(the_ledger_of_a_prediction_balances_where_the_model_is_wrong),
        cmocka_unit_test(observing_keeps_its_last_row_on_a_calendar_clock),
        cmocka_unit_test(a_message_never_holds_half_a_character),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
