// Nothing is lost to a kill, Ctrl-C, a full disk, or an output that names an input.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/call.h"
#include "api/handles.h"
#include "support/cart.h"
#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

static vv_context *context;
static vv_scene *cart;
static vv_recording *runs;

// A file changes only when it is renamed. This takes the C library's place in the engine.
static int renames_left = -1;
static bool is_killed; // when none is left; otherwise the disk is full

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int rename(const char *from, const char *to) {
    if (renames_left < 0 || renames_left-- > 0)
        return renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (is_killed)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

static int start(void **state) {
    int failed = enter_temporary_folder(state);
    write_cart(5, 8);
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.threads = 1;
    context = vv_context_create();
    failed = failed || vv_context_configure(context, &options) ||
             vv_scene_read(context, "cart.yaml", &cart);
    vv_read_options reading = VV_READ_DEFAULTS;
    reading.scene = cart;
    return failed || vv_recording_read(context, "cart.csv", &reading, &runs);
}

static int finish(void **state) {
    vv_recording_free(runs);
    vv_scene_free(cart);
    vv_context_free(context);
    return leave_temporary_folder(state);
}

// The last weight tells one set from another.
static vv_status write_marked(vv_fit *fit, double mark, const char *path) {
    fit->fit->weights[cart->scene->weight_count - 1] = mark;
    return vv_fit_write(context, fit, path);
}

static double read_mark(const char *path) {
    vv_scene *scene;
    if (vv_scene_read(context, path, &scene) != VV_OK)
        fail_msg("%s", vv_context_message(context));
    double mark = scene->scene->weights[scene->scene->weight_count - 1];
    vv_scene_free(scene);
    return mark;
}

static bool write_until_killed(vv_fit *fit, double mark, int renames) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        renames_left = renames;
        is_killed = true;
        _exit((int)write_marked(fit, mark, "pair/fitted.yaml"));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || status == SIGKILL);
    return status;
}

// Each write starts from whatever the last one left.
static void a_scene_and_its_weights_change_together(void **state) {
    (void)state;
    enum { RENAMES = 4, SCENE_RENAMED = 2 };
    vv_fit *fit;
    assert_int_equal(vv_fit_scene(context, cart, &runs, 1, NULL, &fit), VV_OK);
    shell_succeed("mkdir pair");
    assert_int_equal(write_marked(fit, 0, "pair/fitted.yaml"), VV_OK);
    int standing = 0, mark = 0;
    for (int turn = 0; turn < 2 * (RENAMES + 1); turn++) {
        int renames = 3 * turn % (RENAMES + 1);
        assert_int_equal(write_until_killed(fit, ++mark, renames), renames < RENAMES);
        standing = renames >= SCENE_RENAMED ? mark : standing;
        assert_near(read_mark("pair/fitted.yaml"), standing, 0);
    }
    for (int renames = 0; renames <= RENAMES; renames++) {
        renames_left = renames;
        vv_status status = write_marked(fit, ++mark, "pair/fitted.yaml");
        renames_left = -1;
        assert_int_equal(status, renames >= SCENE_RENAMED ? VV_OK : VV_FAILED);
        standing = status == VV_OK ? mark : standing;
        assert_near(read_mark("pair/fitted.yaml"), standing, 0);
    }
    shell_succeed("test \"$(echo pair/*)\" = 'pair/fitted.weights.npz pair/fitted.yaml'");
    vv_fit_free(fit);
}

// Lingers until a checkpoint is due, and gives up once there is one.
static void linger(void *stop, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    if (access("long.checkpoint.yaml", F_OK) == 0)
        *(int *)stop = VV_STOP_NOW;
    else
        sleep(CHECKPOINT_INTERVAL);
}

static void a_fit_resumes_from_its_checkpoint(void **state) {
    (void)state;
    int stop = VV_GO_ON;
    vv_context *slow = vv_context_create();
    vv_context_options listening = {sizeof listening, 1, .on_progress = linger, .listener = &stop,
                                    .stop = &stop};
    vv_fit_options options = VV_FIT_DEFAULTS;
    options.output = "long.yaml";
    vv_fit *fit;
    assert_int_equal(vv_context_configure(slow, &listening), VV_OK);
    assert_int_equal(vv_fit_scene(slow, cart, &runs, 1, &options, &fit), VV_FAILED);
    vv_context_free(slow);

    shell_succeed("visviva show long.checkpoint.yaml && ! test -e long.yaml");
    shell_succeed("sed 's/width: 2/width: 3/' cart.yaml >wider.yaml && mkdir other &&"
                  " cp long.* other");
    shell_expect(0, "learns other things",
                 "visviva fit wider.yaml cart.csv -o other/long.yaml --resume --time-limit 0.01");
    json_t *result = shell_json(0, "visviva fit cart.yaml cart.csv -o long.yaml --resume");
    assert_true(json_is_true(json_at(result, "resumed")));
    json_decref(result);
    shell_succeed("test \"$(echo long.*)\" = 'long.weights.npz long.yaml'");
    result = shell_json(0, "visviva simulate long.yaml --duration 0.1 -o run.csv");
    assert_near(json_number_at(result, "ranges/cart.offset/max"), 1.5 * 0.01 / 2, 2e-4);
    json_decref(result);
}

