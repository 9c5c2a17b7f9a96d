// Each place that asks for memory is refused it once, in turn. The call must then fail and say so,
// or manage without. The linker sends the engine's requests through the functions here.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "support/cart.h"
#include "support/check.h"
#include "support/files.h"
#include "visviva.h"

enum { MOST_PLACES = 1 << 12 };

static const void *refused[MOST_PLACES]; // a hash table
static const void *latest;               // the place that this run has refused
static bool is_armed;

static bool refuses(const void *place) {
    if (!is_armed || latest)
        return false;
    size_t slot = (uintptr_t)place % MOST_PLACES;
    while (refused[slot] && refused[slot] != place)
        slot = (slot + 1) % MOST_PLACES;
    if (refused[slot])
        return false;
    latest = refused[slot] = place;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return refuses(__builtin_return_address(0)) ? 0 : __real_##name arguments;                 \
    }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(void *, arena_take, (Arena * arena, size_t count, size_t size), (arena, count, size))
WRAP(void *, arena_zeroed, (Arena * arena, size_t count, size_t size), (arena, count, size))
WRAP(void *, arena_lines, (Arena * arena, size_t count, size_t size), (arena, count, size))
WRAP(void *, arena_copy, (Arena * arena, const void *items, int count, int room, size_t size),
     (arena, items, count, room, size))
WRAP(bool, array_grow, (void *array, size_t *capacity, size_t count, size_t size),
     (array, capacity, count, size))
WRAP(bool, vectors_grow, (double **array, size_t *capacity, size_t count), (array, capacity, count))

char *__real_arena_format(Arena *arena, const char *format, ...);
char *__wrap_arena_format(Arena *arena, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return refuses(__builtin_return_address(0)) ? NULL : __real_arena_format(arena, "%s", text);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

// A scene, and what is done with it. The first failure ends the work.
typedef struct {
    const char *scene, *recording, *task, *output;
    double duration;
    const char *shown, *picture;
} Work;

typedef struct {
    vv_scene *scene;
    vv_recording *motion, *recording, *prediction;
    vv_fit *fit;
    vv_plan *plan;
    char *texts[5];
} Results;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        vv_status status = call;                                                                   \
        if (status != VV_OK)                                                                       \
            return status;                                                                         \
    } while (0)

static vv_status learn(vv_context *context, const Work *work, Results *made) {
    vv_read_options reading = VV_READ_DEFAULTS;
    reading.scene = made->scene;
    vv_predict_options ahead = VV_PREDICT_DEFAULTS;
    ahead.duration = 0.02;
    TRY(vv_recording_read(context, work->recording, &reading, &made->recording));
    TRY(vv_recording_describe(context, made->recording, &made->texts[1]));
    TRY(vv_fit_scene(context, made->scene, &made->recording, 1, NULL, &made->fit));
    TRY(vv_fit_write(context, made->fit, "fitted.yaml"));
    TRY(vv_fit_report(context, made->fit, &made->recording, 1, &made->texts[2]));
    return vv_predict(context, made->scene, made->recording, &ahead, &made->prediction);
}

static vv_status carry_out(vv_context *context, const Work *work, Results *made) {
    TRY(vv_scene_read(context, work->scene, &made->scene));
    TRY(vv_scene_describe(context, made->scene, &made->texts[0]));
    if (work->output)
        TRY(vv_scene_write(context, made->scene, NULL, work->output));
    if (work->duration > 0) {
        TRY(vv_simulate(context, made->scene, work->duration, NULL, &made->motion));
        TRY(vv_recording_write(context, made->motion, "motion.npz"));
    }
    if (work->shown)
        TRY(vv_file_describe(context, work->shown, NULL, &made->texts[4]));
    if (work->picture) {
        vv_render_options options = VV_RENDER_DEFAULTS;
        options.width = options.height = strstr(work->picture, ".png") ? 32 : 0;
        TRY(vv_render(context, made->scene, made->motion, work->picture, &options, NULL));
    }
    if (work->task) {
        vv_plan_options options = VV_PLAN_DEFAULTS;
        options.starts = options.iterations = 2;
        TRY(vv_plan_text(context, made->scene, work->task, &options, &made->plan));
        TRY(vv_plan_describe(context, made->plan, &made->texts[3]));
    }
    return work->recording ? learn(context, work, made) : VV_OK;
}

