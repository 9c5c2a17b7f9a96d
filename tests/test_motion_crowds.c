// What must hold in any scene: nothing passes through, and energy is neither gained nor mislaid.
// `test_motion_crowds FIRST COUNT` tries other seeds.
#include <malloc.h>
#include <stdlib.h>

#include "format/scene/scene_file.h"
#include "step/simulation.h"
#include "support/check.h"
#include "support/motion.h"
#include "support/overlap.h"

typedef struct {
    int first, count;
} Seeds;

typedef struct {
    double overlap;         // m, the deepest
    double gain, imbalance; // as shares of the energy at the start
} Faults;

static Simulation *start(const Scene *scene) {
    Context context = {0};
    Settling overlap;
    Simulation *simulation = simulation_create(scene, 0);
    assert_non_null(simulation);
    simulation->keeps_ledger = true;
    assert_true(model_evaluate(&context, NULL, simulation->model));
    simulation_reset(simulation, 0);
    assert_true(simulation_settle(&context, simulation, 0, &overlap));
    return simulation;
}

static void advance(Simulation *simulation, double until) {
    Context context = {0};
    if (!simulation_advance(&context, simulation, until))
        fail_msg("%s", context.message);
}

static double deepest_overlap(const Simulation *simulation) {
    double depth = 0;
    for (int b = 0; b < simulation->model->scene->body_count; b++)
        for (int a = 0; a < b && simulation->model->bodies[b].motion == MOTION_FREE; a++)
            depth = fmax(depth, depth_between(simulation, a, b));
    return depth;
}

static double total_energy(Simulation *simulation) {
    Energy energy;
    assert_true(simulation_energy(simulation, &energy));
    assert_true(isfinite(energy.kinetic + energy.potential + simulation->state.dissipated));
    return energy.kinetic + energy.potential;
}

static Faults find_faults(const char *text, double duration) {
    Scene *scene = scene_from_text(text);
    Simulation *simulation = start(scene);
    double first = total_energy(simulation), lowest = first;
    Faults faults = {0};
    for (int row = 1; row <= (int)(100 * duration); row++) {
        advance(simulation, row / 100.0);
        double energy = total_energy(simulation);
        lowest = fmin(lowest, energy);
        faults.overlap = fmax(faults.overlap, deepest_overlap(simulation));
        faults.gain = fmax(faults.gain, (energy - lowest) / first);
        faults.imbalance =
            fmax(faults.imbalance, fabs((energy + simulation->state.dissipated) / first - 1));
    }
    simulation_free(simulation);
    scene_free(scene);
    return faults;
}

// A floor, and walls `half_width` from the origin.
static void add_pen(Text *text, int dimensions, double half_width) {
    text_add(text, dimensions == 2 ? ON_A_FLOOR_2D : ON_A_FLOOR);
    for (int k = 0; k < 2 * (dimensions - 1); k++)
        text_add(text, "  wall%d: {shape: {plane: [%d, %d%s], offset: %g}}\n", k,
                 (k == 0) - (k == 1), (k == 2) - (k == 3), dimensions == 2 ? "" : ", 0",
                 -half_width);
}

static void write_pile(Text *text) {
    Random random = {1};
    add_pen(text, 3, 0.2);
    for (int k = 0; k < 30; k++) {
        int layer = k / 9;
        text_add(text, "  b%d: {shape: {sphere: 0.05}, position: [%g, %g, %g], velocity: ", k,
                 0.11 * (k % 3 - 1), 0.11 * (k / 3 % 3 - 1), 0.1 + 0.15 * layer);
        text_add_random_list(text, &random, 3, -0.5, 0.5);
        text_add(text, "}\n");
    }
    text_add(text, "contact: {restitution: 0.3}\n");
}

static void test_a_pile_of_balls(void **state) {
    (void)state;
    Text text = {0};
    write_pile(&text);
    Faults faults = find_faults(text.chars, 0.6);
    assert_below(faults.overlap, 1e-3);
    assert_below(faults.gain, 1e-3);
    assert_below(faults.imbalance, 1e-2);
}

enum { SPHERE, BOX, CAPSULE, COMPOUND, CYLINDER, KINDS };

