// Soft bodies against what is very light, thin, flat or deep, and crushed far past their strength.
#include "format/scene/scene_file.h"
#include "step/simulation.h"
#include "support/check.h"
#include "support/soft.h"

#define GEL "materials: {m: {kind: elastic, young: 5.0e+4, poisson: 0.3, damping: 0.003}}\n"
#define CUBE "{kind: soft, material: m, shape: {box: 0.1}, nodes: 64, mass: 1"

// Against a wall at rest, nothing leaves faster than it came.
static void a_light_plate_is_not_fired_off(void **state) {
    (void)state;
    Recording *run = simulate_text(0.04, "gravity: 0\n" GEL "bodies:\n  a: " CUBE "}\n"
                                         "  plate: {shape: {box: [0.12, 0.12, 0.02]}, mass: 0.001, "
                                         "position: [0, 0, 0.08], velocity: [0, 0, -1]}");
    assert_below(-0.1, final_value(run, "plate.vz"));
    assert_below(final_value(run, "plate.vz"), 1);
    close_ledger(run, 0.02 * 0.0005);
}

static void a_thin_wall_stops_a_fast_body(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        double speed = pow(3, k);
        Recording *run =
            simulate_text(0.1,
                          "gravity: 0\n" GEL "bodies:\n"
                          "  wall: {shape: {box: [1, 1, 0.001]}, fixed: true}\n"
                          "  a: " CUBE ", position: [0, 0, 0.08], velocity: [0, 0, %g]}",
                          -speed);
        assert_below(0, final_value(run, "a.vz"));
        assert_below(0, lowest_point(run, "a", run->row_count - 1));
        assert_below(energy_gain(run), 0.01 * speed * speed / 2);
        recording_free(run);
    }
}

static void the_ledger_closes_when_flat_faces_meet(void **state) {
    (void)state;
    for (int k = 0; k < 6; k++) {
        double speed = 1 << k / 2;
        Recording *run =
            simulate_text(0.05,
                          "gravity: 0\n" GEL "bodies:\n  a: " CUBE
                          ", position: [-0.07, %g, 0], velocity: [%g, 0, 0]}\n"
                          "  b: " CUBE ", position: [0.07, 0, 0], velocity: [%g, 0, 0]}",
                          0.003 * (k % 2), speed, -speed);
        assert_below(final_value(run, "a.vx"), 0);
        close_ledger(run, 0.01 * speed * speed);
    }
}

static void buried_bodies_are_brought_out(void **state) {
    (void)state;
    static const char *const GUESTS[] = {
        CUBE ", position: [0, 0, 0.098]}",
        "{kind: soft, material: m, shape: {sphere: 0.01}, nodes: 30, position: [0, 0, 0.05]}",
        "{shape: {sphere: 0.005}, mass: 0.01, position: [0, 0, 0.05]}"};
    static const double HEIGHTS[] = {0.15, 0.11, 0.105};
    for (int k = 0; k < 3; k++) {
        Recording *run = simulate_text(
            0.01, GEL ON_A_FLOOR "  a: " CUBE ", position: [0, 0, 0.05]}\n  b: %s", GUESTS[k]);
        assert_near(value_at(run, "b.z", 0), HEIGHTS[k], 2e-3);
        assert_below(peak_kinetic_energy(run), 0.01);
        recording_free(run);
    }
}

static void a_body_shrunk_to_a_speck_swells_back(void **state) {
    (void)state;
    Scene *scene =
        scene_from_text("gravity: 0\ncontact: {collide: false}\n" GEL "bodies: {a: " CUBE "}}");
    Simulation *simulation = simulation_create(scene, 0);
    Context context = {0};
    assert_true(model_evaluate(&context, NULL, simulation->model));
    simulation_reset(simulation, 0);
    Vec3 *nodes = simulation->state.nodes.positions.values;
    for (int i = 0; i < scene->node_count; i++)
        nodes[i] = vec3_scale(0.02, nodes[i]);
    assert_true(simulation_advance(&context, simulation, 1));
    for (int i = 0; i < scene->node_count; i++)
        assert_near(vec3_length(nodes[i]), vec3_length(scene->softs->lattice.nodes[i]), 1e-4);
    simulation_free(simulation);
    scene_free(scene);
}

static void a_body_too_weak_to_stand_stays_above_the_floor(void **state) {
    (void)state;
    Recording *run = simulate_text(
        0.5, "materials: {m: {kind: elastic, young: 100, damping: 0.003}}\n" ON_A_FLOOR "  a: " CUBE
             ", position: [0, 0, 0.3], orientation: [0.9, 0.3, 0.3, 0.1]}");
    for (size_t row = 0; row < run->row_count; row++)
        assert_below(-0.003, lowest_point(run, "a", row));
    recording_free(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_light_plate_is_not_fired_off),
        cmocka_unit_test(a_thin_wall_stops_a_fast_body),
        cmocka_unit_test(the_ledger_closes_when_flat_faces_meet),
        cmocka_unit_test(buried_bodies_are_brought_out),
        cmocka_unit_test(a_body_shrunk_to_a_speck_swells_back),
        cmocka_unit_test(a_body_too_weak_to_stand_stays_above_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
