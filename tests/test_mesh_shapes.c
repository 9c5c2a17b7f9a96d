// Mass properties and distances of meshes, against closed forms and primitives.
#include <stdlib.h>

#include "format/scene/scene_file.h"
#include "geometry/collide.h"
#include "geometry/mesh.h"
#include "model/model.h"
#include "support/check.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/motion.h"

// Of one body, with the given keys.
static Model *model_of(const char *keys) {
    Text text = {0};
    text_add(&text, "bodies: {a: {%s}}", keys);
    Context context = {0};
    Model *model = model_create(scene_from_text(text.chars));
    if (!model_evaluate(&context, NULL, model))
        fail_msg("%s", context.message);
    return model;
}

static void free_with_scene(Model *model) {
    Scene *scene = (Scene *)model->scene;
    model_free(model);
    scene_free(scene);
}

static void assert_same_mass(const char *keys, const char *expected_keys) {
    Model *model = model_of(keys), *other = model_of(expected_keys);
    const Body *body = model->bodies, *expected = other->bodies;
    assert_near(body->mass.value, expected->mass.value, 1e-12);
    assert_below(vec3_length(vec3_sub(body->center.value, expected->center.value)), 1e-12);
    for (int i = 0; i < 3; i++)
        assert_below(
            vec3_length(vec3_sub(body->inertia.row[i].value, expected->inertia.row[i].value)),
            1e-11);
    free_with_scene(model);
    free_with_scene(other);
}

