// Free motion, springs, drag, inputs and driven bodies against their closed forms.
#include "math/vector.h"
#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"
#include "support/recordings.h"

static Vec3 final_momentum(const Recording *run, Vec3 moments) {
    Quat q = {
        final_value(run, "top.qw"),
        vec3(final_value(run, "top.qx"), final_value(run, "top.qy"), final_value(run, "top.qz"))};
    Vec3 spin =
        quat_apply(quat_inverse(q), vec3(final_value(run, "top.wx"), final_value(run, "top.wy"),
                                         final_value(run, "top.wz")));
    return quat_apply(q, vec3(moments.x * spin.x, moments.y * spin.y, moments.z * spin.z));
}

static void test_tumbling_keeps_energy_and_momentum(void **state) {
    (void)state;
    Recording *run = simulate_text(
        100, "gravity: 0\nbodies:\n  top: {inertia: [1, 2, 3], spin: [0.01, 5, 0.01]}");
    assert_below(farthest_from(run, "energy.kinetic", 25.0002, 0), 1e-8);
    assert_below(vec3_length(vec3_sub(final_momentum(run, vec3(1, 2, 3)), vec3(0.01, 10, 0.03))),
                 1e-9);
    assert_below(0.9, farthest_from(run, "top.qx", 0, 0)); // it does flip
    close_ledger(run, 1e-8);
}

// The axis of a symmetric top circles its angular momentum at |L| / I1.
static void test_a_symmetric_top_precesses(void **state) {
    (void)state;
    Recording *run = simulate_text(2, "gravity: 0\nbodies:\n"
                                      "  top: {inertia: [2, 2, 3], spin: [1, 0, 4]}\n"
                                      "markers:\n  tip: {body: top, at: [0, 0, 1]}");
    Vec3 tip = quat_apply(quat_exp(vec3(2, 0, 12)), vec3_axis(2));
    assert_near(final_value(run, "tip.x"), tip.x, 5e-4);
    assert_near(final_value(run, "tip.y"), tip.y, 5e-4);
    assert_near(final_value(run, "tip.z"), tip.z, 5e-4);
    close_ledger(run, 1e-9);
}

static void test_a_body_turns_about_its_offset_centre(void **state) {
    (void)state;
    Recording *run = simulate_text(1, "bodies:\n"
                                      "  top: {center: [0.5, 0, 0], inertia: 1, spin: [0, 0, 2]}\n"
                                      "markers:\n  heart: {body: top, at: [0.5, 0, 0]}");
    assert_near(final_value(run, "heart.x"), 0.5, 1e-12);
    assert_near(final_value(run, "heart.y"), 1, 1e-12);
    assert_near(final_value(run, "heart.z"), -GRAVITY / 2, 1e-12);
    assert_near(final_value(run, "top.x"), 0.5 - 0.5 * cos(2), 1e-12);
    assert_near(final_value(run, "top.y"), 1 - 0.5 * sin(2), 1e-12);
    assert_near(final_value(run, "top.vx"), sin(2), 1e-12);
    close_ledger(run, 1e-10);
}

// Two balls of radii 0.1 and 0.2, and so of masses 1 and 8, 0.9 apart.
static void test_the_inertia_of_a_compound(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1,
        "gravity: 0\nbodies:\n  top:\n    mass: 9\n    spin: [0, 0, 2]\n"
        "    shape: [{sphere: 0.1, position: [0.8, 0, 0]}, {sphere: 0.2, position: [-0.1, 0, 0]}]");
    double moment = 0.4 * (0.01 + 8 * 0.04) + 0.64 + 8 * 0.01;
    assert_near(final_value(run, "energy.kinetic"), moment * 2, 1e-12);
    assert_below(farthest_from(run, "top.x", 0, 0), 1e-12);
    close_ledger(run, 1e-12);
}

static void test_a_damped_spring(void **state) {
    (void)state;
    for (int damping = 0; damping <= 4; damping += 2) {
        Recording *run = simulate_text(
            3,
            "gravity: 0\nbodies:\n  a: {kind: particle, mass: 3}\n"
            "  b: {kind: particle, mass: 6, position: [1.3, 0, 0]}\nforces:\n"
            "  link: {kind: spring, between: [a, b], stiffness: 200, length: 1, damping: %d}",
            damping);
        double decay = damping / (2 * 2.0), rate = sqrt(200 / 2.0 - decay * decay);
        for (int tenths = 0; tenths <= 30; tenths++) {
            double t = tenths / 10.0;
            double stretch = 0.3 * exp(-decay * t) * (cos(rate * t) + decay / rate * sin(rate * t));
            assert_near(value_at(run, "b.x", t) - value_at(run, "a.x", t), 1 + stretch, 2e-4);
        }
        close_ledger(run, 2e-3);
    }
}

