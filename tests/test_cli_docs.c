// Runs what README.md and docs/*.md show, each page from the top in a folder of its own, which
// holds `examples/` and `build/`.
//   - A fenced block whose first line is `# NAME.EXT` is written to that file, less that line.
//     Where it has `bodies:`, `visviva show` must accept it by the end of the page.
//   - In a `console` block, lines that start with `$ visviva` or `$ build/` are run, with a short
//     time limit on `fit` and `plan`. They may go on after a backslash. Each must succeed, unless
//     the next line shows an error (`visviva: ...`); then it must end with status 1 or 2.
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

static bool starts_with(const char *text, const char *start) {
    return text && strncmp(text, start, strlen(start)) == 0;
}

// Takes out a time limit that is too long for a test.
static void drop_long_limit(char *command) {
    char *flag = strstr(command, "--time-limit "), *end;
    if (flag && strtod(flag + strlen("--time-limit "), &end) > 10)
        memset(flag, ' ', (size_t)(end - flag));
}

static void run_line(char *command, const char *following) {
    const char *fit = strstr(command, "visviva fit "), *plan = strstr(command, "visviva plan ");
    const char *limit = fit ? "--time-limit 2 " : plan ? "--time-limit 1 " : "";
    int head = (int)(fit    ? fit - command + strlen("visviva fit ")
                     : plan ? plan - command + strlen("visviva plan ")
                            : strlen(command));
    drop_long_limit(command);
    Outcome outcome = shell_run("%.*s%s%s", head, command, limit, command + head);
    bool shows_error =
        starts_with(following, "visviva: ") && !starts_with(following, "visviva: warning");
    if (shows_error ? outcome.status != 1 && outcome.status != 2 : outcome.status != 0)
        fail_msg("`%s` ended with %d:\n%s", command, outcome.status, outcome.errors);
    outcome_free(&outcome);
}

static void run_console(char *block) {
    for (char *joint; (joint = strstr(block, "\\\n"));)
        joint[0] = joint[1] = ' ';
    for (char *line; (line = strsep(&block, "\n"));)
        if (starts_with(line, "$ visviva ") || starts_with(line, "$ build/"))
            run_line(line + strlen("$ "), block);
}

static void take_block(const char *language, char *block) {
    if (strcmp(language, "console") == 0) {
        run_console(block);
        return;
    }
    const char *first = strsep(&block, "\n");
    if (block && fnmatch("# +([[:alnum:]_-]).+([[:alpha:]])", first, FNM_EXTMATCH) == 0)
        write_text(first + strlen("# "), block);
}

static void page_runs(void **state) {
    const char *path = *state;
    void *folder;
    assert_int_equal(enter_temporary_folder(&folder), 0);
    assert_int_equal(symlink(BUILD_FOLDER, "build"), 0);
    shell_succeed("cp -r '" SOURCE_FOLDER "/examples' .");
    char *text = read_text(path);
    for (char *rest = text; rest && (rest = strstr(rest, "\n```"));) {
        rest += strlen("\n```");
        const char *language = strsep(&rest, "\n");
        char *end = rest ? strstr(rest, "```") : NULL;
        if (!end) {
            fail_msg("%s has a block that never ends", path);
            break;
        }
        *end = '\0';
        take_block(language, rest);
        rest = end + 1;
    }
    shell_succeed(
        "for scene in $(grep -ls '^bodies:' ./*.yaml); do visviva show $scene || exit; done");
    free(text);
    assert_int_equal(leave_temporary_folder(&folder), 0);
}

int main(void) {
    glob_t pages;
    if (glob(SOURCE_FOLDER "/{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages) != 0)
        return 1;
    struct CMUnitTest tests[pages.gl_pathc];
    for (size_t i = 0; i < pages.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = basename(pages.gl_pathv[i]),
                                       .test_func = page_runs,
                                       .initial_state = pages.gl_pathv[i]};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&pages);
    return failed;
}
