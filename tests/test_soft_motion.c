// Soft bodies against closed forms.
#include "format/scene/scene_file.h"
#include "step/simulate.h"
#include "step/simulation.h"
#include "support/check.h"
#include "support/files.h"
#include "support/soft.h"

#define RUBBER "materials: {m: {kind: elastic, young: 5.0e+4, poisson: 0.3, damping: 0.004}}\n"
#define BLOCK                                                                                      \
    "  block: {kind: soft, material: m, shape: {box: [0.2, 0.2, 0.1]}, nodes: 75, density: 300"

static size_t last_row(const Recording *run) {
    return run->row_count - 1;
}

static void an_unstressed_body_falls_without_turning_or_strain(void **state) {
    (void)state;
    static const char *const KINDS[] = {"{kind: network}", "{kind: springs, stiffness: 200}",
                                        "{kind: elastic, young: 1.0e+5, poisson: 0.499}",
                                        "{kind: elastic, young: 2.0e+11, damping: 0.001}"};
    for (int k = 0; k < 4; k++) {
        Recording *run = simulate_text(0.5,
                                       "materials: {m: %s}\nbodies: {a: {kind: soft, material: m, "
                                       "shape: {cylinder: [0.1, 0.3]}, "
                                       "nodes: 40, density: 1000, orientation: [1, 2, 3, 4]}}",
                                       KINDS[k]);
        for (int i = 0; i < recording_cloud(run, "a", "points")->point_count; i++) {
            Vec3 fall =
                vec3_sub(cloud_at(run, "a", "points", 50)[i], cloud_at(run, "a", "points", 0)[i]);
            assert_below(vec3_length(vec3_sub(fall, vec3(0, 0, -1.22625))), 2e-7);
        }
        recording_free(run);
    }
}

// With no sideways strain, a column's top sinks by density g height^2 / (2 young).
static void a_column_rests_on_the_floor_at_its_true_height(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1, "materials: {m: {kind: elastic, young: 5.0e+4, poisson: 0, damping: 0.01}}\n" ON_A_FLOOR
           "  a: {kind: soft, material: m, shape: {box: 0.2}, nodes: 125, density: 300, position: "
           "[0, 0, 0.11]}\n"
           "markers: {top: {body: a, at: [0.02, 0.01, 0.1]}}");
    double lowest = lowest_point(run, "a", last_row(run));
    assert_near(lowest, 0, 2e-4);
    assert_near(0.2 + lowest - final_value(run, "top.z"), 300 * GRAVITY * 0.04 / 1e5, 1e-4);
    close_ledger(run, 0.01 * peak_kinetic_energy(run));
}

static void friction_holds_a_block_on_a_slope_and_stops_a_sliding_one(void **state) {
    (void)state;
    Recording *run = simulate_text(1.5, RUBBER "gravity: [3.3552, 0, -9.2184]\n" ON_A_FLOOR BLOCK
                                               ", position: [0, 0, 0.05]}");
    assert_near(final_value(run, "block.x"), value_at(run, "block.x", 0.8), 1e-6);
    recording_free(run);
    run = simulate_text(0.9, RUBBER "contact: {friction: 0.3}\n" ON_A_FLOOR BLOCK
                                    ", position: [0, 0, 0.05], velocity: [1.2, 1.6, 0]}");
    assert_near(hypot(final_value(run, "block.x"), final_value(run, "block.y")), 0.679579, 0.005);
    close_ledger(run, 0.01 * peak_kinetic_energy(run));
}

typedef struct {
    double sag, frequency, decay;
} Swing;

