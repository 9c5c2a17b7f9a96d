// Lasting contact against its closed forms: holding, sliding, rolling and standing.
#include "support/check.h"
#include "support/motion.h"

#define BLOCK "  block: {shape: {box: [0.2, 0.2, 0.1]}, "
#define COMPLIANT "law: compliant, stiffness: 1.0e+4, damping: 50, "

// The slope falls along x; gravity is tilted in its place.
static Recording *run_on_slope(double duration, double degrees, const char *body,
                               const char *contact) {
    double angle = degrees * M_PI / 180;
    return simulate_text(duration, "gravity: [%.17g, 0, %.17g]\n" ON_A_FLOOR "%s\ncontact: {%s}",
                         GRAVITY * sin(angle), -GRAVITY * cos(angle), body, contact);
}

static void test_a_block_does_not_creep(void **state) {
    (void)state;
    Recording *run = run_on_slope(60, 20, BLOCK "position: [0, 0, 0.05]}", "friction: 0.5");
    assert_below(farthest_from(run, "block.x", 0, 0), 1e-9);
    close_ledger(run, 1e-8);

    run = run_on_slope(3, 20, BLOCK "position: [0, 0, 0.05]}", COMPLIANT "friction: 0.5");
    assert_below(farthest_from(run, "block.x", final_value(run, "block.x"), 1), 1e-6);
    close_ledger(run, 1e-4);
}

static void test_a_block_slides_down_a_steep_slope(void **state) {
    (void)state;
    double angle = M_PI / 6;
    Recording *run =
        simulate_text(2,
                      "bodies:\n  slope: {shape: {plane: [0.5, 0, %.17g], offset: -0.05}}\n" BLOCK
                      "orientation: [%.17g, 0, %.17g, 0]}\ncontact: {friction: 0.5}",
                      cos(angle), cos(angle / 2), sin(angle / 2));
    assert_near(hypot(final_value(run, "block.vx"), final_value(run, "block.vz")) / 2, 0.657145,
                1e-6);
    assert_near(hypot(final_value(run, "block.x"), final_value(run, "block.z")) / 2, 0.657145,
                1e-6);
    close_ledger(run, 1e-7);
}

static void test_a_block_stops_alike_in_every_direction(void **state) {
    (void)state;
    double distance = 2 * 2 / (2 * 0.3 * GRAVITY);
    for (int degrees = 0; degrees < 360; degrees += 15) {
        double x = cos(degrees * M_PI / 180), y = sin(degrees * M_PI / 180);
        Recording *run =
            simulate_text(1,
                          ON_A_FLOOR BLOCK "position: [0, 0, 0.05], velocity: [%.17g, %.17g, 0]}\n"
                                           "contact: {friction: 0.3}",
                          2 * x, 2 * y);
        assert_below(farthest_from(run, "block.z", 0.05, 0), 1e-9);
        assert_near(final_value(run, "block.x"), distance * x, 1e-6);
        assert_near(final_value(run, "block.y"), distance * y, 1e-6);
        close_ledger(run, 1e-7);
    }
}

static void test_friction_of_a_compliant_contact(void **state) {
    (void)state;
    Recording *run =
        simulate_text(1,
                      ON_A_FLOOR BLOCK "position: [0, 0, %.17g], velocity: [2, 0, 0]}\n"
                                       "contact: {" COMPLIANT "friction: 0.3}",
                      0.05 - GRAVITY / 4e4);
    assert_near(final_value(run, "block.x"), 0.679579, 1e-4);
    close_ledger(run, 1e-4);
}

// A body with I = k m r^2 ends rolling at 1 / (1 + k) of its speed, after slipping for
// t = v k / ((1 + k) mu g). Here v = 2 and mu = 0.3.
static void assert_ends_rolling(Recording *run, const char *spin, double sign, double k) {
    double speed = 2 / (1 + k), slipping = 2 * k / ((1 + k) * 0.3 * GRAVITY);
    assert_near(final_value(run, "ball.vx"), speed, 1e-6);
    assert_near(final_value(run, spin), sign * speed / 0.1, 1e-5);
    assert_near(final_value(run, "ball.x"), 2 * speed + (2 - speed) * slipping / 2, 1e-5);
    close_ledger(run, 1e-6);
}

