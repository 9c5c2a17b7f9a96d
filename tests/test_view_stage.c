// From recordings that hold only some columns to the places of everything that is drawn.
#include "format/mesh/mesh_file.h"
#include "format/scene/scene_file.h"
#include "report/stage/stage.h"
#include "support/check.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/motion.h"
#include "support/recordings.h"

typedef struct {
    Listener listener;
    Scene *scene;
    Recording *recording;
    Stage stage;
    Take take;
} Staged;

static void stage_text(Staged *staged, const char *scene, const char *csv) {
    Context *context = listener_start(&staged->listener);
    staged->scene = scene_from_text(scene);
    staged->recording = recording_from_text(context, csv, scene, NULL);
    assert_non_null(staged->recording);
    assert_true(stage_create(context, staged->scene, &staged->stage));
    assert_true(take_create(&staged->stage, staged->recording, staged->recording->trajectories, 1,
                            &staged->take));
    assert_true(take_dress(&staged->take, staged->take.bounds, 2));
    take_warn_of_gaps(&staged->take);
}

static void unstage(Staged *staged) {
    stage_free(&staged->stage);
    recording_free(staged->recording);
    scene_free(staged->scene);
}

// How far a point of a mount is from where it should be.
static double miss(const Staged *staged, int mount, double time, Vec3 own, Vec3 expected) {
    const Course *course = &staged->take.courses[mount];
    Place place = course_place(course, take_instant(&staged->take, time));
    return course->absent ? NAN : vec3_length(vec3_sub(place_apply(&place, own), expected));
}

#define ARM                                                                                        \
    "bodies: {a: {}, b: {}, c: {}}\n"                                                              \
    "joints:\n"                                                                                    \
    "  j: {kind: hinge, between: [world, a], at: [[0, 0, 1], [-1, 0, 0]], axis: [0, 0, 1]}\n"      \
    "  k: {kind: hinge, between: [b, a], at: [[0, 0, 0], [1, 0, 0]], axis: [0, 1, 0]}\n"           \
    "  s: {kind: slider, between: [b, c], axis: [1, 0, 0]}\n"

static void joint_columns_place_a_chain(void **state) {
    (void)state;
    Staged staged;
    stage_text(&staged, ARM, "t,j.angle,k.angle,s.offset\n0,3,0,0\n1,,,\n2,-3,1,4\n");
    // The gap is bridged the short way round, through pi. The second hinge names its child first.
    assert_below(miss(&staged, 2, 1, vec3(0, 0, 0), vec3(-2 - 2 * cos(0.5), 0, 1 + 2 * sin(0.5))),
                 1e-12);
    assert_true(staged.take.courses[2].unmeasured[1] && !staged.take.courses[2].unmeasured[2]);
    assert_string_equal(staged.listener.warnings, "");
    unstage(&staged);
}

static void a_position_turns_a_hinged_body_and_the_rest_is_left_out(void **state) {
    (void)state;
    Staged staged;
    stage_text(&staged, ARM, "t,a.x,a.y,a.z\n0,0.6,0.8,1\n1,-1,0,1\n");
    assert_below(miss(&staged, 0, 0, vec3(1, 0, 1), vec3(1.2, 1.6, 2)), 1e-4);
    assert_below(miss(&staged, 0, 1, vec3(1, 0, 1), vec3(-2, 0, 2)), 1e-4);
    assert_true(staged.take.courses[1].absent && staged.take.courses[2].absent);
    assert_contains(staged.listener.warnings, "where b and others are");
    unstage(&staged);
}

static void markers_place_their_body(void **state) {
    (void)state;
    Staged staged;
    stage_text(&staged,
               "bodies: {a: {shape: {box: 1}, center: [0.2, 0, 0]}}\nrecording: {units: cm}\n"
               "markers: {p: {body: a, at: [1, 0, 0]}, q: {body: a, at: [0, 1, 0]},\n"
               "          r: {body: a, at: [0, 0, 1]}, s: {body: a, at: [2, 0, 0]}}",
               "t,p.x,p.y,p.z,q.x,q.y,q.z,r.x,r.y,r.z\n0,500,100,0,500,0,100,600,0,0\n");
    assert_below(miss(&staged, 0, 0, vec3(1, 2, 3), vec3(8, 1, 2)), 1e-4);
    assert_below(miss(&staged, 5, 0, vec3(0, 0, 0), vec3(5, 2, 0)), 1e-4);
    unstage(&staged);
}

static void axes_that_are_missing_stay_as_written(void **state) {
    (void)state;
    Staged staged;
    stage_text(&staged,
               "bodies: {a: {shape: {box: 1}, position: [1, 2, 3], orientation: [0, 0, 0, 1]}}",
               "t,a.z\n0,5\n4,1\n");
    assert_below(miss(&staged, 0, 1, vec3(1, 0, 0), vec3(0, 2, 4)), 1e-6);
    unstage(&staged);
}

