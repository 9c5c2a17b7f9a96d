// Latent bodies against closed forms and the laws of motion.
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/latent.h"

#define HELD "joints: {hold: {kind: weld, between: [world, a], at: [[0, 0, 1], [0, 0, 0]]}}\n"
#define TIP "markers: {tip: {body: a, at: [0, 0, -0.4]}}\n"

static const double FLAP_SHARE =
    FLAP_LENGTH * FLAP_WIDTH / (FLAP_LENGTH * FLAP_WIDTH + FLAP_BOX_AREA);

static Vec3 flap_center(const Recording *run, const char *ending, size_t row) {
    Vec3 sum = {0};
    for (int p = 0; p < FLAP_POINTS; p++)
        sum = vec3_add_scaled(sum, p < 8 ? (1 - FLAP_SHARE) / 8 : FLAP_SHARE / 4,
                              cloud_at(run, "a", ending, row)[p]);
    return sum;
}

static void a_flap_swings_as_a_compound_pendulum(void **state) {
    (void)state;
    double a = 1, b = cos(0.5); // the period is by their arithmetic-geometric mean
    for (int k = 0; k < 6; k++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    for (int modes = 1; modes <= 3; modes += 2) {
        Recording *run = simulate_text(
            10, "bodies: {a: {" FLAP ", modes: %d, mass: 2, pose: open.npy}}\n" HELD TIP, modes);
        assert_near(value_at(run, "tip.x", 0), -FLAP_LENGTH * sin(1), 1e-7);
        assert_near(period_of(run, "tip.x", 0),
                    2 * M_PI * sqrt(2 * FLAP_LENGTH / (3 * GRAVITY)) / a, 1e-3);
        assert_near(peak_kinetic_energy(run),
                    2 * FLAP_SHARE * GRAVITY * FLAP_LENGTH / 2 * (1 - cos(1)), 1e-3);
        assert_near(farthest_from(run, "a.z", 1, 0), 0, 0);
        assert_near(farthest_from(run, "energy.dissipated", 0, 0), 0, 1e-9);
        close_ledger(run, 1e-3);
    }
}

static void a_tumbling_body_keeps_its_momentum_and_energy(void **state) {
    (void)state;
    Recording *run =
        simulate_text(2, "gravity: 0\nbodies: {a: {" FLAP ", modes: 1, pose: open.npy, "
                         "velocity: [1, 0, 0], spin: [1, 2, 3]}}");
    Vec3 first = flap_center(run, "velocities", 0), last = flap_center(run, "velocities", 200);
    assert_below(vec3_length(vec3_sub(first, last)), 1e-6);
    assert_below(vec3_length(vec3_sub(vec3_add_scaled(flap_center(run, "points", 0), 2, first),
                                      flap_center(run, "points", 200))),
                 1e-6);
    assert_below(0.1, farthest_from(run, "a.wy", 2, 0));
    close_ledger(run, 1e-4);
}

// With a Poisson ratio of 0 the stretch stores E V z^2 / 2.
static void a_bar_rings_and_sags_by_its_material(void **state) {
    (void)state;
    double young = 2e4, end = BAR_SIDE * BAR_SIDE, sides = 4 * BAR_SIDE * BAR_LENGTH;
    double stiffness = young * end * BAR_LENGTH, mean = BAR_LENGTH / 2;
    double inertia = 2 * (end + sides / 3) * BAR_LENGTH * BAR_LENGTH / (2 * end + sides);
    double sag = BAR_LENGTH * 2 * mean / stiffness;
    Recording *run = simulate_text(
        3,
        "gravity: [1, 0, 0]\nmaterials: {m: {kind: elastic, young: %g, poisson: 0, damping: "
        "0.004}}\nbodies: {a: {" BAR ", mass: 2, material: m, nodes: 60}}\n" HELD
        "markers: {tip: {body: a, at: [0.2, 0, 0]}}",
        young);
    double period = 2 * M_PI * sqrt(inertia / stiffness);
    assert_near(period_of(run, "tip.x", BAR_LENGTH + sag), period, 0.015 * period);
    assert_near(final_value(run, "tip.x") - BAR_LENGTH, sag, 0.02 * sag);
    close_ledger(run, 0.05 * peak_kinetic_energy(run));
}

static void damping_takes_its_rate_from_the_shape_alone(void **state) {
    (void)state;
    Recording *run =
        simulate_text(8, "bodies: {a: {" FLAP ", pose: open.npy, damping: 0.5}}\n" HELD TIP);
    double whole = FLAP_SHARE * GRAVITY * FLAP_LENGTH / 2 * (1 - cos(1));
    assert_near(log(1 - final_value(run, "energy.dissipated") / whole), -0.5 * 8, 0.2);
    close_ledger(run, 1e-3);
    run = simulate_text(1, "bodies: {a: {" FLAP ", damping: 50}}\n");
    assert_near(final_value(run, "a.z"), -GRAVITY / 2, 1e-9);
    recording_free(run);
}

static Recording *push_tip(const Scene *scene, double force) {
    static size_t row = 0;
    Recording *inputs = recording_create(1, 1);
    inputs->trajectories[0] = (Trajectory){"0", &row, 1};
    inputs->time[0] = 0;
    Vec3 *forces = recording_add_cloud(inputs, "a", "forces", FLAP_POINTS);
    for (int p = 0; p < FLAP_POINTS; p++)
        forces[p] = vec3(p == FLAP_TIP ? force : 0, 0, 0);
    Recording *run = simulate_soft(scene, 3, 100, inputs);
    recording_free(inputs);
    return run;
}

static void a_push_turns_it_as_far_as_its_range(void **state) {
    (void)state;
    Scene *scene = scene_from_text("bodies: {a: {" FLAP ", damping: 9}}\n" HELD TIP);
    Recording *run = push_tip(scene, 1);
    assert_near(final_value(run, "tip.x"), FLAP_LENGTH * sin(atan(2 / (FLAP_SHARE * GRAVITY))),
                1e-4);
    assert_near(final_value(run, "energy.work"), final_value(run, "tip.x"), 1e-3);
    close_ledger(run, 1e-3);
    for (int k = 0; k < 3; k++) {
        run = push_tip(scene, 30 * pow(100, k));
        assert_below(farthest_from(run, "tip.z", 1 - FLAP_LENGTH * cos(FLAP_ANGLE), 1), 1e-4);
        assert_below(farthest_from(run, "tip.z", 1 - FLAP_LENGTH, 0),
                     FLAP_LENGTH * (1 - cos(1.02 * FLAP_ANGLE)));
        close_ledger(run, 0.05 * final_value(run, "energy.work"));
    }
    scene_free(scene);
}

static void a_dropped_body_comes_to_rest_on_the_floor(void **state) {
    (void)state;
    Recording *run =
        simulate_text(2.5, ON_A_FLOOR "  a: {" FLAP ", modes: 2, position: [0, 0, 0.6], "
                                      "orientation: [1, 0.2, 0.5, 0.1], damping: 2}\n");
    for (size_t row = 0; row < run->row_count; row++)
        assert_below(-0.008, lowest_point(run, "a", row));
    assert_near(lowest_point(run, "a", 250), 0, 3e-4);
    assert_below(final_value(run, "energy.kinetic"), 1e-7);
    assert_below(energy_gain(run), 0.01 * peak_kinetic_energy(run));
    close_ledger(run, 0.02 * peak_kinetic_energy(run));
}

static void it_lands_flat_on_a_table_and_stays(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1.5, "bodies:\n  table: {shape: {box: [1, 1, 0.2]}, fixed: true, position: [0, 0, -0.1]}\n"
             "  a: {" BAR ", position: [0, 0, 0.4]}\n");
    for (size_t row = 28; row < run->row_count; row++)
        assert_below(lowest_point(run, "a", row), 0.2 * 0.2 * 0.35);
    assert_near(lowest_point(run, "a", 150), 0, 3e-4);
    assert_below(final_value(run, "energy.kinetic"), 1e-7);
    close_ledger(run, 0.02 * peak_kinetic_energy(run));
}