// From the tip's first and third low points, and where it ends.
static Swing ring_down(const char *route, double poisson, double load) {
    Text text = {0};
    text_add(
        &text,
        "gravity: 1\nmaterials: {m: {kind: elastic, young: 1.0e+6, poisson: %g, damping: 0.004}}\n"
        "bodies: {beam: {kind: soft, material: m, shape: {box: [0.16, 0.03, 0.03]}, nodes: 272, "
        "density: 1000, route: %s,\n"
        "  pinned: {max: [-0.08, 1, 1]}, loads: [{at: [0.08, 0, 0], mass: %g}]}}\n"
        "markers: {tip: {body: beam, at: [0.08, 0, 0]}}",
        poisson, route, load);
    Scene *scene = scene_from_text(text.chars);
    Recording *run = simulate_soft(scene, load > 0 ? 0.5 : 0.28, 250, NULL);
    const double *z = values_of(run, "tip.z");
    double times[3] = {0}, turns[3] = {0};
    int count = 0;
    for (size_t row = 5; row + 1 < run->row_count && count < 3; row++)
        if ((z[row] - z[row - 1]) * (z[row + 1] - z[row]) < 0) {
            times[count] = run->time[row] - 0.002 * (z[row + 1] - z[row - 1]) /
                                                (z[row + 1] - 2 * z[row] + z[row - 1]);
            turns[count++] = z[row];
        }
    assert_int_equal(count, 3);
    close_ledger(run, 0.01 * peak_kinetic_energy(run));
    scene_free(scene);
    double ratio = (turns[1] - turns[2]) / (turns[1] - turns[0]), period = times[2] - times[0];
    return (Swing){-(turns[1] + ratio * turns[0]) / (1 + ratio), 2 * M_PI / period,
                   -2 * log(ratio) / period};
}

// Slender-beam theory. A solid that locked would be several times as stiff at 0.499.
static void a_cantilever_sags_and_rings_as_a_beam_does_without_locking(void **state) {
    (void)state;
    const double bending = 1e6 * pow(0.03, 4) / 12, mass = 1000 * 0.16 * 0.03 * 0.03,
                 cube = pow(0.16, 3);
    const double sag = mass * cube / (8 * bending),
                 frequency = 3.516 * sqrt(bending / (mass * cube));
    Swing plain = ring_down("explicit", 0.3, 0), implicit = ring_down("implicit", 0.3, 0),
          rubber = ring_down("either", 0.499, 0);
    assert_near(plain.sag / sag, 1, 0.13);
    assert_near(plain.frequency / frequency, 1, 0.07);
    assert_near(plain.decay / (0.004 * plain.frequency * plain.frequency / 2), 1, 0.05);
    assert_near(implicit.sag / plain.sag, 1, 0.01);
    assert_near(implicit.frequency / plain.frequency, 1, 0.01);
    assert_near(implicit.decay / plain.decay, 1, 0.05);
    assert_near(rubber.sag / sag, 1, 0.2);
    Swing loaded = ring_down("implicit", 0.3, 0.1);
    assert_near(loaded.sag / plain.sag, 1 + 8 * 0.1 / (3 * mass), 0.06);
    assert_near(loaded.frequency / plain.frequency, sqrt(0.2427 * mass / (0.1 + 0.2357 * mass)),
                0.02);
}

static void pushes_on_nodes_and_on_the_body_add_up(void **state) {
    (void)state;
    Scene *scene = scene_from_text(RUBBER "gravity: 0\nbodies:\n" BLOCK "}");
    Recording *inputs = recording_create(2, 1);
    inputs->trajectories[0] = (Trajectory){"0", (size_t[]){0, 1}, 2};
    inputs->time[1] = 0.125;
    int count = scene->node_count;
    Vec3 *forces = recording_add_cloud(inputs, "block", "forces", count);
    forces[3] = vec3(2, 0, 0);
    forces[count + 3].x = 0;
    recording_add_column(inputs, "block.fz")[0] = 0.6;
    Recording *run = simulate_soft(scene, 0.3, 100, inputs);
    assert_near(final_value(run, "block.vx"), 2 * 0.125 / 1.2, 1e-9);
    assert_near(final_value(run, "block.vz"), 0.6 * 0.3 / 1.2, 1e-9);
    assert_near(cloud_at(run, "block", "forces", 5)[3].x, 2, 0);
    close_ledger(run, 0.01 * peak_kinetic_energy(run));
    recording_free(inputs);
    scene_free(scene);
}

// The ball and the rod would fit between the nodes.
static void small_rigid_bodies_rest_on_a_soft_one(void **state) {
    (void)state;
    Recording *run =
        simulate_text(0.6, RUBBER ON_A_FLOOR BLOCK
                      ", position: [0, 0, 0.05]}\n"
                      "  ball: {shape: {sphere: 0.008}, mass: 0.02, position: [0.02, 0.07, 0.13]}\n"
                      "  rod: {shape: {capsule: [0.004, 0.3]}, mass: 0.05, position: [0, -0.025, "
                      "0.12], orientation: [1, 0, 1, 0]}\n"
                      "  brick: {shape: {box: 0.04}, mass: 0.1, position: [-0.04, 0.03, 0.13]}");
    assert_near(final_value(run, "ball.z"), 0.108, 0.002);
    assert_near(final_value(run, "rod.z"), 0.104, 0.002);
    assert_near(final_value(run, "brick.z"), 0.12, 0.003);
    close_ledger(run, 0.003);
}

