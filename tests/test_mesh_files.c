// Mesh files as people save them, damaged ones, and the scenes that name them.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/mesh/mesh_file.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/motion.h"
#include "visviva.h"

static const Mesh *read_mesh(Arena *arena, const char *path) {
    Context context = {0};
    const Mesh *mesh = mesh_read(&context, arena, path, false);
    if (!mesh) {
        fail_msg("%s", context.message);
        abort();
    }
    return mesh;
}

static void assert_point(Vec3 actual, Vec3 expected) {
    assert_below(vec3_length(vec3_sub(actual, expected)), 1e-6);
}

static void add_bytes(Text *text, const void *bytes, size_t count) {
    memcpy(text->chars + text->length, bytes, count);
    text->length += count;
}

static void write_bytes(const char *path, const Text *text, size_t length) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(text->chars, 1, length, file), length);
    fclose(file);
}

// Each of these writes the tetrahedron with these corners, whose volume is 1.
static const float CORNERS[4][3] = {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {0, 0, 0}};
static const int FACES[4][3] = {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};

static void make_obj(Text *text) {
    text_add(
        text,
        "\xef\xbb\xbfv 1 0 0 0.5 0.5 0.5\r\nmtllib gone.mtl\r\nusemtl \r\nv\t0 2. 0\r\nvn 0 0 1\r\n"
        "v 0 0 \\\r\n3e0\r\nf -3//1 -2//1 -1//1\r\nf 1/1 4/1 2/1 # early\r\nv 0 0 0\r\ng "
        "other\r\nf 1 3 4\r\nf 2 4 3");
}

static void make_text_stl(Text *text) {
    text_add(text, "SOLID part\r\n");
    for (int f = 0; f < 4; f++) {
        text_add(text, "FACET NORMAL 0 0 0\r\nOUTER LOOP\r\n");
        for (int k = 0; k < 3; k++) {
            const float *corner = CORNERS[FACES[f][k]];
            text_add(text, "VERTEX %e %e %e\r\n", corner[0], corner[1], corner[2]);
        }
        text_add(text, "ENDLOOP\r\nENDFACET\r\n");
    }
    text_add(text, "ENDSOLID");
}

static void make_binary_stl(Text *text) {
    text_add(text, "%-80s", "solid, though it is binary");
    add_bytes(text, &(int){4}, 4);
    for (int f = 0; f < 4; f++) {
        add_bytes(text, CORNERS[3], 12);
        for (int k = 0; k < 3; k++)
            add_bytes(text, CORNERS[FACES[f][k]], 12);
        add_bytes(text, "\0", 2);
    }
}

static void add_ply_header(Text *text, const char *format) {
    text_add(text,
             "ply\r\nformat %s 1.0\r\ncomment a\r\nelement vertex 4\r\nproperty uchar "
             "red\r\nproperty float x\r\nproperty float y\r\n"
             "property float z\r\nelement face 4\r\nproperty list uchar int "
             "vertex_indices\r\nend_header\r\n",
             format);
}

static void make_text_ply(Text *text) {
    add_ply_header(text, "ascii");
    text_add(
        text,
        "9 1 0 0\r\n9 0 2 0\r\n9 0 0 3\r\n9 0 0 0\r\n3 0 1 2\r\n3 0 3 1\r\n3 0 2 3\r\n3 1 3 2");
}

static void add_reversed(Text *text, const void *word) {
    for (int k = 3; k >= 0; k--)
        add_bytes(text, (const char *)word + k, 1);
}

// Its first byte of data is a line feed.
static void make_binary_ply(Text *text) {
    add_ply_header(text, "binary_big_endian");
    for (int k = 0; k < 24; k++) {
        if (k % 3 == 0)
            add_bytes(text, k < 12 ? "\n" : "\3", 1);
        add_reversed(text,
                     k < 12 ? (const void *)&CORNERS[k / 3][k % 3] : &FACES[k / 3 - 4][k % 3]);
    }
}

static void add_gltf_json(Text *text, const char *nodes, const char *uri) {
    const char *mesh =
        "{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,\"material\":0}]}";
    text_add(
        text,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[%s],"
        "\"meshes\":[%s,%s],\"materials\":[{}],\"images\":[{\"uri\":\"gone.png\"}],\"accessors\":["
        "{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5125,\"count\":12,\"type\":"
        "\"SCALAR\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":96}],\"buffers\":[{%s\"byteLength\":96}]}",
        nodes, mesh, mesh, uri);
}

// The node's quarter turn undoes the turn to z up.
static void make_glb(Text *text) {
    Text json = {0};
    add_gltf_json(&json, "{\"mesh\":0,\"rotation\":[-0.70710678,0,0,0.70710678]}", "");
    text_add(&json, "%*s", (int)(-json.length % 4), "");
    int length = (int)json.length;
    add_bytes(text, (int[]){0x46546C67, 2, length + 124, length, 0x4E4F534A}, 20);
    add_bytes(text, json.chars, json.length);
    add_bytes(text, (int[]){96, 0x004E4942}, 8);
    add_bytes(text, CORNERS, 48);
    add_bytes(text, FACES, 48);
}

