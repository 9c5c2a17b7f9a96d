// The tables of docs/kinematics.md: kinematics DATA [TABLE [ARGUMENT...]]
//   unseen, generated, animated [MODEL]   a model, by default the built-in one, on other meshes
//   left-out [OBJECTS]                    trains without four categories, and tests on those
//   own [NAME [SECONDS]]                  trains on one real animated model
#include <cblas.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "format/kinematics_file.h"
#include "format/poses/poses_file.h"
#include "kinematics/generator.h"
#include "kinematics/nearest_pose.h"
#include "kinematics/train.h"
#include "math/dense.h"
#include "support/clock.h"
#include "support/joint_reach.h"
#include "support/shape_errors.h"

enum { SAMPLES = 32, COMPONENTS = 8 };
enum { UNSEEN_SEED = 12345 }; // of the generator; training uses 0

static Context context;
static Arena arena;

static void need(bool done) {
    if (!done) {
        fprintf(stderr, "%s\n", context.message);
        exit(1);
    }
}

static void *take(size_t count, size_t size) {
    void *memory = arena_zeroed(&arena, count, size);
    need(memory || FAIL_MEMORY(&context));
    return memory;
}

// Sums over the targets, with lengths in diagonals of the mesh.
typedef struct {
    double error, rigid, chamfer, overlap, count;
} Score;

typedef struct {
    int modes;
    bool unordered, in_full; // with the Chamfer distance and the overlap
} Trial;

static Score score_targets(const Kinematics *model, const Poses *mesh, const Vec3 *points,
                           int count, Trial trial) {
    int n = mesh->point_count;
    Decoder decoder;
    NearestPose *nearest = take(count, sizeof *nearest);
    Vec3 *posed = take(n, sizeof *posed);
    need(kinematics_decoder(&context, &arena, model, mesh, trial.modes, &decoder));
    need(nearest_poses(&context, &decoder, mesh,
                       &(PoseTargets){points, count, n, trial.unordered, .moves = true}, nearest));
    Score score = {.count = count};
    double size = diagonal(mesh->points, n);
    for (int k = 0; k < count; k++, points += n) {
        need(decoder_shape(&arena, &decoder, mesh->points, nearest[k].z, &nearest[k].placement,
                           posed));
        score.error += mean_distance(posed, points, n) / size;
        score.rigid += rigid_error(mesh->points, points, n) / size;
        score.chamfer += trial.in_full ? chamfer_distance(mesh, posed, points) / size : 0;
        score.overlap += trial.in_full ? intersection_over_union(mesh, posed, points) : 0;
    }
    return score;
}

static Score score_poses(const Kinematics *model, const Poses *poses, Trial trial) {
    return score_targets(model, poses, pose_points(poses, 1), poses->frame_count - 1, trial);
}

static void add_score(Score *sum, Score score) {
    *sum = (Score){sum->error + score.error, sum->rigid + score.rigid, sum->chamfer + score.chamfer,
                   sum->overlap + score.overlap, sum->count + score.count};
}

static void print_heading(const char *more) {
    printf("\n%-24s %5s %7s %7s %7s %7s%s\n", "", "modes", "error", "/ rigid", "Chamfer", "IoU",
           more);
}

static void print_score(const char *name, int modes, Score score) {
    printf("%-24s %5d %6.2f%% %7.3f %6.2f%% %7.2f", name, modes, 100 * score.error / score.count,
           score.error / score.rigid, 100 * score.chamfer / score.count,
           score.overlap / score.count);
}

static void print_samples(const Kinematics *model, const TestObject *object) {
    Decoder decoder;
    Vec3 *points = take(object->poses.point_count, sizeof *points);
    need(kinematics_draw(&context, &arena, model, &object->poses, 0, SAMPLES, &decoder));
    double widest = 0, distortion = 0;
    for (int k = 0; k < SAMPLES; k++) {
        need(decoder_shape(&arena, &decoder, object->poses.points,
                           &decoder.draws[k * decoder.modes], NULL, points));
        widest = larger(widest, joint_reach(&arena, object, points));
        distortion = larger(distortion, part_distortion(object, points));
    }
    printf(" %7.2f %9.2f%%", widest, 100 * distortion);
}