static Recording *run_sliding(const char *body) {
    return simulate_text(2,
                         ON_A_FLOOR "  ball: {%s, position: [0, 0, 0.1], velocity: [2, 0, 0]}\n"
                                    "contact: {friction: 0.3}",
                         body);
}

static void test_a_sliding_ball_ends_rolling(void **state) {
    (void)state;
    assert_ends_rolling(run_sliding("shape: {sphere: 0.1}"), "ball.wy", 1, 0.4);
}

static void test_a_sliding_disk_ends_rolling(void **state) {
    (void)state;
    assert_ends_rolling(simulate_text(2, ON_A_FLOOR_2D "  ball: {shape: {sphere: 0.1}, position: "
                                                       "[0, 0.1], velocity: [2, 0]}\n"
                                                       "contact: {friction: 0.3}"),
                        "ball.rate", -1, 0.5);
}

static void test_a_sliding_cylinder_ends_rolling(void **state) {
    (void)state;
    assert_ends_rolling(run_sliding("shape: {cylinder: [0.1, 0.3]}, orientation: [1, 1, 0, 0]"),
                        "ball.wy", 1, 0.5);
}

static void test_a_sliding_capsule_ends_rolling(void **state) {
    (void)state;
    double middle = 0.3, caps = 4 * 0.1 / 3; // volumes over pi r^2
    assert_ends_rolling(run_sliding("shape: {capsule: [0.1, 0.3]}, orientation: [1, 1, 0, 0]"),
                        "ball.wy", 1, (0.5 * middle + 0.4 * caps) / (middle + caps));
}

static void test_a_particle_slides_without_rolling(void **state) {
    (void)state;
    Recording *run = run_sliding("kind: particle, shape: {sphere: 0.1}");
    assert_near(final_value(run, "ball.x"), 0.679579, 1e-6);
    close_ledger(run, 1e-7);
}

static void test_a_cylinder_rolls_down_a_slope(void **state) {
    (void)state;
    Recording *run = run_on_slope(
        2, 30,
        "  ball: {shape: {cylinder: [0.1, 0.3]}, position: [0, 0, 0.1], orientation: [1, 1, 0, 0]}",
        "friction: 0.5");
    assert_near(final_value(run, "ball.x"), 2 * GRAVITY / 3, 1e-5);
    assert_below(final_value(run, "energy.dissipated"), 1e-5);
    close_ledger(run, 1e-5);
}

// Without friction it leaves where cos(angle) = (2 + v^2 / (g R)) / 3, and keeps its speed along x.
static void test_a_bead_leaves_a_dome(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1.5, "bodies:\n  dome: {shape: {sphere: 0.9}, fixed: true}\n"
             "  bead: {shape: {sphere: 0.1}, position: [0, 0, 1], velocity: [0.5, 0, 0]}\n"
             "contact: {friction: 0}");
    double cosine = (2 + 0.25 / GRAVITY) / 3;
    assert_near(final_value(run, "bead.vx"), sqrt(GRAVITY * cosine) * cosine, 1e-3);
    close_ledger(run, 2e-3);
}

static void assert_tower_stands(double stagger, double twist, double gap) {
    Text scene = {0};
    text_add(&scene, ON_A_FLOOR);
    for (int k = 0; k < 6; k++)
        text_add(&scene,
                 "  b%d: {shape: {box: [0.1, 0.1, 0.1]}, position: [%g, %g, %.9f], "
                 "orientation: [1, 0, 0, %g]}\n",
                 k, stagger * (k % 2), stagger * (k % 3 == 1), 0.05 + k * (0.1 + gap), k * twist);
    Recording *run = simulate_text(5, "%s", scene.chars);
    double slack = gap > 0 ? 1e-4 : 1e-7;
    assert_below(farthest_from(run, "b5.x", stagger, 0), slack);
    assert_below(farthest_from(run, "b5.y", 0, 0), slack);
    assert_below(farthest_from(run, "b5.z", 0.55, 1), 1e-6);
    assert_below(final_value(run, "energy.kinetic"), 1e-12);
    close_ledger(run, 1e-4);
}

static void test_an_aligned_tower_stands(void **state) {
    (void)state;
    assert_tower_stands(0, 0, 0);
    assert_tower_stands(0, 0, 0.002);
}

