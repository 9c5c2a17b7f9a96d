// Impacts against their closed forms.
#include "support/check.h"
#include "support/motion.h"

// m: the height of the top of the flight that the ball, of radius 0.1, is in at `time`.
static double peak_of_flight(const Recording *run, double time) {
    double rise = value_at(run, "ball.vz", time);
    return value_at(run, "ball.z", time) - 0.1 + rise * rise / (2 * GRAVITY);
}

static void test_a_ball_bounces_by_its_restitution(void **state) {
    (void)state;
    for (int power = -3; power <= 3; power += 3) {
        double mass = pow(10, power);
        Recording *run = simulate_text(
            5,
            ON_A_FLOOR "  ball: {shape: {sphere: 0.1}, mass: %g, position: [0, 0, 1.1]}\n"
                       "contact: {restitution: 0.8}",
            mass);
        assert_near(peak_of_flight(run, 0.8), 0.64, 1e-9);
        assert_near(peak_of_flight(run, 1.5), 0.4096, 1e-9);
        assert_near(peak_of_flight(run, 2), 0.262144, 1e-9);
        assert_below(0, peak_of_flight(run, 4.04) - 1e-7); // the bounces end at 4.0637 s
        assert_below(farthest_from(run, "ball.vz", 0, 4.07), 1e-9);
        assert_below(farthest_from(run, "ball.z", 0.1, 4.07), 1e-9);
        close_ledger(run, 1e-7 * mass);
    }
}

static void test_an_elastic_ball_keeps_its_height_for_1000_bounces(void **state) {
    (void)state;
    double flight = 2 * sqrt(2 / GRAVITY);
    Recording *run = simulate_text(1000 * flight, ON_A_FLOOR
                                   "  ball: {shape: {sphere: 0.1}, position: [0, 0, 1.1]}\n"
                                   "contact: {restitution: 1}");
    assert_near(final_value(run, "ball.z"), 1.1, 1e-6);
    assert_near(final_value(run, "ball.vz"), 0, 1e-3);
    close_ledger(run, 1e-6);
}

static void test_a_tumbling_box_never_gains_energy(void **state) {
    (void)state;
    for (int quarters = 0; quarters <= 4; quarters++)
        for (int rough = 0; rough < 2; rough++) {
            Recording *run = simulate_text(
                3,
                ON_A_FLOOR "  box: {shape: {box: [0.1, 0.2, 0.3]}, position: [0, 0, 0.5],\n"
                           "        velocity: [1, 0.5, 0], spin: [3, -7, 5]}\n"
                           "contact: {restitution: %g, friction: %g}",
                quarters / 4.0, rough ? 1 : 0.2);
            assert_below(energy_gain(run), 1e-3);
            close_ledger(run, 2e-3);
        }
}

static void test_a_fast_ball_returns_from_a_thin_wall(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.1, "gravity: 0\nbodies:\n"
             "  wall: {shape: {box: [0.001, 1, 1]}, fixed: true}\n"
             "  ball: {shape: {sphere: 0.005}, position: [-1.2055, 0, 0], velocity: [50, 0, 0]}\n"
             "contact: {restitution: 0.5}");
    assert_near(final_value(run, "ball.vx"), -25, 1e-9);
    assert_near(final_value(run, "ball.x"), -0.0055 - 25 * (0.1 - 1.2 / 50), 1e-9);
    close_ledger(run, 1e-8);
}

static void test_unequal_balls_share_momentum(void **state) {
    (void)state;
    Recording *run = simulate_text(1, "gravity: 0\nbodies:\n"
                                      "  a: {shape: {sphere: 0.1}, mass: 2, velocity: [3, 0, 0]}\n"
                                      "  b: {shape: {sphere: 0.2}, mass: 5, position: [1, 0, 0]}\n"
                                      "contact: {restitution: 0.6}");
    assert_near(final_value(run, "a.vx"), 3 * (2 - 0.6 * 5) / 7, 1e-9);
    assert_near(final_value(run, "b.vx"), 3 * 2 * 1.6 / 7, 1e-9);
    close_ledger(run, 1e-9);
}

static void test_an_oblique_hit_follows_the_line_of_centres(void **state) {
    (void)state;
    Recording *run = simulate_text(1, "dimensions: 2\ngravity: 0\nbodies:\n"
                                      "  a: {shape: {sphere: 0.1}, velocity: [1, 0]}\n"
                                      "  b: {shape: {sphere: 0.1}, position: [0.52, 0.1]}\n"
                                      "contact: {restitution: 1, friction: 0}");
    assert_near(final_value(run, "b.vx"), 0.75, 1e-9);
    assert_near(final_value(run, "b.vy"), sqrt(3) / 4, 1e-9);
    close_ledger(run, 1e-9);
}

// Slip lasts through the impact when mu (1 + e) v_n < 2/7 v_t; otherwise the ball leaves rolling.
static void test_friction_in_an_impact(void **state) {
    (void)state;
    for (int rough = 0; rough < 2; rough++) {
        Recording *run = simulate_text(
            0.2,
            "gravity: 0\n" ON_A_FLOOR
            "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.2], velocity: [2, 0, -1]}\n"
            "contact: {restitution: 0.5, friction: %g}",
            rough ? 0.5 : 0.1);
        double impulse = rough ? 2 * 2.0 / 7 : 0.1 * 1.5;
        assert_near(final_value(run, "ball.vz"), 0.5, 1e-9);
        assert_near(final_value(run, "ball.vx"), 2 - impulse, 1e-9);
        assert_near(final_value(run, "ball.wy"), 2.5 * impulse / 0.1, 1e-8);
        close_ledger(run, 1e-9);
    }
}

