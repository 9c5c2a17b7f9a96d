#include <string.h>

#include "interrupt.h"
#include "print.h"
#include "run.h"

static bool check_scene_output(Run *run) {
    const Arguments *arguments = &run->arguments;
    const char *path = arguments->scene_output;
    if (arguments->output && strcmp(arguments->output, path) == 0)
        return run_fail(run, VV_BAD_INPUT, "-o and --write-scene both name %s; rename one", path);
    return run_protect_from(run, path, arguments->files[1]) &&
           run_protect_from(run, path, arguments->guess) &&
           run_check(run, vv_fit_check_output(run->context, path));
}

static bool write_outputs(Run *run, const vv_plan *made) {
    const Arguments *arguments = &run->arguments;
    if (arguments->output) {
        vv_recording **motion = run_new_recording(run);
        if (!run_check(run, vv_plan_motion(run->context, made, motion)) ||
            !run_check(run, vv_recording_write(run->context, *motion, arguments->output)))
            return false;
    }
    return !arguments->scene_output ||
           run_check(run, vv_plan_write_scene(run->context, made, arguments->scene_output));
}

static bool plan(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (!run_read_scene(run, arguments->files[0]) ||
        (arguments->output && run_is_first(run) && !run_check_recording_output(run)) ||
        (arguments->scene_output && run_is_first(run) && !check_scene_output(run)))
        return false;
    vv_plan_options options = VV_PLAN_DEFAULTS;
    options.iterations = (int)given_or(arguments->iterations, options.iterations);
    options.starts = (int)given_or(arguments->starts, options.starts);
    options.time_limit = given_or(arguments->time_limit, options.time_limit);
    if (arguments->guess) {
        vv_recording **guess = run_new_recording(run);
        if (!run_check(run, vv_recording_read_prediction(run->context, arguments->guess,
                                                         &arguments->reading, guess)))
            return false;
        options.guess = *guess;
    }
    vv_plan *made = NULL;
    char *json;
    interrupt_begin_search();
    bool done = run_check_search(
        run, vv_plan_file(run->context, run->scene, arguments->files[1], &options, &made));
    if (done && run_is_first(run))
        done = run_describe(run, vv_plan_describe(run->context, made, &json), &json) &&
               write_outputs(run, made);
    vv_plan_free(made);
    return done;
}

// A control is too long to show whole.
static void print_quantity(json_t *value) {
    size_t rows = json_array_size(value);
    if (rows <= 4) {
        print_value(value);
        return;
    }
    printf("%zu rows, from ", rows);
    print_value(json_array_get(value, 0));
    fputs(" to ", stdout);
    print_value(json_array_get(value, rows - 1));
}

static void print_quantities(const char *heading, json_t *quantities) {
    printf("\n%s:\n", heading);
    int width = widest_key(quantities, 0);
    const char *name;
    json_t *value;
    json_object_foreach(quantities, name, value) {
        printf("  %-*s  ", width, name);
        print_quantity(value);
        putchar('\n');
    }
}

static void print_goals(const json_t *goals) {
    puts("\nGoals:");
    for (size_t k = 0; k < json_array_size(goals); k++) {
        const json_t *goal = json_array_get(goals, k);
        printf("  %s ", text_at(goal, "of"));
        if (json_is_false(json_object_get(goal, "happened")))
            puts("is not reached: its impact never happens");
        else
            printf("at %.4g s is %.2g from its target%s\n", number_at(goal, "time"),
                   number_at(goal, "distance"),
                   json_is_true(json_object_get(goal, "reached")) ? ": reached" : "");
    }
}

static void print_plan(const json_t *result) {
    double iterations = number_at(result, "iterations"), starts = number_at(result, "starts");
    printf("Loss %.8g", number_at(result, "loss"));
    if (starts > 0)
        printf(", from %.8g, after %.0f %s from %.0f %s in %.2f s", number_at(result, "first_loss"),
               iterations, plural(iterations, "iteration", "iterations"), starts,
               plural(starts, "start", "starts"), number_at(result, "seconds"));
    puts(".");
    print_quantities("Values", json_object_get(result, "values"));
    if (starts == 0)
        print_quantities("Gradient", json_object_get(result, "gradient"));
    print_goals(json_object_get(result, "goals"));
    if (json_is_true(json_object_get(result, "cut_short")))
        puts("\nThe time limit or Ctrl-C cut the search short: these are the best values so far.");
    if (*text_at(result, "output"))
        printf("\nWrote %s\n", text_at(result, "output"));
}

static const struct argp_option FLAGS[] = {
    {"iterations", FLAG_ITERATIONS, "N", 0,
     "At most, in each descent (default 1000); 0 gives the loss and gradient at the start", 0},
    {"starts", FLAG_STARTS, "N", 0, "At most N descents (default 128); 1 makes no search", 0},
    {"guess", FLAG_GUESS, "REC", 0, "Start from a recording, such as an earlier plan", 0},
    {"time-limit", FLAG_TIME_LIMIT, "S", 0, "Stop after S seconds with the best result so far", 0},
    {"output", FLAG_OUTPUT, "OUT", 0, "The motion to write, with its inputs: .csv or .npz", 0},
    {"write-scene", FLAG_WRITE_SCENE, "FILE", 0, "The scene to write, with the planned values", 0},
    {0}};

const Command COMMAND_PLAN = {
    .name = "plan",
    .summary = "find the start state, controls or parameters that reach a goal",
    .usage = "SCENE TASK.yaml [--iterations N] [-o OUT] [--write-scene FILE]",
    .help =
        "Changes what the task varies until its goals are met, by exact gradients through "
        "contact. `simulate FILE --inputs OUT` replays the plan."
        "\vExample:\n  visviva plan fitted.yaml task.yaml -o plan.csv --write-scene planned.yaml",
    .flags = FLAGS,
    .least_files = 2,
    .most_files = 2,
    .spreads = true,
    .run = plan,
    .print = print_plan,
};
