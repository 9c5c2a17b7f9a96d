// Training networks through the commands, on motions known in closed form.
#include <math.h>
#include <stdio.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

enum { RUNS = 10, ROWS = 25 };
static const double INTERVAL = 0.04;

// Fills the cells of a run at a time.
typedef void Motion(double run, double t, double *cells);

// The checked runs lie between the others.
static void record(const char *columns, int width, Motion *motion) {
    for (int checked = 0; checked < 2; checked++) {
        FILE *file = fopen(checked ? "check.csv" : "train.csv", "w");
        assert_non_null(file);
        fprintf(file, "trajectory,t,%s\n", columns);
        for (int run = 0; run < RUNS - checked; run += 1 + checked)
            for (int row = 0; row < ROWS; row++) {
                double cells[4];
                motion(run + 0.5 * checked, row * INTERVAL, cells);
                fprintf(file, "%d,%g", run, row * INTERVAL);
                for (int c = 0; c < width; c++)
                    fprintf(file, ",%.5f", cells[c]);
                fputc('\n', file);
            }
        fclose(file);
    }
}

static double predicted_error(const char *path) {
    return shell_forecast_error("fitted.yaml", "check.csv", 0.2, path);
}

// A rotor slowed by 0.3 rate^2.
static void coast(double run, double t, double *cells) {
    cells[0] = run + log(1 + 0.3 * (3 + run) * t) / 0.3;
}

static void a_dissipation_learns_quadratic_drag(void **state) {
    (void)state;
    record("axle.angle", 1, coast);
    write_text("scene.yaml", "dimensions: 2\nbodies: {rotor: {inertia: 1}}\n"
                             "joints: {axle: {kind: hinge, between: [world, rotor]}}\n"
                             "forces: {air: {kind: dissipation, of: [axle], network: {width: 4}}}");
    shell_succeed("visviva fit scene.yaml train.csv -o fitted.yaml");
    assert_below(predicted_error("errors/axle/angle"), 2e-3); // with no drag, over 1
}

// A bead on a slider, in the potential 8 x^2.
static void vibrate(double run, double t, double *cells) {
    cells[0] = (0.2 + 0.03 * run) * cos(4 * t + 2 * run);
}

static void a_potential_learns_a_spring(void **state) {
    (void)state;
    record("rail.offset", 1, vibrate);
    write_text("scene.yaml",
               "dimensions: 2\ngravity: 0\nbodies: {bead: {inertia: 1}}\n"
               "joints: {rail: {kind: slider, between: [world, bead], axis: [1, 0]}}\n"
               "forces: {field: {kind: potential, of: [rail], network: {width: 6, depth: 1}}}");
    shell_succeed("visviva fit scene.yaml train.csv -o fitted.yaml");
    assert_below(predicted_error("errors/rail/position"), 1e-3);
}

// A cart of 2 kg under a constant 3 N, and a force that is recorded.
static void push(double run, double t, double *cells) {
    cells[1] = 4 * sin(2 * run) - 3;
    cells[0] = 0.3 * cos(run) + sin(3 * run) * t + (cells[1] + 3) / 2 * t * t / 2;
}

static int fit_cart(void **state) {
    int failed = enter_temporary_folder(state);
    record("cart.offset,cart.force", 2, push);
    write_text("scene.yaml", "bodies:\n  rig: {kind: abstract, coordinates: [cart.offset], "
                             "losses: false, network: {width: 4}}\n");
    shell_succeed("visviva fit scene.yaml train.csv -o fitted.yaml --threads 1");
    return failed;
}

// With no effort term, holding the cart at rest takes -3 N.
static void an_abstract_body_learns_from_inputs(void **state) {
    (void)state;
    assert_below(predicted_error("errors/cart/position"), 1e-3);
    json_t *run = shell_json(0, "visviva simulate fitted.yaml --duration 0.5 --energy -o run.csv");
    assert_near(json_number_at(run, "ranges/energy.kinetic/max"), 3 * 1.5 * 0.25 / 2, 2e-3);
    json_decref(run);
    write_text("task.yaml", "duration: 0.5\nvary: {cart.force: {rate: 2}}\n"
                            "goals: [{of: cart.offset, target: 0}]");
    json_t *plan = shell_json(0, "visviva plan fitted.yaml task.yaml");
    assert_near(json_number_at(plan, "values/cart.force/0"), -3, 0.01);
    json_decref(plan);
}

static void training_is_the_same_on_any_threads_and_can_go_on(void **state) {
    (void)state;
    shell_succeed("visviva fit scene.yaml train.csv -o again.yaml --threads 3");
    shell_succeed("test \"$(grep -o 'id: .*' fitted.yaml)\" = \"$(grep -o 'id: .*' again.yaml)\"");
    shell_succeed("mkdir later && visviva fit again.yaml train.csv -o later/on.yaml && rm again.*");
    json_t *run = shell_json(0, "visviva simulate later/on.yaml --duration 0.5 -o run.csv");
    assert_near(json_number_at(run, "ranges/cart.offset/max"), 1.5 * 0.25 / 2, 1e-3);
    json_decref(run);
}

static void leaving_the_trained_range_is_warned_of(void **state) {
    (void)state;
    shell_expect(0, "outside the range that bodies.rig was trained on",
                 "visviva simulate fitted.yaml --duration 3 -o run.csv");
    shell_expect(0, "outside the range",
                 "visviva predict fitted.yaml check.csv --duration 2 -o ahead.csv");
    shell_expect(0, "is not trained", "visviva simulate scene.yaml --duration 1 -o run.csv");
}

static void assert_refused(const char *preparation, const char *cause) {
    shell_succeed("rm -rf copy && mkdir copy && cp fitted.* copy");
    shell_succeed(preparation);
    shell_expect(2, cause, "visviva simulate copy/fitted.yaml --duration 1 -o run.csv");
}

static void wrong_weight_files_are_refused(void **state) {
    (void)state;
    assert_refused("rm copy/*.npz", "missing or damaged");
    assert_refused("truncate -s 300 copy/*.npz", "missing or damaged");
    assert_refused("visviva convert train.csv -o copy/fitted.weights.npz", "holds no weights");
    assert_refused("sed -i 's/id: w/id: x/' copy/fitted.yaml", "another scene or another fit");
    assert_refused("sed -i 's/width: 4/width: 5/' copy/fitted.yaml", "belongs to another scene");
    assert_refused("sed -i 's/cart.offset/cart.angle/' copy/fitted.yaml", "another scene");
}

int main(void) {
    const struct CMUnitTest terms[] = {
        cmocka_unit_test(a_dissipation_learns_quadratic_drag),
        cmocka_unit_test(a_potential_learns_a_spring),
    };
    const struct CMUnitTest cart[] = {
        cmocka_unit_test(an_abstract_body_learns_from_inputs),
        cmocka_unit_test(training_is_the_same_on_any_threads_and_can_go_on),
        cmocka_unit_test(leaving_the_trained_range_is_warned_of),
        cmocka_unit_test(wrong_weight_files_are_refused),
    };
    return cmocka_run_group_tests(terms, enter_temporary_folder, leave_temporary_folder) +
           cmocka_run_group_tests(cart, fit_cart, leave_temporary_folder);
}