static void test_a_staggered_tower_stands(void **state) {
    (void)state;
    assert_tower_stands(0.02, 0, 0);
    assert_tower_stands(0.02, 0.1, 0);
    assert_tower_stands(0.02, 0.1, 0.002);
}

static void test_a_box_crosses_a_seam(void **state) {
    (void)state;
    for (int k = 0; k < 100; k++) {
        double start = -0.3 - 0.0007 * k;
        Recording *run = simulate_text(
            1,
            "bodies:\n  left: {shape: {box: [1, 1, 0.2]}, position: [-0.5, 0, -0.1], fixed: true}\n"
            "  right: {shape: {box: [1, 1, 0.2]}, position: [0.5, 0, -0.1], fixed: true}\n"
            "  block: {shape: {%s}, position: [%g, 0, 0.05], velocity: [2, 0, 0],\n"
            "          orientation: [1, 0, 0, %g]}\ncontact: {friction: 0.3}",
            k % 5 ? "box: [0.2, 0.2, 0.1]" : "cylinder: [0.1, 0.1]", start, k % 2 * 0.05 * k);
        assert_near(final_value(run, "block.x"), start + 0.679579, 1e-4);
        assert_below(farthest_from(run, "block.z", 0.05, 0), 1e-5);
        close_ledger(run, 1e-4);
    }
}

static void test_a_box_slides_over_an_edge(void **state) {
    (void)state;
    Recording *run =
        simulate_text(1, "bodies:\n  table: {shape: {box: [1, 1, 1]}, position: [-0.5, 0, -0.5], "
                         "fixed: true}\n" BLOCK
                         "position: [-0.3, 0, 0.05], velocity: [1, 0, 0]}\ncontact: {friction: 0}");
    assert_near(value_at(run, "block.z", 0.29), 0.05, 1e-7); // its centre is still over the table
    assert_near(value_at(run, "block.vx", 0.29), 1, 1e-7);
    assert_below(0.5, final_value(run, "block.wy"));
    assert_below(final_value(run, "block.z"), -1);
    assert_below(farthest_from(run, "block.y", 0, 0), 1e-6);
    assert_below(final_value(run, "energy.dissipated"), 2e-3);
    close_ledger(run, 2e-3);
}

// A block of half-width b and half-height h that rocks on its edges keeps
// 1 - 3/2 b^2 / (b^2 + h^2) of its spin at each landing.
static void test_a_block_rocks(void **state) {
    (void)state;
    double tilt = 0.15, b = 0.05, h = 0.2, kept = 1 - 1.5 * b * b / (b * b + h * h);
    double height = b * sin(tilt) + h * cos(tilt);
    Recording *run = simulate_text(0.45,
                                   ON_A_FLOOR_2D "  block: {shape: {box: [0.1, 0.4]}, position: "
                                                 "[0, %.17g], orientation: %g}\n"
                                                 "contact: {friction: 1}",
                                   height, tilt);
    double raised = GRAVITY * (height - h);
    assert_near(final_value(run, "energy.dissipated") / raised, 1 - kept * kept, 1e-3);
    close_ledger(run, 1e-3 * raised);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_block_does_not_creep),
        cmocka_unit_test(test_a_block_slides_down_a_steep_slope),
        cmocka_unit_test(test_a_block_stops_alike_in_every_direction),
        cmocka_unit_test(test_friction_of_a_compliant_contact),
        cmocka_unit_test(test_a_sliding_ball_ends_rolling),
        cmocka_unit_test(test_a_sliding_disk_ends_rolling),
        cmocka_unit_test(test_a_sliding_cylinder_ends_rolling),
        cmocka_unit_test(test_a_sliding_capsule_ends_rolling),
        cmocka_unit_test(test_a_particle_slides_without_rolling),
        cmocka_unit_test(test_a_cylinder_rolls_down_a_slope),
        cmocka_unit_test(test_a_bead_leaves_a_dome),
        cmocka_unit_test(test_an_aligned_tower_stands),
        cmocka_unit_test(test_a_staggered_tower_stands),
        cmocka_unit_test(test_a_box_crosses_a_seam),
        cmocka_unit_test(test_a_box_slides_over_an_edge),
        cmocka_unit_test(test_a_block_rocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
