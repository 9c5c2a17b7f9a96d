// Both ways of differentiating a run with latent bodies agree with finite differences.
#include "fit/soft_start.h"
#include "fit/start_state.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/latent.h"
#include "support/window_bench.h"

#define FITTED "gravity: {fit: 9.81}\ncontact: {friction: {fit: 0.4}, restitution: {fit: 0.3}}\n"
#define TIP "markers: {tip: {body: a, at: {fit: [0.01, 0.04, -0.3]}}}\n"

// A flap is spun into the end of its range; a held one is struck; a bar and a flap meet the floor;
// and a hinged flap, with a weight and a spring on it, reaches its limit.
static const char *const SCENES[] = {
    FITTED "bodies: {a: {" FLAP ", modes: 3, pose: open.npy, mass: {fit: 2}, damping: {fit: 0.5}, "
           "spin: [2, 1, 12]}}\nforces: {losses: {kind: dissipation, of: [a]}}\n" TIP,
    FITTED
    "parameters: {height: {fit: 0.01}}\n"
    "bodies: {a: {" FLAP ", modes: 2, mass: {fit: 2}},\n"
    "  ball: {shape: {sphere: 0.03}, mass: {fit: 0.2}, position: [-0.05, 0.03, -0.3], "
    "velocity: [1, 0.2, 0]}}\n"
    "joints: {hold: {kind: weld, between: [world, a], at: [[0, 0, height], [0, 0, 0]]}}\n" TIP,
    FITTED
    "materials: {m: {kind: elastic, young: {fit: 2.0e+4}, poisson: {fit: 0.3}, damping: "
    "{fit: 0.002}}}\n" ON_A_FLOOR "  a: {" BAR
    ", modes: 2, material: m, nodes: 20, mass: {fit: 2}, position: [0, 0, 0.07],\n"
    "    orientation: [1, 0.03, 0.03, 0], velocity: [0.3, 0.1, -0.5], spin: [0, 1, 2]}\n" TIP,
    FITTED ON_A_FLOOR "  a: {" FLAP ", modes: 2, pose: open.npy, mass: {fit: 2}, position: [0, 0, "
                      "0.24],\n    orientation: [1, 0.03, 0, 0], velocity: [0.3, 0.1, -1]}\n" TIP,
    FITTED "bodies: {a: {" FLAP ", modes: 2, mass: {fit: 2}},\n"
           "  bob: {shape: {sphere: 0.03}, mass: {fit: 0.2}, position: [0.21, 0.1, -0.4], "
           "velocity: [0, 1, -1]}}\n"
           "joints:\n  pivot: {kind: hinge, between: [world, a], at: [[0, 0, 0.1], [0, 0, 0.1]], "
           "axis: [1, 1, 0],\n    rate: {fit: 2}, damping: {fit: 0.02}, friction: {fit: 0.01}, "
           "limits: [-1, {fit: 0.07}]}\n"
           "  cord: {kind: rod, between: [a, bob], at: [[0, 0.1, -0.4], [0, 0, 0.01]], length: "
           "{fit: 0.2}}\n"
           "forces:\n  closer: {kind: spring, between: [a, world], at: [[0, 0, -0.3], [1, 0, 0]], "
           "stiffness: {fit: 3}, damping: 0.1}\n  air: {kind: drag, of: [a], quadratic: {fit: "
           "0.5}}\n" TIP};

enum { SCENE_COUNT = sizeof SCENES / sizeof *SCENES, ROWS = 4 };

static void adjoints_agree_with_differences(void **state) {
    (void)state;
    const char *const *const varied[SCENE_COUNT] = {
        NAMES("a.spin", "a.orientation", "a.force", "bodies.a.mass", "bodies.a.damping",
              "markers.tip.at.0"),
        NAMES("height", "gravity", "ball.velocity", "bodies.a.mass", "contact.friction"),
        NAMES("materials.m.young", "materials.m.damping", "a.velocity", "bodies.a.mass"),
        NAMES("a.position", "a.spin", "contact.friction", "contact.restitution", "gravity"),
        NAMES("pivot.rate", "pivot.torque", "joints.pivot.damping", "joints.cord.length",
              "forces.closer.stiffness", "bodies.bob.mass", "bob.position")};
    for (int k = 0; k < SCENE_COUNT; k++) {
        Probe *probe = probe_create(SCENES[k], k ? 0.06 : 0.4, k ? 50 : 5, varied[k],
                                    NAMES("tip.z", "tip.vx", "tip.y", "a.qy", "a.wx"));
        for (size_t cell = 0; cell < probe->rows * probe->columns; cell++)
            probe->adjoints[cell] = 1;
        probe_pull(probe);
        for (size_t i = 0; i < probe->size; i++) {
            double scale = probe->values[i] != 0 ? fabs(probe->values[i]) : 1;
            double expected = scale * probe_difference(probe, i, 1e-6 * scale);
            assert_near(scale * probe->gradient[i], expected, 1e-3 * (fabs(expected) + 0.01));
        }
        probe_free(probe);
    }
}

