#include <signal.h>
#include <string.h>

#include "arguments.h"
#include "cluster.h"
#include "run.h"

static const Command *const COMMANDS[] = {&COMMAND_SIMULATE, &COMMAND_FIT,  &COMMAND_PREDICT,
                                          &COMMAND_SCORE,    &COMMAND_PLAN, &COMMAND_SHOW,
                                          &COMMAND_CONVERT,  &COMMAND_VIEW, &COMMAND_RENDER,
                                          &COMMAND_TRAIN,    &COMMAND_POSE, &COMMAND_SAMPLE};
enum { COMMAND_COUNT = sizeof COMMANDS / sizeof *COMMANDS };

static void print_overview(FILE *stream) {
    fputs("Usage: visviva COMMAND FILE... [FLAG...]\n\n"
          "Learns a simulator from recorded motion.\n\n",
          stream);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-18s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nExample:\n"
          "  visviva fit scene.yaml tosses.csv -o fitted.yaml\n"
          "  visviva predict fitted.yaml new.csv --observe 0.1 -o prediction.csv\n"
          "  visviva score prediction.csv new.csv\n\n"
          "`visviva COMMAND --help` lists its flags; `visviva --version` gives the version.\n"
          "Exit status: 0 done, 1 the run failed, 2 wrong usage or bad input.\n",
          stream);
}

static const char GROUP[] = "kinematics"; // the first word of several commands

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static bool choose_in_group(Run *run, const char *word) {
    for (int i = 0; word && i < COMMAND_COUNT; i++) {
        const char *second = strchr(COMMANDS[i]->name, ' ');
        if (second && strcmp(word, second + 1) == 0)
            return (run->command = COMMANDS[i]);
    }
    if (word && !is_help(word))
        return run_fail(run, VV_BAD_INPUT, "%s takes train, pose or sample, not `%s`", GROUP, word);
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strchr(COMMANDS[i]->name, ' '))
            fprintf(word ? stdout : stderr, "Usage: visviva %s %s\n", COMMANDS[i]->name,
                    COMMANDS[i]->usage);
    return !word && run_fail(run, VV_BAD_INPUT, "%s takes train, pose or sample", GROUP);
}

// `words` ends with NULL.
static bool choose_command(Run *run, char **words) {
    const char *names[COMMAND_COUNT], *word = words[0];
    if (strcmp(word, GROUP) == 0)
        return choose_in_group(run, words[1]);
    for (int i = 0; i < COMMAND_COUNT; i++) {
        names[i] = strchr(COMMANDS[i]->name, ' ') ? GROUP : COMMANDS[i]->name;
        if (strcmp(word, names[i]) == 0)
            return (run->command = COMMANDS[i]);
    }
    if (word[0] == '-')
        return run_fail(run, VV_BAD_INPUT, "a command must come before `%s`; see `visviva --help`",
                        word);
    const char *nearest = vv_nearest_name(word, names, COMMAND_COUNT);
    if (nearest)
        return run_fail(run, VV_BAD_INPUT, "there is no command `%s`; did you mean `%s`?", word,
                        nearest);
    return run_fail(run, VV_BAD_INPUT, "there is no command `%s`; see `visviva --help`", word);
}

static void run_command(Run *run, int count, char **words) {
    int skipped = strcmp(words[0], GROUP) == 0;
    if (!choose_command(run, words) || !arguments_parse(run, count - skipped, words + skipped))
        return;
    if (run->arguments.help)
        arguments_print_help(run->command);
    else if ((run->command->spreads || run_is_first(run)) && run_start(run))
        run->command->run(run);
}

int main(int count, char **words) {
    signal(SIGXFSZ, SIG_IGN); // a limit on file size then fails a write, as a full disk does
    Run run = {0};
    cluster_start(&run);
    for (int i = 1; i < count; i++) // a mistake may come before the flag, and is reported in JSON
        run.arguments.json |= strcmp(words[i], "--json") == 0;

    const char *first = count > 1 ? words[1] : NULL;
    if (!first) {
        print_overview(stderr);
        run.status = VV_BAD_INPUT;
    } else if (strcmp(first, "--version") == 0) {
        printf("visviva %s\n", vv_version());
    } else if (!is_help(first)) {
        run_command(&run, count - 1, words + 1);
    } else if (count == 2) {
        print_overview(stdout);
    } else if (choose_command(&run, words + 2)) {
        arguments_print_help(run.command);
    }
    return cluster_finish(&run);
}