static void friction_holds_it_or_lets_it_slide(void **state) {
    (void)state;
    for (int slides = 0; slides < 2; slides++) {
        double along = slides ? 5 : 3;
        Recording *run =
            simulate_text(1,
                          "gravity: [0, %g, -10]\ncontact: {friction: 0.4}\n" ON_A_FLOOR
                          "  a: {" BAR ", position: [0, 0, 0.05]}",
                          along);
        assert_near(final_value(run, "a.vy"), slides ? along - 4 : 0, slides ? 0.02 : 1e-6);
        recording_free(run);
    }
}

static void it_trades_momentum_with_every_kind_of_body(void **state) {
    (void)state;
    for (const char *const *other =
             (const char *const[]){"shape: {sphere: 0.05}", "shape: {box: 0.08}",
                                   "kind: soft, material: m, shape: {box: 0.08}, nodes: 27", BAR,
                                   NULL};
         *other; other++) {
        Recording *run = simulate_text(
            0.4,
            "gravity: 0\nmaterials: {m: {kind: elastic, young: 1.0e+5}}\nbodies:\n  a: {" FLAP
            "}\n  b: {%s, position: [0.01, 0.02, 0.25], velocity: [0, 0, -1]}\n"
            "markers: {middle: {body: b, at: [%g, 0, 0]}}",
            *other, strstr(*other, "latent") ? BAR_LENGTH / 2 : 0);
        double own = flap_center(run, "velocities", 40).z;
        assert_below(own, -0.2);
        assert_near(own + final_value(run, "b.vz") -
                        (strstr(*other, "latent")
                             ? final_value(run, "b.vz") - final_value(run, "middle.vz")
                             : 0),
                    -1, 1e-4);
        assert_below(energy_gain(run), 0.01);
        close_ledger(run, 0.02);
    }
}