// Its rows are all zero. The window starts as written, but with every freedom.
static void bench_create(Bench *bench, const char *text) {
    static size_t rows[ROWS] = {0, 1, 2, 3};

    *bench = (Bench){.scene = scene_from_text(text), .recording = recording_create(ROWS, 1)};
    randomize_materials(bench->scene, 1);
    bench->recording->trajectories[0] = (Trajectory){"0", rows, ROWS};
    for (int row = 0; row < ROWS; row++)
        bench->recording->time[row] = 0.02 * row;
    int count = bench->scene->bodies[bench->scene->softs->body].point_count;
    for (const char *const *ending = NAMES("points", "velocities"); *ending; ending++)
        memset(recording_add_cloud(bench->recording, "a", *ending, count), 0,
               ROWS * (size_t)count * sizeof(Vec3));
    memset(recording_add_column(bench->recording, "tip.z"), 0, ROWS * sizeof(double));
    bench_open(bench);
    bench->window.pinned = true;
    guess_start(bench->estimate.crew.workers, &bench->estimate, &bench->window);
    bench->window.pinned = false;
    bench->estimate.crew.workers->simulation->model->tissues->fields->singles = NULL;
    for (int k = 0; k < 4 * bench->data.signals.count; k++)
        bench->data.noise[k / 4][k % 4] = 1;
}

static void tangents_agree_with_differences(void **state) {
    (void)state;
    for (int k = 0; k < SCENE_COUNT; k++) {
        Bench bench;
        bench_create(&bench, SCENES[k]);
        cost_of(&bench, true);
        int freedoms = bench.estimate.freedom_count;
        assert_true(freedoms >= 16);
        for (int i = 0; i < estimate_width(&bench.estimate); i++) {
            double *number =
                i < freedoms ? &bench.window.offset[i] : &bench.unknowns.coordinates[i - freedoms];
            double scale =
                i < freedoms ? 0.1 : unknown_scale(&bench.unknowns.items[i - freedoms], *number);
            double expected = scale * cost_difference(&bench, number, 1e-6 * scale);
            assert_near(2 * scale * bench.window.gradient[i], expected,
                        1e-3 * (fabs(expected) + 0.01));
        }
        bench_free(&bench);
    }
}

static void a_learned_material_has_its_gradient_through_checkpoints(void **state) {
    (void)state;
    Bench bench;
    bench_create(&bench, "materials: {m: {kind: network}}\n" ON_A_FLOOR "  a: {" BAR
                         ", modes: 2, material: m, nodes: 20, position: [0, 0, 0.07],\n"
                         "    orientation: [1, 0.03, 0.03, 0], velocity: [0.3, 0.1, -0.5]}\n" TIP);
    double *gradient = ARENA_NEW(&bench.arena, double, bench.scene->weight_count), largest = 0;
    assert_true(
        window_gradient(bench.estimate.crew.workers, &bench.estimate, &bench.window, gradient));
    for (int k = 14; k < bench.scene->weight_count; k += 97) {
        assert_near(gradient[k], cost_difference(&bench, &bench.unknowns.weights[k], 1e-6),
                    1e-5 + 1e-3 * fabs(gradient[k]));
        largest = larger(largest, fabs(gradient[k]));
    }
    assert_below(1e-3, largest);
    bench_free(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adjoints_agree_with_differences),
        cmocka_unit_test(tangents_agree_with_differences),
        cmocka_unit_test(a_learned_material_has_its_gradient_through_checkpoints),
    };
    return cmocka_run_group_tests(tests, write_latent_objects, leave_temporary_folder);
}