static void test_a_box_that_lands_flat_rebounds_flat(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.8, ON_A_FLOOR "  ball: {shape: {box: [0.3, 0.4, 0.2]}, position: [0, 0, 1.1]}\n"
                        "contact: {restitution: 0.8}");
    assert_near(peak_of_flight(run, 0.8), 0.64, 1e-8);
    assert_below(farthest_from(run, "ball.wx", 0, 0) + farthest_from(run, "ball.wy", 0, 0), 1e-7);
    close_ledger(run, 1e-7);
}

static Recording *run_cradle(double gap) {
    Text scene = {0};
    text_add(&scene,
             "gravity: 0\ncontact: {restitution: 1}\nbodies:\n"
             "  b0: {shape: {sphere: 0.1}, position: [-0.305, 0, 0], velocity: [1, 0, 0]}\n");
    for (int k = 1; k < 5; k++)
        text_add(&scene, "  b%d: {shape: {sphere: 0.1}, position: [%.9f, 0, 0]}\n", k,
                 (k - 1) * (0.2 + gap));
    return simulate_text(0.5, "%s", scene.chars);
}

static void test_newtons_cradle(void **state) {
    (void)state;
    static const double GAPS[] = {1e-3, 1e-4, 1e-6, 0};
    static const char *const STOPPED[] = {"b0.vx", "b1.vx", "b2.vx", "b3.vx"};
    for (int g = 0; g < 4; g++) {
        Recording *run = run_cradle(GAPS[g]);
        for (int k = 0; k < 4; k++)
            assert_near(final_value(run, STOPPED[k]), 0, 1e-6);
        assert_near(final_value(run, "b4.vx"), 1, 1e-6);
        close_ledger(run, 1e-8);
    }
}

static void test_a_pair_has_its_own_rule(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.8, ON_A_FLOOR "  ball: {shape: {sphere: 0.1}, position: [0, 0, 1.1]}\n"
                        "  ghost: {shape: {sphere: 0.1}, position: [1, 0, 1.1]}\n"
                        "  clay: {shape: {sphere: 0.1}, position: [2, 0, 1.1]}\n"
                        "contact:\n  pairs:\n    - {between: [ball, floor], restitution: 0.8}\n"
                        "    - {between: [floor, ghost], collide: false}");
    assert_near(peak_of_flight(run, 0.8), 0.64, 1e-9);
    assert_near(final_value(run, "ghost.z"), 1.1 - GRAVITY * 0.32, 1e-9);
    assert_near(final_value(run, "clay.z"), 0.1, 1e-9);
    close_ledger(run, 1e-8);
}

static Recording *run_compliant_ball(double duration, double gravity, const char *start,
                                     double stiffness, double damping) {
    return simulate_text(duration,
                         "gravity: %g\n" ON_A_FLOOR "  ball: {shape: {sphere: 0.1}, mass: 2, %s}\n"
                         "contact: {law: compliant, stiffness: %g, damping: %g}",
                         gravity, start, stiffness, damping);
}

static void test_a_compliant_contact_rests_at_its_weight_over_its_stiffness(void **state) {
    (void)state;
    Recording *run = run_compliant_ball(2, GRAVITY, "position: [0, 0, 0.15]", 1e4, 100);
    assert_near(final_value(run, "ball.z"), 0.1 - 2 * GRAVITY / 1e4, 1e-8);
    close_ledger(run, 2e-3);
}

// The contact lets go when its force vanishes, which gives the restitution
// exp(-2 z acos(z) / sqrt(1 - z^2)) at the damping ratio z.
static void test_a_compliant_rebound(void **state) {
    (void)state;
    static const double RATIOS[] = {0, 0.05, 0.3, 0.8};
    for (int k = 0; k < 4; k++) {
        double z = RATIOS[k];
        Recording *run = run_compliant_ball(
            0.3, 0, "position: [0, 0, 0.2037], velocity: [0, 0, -1]", 2e4, 2 * z * sqrt(2e4 * 2));
        assert_near(final_value(run, "ball.vz"), exp(-2 * z * acos(z) / sqrt(1 - z * z)), 1e-3);
        close_ledger(run, 2e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_ball_bounces_by_its_restitution),
        cmocka_unit_test(test_an_elastic_ball_keeps_its_height_for_1000_bounces),
        cmocka_unit_test(test_a_tumbling_box_never_gains_energy),
        cmocka_unit_test(test_a_fast_ball_returns_from_a_thin_wall),
        cmocka_unit_test(test_unequal_balls_share_momentum),
        cmocka_unit_test(test_an_oblique_hit_follows_the_line_of_centres),
        cmocka_unit_test(test_friction_in_an_impact),
        cmocka_unit_test(test_a_box_that_lands_flat_rebounds_flat),
        cmocka_unit_test(test_newtons_cradle),
        cmocka_unit_test(test_a_pair_has_its_own_rule),
        cmocka_unit_test(test_a_compliant_contact_rests_at_its_weight_over_its_stiffness),
        cmocka_unit_test(test_a_compliant_rebound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
