#include "kinematics/generator.h"

#include "kinematics/generator/fittings.h"
#include "kinematics/generator/objects.h"

const char *const CATEGORY_NAMES[CATEGORY_COUNT] = {
    "case",     "pot",   "book",     "cabinet", "drawer", "flap",     "tongs",
    "scissors", "knife", "lever",    "wheel",   "slider", "assembly", "chain",
    "bar",      "plate", "branched", "blob",    "animal"};

static const struct {
    void (*build)(Assembly *a);
    int share; // of the objects, in percent
} KINDS[CATEGORY_COUNT] = {
    [CATEGORY_CASE] = {build_case, 12},        [CATEGORY_POT] = {build_pot, 3},
    [CATEGORY_BOOK] = {build_book, 4},         [CATEGORY_CABINET] = {build_cabinet, 7},
    [CATEGORY_DRAWER] = {build_drawer, 16},    [CATEGORY_FLAP] = {build_flap, 7},
    [CATEGORY_TONGS] = {build_tongs, 7},       [CATEGORY_SCISSORS] = {build_scissors, 7},
    [CATEGORY_KNIFE] = {build_knife, 2},       [CATEGORY_LEVER] = {build_lever, 3},
    [CATEGORY_WHEEL] = {build_wheel, 2},       [CATEGORY_SLIDER] = {build_slider, 3},
    [CATEGORY_ASSEMBLY] = {build_assembly, 3}, [CATEGORY_CHAIN] = {build_chain, 3},
    [CATEGORY_BAR] = {build_bar, 6},           [CATEGORY_PLATE] = {build_plate, 3},
    [CATEGORY_BRANCHED] = {build_branched, 4}, [CATEGORY_BLOB] = {build_blob, 3},
    [CATEGORY_ANIMAL] = {build_animal, 5}};

static int draw_category(Random *random, unsigned allowed) {
    int total = 0, category = 0;
    for (int c = 0; c < CATEGORY_COUNT; c++)
        if (allowed >> c & 1) {
            total += KINDS[c].share;
            category = random_below(random, total) < KINDS[c].share ? c : category;
        }
    return category;
}

// Most objects are upright, and many lie along the axes.
static Quat draw_turn(Assembly *a) {
    if (chance(a, 0.06)) {
        Vec3 axis = any_direction(a);
        return quat_exp(vec3_scale(M_PI * cbrt(between(a, 0, 1)), axis));
    }
    double heading = chance(a, 0.65) ? M_PI_2 * count_between(a, 0, 3) : between(a, 0, 2 * M_PI);
    Quat turn = quat_exp(vec3_scale(heading, UP));
    if (!chance(a, a->loose ? 0.55 : 0.04))
        return turn;
    Vec3 axis = chance(a, 0.6) ? RIGHT : BACK;
    return quat_multiply(turn, quat_exp(vec3_scale(M_PI_2 * count_between(a, 1, 3), axis)));
}

// Mirrors, turns and scales the object.
static void place(Assembly *a, Poses *poses) {
    bool mirrored = chance(a, 0.5);
    double scale = scale_between(a, 0.1, 2);
    Mat3 turn = quat_matrix(draw_turn(a));
    Mat3 stretch = mat3_diagonal(vec3(mirrored ? -scale : scale, scale, scale));
    Mat3 map = mat3_multiply(&turn, &stretch);
    for (ptrdiff_t p = 0; p < (ptrdiff_t)poses->frame_count * poses->point_count; p++)
        poses->points[p] = mat3_apply(&map, poses->points[p]);
    for (int f = 0; f < poses->face_count; f++)
        for (int k = 0; k < 3; k++)
            poses->faces[f][k] = a->faces[f][mirrored ? 2 - k : k];
}

static bool finish(Arena *arena, Assembly *a, const char *name, int frames, Poses *poses) {
    *poses = (Poses){.name = name,
                     .points = ARENA_TAKE(arena, Vec3, (ptrdiff_t)frames * a->point_count),
                     .faces = arena_take(arena, (size_t)a->face_count, sizeof *a->faces),
                     .frame_count = frames,
                     .point_count = a->point_count,
                     .face_count = a->face_count};
    if (a->out_of_memory || !poses->points || !poses->faces)
        return false;
    Random placing = {random_bits(&a->random)}; // so that the count of frames does not change it
    if (!a->limb_count)
        pose_joints(a, frames, poses->points);
    else if (!pose_elastic(a, frames, poses->points))
        return false;
    a->random = placing;
    place(a, poses);
    return true;
}

bool generate_object(Context *context, Arena *arena, uint64_t seed, int index, int frames,
                     unsigned categories, Poses *poses, int *category) {
    if (frames < 1 || categories > ALL_CATEGORIES)
        return FAIL_INPUT(context, "an object needs at least 1 frame, and one of the %d categories",
                          CATEGORY_COUNT);
    Random random = random_stream(seed, (uint64_t)index);
    int drawn = draw_category(&random, categories ? categories : ALL_CATEGORIES);
    if (category)
        *category = drawn;
    Assembly a;
    assembly_start(&a, random);
    KINDS[drawn].build(&a);
    if (drawn < CATEGORY_BAR && chance(&a, 0.12))
        add_trimmings(&a);
    bool done = finish(arena, &a, CATEGORY_NAMES[drawn], frames, poses);
    assembly_free(&a);
    return done || FAIL_MEMORY(context);
}
