// Forces are the derivatives of energies, and every way of differentiating a run agrees with finite
// differences.
#include "fit/soft_start.h"
#include "format/scene/scene_file.h"
#include "math/dense.h"
#include "support/check.h"
#include "support/gradients.h"
#include "support/soft.h"
#include "support/window_bench.h"

#define ELASTIC "{kind: elastic, young: {fit: 2.0e+4}, poisson: {fit: 0.35}, damping: {fit: 0.002}}"
#define SPRINGS "{kind: springs, stiffness: {fit: 500}, damping: {fit: 0.3}}"

static const char *const MATERIALS[] = {"{kind: network}", ELASTIC, SPRINGS};

enum { NODES = 27 };

// The force's slope along the velocities, taken along them again: by push, by pull, and by
// differences.
static void check_stiffness(const Tissue *tissue, const Vec3 *positions, Vec3 *velocities) {
    Vec3 moved[NODES];
    Quad forces[NODES];
    Pack3 along[NODES], none[NODES] = {0}, pushed[NODES];
    double by_difference = 0, by_push = 0, by_pull = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (int i = 0; i < NODES; i++)
            moved[i] = vec3_add_scaled(positions[i], sign * 1e-8, velocities[i]);
        tissue_force(tissue, (NodeMotion){moved, velocities}, 1, forces);
        for (int i = 0; i < NODES; i++)
            by_difference += sign * vec3_dot(quad_vector(forces[i]), velocities[i]) / 2e-8;
    }
    for (int i = 0; i < NODES; i++)
        along[i] = pack3_of(moved[i] = velocities[i]);
    tissue_push(tissue, (NodeMotion){positions, velocities},
                &(FieldTangents){along, none, {(double[PACK]){0}, PACK}, pushed});
    tissue_pull(tissue, (NodeMotion){positions, velocities}, moved, NULL);
    for (int i = 0; i < NODES; i++) {
        by_push += pack3_dot(pushed[i], along[i])[0];
        by_pull += vec3_dot(quad_vector(tissue->scratch->sums[0][i]), velocities[i]);
    }
    assert_near(by_push, by_difference, 1e-6 * fabs(by_difference));
    assert_near(by_pull, by_difference, 1e-6 * fabs(by_difference));
}

// Deformed so far that some cells are inverted, and then shrunk as well.
static void a_force_is_the_slope_of_the_energy_and_damping_only_takes(void **state) {
    (void)state;
    for (int m = 0; m < 6; m++) {
        double scale = m < 3 ? 1 : 0.3;
        Text text = {0};
        text_add(&text,
                 "materials: {m: %s}\nbodies: {a: {kind: soft, material: m, shape: {box: 0.1}, "
                 "nodes: 27}}",
                 MATERIALS[m % 3]);
        Scene *scene = scene_from_text(text.chars);
        randomize_materials(scene, 3);
        Model *model = model_create(scene);
        assert_true(model_evaluate(&(Context){0}, NULL, model));
        Random random = {11};
        Vec3 positions[NODES] = {0}, velocities[NODES] = {0}, still[NODES] = {0};
        for (int k = 0; k < 3 * NODES; k++) {
            AXIS(positions[k / 3], k % 3) =
                scale *
                (AXIS(scene->softs->lattice.nodes[k / 3], k % 3) + 0.02 * random_normal(&random));
            AXIS(velocities[k / 3], k % 3) = random_normal(&random);
        }
        Quad elastic[NODES], all[NODES], quick[NODES];
        tissue_quick_force(model->tissues, (NodeMotion){positions, velocities}, 1, quick);
        tissue_force(model->tissues, (NodeMotion){positions, still}, 1, elastic);
        tissue_force(model->tissues, (NodeMotion){positions, velocities}, 1, all);
        double power = 0;
        for (int k = 0; k < 3 * NODES; k++) {
            double *place = &AXIS(positions[k / 3], k % 3), at = *place, energies[2];
            for (int side = 0; side < 2; side++) {
                *place = at + (side ? 1e-7 : -1e-7);
                energies[side] = tissue_energy(model->tissues, (NodeMotion){positions, still});
            }
            *place = at;
            assert_near(elastic[k / 3][k % 3], (energies[0] - energies[1]) / 2e-7, 1e-5);
            assert_near(quick[k / 3][k % 3], all[k / 3][k % 3],
                        1e-3 + 1e-5 * fabs(all[k / 3][k % 3]));
            power += (all[k / 3][k % 3] - elastic[k / 3][k % 3]) * AXIS(velocities[k / 3], k % 3);
        }
        assert_below(power, -0.01);
        check_stiffness(model->tissues, positions, velocities);
        model_free(model);
        scene_free(scene);
    }
}