// The hinge exerts no torque about itself, so the angular momentum about it is shared out.
static void a_hinged_bat_and_a_soft_body_push_each_other(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.25, RUBBER "gravity: 0\nbodies:\n" BLOCK ", position: [0.3, 0.15, 0]}\n"
                     "  bat: {shape: {box: [0.5, 0.04, 0.15]}, mass: 1, inertia: 0.02}\n"
                     "joints: {grip: {kind: hinge, between: [world, bat], at: [[0, 0, 0], [-0.25, "
                     "0, 0]], axis: [0, 0, 1], rate: 5}}");
    const double moment = 0.02 + 0.25 * 0.25;
    Scene *scene = scene_from_text(RUBBER "bodies:\n" BLOCK "}");
    double taken = 0;
    for (int i = 0; i < scene->node_count; i++)
        taken += 1.2 * scene->softs->lattice.shares[i] *
                 vec3_cross(cloud_at(run, "block", "points", 25)[i],
                            cloud_at(run, "block", "velocities", 25)[i])
                     .z;
    assert_below(0.5 * moment * 5, taken);
    assert_near(moment * final_value(run, "grip.rate") + taken, moment * 5, 0.002 * moment * 5);
    close_ledger(run, 0.01 * peak_kinetic_energy(run));
    scene_free(scene);
}

// The upper arm of a C sags onto the lower. With no contact it would hang far through it.
static void a_body_meets_itself(void **state) {
    (void)state;
    for (int collides = 0; collides < 2; collides++) {
        Recording *run =
            simulate_text(0.4,
                          "materials: {m: {kind: elastic, young: 2.0e+4, damping: 0.01}}\ncontact: "
                          "{collide: %s}\n"
                          "bodies: {c: {kind: soft, material: m, nodes: 130, density: 1000, "
                          "pinned: {max: [1, 1, 0.021]},\n"
                          "  shape: [{box: [0.2, 0.04, 0.04]}, {box: [0.2, 0.04, 0.04], position: "
                          "[0, 0, 0.08]},\n"
                          "          {box: [0.04, 0.04, 0.12], position: [-0.08, 0, 0.04]}]}}\n"
                          "markers: {tip: {body: c, at: [0.1, 0, 0.06]}}",
                          collides ? "true" : "false");
        double lowest = 0.06 - farthest_from(run, "tip.z", 0.06, 0);
        assert_true(collides ? lowest > 0.015 : lowest < -0.02);
        recording_free(run);
    }
}

static void inverted_cells_recover(void **state) {
    (void)state;
    for (int k = 0; k < 2; k++) {
        Text text = {0};
        text_add(&text,
                 "gravity: 0\ncontact: {collide: false}\nmaterials: {m: %s}\nbodies: {a: {kind: "
                 "soft, material: m, shape: {box: 0.2}, nodes: 27}}",
                 k ? "{kind: network}"
                   : "{kind: elastic, young: 2.0e+4, poisson: 0.45, damping: 0.005}");
        Scene *scene = scene_from_text(text.chars);
        Simulation *simulation = simulation_create(scene, 0);
        Context context = {0};
        assert_true(model_evaluate(&context, NULL, simulation->model));
        simulation_reset(simulation, 0);
        Vec3 *nodes = simulation->state.nodes.positions.values;
        for (int i = 0; i < 27; i++)
            nodes[i].z *= -0.7;
        assert_true(simulation_advance(&context, simulation, 1));
        const Lattice *lattice = &scene->softs->lattice;
        double volume = 0;
        for (int c = 0; c < lattice->cell_count; c++) {
            double own =
                vec3_dot(face_area(nodes, lattice->cells[c]),
                         vec3_sub(nodes[lattice->cells[c][3]], nodes[lattice->cells[c][0]])) /
                6;
            assert_below(0, own);
            volume += own;
        }
        assert_near(volume, 0.008, 1e-4);
        simulation_free(simulation);
        scene_free(scene);
    }
}

