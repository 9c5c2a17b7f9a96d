// Poses from animated glTF and from npz files, in the library and at the command line.
#include <unistd.h>

#include "format/poses/poses_file.h"
#include "format/recording/npz.h"
#include "support/animations.h"
#include "support/check.h"
#include "support/files.h"
#include "support/shape_errors.h"
#include "support/shell.h"

#define TRIANGLE 1, 0, 0, 0, 1, 0, 0, 0, 1
#define IDENTITY 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1
#define ONE_MESH "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}]"
#define CHANNEL(sampler, node, path)                                                               \
    "{'sampler': " #sampler ", 'target': {'node': " #node ", 'path': '" #path "'}}"

static Poses read_poses(Arena *arena, const char *path) {
    Context context = {0};
    Poses poses;
    if (!poses_read(&context, arena, path, &poses))
        fail_msg("%s", context.message);
    return poses;
}

// `expected` is in the file's axes, with y up.
static void assert_point(const Poses *poses, int frame, int point, Vec3 expected) {
    Vec3 found = pose_points(poses, frame)[point];
    assert_near(found.x, expected.x, 2e-4);
    assert_near(found.y, -expected.z, 2e-4);
    assert_near(found.z, expected.y, 2e-4);
}

// Two triangles. The second is a child of the first, 2 along x; accessors 1 and 2 are to move it.
static GltfWriter start_arm(const char *path, const char *interpolation) {
    GltfWriter writer = gltf_start(
        "{" ONE_MESH ", 'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0, 'children': [1]}, "
        "{'mesh': 0, 'translation': [2, 0, 0]}], 'animations': [{'name': 'wave', 'samplers': "
        "[{'input': 1, 'output': 2}], 'channels': [" CHANNEL(0, 1, translation) "]}]}");
    json_object_set_new(json_at(writer.root, "animations/0/channels/0/target"), "path",
                        json_string(path));
    json_object_set_new(json_at(writer.root, "animations/0/samplers/0"), "interpolation",
                        json_string(interpolation));
    GLTF_FLOATS(&writer, "VEC3", TRIANGLE);
    return writer;
}

// A quarter turn about z in 1 s, whose end is written with the far sign.
static GltfWriter turning_arm(void) {
    GltfWriter writer = start_arm("rotation", "LINEAR");
    GLTF_FLOATS(&writer, "SCALAR", 0, 1);
    GLTF_FLOATS(&writer, "VEC4", 0, 0, 0, 1, 0, 0, -M_SQRT1_2, -M_SQRT1_2);
    return writer;
}

static void assert_turning_arm(const Poses *poses) {
    assert_int_equal(poses->frame_count, 26);
    assert_int_equal(poses->face_count, 2);
    for (int frame = 0; frame < 26; frame++) {
        double angle = M_PI_2 * fmax(frame - 1, 0) / 24;
        assert_point(poses, frame, 0, vec3(1, 0, 0));
        assert_point(poses, frame, 3, vec3(2 + cos(angle), sin(angle), 0));
    }
}

static void a_turn_is_even_in_every_layout(void **state) {
    (void)state;
    Arena arena = {0};
    for (int layout = GLTF_BINARY; layout <= GLTF_BESIDE; layout++) {
        const char *path = layout == GLTF_BINARY ? "arm.GLB" : "./arm.gltf";
        GltfWriter writer = turning_arm();
        gltf_finish(&writer, path, layout);
        Poses poses = read_poses(&arena, path);
        assert_turning_arm(&poses);
    }
    GltfWriter writer = start_arm("rotation", "LINEAR");
    GLTF_FLOATS(&writer, "SCALAR", 0, 1);
    json_object_set_new(GLTF_ADD(&writer, GLTF_SHORT, "VEC4", 0, 0, 0, 32767, 0, 0, -23170, -23170),
                        "normalized", json_true());
    gltf_finish(&writer, "short.glb", GLTF_BINARY);
    Poses poses = read_poses(&arena, "short.glb");
    assert_turning_arm(&poses);
    arena_free(&arena);
}

