// Generated objects, and the elastic modes behind the soft ones.
#include <string.h>

#include "kinematics/generator.h"
#include "kinematics/generator/vibration.h"
#include "support/check.h"
#include "support/shape_errors.h"

enum { FRAMES = 4 };

static Poses generate(Arena *arena, uint64_t seed, int index, int frames, unsigned categories,
                      int *category) {
    Context context = {0};
    Poses poses;
    assert_true(
        generate_object(&context, arena, seed, index, frames, categories, &poses, category));
    assert_int_equal(poses.frame_count, frames);
    return poses;
}

static void check_faces(Arena *arena, const Poses *poses) {
    bool *used = ARENA_NEW(arena, bool, poses->point_count);
    for (int k = 0; k < 3 * poses->face_count; k++) {
        assert_in_range(poses->faces[k / 3][k % 3], 0, poses->point_count - 1);
        used[poses->faces[k / 3][k % 3]] = true;
    }
    assert_null(memchr(used, 0, (size_t)poses->point_count));
}

// Of the edges' lengths in a frame, against those at rest.
static double largest_stretch(const Poses *poses, int frame) {
    double worst = 0;
    for (int k = 0; k < 3 * poses->face_count; k++) {
        int p = poses->faces[k / 3][k % 3], q = poses->faces[k / 3][(k + 1) % 3];
        const Vec3 *points = pose_points(poses, frame);
        worst = fmax(worst, fabs(vec3_length(vec3_sub(points[p], points[q])) -
                                 vec3_length(vec3_sub(poses->points[p], poses->points[q]))));
    }
    return worst;
}

static double largest_deformation(const Poses *poses) {
    double worst = 0;
    for (int frame = 1; frame < poses->frame_count; frame++) {
        double error = rigid_error(poses->points, pose_points(poses, frame), poses->point_count);
        assert_true(isfinite(error));
        worst = fmax(worst, error);
    }
    return worst / diagonal(poses->points, poses->point_count);
}

static void jointed_objects_move_and_their_parts_are_rigid(void **state) {
    (void)state;
    unsigned seen = 0;
    int fewest = INT32_MAX, most = 0;
    for (int index = 0; index < 1000; index++) {
        Arena arena = {0};
        int category;
        Poses poses = generate(&arena, 1, index, FRAMES, JOINTED_CATEGORIES, &category);
        check_faces(&arena, &poses);
        assert_below(1e-3, largest_deformation(&poses));
        assert_below(largest_stretch(&poses, FRAMES - 1), 1e-12);
        seen |= 1U << category;
        fewest = (int)smaller(fewest, poses.point_count);
        most = (int)larger(most, poses.point_count);
        arena_free(&arena);
    }
    assert_int_equal(seen, JOINTED_CATEGORIES);
    assert_in_range(fewest, 4, 16); // two plain boxes, or less
    assert_in_range(most, 2000, 20000);
}

static void soft_objects_deform_and_about_keep_their_volume(void **state) {
    (void)state;
    for (int index = 0; index < 15; index++) {
        Arena arena = {0};
        int wanted = CATEGORY_BAR + index % (CATEGORY_COUNT - CATEGORY_BAR), category;
        Poses poses = generate(&arena, 1, index, FRAMES, 1U << wanted, &category);
        assert_int_equal(category, wanted);
        assert_string_equal(poses.name, CATEGORY_NAMES[wanted]);
        check_faces(&arena, &poses);
        assert_near(largest_deformation(&poses), 0.06, 0.057);
        assert_below(0, pose_volume(&poses, 0));
        assert_near(pose_volume(&poses, FRAMES - 1) / pose_volume(&poses, 0), 1, 0.2);
        arena_free(&arena);
    }
}

static bool same_frames(const Poses *a, const Poses *b, int frames) {
    return a->point_count == b->point_count &&
           mean_distance(a->points, b->points, frames * a->point_count) == 0;
}

static void the_seed_and_the_index_decide_an_object(void **state) {
    (void)state;
    Arena arena = {0};
    for (int index = 0; index < 10; index++) {
        Poses first = generate(&arena, 7, index, FRAMES, 0, NULL);
        Poses again = generate(&arena, 7, index, FRAMES, ALL_CATEGORIES, NULL);
        Poses rest = generate(&arena, 7, index, 1, 0, NULL),
              other = generate(&arena, 8, index, 1, 0, NULL);
        assert_true(same_frames(&first, &again, FRAMES));
        assert_true(same_frames(&first, &rest, 1));
        assert_false(same_frames(&first, &other, 1));
    }
    Context context = {0};
    Poses poses;
    assert_false(generate_object(&context, &arena, 7, 0, 0, 0, &poses, NULL));
    assert_false(generate_object(&context, &arena, 7, 0, 2, 1U << CATEGORY_COUNT, &poses, NULL));
    arena_free(&arena);
}

static const double WIDTH = 0.1, HEIGHT = 0.06, YOUNG = 2.6;

static Lattice fill_beam(Arena *arena) {
    Shape box = {&SHAPE_BOX, real3(vec3(1, WIDTH, HEIGHT)),
                 .pose.rotation = rotation(quat_identity())};
    Lattice lattice;
    assert_int_equal(lattice_fill(arena, &box, 1, 2000, &lattice), LATTICE_MADE);
    return lattice;
}

// Euler and Bernoulli: omega^2 = 4.730^4 E h^2 / 12 when free, and a clamped one of length L sags
// by 1.5 L^4 / (E h^2). Few cells across make it a little stiffer.
static void a_beam_rings_and_sags_as_beam_theory_says(void **state) {
    (void)state;
    Arena arena = {0};
    Lattice beam = fill_beam(&arena);
    int count = beam.node_count;
    Vec3 *modes = ARENA_TAKE(&arena, Vec3, LOW_MODES * count),
         *sags = ARENA_TAKE(&arena, Vec3, 3 * count);
    double eigenvalues[LOW_MODES], root = -1, tip = 0;
    assert_true(find_low_modes(&arena, &beam, modes, eigenvalues));
    assert_near(sqrt(eigenvalues[0] / (pow(4.730, 4) * YOUNG * HEIGHT * HEIGHT / 12)), 1, 0.1);
    assert_near(sqrt(eigenvalues[1] / (pow(4.730, 4) * YOUNG * WIDTH * WIDTH / 12)), 1, 0.1);
    bool *held = ARENA_TAKE(&arena, bool, count);
    for (int i = 0; i < count; i++)
        if ((held[i] = beam.nodes[i].x < -0.4))
            root = fmax(root, beam.nodes[i].x);
    assert_true(find_sags(&arena, &beam, held, sags));
    for (int i = 0; i < count; i++)
        tip = fmax(tip, sags[2 * count + i].z);
    assert_near(tip / (1.5 * pow(0.5 - root, 4) / (YOUNG * HEIGHT * HEIGHT)), 1, 0.2);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jointed_objects_move_and_their_parts_are_rigid),
        cmocka_unit_test(soft_objects_deform_and_about_keep_their_volume),
        cmocka_unit_test(the_seed_and_the_index_decide_an_object),
        cmocka_unit_test(a_beam_rings_and_sags_as_beam_theory_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
