// `visviva plan` as a user meets it, and the vector-Jacobian product behind it.
#include "support/check.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/plans.h"

#define EXAMPLES "'" SOURCE_FOLDER "'/examples/"
#define PLAN(scene) "visviva plan " EXAMPLES scene " task.yaml"
#define STRAIGHT PLAN("pushes/straight.yaml")
#define THROW PLAN("throwing/truth.yaml")
#define assert_relative(root, path, expected, share)                                               \
    assert_near(json_number_at(root, path), expected, (share)*fabs(expected))

static json_t *plan(const char *command, const char *task) {
    write_text("task.yaml", task);
    return shell_json(0, command);
}

// These values, and the optima, are derived for continuous time.
static void published_losses_and_gradients(void **state) {
    (void)state;
    json_t *first = plan(PLAN("pushes/floor_and_wall.yaml") " --iterations 0",
                         "duration: 0.6\nvary: {ball.position: {}, ball.velocity: {}, e: {}}\n"
                         "goals: [{of: ball.position, target: [-2, 1.5]}]");
    assert_relative(first, "loss", 8.3161386, 1e-6);
    assert_relative(first, "gradient/ball.position/0", -5.27712, 1e-5);
    assert_relative(first, "gradient/ball.position/1", 0.2162858, 1e-5);
    assert_relative(first, "gradient/ball.velocity/0", -3.166272, 1e-5);
    assert_relative(first, "gradient/ball.velocity/1", -0.2122296, 1e-5);
    assert_relative(first, "gradient/e", -3.1295881, 1e-5);
    json_decref(first);
    json_t *second = plan(STRAIGHT " --iterations 0",
                          "duration: 1\neffort: 0.1\ngoals: [{of: ball.position, target: [0, 0]}]\n"
                          "vary: {cue.position: {}, ball.position: {}, cue.velocity: {},\n"
                          "       ball.velocity: {}, cue.force: {start: [3, 3], rate: 480}}");
    assert_relative(second, "loss", 2.0591435, 1e-6);
    assert_relative(second, "gradient/cue.position/0", -0.3986684, 1e-5);
    assert_relative(second, "gradient/ball.position/1", -0.3212531, 1e-5);
    assert_relative(second, "gradient/cue.velocity/1", -0.4977907, 1e-5);
    assert_relative(second, "gradient/ball.velocity/0", -0.2221309, 1e-5);
    assert_relative(second, "gradient/cue.force/0/0", 0.0002138, 1e-3);
    assert_int_equal(json_array_size(json_at(second, "values/cue.force")), 480);
    json_decref(second);
}

static void published_optima(void **state) {
    (void)state;
    for (const PublishedTask *task = PUBLISHED_TASKS; task->name; task++) {
        json_t *result = plan_published_task(task);
        assert_near(json_number_at(result, "loss"), task->optimum, 1e-8 + 2e-3 * task->optimum);
        if (task->optimum == 0) {
            assert_relative(result, "values/ball.velocity/0", 10.1956522, 1e-6);
            assert_relative(result, "values/ball.velocity/1", -4.0907101, 1e-6);
        }
        json_decref(result);
    }
}

// Friction stops the slip, which keeps m r v - I w; so w = 2 v / r leaves the disk no speed.
static void a_goal_after_an_impact(void **state) {
    (void)state;
    json_t *result =
        plan(THROW, "duration: 1\nvary: {disk.spin: {}}\n"
                    "goals: [{of: disk.vx, target: 0, time: {impact: [floor, disk]}}]");
    assert_relative(result, "values/disk.spin", 12.0, 1e-6);
    assert_relative(result, "goals/0/time", (0.4 + sqrt(0.16 + 2 * 9.81 * 0.55)) / 9.81, 1e-9);
    json_decref(result);
}

// Frictionless and elastic, the bob leaves the wall at the rate at which it came.
static void a_joint_is_read_at_an_impact(void **state) {
    (void)state;
    write_text("bob.yaml", "gravity: 0\ncontact: {friction: 0, restitution: 1}\n"
                           "bodies: {wall: {shape: {plane: [1, 0, 0], offset: -0.5}}, "
                           "bob: {shape: {sphere: 0.1}}}\n"
                           "joints: {j: {kind: hinge, between: [world, bob], axis: [0, 1, 0], "
                           "at: [[0, 0, 0], [0, 0, 1]], rate: 1}}");
#define BOUNCE "duration: 1\ngoals: [{of: j.rate, target: -2, time: {impact: [bob, wall]}}]\n"
    json_t *result = plan("visviva plan bob.yaml task.yaml", BOUNCE "vary: {j.rate: {}}");
    assert_relative(result, "values/j.rate", 2.0, 1e-4);
    assert_relative(result, "goals/0/time", asin(0.4) / 2, 1e-3);
    json_decref(result);
    write_text("task.yaml", BOUNCE "vary: {bob.velocity: {}}");
    shell_expect(2, "the joint \"j\" sets bob.velocity", "visviva plan bob.yaml task.yaml");
}