// Opposite springs of no length at lever r give the torque -2 k r d sin(angle): a pendulum.
static void test_springs_at_off_centre_anchors(void **state) {
    (void)state;
    double period = 2 * M_PI / sqrt(2 * 50 * 0.2 * 1 / 0.5) * (1 + 0.01 / 16 + 11e-4 / 3072);
    Recording *run = simulate_text(
        1.25 * period,
        "dimensions: 2\ngravity: 0\nbodies:\n  bar: {inertia: 0.5, orientation: 0.1}\nforces:\n"
        "  a: {kind: spring, between: [world, bar], at: [[1, 0], [0.2, 0]], stiffness: 50}\n"
        "  b: {kind: spring, between: [bar, world], at: [[-0.2, 0], [-1, 0]], stiffness: 50}");
    assert_near(final_value(run, "bar.angle"), 0, 1e-5);
    assert_near(final_value(run, "bar.rate"), -sqrt(80 * (1 - cos(0.1))), 1e-4);
    close_ledger(run, 1e-4);
}

static void test_drag_gives_a_terminal_speed(void **state) {
    (void)state;
    Recording *run = simulate_text(10, "bodies:\n  a: {mass: 2}\n  b: {mass: 2}\nforces:\n"
                                       "  oil: {kind: drag, of: [a], linear: 4}\n"
                                       "  air: {kind: drag, of: [b], quadratic: 0.5}");
    double linear = 2 * GRAVITY / 4, quadratic = sqrt(2 * GRAVITY / 0.5);
    assert_near(value_at(run, "a.vz", 0.5), -linear * (1 - exp(-1)), 2e-4);
    assert_near(value_at(run, "b.vz", 0.5), -quadratic * tanh(0.5 * GRAVITY / quadratic), 2e-4);
    assert_near(final_value(run, "a.vz"), -linear, 1e-6);
    assert_near(final_value(run, "b.vz"), -quadratic, 1e-6);
    close_ledger(run, 1e-2);
}

static void test_inputs_hold_until_their_next_value(void **state) {
    (void)state;
    Recording *run = simulate_with_inputs(1, "gravity: 0\nbodies:\n  a: {mass: 2, inertia: 0.5}",
                                          "t,a.fx,a.tz\n0.1,4,\n0.355,,1\n0.6,0,\n");
    assert_near(final_value(run, "a.vx"), 1, 1e-12);
    assert_near(final_value(run, "a.x"), 0.25 + 0.4, 1e-12);
    assert_near(final_value(run, "a.wz"), 2 * 0.645, 1e-12);
    assert_near(final_value(run, "a.qz"), sin(0.645 * 0.645 / 2), 1e-12);
    assert_near(final_value(run, "energy.work"), 1 + 0.645 * 0.645, 1e-12);
    close_ledger(run, 1e-12);
}

#define RESTING_BOX                                                                                \
    ON_A_FLOOR "  box: {shape: {box: [0.2, 0.2, 0.1]}, mass: 2, position: [0, 0, 0.05]}\n"         \
               "contact: {friction: 0.3}"

static void test_a_push_wakes_a_resting_box(void **state) {
    (void)state;
    Recording *run = simulate_with_inputs(3, RESTING_BOX, "t,box.fx\n0,0\n1,5\n2,10\n");
    assert_near(value_at(run, "box.x", 2), 0, 1e-9);
    assert_near(final_value(run, "box.vx"), 2.057, 1e-7);
    close_ledger(run, 1e-7);

    run = simulate_with_inputs(1.5, RESTING_BOX, "t,box.fz\n0,9.81\n1,39.24\n");
    assert_near(final_value(run, "box.z"), 0.05 + 1.22625, 1e-9);
    close_ledger(run, 1e-7);
}

static void test_a_paddle_strikes_a_ball(void **state) {
    (void)state;
    Recording *run =
        simulate_with_inputs(1,
                             "gravity: 0\nbodies:\n"
                             "  paddle: {shape: {box: [0.02, 0.3, 0.3]}, driven: true}\n"
                             "  ball: {shape: {sphere: 0.05}, mass: 2, position: [0.71, 0, 0]}\n"
                             "contact: {restitution: 0.5}",
                             "t,paddle.x\n0,0\n0.5,1\n1,2\n");
    assert_near(final_value(run, "ball.vx"), 3, 1e-9);
    assert_near(final_value(run, "ball.x"), 0.71 + 3 * (1 - 0.325), 1e-9);
    assert_near(final_value(run, "energy.work"), 2 * 3 * 2, 1e-8);
    close_ledger(run, 1e-8);
}