static void steps_hold_and_splines_follow_their_tangents(void **state) {
    (void)state;
    Arena arena = {0};
    GltfWriter writer = start_arm("scale", "STEP");
    GLTF_FLOATS(&writer, "SCALAR", 2.0 / 24, 5.0 / 24, 0.5);
    GLTF_FLOATS(&writer, "VEC3", 2, 1, 1, 3, 1, 1, 4, 1, 1);
    gltf_finish(&writer, "step.glb", GLTF_BINARY);
    Poses poses = read_poses(&arena, "step.glb");
    assert_int_equal(poses.frame_count, 14);
    for (int k = 0; k <= 12; k++)
        assert_point(&poses, k + 1, 3, vec3(2 + (k < 5 ? 2 : k < 12 ? 3 : 4), 0, 0));

    writer = start_arm("translation", "CUBICSPLINE"); // y = t^3 + t; the outer tangents are unused
    GLTF_FLOATS(&writer, "SCALAR", 0, 2);
    GLTF_FLOATS(&writer, "VEC3", 9, 9, 9, 2, 0, 0, 0, 1, 0, 0, 13, 0, 2, 10, 0, 9, 9, 9);
    gltf_finish(&writer, "spline.glb", GLTF_BINARY);
    poses = read_poses(&arena, "spline.glb");
    for (int k = 0; k <= 48; k++)
        assert_point(&poses, k + 1, 3, vec3(3, pow(k / 24.0, 3) + k / 24.0, 0));
    arena_free(&arena);
}

// The arm's base flies and tumbles, and then a second clip moves only the base.
static void root_motion_is_removed_and_clips_follow_each_other(void **state) {
    (void)state;
    GltfWriter writer = turning_arm();
    GLTF_FLOATS(&writer, "VEC3", 1, 2, 3, -5, 4, 9);
    GLTF_FLOATS(&writer, "VEC4", 0.6, 0, 0, 0.8, 0.5, 0.5, 0.5, 0.5);
    json_object_set_new(
        writer.root, "animations",
        quoted_json(
            "[{'samplers': [{'input': 1, 'output': 2}, {'input': 1, 'output': 3}, {'input': 1, "
            "'output': 4}], "
            "'channels': [" CHANNEL(0, 1, rotation) ", " CHANNEL(1, 0, translation) ", " CHANNEL(
                2, 0, rotation) "]}, "
                                "{'samplers': [{'input': 1, 'output': 3}], 'channels': [" CHANNEL(
                                    0, 0, translation) "]}]"));
    gltf_finish(&writer, "flying.glb", GLTF_BINARY);
    Arena arena = {0};
    Poses poses = read_poses(&arena, "flying.glb");
    assert_int_equal(poses.frame_count, 51);
    for (int frame = 26; frame < 51; frame++)
        assert_near(mean_distance(poses.points, pose_points(&poses, frame), 6), 0, 1e-9);
    poses.frame_count = 26;
    assert_turning_arm(&poses);
    arena_free(&arena);
}

static void a_still_frame_is_the_base_beside_a_larger_door(void **state) {
    (void)state;
    GltfWriter writer = turning_arm();
    json_object_update_new(
        writer.root, quoted_json("{'scenes': [{'nodes': [1, 0]}], 'nodes': [{'mesh': 0}, "
                                 "{'mesh': 0, 'translation': [2, 0, 0], 'scale': [1, 3, 3]}]}"));
    gltf_finish(&writer, "door.glb", GLTF_BINARY);
    Arena arena = {0};
    Poses poses = read_poses(&arena, "door.glb");
    assert_turning_arm(&poses);
    arena_free(&arena);
}