static void a_scaled_and_turned_mesh_is_where_it_is_written(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.01,
        "bodies: {a: {kind: latent, kinematics: builtin, pose: open.npy, position: [1, 0, 0],\n"
        "  shape: {mesh: flap.obj, scale: 2, position: [0, 0, 3], orientation: [1, 0, 0, 1]}}}");
    Vec3 expected = {1 + FLAP_WIDTH, -2 * FLAP_LENGTH * sin(1), 3 - 2 * FLAP_LENGTH * cos(1)};
    assert_below(vec3_length(vec3_sub(cloud_at(run, "a", "points", 0)[FLAP_TIP], expected)), 1e-6);
    recording_free(run);
}

static void what_cannot_be_done_is_refused(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"a: {kind: latent, kinematics: builtin, shape: {box: 1}}}", "one mesh"},
        {"a: {kind: latent, shape: {mesh: bar.obj}}}", "kinematics"},
        {"a: {kind: latent, shape: {mesh: bar.obj}, kinematics: bar.obj}}", "bar.obj"},
        {"a: {kind: latent, shape: {mesh: bar.obj, scale: {fit: 1}}, kinematics: builtin}}",
         "fitted"},
        {"a: {" BAR ", modes: 1.5}}", "whole number"},
        {"a: {" BAR ", pose: open.npy}}", "has 12 points"},
        {"a: {" BAR ", stiffness: 2}}", "add `material`"},
        {"a: {" BAR ", solid: true}}", "add `material`"},
        {"a: {shape: {mesh: bar.obj}, modes: 2}}", "kind: latent"},
        {"a: {" BAR "}}\njoints: {j: {kind: hinge, between: [world, a], armature: 1}}",
         "no armature"},
        {"a: {" BAR "}}\nforces: {f: {kind: potential, of: [a]}}", "as a `material`"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        Context context = {0};
        Text text = {0};
        text_add(&text, "bodies: {%s", cases[k][0]);
        assert_null(scene_parse(&context, text.chars, "scene.yaml"));
        assert_int_equal(context.status, STATUS_BAD_INPUT);
        assert_contains(context.message, cases[k][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flap_swings_as_a_compound_pendulum),
        cmocka_unit_test(a_tumbling_body_keeps_its_momentum_and_energy),
        cmocka_unit_test(a_bar_rings_and_sags_by_its_material),
        cmocka_unit_test(damping_takes_its_rate_from_the_shape_alone),
        cmocka_unit_test(a_push_turns_it_as_far_as_its_range),
        cmocka_unit_test(a_dropped_body_comes_to_rest_on_the_floor),
        cmocka_unit_test(it_lands_flat_on_a_table_and_stays),
        cmocka_unit_test(friction_holds_it_or_lets_it_slide),
        cmocka_unit_test(it_trades_momentum_with_every_kind_of_body),
        cmocka_unit_test(a_scaled_and_turned_mesh_is_where_it_is_written),
        cmocka_unit_test(what_cannot_be_done_is_refused),
    };
    return cmocka_run_group_tests(tests, write_latent_objects, leave_temporary_folder);
}