static void a_thrown_body_moves_by_its_velocity(void **state) {
    (void)state;
    Probe *probe = probe_create("materials: {m: " ELASTIC "}\n"
                                "bodies: {a: {kind: soft, material: m, shape: {box: 0.1}, nodes: "
                                "27, velocity: [1, 0, 2], spin: [3, 2, 1]}}",
                                1, 10, NAMES("a.velocity"), NAMES("a.x", "a.y", "a.z"));
    for (size_t column = 0; column < 3; column++) {
        probe_end(probe, column);
        for (size_t k = 0; k < 3; k++)
            assert_near(probe->gradient[k], k == column, 1e-9);
    }
    probe_free(probe);
}

// A soft body falls on the floor, with a second and a rigid ball landing on it.
static const char *heap(Text *text, const char *material, const char *route) {
    text_add(text,
             "gravity: {fit: 9.81}\ncontact: {friction: {fit: 0.4}, restitution: {fit: "
             "0.3}}\nmaterials: {m: %s}\n" ON_A_FLOOR
             "  a: {kind: soft, material: m, shape: {box: 0.1}, nodes: 27, mass: {fit: 0.4}, "
             "stiffness: {fit: 1.2}, route: %s,\n"
             "      position: [0, 0, 0.06], orientation: [1, 0.03, 0.05, 0], velocity: {fit: [0.3, "
             "0.1, -0.5]}, spin: [0, 1, 2],\n"
             "      loads: [{at: [0.05, 0, 0], mass: {fit: 0.02}}]}\n"
             "  b: {kind: soft, material: m, shape: {box: 0.08}, nodes: 27, mass: 0.2, position: "
             "[0.03, 0.013, 0.175],\n"
             "      orientation: [1, 0.2, 0.1, 0.3], velocity: [0, 0, -1]}\n"
             "  ball: {shape: {sphere: {fit: 0.02}}, mass: {fit: 0.05}, position: [-0.035, -0.02, "
             "0.14], velocity: [0, 0, -1]}\n"
             "markers: {tip: {body: a, at: {fit: [0.05, 0.04, 0.055]}}}\n",
             material, route);
    return text->chars;
}

// Rows of positions, all zero, that a run can be compared with.
static Recording *blank_rows(const Scene *scene) {
    enum { ROWS = 4 };
    static size_t rows[ROWS] = {0, 1, 2, 3};
    Recording *recording = recording_create(ROWS, 1);
    recording->trajectories[0] = (Trajectory){"0", rows, ROWS};
    for (int row = 0; row < ROWS; row++)
        recording->time[row] = 0.02 * row;
    for (const char *const *name = NAMES("tip.z", "ball.x", "a.wy", "a.y"); *name; name++)
        memset(recording_add_column(recording, *name), 0, ROWS * sizeof(double));
    int count = scene->bodies[2].point_count;
    memset(recording_add_cloud(recording, "b", "points", count), 0,
           ROWS * (size_t)count * sizeof(Vec3));
    return recording;
}

static void bench_create(Bench *bench, const char *material, const char *route, bool is_single) {
    Text text = {0};
    heap(&text, material, route);
    text_add(&text, "recording: {start: scene}\n");
    *bench = (Bench){.scene = scene_from_text(text.chars)};
    randomize_materials(bench->scene, 1);
    bench->recording = blank_rows(bench->scene);
    bench_open(bench);
    bench->window.pinned = true;
    for (int k = 0; !is_single && k < bench->scene->soft_count;
         k++) // rounding would drown differences
        bench->estimate.crew.workers->simulation->model->tissues[k].fields->singles = NULL;
    for (int k = 0; k < 4 * bench->data.signals.count; k++)
        bench->data.noise[k / 4][k % 4] = 0.1;
}

static void tangents_agree_with_differences(void **state) {
    (void)state;
    for (int k = 0; k < 4; k++) {
        Bench bench;
        bench_create(&bench, MATERIALS[k < 3 ? k : 1], k < 3 ? "explicit" : "implicit", false);
        cost_of(&bench, true);
        for (int i = 0; i < bench.unknowns.count; i++) {
            double scale = unknown_scale(&bench.unknowns.items[i], bench.unknowns.coordinates[i]);
            double slope = 2 * scale * bench.window.gradient[bench.estimate.freedom_count + i];
            double expected = scale * cost_difference(&bench, &bench.unknowns.coordinates[i],
                                                      (k < 3 ? 1e-7 : 1e-5) * scale);
            assert_near(slope, expected, (k < 3 ? 1e-4 : 1e-2) * (fabs(expected) + 0.1));
        }
        bench_free(&bench);
    }
}

