#include "support/faults.h"

#include <cblas.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/clock.h"
#include "support/mixed_scene.h"
#include "support/overlap.h"
#include "support/soft.h"
#include "support/weights.h"

enum { HANG = 30 }; // s of processor time: a thousand times that of a usual scene

static volatile int stop_requested;

static void request_stop(int signal) {
    (void)signal;
    stop_requested = STOP_NOW;
}

static void set_watchdog(int seconds) {
    stop_requested = 0;
    signal(SIGVTALRM, request_stop);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

static Vec3 center_of(const Simulation *simulation, int body) {
    const SoftBody *soft = simulation->model->scene->bodies[body].soft;
    if (!soft)
        return simulation->state.frames[body].pose.position.value;
    const Vec3 *nodes = &simulation->state.nodes.positions.values[soft->first_node];
    Vec3 sum = {0};
    for (int i = 0; i < soft->lattice.node_count; i++)
        sum = vec3_add(sum, nodes[i]);
    return vec3_scale(1.0 / soft->lattice.node_count, sum);
}

static bool is_loose_solid(const SceneBody *body) {
    return body->soft || (body->motion == MOTION_FREE && body->part_count);
}

static void look_at_places(const Simulation *simulation, Faults *faults) {
    const Scene *scene = simulation->model->scene;
    for (int b = 0; b < scene->body_count; b++) {
        if (!is_loose_solid(&scene->bodies[b]))
            continue;
        Vec3 center = center_of(simulation, b);
        faults->lowest = fmin(faults->lowest, AXIS(center, scene->dimensions - 1));
        for (int a = 0; a < b; a++) {
            if (model_joins(simulation->model, a, b))
                continue;
            faults->overlap = fmax(faults->overlap, depth_between(simulation, a, b));
            if (is_loose_solid(&scene->bodies[a]))
                faults->closest =
                    fmin(faults->closest, vec3_length(vec3_sub(center, center_of(simulation, a))));
        }
    }
}

static bool follow(Simulation *simulation, double duration, int rows, Faults *faults) {
    const State *state = &simulation->state;
    const Scene *scene = simulation->model->scene;
    double least = INFINITY;
    for (int row = 0; row <= rows; row++) {
        Energy energy;
        if (!simulation_advance(&faults->context, simulation, duration * row / rows))
            return false;
        assert_true(simulation_energy(simulation, &energy));
        double own = energy.kinetic + energy.potential - state->work;
        if (!isfinite(own + state->dissipated))
            return FAIL_RUN(&faults->context, "the energy is not finite at t = %g s", state->time);
        if (row == 0)
            faults->first_energy = own;
        least = fmin(least, own);
        // A soft body's damping lags, and may give back a little of what the ledger booked as lost.
        double surplus = own + state->dissipated - faults->first_energy;
        faults->gain =
            fmax(faults->gain, fmin(own - least, scene->soft_count ? surplus : INFINITY));
        faults->peak_kinetic = fmax(faults->peak_kinetic, energy.kinetic);
        look_at_places(simulation, faults);
    }
    return true;
}

Faults find_faults(const Scene *scene, double duration, int rows) {
    Faults faults = {{.stop.request = &stop_requested}, .closest = INFINITY, .lowest = INFINITY};
    Simulation *simulation = simulation_create(scene, 0);
    assert_non_null(simulation);
    simulation->keeps_ledger = true;
    for (int b = 0; b < scene->body_count; b++)
        if (scene->bodies[b].mass)
            faults.mass += scene->numbers[scene->bodies[b].mass].value;
    set_watchdog(HANG);
    if (model_evaluate(&faults.context, NULL, simulation->model)) {
        simulation_reset(simulation, 0);
        if (simulation_settle_aloud(&faults.context, simulation))
            follow(simulation, duration, rows, &faults);
    }
    set_watchdog(0);
    simulation_free(simulation);
    return faults;
}

// The tolerances are those of docs/physics.md.
void survey_mixed_scene(int seed, bool shows_scene, Survey *survey) {
    MixedScene mixed;
    openblas_set_num_threads(1); // as the library does
    make_mixed_scene(seed, &mixed);
    if (shows_scene)
        printf("%s# %d rows in %.17g s\n", mixed.text.chars, mixed.rows, mixed.duration);
    double start = cpu_seconds();
    Scene *scene = scene_from_text(mixed.text.chars);
    randomize_networks(scene, (uint64_t)seed, 0.1);
    randomize_materials(scene, (uint64_t)seed);
    Faults faults = find_faults(scene, mixed.duration, mixed.rows);
    double gain = faults.gain / (faults.peak_kinetic + faults.mass * GRAVITY * mixed.size);
    double overlap = faults.overlap / mixed.size, closest = faults.closest / mixed.size,
           lowest = (faults.lowest - mixed.floor) / mixed.size, seconds = cpu_seconds() - start;
    bool fails = faults.context.status != STATUS_OK;
    bool gains = !(gain < (scene->soft_count ? 0.02 : 0.005));
    bool sinks = !(overlap < 0.1 && closest > 0.1 && lowest > -0.02);
    if (fails || gains || sinks || shows_scene)
        fprintf(
            stderr,
            "seed %d: gain %.2g; in sizes, overlap %.2g, closest %.2g, lowest %.2g; %.2g s. %s\n",
            seed, gain, overlap, closest, lowest, seconds, faults.context.message);
    survey->failed += fails;
    survey->gained += gains;
    survey->sunk += sinks;
    survey->slowest = fmax(survey->slowest, seconds);
    scene_free(scene);
}