// It fits in a ball of radius 0.18.
static void add_shape(Text *text, Random *random, int kind, int dimensions) {
    if (kind == SPHERE) {
        text_add(text, "{sphere: %.4f}", random_uniform(random, 0.03, 0.12));
    } else if (kind == COMPOUND) {
        for (int part = 0; part < 2; part++) {
            text_add(text, part ? ", {capsule: [0.03, 0.1]" : "[{box: [0.1, 0.08%s]",
                     dimensions == 2 ? "" : ", 0.06");
            text_add(text, ", position: ");
            text_add_random_list(text, random, dimensions, -0.05, 0.05);
            text_add(text, "}");
        }
        text_add(text, "]");
    } else {
        text_add(text, "{%s: ", kind == BOX ? "box" : (kind == CAPSULE ? "capsule" : "cylinder"));
        text_add_random_list(text, random, kind == BOX ? dimensions : 2, 0.04,
                             kind == BOX ? 0.2 : 0.12);
        text_add(text, "}");
    }
}

// One body is thrown down on another; in some scenes that one is fixed. Each 25 seeds in a row
// make every pair of shapes.
static void write_random_scene(Text *text, int seed) {
    Random random = random_stream(1, (uint64_t)seed);
    int kinds[2] = {seed % KINDS, seed / KINDS % KINDS};
    bool planar = random_below(&random, 4) == 0 && kinds[0] != CYLINDER && kinds[1] != CYLINDER;
    bool fixed = random_below(&random, 4) == 0, aligned = random_below(&random, 4) == 0;
    int dimensions = planar ? 2 : 3;
    add_pen(text, dimensions, 0.4);
    for (int b = 0; b < 2; b++) {
        text_add(text, "  b%d:\n    shape: ", b);
        add_shape(text, &random, kinds[b], dimensions);
        text_add(text, "\n    position: [%.4f, %s%g]", random_uniform(&random, -0.05, 0.05),
                 planar ? "" : "0, ", 0.2 + 0.4 * b);
        if (!aligned && planar) {
            text_add(text, "\n    orientation: %.4f", random_uniform(&random, -3, 3));
        } else if (!aligned) {
            text_add(text, "\n    orientation: ");
            text_add_random_list(text, &random, 4, -1, 1);
        }
        if (fixed && b == 0) {
            text_add(text, "\n    fixed: true\n");
            continue;
        }
        text_add(text, "\n    mass: %.4f\n    velocity: ", exp(random_uniform(&random, -1.5, 1.5)));
        text_add_random_list(text, &random, dimensions, aligned ? 0 : -0.4, aligned ? 0 : 0.4);
        if (!aligned && !planar) {
            text_add(text, "\n    spin: ");
            text_add_random_list(text, &random, 3, -8, 8);
        }
        text_add(text, "\n");
    }
    double friction = fmax(0, random_uniform(&random, -0.2, 1.2));
    text_add(text, "contact: {friction: %.3f, restitution: %.3f}\n", friction,
             clamp(random_uniform(&random, -0.4, 1.1), 0, 1));
}

static void test_random_scenes(void **state) {
    const Seeds *seeds = *state;
    int failures = 0;
    for (int seed = seeds->first; seed < seeds->first + seeds->count; seed++) {
        Text text = {0};
        write_random_scene(&text, seed);
        Faults faults = find_faults(text.chars, 1.5);
        if (faults.overlap < 1e-3 && faults.gain < 2e-3 && faults.imbalance < 1e-2)
            continue;
        failures++;
        print_message("seed %d: overlap %.2g m, gain %.2g, imbalance %.2g\n", seed, faults.overlap,
                      faults.gain, faults.imbalance);
    }
    assert_int_equal(failures, 0);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// Buffers only ever grow, so an allocation would show in the heap's size.
static void test_warm_steps_allocate_nothing(void **state) {
    (void)state;
    Text text = {0};
    write_pile(&text);
    Scene *scene = scene_from_text(text.chars);
    Simulation *simulation = start(scene);
    size_t before = 0;
    for (int run = 0; run < 3; run++) {
        before = bytes_in_use();
        simulation_reset(simulation, 0);
        advance(simulation, 0.15);
    }
    assert_int_equal(bytes_in_use(), before);
    simulation_free(simulation);
    scene_free(scene);
}

int main(int count, char **arguments) {
    Seeds seeds = {0, 2 * KINDS * KINDS};
    if (count == 3) {
        seeds = (Seeds){(int)strtol(arguments[1], NULL, 10), (int)strtol(arguments[2], NULL, 10)};
        cmocka_set_test_filter("test_random_scenes");
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_pile_of_balls),
        cmocka_unit_test_prestate(test_random_scenes, &seeds),
        cmocka_unit_test(test_warm_steps_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
