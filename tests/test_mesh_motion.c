// Rigid meshes in motion: against primitives of the same form, statics, and finite differences.
#include "support/check.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/meshes.h"
#include "support/motion.h"

#define PLANE "{plane: [0, 0, 1]}"
#define BRICK_BOX "{box: [0.1, 0.14, 0.2]}"
#define BRICK_MESH "{mesh: brick.obj}"
#define TOSSED                                                                                     \
    "position: [0.1, 0.03, 0.3], orientation: [1, 0.2, 0.3, 0.1], velocity: [0.5, 0, 0], spin: "   \
    "[1, 2, 3]"

static int write_meshes(void **state) {
    int status = enter_temporary_folder(state);
    write_box_mesh("brick.obj", vec3(-0.05, -0.07, -0.1), vec3(0.05, 0.07, 0.1));
    write_box_mesh("slab.obj", vec3(-2, -2, -1), vec3(2, 2, 0));
    write_grid_mesh("square.obj", on_square, 20, 20);
    write_grid_mesh("bowl.obj", on_bowl, 32, 12);
    write_grid_mesh("torus.obj", on_torus, 24, 12);
    write_grid_mesh("fine_torus.obj", on_torus, 100, 50);
    return status;
}

static Recording *drop(double duration, const char *ground, const char *shape, const char *start,
                       const char *contact) {
    return simulate_text(
        duration,
        "bodies:\n  ground: {shape: %s, fixed: true}\n  a: {shape: %s, %s}\ncontact: {%s}\n",
        ground, shape, start, contact);
}

static void assert_same_end(const Recording *run, const Recording *expected, double tolerance) {
    for (const char *const *column = NAMES("a.x", "a.y", "a.z", "a.qw", "a.qx", "a.qy"); *column;
         column++)
        assert_near(final_value(run, *column), final_value(expected, *column), tolerance);
}

static void flat_meshes_move_bodies_as_a_plane_does(void **state) {
    (void)state;
    const char *const shapes[] = {BRICK_BOX, "{sphere: 0.05}", "{capsule: [0.03, 0.1]}",
                                  "{cylinder: [0.05, 0.1]}"};
    for (int k = 0; k < 4; k++) {
        Recording *expected = drop(0.5, PLANE, shapes[k], TOSSED, "restitution: 0.4");
        for (const char *const *ground = NAMES("{mesh: slab.obj}", "{mesh: square.obj}"); *ground;
             ground++) {
            Recording *run = drop(0.5, *ground, shapes[k], TOSSED, "restitution: 0.4");
            assert_same_end(run, expected, 1e-6);
            recording_free(run);
        }
        recording_free(expected);
    }
}

static void a_mesh_brick_moves_as_a_box_does(void **state) {
    (void)state;
    Recording *expected = drop(1.5, PLANE, BRICK_BOX, TOSSED, "restitution: 0.4");
    for (const char *const *ground = NAMES(PLANE, "{box: [4, 4, 1], position: [0, 0, -0.5]}",
                                           "{mesh: slab.obj}", "{mesh: square.obj}");
         *ground; ground++) {
        Recording *run = drop(1.5, *ground, BRICK_MESH, TOSSED, "restitution: 0.4");
        assert_same_end(run, expected, 1e-3);
        assert_below(farthest_from(run, "a.vz", 0, 1.4), 1e-9);
        recording_free(run);
    }
    recording_free(expected);
}

// x = v^2 / (2 mu g), across the seams of several triangles.
static void seams_catch_on_nothing(void **state) {
    (void)state;
    Recording *run = drop(1.5, "{mesh: square.obj}", BRICK_MESH,
                          "position: [-0.5, 0.07, 0.1], velocity: [2, 0, 0]", "friction: 0.2");
    assert_near(final_value(run, "a.x"), -0.5 + 4 / (0.4 * GRAVITY), 1e-6);
    assert_below(farthest_from(run, "a.z", 0.1, 0), 1e-8);
    recording_free(run);
}

// Flush, shifted and crossed; under compliant contact they sink in by millimetres.
static void bricks_stack_as_boxes_do(void **state) {
    (void)state;
    for (const char *const *start = NAMES("position: [0, 0, 0.2]", "position: [0.02, 0.03, 0.2]",
                                          "position: [0, 0, 0.2], orientation: [1, 0, 0, 1]");
         *start; start++)
        for (int k = 0; k < 4; k++) {
            const char *law = k < 2 ? "" : "law: compliant, stiffness: 1000, damping: 30";
            Recording *expected = drop(k < 2 ? 0.3 : 0.04, BRICK_BOX, BRICK_BOX, *start, law);
            Recording *run =
                drop(k < 2 ? 0.3 : 0.04, k % 2 ? BRICK_BOX : BRICK_MESH, BRICK_MESH, *start, law);
            assert_same_end(run, expected, k < 2 ? 1e-8 : 1e-4);
            recording_free(run);
            recording_free(expected);
        }
}

static void a_fine_mesh_comes_to_rest(void **state) {
    (void)state;
    Recording *run = drop(1, PLANE, "{mesh: fine_torus.obj}",
                          "position: [0, 0, 0.08], orientation: [1, 0.03, 0.01, 0]", "");
    assert_near(final_value(run, "a.z"), TORUS_TUBE * cos(M_PI / 50), 1e-7); // its lowest ring
    for (const char *const *column = NAMES("a.vz", "a.wx", "a.wy"); *column; column++)
        assert_below(farthest_from(run, *column, 0, 0.9), 1e-8);
    close_ledger(run, 1e-3);
}