// The second joint is bound at x = 2. Of the second triangle's points, one follows it alone, one
// half, by weights that do not sum to 1, and one has no weights.
static GltfWriter skinned_arm(double mesh_scale) {
    GltfWriter writer = gltf_start(
        "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0, 'JOINTS_0': 3, 'WEIGHTS_0': "
        "4}}]}], "
        "'scenes': [{'nodes': [0, 2]}], 'skins': [{'joints': [0, 1], 'inverseBindMatrices': 5}], "
        "'nodes': [{'children': [1]}, {'translation': [2, 0, 0]}, {'mesh': 0, 'skin': 0}], "
        "'animations': "
        "[{'samplers': [{'input': 1, 'output': 2}], 'channels': [" CHANNEL(0, 1, rotation) "]}]}");
    json_object_set_new(json_at(writer.root, "nodes/2"), "scale",
                        json_pack("[fff]", mesh_scale, mesh_scale, mesh_scale));
    GLTF_FLOATS(&writer, "VEC3", TRIANGLE, 3, 0, 0, 2, 1, 0, 3.5, 0, 0);
    GLTF_FLOATS(&writer, "SCALAR", 0, 1);
    GLTF_FLOATS(&writer, "VEC4", 0, 0, 0, 1, 0, 0, M_SQRT1_2, M_SQRT1_2);
    GLTF_ADD(&writer, GLTF_UNSIGNED_BYTE, "VEC4", [12] = 1, [17] = 1, [23] = 0);
    GLTF_FLOATS(&writer, "VEC4", [0] = 1, [4] = 1, [8] = 1, [12] = 1, [16] = 0.3, 0.3, [20] = NAN,
                NAN, NAN, NAN);
    GLTF_FLOATS(&writer, "MAT4", IDENTITY, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -2, 0, 0, 1);
    return writer;
}

static void a_skin_blends_its_joints(void **state) {
    (void)state;
    GltfWriter writer = skinned_arm(1);
    gltf_finish(&writer, "skin.glb", GLTF_BINARY);
    Arena arena = {0};
    Poses poses = read_poses(&arena, "skin.glb");
    assert_turning_arm(&poses);
    assert_point(&poses, 25, 4, vec3(1.5, 0.5, 0));
    assert_point(&poses, 25, 5, vec3(2, 1.5, 0));

    writer = skinned_arm(0.1);
    gltf_finish(&writer, "small.glb", GLTF_BINARY);
    shell_expect(0, "its mesh is 0.1 times the size", "visviva convert small.glb -o small.npz");
    poses = read_poses(&arena, "small.npz");
    assert_point(&poses, 0, 3, vec3(0.3, 0, 0));
    assert_point(&poses, 25, 3, vec3(0.2, 0.1, 0));
    arena_free(&arena);
}

// The second target is sparse, with no buffer of its own.
static void morph_targets_add_up(void **state) {
    (void)state;
    GltfWriter writer = gltf_start(
        "{'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'targets': [{'POSITION': 3}, "
        "{'POSITION': 4}]}]}], "
        "'scenes': [{'nodes': [0]}], 'nodes': [{'mesh': 0, 'scale': [2, 2, 2]}], 'animations': "
        "[{'samplers': [{'input': 1, 'output': 2}], 'channels': [" CHANNEL(0, 0, weights) "]}]}");
    GLTF_FLOATS(&writer, "VEC3", TRIANGLE);
    GLTF_FLOATS(&writer, "SCALAR", 0, 1);
    GLTF_FLOATS(&writer, "SCALAR", 0, 1, 1, 0);
    GLTF_FLOATS(&writer, "VEC3", [6] = 4, 0, 0);
    json_t *sparse = GLTF_FLOATS(&writer, "VEC3", 0, 8, 0);
    GLTF_ADD(&writer, GLTF_UNSIGNED_SHORT, "SCALAR", 2);
    json_object_del(sparse, "bufferView");
    json_object_update_new(
        sparse, quoted_json("{'count': 3, 'sparse': {'count': 1, 'values': {'bufferView': 4}, "
                            "'indices': {'bufferView': 5, 'componentType': 5123}}}"));
    gltf_finish(&writer, "morph.glb", GLTF_BINARY);
    Arena arena = {0};
    Poses poses = read_poses(&arena, "morph.glb");
    assert_point(&poses, 0, 2, vec3(0, 0, 2));
    assert_point(&poses, 7, 0, vec3(2, 0, 0));
    assert_point(&poses, 7, 2, vec3(2 * 0.25 * 4, 2 * 0.75 * 8, 2));
    arena_free(&arena);
}

