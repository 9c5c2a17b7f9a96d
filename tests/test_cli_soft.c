// Soft bodies through the commands: bad input, fitting, reuse of a material, and planning.
#include "format/recording/recording_file.h"
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"
#include "support/soft.h"
#include <stdlib.h>

#define JELLY "{kind: elastic, young: 8000, poisson: 0.3, damping: 0.004}"

static void write_scene(const char *path, const char *material, const char *rest) {
    Text text = {0};
    text_add(&text, "materials: {m: %s}\n" ON_A_FLOOR "  a: {kind: soft, material: m, %s", material,
             rest);
    write_text(path, text.chars);
}

static void bad_input_names_its_cause(void **state) {
    (void)state;
    static const struct {
        const char *material, *body, *message;
    } CASES[] = {
        {JELLY, "shape: {mesh: flat.obj}}", "no volume"},
        {JELLY, "shape: {points: flat.npy}}", "lie in one plane"},
        {JELLY, "shape: {points: twice.npy}}", "points 0 and 7 coincide"},
        {JELLY, "shape: {points: absent.npy}}", "bad.yaml:4"},
        {JELLY, "shape: {box: 1}, nodes: 1000000000}", "too many"},
        {JELLY, "shape: {box: 1}, nodes: 3}", "too few"},
        {JELLY, "shape: {box: {fit: 1}}}", "cannot be fitted"},
        {JELLY, "shape: {box: 1}, pinned: {min: [2, 2, 2], max: [3, 3, 3]}}", "holds no node"},
        {JELLY, "shape: {box: 1}, pined: {}}", "pinned"},
        {JELLY, "shape: {box: 0.1}, loads: [{at: [50, 0, 0], mass: 1}]}", "in metres"},
        {JELLY, "shape: {box: 1}}\njoints: {j: {kind: ball, between: [world, a]}}", "is soft"},
        {"{kind: elastic, young: 1, poisson: 0.5}", "shape: {box: 1}}", "at most 0.4999"},
        {"{kind: elastic}", "shape: {box: 1}}", "young"},
        {"{from: bad.yaml}", "shape: {box: 1}}", "in a circle"},
        {"{from: absent.yaml}", "shape: {box: 1}}", "absent.yaml"},
    };
    Vec3 points[27];
    write_points("flat.npy", points, grid_points(3, 3, 1, 0.1, points));
    grid_points(3, 3, 3, 0.1, points);
    points[7] = points[0];
    write_points("twice.npy", points, 27);
    write_text("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n");
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++) {
        write_scene("bad.yaml", CASES[k].material, CASES[k].body);
        shell_expect(2, CASES[k].message, "visviva simulate bad.yaml --duration 0.1 -o out.npz");
    }
    write_scene("few.yaml", JELLY, "shape: {box: 0.1}, nodes: 27, position: [0, 0, 1]}");
    write_scene("more.yaml", JELLY, "shape: {box: 0.1}, nodes: 64}");
    shell_succeed("visviva simulate few.yaml --duration 0.1 -o few.npz");
    shell_expect(2, "27", "visviva predict more.yaml few.npz --observe 0 -o out.npz");
}

// A thrown cube's points alone, with noise, and with a share of them hidden.
static void record_throw(const char *path, int seed, double noise, double hidden) {
    Random random = random_stream(1, (uint64_t)seed);
    Text text = {0};
    text_add(&text, "materials: {m: " JELLY "}\ncontact: {friction: 0.3}\n" ON_A_FLOOR
                    "  a: {kind: soft, material: m, shape: {points: cube.npy}, mass: 0.27, "
                    "position: [0, 0, 0.17], velocity: ");
    text_add_random_list(&text, &random, 3, -0.6, 0.6);
    text_add(&text, ", spin: ");
    text_add_random_list(&text, &random, 3, -2, 2);
    text_add(&text, "}");
    Scene *scene = scene_from_text(text.chars);
    Recording *run = simulate_soft(scene, 0.3, 60, NULL);
    run->column_count = 0;
    run->cloud_count = 1;
    for (size_t k = 0; k < 27 * run->row_count; k++) {
        bool is_hidden = random_uniform(&random, 0, 1) < hidden;
        for (int c = 0; c < 3; c++)
            AXIS(run->clouds->values[k], c) += is_hidden ? NAN : noise * random_normal(&random);
    }
    assert_true(recording_write(&(Context){0}, run, path));
    recording_free(run);
    scene_free(scene);
}

