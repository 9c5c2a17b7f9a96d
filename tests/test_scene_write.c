// A written scene is the user's own text with new values, and reads back.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"

typedef struct {
    const char *name, *group;
    double value;
} Rewritten;

static NumberId find_number(const Scene *scene, const char *name) {
    for (NumberId id = 1; id < scene->number_count; id++)
        if (strcmp(scene->numbers[id].name, name) == 0)
            return id;
    fail_msg("no number is called %s", name);
    return 0;
}

static void assert_written(const char *path, const char *expected) {
    char *text = read_text(path);
    assert_string_equal(text, expected);
    free(text);
    Context context = {0};
    scene_free(scene_read(&context, path));
    assert_string_equal(context.message, "");
}

// `learned` ends with an entry that has no name.
static void assert_fitted(const char *text, const Rewritten *learned, const char *expected) {
    Context context = {0};
    Scene *scene = scene_parse(&context, text, "scene.yaml");
    assert_string_equal(context.message, "");
    FittedValue values[8];
    Fit fit = {.values = values};
    for (; learned->name; learned++)
        values[fit.value_count++] = (FittedValue){.number = find_number(scene, learned->name),
                                                  .group = learned->group,
                                                  .value = learned->value,
                                                  .determined = true};
    assert_true(scene_write_fitted(&context, scene, &fit, "fitted.yaml"));
    assert_written("fitted.yaml", expected);
    scene_free(scene);
}

static void keeps_comments_and_layout(void **state) {
    (void)state;
    assert_fitted("\xef\xbb\xbf# µ → 🎲\r\nparameters: {µ: {fit: 0.3}}  # rough\r\n"
                  "bodies:\r\n  dé:\r\n    velocity:\r\n      fit: [1,  2, 3]\r\n"
                  "contact: {friction: µ}",
                  (Rewritten[]){{"µ", NULL, 0.25}, {"bodies.dé.velocity.1", NULL, 1e-7}, {0}},
                  "# µ → 🎲\r\nparameters: {µ: {fit: 0.25}}  # rough\r\n"
                  "bodies:\r\n  dé:\r\n    velocity:\r\n      fit: [1,  1.0e-07, 3]\r\n"
                  "contact: {friction: µ}");
}

static void separates_aliases_that_come_to_differ(void **state) {
    (void)state;
    assert_fitted("bodies:\n"
                  "  a: &ball {shape: &round {sphere: 1}, mass: {fit: 1}}\n"
                  "  b: *ball\n"
                  "  c:\n"
                  "    <<: *ball  # as a\n"
                  "  d: {<<: *ball}\n"
                  "  e: {shape: *round}\n",
                  (Rewritten[]){{"bodies.a.mass", NULL, 2}, {"bodies.c.mass", NULL, 3}, {0}},
                  "bodies:\n"
                  "  a: &ball {shape: &round {sphere: 1}, mass: {fit: 2}}\n"
                  "  b: {shape: {sphere: 1}, mass: {fit: 1}}\n"
                  "  c:\n"
                  "    <<: *ball  # as a\n"
                  "    mass: {fit: 3}\n"
                  "  d: {<<: *ball, mass: {fit: 1}}\n"
                  "  e: {shape: *round}\n");
}

static void writes_a_value_for_each_group(void **state) {
    (void)state;
    assert_fitted("dimensions: 2\n"
                  "bodies:\n"
                  "  a:\n"
                  "    velocity: {fit: [0, 0], per: trajectory}\n"
                  "    mass:\n"
                  "      fit: 1\n"
                  "      values:\n"
                  "        2: 5\n"
                  "        10: 6\n"
                  "      per: trajectory\n",
                  (Rewritten[]){{"bodies.a.mass", "10", 2},
                                {"bodies.a.mass", "no", 3},
                                {"bodies.a.mass", "say \"a, b\": #1", 4},
                                {"bodies.a.velocity.1", "x", 7},
                                {0}},
                  "dimensions: 2\n"
                  "bodies:\n"
                  "  a:\n"
                  "    velocity: {fit: [0, 7], per: trajectory, values: {x: [0, 7]}}\n"
                  "    mass:\n"
                  "      fit: 3\n"
                  "      values:\n"
                  "        {\"2\": 5, \"10\": 2, \"no\": 3, \"say \\\"a, b\\\": #1\": 4}\n"
                  "      per: trajectory\n");
}

static void sets_start_states_written_or_not(void **state) {
    (void)state;
    Context context = {0};
    Scene *scene = scene_parse(&context,
                               "dimensions: 2\nparameters: {k: 1}\nbodies:\n"
                               "  a:\n    position:\n    - 1\n    - 2\n"
                               "  b:\n"
                               "  c: {}\n"
                               "  d:\n    mass: k # last",
                               "scene.yaml");
    const StartChange starts[] = {{0, START_POSITION, {3, 4}}, {0, START_SPIN, {5}},
                                  {1, START_VELOCITY, {6, 7}}, {2, START_ORIENTATION, {8}},
                                  {2, START_SPIN, {9}},        {3, START_SPIN, {10}}};
    NumberChange number = {find_number(scene, "k"), NULL, 1.5};
    SceneChanges changes = {&number, 1, starts, 6, NULL, .variants = NULL};
    assert_true(scene_write_changed(&context, scene, &changes, "planned.yaml"));
    const char *expected = "dimensions: 2\nparameters: {k: 1.5}\nbodies:\n"
                           "  a:\n    position:\n      [3, 4]\n    spin: 5\n"
                           "  b: {velocity: [6, 7]}\n"
                           "  c: {orientation: 8, spin: 9}\n"
                           "  d:\n    mass: k # last\n    spin: 10";
    assert_written("planned.yaml", expected);

    number.value = NAN;
    assert_false(scene_write_changed(&context, scene, &changes, "planned.yaml"));
    assert_written("planned.yaml", expected);
    scene_free(scene);
}

static void keeps_a_new_key_from_bodies_that_merge(void **state) {
    (void)state;
    Context context = {0};
    Scene *scene =
        scene_parse(&context, "bodies:\n  a: &ball {mass: 2}\n  b: {<<: *ball}\n", "scene.yaml");
    SceneChanges changes = {.starts = &(StartChange){0, START_SPIN, {1, 2, 3}}, .start_count = 1};
    assert_true(scene_write_changed(&context, scene, &changes, "planned.yaml"));
    assert_written("planned.yaml",
                   "bodies:\n  a: &ball {mass: 2, spin: [1, 2, 3]}\n  b: {<<: {mass: 2}}\n");
    scene_free(scene);
}

static void moves_relative_paths(void **state) {
    (void)state;
    mkdir("run #1", 0700);
    mkdir("run", 0700);
    write_text("run #1/index.csv", "trajectory,kg\n0,1\n");
    Context context = {0};
    Scene *scene = scene_parse(&context, "bodies: {a: {}}\nrecording: {table: index.csv}\n",
                               "run #1/scene.yaml");
    assert_non_null(scene);
    assert_true(scene_write_fitted(&context, scene, &(Fit){0}, "run/fitted.yaml"));
    assert_written("run/fitted.yaml",
                   "bodies: {a: {}}\nrecording: {table: \"../run #1/index.csv\"}\n");
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_comments_and_layout),
        cmocka_unit_test(separates_aliases_that_come_to_differ),
        cmocka_unit_test(writes_a_value_for_each_group),
        cmocka_unit_test(sets_start_states_written_or_not),
        cmocka_unit_test(keeps_a_new_key_from_bodies_that_merge),
        cmocka_unit_test(moves_relative_paths),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
