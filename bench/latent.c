// Latent bodies against true dynamics, and their speed: the tables of docs/latent-bodies.md.
// The second argument picks `flap`, `beam` or `drop`; the third is the seconds to train for.
#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/poses/poses_file.h"
#include "format/scene/scene_file.h"
#include "model/latent/latent_body.h"
#include "step/simulate.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/shell.h"
#include "support/soft.h"

enum { REPEATS = 2 };

static void stop_with(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static Scene *parse(const char *text) {
    Context context = {.threads = 1};
    Scene *scene = scene_parse(&context, text, "scene.yaml");
    if (!scene)
        stop_with(context.message);
    return scene;
}

// `seconds` gets the least processor time of several runs.
static Recording *run_timed(const Scene *scene, double duration, double rate, double *seconds) {
    Recording *run = NULL;
    *seconds = INFINITY;
    for (int k = 0; k < REPEATS; k++) {
        Context context = {.threads = 1};
        recording_free(run);
        double start = cpu_seconds();
        if (!(run =
                  simulate_scene(&context, scene, &(SimulateOptions){duration, rate, NULL, false})))
            stop_with(context.message);
        *seconds = smaller(*seconds, cpu_seconds() - start);
    }
    return run;
}

// Writes NAME.obj, and trains NAME.npz.
static void learn(const char *name, const Poses *poses, int modes, const char *seconds) {
    Context context = {0};
    Text path = {0};
    text_add(&path, "%s.obj", name);
    FILE *file = fopen(path.chars, "w");
    if (!file || !poses_write(&context, "poses.npz", poses))
        stop_with("the poses cannot be written");
    for (const Vec3 *at = poses->points; at < poses->points + poses->point_count; at++)
        fprintf(file, "v %.9g %.9g %.9g\n", at->x, at->y, at->z);
    for (int f = 0; f < poses->face_count; f++)
        fprintf(file, "f %d %d %d\n", poses->faces[f][0] + 1, poses->faces[f][1] + 1,
                poses->faces[f][2] + 1);
    fclose(file);
    Outcome outcome =
        shell_run("visviva kinematics train poses.npz --modes %d --time-limit %s -o %s.npz", modes,
                  seconds, name);
    if (outcome.status)
        stop_with(outcome.errors);
    outcome_free(&outcome);
}

typedef struct {
    double mean, period;
} Swing;

// The mean is over whole swings, between rises through `level`; or with NaN through that mean.
static Swing measure_swing(const Recording *run, const char *column, double level) {
    const double *values = values_of(run, column);
    if (isnan(level))
        level = measure_swing(run, column, final_value(run, column)).mean;
    double first = NAN, last = NAN, count = -1, sum = 0, rows = 0, mean = NAN;
    for (size_t k = 1; k < run->row_count; k++) {
        if (values[k - 1] < level && values[k] >= level) {
            last = run->time[k] - (run->time[k] - run->time[k - 1]) * (values[k] - level) /
                                      (values[k] - values[k - 1]);
            first = ++count == 0 ? last : first;
            mean = sum / larger(rows, 1);
        }
        sum += count >= 0 ? values[k] : 0;
        rows += count >= 0;
    }
    return (Swing){mean, (last - first) / count};
}

// ---- A flap on a frame ----

static const Vec3 FLAP_BOXES[][2] = {{{-0.01, -0.15, -0.4}, {0.01, 0.15, 0}},
                                     {{-0.03, -0.22, -0.5}, {0.03, -0.17, 0.06}},
                                     {{-0.03, 0.17, -0.5}, {0.03, 0.22, 0.06}},
                                     {{-0.03, -0.16, 0.02}, {0.03, 0.16, 0.06}}};
enum { BOX_COUNT = sizeof FLAP_BOXES / sizeof *FLAP_BOXES, FLAP_POINTS = 8 * BOX_COUNT };

static void pose_flap(double angle, Vec3 *points) {
    for (int p = 0; p < FLAP_POINTS; p++) {
        const Vec3 *box = FLAP_BOXES[p / 8];
        points[p] = quat_apply(quat_exp(vec3(0, p < 8 ? angle : 0, 0)),
                               vec3(box[p & 1].x, box[p >> 1 & 1].y, box[p >> 2 & 1].z));
    }
}

// Of a hollow box that hangs from the middle of its top, released at 1 rad.
static double exact_period(void) {
    Vec3 size = vec3_sub(FLAP_BOXES[0][1], FLAP_BOXES[0][0]);
    double t = size.x, w = size.y, l = size.z, area = 2 * (t * w + t * l + w * l);
    double inertia = 2 * w * l * (t * t / 4 + l * l / 3) + 2 * t * l * (t * t / 12 + l * l / 3) +
                     t * w * (t * t / 6 + l * l);
    double a = 1, b = cos(0.5);
    for (int k = 0; k < 6; k++) {
        double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 2 * M_PI * sqrt(inertia / (area * GRAVITY * l / 2)) / a;
}

static void swing_flap(const char *seconds) {
    enum { FRAMES = 101 };
    static Vec3 points[FRAMES][FLAP_POINTS];
    int faces[12 * BOX_COUNT][3];
    for (int f = 0; f < 12 * BOX_COUNT; f++)
        for (int k = 0; k < 3; k++)
            faces[f][k] = 8 * (f / 12) + CUBE_FACES[f / 2 % 6][k ? k + f % 2 : 0];
    Random random = {1};
    for (int frame = 0; frame < FRAMES; frame++)
        pose_flap(frame ? random_uniform(&random, -1.3, 1.3) : 0, points[frame]);
    learn("flap", &(Poses){"flap", *points, faces, FRAMES, FLAP_POINTS, 12 * BOX_COUNT}, 1,
          seconds);
    pose_flap(1, *points);
    write_points("open.npy", *points, FLAP_POINTS);
    Scene *scene = parse(
        "bodies: {door: {kind: latent, shape: {mesh: flap.obj}, kinematics: flap.npz, modes: 1, "
        "mass: 2, pose: open.npy}}\njoints: {hold: {kind: weld, between: [world, door]}}\n"
        "markers: {tip: {body: door, at: [0, 0, -0.4]}}");
    Recording *run = simulate_soft(scene, 10, 100, NULL);
    double period = measure_swing(run, "tip.x", 0).period;
    printf("\n| period | exact | error | lost at stops | energy error |\n|---|---|---|---|---|\n"
           "| %.4f s | %.4f s | %.3f%% | %.3f%% | %.3f%% |\n",
           period, exact_period(), 100 * fabs(period / exact_period() - 1),
           100 * final_value(run, "energy.dissipated") / peak_kinetic_energy(run),
           100 * ledger_error(run) / peak_kinetic_energy(run));
    recording_free(run);
    scene_free(scene);
}

// ---- A copy of an elastic cantilever ----

#define BEAM_SCENE                                                                                 \
    "gravity: [0, %g, %g]\nmaterials: {m: {kind: elastic, young: 1.0e+6, poisson: %g, damping: "   \
    "0.001}}\nmarkers: {tip: {body: beam, at: [0.1, 0, 0]}}\n"                                     \
    "bodies: {beam: {density: 1000, material: m, "

static Scene *full_beam(double poisson, double sideways, double down) {
    Text text = {0};
    text_add(&text,
             BEAM_SCENE "kind: soft, shape: {box: [0.2, 0.04, 0.03]}, nodes: 300, pinned: {max: "
                        "[-0.1, 1, 1]}}}",
             sideways, -down, poisson);
    return parse(text.chars);
}

// Its surface, as it swings under other gravities than the one that it is judged under.
static void learn_beam(Arena *arena, double poisson, const Lattice *lattice, const char *seconds) {
    enum { RUNS = 4, ROWS = 50 };
    static const double GRAVITIES[RUNS][2] = {{0, 13}, {0, -5}, {6, 6}, {-6, 3}};
    int *numbers = ARENA_NEW(arena, int, lattice->node_count);
    Poses poses = {"beam", ARENA_TAKE(arena, Vec3, (RUNS * ROWS * lattice->node_count)),
                   arena_take(arena, (size_t)lattice->face_count, sizeof *poses.faces), RUNS * ROWS,
                   .face_count = lattice->face_count};
    if (!numbers || !poses.points || !poses.faces)
        stop_with("out of memory");
    for (int k = 0; k < 3 * lattice->face_count; k++) {
        int *number = &numbers[lattice->faces[k / 3][k % 3]];
        *number = *number ? *number : ++poses.point_count;
        poses.faces[k / 3][k % 3] = *number - 1;
    }
    for (int r = 0; r < RUNS; r++) {
        Scene *scene = full_beam(poisson, GRAVITIES[r][0], GRAVITIES[r][1]);
        Recording *run = simulate_soft(scene, 0.5, 100, NULL);
        for (int row = 0; row < ROWS; row++)
            for (int i = 0; i < lattice->node_count; i++)
                if (numbers[i])
                    poses.points[(r * ROWS + row) * poses.point_count + numbers[i] - 1] =
                        cloud_at(run, "beam", "points", (size_t)row)[i];
        recording_free(run);
        scene_free(scene);
    }
    learn("beam", &poses, 2, seconds);
}

static void ring_beam(const char *name, Scene *scene) {
    double seconds;
    Recording *run = run_timed(scene, 3, 100, &seconds);
    Swing swing = measure_swing(run, "tip.z", NAN);
    printf("| %s | %d | %.3f Hz | %.2f mm | %.1f ms |\n", name, scene->softs->lattice.node_count,
           1 / swing.period, -1000 * swing.mean, 1000 * seconds / 3);
    recording_free(run);
    scene_free(scene);
}

static void copy_beam(double poisson, const char *seconds) {
    Arena arena = {0};
    Text text = {0};
    Scene *full = full_beam(poisson, 0, GRAVITY);
    learn_beam(&arena, poisson, &full->softs->lattice, seconds);
    ring_beam("soft", full);
    text_add(&text,
             BEAM_SCENE "kind: latent, shape: {mesh: beam.obj}, kinematics: beam.npz}}\n"
                        "joints: {hold: {kind: weld, between: [world, beam]}}",
             0.0, -GRAVITY, poisson);
    ring_beam("latent", parse(text.chars));
    arena_free(&arena);
}

// ---- A large mesh on a floor ----

static void drop_ring(void) {
    write_grid_mesh("ring.obj", on_torus, 100, 50);
    printf("\n| material | points | preparing | times real time |\n|---|---|---|---|\n");
    for (int elastic = 0; elastic < 2; elastic++) {
        Text text = {0};
        text_add(&text,
                 "materials: {m: {kind: elastic, young: 5.0e+4, damping: 0.002}}\n" ON_A_FLOOR
                 "  ring: {kind: latent, shape: {mesh: ring.obj}, kinematics: builtin, modes: 8,\n"
                 "    position: [0, 0, 0.4], orientation: [1, 0.3, 0.1, 0]%s}",
                 elastic ? ", material: m" : "");
        double start = cpu_seconds(), seconds;
        Scene *scene = parse(text.chars);
        double preparing = cpu_seconds() - start;
        recording_free(run_timed(scene, 2, 100, &seconds));
        printf("| %s | %d | %.2f s | %.1f |\n", elastic ? "elastic" : "none", scene->point_count,
               preparing, 2 / seconds);
        scene_free(scene);
    }
}

int main(int count, char **words) {
    const char *picked = count > 2 ? words[2] : "", *seconds = count > 3 ? words[3] : "120";
    void *folder = NULL;
    openblas_set_num_threads(1);
    if (enter_temporary_folder(&folder))
        return 1;
    if (strstr("flap", picked))
        swing_flap(seconds);
    if (strstr("beam", picked)) {
        printf("\n| beam | nodes | frequency | sag | time for a second |\n|---|---|---|---|---|\n");
        copy_beam(0.3, seconds);
        copy_beam(0.45, seconds);
    }
    if (strstr("drop", picked))
        drop_ring();
    return leave_temporary_folder(&folder);
}