static void bodies_that_start_overlapping_are_parted_and_not_thrown(void **state) {
    (void)state;
    Recording *run = simulate_text(0.2, RUBBER ON_A_FLOOR BLOCK
                                   "}\n"
                                   "  twin: {kind: soft, material: m, shape: {box: 0.1}, nodes: "
                                   "64, density: 300, position: [0.01, 0, 0.07]}");
    assert_near(lowest_point(run, "block", 0), 0, 1e-3);
    assert_near(lowest_point(run, "twin", 0), 0.1, 2e-3);
    assert_below(peak_kinetic_energy(run), 0.01);
    recording_free(run);
}

static void a_sheet_of_points_hangs_from_springs(void **state) {
    (void)state;
    Vec3 points[36];
    write_points("sheet.npy", points, grid_points(6, 6, 1, 0.02, points));
    Recording *run = simulate_text(
        1, "materials: {m: {kind: springs, stiffness: 50, damping: 0.05}}\n" ON_A_FLOOR
           "  sheet: {kind: soft, material: m, mass: 0.05, shape: {points: sheet.npy, radius: "
           "0.002}, position: [0, 0, 0.05]}");
    assert_near(lowest_point(run, "sheet", last_row(run)), 0.002, 5e-5);
    recording_free(run);
}

static void threads_do_not_change_a_large_bodys_motion(void **state) {
    (void)state;
    Scene *scene = scene_from_text(
        RUBBER ON_A_FLOOR
        "  a: {kind: soft, material: m, shape: {box: [1, 0.2, 0.2]}, nodes: 6000, density: 1000,"
        " position: [0, 0, 0.1], spin: [0, 1, 0]}");
    Recording *runs[2];
    for (int k = 0; k < 2; k++)
        runs[k] = simulate_scene(&(Context){.threads = 1 + 2 * k}, scene,
                                 &(SimulateOptions){.duration = 0.002, .rate = 500});
    assert_true(scene->softs->elements.count > 20000);
    assert_memory_equal(cloud_at(runs[0], "a", "points", 1), cloud_at(runs[1], "a", "points", 1),
                        (size_t)scene->node_count * sizeof(Vec3));
    recording_free(runs[0]);
    recording_free(runs[1]);
    scene_free(scene);
}

// With the short step, its own forces are found as often as its contacts.
static void held_forces_follow_a_run_of_short_steps(void **state) {
    (void)state;
    Recording *runs[2];
    for (int k = 0; k < 2; k++)
        runs[k] = simulate_text(
            0.3,
            "%smaterials: {m: {kind: elastic, young: 2.0e+4, damping: 0.001}}\n" ON_A_FLOOR
            "  a: {kind: soft, material: m, shape: {box: 0.2}, nodes: 125, mass: 1,\n"
            "      position: [0, 0, 0.15], velocity: [0.5, 0, 0]}",
            k ? "step: 0.0001\n" : "");
    assert_near(final_value(runs[0], "a.x"), final_value(runs[1], "a.x"), 2e-3);
    assert_near(final_value(runs[0], "a.z"), final_value(runs[1], "a.z"), 2e-3);
    close_ledger(runs[0], 0.02); // of 0.6 J
    close_ledger(runs[1], 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unstressed_body_falls_without_turning_or_strain),
        cmocka_unit_test(held_forces_follow_a_run_of_short_steps),
        cmocka_unit_test(a_column_rests_on_the_floor_at_its_true_height),
        cmocka_unit_test(friction_holds_a_block_on_a_slope_and_stops_a_sliding_one),
        cmocka_unit_test(a_cantilever_sags_and_rings_as_a_beam_does_without_locking),
        cmocka_unit_test(pushes_on_nodes_and_on_the_body_add_up),
        cmocka_unit_test(small_rigid_bodies_rest_on_a_soft_one),
        cmocka_unit_test(a_hinged_bat_and_a_soft_body_push_each_other),
        cmocka_unit_test(a_body_meets_itself),
        cmocka_unit_test(inverted_cells_recover),
        cmocka_unit_test(bodies_that_start_overlapping_are_parted_and_not_thrown),
        cmocka_unit_test(a_sheet_of_points_hangs_from_springs),
        cmocka_unit_test(threads_do_not_change_a_large_bodys_motion),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