static const struct {
    const char *path;
    void (*make)(Text *text);
    int point_count;
} FILES[] = {{"a.obj", make_obj, 4},         {"a.stl", make_text_stl, 12},
             {"b.STL", make_binary_stl, 12}, {"a.ply", make_text_ply, 4},
             {"b.ply", make_binary_ply, 4},  {"a.glb", make_glb, 4}};
enum { FILE_COUNT = sizeof FILES / sizeof *FILES };

static void every_format_gives_the_same_solid(void **state) {
    (void)state;
    Arena arena = {0};
    for (int k = 0; k < FILE_COUNT; k++) {
        Text text = {0};
        FILES[k].make(&text);
        write_bytes(FILES[k].path, &text, text.length);
        const Mesh *mesh = read_mesh(&arena, FILES[k].path);
        assert_int_equal(mesh->point_count, FILES[k].point_count);
        assert_int_equal(mesh->triangle_count, 4);
        assert_true(mesh->surface.closed && mesh->convex);
        assert_near(mesh->moments.volume, 1, 1e-6);
        assert_point(mesh->moments.center, vec3(0.25, 0.5, 0.75));
        for (int p = 0; p < 3; p++)
            assert_point(mesh->points[p], vec3(CORNERS[p][0], CORNERS[p][1], CORNERS[p][2]));
    }
    arena_free(&arena);
}

// The child is met first in the tree, and comes second in the file. It is mirrored too.
static void gltf_keeps_the_order_of_its_file(void **state) {
    (void)state;
    Text json = {0}, buffer = {0};
    add_gltf_json(&json,
                  "{\"mesh\":0,\"translation\":[0,10,0],\"children\":[1]},{\"mesh\":1,"
                  "\"translation\":[0,0,5],\"scale\":[-2,1,1]}",
                  "\"uri\":\"my%20part.bin\",");
    add_bytes(&buffer, CORNERS, 48);
    add_bytes(&buffer, FACES, 48);
    mkdir("parts", 0700);
    write_text("parts/two.gltf", json.chars);
    write_bytes("parts/my part.bin", &buffer, buffer.length);
    Arena arena = {0};
    const Mesh *mesh = read_mesh(&arena, "parts/two.gltf");
    assert_int_equal(mesh->point_count, 8);
    assert_point(mesh->points[0], vec3(1, 0, 10));
    assert_point(mesh->points[4], vec3(-2, -5, 10));
    assert_near(mesh->moments.volume, 3, 1e-6);
    arena_free(&arena);
}

// A square of side 4 with a square hole of side 2, as one polygon with a cut.
static void concave_faces_keep_their_holes(void **state) {
    (void)state;
    write_text("frame.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 1 1 0\nv 3 1 0\nv 3 3 0\nv 1 3 "
                            "0\nv 9 9 9\nf 1 2 3 4 1 5 8 7 6 5\n");
    Arena arena = {0};
    const Mesh *mesh = read_mesh(&arena, "frame.obj");
    assert_int_equal(mesh->point_count, 9);
    assert_near(mesh->moments.area, 12, 1e-12);
    assert_true(mesh->moments.volume == 0 && !mesh->surface.solid);
    arena_free(&arena);
}

static bool reads_or_is_refused(const char *path) {
    Context context = {0};
    Arena arena = {0};
    bool read = mesh_read(&context, &arena, path, false);
    arena_free(&arena);
    if (!read) {
        assert_int_equal(context.status, STATUS_BAD_INPUT);
        assert_contains(context.message, path);
    }
    return read;
}

// Only an OBJ cannot tell that it is cut short. MESH_DAMAGES asks for more trials.
static void damaged_files_are_refused(void **state) {
    (void)state;
    const char *asked = getenv("MESH_DAMAGES");
    long trials = asked ? strtol(asked, NULL, 10) : 60;
    Random random = random_stream(1, 0);
    for (int k = 0; k < FILE_COUNT; k++) {
        Text whole = {0};
        FILES[k].make(&whole);
        for (size_t length = 0; length < whole.length; length += 7) {
            write_bytes(FILES[k].path, &whole, length);
            assert_true(!reads_or_is_refused(FILES[k].path) || FILES[k].make == make_obj);
        }
        for (long trial = 0; whole.length && trial < trials; trial++) {
            Text text = whole;
            for (int changes = 1 + random_below(&random, 3); changes > 0; changes--)
                text.chars[random_below(&random, (int)text.length)] =
                    (char)(trial % 2 ? random_below(&random, 256)
                                     : '0' + random_below(&random, 10));
            write_bytes(FILES[k].path, &text, text.length);
            reads_or_is_refused(FILES[k].path);
        }
    }
}

