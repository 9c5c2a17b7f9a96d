// Learning a contact law, variants and sampled predictions, on motions known in closed form.
#include <math.h>
#include <stdio.h>

#include "base/random.h"
#include "format/recording/recording_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"
#include "support/shell.h"

enum { ROWS = 48 };
static const double INTERVAL = 1.0 / 60, NOISE = 3e-4;

#define BALL(contact)                                                                              \
    ON_A_FLOOR_2D                                                                                  \
    "  ball: {kind: particle, shape: {sphere: 0.05}}\ncontact: {friction: 0, " contact "}\n"

// Restitution at a closing speed.
typedef double Law(double speed, Random *random);

static double softer_when_faster(double speed, Random *random) {
    (void)random;
    return 0.95 - 0.09 * speed;
}

static double steady(double speed, Random *random) {
    (void)speed, (void)random;
    return 0.75;
}

static double scattered(double speed, Random *random) {
    (void)speed;
    return 0.75 * exp(0.06 * random_normal(random));
}

static void record_bounces(const char *path, int runs, uint64_t seed, Law *law) {
    FILE *file = fopen(path, "w");
    Random random = random_stream(seed, 0);
    assert_non_null(file);
    fputs("trajectory,t,ball.y\n", file);
    for (int run = 0; run < runs; run++) {
        double height = random_uniform(&random, 0.25, 1.2), rise = 0, since = 0;
        for (int row = 0; row < ROWS; row++) {
            double closing = sqrt(rise * rise + 2 * GRAVITY * height),
                   landing = since + (rise + closing) / GRAVITY;
            if (row * INTERVAL > landing) {
                rise = law(closing, &random) * closing;
                height = 0;
                since = landing;
            }
            double t = row * INTERVAL - since;
            fprintf(file, "%d,%.9g,%.6f\n", run, row * INTERVAL,
                    0.05 + height + rise * t - GRAVITY * t * t / 2 +
                        NOISE * random_normal(&random));
        }
    }
    fclose(file);
}

static void a_speed_dependent_rebound_is_learned(void **state) {
    (void)state;
    record_bounces("train.csv", 20, 1, softer_when_faster);
    record_bounces("new.csv", 20, 2, softer_when_faster);
    write_text("plain.yaml", BALL("restitution: {fit: 0.5}"));
    write_text("scene.yaml", BALL("restitution: {fit: 0.5}, law: network"));
    shell_succeed("visviva fit plain.yaml train.csv -o plain.yaml");
    json_t *fit = shell_json(0, "visviva fit scene.yaml train.csv -o fitted.yaml");
    assert_true(json_is_true(json_at(fit, "contact/learned")));
    json_decref(fit);
    assert_below(shell_forecast_error("fitted.yaml", "new.csv", 0.15, "errors/ball/position"),
                 0.3 * shell_forecast_error("plain.yaml", "new.csv", 0.15, "errors/ball/position"));

    write_text("task.yaml", "duration: 0.8\nvary: {ball.position: {min: [0, 0.3], max: [0.1, 1]}}\n"
                            "goals: [{of: ball.velocity, target: [null, 1.85], time: {impact: "
                            "[ball, floor], count: 1}}]\n");
    json_t *plan = shell_json(0, "visviva plan fitted.yaml task.yaml");
    double closing = sqrt(2 * GRAVITY * (json_number_at(plan, "values/ball.position/1") - 0.05));
    assert_near(closing * softer_when_faster(closing, NULL), 1.85, 0.06);
    json_decref(plan);
}

static void the_plain_law_stands_where_it_is_right_or_data_are_few(void **state) {
    (void)state;
    record_bounces("train.csv", 10, 3, steady);
    write_text("scene.yaml", BALL("restitution: {fit: 0.5}, law: network"));
    Outcome outcome = shell_run("visviva fit scene.yaml train.csv -o fitted.yaml");
    assert_contains(outcome.out, "did not clearly help");
    outcome_free(&outcome);
    json_t *fit =
        shell_json(0, "visviva fit fitted.yaml train.csv --trajectories 0-2 -o fitted.yaml");
    assert_true(json_is_false(json_at(fit, "contact/learned")));
    assert_near(json_number_at(fit, "contact/forecasts"), 0, 0);
    assert_near(json_number_at(fit, "parameters/contact.restitution/value"), 0.75, 2e-3);
    json_decref(fit);
}

