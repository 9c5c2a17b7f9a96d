// Stopping a call through its context: before it starts, and from another thread at any moment.
#include <pthread.h>
#include <unistd.h>

#include "support/check.h"
#include "visviva.h"

#define BALL(restitution)                                                                          \
    "bodies:\n"                                                                                    \
    "  floor: {shape: {plane: [0, 0, 1]}}\n"                                                       \
    "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.4], velocity: [1, 0, 0]}\n"                 \
    "contact: {restitution: " restitution "}\n"
#define BLOB(stiffness)                                                                            \
    "materials: {m: {kind: springs, stiffness: " stiffness "}}\n"                                  \
    "bodies:\n"                                                                                    \
    "  floor: {shape: {plane: [0, 0, 1]}}\n"                                                       \
    "  blob: {kind: soft, shape: {box: [0.1, 0.1, 0.1]}, nodes: 27, material: m,\n"                \
    "         position: [0, 0, 0.06]}\n"

static const char TASK[] = "duration: 1\nvary: {ball.velocity: {}, ball.force: {rate: 20}}\n"
                           "goals: [{of: ball.position, target: [1, 1, -1]}]\n";

static volatile int stop;
static vv_context *context;
static vv_scene *scene;
static vv_recording *recording;

static void prepare(const char *truth, const char *guess, double duration) {
    stop = VV_GO_ON;
    vv_scene_free(scene);
    vv_recording_free(recording);
    assert_int_equal(vv_scene_parse(context, truth, NULL, &scene), VV_OK);
    assert_int_equal(vv_simulate(context, scene, duration, NULL, &recording), VV_OK);
    vv_scene_free(scene);
    assert_int_equal(vv_scene_parse(context, guess, NULL, &scene), VV_OK);
}

static int start(void **state) {
    (void)state;
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.stop = &stop;
    options.threads = 2;
    context = vv_context_create();
    return vv_context_configure(context, &options) != VV_OK;
}

static int finish(void **state) {
    (void)state;
    vv_scene_free(scene);
    vv_recording_free(recording);
    vv_context_free(context);
    return 0;
}

// Each makes one call, and leaves its description where it has one.
typedef vv_status Work(char **json);

static vv_status simulate_for_months(char **json) {
    (void)json;
    vv_simulate_options options = VV_SIMULATE_DEFAULTS;
    options.rate = 1e-4;
    vv_recording *motion;
    return vv_simulate(context, scene, 1e7, &options, &motion);
}

static vv_status roll_out_for_hours(char **json) {
    (void)json;
    const char *varied[] = {"ball.velocity", NULL}, *columns[] = {"ball.x", NULL};
    vv_rollout_options options = VV_ROLLOUT_DEFAULTS;
    options.rate = 1e-4;
    vv_rollout *rollout;
    assert_int_equal(vv_rollout_create(context, scene, 1e4, varied, columns, &options, &rollout),
                     VV_OK);
    double values[] = {1, 0, 0, 2, 0, 0}, adjoints[] = {0, 1, 0, 1}, gradient[6];
    vv_status status = vv_rollout_gradient(context, rollout, 2, values, adjoints, gradient);
    vv_rollout_free(rollout);
    return status;
}

static vv_status predict(char **json) {
    (void)json;
    vv_predict_options options = VV_PREDICT_DEFAULTS;
    options.duration = 1000;
    vv_recording *prediction;
    vv_status status = vv_predict(context, scene, recording, &options, &prediction);
    vv_recording_free(prediction);
    return status;
}

static vv_status fit(char **json) {
    vv_fit *made;
    vv_status status = vv_fit_scene(context, scene, &recording, 1, NULL, &made);
    if (status == VV_OK)
        status = vv_fit_describe(context, made, json);
    vv_fit_free(made);
    return status;
}

static vv_status plan(char **json) {
    vv_plan *made;
    vv_status status = vv_plan_text(context, scene, TASK, NULL, &made);
    if (status == VV_OK)
        status = vv_plan_describe(context, made, json);
    vv_plan_free(made);
    return status;
}

