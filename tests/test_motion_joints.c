// Joints against closed forms.
#include "format/scene/scene_file.h"
#include "math/vector.h"
#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"

#define ROTOR                                                                                      \
    "gravity: 0\nbodies: {rotor: {inertia: 1}}\njoints:\n  axle: {kind: hinge, between: [world, "  \
    "rotor], axis: [1, 2, 2], "

// 2 pi sqrt(length / g), divided by the arithmetic-geometric mean of 1 and cos(amplitude / 2).
static double swing_period(double length, double amplitude) {
    double a = 1, b = cos(amplitude / 2);
    for (int k = 0; k < 8; k++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 2 * M_PI * sqrt(length / GRAVITY) / a;
}

// Inertia 0.02 and armature 0.03 about a pivot 0.2 m from 2 kg swing as 0.13 / 0.4 m of string.
static void test_a_compound_pendulum_keeps_its_period(void **state) {
    (void)state;
    Recording *run = simulate_text(
        2.25 * swing_period(0.325, 2),
        "bodies: {arm: {mass: 2, inertia: [0.025, 0.02, 0.01]}}\njoints:\n"
        "  pivot: {kind: hinge, between: [world, arm], at: [[0, 0, 1], [0, 0, 0.2]],\n"
        "          axis: [0, 1, 0], angle: 2, armature: 0.03}");
    assert_near(value_at(run, "arm.x", 0), -0.2 * sin(2), 1e-12);
    assert_near(final_value(run, "pivot.angle"), 0, 2e-3);
    assert_near(final_value(run, "pivot.rate"), -sqrt(2 * GRAVITY * (1 - cos(2)) / 0.325), 2e-3);
    assert_near(hypot(final_value(run, "arm.x"), final_value(run, "arm.z") - 1), 0.2, 1e-10);
    close_ledger(run, 2e-3);
}

static void test_a_particle_on_a_rod_keeps_its_period(void **state) {
    (void)state;
    Recording *run =
        simulate_text(3.25 * swing_period(0.5, M_PI / 2),
                      "dimensions: 2\nbodies: {bob: {kind: particle, position: [0.5, 0]}}\n"
                      "joints: {rod: {kind: rod, between: [world, bob], length: 0.5}}");
    assert_near(final_value(run, "bob.x"), 0, 1e-3); // 1e-4 of its phase
    assert_near(final_value(run, "bob.vx"), -sqrt(GRAVITY), 1e-3);
    close_ledger(run, 1e-3);
}

static void test_dry_friction_stops_a_rotor(void **state) {
    (void)state;
    Recording *run = simulate_text(5, ROTOR "rate: 2, friction: 0.5}");
    assert_near(final_value(run, "axle.angle"), 4, 1e-6);
    assert_near(final_value(run, "energy.dissipated"), 2, 1e-6);
    close_ledger(run, 1e-6);
}

static void test_damping_and_torque_reach_a_steady_rate(void **state) {
    (void)state;
    Recording *run =
        simulate_with_inputs(2, ROTOR "damping: 3, armature: 0.5}", "t,axle.torque\n0,6\n");
    assert_near(final_value(run, "axle.rate"), 2 * (1 - exp(-4)), 1e-5);
    assert_near(final_value(run, "axle.angle"), 4 - (1 - exp(-4)), 1e-4);
    assert_near(final_value(run, "rotor.wx"), final_value(run, "axle.rate") / 3, 1e-9);
    close_ledger(run, 1e-3);
}

// With 2 rad/s it reaches 1 at 0.5 s, returns at 1 rad/s, and leaves -0.5 at 2 s with 0.5 rad/s.
static void test_limits_are_hit_at_their_own_time(void **state) {
    (void)state;
    Recording *run =
        simulate_text(2.7, ROTOR "rate: 2, limits: [-0.5, 1], restitution: 0.5, armature: 2}");
    assert_near(value_at(run, "axle.angle", 1), 0.5, 1e-8);
    assert_near(final_value(run, "axle.angle"), -0.15, 1e-8);
    close_ledger(run, 1e-8);
}

static void test_a_slider_comes_to_rest_on_its_limit(void **state) {
    (void)state;
    Recording *run = simulate_text(
        4, "bodies: {cart: {center: [0.1, 0.2, 0]}}\njoints:\n"
           "  rail: {kind: slider, between: [world, cart], axis: [4, 0, -3], offset: 0.1,\n"
           "         rate: -1, limits: [-1, 1], restitution: 0.5}");
    assert_near(value_at(run, "rail.offset", 0.5), 0.1 - 0.5 + 0.6 * GRAVITY / 8, 1e-9);
    assert_near(final_value(run, "cart.x"), 0.8, 1e-8);
    assert_near(final_value(run, "cart.qw"), 1, 1e-12);
    close_ledger(run, 1e-5);
}

static void test_a_slack_string_catches_a_falling_mass(void **state) {
    (void)state;
    Recording *run = simulate_text(
        2 * sqrt(2 * 0.8 / GRAVITY) * 0.75,
        "bodies: {bob: {kind: particle, position: [0, 0, -0.2]}}\n"
        "joints: {string: {kind: rod, between: [world, bob], limits: [0, 1], restitution: 0.5}}");
    assert_near(final_value(run, "bob.z"), -1 + 0.25 * 0.8, 1e-8);
    close_ledger(run, 1e-8);
}

// A level top precesses steadily at m g l / (I3 spin).
static void test_a_top_on_a_ball_joint_precesses(void **state) {
    (void)state;
    double precession = 0.1 * GRAVITY / (0.02 * 50);
    Recording *run = simulate_text(
        1,
        "bodies: {top: {inertia: [0.02, 0.015, 0.015], spin: [50, 0, %.12f]}}\n"
        "joints: {tip: {kind: ball, between: [world, top], at: [[0, 0, 0], [-0.1, 0, 0]]}}",
        precession);
    assert_near(final_value(run, "top.y"), 0.1 * sin(precession), 2e-5);
    assert_below(farthest_from(run, "top.z", 0, 0), 2e-5);
    close_ledger(run, 1e-4);
}

static void test_welded_bodies_move_as_one(void **state) {
    (void)state;
    Recording *run = simulate_text(1, "dimensions: 2\ngravity: 0\nbodies:\n"
                                      "  a: {shape: {sphere: 0.7}, position: [-0.5, 0], velocity: "
                                      "[0, -1], spin: 2}\n  b: {shape: {sphere: 0.7}}\n"
                                      "joints: {seam: {kind: weld, between: [b, a], at: [[0, 0.5], "
                                      "[0.5, 0]], orientation: -1.5707963267949}}");
    assert_near(final_value(run, "b.x"), 0.5 * cos(2), 1e-4);
    assert_near(final_value(run, "b.angle"), M_PI / 2 + 2, 2e-4);
    close_ledger(run, 1e-6);
}

// Two equal cranks and a coupler between their ends swing as one pendulum; in 3D the loop's hinges
// are redundant.
static void test_a_parallelogram_stays_closed(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1.25 * swing_period(3.02 / 3, 1),
        "bodies: {left: {inertia: 0.01}, right: {inertia: 0.01}, bar: {inertia: 0.01}}\njoints:\n"
        "  a: {kind: hinge, between: [world, left], at: [[0, 0, 0], [0, 0, 1]], axis: [0, 1, 0], "
        "angle: 1}\n"
        "  b: {kind: hinge, between: [world, right], at: [[2, 0, 0], [0, 0, 1]], axis: [0, 1, 0], "
        "angle: 1}\n"
        "  c: {kind: hinge, between: [left, bar], at: [[0, 0, 0], [-1, 0, 0]], axis: [0, 1, 0], "
        "angle: -1}\n"
        "  d: {kind: hinge, between: [right, bar], at: [[0, 0, 0], [1, 0, 0]], axis: [0, 1, 0]}");
    assert_near(final_value(run, "bar.x"), 1, 5e-4);
    assert_below(farthest_from(run, "bar.qy", 0, 0), 1e-8);
    close_ledger(run, 3e-3);
}

