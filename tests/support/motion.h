// Simulates scenes given as text, and measures the recordings that come out.
#pragma once

#include "base/random.h"
#include "model/recording.h"
#include "model/scene.h"

#define GRAVITY 9.81
// The start of a scene with a floor; more bodies follow, indented by two spaces.
#define ON_A_FLOOR "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
#define ON_A_FLOOR_2D "dimensions: 2\nbodies:\n  floor: {shape: {plane: [0, 1]}}\n"

// A zeroed Text is empty.
typedef struct {
    char chars[1 << 14];
    size_t length;
} Text;

void text_add(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
// Adds "[a, b, ...]", each entry uniform in [low, high).
void text_add_random_list(Text *text, Random *random, int count, double low, double high);

// These fail the test on any error. Runs keep the ledger, and have 100 rows a second.
Scene *scene_from_text(const char *text);
Recording *simulate_text(double duration, const char *format, ...) PRINTF_LIKE(2, 3);
// `inputs` is CSV, and needs a temporary folder (support/files.h).
Recording *simulate_with_inputs(double duration, const char *scene_text, const char *inputs);
// NULL on failure. `inputs` may be NULL.
Recording *try_simulating(Context *context, double duration, double rate, const char *scene_text,
                          const char *inputs);

const double *values_of(const Recording *run, const char *column);
double value_at(const Recording *run, const char *column, double time); // which must be a row's
double final_value(const Recording *run, const char *column);
// Over the rows from `time` on. NaN if any of them is.
double farthest_from(const Recording *run, const char *column, double value, double time);
// J: the most that kinetic + potential - work has risen above its lowest earlier value.
double energy_gain(const Recording *run);
// J: the largest change of kinetic + potential + dissipated - work.
double ledger_error(const Recording *run);

// Asserts that the ledger closes to within `joules`, and frees the run.
#define close_ledger(run, joules)                                                                  \
    do {                                                                                           \
        assert_below(ledger_error(run), joules);                                                   \
        recording_free(run);                                                                       \
    } while (0)