static void the_gradient_by_weights_agrees_with_differences(void **state) {
    (void)state;
    Bench bench;
    bench_create(&bench, MATERIALS[0], "explicit", false);
    double *gradient = ARENA_NEW(&bench.arena, double, bench.scene->weight_count), largest = 0;
    assert_true(
        window_gradient(bench.estimate.crew.workers, &bench.estimate, &bench.window, gradient));
    for (int k = 14; k < bench.scene->weight_count; k += 53) {
        assert_near(gradient[k], cost_difference(&bench, &bench.unknowns.weights[k], 1e-6),
                    1e-5 + 1e-4 * fabs(gradient[k]));
        largest = larger(largest, fabs(gradient[k]));
    }
    assert_below(1e-2, largest);
    for (int i = 0; i < bench.unknowns.count; i++) {
        int weight = bench.scene->numbers[bench.unknowns.items[i].number].weight;
        if (weight)
            assert_near(gradient[weight],
                        cost_difference(&bench, &bench.unknowns.coordinates[i], 1e-6),
                        1e-5 + 1e-4 * fabs(gradient[weight]));
    }
    bench_free(&bench);
}

// The other tests hold the double precision to differences.
static void single_precision_gives_the_same_gradient_and_pace(void **state) {
    (void)state;
    Bench benches[2];
    double *gradients[2];
    const Tissue *tissues[2];
    for (int k = 0; k < 2; k++) {
        Bench *bench = &benches[k];
        bench_create(bench, MATERIALS[0], "explicit", k);
        gradients[k] = ARENA_NEW(&bench->arena, double, bench->scene->weight_count);
        tissues[k] = bench->estimate.crew.workers->simulation->model->tissues;
        assert_true(window_gradient(bench->estimate.crew.workers, &bench->estimate, &bench->window,
                                    gradients[k]));
    }
    int count = benches->scene->weight_count;
    double size = sqrt(dense_dot(gradients[0], gradients[0], count) / count);
    assert_true(tissues[1]->fields->singles && size > 1e-3);
    for (int k = 0; k < count; k++)
        assert_near(gradients[1][k], gradients[0][k], 1e-3 * (size + fabs(gradients[0][k])));
    assert_near(tissues[1]->frequency / tissues[0]->frequency, 1, 1e-4);
    assert_near(tissues[1]->decay / tissues[0]->decay, 1, 1e-4);
    bench_free(&benches[0]);
    bench_free(&benches[1]);
}

static void adjoints_agree_with_differences(void **state) {
    (void)state;
    const char *const *const varied[] = {
        NAMES("materials.m.young", "materials.m.poisson", "materials.m.damping", "a.spin",
              "a.force", "contact.friction", "bodies.a.mass", "ball.position"),
        NAMES("materials.m.stiffness", "materials.m.damping", "b.orientation",
              "bodies.a.loads.0.mass")};
    for (int k = 0; k < 3; k++) {
        Text text = {0};
        Probe *probe =
            probe_create(heap(&text, MATERIALS[1 + k % 2], k < 2 ? "explicit" : "implicit"), 0.06,
                         20, varied[k % 2], NAMES("tip.z", "b.x", "ball.vz", "a.qy"));
        for (size_t cell = 0; cell < probe->rows * probe->columns; cell++)
            probe->adjoints[cell] = 1;
        probe_pull(probe);
        for (size_t i = 0; i < probe->size; i++) {
            double scale = probe->values[i] != 0 ? fabs(probe->values[i]) : 1;
            double expected = scale * probe_difference(probe, i, (k < 2 ? 1e-7 : 1e-5) * scale);
            assert_near(scale * probe->gradient[i], expected,
                        (k < 2 ? 1e-4 : 1e-2) * (fabs(expected) + 0.01));
        }
        probe_free(probe);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_force_is_the_slope_of_the_energy_and_damping_only_takes),
        cmocka_unit_test(a_thrown_body_moves_by_its_velocity),
        cmocka_unit_test(tangents_agree_with_differences),
        cmocka_unit_test(the_gradient_by_weights_agrees_with_differences),
        cmocka_unit_test(single_precision_gives_the_same_gradient_and_pace),
        cmocka_unit_test(adjoints_agree_with_differences),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
