// The gradient on which `fit` trains a wide potential, against differences of the simulated cost.
#include <stdlib.h>

#include "fit/lesson.h"
#include "fit/wide_train.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"
#include "support/weights.h"
#include "support/window_bench.h"

#define LINKS(units)                                                                               \
    "dimensions: 2\ngravity: 1\nbodies: {upper: {inertia: 0.3}, lower: {inertia: 0.2}}\njoints:\n" \
    "  a: {kind: hinge, between: [world, upper], at: [[0, 0], [0, 1]], angle: 1, rate: 0.5}\n"     \
    "  b: {kind: hinge, between: [upper, lower], at: [[0, -1], [0, 1]], angle: 0.5}\n"             \
    "forces:\n  field: {kind: potential, of: [a, lower], network: {width: 40" units "}}\n"

static void check_lesson(const char *scene) {
    Text text = with_random_weights(scene, 3, 0.25);
    text_add(&text, "recording: {start: scene}\n");
    Bench bench = {.scene = scene_from_text(text.chars),
                   .recording = recording_from_text(
                       &(Context){0},
                       "t,a.angle,b.angle\n0,1,1\n0.1,1.2,0.5\n0.2,1,1.5\n0.3,0.7,2\n", text.chars,
                       NULL)};
    bench_open(&bench);
    bench.window.pinned = true;
    const Network *network = &bench.scene->networks[0];
    Lesson lesson = {0};
    Packed packed = {0};
    lesson_create(bench.estimate.crew.workers, &bench.estimate, &bench.window, 0, &lesson);
    assert_true(lesson.sites >= 3 && packed_create(&bench.arena, network, best_panel(), &packed));
    packed_load(&packed, bench.unknowns.weights);
    float *by_packed = ARENA_LINES(&bench.arena, float, packed.count);
    double *slopes = ARENA_NEW(&bench.arena, double, bench.scene->weight_count), largest = 0;
    memset(by_packed, 0, (size_t)packed.count * sizeof *by_packed);
    assert_true(lessons_pull(&bench.arena, &packed, (const Lesson *[]){&lesson, &lesson}, 2,
                             by_packed) > 0);
    packed_store(&packed, by_packed, slopes);
    for (int k = network->offset + network_weight_count(network) - 2; k >= network->offset;
         k -= 19) {
        double slope = cost_difference(&bench, &bench.unknowns.weights[k], 1e-4);
        assert_near(slopes[k] / 2, slope, 1e-3 * (0.01 + fabs(slope)));
        largest = larger(largest, fabs(slope));
    }
    assert_below(0.1, largest);
    free(lesson.map);
    bench_free(&bench);
}

static void lessons_have_the_gradient_of_their_window(void **state) {
    (void)state;
    check_lesson(LINKS(""));
    check_lesson(LINKS(", units: tanh"));
}

// The data come from other weights.
static void adam_lowers_the_simulated_cost(void **state) {
    (void)state;
    Context context = {.threads = 1};
    Bench bench = {.scene = scene_from_text(with_random_weights(LINKS(""), 3, 0.25).chars),
                   .recording = try_simulating(
                       &context, 3, 20, with_random_weights(LINKS(""), 4, 0.25).chars, NULL)};
    bench_open(&bench);
    Shooting shooting = {0};
    bool hurried = false;
    assert_true(shooting_create(&context, &bench.arena, &bench.estimate, &shooting) &&
                shooting_add_run(&shooting, bench.data.runs, false) &&
                shooting_guess(&shooting, 0));
    double before = shooting_total_cost(&shooting);
    assert_true(train_wide_potential(&shooting, 0, deadline_after(0, INFINITY), &hurried) &&
                !hurried);
    assert_true(shooting_guess(&shooting, 0));
    assert_below(shooting_total_cost(&shooting), 0.01 * before);
    bench_free(&bench);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lessons_have_the_gradient_of_their_window),
        cmocka_unit_test(adam_lowers_the_simulated_cost),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