static Box box_of_pieces(const Take *take) {
    Box box = EMPTY_BOX;
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++)
        for (int p = 0; p < piece->figure->point_count; p++)
            box = box_around(box, piece_point(piece, piece->figure->points[p]));
    return box;
}

static void parts_have_their_sizes_and_places(void **state) {
    (void)state;
    Staged staged;
    write_box_mesh("box.obj", vec3(1, 1, 1), vec3(2, 3, 2));
    stage_text(&staged,
               "bodies: {a: {shape: [{mesh: box.obj, scale: 2, position: [1, 0, 0]},\n"
               "  {capsule: [1, 4], orientation: [1, 0, 1, 0]}, {cylinder: [2, 8]}]}}",
               "t,a.x\n0,0\n");
    Box box = box_of_pieces(&staged.take);
    assert_below(vec3_length(vec3_sub(box.low, vec3(-3, -2, -4))), 1e-9);
    assert_below(vec3_length(vec3_sub(box.high, vec3(5, 6, 4))), 1e-9);
    unstage(&staged);
}

static void contacts_show_at_rest_and_at_a_bounce_between_rows(void **state) {
    (void)state;
    Staged staged;
    Contacts contacts;
    stage_text(&staged, ON_A_FLOOR "  a: {shape: {box: 2}}\n  b: {shape: {sphere: 0.1}}",
               "t,a.z,b.x,b.z\n0,1,5,0.33\n1,1,5,0.13\n2,3,5,0.22\n3,3,5,0.37\n");
    assert_true(take_contacts(&staged.take, &contacts));
    assert_memory_equal(contacts.starts, ((int[]){0, 4, 9, 9, 9}), 5 * sizeof(int));
    assert_near(vec3_length(contacts.points[0]), sqrt(2), 1e-12);
    assert_near(contacts.points[8].x, 5, 1e-12);
    unstage(&staged);
}

static void assert_colours(const char *path, bool of_points, Vec3 first, Vec3 last) {
    Arena arena = {0};
    Context context = {0};
    const Mesh *mesh = mesh_read(&context, &arena, path, false);
    assert_non_null(mesh);
    MeshColours colours = mesh_colours(&context, &arena, mesh);
    const Vec3 *list = of_points ? colours.of_points : colours.of_triangles;
    assert_non_null(list);
    assert_below(vec3_length(vec3_sub(list[0], first)), 1e-4);
    assert_below(vec3_length(vec3_sub(
                     list[(of_points ? mesh->point_count : mesh->triangle_count) - 1], last)),
                 1e-4);
    arena_free(&arena);
}

static void meshes_keep_their_colours(void **state) {
    (void)state;
    const Vec3 red = {1, 0, 0}, dim = {0, 0.0331, 0.3185}; // sRGB 0, 51, 153
    write_text("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 1 1 1\nv 0 1 0 0 0.2 0.6\nf 1 2 3\n");
    assert_colours("a.obj", true, red, dim);
    write_text("my paint.mtl",
               "newmtl dim\r\nKd 0 0.2 0.6\r\n\r\nnewmtl dim red\r\n\tKd 1 0 0\r\n");
    write_text("b.obj", "mtllib my paint.mtl \r\nv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nv 0 0 1\r\n"
                        "usemtl dim red\r\nf 1 2 3\r\nusemtl dim\r\nf 1 2 4\r\n");
    assert_colours("b.obj", false, red, dim);
    write_text("c.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
               "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
               "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
               "0 0 0 255 0 0\n1 0 0 9 9 9\n0 1 0 0 51 153\n3 0 1 2\n");
    assert_colours("c.ply", true, red, dim);
    // The second mesh's points are their own colours too: the last is (0, 1, 0).
    write_text(
        "d.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 1]}], \"scene\": 0,"
        "\"nodes\": [{\"mesh\": 1, \"translation\": [0, 0, 1]}, {\"mesh\": 0}], \"meshes\": ["
        "{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"material\": 0}]},"
        "{\"primitives\": [{\"attributes\": {\"POSITION\": 0, \"COLOR_0\": 0}}]}],"
        "\"materials\": [{\"pbrMetallicRoughness\": {\"baseColorFactor\": [1, 0, 0, 1]}}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": "
        "\"VEC3\"}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], \"buffers\": [{\"byteLength\": 36,"
        "\"uri\": \"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}");
    assert_colours("d.gltf", true, red, vec3(0, 1, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joint_columns_place_a_chain),
        cmocka_unit_test(a_position_turns_a_hinged_body_and_the_rest_is_left_out),
        cmocka_unit_test(markers_place_their_body),
        cmocka_unit_test(axes_that_are_missing_stay_as_written),
        cmocka_unit_test(parts_have_their_sizes_and_places),
        cmocka_unit_test(contacts_show_at_rest_and_at_a_bounce_between_rows),
        cmocka_unit_test(meshes_keep_their_colours)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