static void table_unseen(const Kinematics *model) {
    print_heading("   cloud   range distortion");
    for (int kind = 0; kind < OBJECT_COUNT; kind++) {
        TestObject object = make_test_object(&arena, kind, 5);
        int modes = kind < JOINTED_OBJECTS ? 4 : 8;
        print_score(object.poses.name, modes,
                    score_poses(model, &object.poses, (Trial){modes, .in_full = true}));
        Score cloud = score_poses(model, &object.poses, (Trial){modes, true, true});
        printf(" %6.2f%%", 100 * cloud.chamfer / cloud.count);
        if (kind < JOINTED_OBJECTS)
            print_samples(model, &object);
        putchar('\n');
    }
}

static void table_generated(const Kinematics *model, unsigned categories) {
    enum { EACH = 20 };
    print_heading("  within");
    for (int category = 0; category < CATEGORY_COUNT; category++) {
        bool is_soft = SOFT_CATEGORIES >> category & 1;
        int modes = is_soft ? 8 : 4, within = 0;
        Score sum = {0};
        for (int index = 0; categories >> category & 1 && index < EACH; index++) {
            Poses poses;
            need(generate_object(&context, &arena, UNSEEN_SEED, index, 3, 1U << category, &poses,
                                 NULL));
            Score score = score_poses(model, &poses, (Trial){modes, .in_full = true});
            within += score.error <= score.rigid / (is_soft ? 2 : 3);
            score.overlap = isnan(score.overlap) ? 0 : score.overlap;
            add_score(&sum, score);
            arena_release(&arena, (ArenaMark){0});
        }
        if (sum.count > 0) {
            print_score(CATEGORY_NAMES[category], modes, sum);
            printf(" %4d/%d\n", within, EACH);
        }
    }
}

static void table_left_out(int objects) {
    unsigned left_out = 1U << CATEGORY_BOOK | 1U << CATEGORY_SCISSORS | 1U << CATEGORY_SLIDER |
                        1U << CATEGORY_ANIMAL;
    Training training = {{.generated_count = objects, .categories = ALL_CATEGORIES & ~left_out},
                         DEFAULT_MODES,
                         .time_limit = INFINITY};
    Kinematics *model = kinematics_train(&context, &training, &(TrainingReport){0});
    need(model);
    table_generated(model, left_out);
    kinematics_free(model);
}

static Poses read_animated(const char *path) {
    Poses poses;
    need(poses_read_animated(&context, &arena, path, &poses));
    return poses;
}

static void table_animated(const Kinematics *model, const char *data) {
    enum { TARGETS = 6 };
    glob_t found;
    if (glob(arena_format(&arena, "%s/meshes/animated/*.glb", data), 0, NULL, &found) != 0)
        return (void)printf("There are no animated models in %s\n", data);
    print_heading("");
    Score sum = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Poses poses = read_animated(found.gl_pathv[i]);
        size_t n = (size_t)poses.point_count;
        Vec3 *targets = take(TARGETS * n, sizeof *targets);
        for (int k = 0; k < TARGETS; k++)
            memcpy(&targets[k * n],
                   pose_points(&poses, (2 * k + 1) * poses.frame_count / (2 * TARGETS)),
                   n * sizeof *targets);
        Score score = score_targets(model, &poses, targets, TARGETS, (Trial){8, .in_full = true});
        score.overlap = isnan(score.overlap) ? 0 : score.overlap;
        print_score(strrchr(found.gl_pathv[i], '/') + 1, 8, score);
        putchar('\n');
        add_score(&sum, score);
        arena_release(&arena, (ArenaMark){0});
    }
    print_score("all", 8, sum);
    putchar('\n');
    globfree(&found);
}

// The frames that are, or are not, among the 4 in every 20 that are left out.
static Poses split_frames(const Poses *all, bool left_out) {
    Poses part = *all;
    size_t n = (size_t)all->point_count;
    part.points = take(n * all->frame_count, sizeof(Vec3));
    part.frame_count = 0;
    for (int frame = 0; frame < all->frame_count; frame++)
        if ((frame % 20 >= 16) == left_out)
            memcpy(&part.points[n * part.frame_count++], pose_points(all, frame), n * sizeof(Vec3));
    return part;
}

// [frame][3 points], turned onto the rest shape.
static double *aligned_rows(const Poses *poses, const Vec3 *rest) {
    size_t n = (size_t)poses->point_count;
    Vec3 *rows = take(n * poses->frame_count, sizeof *rows);
    memcpy(rows, poses->points, n * poses->frame_count * sizeof *rows);
    for (int frame = 0; frame < poses->frame_count; frame++)
        remove_rigid_motion(&rows[frame * n], rest, NULL, (int)n);
    return &rows->x;
}