static void goals_on_orientations_and_markers(void **state) {
    (void)state;
    write_text("top.yaml", "gravity: 0\nbodies: {top: {shape: {sphere: 0.1}}}\n"
                           "markers: {tip: {body: top, at: [1, 0, 0]}}");
    json_t *result =
        plan("visviva plan top.yaml task.yaml",
             "duration: 2\nvary: {top.spin: {}, top.position: {}}\ngoals:\n"
             "  - {of: top.orientation, target: [-1, 0, 0, -1], time: 0.777}\n"
             "  - {of: tip.position, target: [3, 3, null], time: 0.777, weight: 0.01}");
    assert_relative(result, "values/top.spin/2", M_PI / 2 / 0.777, 1e-4);
    assert_relative(result, "values/top.position/1", 2.0, 1e-4);
    json_decref(result);
}

static void a_miss_is_searched_the_same_on_any_threads(void **state) {
    (void)state;
    const char *task = "duration: 1\nvary: {cue.velocity: {start: [-1, 0]}}\n"
                       "goals: [{of: ball.position, target: [0, -0.5]}]";
    json_t *one = plan(STRAIGHT " --threads 1", task), *three = plan(STRAIGHT " --threads 3", task);
    assert_below(json_number_at(one, "loss"), 1e-12);
    assert_true(json_number_at(one, "starts") > 1);
    assert_true(json_equal(json_at(one, "values"), json_at(three, "values")));
    json_decref(one);
    json_decref(three);
}

static void simulate_replays_a_plan_exactly(void **state) {
    (void)state;
    write_text("task.yaml",
               "duration: 1\nstart: {disk.position: [0.3, 0.5]}\n"
               "vary: {disk.force: {rate: 30}, disk.torque: {rate: 7}, disk.rate: {}}\n"
               "goals: [{of: disk.position, target: [0.5, 0.3], time: 0.8765}]");
    shell_succeed(THROW " --iterations 3 -o plan.csv --write-scene planned.yaml");
    shell_succeed("visviva simulate planned.yaml --inputs plan.csv --duration 1 -o replay.csv");
    shell_succeed("test \"$(tail -1 plan.csv | cut -d, -f1-7)\" = "
                  "\"$(tail -1 replay.csv | cut -d, -f1-7)\"");
}

static void failures_are_said_in_words(void **state) {
    (void)state;
    write_text("task.yaml", "duration: 0.2\nvary: {cue.velocity: {min: -1, max: 1}}\n"
                            "goals: [{of: cue.position, target: [5, -2]}]");
    shell_expect(0, "task.yaml:3: the goal for cue.position is not reached: the best result is 6.8",
                 STRAIGHT);
    write_text("task.yaml", "duration: 0.05\nvary: {cue.velocity: {max: 1}}\n"
                            "goals: [{of: ball.x, target: 0, time: {impact: [cue, ball]}}]");
    shell_expect(0, "impact 1 of 'cue' and 'ball' never happens", STRAIGHT " --starts 9");
    write_text("task.yaml",
               "duration: 2\nstart: {cue.position: [-2, -1.39999999]}\n"
               "vary: {cue.velocity: {start: [1, 0]}}\ngoals: [{of: ball.x, target: 0}]");
    shell_expect(0, "grazing", STRAIGHT " --iterations 0");
}

