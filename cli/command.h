// A command of the program, and one run of it. Each command is a file that fills a Command.
#pragma once

#include <argp.h>
#include <jansson.h>

#include "progress.h"
#include "visviva.h"

typedef enum {
    FLAG_OUTPUT = 'o',
    FLAG_HELP = 'h',
    FLAG_QUIET = 'q',
    FLAG_JSON = 256, // argp gives no short form from here on
    FLAG_SEED,
    FLAG_THREADS,
    FLAG_TRAJECTORIES,
    FLAG_FROM,
    FLAG_TO,
    FLAG_DURATION,
    FLAG_RATE,
    FLAG_INPUTS,
    FLAG_ENERGY,
    FLAG_TIME_LIMIT,
    FLAG_OBSERVE,
    FLAG_SAMPLES,
    FLAG_UNCERTAINTY,
    FLAG_RESUME,
    FLAG_SCENE,
    FLAG_ORIGINAL,
    FLAG_ITERATIONS,
    FLAG_STARTS,
    FLAG_GUESS,
    FLAG_WRITE_SCENE,
    FLAG_MODES,
    FLAG_START,
    FLAG_GENERATED,
    FLAG_UNORDERED,
    FLAG_REPORT,
    FLAG_FORMAT,
    FLAG_SIZE,
    FLAG_IMAGE,
    FLAG_COUNT
} Flag;

// Numbers that were not given are NaN, and texts NULL.
typedef struct {
    char **files;
    int file_count;
    const char *output, *inputs, *scene, *guess, *scene_output, *start;
    const char *report, *format, *size, *image, *original;
    double duration, rate, time_limit, observe, samples, iterations, starts, modes, generated,
        count;
    bool energy, uncertainty, resume, unordered, json, quiet, help;
    vv_context_options context;
    vv_read_options reading;
} Arguments;

typedef struct Command Command;

// Owns the handles that a command makes, so that a command may return at any failure.
typedef struct {
    const Command *command; // NULL until it is known
    Arguments arguments;
    vv_context *context;
    vv_scene *scene;
    vv_recording **recordings; // with room for one more than there are files
    size_t recording_count;
    json_t *result, *warnings;
    vv_status status;
    bool interrupted; // its search was, by a signal
    Progress progress;
    vv_ranks ranks;
} Run;

struct Command {
    const char *name, *summary;
    const char *usage; // what follows the name
    const char *help;  // what precedes the list of flags, \v, and what follows it
    const struct argp_option *flags;
    Flag required[2];
    int least_files, most_files;
    bool spreads;                        // over ranks; any other command is the first rank's alone
    bool (*run)(Run *run);               // sets run->result
    void (*print)(const json_t *result); // for a person
};

extern const Command COMMAND_VIEW, COMMAND_RENDER;
extern const Command COMMAND_SIMULATE, COMMAND_FIT, COMMAND_PREDICT, COMMAND_SCORE, COMMAND_PLAN,
    COMMAND_SHOW, COMMAND_CONVERT, COMMAND_TRAIN, COMMAND_POSE, COMMAND_SAMPLE;

// It alone prints and writes.
static inline bool run_is_first(const Run *run) {
    return run->ranks.rank == 0;
}

static inline double given_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}