static void test_a_chain_with_bend_limits_hits_a_floor_and_gains_no_energy(void **state) {
    (void)state;
    enum { LINKS = 8 };
    Text text = {0};
    text_add(&text, "dimensions: 2\nbodies:\n  floor: {shape: {plane: [0, 1], offset: -0.5}}\n");
    for (int k = 0; k <= LINKS; k++)
        text_add(&text,
                 "  p%d: {kind: particle, shape: {sphere: 0.02}, position: [%g, 0], fixed: %s}\n",
                 k, 0.1 * k, k ? "false" : "true");
    text_add(&text, "contact: {restitution: 0.5}\njoints:\n");
    for (int k = 1; k <= LINKS; k++)
        text_add(&text, "  r%d: {kind: rod, between: [p%d, p%d], length: 0.1}\n", k, k - 1, k);
    for (int k = 1; k < LINKS; k++)
        text_add(&text, "  b%d: {kind: bend, between: [p%d, p%d, p%d], limits: [-0.3, 0.3]}\n", k,
                 k - 1, k, k + 1);
    Recording *run = simulate_text(1.5, "%s", text.chars);
    assert_near(farthest_from(run, "b3.angle", 0, 0), 0.3, 1e-4);
    assert_below(farthest_from(run, "p8.y", 0, 0), 0.48 + 1e-4);
    assert_below(energy_gain(run), 0.01);
    close_ledger(run, 0.02);
}

static void test_a_chaotic_pendulum_keeps_its_energy(void **state) {
    (void)state;
    Recording *run =
        simulate_text(30, "dimensions: 2\nbodies:\n  a: {kind: particle, position: [0, 0.5]}\n"
                          "  b: {kind: particle, position: [0.3, 0.9]}\njoints:\n"
                          "  upper: {kind: rod, between: [world, a], length: 0.5}\n"
                          "  lower: {kind: rod, between: [a, b], length: 0.5}");
    assert_below(final_value(run, "energy.dissipated"), 0.01);
    close_ledger(run, 0.01); // of 28 J
}