static vv_status run_once(vv_context *context, const Work *work) {
    Results made = {0};
    latest = NULL;
    is_armed = true;
    vv_status status = carry_out(context, work, &made);
    is_armed = false;
    for (int i = 0; i < 5; i++)
        vv_text_free(made.texts[i]);
    vv_plan_free(made.plan);
    vv_fit_free(made.fit);
    vv_recording_free(made.prediction);
    vv_recording_free(made.recording);
    vv_recording_free(made.motion);
    vv_scene_free(made.scene);
    return status;
}

static void fails_cleanly(void **state) {
    vv_context *context = vv_context_create();
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.threads = 1;
    assert_int_equal(vv_context_configure(context, &options), VV_OK);
    int failures = 0;
    do {
        vv_status status = run_once(context, *state);
        const char *message = vv_context_message(context);
        if (status != VV_OK && !(latest && status == VV_FAILED && strstr(message, "memory")))
            fail_msg("refused at refuses%+td, the status is %d: %s",
                     (char *)latest - (char *)refuses, status, message);
        failures += status != VV_OK;
    } while (latest);
    assert_true(failures > 0);
    vv_context_free(context);
}

static int write_files(void **state) {
    int failed = enter_temporary_folder(state);
    write_cart(5, 4);
    write_text("ball.yaml",
               "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
               "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.13], velocity: [1, 0, -1]}\n"
               "contact: {restitution: {fit: 0.5}}\n");
    write_text("spike.obj",
               "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n");
    write_text("blob.yaml", "materials: {m: {kind: elastic, young: 1.0e+4}}\nbodies:\n"
                            "  spike: {shape: {mesh: spike.obj}, fixed: true}\n"
                            "  blob: {kind: soft, shape: {box: 0.1}, nodes: 8, material: m, "
                            "position: [0.3, -0.05, 0.3]}\n");
    write_text("vicon.csv", "Objects\n100\n,,box\nFrame,Sub Frame,RX,RY,RZ,TX\n,,rad,rad,rad,mm\n"
                            "1,0,1,1,1,1\n");
    return failed;
}

int main(void) {
    static Work works[] = {
        {"ball.yaml", "motion.npz",
         "duration: 0.05\nvary: {ball.velocity: {}}\ngoals: [{of: ball.x, target: 0}]",
         .duration = 0.08},
        {SOURCE_FOLDER "/tests/robots/crane.xml", .output = "crane.urdf", .duration = 0.01},
        {SOURCE_FOLDER "/tests/robots/arm.urdf", .output = "arm.xml"},
        {"blob.yaml", .output = "copy.yaml", .duration = 0.01, .picture = "a.png"},
        {SOURCE_FOLDER "/tests/formats/1/scene.yaml", .duration = 0.01, .picture = "a.glb"},
        {SOURCE_FOLDER "/tests/formats/1/fitted.yaml", .shown = "vicon.csv"},
        {"cart.yaml", .recording = "cart.csv"}};
    enum { COUNT = sizeof works / sizeof *works };
    struct CMUnitTest tests[COUNT];
    for (int i = 0; i < COUNT; i++)
        tests[i] = (struct CMUnitTest){basename(works[i].scene), fails_cleanly,
                                       .initial_state = &works[i]};
    void *folder;
    if (write_files(&folder) != 0)
        return 1;
    return cmocka_run_group_tests(tests, NULL, NULL) + leave_temporary_folder(&folder);
}
