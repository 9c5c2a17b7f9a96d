// Joints, springs and drag on latent bodies, against closed forms and against rigid bodies.
#include "support/check.h"
#include "support/files.h"
#include "support/latent.h"

// A bar that is all but rigid, and the rigid body with the same mass on its surface.
#define STIFF_BAR "materials: {m: {kind: elastic, young: 1.0e+6, damping: 0.001}}\n"
#define LATENT_BAR BAR ", material: m, nodes: 20"
#define RIGID_BAR "center: [0.1, 0, 0], inertia: [0.003, 0.00616666667, 0.00616666667]"

static const char *const MECHANISMS[] = {
    "}}\njoints: {j: {kind: hinge, between: [world, a], axis: [0, 1, 0], angle: 0.3, rate: 1}}",
    "}}\njoints: {j: {kind: hinge, between: [world, a], axis: [0, 1, 0], damping: 0.02, friction: "
    "0.1}}",
    "}}\njoints: {j: {kind: hinge, between: [world, a], axis: [0, 1, 0], limits: [-1, 0.8]}}",
    "}}\njoints: {j: {kind: slider, between: [world, a], axis: [1, 0, 0.1], damping: 2}}",
    ", spin: [5, 0, 3]}}\njoints: {j: {kind: ball, between: [world, a]}}",
    ", position: [0.3, 0, 0]}}\njoints: {j: {kind: rod, between: [world, a], length: 0.3}}",
    "}, arm: {shape: {sphere: 0.1}, mass: 0.5}}\njoints:\n"
    "  i: {kind: hinge, between: [world, arm], axis: [0, 1, 0], at: [[0, 0, 0], [-0.2, 0, 0]]}\n"
    "  j: {kind: hinge, between: [arm, a], axis: [0, 1, 0], at: [[0.1, 0, 0], [0, 0, 0]]}",
    ", position: [0, 0, 0], spin: [1, 2, 3]}, b: {shape: {box: 0.1}}}\n"
    "joints: {j: {kind: weld, between: [a, b], at: [[0, 0, 0.2], [0, 0, 0]]}}",
    ", velocity: [0, 1, 0]}, b: {kind: particle, position: [0, 0, 0.3]}}\nforces:\n"
    "  s: {kind: spring, between: [a, b], at: [[0.2, 0, 0], [0, 0, 0]], stiffness: 20, damping: "
    "0.5}\n"
    "  d: {kind: drag, of: [a], linear: 0.5, quadratic: 0.3}"};

static void a_stiff_one_moves_as_a_rigid_body_does(void **state) {
    (void)state;
    for (size_t k = 0; k < sizeof MECHANISMS / sizeof *MECHANISMS; k++) {
        Recording *runs[2];
        for (int latent = 0; latent < 2; latent++)
            runs[latent] = simulate_text(
                0.6, STIFF_BAR "bodies: {a: {%s%s\nmarkers: {tip: {body: a, at: [0.2, 0.05, 0]}}",
                latent ? LATENT_BAR : RIGID_BAR, MECHANISMS[k]);
        for (const char *const *column =
                 (const char *const[]){"tip.x", "tip.y", "tip.z", "j.angle", NULL};
             *column && recording_column(runs[0], *column); column++)
            assert_near(final_value(runs[1], *column), final_value(runs[0], *column),
                        **column == 'j' ? 5e-3 : 1e-3);
        double energy = peak_kinetic_energy(runs[0]);
        assert_near(final_value(runs[1], "energy.dissipated"),
                    final_value(runs[0], "energy.dissipated"), 0.01 * energy);
        recording_free(runs[0]);
        close_ledger(runs[1], 0.01 * energy);
    }
}

static void a_weight_on_the_flap_changes_its_period(void **state) {
    (void)state;
    double share = FLAP_LENGTH * FLAP_WIDTH / (FLAP_LENGTH * FLAP_WIDTH + FLAP_BOX_AREA);
    Recording *run = simulate_text(
        4, "bodies: {a: {" FLAP
           "}, bob: {kind: particle, mass: 0.5, velocity: [0.05, 0, 0], position: [0, 0, -0.4]}}\n"
           "joints: {hold: {kind: weld, between: [world, a]},\n"
           "  pin: {kind: ball, between: [a, bob], at: [[0, 0, -0.4], [0, 0, 0]]}}");
    assert_near(period_of(run, "bob.x", 0),
                2 * M_PI * sqrt(FLAP_LENGTH * (share / 3 + 0.5) / (GRAVITY * (share / 2 + 0.5))),
                1e-3);
    assert_below(final_value(run, "energy.dissipated"), 0.01 * peak_kinetic_energy(run));
    recording_free(run);
}

static void a_joint_torque_does_its_work(void **state) {
    (void)state;
    Recording *run = simulate_with_inputs(
        1,
        STIFF_BAR "gravity: 0\nbodies: {a: {" LATENT_BAR "}}\n"
                  "joints: {j: {kind: hinge, between: [world, a], axis: [1, 0, 0]}}",
        "t,j.torque\n0,0.06\n");
    assert_near(final_value(run, "j.angle"), 0.06 / 0.003 / 2, 0.01);
    assert_near(final_value(run, "energy.work"), 0.6, 0.002);
    close_ledger(run, 0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stiff_one_moves_as_a_rigid_body_does),
        cmocka_unit_test(a_weight_on_the_flap_changes_its_period),
        cmocka_unit_test(a_joint_torque_does_its_work),
    };
    return cmocka_run_group_tests(tests, write_latent_objects, leave_temporary_folder);
}