// Limits that are never reached leave the same mechanism to constraint rows.
static void test_a_tree_moves_in_its_own_coordinates_as_by_constraint_rows(void **state) {
    (void)state;
    static const char *const COLUMNS[] = {
        "j.angle", "k.offset", "l.rate", "b.x", "c.qy", "c.vz", "energy.work", "energy.dissipated"};
    Recording *runs[2];
    for (int k = 0; k < 2; k++) {
        Text text = {0};
        text_add(&text,
                 "%sbodies:\n  a: {mass: 2, inertia: [0.03, 0.025, 0.02], center: [0.1, 0, -0.2]}\n"
                 "  b: {inertia: 0.02, center: [0, 0.1, -0.15]}\n"
                 "  c: {mass: 0.5, inertia: [0.01, 0.012, 0.015], center: [0.2, 0, 0]}\njoints:\n"
                 "  j: {kind: hinge, between: [world, a], axis: [0.3, 1, 0], angle: 2, "
                 "armature: 0.02}\n"
                 "  l: {kind: hinge, between: [c, a], at: [[0, 0.1, 0], [0.1, 0, 0]], axis: [1, 0, "
                 "1],\n      orientation: [1, 0, 0.3, 0], rate: 9}\n"
                 "  k: {kind: slider, between: [a, b], axis: [1, 1, 0.2], rate: 1, damping: 2%s}\n",
                 k ? "step: 0.0002\n" : "", k ? ", limits: [-50, 50]" : "");
        runs[k] =
            simulate_with_inputs(1, text.chars, "t,j.torque,k.force,b.fy,c.tz\n0,1,2,3,0.1\n");
    }
    for (size_t k = 0; k < sizeof COLUMNS / sizeof *COLUMNS; k++)
        assert_near(final_value(runs[0], COLUMNS[k]), final_value(runs[1], COLUMNS[k]), 1e-4);
    close_ledger(runs[0], 1e-5);
    close_ledger(runs[1], 1e-3);
}

// It creeps at torque / damping, a million times as slowly as its rate settles.
static void test_heavy_damping_needs_no_short_steps(void **state) {
    (void)state;
    Recording *run = simulate_with_inputs(100, ROTOR "damping: 1e6}", "t,axle.torque\n0,1e4\n");
    assert_near(final_value(run, "axle.angle"), 1, 1e-3);
    recording_free(run);
}

static void assert_refused(const char *scene, const char *part) {
    Context context = {0};
    Scene *parsed = scene_parse(&context, scene, "scene.yaml");
    if (parsed)
        assert_null(try_simulating(&context, 0.1, 100, scene, NULL));
    scene_free(parsed);
    assert_int_equal(context.status, STATUS_BAD_INPUT);
    assert_contains(context.message, part);
}

static void test_impossible_joints_are_refused(void **state) {
    (void)state;
    assert_refused(ROTOR "limits: [1, -1]}", ":4: joints.axle.limits: the limits 1 and -1 cross");
    assert_refused(ROTOR "length: 1}", "length");
    assert_refused("bodies: {rotor: {}}\njoints: {j: {kind: ball, between: [world, rotr]}}",
                   "rotor");
    assert_refused("bodies: {a: {}}\njoints: {a: {kind: ball, between: [world, a]}}",
                   "also names a body");
    assert_refused("bodies: {a: {kind: particle, position: [1, 0.1, 0]}}\njoints:\n"
                   "  near: {kind: rod, between: [world, a], length: 1}\n"
                   "  far: {kind: rod, between: [world, a], at: [[3, 0, 0], [0, 0, 0]], length: 1}",
                   "cannot be closed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_compound_pendulum_keeps_its_period),
        cmocka_unit_test(test_a_particle_on_a_rod_keeps_its_period),
        cmocka_unit_test(test_dry_friction_stops_a_rotor),
        cmocka_unit_test(test_damping_and_torque_reach_a_steady_rate),
        cmocka_unit_test(test_limits_are_hit_at_their_own_time),
        cmocka_unit_test(test_a_slider_comes_to_rest_on_its_limit),
        cmocka_unit_test(test_a_slack_string_catches_a_falling_mass),
        cmocka_unit_test(test_a_top_on_a_ball_joint_precesses),
        cmocka_unit_test(test_welded_bodies_move_as_one),
        cmocka_unit_test(test_a_parallelogram_stays_closed),
        cmocka_unit_test(test_a_chain_with_bend_limits_hits_a_floor_and_gains_no_energy),
        cmocka_unit_test(test_a_chaotic_pendulum_keeps_its_energy),
        cmocka_unit_test(test_a_tree_moves_in_its_own_coordinates_as_by_constraint_rows),
        cmocka_unit_test(test_heavy_damping_needs_no_short_steps),
        cmocka_unit_test(test_impossible_joints_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