static void bad_tasks_end_with_2_and_the_line(void **state) {
    (void)state;
#define VARY(entry) "duration: 1\ngoals: [{of: disk.x, target: 0}]\nvary: {" entry "}"
#define GOAL(entry) "duration: 1\nvary: {disk.velocity: {}}\ngoals: [{" entry "}]"
    static const char *const MISTAKES[][2] = {
        {VARY("dusk.velocity: {}"), "did you mean \"disk.velocity\""},
        {VARY("mu: {}"), "no parameter"},
        {VARY("floor.position: {}"), "moving body"},
        {VARY("disk.rate: {min: 2, max: 1}"), "the bounds cross"},
        {VARY("disk.rate: {}, disk.spin: {}"), "twice"},
        {VARY("disk.velocity: {rate: 10}"), "only a force or a torque"},
        {VARY("disk.force: {start: [[1, 2], [3, 4]]}"), "found 2 rows"},
        {VARY(""), "nothing is varied"},
        {GOAL("of: disk.positon, target: [0, 0]"), "did you mean \"disk.position\""},
        {GOAL("of: disk.position, target: [0, 0, 0]"), "a list of 2"},
        {GOAL("of: disk.x, target: 0, time: 1.5"), "past the duration"},
        {GOAL("of: disk.x, target: 0, weight: -1"), "at least 0"},
        {GOAL("of: disk.x, target: 0, time: {impact: [disk, flor]}"), "unknown body"},
        {GOAL("of: disk.x, target: 0, time: {impact: [disk, floor], count: 0}"), "at least 1"}};
    for (size_t k = 0; k < sizeof MISTAKES / sizeof *MISTAKES; k++) {
        write_text("task.yaml", MISTAKES[k][0]);
        Outcome outcome = shell_run(THROW);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, "task.yaml:3:");
        assert_contains(outcome.errors, MISTAKES[k][1]);
        outcome_free(&outcome);
    }
}

static void a_loss_on_every_row_matches_differences(void **state) {
    (void)state;
    Probe *probe = probe_create(
        "contact: {friction: {fit: 0.3}, restitution: 0.6}\nbodies:\n"
        "  floor: {shape: {plane: [0, 0, 1]}}\n"
        "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.4], velocity: [3, 1, 0], spin: [1, 2, "
        "3]}",
        0.45, 10, NAMES("contact.friction", "ball.orientation", "ball.force", "ball.torque"),
        NAMES("ball.x", "ball.qx", "ball.qw", "ball.wy"));
    assert_int_equal(probe->rows, 6);
    assert_int_equal(probe->size, 1 + 4 + 2 * 5 * 3);
    for (size_t i = 0; i < probe->rows * probe->columns; i++)
        probe->adjoints[i] = cos((double)i);
    probe_pull(probe);
    for (size_t i = 0; i < probe->size; i++) {
        double expected = probe_difference(probe, i, 1e-5);
        assert_near(probe->gradient[i], expected, 1e-4 * (1 + fabs(expected)));
    }
    probe_free(probe);
}

// x = f t^2 / (2 m) at t = 1, so dx/dm = -f / (2 m^2).
static void a_batch_has_a_gradient_for_each_run(void **state) {
    (void)state;
    Probe *probe = probe_create("{dimensions: 2, parameters: {m: 1}, bodies: {a: {mass: m}}}", 1, 1,
                                NAMES("m", "a.force"), NAMES("a.x"));
    double values[] = {1, 2, 0, 2, 4, 0}, adjoints[] = {0, 1, 0, 3}, gradient[6];
    assert_int_equal(
        vv_rollout_gradient(probe->context, probe->rollout, 2, values, adjoints, gradient), VV_OK);
    assert_near(gradient[0], -1, 1e-12);
    assert_near(gradient[3], -1.5, 1e-12);
    values[3] = 0;
    assert_int_equal(
        vv_rollout_gradient(probe->context, probe->rollout, 2, values, adjoints, gradient),
        VV_BAD_INPUT);
    probe_free(probe);
}

static void the_loop_reaches_its_goal_despite_a_push(void **state) {
    (void)state;
    shell_succeed("steer_puck | awk '$2 + 0 < 5 && $2 ~ /^[0-9]/ {near = 1} END {exit !near}'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(published_losses_and_gradients),
        cmocka_unit_test(published_optima),
        cmocka_unit_test(a_goal_after_an_impact),
        cmocka_unit_test(a_joint_is_read_at_an_impact),
        cmocka_unit_test(goals_on_orientations_and_markers),
        cmocka_unit_test(a_miss_is_searched_the_same_on_any_threads),
        cmocka_unit_test(simulate_replays_a_plan_exactly),
        cmocka_unit_test(failures_are_said_in_words),
        cmocka_unit_test(bad_tasks_end_with_2_and_the_line),
        cmocka_unit_test(a_loss_on_every_row_matches_differences),
        cmocka_unit_test(a_batch_has_a_gradient_for_each_run),
        cmocka_unit_test(the_loop_reaches_its_goal_despite_a_push),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