static void resuming_takes_the_numbers_and_keeps_edits(void **state) {
    (void)state;
    write_text("fall.csv", "t,stone.z\n0,0\n0.1,-0.05\n0.2,-0.2\n0.3,-0.45\n0.4,-0.8\n");
    write_text("stone.yaml", "bodies: {stone: {kind: particle, mass: 1}}\ngravity: {fit: 5}\n");
    shell_expect(0, "starts anew", "visviva fit stone.yaml fall.csv -o fell.yaml --resume");
    shell_succeed("sed -i 's/mass: 1/mass: 7/' stone.yaml");
    json_t *result = shell_json(0, "visviva fit stone.yaml fall.csv -o fell.yaml --resume");
    assert_near(json_number_at(result, "parameters/gravity/guess"), 10, 1e-3);
    json_decref(result);
    shell_succeed("grep -q 'mass: 7' fell.yaml");
}

// Signals the command as soon as it catches SIGINT, which is bit 2 of its mask.
static json_t *interrupt(const char *command, const char *signal_name) {
    Outcome outcome = shell_run(
        "visviva %s --threads 1 --json & until grep -q '^Name.*visviva' /proc/$!/status &&"
        " grep -q '^SigCgt.*[2367abef]$' /proc/$!/status; do kill -0 $! || exit; sleep 0.01; done;"
        " kill -%s $!; wait $!",
        command, signal_name);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.errors, "best result so far");
    json_t *result = json_loads(outcome.out, 0, NULL);
    assert_true(json_is_true(json_at(result, "cut_short")));
    outcome_free(&outcome);
    return result;
}

static void a_signal_gives_the_best_result_so_far(void **state) {
    (void)state;
    shell_succeed("cp '" SOURCE_FOLDER
                  "'/examples/billiards/t*.yaml . && make_tosses '" SOURCE_FOLDER
                  "/examples/tosses/truth.yaml' 20 1 tosses.csv");
    json_decref(interrupt(
        "fit '" SOURCE_FOLDER "/examples/tosses/guess.yaml' tosses.csv -o box.yaml", "INT"));
    json_decref(interrupt("plan truth.yaml task.yaml -o shot.csv", "TERM"));
    shell_succeed("visviva show box.yaml && visviva show shot.csv");
}

static void inputs_are_spared(void **state) {
    (void)state;
    write_text("index.csv", "trajectory,m\n0,1\n");
    write_text("tabled.yaml", "bodies: {a: {}}\nrecording: {table: index.csv}");
    write_text("arm.urdf", "<robot><link name='a'/></robot>");
    shell_expect(2, "which tabled.yaml names",
                 "visviva simulate tabled.yaml --duration 1 -o ./index.csv");
    shell_expect(2, "replace the input",
                 "visviva render cart.yaml cart.csv --format png -o cart.csv");
    shell_expect(2, "end the name in .yaml", "visviva fit arm.urdf cart.csv -o arm.urdf");
    shell_succeed(
        "visviva fit cart.yaml cart.csv -o same.yml --time-limit 0.01 && cp same.weights.npz kept"
        " && visviva fit same.yml cart.csv -o same.yaml && cmp same.weights.npz kept"
        " && visviva show same.yaml");
}

// Root may write any folder, so it gives up that right first.
static void a_read_only_folder_is_refused(void **state) {
    (void)state;
    Outcome outcome =
        shell_run("mkdir -m 555 locked && %s visviva fit cart.yaml cart.csv -o locked/a.yaml",
                  geteuid() ? "" : "setpriv --bounding-set -dac_override");
    assert_contains(outcome.errors, "locked/a.yaml cannot be written");
    assert_int_equal(outcome.status, 2);
    outcome_free(&outcome);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scene_and_its_weights_change_together),
        cmocka_unit_test(a_fit_resumes_from_its_checkpoint),
        cmocka_unit_test(resuming_takes_the_numbers_and_keeps_edits),
        cmocka_unit_test(a_signal_gives_the_best_result_so_far),
        cmocka_unit_test(inputs_are_spared),
        cmocka_unit_test(a_read_only_folder_is_refused),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
