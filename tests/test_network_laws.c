// What holds for any weights: the energy laws, and derivatives that agree with differences.
#include <stdlib.h>

#include "fit/normal_equations.h"
#include "fit/selection.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/recordings.h"
#include "support/weights.h"

#define RIG(keys)                                                                                  \
    "bodies:\n  rig: {kind: abstract, coordinates: [a.angle, b.angle], position: [1, 2],\n"        \
    "        velocity: [0.5, -1], network: {width: 6}, " keys "}\n"
#define LINKS                                                                                      \
    "dimensions: 2\ngravity: 1\nbodies: {upper: {inertia: 0.3}, lower: {inertia: 0.2}}\njoints:\n" \
    "  a: {kind: hinge, between: [world, upper], at: [[0, 0], [0, 1]], angle: 1, rate: 0.5}\n"     \
    "  b: {kind: hinge, between: [upper, lower], at: [[0, -1], [0, 1]], angle: 0.5}\n"             \
    "forces:\n  field: {kind: potential, of: [a, lower], network: {width: 6}}\n"
#define TOP                                                                                        \
    "gravity: 0\nbodies: {top: {inertia: [1, 1.5, 2], spin: [0.3, 0.2, 0.5]}}\n"                   \
    "joints: {pivot: {kind: ball, between: [world, top], at: [[0, 0, 1], [0, 0, 1]]}}\n"           \
    "forces:\n  field: {kind: potential, network: {width: 6}}\n"
#define LOSSES "  losses: {kind: dissipation, network: {width: 6}}\n"

static const char *const LOSSLESS[] = {RIG("losses: false"),
                                       RIG("losses: false, form: hamiltonian"), LINKS, TOP};
static const char *const LOSSY[] = {RIG("form: lagrangian"), RIG("form: hamiltonian"), LINKS LOSSES,
                                    TOP LOSSES};
enum { KINDS = 4, KINDS_WITH_ANGLES = 3 };
static const double UNEVEN = 0.25;

static Recording *simulate_random(const char *scene, uint64_t seed, double duration) {
    Context context = {0};
    Recording *run = try_simulating(&context, duration, 10,
                                    with_random_weights(scene, seed, UNEVEN).chars, NULL);
    if (!run)
        fail_msg("seed %d: %s", (int)seed, context.message);
    return run;
}

static double peak_kinetic_energy(const Recording *run) {
    return farthest_from(run, "energy.kinetic", 0, 0);
}

// No step is longer than 0.01 s.
static void energy_stays_bounded_for_100000_steps(void **state) {
    (void)state;
    for (int kind = 0; kind < KINDS; kind++) {
        Recording *run = simulate_random(LOSSLESS[kind], (uint64_t)kind, 1000);
        assert_near(farthest_from(run, "energy.dissipated", 0, 0), 0,
                    1e-3 * peak_kinetic_energy(run));
        assert_below(energy_gain(run), 1e-3 * peak_kinetic_energy(run));
        close_ledger(run, 1e-3 * peak_kinetic_energy(run));
    }
}

static void losses_only_take_energy(void **state) {
    (void)state;
    for (int seed = 0; seed < 6 * KINDS; seed++) {
        Recording *run = simulate_random(LOSSY[seed % KINDS], (uint64_t)seed, 10);
        const double *dissipated = values_of(run, "energy.dissipated");
        for (size_t row = 1; row < run->row_count; row++)
            assert_true(dissipated[row] >= dissipated[row - 1]);
        assert_true(dissipated[run->row_count - 1] > 1e-3 * peak_kinetic_energy(run));
        assert_below(energy_gain(run), 0.01 * peak_kinetic_energy(run));
        close_ledger(run, 0.01 * peak_kinetic_energy(run));
    }
}

