#include <float.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "interrupt.h"
#include "print.h"
#include "run.h"
#include "view.h"

// `--report *.csv` and `--report fitted.yaml` must not overwrite those.
static bool check_report(Run *run) {
    const Arguments *arguments = &run->arguments;
    if (strcmp(arguments->report, arguments->output) == 0)
        return run_fail(run, VV_BAD_INPUT, "-o and --report both name %s; end the report in .html",
                        arguments->report);
    return view_check_page(run, arguments->report);
}

// The fitted scene is written first, so that it stands even if its report fails.
static bool write_report(Run *run, const vv_fit *learned) {
    char *html;
    const char *path = run->arguments.report;
    bool done = run_check(run, vv_fit_report(run->context, learned, run->recordings,
                                             run->recording_count, &html)) &&
                run_check(run, vv_page_write(run->context, html, path));
    vv_text_free(html);
    if (done)
        json_object_set_new(run->result, "report", json_string(path));
    return done;
}

static bool fit(Run *run) {
    const Arguments *arguments = &run->arguments;
    // `-o *.csv` would otherwise overwrite the first recording.
    if (fnmatch("*.@(csv|npz)", arguments->output, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return run_fail(run, VV_BAD_INPUT,
                        "fit writes a scene, but %s names a recording; end the name in .yaml",
                        arguments->output);
    if (!run_read_scene(run, arguments->files[0]) ||
        (run_is_first(run) &&
         !run_check(run, vv_fit_check_output(run->context, arguments->output))))
        return false;
    if ((arguments->report && run_is_first(run) && !check_report(run)) || !run_read_recordings(run))
        return false;
    vv_fit_options options = VV_FIT_DEFAULTS;
    options.uncertainty = run->arguments.uncertainty;
    options.output = arguments->output;
    options.resume = arguments->resume;
    // Reading counts too. A limit that was never positive is passed on, to be refused.
    options.time_limit = fmin(given_or(arguments->time_limit, options.time_limit),
                              fmax(progress_time_left(&run->progress), DBL_MIN));
    vv_fit *learned = NULL;
    char *json;
    interrupt_begin_search();
    bool done = run_check_search(run, vv_fit_scene(run->context, run->scene, run->recordings,
                                                   run->recording_count, &options, &learned));
    if (done && run_is_first(run))
        done = run_describe(run, vv_fit_describe(run->context, learned, &json), &json) &&
               run_check(run, vv_fit_write(run->context, learned, arguments->output)) &&
               (!arguments->report || write_report(run, learned));
    vv_fit_free(learned);
    return done;
}

// Enough to show the interval's width to two digits.
static int significant_digits(double value, double width) {
    return (int)fmin(9, fmax(4, 2 + floor(log10(fabs(value))) - floor(log10(width))));
}

static void print_parameter(const char *name, int name_width, const json_t *parameter) {
    const json_t *interval = json_object_get(parameter, "interval");
    double value = number_at(parameter, "value");
    char range[64] = "undetermined";
    int digits = 4;
    if (json_is_array(interval)) {
        const json_t *ends[] = {json_array_get(interval, 0), json_array_get(interval, 1)};
        double low = json_is_number(ends[0]) ? json_number_value(ends[0]) : -INFINITY;
        double high = json_is_number(ends[1]) ? json_number_value(ends[1]) : INFINITY;
        digits = significant_digits(value, high - low);
        snprintf(range, sizeof range, "%#.*g to %#.*g", digits, low, digits, high);
    }
    const char *unit = text_at(parameter, "unit");
    printf("  %-*s  %#-12.*g  %-*s%s\n", name_width, name, digits, value, *unit ? 28 : 0, range,
           unit);
}

static void print_parameters(json_t *parameters) {
    if (!json_object_size(parameters))
        return;
    int width = widest_key(parameters, 9);
    printf("\n  %-*s  %-12s  %-28s%s\n", width, "parameter", "value", "95% interval", "unit");
    const char *name, *heading = "\nThe data do not determine:\n";
    json_t *parameter;
    json_object_foreach(parameters, name, parameter) {
        print_parameter(name, width, parameter);
    }
    json_object_foreach(parameters, name, parameter) {
        if (json_is_true(json_object_get(parameter, "determined")))
            continue;
        printf("%s  %s: %s\n", heading, name, text_at(parameter, "reason"));
        heading = "";
    }
}

static void print_networks(json_t *networks) {
    if (json_object_size(networks) > 0)
        puts("\nNetworks:");
    int width = widest_key(networks, 0);
    const char *name;
    json_t *entry;
    json_object_foreach(networks, name, entry) {
        if (json_is_true(json_object_get(entry, "active")))
            printf("  %-*s  %.0f weights\n", width, name, number_at(entry, "weights"));
        else
            printf("  %-*s  not needed beyond a uniform field, where it has one\n", width, name);
    }
}

static void print_contact(const json_t *contact) {
    if (!json_is_object(contact))
        return;
    double forecasts = number_at(contact, "forecasts"), variants = number_at(contact, "variants");
    if (forecasts == 0) {
        puts("\nThe plain contact law stands: learning one needs five trajectories, and time.");
        return;
    }
    printf("\n%s on %.0f held-out %s its typical error was %.0f%% of the plain law's.\n",
           json_is_true(json_object_get(contact, "learned"))
               ? "The learned contact law is used:"
               : "Learning the contact law did not clearly help, so the plain one stands:",
           forecasts, plural(forecasts, "forecast", "forecasts"),
           100 * number_at(contact, "error_ratio"));
    if (variants > 0)
        printf("The centre of mass differs between runs; `variants` lists %.0f places.\n",
               variants);
}

static void print_noise(json_t *noise) {
    if (json_object_size(noise) > 0)
        puts("\nNoise (standard deviation of the residuals):");
    int width = widest_key(noise, 0);
    const char *name;
    json_t *entry;
    json_object_foreach(noise, name, entry) {
        printf("  %-*s  %.3g %s\n", width, name, number_at(entry, "deviation"),
               text_at(entry, "unit"));
    }
}

static void print_fit(const json_t *result) {
    fputs(json_is_true(json_object_get(result, "resumed")) ? "Resumed, and fitted " : "Fitted ",
          stdout);
    print_extent(result);
    printf(" in %.1f s.\n", number_at(result, "seconds"));
    print_parameters(json_object_get(result, "parameters"));
    print_networks(json_object_get(result, "networks"));
    print_contact(json_object_get(result, "contact"));
    print_noise(json_object_get(result, "noise"));
    const json_t *held_out = json_object_get(result, "held_out");
    double held = number_at(held_out, "trajectories");
    if (held > 0) {
        printf("\nMean open-loop error on %.0f held-out %s:\n", held,
               plural(held, "trajectory", "trajectories"));
        print_errors(json_object_get(held_out, "errors"));
    }
    putchar('\n');
    if (json_is_true(json_object_get(result, "cut_short")))
        puts("The time limit or Ctrl-C cut the fit short: these are the best values so far, and "
             "--resume goes on.");
    else if (json_is_false(json_object_get(result, "within_noise")))
        puts("Over whole trajectories the model strays from the data by more than the noise.");
    printf("Wrote %s\n", text_at(result, "output"));
    if (*text_at(result, "report"))
        printf("Wrote the report %s; open it in a browser\n", text_at(result, "report"));
}

static const struct argp_option FLAGS[] = {
    {"time-limit", FLAG_TIME_LIMIT, "S", 0, "Stop after S seconds with the best result so far", 0},
    {"resume", FLAG_RESUME, NULL, 0, "Go on from FITTED.checkpoint.yaml, or else from FITTED", 0},
    {"report", FLAG_REPORT, "PAGE", 0, "Also write an HTML page that shows how good the fit is", 0},
    {"uncertainty", FLAG_UNCERTAINTY, NULL, 0,
     "Also measure how forecasts scatter, for predict --samples", 0},
    {"output", FLAG_OUTPUT, "FITTED", 0, "The scene to write, with the learned values", 0},
    {0}};

const Command COMMAND_FIT = {
    .name = "fit",
    .summary = "learn a scene's {fit: ...} numbers and networks from recordings",
    .usage = "SCENE REC... -o FITTED.yaml [--time-limit S] [--report PAGE.html]",
    .help = "Learns every {fit: ...} number of the scene, with 95% intervals, and says which ones "
            "the data cannot determine. Networks are trained with them, and their weights go to "
            "FITTED.weights.npz. Every command takes the fitted scene."
            "\vExample:\n  visviva fit scene.yaml tosses.csv -o fitted.yaml",
    .flags = FLAGS,
    .required = {FLAG_OUTPUT},
    .least_files = 2,
    .most_files = INT_MAX,
    .spreads = true,
    .run = fit,
    .print = print_fit,
};
