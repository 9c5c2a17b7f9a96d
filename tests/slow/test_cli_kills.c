// A network's fit is killed at random moments, again and again, as it replaces its earlier result.
// Whatever stands afterwards must be one of the results, whole.
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "format/scene/scene_file.h"
#include "support/cart.h"
#include "support/check.h"
#include "support/files.h"

enum { KILLS = 200, RESULTS = 2 };

static pid_t start_fit(int result) {
    static char *const SELECTIONS[RESULTS] = {"0-4", "1-5"};
    char *const words[] = {"visviva",          "fit",     "cart.yaml", "cart.csv", "-o",
                           "fitted.yaml",      "--quiet", "--threads", "1",        "--trajectories",
                           SELECTIONS[result], NULL};
    pid_t child;
    assert_int_equal(posix_spawn(&child, BUILD_FOLDER "/visviva", NULL, NULL, words, environ), 0);
    return child;
}

static bool was_killed(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || status == SIGKILL);
    return status;
}

static uint64_t standing_weights(void) {
    Context context = {0};
    Scene *scene = scene_read(&context, "fitted.yaml");
    if (!scene)
        fail_msg("%s", context.message);
    uint64_t hash = scene ? hash_numbers(0, scene->weights, scene->weight_count) : 0;
    scene_free(scene);
    return hash;
}

// Writing is a small part of a run, so every other kill comes after one of its first renames.
static pid_t start_and_wait(int result, bool until_writing, double duration, Random *random) {
    int watch = inotify_init1(IN_CLOEXEC);
    assert_true(inotify_add_watch(watch, ".", IN_MOVED_TO) >= 0);
    pid_t child = start_fit(result);
    char events[4096];
    if (until_writing)
        assert_true(read(watch, events, sizeof events) > 0);
    usleep((unsigned)(1e6 * random_uniform(random, 0, until_writing ? 0.002 : duration)));
    kill(child, SIGKILL);
    close(watch);
    return child;
}

static void kills_lose_no_result(void **state) {
    (void)state;
    write_cart(6, 8);
    uint64_t whole[RESULTS];
    double duration = INFINITY;
    for (int result = 0; result < RESULTS; result++) {
        double start = wall_seconds();
        assert_false(was_killed(start_fit(result)));
        duration = fmin(duration, wall_seconds() - start);
        whole[result] = standing_weights();
    }
    assert_true(whole[0] != whole[1]);
    Random random = {11};
    int standing = 1, replaced = 0;
    for (int kills = 0, turn = 0; kills < KILLS; turn++) {
        bool killed = was_killed(start_and_wait(!standing, turn % 2, duration, &random));
        uint64_t found = standing_weights();
        assert_true(found == whole[!standing] || (killed && found == whole[standing]));
        kills += killed;
        replaced += killed && found != whole[standing];
        standing = found == whole[1];
    }
    print_message("%d kills left the old pair, and %d the new one\n", KILLS - replaced, replaced);
    assert_in_range(replaced, 1, KILLS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kills_lose_no_result)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