static Recording *read_output(const char *path) {
    Context context = {0};
    Recording *recording = recording_read(&context, path, NULL, NULL);
    if (!recording)
        fail_msg("%s", context.message);
    return recording;
}

static void the_band_holds_nine_in_ten(void **state) {
    (void)state;
    record_bounces("train.csv", 60, 4, scattered);
    record_bounces("new.csv", 120, 5, scattered);
    write_text("scene.yaml", BALL("restitution: {fit: 0.5}"));
    shell_succeed("visviva fit scene.yaml train.csv --uncertainty -o fitted.yaml");
    shell_succeed(
        "visviva predict fitted.yaml new.csv --observe 0.15 --samples 30 --threads 2 -o band.csv");
    shell_succeed("visviva predict fitted.yaml new.csv --observe 0.15 --samples 30 --threads 1 -o "
                  "same.csv && cmp band.csv same.csv");
    Recording *band = read_output("band.csv"), *truth = read_output("new.csv");
    const double *low = values_of(band, "ball.y.q05"), *high = values_of(band, "ball.y.q95");
    const double *measured = values_of(truth, "ball.y"), *predicted = values_of(band, "predicted");
    double held = 0, width = 0, count = 0;
    for (size_t row = 0; row < band->row_count; row++) {
        held += predicted[row] * (low[row] <= measured[row] && measured[row] <= high[row]);
        width += predicted[row] * (high[row] - low[row]);
        count += predicted[row];
    }
    assert_near(held / count, 0.9, 0.05);
    assert_below(width / count,
                 0.12); // a rebound of 3 m/s is off by 0.3 m/s either way, for about 0.3 s
    assert_below(1e-4, fabs(final_value(band, "ball.y.run0") - final_value(band, "ball.y.run29")));
    recording_free(band);
    recording_free(truth);
    shell_expect(0, "--uncertainty",
                 "visviva predict scene.yaml new.csv --observe 0.15 --samples 3 -o few.csv");
    shell_expect(2, "samples", "visviva predict scene.yaml new.csv --samples 100000 -o many.csv");
}

#define LOADED "dimensions: 2\ngravity: 0\nbodies: {disk: {shape: {sphere: 0.1}}}\n"

// A free disk's frame circles its centre of mass, which lies 3 cm to one side or the other.
static void the_observed_rows_choose_the_variant(void **state) {
    (void)state;
    FILE *file = fopen("new.csv", "w");
    assert_non_null(file);
    fputs("trajectory,t,disk.x,disk.y,disk.angle\n", file);
    for (int run = 0; run < 2; run++)
        for (int row = 0; row < ROWS; row++) {
            double t = row * INTERVAL, shift = run ? -0.03 : 0.03;
            fprintf(file, "%d,%.9g,%.5f,%.5f,%.5f\n", run, t, t - shift * cos(6 * t),
                    -shift * sin(6 * t), 6 * t);
        }
    fclose(file);
    write_text("scene.yaml", LOADED "variants:\n  - {share: 3, shifts: {disk: [0.03, 0]}}\n  - "
                                    "{share: 1, shifts: {disk: [-0.03, 0]}}\n");
    shell_succeed("visviva predict scene.yaml new.csv --observe 0.2 -o ahead.csv");
    json_t *score = shell_json(0, "visviva score ahead.csv new.csv");
    assert_below(json_number_at(score, "errors/disk/position"), 3e-4);
    json_decref(score);

    write_text("scene.yaml", LOADED "variants: [{shifts: {dish: [0.03, 0]}}]\n");
    shell_expect(2, "scene.yaml:4", "visviva show scene.yaml");
    write_text("scene.yaml", LOADED "variants: [{shifts: {disk: [0.03, 0, 1]}}]\n");
    shell_expect(2, "a list of 2 numbers", "visviva show scene.yaml");
    write_text("scene.yaml", LOADED "uncertainty: {impacts: -1}\n");
    shell_expect(2, "zero or more", "visviva show scene.yaml");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_speed_dependent_rebound_is_learned),
        cmocka_unit_test(the_plain_law_stands_where_it_is_right_or_data_are_few),
        cmocka_unit_test(the_band_holds_nine_in_ten),
        cmocka_unit_test(the_observed_rows_choose_the_variant),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
