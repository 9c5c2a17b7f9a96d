// Latent bodies with real decoders, as a user runs them.
#include "format/poses/poses_file.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/shell.h"
#include "support/soft.h"

static void a_builtin_body_lands_and_is_predicted(void **state) {
    (void)state;
    write_grid_mesh("ring.obj", on_torus, 16, 6);
    write_text("ring.yaml",
               ON_A_FLOOR "  ring: {kind: latent, shape: {mesh: ring.obj}, kinematics: "
                          "builtin, modes: 2,\n    position: [0, 0, 0.08], spin: [1, 0, 0]}");
    json_t *shown = shell_json(0, "visviva show ring.yaml");
    assert_near(json_number_at(shown, "bodies/ring/modes"), 2, 0);
    assert_near(json_number_at(shown, "bodies/ring/points"), 17 * 7, 0);
    json_decref(shown);
    shell_succeed("visviva simulate ring.yaml --duration 0.15 --energy -o run.npz && "
                  "visviva predict ring.yaml run.npz --observe 0.02 -o ahead.npz");
    json_t *score = shell_json(0, "visviva score ahead.npz run.npz");
    assert_below(json_number_at(score, "errors/ring/position"), 2e-4);
    json_decref(score);
    shell_expect(2, "modes",
                 "sed 's/modes: 2/modes: 31/' ring.yaml > many.yaml && visviva show many.yaml");
}

// A unit cube has the moment 5/18 if it is hollow, and 1/6 if it is solid.
static void a_torque_spins_it_up(void **state) {
    (void)state;
    write_text("cube.obj",
               "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n"
               "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    write_text("twist.csv", "t,a.tz\n0,0.1\n");
    for (int solid = 0; solid < 2; solid++) {
        Text text = {0};
        text_add(&text,
                 "gravity: 0\nmaterials: {m: {kind: elastic, young: 1.0e+4, damping: 0.003}}\n"
                 "bodies: {a: {kind: latent, shape: {mesh: cube.obj}, kinematics: builtin, "
                 "modes: 1, material: m, nodes: 1000, solid: %s}}",
                 solid ? "true" : "false");
        write_text("cube.yaml", text.chars);
        json_t *run = shell_json(
            0, "visviva simulate cube.yaml --inputs twist.csv --duration 0.5 --energy -o spun.npz");
        double moment = solid ? 1. / 6 : 5. / 18, work = 0.05 * 0.05 / (2 * moment);
        assert_near(json_number_at(run, "ranges/energy.work/max"), work, 0.03 * work);
        assert_near(json_number_at(run, "ranges/energy.kinetic/max"), work, 0.03 * work);
        json_decref(run);
    }
}

#define BEAM                                                                                       \
    "materials: {m: {kind: elastic, young: 3.0e+5, poisson: 0.4, damping: 0.001}}\n"               \
    "markers: {tip: {body: a, at: [0.09, 0, 0]}}\nbodies: {a: {density: 1000, material: m, "

// The soft body's boundary, with all its nodes, as beam.npz and beam.obj.
static void write_beam(const Lattice *lattice, const Recording *run) {
    Text mesh = {0};
    for (const Vec3 *at = lattice->nodes; at < lattice->nodes + lattice->node_count; at++)
        text_add(&mesh, "v %.9g %.9g %.9g\n", at->x, at->y, at->z);
    for (int f = 0; f < lattice->face_count; f++)
        text_add(&mesh, "f %d %d %d\n", lattice->faces[f][0] + 1, lattice->faces[f][1] + 1,
                 lattice->faces[f][2] + 1);
    write_text("beam.obj", mesh.chars);
    assert_true(
        poses_write(&(Context){0}, "beam.npz",
                    &(Poses){"beam", (Vec3 *)cloud_at(run, "a", "points", 0), lattice->faces,
                             (int)run->row_count, lattice->node_count, lattice->face_count}));
}

static void a_copy_with_spare_modes_rings_as_the_solid_does(void **state) {
    (void)state;
    Scene *full = scene_from_text(BEAM "kind: soft, shape: {box: [0.18, 0.04, 0.04]}, nodes: 81, "
                                       "pinned: {max: [-0.09, 1, 1]}}}");
    Recording *wanted = simulate_soft(full, 0.6, 100, NULL);
    write_beam(&full->softs->lattice, wanted);
    shell_succeed("visviva kinematics train beam.npz --modes 3 --time-limit 20 -o model.npz");
    Scene *copy = scene_from_text(
        BEAM "kind: latent, shape: {mesh: beam.obj}, kinematics: model.npz, solid: true}}\n"
             "joints: {hold: {kind: weld, between: [world, a]}}");
    assert_int_equal(copy->softs->lattice.node_count, full->softs->lattice.node_count);
    Recording *run = simulate_soft(copy, 0.6, 100, NULL);
    // A frequency that is off by 2% shifts the last swing by a third of a radian.
    for (size_t row = 0; row < run->row_count; row++)
        assert_near(values_of(run, "tip.z")[row], values_of(wanted, "tip.z")[row],
                    0.16 * farthest_from(wanted, "tip.z", 0, 0));
    recording_free(run);
    recording_free(wanted);
    scene_free(copy);
    scene_free(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_builtin_body_lands_and_is_predicted),
        cmocka_unit_test(a_torque_spins_it_up),
        cmocka_unit_test(a_copy_with_spare_modes_rings_as_the_solid_does),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
