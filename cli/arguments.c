#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

static const struct argp_option SHARED_FLAGS[] = {
    {NULL, 0, NULL, 0, "Which rows of a recording to read:", 2},
    {"trajectories", FLAG_TRAJECTORIES, "LIST", 0, "Labels and ranges, such as 0-99,120", 0},
    {"from", FLAG_FROM, "S", 0, "Leave out rows with an earlier t", 0},
    {"to", FLAG_TO, "S", 0, "Leave out rows with a later t", 0},
    {NULL, 0, NULL, 0, "For every command:", 3},
    {"json", FLAG_JSON, NULL, 0, "Print one JSON object and nothing else", 0},
    {"seed", FLAG_SEED, "N", 0, "Seed of random choices (default 0)", 0},
    {"threads", FLAG_THREADS, "N", 0, "Default: all cores. Results do not depend on it", 0},
    {"quiet", FLAG_QUIET, NULL, 0, "No progress, warnings or summary of an output", 0},
    {"help", FLAG_HELP, NULL, 0, "Show this help", 0},
    {0}};

enum { MOST_FLAGS = 32 };

// A command's own flags and the shared ones, ending with zeros.
typedef struct {
    struct argp_option items[MOST_FLAGS];
} Flags;

static Flags flags_of(const Command *command) {
    Flags flags = {0};
    int count = 0;
    for (; command->flags[count].name; count++)
        flags.items[count] = command->flags[count];
    for (const struct argp_option *shared = SHARED_FLAGS; shared->doc; shared++)
        flags.items[count++] = *shared;
    return flags;
}

typedef struct {
    Run *run;
    Flags flags;
    bool given[MOST_FLAGS];
    int understood; // words so far
} Parser;

static int flag_index(const Parser *parser, int key) {
    for (int i = 0; i < MOST_FLAGS; i++)
        if (parser->flags.items[i].name && parser->flags.items[i].key == key)
            return i;
    return -1;
}

static bool take_number(Run *run, const char *flag, const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return (end != text && !*end && !isnan(*number)) ||
           run_fail(run, VV_BAD_INPUT, "--%s takes a number, such as 2.5, not `%s`", flag, text);
}

static bool take_whole(Run *run, const char *flag, const char *text, uint64_t least, uint64_t most,
                       uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end && !errno && *number >= least &&
            *number <= most) ||
           run_fail(run, VV_BAD_INPUT, "--%s takes a whole number, %d or more, not `%s`", flag,
                    (int)least, text);
}

static bool take_count(Run *run, const char *flag, const char *text, int least, double *count) {
    uint64_t whole;
    bool done = take_whole(run, flag, text, (uint64_t)least, INT_MAX, &whole);
    *count = (double)whole;
    return done;
}

static bool take_flag(Run *run, Flag key, const char *flag, const char *text) {
    Arguments *arguments = &run->arguments;
    switch (key) {
    case FLAG_OUTPUT:
        return (arguments->output = text);
    case FLAG_INPUTS:
        return (arguments->inputs = text);
    case FLAG_SCENE:
        return (arguments->scene = text);
    case FLAG_ORIGINAL:
        return (arguments->original = text);
    case FLAG_GUESS:
        return (arguments->guess = text);
    case FLAG_WRITE_SCENE:
        return (arguments->scene_output = text);
    case FLAG_REPORT:
        return (arguments->report = text);
    case FLAG_FORMAT:
        return (arguments->format = text);
    case FLAG_SIZE:
        return (arguments->size = text);
    case FLAG_IMAGE:
        return (arguments->image = text);
    case FLAG_TRAJECTORIES:
        return (arguments->reading.trajectories = text);
    case FLAG_HELP:
        return (arguments->help = true);
    case FLAG_QUIET:
        return (arguments->quiet = true);
    case FLAG_JSON:
        return (arguments->json = true);
    case FLAG_ENERGY:
        return (arguments->energy = true);
    case FLAG_FROM:
        return take_number(run, flag, text, &arguments->reading.from);
    case FLAG_TO:
        return take_number(run, flag, text, &arguments->reading.to);
    case FLAG_DURATION:
        return take_number(run, flag, text, &arguments->duration);
    case FLAG_RATE:
        return take_number(run, flag, text, &arguments->rate);
    case FLAG_TIME_LIMIT:
        return take_number(run, flag, text, &arguments->time_limit);
    case FLAG_OBSERVE:
        return take_number(run, flag, text, &arguments->observe);
    case FLAG_ITERATIONS:
        return take_count(run, flag, text, 0, &arguments->iterations);
    case FLAG_STARTS:
        return take_count(run, flag, text, 1, &arguments->starts);
    case FLAG_SAMPLES:
        return take_count(run, flag, text, 1, &arguments->samples);
    case FLAG_UNCERTAINTY:
        return (arguments->uncertainty = true);
    case FLAG_RESUME:
        return (arguments->resume = true);
    case FLAG_MODES:
        return take_count(run, flag, text, 1, &arguments->modes);
    case FLAG_GENERATED:
        return take_count(run, flag, text, 0, &arguments->generated);
    case FLAG_COUNT:
        return take_count(run, flag, text, 1, &arguments->count);
    case FLAG_START:
        return (arguments->start = text);
    case FLAG_UNORDERED:
        return (arguments->unordered = true);
    case FLAG_SEED:
        return take_whole(run, flag, text, 0, UINT64_MAX, &arguments->context.seed);
    case FLAG_THREADS: {
        uint64_t threads;
        bool done = take_whole(run, flag, text, 1, INT_MAX, &threads);
        arguments->context.threads = (int)threads;
        return done;
    }
    }
    return false;
}