static void convert_and_show_tell_frames_and_clips(void **state) {
    (void)state;
    GltfWriter writer = turning_arm();
    gltf_finish(&writer, "arm.glb", GLTF_BINARY);
    json_t *mesh = shell_json(0, "visviva show arm.glb");
    assert_near(json_number_at(mesh, "points"), 6, 0);
    assert_near(json_number_at(mesh, "frames"), 26, 0);
    assert_near(json_number_at(mesh, "clips/0/frames"), 25, 0);
    shell_succeed("visviva show arm.glb | grep '1 to  *25  *1.00 s  wave'");
    shell_succeed("visviva convert arm.glb -o arm.npz | grep 'Wrote 26 frames of 6 points'");
    json_t *shown = shell_json(0, "visviva show arm.npz");
    assert_near(json_number_at(shown, "frames"), 26, 0);
    assert_near(json_number_at(shown, "largest_motion"), M_SQRT2, 1e-6);
    Arena arena = {0};
    Poses poses = read_poses(&arena, "arm.npz");
    assert_turning_arm(&poses);
    arena_free(&arena);
    json_decref(mesh);
    json_decref(shown);

    write_text("still.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    shell_expect(2, "still.obj has no animation", "visviva convert still.obj -o a.npz");
    shell_expect(2, "written as .npz", "visviva convert arm.glb -o a.csv");
    shell_expect(2, "go with a recording", "visviva convert arm.glb --to 1 -o a.npz");
    shell_expect(2, "would replace the input", "visviva convert arm.npz -o arm.npz");
    assert_int_not_equal(access("a.npz", F_OK), 0);
}

static void damaged_animations_are_refused_with_the_cause(void **state) {
    (void)state;
    const char *const cases[][4] = {
        {"animations/0", "channels", "[]", "has no animation"},
        {"animations/0/channels/0", "sampler", "3", "key times are missing"},
        {"animations/0/channels/0/target", "node", "9", "node of a channel"},
        {"animations/0/channels/0/target", "path", "'scale'", "key values are of the wrong type"},
        {"animations/0/samplers/0", "interpolation", "'CUBICSPLINE'", "2 values for 2 times"},
        {"animations/0/samplers/0", "interpolation", "'SMOOTH'", "not LINEAR"},
        {"accessors/1", "count", "3", "key times lie outside"},
        {"accessors/1", "count", "1e12", "export fewer clips"},
        {"accessors/1", "bufferView", "0", "do not rise"},
        {"nodes/0", "rotation", "[0, 0, 0, 0]", "not finite"},
        {"accessors/4", "count", "5", "6 points but 5 skin weights"},
        {"accessors/5", "count", "1", "joint 1 of a skin"},
        {"skins/0", "joints", "[0]", "follows joint 1"},
        {"nodes/2", "skin", "1", "skin of node 2"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        GltfWriter writer = skinned_arm(1);
        json_object_set_new(json_at(writer.root, cases[k][0]), cases[k][1],
                            quoted_json(cases[k][2]));
        gltf_finish(&writer, "bad.glb", GLTF_BINARY);
        Context context = {0};
        Arena arena = {0};
        assert_false(poses_read_animated(&context, &arena, "bad.glb", &(Poses){0}));
        assert_int_equal(context.status, STATUS_BAD_INPUT);
        assert_contains(context.message, cases[k][3]);
        assert_true(poses_read_rest(&context, &arena, "bad.glb", &(Poses){0}));
        arena_free(&arena);
    }
    GltfWriter writer = start_arm("scale", "LINEAR");
    GLTF_FLOATS(&writer, "SCALAR", 1e30);
    GLTF_FLOATS(&writer, "VEC3", 1, 1, 1);
    gltf_finish(&writer, "long.glb", GLTF_BINARY);
    shell_expect(2, "over 100000 frames", "visviva convert long.glb -o a.npz");
    shell_succeed("visviva show long.glb | grep 'animation_error: .*over 100000 frames'");
}

static void assert_arrays_refused(NpzArray points, NpzArray faces, const char *cause) {
    Context context = {0};
    Arena arena = {0};
    assert_true(npz_write(&context, "bad.npz", (NpzArray[]){points, faces}, 2));
    assert_false(poses_read_animated(&context, &arena, "bad.npz", &(Poses){0}));
    assert_int_equal(context.status, STATUS_BAD_INPUT);
    assert_contains(context.message, cause);
    arena_free(&arena);
}

static void arrays_are_taken_as_given_or_refused(void **state) {
    (void)state;
    const double values[18] = {TRIANGLE, 5, 0, 0, 4, 1, 0, 4, 0, 1}, holed[18] = {[16] = NAN};
    NpzArray points = {"points", 3, {2, 3, 3}, .values = values},
             lone = {"points", 2, {6, 3}, .values = values};
    NpzArray faces = {"faces", 2, {1, 3}, .values = (double[]){0, 1, 2}, .integers = true};
    NpzArray other = {"other", 1, {1}, .values = values};
    Context context = {0};
    Arena arena = {0};
    assert_true(npz_write(&context, "two.npz", (NpzArray[]){faces, points}, 2));
    assert_true(npz_write(&context, "lone.npz", &lone, 1));
    Poses two = read_poses(&arena, "two.npz"), one = read_poses(&arena, "lone.npz");
    assert_true(two.frame_count == 2 && two.face_count == 1 && two.faces[0][2] == 2);
    assert_true(one.frame_count == 1 && one.point_count == 6 && one.face_count == 0);
    assert_memory_equal(two.points, values, sizeof values);
    arena_free(&arena);

    assert_arrays_refused(other, faces, "no array `points`, only other, faces");
    assert_arrays_refused(points, other, "no `faces`");
    assert_arrays_refused(lone, faces, "no animation");
    assert_arrays_refused((NpzArray){"points", 3, {3, 3, 2}, .values = values}, faces,
                          "shape (3, 3, 2)");
    assert_arrays_refused((NpzArray){"points", 3, {2, 3, 3}, .values = holed}, faces,
                          "point 2 of frame 1");
    assert_arrays_refused((NpzArray){"points", 1, {1}, .texts = (const char *[]){"a"}}, faces,
                          "point counts differ");
    assert_arrays_refused(points, (NpzArray){"faces", 2, {1, 4}, .values = values}, "shape (1, 4)");
    assert_arrays_refused(points, (NpzArray){"faces", 2, {1, 3}, .values = (double[]){1, 2, 3}},
                          "names point 3");
}

static void real_mechanisms_keep_their_bases_still(void **state) {
    (void)state;
    const char *const files[] = {"mechanism_lever", "mechanism_hazard_spiketrap", "biped_kenney"};
    if (access(SOURCE_FOLDER "/../shared/data/meshes/animated", R_OK) != 0) {
        print_message("../shared/data/meshes/animated is absent\n");
        skip();
    }
    for (size_t k = 0; k < sizeof files / sizeof *files; k++) {
        Arena arena = {0};
        Poses poses = read_poses(
            &arena,
            arena_format(&arena, SOURCE_FOLDER "/../shared/data/meshes/animated/%s.glb", files[k]));
        double size = diagonal(poses.points, poses.point_count), still = 0;
        for (int p = 0; p < poses.point_count; p++) {
            double sum = 0;
            for (int frame = 1; frame < poses.frame_count; frame++)
                sum += mean_distance(&poses.points[p], &pose_points(&poses, frame)[p], 1);
            still += sum < 1e-4 * size * poses.frame_count;
        }
        assert_near(still / poses.point_count, 0.5, 0.25);
        arena_free(&arena);
    }
}

#define IN_FOLDER(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, enter_temporary_folder, leave_temporary_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_turn_is_even_in_every_layout),
        IN_FOLDER(steps_hold_and_splines_follow_their_tangents),
        IN_FOLDER(root_motion_is_removed_and_clips_follow_each_other),
        IN_FOLDER(a_still_frame_is_the_base_beside_a_larger_door),
        IN_FOLDER(a_skin_blends_its_joints),
        IN_FOLDER(morph_targets_add_up),
        IN_FOLDER(convert_and_show_tell_frames_and_clips),
        IN_FOLDER(damaged_animations_are_refused_with_the_cause),
        IN_FOLDER(arrays_are_taken_as_given_or_refused),
        IN_FOLDER(real_mechanisms_keep_their_bases_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