// The platform follows x = t^2 and z = t^2 / 2.
static void test_a_platform_carries_a_box(void **state) {
    (void)state;
    for (int rough = 0; rough < 2; rough++) {
        Text scene = {0};
        text_add(&scene,
                 "bodies:\n  lift: {shape: {box: [4, 1, 0.1]}, driven: true}\n"
                 "  box: {shape: {box: [0.2, 0.2, 0.1]}, mass: 2, position: [0, 0, 0.1]}\n"
                 "contact: {friction: %g}",
                 rough ? 0.5 : 0.1);
        Recording *run =
            simulate_with_inputs(1, scene.chars, "t,lift.x,lift.z\n0,0,0\n1,1,0.5\n2,4,2\n");
        double along = rough ? 2 : 0.1 * (GRAVITY + 1);
        assert_near(final_value(run, "box.x"), along / 2, 1e-6);
        assert_near(final_value(run, "box.z"), 0.6, 1e-6);
        assert_near(final_value(run, "energy.work"), 2 * along * 1 + 2 * (GRAVITY + 1) * 0.5, 1e-5);
        close_ledger(run, 1e-5);
    }
}

// A ball that rolls on a turntable circles at 2/7 of the table's rate.
static void test_a_ball_circles_on_a_turntable(void **state) {
    (void)state;
    Recording *run = simulate_text(
        M_PI, "bodies:\n  table: {shape: {cylinder: [2, 0.2]}, driven: true, spin: [0, 0, 3.5]}\n"
              "  ball: {shape: {sphere: 0.1}, position: [0.3, 0, 0.2], velocity: [0, 0.3, 0],\n"
              "         spin: [7.5, 0, 0]}");
    assert_near(final_value(run, "ball.x"), -0.3, 1e-3);
    assert_near(final_value(run, "ball.y"), 0, 1e-3);
    close_ledger(run, 1e-3);
}

static void test_overlapping_bodies_are_parted_at_rest(void **state) {
    (void)state;
    Listener listener;
    Recording *run =
        try_simulating(listener_start(&listener), 0.5, 100,
                       ON_A_FLOOR "  low: {shape: {box: [0.2, 0.2, 0.2]}, position: [0, 0, 0.05]}\n"
                                  "  high: {shape: {sphere: 0.1}, position: [0, 0, 0.2]}",
                       NULL);
    assert_non_null(run);
    assert_contains(listener.warnings, "start overlapping by 0.05 m");
    assert_below(farthest_from(run, "low.z", 0.1, 0), 1e-7);
    assert_below(farthest_from(run, "high.z", 0.3, 0), 1e-7);
    assert_below(farthest_from(run, "energy.kinetic", 0, 0), 1e-12);
    close_ledger(run, 1e-6);
}

static void assert_diverges(const char *scene, const char *inputs, const char *time) {
    Context context = {0};
    assert_null(try_simulating(&context, 1, 100, scene, inputs));
    assert_int_equal(context.status, STATUS_FAILED);
    assert_contains(context.message, time);
    assert_contains(context.message, "'wild'");
}

static void test_a_diverging_run_names_the_time_and_the_body(void **state) {
    (void)state;
    assert_diverges("bodies:\n  calm: {}\n  wild: {}", "t,wild.fx\n0,0\n0.5,1e300\n", "t = 0.5");
    assert_diverges("bodies:\n  calm: {}\n  wild: {mass: 1.0e-12}\nforces:\n"
                    "  link: {kind: spring, between: [calm, wild], stiffness: 1.0e+12}",
                    NULL, "t = 0 s");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tumbling_keeps_energy_and_momentum),
        cmocka_unit_test(test_a_symmetric_top_precesses),
        cmocka_unit_test(test_a_body_turns_about_its_offset_centre),
        cmocka_unit_test(test_the_inertia_of_a_compound),
        cmocka_unit_test(test_a_damped_spring),
        cmocka_unit_test(test_springs_at_off_centre_anchors),
        cmocka_unit_test(test_drag_gives_a_terminal_speed),
        cmocka_unit_test(test_inputs_hold_until_their_next_value),
        cmocka_unit_test(test_a_push_wakes_a_resting_box),
        cmocka_unit_test(test_a_paddle_strikes_a_ball),
        cmocka_unit_test(test_a_platform_carries_a_box),
        cmocka_unit_test(test_a_ball_circles_on_a_turntable),
        cmocka_unit_test(test_overlapping_bodies_are_parted_at_rest),
        cmocka_unit_test(test_a_diverging_run_names_the_time_and_the_body),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