// The larger ball seats where its centre is its radius and the tube's from the ring.
static void a_hole_lets_a_small_ball_through(void **state) {
    (void)state;
    Recording *run = drop(0.5, "{mesh: torus.obj}", "{sphere: 0.06}", "position: [0, 0, 0.3]", "");
    assert_near(final_value(run, "a.z"), 0.3 - GRAVITY / 8, 1e-9);
    recording_free(run);
    run = drop(0.6, "{mesh: fine_torus.obj}", "{sphere: 0.1}", "position: [0.002, 0.001, 0.2]", "");
    assert_near(final_value(run, "a.z"), sqrt(0.13 * 0.13 - 0.1 * 0.1), 3e-4);
    recording_free(run);
}

static void a_bowl_holds_every_shape(void **state) {
    (void)state;
    for (const char *const *shape =
             NAMES("{sphere: 0.05}", BRICK_BOX, "{capsule: [0.03, 0.1]}", "{cylinder: [0.05, 0.1]}",
                   BRICK_MESH, "{mesh: torus.obj}");
         *shape; shape++) {
        Recording *run = drop(0.8, "{mesh: bowl.obj}", *shape, TOSSED, "");
        assert_near(final_value(run, "a.z"), 0.11, 0.08);
        assert_below(energy_gain(run), 3e-3); // of 3 J
        recording_free(run);
    }
}

static void fast_bodies_do_not_pass_through_a_sheet(void **state) {
    (void)state;
    for (const char *const *shape =
             NAMES("{sphere: 0.002}", "{box: 0.004}", "{mesh: torus.obj, scale: 0.1}");
         *shape; shape++) {
        Recording *run =
            drop(0.05, "{mesh: bowl.obj}", *shape,
                 "position: [0.01, 0.02, 0.4], velocity: [3, 0, -30]", "restitution: 0.2");
        assert_near(final_value(run, "a.z"), 0.25, 0.25);
        recording_free(run);
    }
}

// One ring hangs in another, at the distance of two rings less two tubes.
static void rings_link(void **state) {
    (void)state;
    Recording *run = drop(0.3, "{mesh: torus.obj, orientation: [1, 1, 0, 0]}", "{mesh: torus.obj}",
                          "position: [0, 0, -0.13], orientation: [1, 0, 1, 0]", "");
    assert_near(final_value(run, "a.z"), -2 * (TORUS_RING - TORUS_TUBE), 3e-3);
    recording_free(run);
}

static void bodies_that_start_inside_are_moved_out(void **state) {
    (void)state;
    for (const char *const *ground = NAMES(PLANE, "{mesh: slab.obj}", "{mesh: square.obj}");
         *ground; ground++)
        for (const char *const *start = NAMES("position: [0, 0, 0.09]", "position: [0, 0, 0.01]",
                                              "position: [0, 0, -0.2]");
             *start; start++) {
            Recording *run = drop(0.02, *ground, BRICK_MESH, *start, "");
            double z = value_at(run, "a.z", 0);
            assert_near(z, z == -0.2 && !ground[1] ? -0.2 : 0.1, 1e-6); // under a sheet is outside
            recording_free(run);
        }
}

static void gradients_match_differences(void **state) {
    (void)state;
    static const char *const PAIRS[][2] = {
        {PLANE, "{mesh: torus.obj, scale: size, position: [0.01, 0, 0]}"},
        {"{mesh: bowl.obj, scale: size}", "{sphere: 0.05}"},
        {"{mesh: bowl.obj, scale: size}", "{cylinder: [0.05, 0.1]}"},
        {"{mesh: torus.obj, scale: size}", "{capsule: [0.03, 0.1]}"},
        {"{mesh: torus.obj, scale: size}", BRICK_BOX},
        {"{mesh: torus.obj}", "{mesh: brick.obj, scale: size}"}};
    for (size_t k = 0; k < sizeof PAIRS / sizeof *PAIRS; k++) {
        Text scene = {0};
        text_add(&scene,
                 "parameters: {size: 1.1}\nbodies:\n  ground: {shape: %s, fixed: true}\n  a: "
                 "{shape: %s, density: 500, position: [0.09, 0.03, 0.2],"
                 " orientation: [1, 0.2, 0.3, 0.1], velocity: [0.1, 0, -1], spin: [1, 2, "
                 "3]}\ncontact: {restitution: 0.6}\n",
                 PAIRS[k][0], PAIRS[k][1]);
        Probe *probe = probe_create(scene.chars, 0.14, 50, NAMES("size", "a.velocity"),
                                    NAMES("a.x", "a.z", "a.wy"));
        for (size_t column = 0; column < 3; column++)
            probe->adjoints[(probe->rows - 1) * 3 + column] = column < 2 ? 1 : 0.01;
        probe_run(probe);
        probe_pull(probe);
        assert_below(1e-3, fabs(probe->gradient[0])); // it has bounced
        for (size_t i = 0; i < probe->size; i++) {
            double gradient = probe->gradient[i];
            assert_near(gradient, probe_difference(probe, i, 1e-6), 1e-5 + 1e-4 * fabs(gradient));
        }
        probe_free(probe);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_meshes_move_bodies_as_a_plane_does),
        cmocka_unit_test(a_mesh_brick_moves_as_a_box_does),
        cmocka_unit_test(seams_catch_on_nothing),
        cmocka_unit_test(bricks_stack_as_boxes_do),
        cmocka_unit_test(a_fine_mesh_comes_to_rest),
        cmocka_unit_test(a_hole_lets_a_small_ball_through),
        cmocka_unit_test(a_bowl_holds_every_shape),
        cmocka_unit_test(fast_bodies_do_not_pass_through_a_sheet),
        cmocka_unit_test(rings_link),
        cmocka_unit_test(bodies_that_start_inside_are_moved_out),
        cmocka_unit_test(gradients_match_differences),
    };
    return cmocka_run_group_tests(tests, write_meshes, leave_temporary_folder);
}