static error_t take_word(int key, char *text, struct argp_state *state) {
    Parser *parser = state->input;
    Arguments *arguments = &parser->run->arguments;
    int index = flag_index(parser, key);
    if (key == ARGP_KEY_ARG)
        arguments->files[arguments->file_count++] = text;
    else if (index < 0)
        return ARGP_ERR_UNKNOWN;
    else if (take_flag(parser->run, (Flag)key, parser->flags.items[index].name, text))
        parser->given[index] = true;
    else
        return EINVAL;
    parser->understood = state->next;
    return 0;
}

// argp does not say why it stopped at a word.
static bool refuse_flag(const Parser *parser, const char *word) {
    Run *run = parser->run;
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    const char *names[MOST_FLAGS];
    for (int i = 0; i < MOST_FLAGS; i++) {
        const struct argp_option *flag = &parser->flags.items[i];
        names[i] = flag->name;
        bool is_short = start == word + 1 && name[0] == flag->key && !name[1];
        bool is_long = start == word + 2 && flag->name && strcmp(name, flag->name) == 0;
        if (flag->name && (is_short || is_long))
            return run_fail(run, VV_BAD_INPUT, "--%s %s", flag->name,
                            flag->arg ? "needs a value" : "takes no value");
    }
    const char *command = run->command->name, *nearest = vv_nearest_name(name, names, MOST_FLAGS);
    if (nearest)
        return run_fail(run, VV_BAD_INPUT, "%s has no flag `%s`; did you mean --%s?", command, word,
                        nearest);
    return run_fail(run, VV_BAD_INPUT, "%s has no flag `%s`; see `visviva %s --help`", command,
                    word, command);
}

#define USAGE "\nUsage: visviva %s %s"

static bool check_complete(const Parser *parser) {
    Run *run = parser->run;
    const Command *command = run->command;
    if (run->arguments.file_count < command->least_files)
        return run_fail(run, VV_BAD_INPUT, "too few files" USAGE, command->name, command->usage);
    if (run->arguments.file_count > command->most_files)
        return run_fail(run, VV_BAD_INPUT, "`%s` is one file too many" USAGE,
                        run->arguments.files[command->most_files], command->name, command->usage);
    for (size_t i = 0; i < sizeof command->required / sizeof *command->required; i++) {
        int index = flag_index(parser, (int)command->required[i]);
        if (index >= 0 && !parser->given[index])
            return run_fail(run, VV_BAD_INPUT, "%s--%s is missing" USAGE,
                            command->required[i] == FLAG_OUTPUT ? "-o or " : "",
                            parser->flags.items[index].name, command->name, command->usage);
    }
    return true;
}

bool arguments_parse(Run *run, int count, char **words) {
    Arguments *arguments = &run->arguments;
    arguments->duration = arguments->rate = arguments->time_limit = arguments->samples =
        arguments->observe = NAN;
    arguments->iterations = arguments->starts = NAN;
    arguments->modes = arguments->generated = arguments->count = NAN;
    arguments->context = VV_CONTEXT_DEFAULTS;
    arguments->reading = VV_READ_DEFAULTS;
    arguments->files = calloc((size_t)count, sizeof *arguments->files);
    if (!arguments->files)
        return run_fail(run, VV_FAILED, "out of memory");

    Parser parser = {.run = run, .flags = flags_of(run->command), .understood = 1};
    struct argp argp = {.options = parser.flags.items, .parser = take_word};
    if (argp_parse(&argp, count, words, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parser) == 0)
        return arguments->help || check_complete(&parser);
    if (run->status != VV_OK)
        return false;
    return refuse_flag(&parser, words[parser.understood < count ? parser.understood : count - 1]);
}

void arguments_print_help(const Command *command) {
    Flags flags = flags_of(command);
    struct argp argp = {.options = flags.items, .doc = command->help};
    printf("Usage: visviva %s %s\n\n", command->name, command->usage);
    argp_help(&argp, stdout, ARGP_HELP_LONG | ARGP_HELP_DOC, "visviva");
}