static vv_status train(char **json) {
    vv_training_options options = VV_TRAINING_DEFAULTS;
    options.generated = 5000;
    vv_kinematics *made;
    vv_status status = vv_kinematics_train(context, NULL, 0, &options, &made);
    if (status == VV_OK)
        status = vv_kinematics_describe(context, made, json);
    vv_kinematics_free(made);
    return status;
}

typedef struct {
    vv_stop how;
    unsigned delay; // microseconds
} Request;

static void *ask(void *argument) {
    const Request *request = argument;
    usleep(request->delay);
    __atomic_store_n(&stop, request->how, __ATOMIC_RELAXED);
    return NULL;
}

static vv_status interrupt(Work *work, Request request, char **json) {
    stop = request.delay ? VV_GO_ON : (int)request.how;
    pthread_t asker;
    assert_int_equal(pthread_create(&asker, NULL, ask, &request), 0);
    vv_status status = work(json);
    pthread_join(asker, NULL);
    if (status != VV_OK) {
        assert_string_equal(vv_context_message(context), "stopped at the caller's request");
        assert_int_equal(status, VV_FAILED);
    }
    return status;
}

static void runs_fail_at_either_request(void **state) {
    (void)state;
    prepare(BALL("1"), BALL("1"), 1);
    for (vv_stop how = VV_STOP_SOON; how <= VV_STOP_NOW; how++) {
        assert_int_equal(interrupt(simulate_for_months, (Request){how, 5000}, NULL), VV_FAILED);
        assert_int_equal(interrupt(roll_out_for_hours, (Request){how, 5000}, NULL), VV_FAILED);
        assert_int_equal(interrupt(predict, (Request){how, 0}, NULL), VV_FAILED);
    }
    prepare(BLOB("100"), BLOB("100"), 0.01);
    assert_int_equal(interrupt(simulate_for_months, (Request){VV_STOP_SOON, 5000}, NULL),
                     VV_FAILED);
}

static void searches_end_as_at_their_time_limit(void **state) {
    (void)state;
    prepare(BALL("0.8"), BALL("{fit: 0.5}"), 1);
    Work *const searches[] = {fit, plan, train};
    for (size_t k = 0; k < sizeof searches / sizeof *searches; k++) {
        char *json = NULL;
        assert_int_equal(interrupt(searches[k], (Request){VV_STOP_SOON, 0}, &json), VV_OK);
        assert_contains(json, "\"cut_short\": true");
        vv_text_free(json);
        assert_int_equal(interrupt(searches[k], (Request){VV_STOP_NOW, 0}, &json), VV_FAILED);
    }
}

// The sanitizers watch what a run that is cut off leaves behind.
static void interrupt_often(Work *work) {
    for (unsigned delay = 500; delay < 100000; delay *= 3) {
        char *json = NULL;
        interrupt(work, (Request){VV_STOP_NOW, delay}, &json);
        vv_text_free(json);
    }
}

static void any_moment_will_do(void **state) {
    (void)state;
    prepare(BALL("0.8"), BALL("{fit: 0.5}"), 1);
    interrupt_often(fit);
    interrupt_often(plan);
    interrupt_often(predict);
    prepare(BALL("0.8") "forces: {air: {kind: drag, of: [ball], quadratic: 0.5}}\n",
            BALL("0.8") "forces: {air: {kind: dissipation, of: [ball]}}\n", 1);
    interrupt_often(fit);
    prepare(BLOB("100"), BLOB("{fit: 50}"), 0.2);
    interrupt_often(fit);
}

static void an_old_request_does_not_hide_bad_options(void **state) {
    (void)state;
    stop = VV_STOP_NOW;
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.threads = -1;
    assert_int_equal(vv_context_configure(context, &options), VV_BAD_INPUT);
    assert_contains(vv_context_message(context), "threads");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_fail_at_either_request),
        cmocka_unit_test(searches_end_as_at_their_time_limit),
        cmocka_unit_test(any_moment_will_do),
        cmocka_unit_test(an_old_request_does_not_hide_bad_options),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