static void scenes_say_what_is_wrong(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"v 0 0 0\nv 1 0 0\n\nf 1 2 3\n", "{mesh: m.obj}", "m.obj:4: \"3\" names none"},
        {"v 0 0 0\nv 1 0,5 0\n", "{mesh: m.obj}", "m.obj:2: expected a number"},
        {"v 1e999 0 0\n", "{mesh: m.obj}", "not finite"},
        {"# nothing\n", "{mesh: m.obj}", "no points"},
        {"v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "{mesh: m.obj}", "none of its faces has an area"},
        {"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n", "{mesh: m.obj}", "points lie in one plane"},
        {"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "{mesh: m.obj}",
         "has no volume: m.obj is a sheet"},
        {"", "{mesh: m.fbx}", "use .obj, .stl"},
        {"", "{mesh: m.obj, scale: 0}", "scale"},
        {"", "{mesh: m.obj, up: x}", "\"x\""},
        {"", "{mesh: m.glb, up: z}", "always has y up"},
        {"", "{box: 1, scale: 2}", "scale"},
        {"", "[{points: p.npy}]", "a body's whole shape"}};
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++) {
        Text text = {0};
        text_add(&text, "bodies:\n  a: {shape: %s}\n", CASES[k][1]);
        write_text("m.obj", CASES[k][0]);
        vv_context *context = vv_context_create();
        vv_scene *scene;
        char *json;
        vv_status status = vv_scene_parse(context, text.chars, "s.yaml", &scene);
        assert_int_equal(status ? status : vv_scene_describe(context, scene, &json), VV_BAD_INPUT);
        assert_contains(vv_context_message(context), "s.yaml:2:");
        assert_contains(vv_context_message(context), CASES[k][2]);
        vv_scene_free(scene);
        vv_context_free(context);
    }
}

static void keep_warning(void *listener, const char *warning) {
    text_add(listener, "%s\n", warning);
}

static void points_without_faces_are_their_hull(void **state) {
    (void)state;
    write_text("cloud.obj", "v 1 0 0\nv 0 2 0\nv 0.1 0.1 0.1\nv 0 0 3\nv 0 0 0\n");
    Text warnings = {0};
    vv_context *context = vv_context_create();
    vv_context_options options = VV_CONTEXT_DEFAULTS;
    options.on_warning = keep_warning;
    options.listener = &warnings;
    vv_scene *scene;
    char *json[2];
    assert_int_equal(vv_context_configure(context, &options), VV_OK);
    assert_int_equal(
        vv_scene_parse(context, "bodies: {a: {shape: {mesh: cloud.obj}}}", NULL, &scene), VV_OK);
    assert_contains(warnings.chars, "hull is used");
    assert_int_equal(vv_scene_describe(context, scene, &json[0]), VV_OK);
    assert_int_equal(vv_mesh_describe(context, "cloud.obj", &json[1]), VV_OK);
    for (int k = 0; k < 2; k++) {
        assert_contains(json[k], "\"hull\"");
        assert_near(strtod(strstr(json[k], "\"volume\":") + 9, NULL), 1, 1e-12);
        vv_text_free(json[k]);
    }
    vv_scene_free(scene);
    vv_context_free(context);
}

static void a_written_scene_still_finds_its_meshes(void **state) {
    (void)state;
    mkdir("out", 0700);
    write_box_mesh("box.obj", vec3(0, 0, 0), vec3(1, 2, 3));
    Context context = {0};
    Scene *scene = scene_parse(
        &context,
        "bodies:\n  a: &a {shape: {mesh: box.obj}}\n  b: *a\n"
        "  c: {shape: [{sphere: 1}, {mesh: box.obj, scale: 2}, {mesh: box.obj, up: y}]}\n",
        "s.yaml");
    assert_non_null(scene);
    assert_true(scene_write_fitted(&context, scene, &(Fit){0}, "out/s.yaml"));
    scene_free(scene);
    scene = scene_read(&context, "out/s.yaml");
    assert_non_null(scene);
    const ScenePart *parts = scene->bodies[2].parts;
    assert_ptr_equal(scene->bodies[0].parts->mesh, parts[1].mesh);
    assert_ptr_equal(scene->bodies[1].parts->mesh, parts[1].mesh);
    assert_point(parts[2].mesh->points[7], vec3(1, -3, 2));
    scene_free(scene);
}

static void sample_meshes_read(void **state) {
    (void)state;
    glob_t found;
    if (glob(SOURCE_FOLDER "/../shared/data/meshes/*/*.{obj,stl,STL,ply,glb}", GLOB_BRACE, NULL,
             &found)) {
        print_message("../shared/data/meshes is absent\n");
        skip();
    }
    for (size_t k = 0; k < found.gl_pathc; k++) {
        Arena arena = {0};
        const Mesh *mesh = read_mesh(&arena, found.gl_pathv[k]);
        assert_true(mesh->moments.volume > 0 || mesh->triangle_count == 1);
        arena_free(&arena);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_solid),
        cmocka_unit_test(gltf_keeps_the_order_of_its_file),
        cmocka_unit_test(concave_faces_keep_their_holes),
        cmocka_unit_test(damaged_files_are_refused),
        cmocka_unit_test(scenes_say_what_is_wrong),
        cmocka_unit_test(points_without_faces_are_their_hull),
        cmocka_unit_test(a_written_scene_still_finds_its_meshes),
        cmocka_unit_test(sample_meshes_read),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