// The mean distance that the principal components of `seen` leave of `unseen`.
static double components_error(const Poses *seen, const Poses *unseen) {
    int frames = seen->frame_count, n = 3 * seen->point_count;
    double *rows = aligned_rows(seen, seen->points), *tests = aligned_rows(unseen, seen->points);
    double *mean = take(n, sizeof *mean), *gram = take((size_t)frames * frames, sizeof *gram);
    double *values = take(frames, sizeof *values), *axis = take(n, sizeof *axis), sum = 0;
    for (int k = 0; k < frames; k++)
        cblas_daxpy(n, 1. / frames, &rows[k * n], 1, mean, 1);
    for (int k = 0; k < frames + unseen->frame_count; k++)
        cblas_daxpy(n, -1, mean, 1, k < frames ? &rows[k * n] : &tests[(k - frames) * n], 1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, frames, frames, n, 1, rows, n, rows, n, 0,
                gram, frames);
    need(symmetric_eigen(gram, frames, values));
    for (int c = frames - COMPONENTS; c < frames; c++) {
        cblas_dgemv(CblasRowMajor, CblasTrans, frames, n, 1 / sqrt(values[c]), rows, n,
                    &gram[c * frames], 1, 0, axis, 1);
        for (int k = 0; k < unseen->frame_count; k++)
            cblas_daxpy(n, -dense_dot(axis, &tests[k * n], n), axis, 1, &tests[k * n], 1);
    }
    for (int i = 0; i < unseen->frame_count * n; i += 3)
        sum += cblas_dnrm2(3, &tests[i], 1);
    return 3 * sum / (unseen->frame_count * n);
}

static void row_own(const char *data, const char *name, double seconds) {
    const char *path = arena_format(&arena, "%s/meshes/animated/%s.glb", data, name);
    Poses all = read_animated(path);
    Poses seen = split_frames(&all, false), unseen = split_frames(&all, true);
    Training training = {{&seen, .object_count = 1}, COMPONENTS, .time_limit = seconds};
    double started = cpu_seconds();
    Kinematics *model = kinematics_train(&context, &training, &(TrainingReport){0});
    need(model);
    double spent = cpu_seconds() - started;
    Score score = score_targets(model, &seen, unseen.points, unseen.frame_count,
                                (Trial){.modes = COMPONENTS});
    double linear = components_error(&seen, &unseen) / diagonal(all.points, all.point_count);
    printf("%-20s %4d frames %4.0f CPU s: error %.3f%%, of components %.3f%%, ratio %.3f\n", name,
           all.frame_count, spent, 100 * score.error / score.count, 100 * linear,
           score.error / score.count / linear);
    kinematics_free(model);
}

static void table_own(const char *data, const char *only, double seconds) {
    const char *names[] = {"quadruped_fox", "quadruped_husky", "quadruped_horse",
                           "dino_velociraptor"};
    for (int k = 0; k < (only ? 1 : 4); k++)
        row_own(data, only ? only : names[k], seconds);
}

static bool wants(const char *table, const char *name) {
    return !table || strcmp(table, name) == 0;
}

int main(int count, char **words) {
    const char *data = count > 1 ? words[1] : "../shared/data",
               *table = count > 2 ? words[2] : NULL;
    const char *argument = count > 3 ? words[3] : NULL;
    openblas_set_num_threads(1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (wants(table, "unseen") || wants(table, "generated") || wants(table, "animated")) {
        Kinematics *model = kinematics_read(&context, argument ? argument : "builtin");
        need(model);
        if (wants(table, "unseen"))
            table_unseen(model);
        if (wants(table, "generated"))
            table_generated(model, ALL_CATEGORIES);
        if (wants(table, "animated"))
            table_animated(model, data);
        kinematics_free(model);
    }
    if (wants(table, "left-out"))
        table_left_out(argument ? (int)strtol(argument, NULL, 10) : 4000);
    if (wants(table, "own") && access(arena_format(&arena, "%s/meshes/animated", data), R_OK) == 0)
        table_own(data, argument, count > 4 ? strtod(words[4], NULL) : 300);
    arena_free(&arena);
    return 0;
}