// For the corner of a unit cube: V = 1/6, Ixx = 1/80 and Ixy = 1/480 at unit density.
static void a_tetrahedron_has_its_products_of_inertia(void **state) {
    (void)state;
    write_text("t.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
    assert_same_mass("shape: {mesh: t.obj, scale: 2}, density: 15",
                     "mass: 20, center: [0.5, 0.5, 0.5], inertia: [6, 6, 6, 1, 1, 1]");
}

static Vec3 on_turned_box(int corner) {
    Vec3 own = vec3(corner & 1 ? 0.5 : -0.5, corner & 2 ? 1 : -1, corner & 4 ? 1.5 : -1.5);
    return vec3_add(quat_apply(quat_normalize((Quat){1, {0.2, 0.3, 0.4}}), own), vec3(5, 6, 7));
}

// `faces` has a letter for each: f as it should be, r reversed, 2 twice, b both ways, or - missing.
static void write_untidy_box(const char *faces) {
    Text text = {0};
    for (int f = 0; f < 6; f++) {
        for (int k = 0; k < 4; k++) {
            Vec3 point = on_turned_box(CUBE_FACES[f][k]);
            text_add(&text, "v %.17g %.17g %.17g\n", point.x, point.y, point.z);
        }
        for (int k = (faces[f] == '2') + (faces[f] != '-' && faces[f] != 'r'); k > 0; k--)
            text_add(&text, "f -4 -3 -2 -1\n");
        if (faces[f] == 'r' || faces[f] == 'b')
            text_add(&text, "f -4 -1 -2 -3\n");
    }
    write_text("box.obj", text.chars);
}

static void untidy_boxes_weigh_and_measure_as_a_box(void **state) {
    (void)state;
    static const char *const FACES[] = {"ffffff", "rrrrrr", "frfrrf", "f2fff2",
                                        "bbbbbb", "f-ffff", "-rrrfr"};
    const char *box_keys =
        "shape: {box: [1, 2, 3], position: [5, 6, 7], orientation: [1, 0.2, 0.3, 0.4]}, density: 2";
    Model *of_box = model_of(box_keys);
    const Shape *box = &of_box->bodies->parts->shape;
    Random random = random_stream(2, 0);
    for (int k = 0; k < 7; k++) {
        write_untidy_box(FACES[k]);
        assert_same_mass("shape: {mesh: box.obj}, density: 2", box_keys);
        Model *model = model_of("shape: {mesh: box.obj}");
        const Shape *mesh = &model->bodies->parts->shape;
        assert_true(mesh->mesh->surface.closed == (k < 5));
        for (int trial = 0; trial < 300; trial++) {
            Vec3 own =
                vec3(random_normal(&random) / 2, random_normal(&random), random_normal(&random));
            Nearest expected = box->kind->nearest(box, own);
            Nearest found = mesh->kind->nearest(mesh, quat_apply(box->pose.rotation.value, own));
            if (k < 5) {
                assert_near(found.distance, expected.distance, 1e-12);
                assert_near(
                    vec3_dot(found.normal, quat_apply(box->pose.rotation.value, expected.normal)),
                    1, 1e-12);
            } else if (fabs(expected.distance) > 0.1) {
                assert_true(found.distance * expected.distance > 0);
            }
        }
        free_with_scene(model);
    }
    free_with_scene(of_box);
}

static void a_turned_part_of_a_compound_weighs_as_a_box(void **state) {
    (void)state;
    write_box_mesh("box.obj", vec3(0, 0, 0), vec3(1, 2, 3));
    assert_same_mass("shape: [{sphere: 1}, {mesh: box.obj, scale: 2, position: [1, 0, 0], "
                     "orientation: [1, 0, 0, 1]}]",
                     "shape: [{sphere: 1}, {box: [4, 2, 6], position: [-1, 1, 3]}]");
}

// V = 2 pi^2 R r^2, and I/m = R^2 + 3/4 r^2 about the axis. The facets lie within 0.15 mm of it.
static void a_torus_has_its_closed_forms(void **state) {
    (void)state;
    const double R = TORUS_RING, r = TORUS_TUBE;
    write_grid_mesh("torus.obj", on_torus, 100, 50);
    Model *model = model_of("shape: {mesh: torus.obj}, density: 1");
    const Body *body = model->bodies;
    const Shape *torus = &body->parts->shape;
    assert_true(torus->mesh->surface.closed && !torus->mesh->convex);
    assert_near(body->mass.value / (2 * M_PI * M_PI * R * r * r), 1, 4e-3);
    assert_near(body->inertia.row[2].value.z / body->mass.value / (R * R + 0.75 * r * r), 1, 1e-3);
    Random random = random_stream(3, 0);
    for (int trial = 0; trial < 2000; trial++) {
        Vec3 p = vec3(R * random_normal(&random), R * random_normal(&random),
                      r * random_normal(&random));
        assert_near(torus->kind->nearest(torus, p).distance, hypot(hypot(p.x, p.y) - R, p.z) - r,
                    1.5e-4);
        Vec3 way = direction_or(p, p);
        assert_near(torus->kind->reach(torus, way), R * hypot(way.x, way.y) + r, 1.5e-4);
    }
    free_with_scene(model);
}

static void add_cube(Text *text, double low, double high, bool inside_out) {
    for (int k = 0; k < 8; k++)
        text_add(text, "v %g %g %g\n", k & 1 ? high : low, k & 2 ? high : low, k & 4 ? high : low);
    for (int f = 0; f < 6; f++) {
        const int *face = CUBE_FACES[f];
        text_add(text, "f %d %d %d %d\n", face[0] - 8, face[inside_out ? 3 : 1] - 8, face[2] - 8,
                 face[inside_out ? 1 : 3] - 8);
    }
}

// A hollow cube, and beside it a small one that is inside out.
static void a_hollow_is_outside(void **state) {
    (void)state;
    for (int flipped = 0; flipped < 2; flipped++) {
        Text text = {0};
        add_cube(&text, -2, 2, flipped);
        add_cube(&text, -1, 1, !flipped);
        add_cube(&text, 5, 6, !flipped);
        write_text("hollow.obj", text.chars);
        Model *model = model_of("shape: {mesh: hollow.obj}, density: 1");
        const Shape *shape = &model->bodies->parts->shape;
        assert_near(model->bodies->mass.value, 64 - 8 + 1, 1e-12);
        const double places[] = {0, 1.5, 5.5}, distances[] = {1, -0.5, -0.5};
        for (int k = 0; k < 3; k++) {
            Vec3 point =
                vec3_sub(vec3(places[k], places[k], places[k]), model->bodies->center.value);
            assert_near(shape->kind->nearest(shape, point).distance, distances[k], 1e-12);
        }
        free_with_scene(model);
    }
}

// A point that has sunk into a solid, or just behind a sheet, is pushed back the way it came.
static void a_point_knows_that_it_is_inside(void **state) {
    (void)state;
    write_box_mesh("slab.obj", vec3(-2, -2, -1), vec3(2, 2, 0));
    write_grid_mesh("square.obj", on_square, 4, 4);
    write_grid_mesh("bowl.obj", on_bowl, 24, 400);
    const char *const keys[] = {"shape: {mesh: slab.obj}, fixed: true",
                                "shape: {mesh: square.obj}, fixed: true",
                                "shape: {mesh: bowl.obj}, fixed: true"};
    for (int k = 0; k < 6; k++) {
        Model *model = model_of(keys[k / 2]);
        double height = k % 2 ? 0.004 : -0.004;
        Shape point = {.kind = &SHAPE_SPHERE,
                       .pose = {real3(vec3(0, 0, height)), rotation(quat_identity())}};
        Manifold manifold;
        collide(NULL, &point, &model->bodies->parts->shape, 0.01, &manifold);
        assert_true(manifold.count > 0);
        assert_near(manifold.touches->gap.value, height, 1e-6);
        assert_near(manifold.touches->normal.value.z, 1, 1e-4);
        free_with_scene(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tetrahedron_has_its_products_of_inertia),
        cmocka_unit_test(untidy_boxes_weigh_and_measure_as_a_box),
        cmocka_unit_test(a_turned_part_of_a_compound_weighs_as_a_box),
        cmocka_unit_test(a_torus_has_its_closed_forms),
        cmocka_unit_test(a_hollow_is_outside),
        cmocka_unit_test(a_point_knows_that_it_is_inside),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