static double position_error(const char *scene) {
    return shell_forecast_error(scene, "new.npz", 0.05, "errors/a/position");
}

static void record_throws(void) {
    Vec3 points[27];
    write_points("cube.npy", points, grid_points(3, 3, 3, 0.07, points));
    record_throw("one.npz", 1, 0.0005, 0.3);
    record_throw("two.npz", 2, 0.0005, 0.3);
    record_throw("new.npz", 3, 0, 0);
}

static void constants_come_back_from_noisy_and_hidden_points(void **state) {
    (void)state;
    record_throws();
    write_scene("guess.yaml",
                "{kind: elastic, young: {fit: 2.0e+5}, poisson: 0.3, damping: {fit: 0.001}}",
                "shape: {points: cube.npy}, mass: 0.27}\ncontact: {friction: {fit: 0.6}}");
    json_t *fit =
        shell_json(0, "mkdir -p out && visviva fit guess.yaml one.npz two.npz -o out/fitted.yaml");
    assert_near(json_number_at(fit, "parameters/materials.m.young/value"), 8000, 400);
    assert_near(json_number_at(fit, "parameters/materials.m.damping/value"), 0.004, 0.0006);
    assert_near(json_number_at(fit, "parameters/contact.friction/value"), 0.3, 0.02);
    assert_near(json_number_at(fit, "noise/a.z/deviation"), 0.0005, 0.0002);
    json_decref(fit);
    assert_below(position_error("out/fitted.yaml"), 0.001);
}

static void a_learned_material_serves_in_another_scene(void **state) {
    (void)state;
    record_throws();
    write_scene("guess.yaml", "{kind: network}", "shape: {points: cube.npy}, mass: 0.27}");
    shell_expect(0, "is not trained", "visviva simulate guess.yaml --duration 0 -o out.npz");
    shell_succeed("mkdir -p out && visviva fit guess.yaml one.npz two.npz -o out/learned.yaml "
                  "--time-limit 2");
    write_scene("reused.yaml", "{from: out/learned.yaml, name: m}",
                "shape: {points: cube.npy}, mass: 0.27}\nparameters: {g: {fit: 9.81}}\ngravity: g");
    assert_near(position_error("reused.yaml"), position_error("out/learned.yaml"), 1e-9);
    shell_succeed("visviva fit reused.yaml one.npz -o out/again.yaml --time-limit 0.2 && visviva "
                  "show out/again.yaml");
    write_scene("other.yaml", "{from: out/learned.yaml, name: n}", "shape: {box: 1}}");
    shell_expect(2, "has no material \"n\"", "visviva show other.yaml");
}

static void a_throw_is_planned_through_a_bounce(void **state) {
    (void)state;
    write_scene("throw.yaml", JELLY,
                "shape: {box: 0.14}, nodes: 27, mass: 0.27, position: [0, 0, 0.15]}");
    write_text("task.yaml", "duration: 0.3\nvary: {a.velocity: {}}\ngoals: [{of: a.position, "
                            "target: [0.2, -0.1, null]}]");
    json_t *plan =
        shell_json(0, "visviva plan throw.yaml task.yaml --write-scene planned.yaml -o plan.npz");
    assert_below(json_number_at(plan, "loss"), 1e-8);
    json_decref(plan);
    char *text = read_text("planned.yaml");
    Recording *run = simulate_text(0.3, "%s", text);
    assert_near(final_value(run, "a.x"), 0.2, 1e-3);
    assert_below(lowest_point(run, "a", 14), 0.04);
    recording_free(run);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_names_its_cause),
        cmocka_unit_test(constants_come_back_from_noisy_and_hidden_points),
        cmocka_unit_test(a_learned_material_serves_in_another_scene),
        cmocka_unit_test(a_throw_is_planned_through_a_bounce),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