// Such a motion can be too fast to follow, and must then stop with a message.
static void a_nearly_singular_mass_breaks_no_law(void **state) {
    (void)state;
    int finished = 0;
    for (int seed = 0; seed < 16; seed++) {
        Context context = {0};
        Recording *run = try_simulating(
            &context, 2, 10, with_random_weights(LOSSY[seed % 2], (uint64_t)seed, 0.7).chars, NULL);
        if (!run) {
            assert_contains(context.message, "need steps under");
            continue;
        }
        for (size_t row = 0; row < run->row_count; row++)
            assert_true(values_of(run, "energy.kinetic")[row] > 0);
        assert_below(energy_gain(run), 0.01 * peak_kinetic_energy(run));
        recording_free(run);
        finished++;
    }
    assert_true(finished >= 4);
}

static void gradients_pass_through_networks(void **state) {
    (void)state;
    for (int kind = 0; kind < KINDS_WITH_ANGLES; kind++) {
        Probe *probe =
            probe_create(with_random_weights(LOSSY[kind], 7, UNEVEN).chars, 1, 4,
                         NAMES("a.angle", "b.rate", "a.torque"), NAMES("b.angle", "a.rate"));
        for (size_t k = 0; k < probe->rows * probe->columns; k++)
            probe->adjoints[k] = sin((double)k);
        probe_pull(probe);
        for (size_t k = 0; k < probe->size; k++)
            assert_near(probe->gradient[k], probe_difference(probe, k, 1e-6),
                        1e-5 * (1 + fabs(probe->gradient[k])));
        probe_free(probe);
    }
}

static double whole_cost(Shooting *shooting) {
    shooting_survey(shooting);
    return shooting->windows->cost + prior_cost(shooting->estimate->unknowns);
}

// The written start state is kept, so the cost is a function of the weights alone.
static void check_weight_slopes(const char *scene_text) {
    Context context = {0};
    Arena arena = {0};
    Text text = with_random_weights(scene_text, 3, UNEVEN);
    text_add(&text, "recording: {start: scene}\n");
    Scene *scene = scene_from_text(text.chars);
    const Recording *recording = recording_from_text(
        &context, "t,a.angle,b.angle\n0,1,1\n0.2,1.2,0.5\n0.4,1,1.5\n0.6,0.7,2\n", text.chars,
        NULL);
    Data data;
    Unknowns unknowns;
    Estimate estimate;
    Shooting shooting;
    WeightSelection selection;
    Equations equations;
    if (!(data_create(&context, &arena, scene, &recording, 1, INFINITY, &data) &&
          unknowns_create(&context, &arena, &data, &unknowns) &&
          estimate_create(&context, &arena, &data, &unknowns, &estimate) &&
          shooting_create(&context, &arena, &estimate, &shooting) &&
          shooting_add_run(&shooting, data.runs, false) &&
          selection_create(&arena, scene, 0, &selection)))
        abort();
    selection.takes_hidden = true;
    selection_draw(scene, unknowns.weights, &selection);
    unknowns.selection = &selection;
    assert_true(equations_create(&shooting, &equations));
    assert_true(selection.count > 100);
    for (int k = 0; k < selection.count; k += 5) {
        const double step = 1e-4;
        double *weight = &unknowns.weights[selection.indices[k]], kept = *weight;
        *weight = kept + step;
        double above = whole_cost(&shooting);
        *weight = kept - step;
        double slope = (above - whole_cost(&shooting)) / (2 * step);
        *weight = kept;
        assert_near(2 * equations.gradient[unknowns.count + k], slope, 1e-4 * (1 + fabs(slope)));
    }
    estimate_free(&estimate);
    arena_free(&arena);
    recording_free((Recording *)recording);
    scene_free(scene);
}

static void training_follows_the_true_slopes(void **state) {
    (void)state;
    for (int kind = 0; kind < KINDS_WITH_ANGLES; kind++)
        check_weight_slopes(LOSSY[kind]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(energy_stays_bounded_for_100000_steps),
        cmocka_unit_test(losses_only_take_energy),
        cmocka_unit_test(a_nearly_singular_mass_breaks_no_law),
        cmocka_unit_test(gradients_pass_through_networks),
        cmocka_unit_test(training_follows_the_true_slopes),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
