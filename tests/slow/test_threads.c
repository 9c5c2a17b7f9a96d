// Two threads use two models at once, each on one thread, and get what each gets alone.
// `make test-threads` runs it under ThreadSanitizer.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "support/check.h"
#include "support/files.h"
#include "visviva.h"

#define MIXED SOURCE_FOLDER "/examples/mixed/"

static const char TOSS[] = "bodies:\n"
                           "  floor: {shape: {plane: [0, 0, 1]}}\n"
                           "  die: {shape: {mesh: die.stl, scale: 0.1}, position: [0, 0, 0.03],\n"
                           "        velocity: [1, 0, 0], spin: [1, 2, 0]}\n"
                           "contact: {friction: {fit: %g}}\n";
static const char TASK[] = "duration: 0.2\n"
                           "vary: {die.velocity: {}}\n"
                           "goals: [{of: die.position, target: [0.1, 0, null]}]\n";

// libzip calls mktime, whose time zone glibc guards with a lock that the sanitizer cannot see.
// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void) {
    return "race:libzip.so\n";
}

typedef struct {
    const char *name;
    double friction, duration;
    double fitted, loss, predicted, mixed; // its results
    vv_context *context;
    char error[512];
} Job;

static bool fit_and_plan(Job *job, const vv_scene *guess, vv_recording *toss) {
    vv_context *context = job->context;
    vv_fit *fit = NULL;
    vv_scene *fitted = NULL;
    vv_recording *prediction = NULL;
    vv_plan *plan = NULL;
    vv_predict_options ahead = VV_PREDICT_DEFAULTS;
    vv_plan_options brief = VV_PLAN_DEFAULTS;
    char *page = NULL, path[64];
    ahead.observe = 0;
    brief.starts = 1;
    brief.iterations = 3;
    snprintf(path, sizeof path, "%s.yaml", job->name);
    bool done = !vv_fit_scene(context, guess, &toss, 1, NULL, &fit) &&
                !vv_fit_report(context, fit, &toss, 1, &page) &&
                !vv_fit_write(context, fit, path) && !vv_scene_read(context, path, &fitted) &&
                !vv_predict(context, fitted, toss, &ahead, &prediction) &&
                !vv_plan_text(context, fitted, TASK, &brief, &plan);
    if (done) {
        job->fitted = vv_fit_parameter(fit, 0)->value;
        job->predicted = vv_recording_column(prediction, "die.x")[10];
        job->loss = vv_plan_loss(plan);
    }
    vv_text_free(page);
    vv_plan_free(plan);
    vv_recording_free(prediction);
    vv_scene_free(fitted);
    vv_fit_free(fit);
    return done;
}

static bool learn_a_toss(Job *job) {
    vv_context *context = job->context;
    vv_scene *truth = NULL, *guess = NULL;
    vv_recording *motion = NULL, *toss = NULL;
    vv_read_options reading = VV_READ_DEFAULTS;
    char true_text[sizeof TOSS + 32], guess_text[sizeof TOSS + 32], path[64];
    snprintf(true_text, sizeof true_text, TOSS, job->friction);
    snprintf(guess_text, sizeof guess_text, TOSS, 0.25);
    snprintf(path, sizeof path, "%s.csv", job->name);
    bool done = !vv_scene_parse(context, true_text, NULL, &truth) &&
                !vv_scene_parse(context, guess_text, NULL, &guess) &&
                !vv_simulate(context, truth, 0.2, NULL, &motion) &&
                !vv_recording_write(context, motion, path);
    reading.scene = guess;
    done = done && !vv_recording_read(context, path, &reading, &toss) &&
           fit_and_plan(job, guess, toss);
    vv_recording_free(toss);
    vv_recording_free(motion);
    vv_scene_free(guess);
    vv_scene_free(truth);
    return done;
}

// A jointed arm, a learned material and a latent body.
static bool draw_every_kind(Job *job) {
    vv_context *context = job->context;
    vv_scene *scene = NULL, *robot = NULL;
    vv_recording *motion = NULL, *again = NULL;
    vv_render_options small = VV_RENDER_DEFAULTS;
    char archive[64], picture[64];
    small.width = small.height = 64;
    snprintf(archive, sizeof archive, "%s.npz", job->name);
    snprintf(picture, sizeof picture, "%s.png", job->name);
    bool done = !vv_scene_read(context, SOURCE_FOLDER "/tests/robots/arm.urdf", &robot) &&
                !vv_scene_read(context, MIXED "guess.yaml", &scene) &&
                !vv_simulate(context, scene, job->duration, NULL, &motion) &&
                !vv_recording_write(context, motion, archive) &&
                !vv_recording_read(context, archive, NULL, &again) &&
                !vv_render(context, scene, motion, picture, &small, NULL);
    if (done)
        job->mixed = vv_recording_column(again, "jelly.x")[vv_recording_row_count(again) - 1];
    vv_recording_free(again);
    vv_recording_free(motion);
    vv_scene_free(scene);
    vv_scene_free(robot);
    return done;
}

static void *do_job(void *self) {
    Job *job = self;
    vv_context_options alone = VV_CONTEXT_DEFAULTS;
    alone.threads = 1;
    job->context = vv_context_create();
    if (vv_context_configure(job->context, &alone) || !learn_a_toss(job) || !draw_every_kind(job))
        snprintf(job->error, sizeof job->error, "failed: %s", vv_context_message(job->context));
    vv_context_free(job->context);
    return NULL;
}

static void write_tetrahedron(const char *path) {
#define FACET(a, b, c)                                                                             \
    "facet normal 0 0 0\nouter loop\nvertex " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet"  \
    "\n"
    write_text(path, "solid die\n" FACET("0 0 0", "0 1 0", "1 0 0") FACET("0 0 0", "1 0 0", "0 0 1")
                         FACET("0 0 0", "0 0 1", "0 1 0")
                             FACET("1 0 0", "0 1 0", "0 0 1") "endsolid die\n");
}

static void two_threads_get_what_each_gets_alone(void **state) {
    (void)state;
    Job together[] = {{"first", .friction = 0.2, .duration = 0.2},
                      {"second", .friction = 0.3, .duration = 0.25}};
    Job alone[] = {together[0], together[1]};
    pthread_t threads[2];
    write_tetrahedron("die.stl");
    for (int k = 0; k < 2; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, do_job, &together[k]), 0);
    for (int k = 0; k < 2; k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    for (int k = 0; k < 2; k++) {
        do_job(&alone[k]);
        assert_string_equal(together[k].error, "");
        assert_near(together[k].fitted, together[k].friction, 1e-3);
        assert_near(together[k].fitted, alone[k].fitted, 0);
        assert_near(together[k].predicted, alone[k].predicted, 0);
        assert_near(together[k].loss, alone[k].loss, 0);
        assert_near(together[k].mixed, alone[k].mixed, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_threads_get_what_each_gets_alone)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
