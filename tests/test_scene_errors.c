// A wrong scene is refused with its file, its line, the offending text and a remedy.
#include <stdio.h>
#include <string.h>

#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/files.h"

static void assert_refused(const char *text, int line, const char *part) {
    Context context = {0};
    char place[32];
    snprintf(place, sizeof place, "scene.yaml:%d: ", line);
    assert_null(scene_parse(&context, text, "scene.yaml"));
    assert_contains(context.message, part);
    assert_contains(context.message, place);
    assert_int_equal(context.status, STATUS_BAD_INPUT);
}

static void refuses_wrong_bodies(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"postion: [0, 0, 0]", "bodies.a: unknown key \"postion\"; did you mean \"position\"?"},
        {"shape: [{points: p.npy, radius: 1}, {sphere: 1}]", "points are a body's whole shape"},
        {"colour: red", "expected one of: kind, shape"},
        {"mass: 1, mass: 2", "\"mass\" is written twice"},
        {"mass: -1", "bodies.a.mass: \"-1\" is impossible"},
        {"mass: 0", "greater than zero"},
        {"mass: .nan", "\".nan\" is not a finite"},
        {"mass: 1e999", "\"1e999\" is not a finite"},
        {"mass: 2 kg", "found \"2 kg\""},
        {"mass: 0,5", "decimals with a point"},
        {"mass: heavy", "\"heavy\" is not a number"},
        {"mass: ", "found nothing"},
        {"mass: [1]", "expected one number"},
        {"mass: {fit: 3, max: 2}", "\"3\" is above `max`"},
        {"mass: {fit: 3, min: 4, max: 2}", "cross"},
        {"mass: {fitt: 3}", "did you mean \"fit\""},
        {"mass: {fit: 1, per: trajectory, values: {0: -1}}", "\"-1\" is impossible"},
        {"mass: {column: kg}", "needs a table"},
        {"mass: 1, density: 2", "keep one"},
        {"density: 2", "needs a shape"},
        {"position: [1, 2]", "expected 3 numbers, found 2"},
        {"orientation: [0, 0, 0, 0]", "cannot be zero"},
        {"inertia: [1, 1, 3]", "at most the sum"},
        {"inertia: {fit: [1, 1, 1, 2, 0, 0]}", "not positive definite"},
        {"shape: {plane: [0, 0, 0]}", "cannot be zero"},
        {"shape: {plane: [0, 0, 1]}, velocity: [1, 0, 0]", "plane cannot move"},
        {"shape: {plane: [0, 0, 1]}, fixed: false", "plane cannot move"},
        {"shape: {sphere: 1, box: 1}", "list of parts"},
        {"shape: sphere", "found \"sphere\""},
        {"shape: {mesh: a.obj}", "a.obj: cannot read it"},
        {"kind: latent", "\"shape\""},
        {"nodes: 5", "only a soft body has"},
        {"kind: particle, spin: [0, 0, 1]", "does not turn"},
        {"fixed: true, driven: true", "keep one"},
        {"fixed: maybe", "true or false"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char text[256];
        snprintf(text, sizeof text, "bodies:\n  a: {%s}\n", CASES[i][0]);
        assert_refused(text, 2, CASES[i][1]);
    }
}

static void refuses_wrong_blocks(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"dimensions: 4", "write 2 or 3"},
        {"step: {fit: 0.1}", "cannot be fitted"},
        {"parameters: {a: b, b: a}", "defined through itself"},
        {"parameters: {mu: 1, nu: muu}", "did you mean \"mu\"?"},
        {"contact: {restitution: 1.5}", "between 0 and 1"},
        {"contact: {law: network, learns: [shape]}", "shapes"},
        {"contact: {pairs: [{between: [ball, flor]}]}", "body \"flor\"; did you mean \"floor\"?"},
        {"contact: {pairs: [{between: [ball, floor]}, {between: [floor, ball]}]}", "already"},
        {"markers: {ball: {body: ball}}", "both a body and a marker"},
        {"markers: {a.b: {body: ball}}", "\"a.b\" has a dot"},
        {"markers: {world: {body: ball}}", "reserved"},
        {"forces: {f: {kind: spring, between: [ball, floor]}}", "\"stiffness\" is missing"},
        {"forces: {f: {kind: spring, between: [ball, ball]}}", "named twice"},
        {"forces: {f: {kind: drag, of: [ball, ball]}}", "named twice"},
        {"forces: {f: {kind: potential, network: {width: 0}}}", "whole number from 1"},
        {"camera: {fov_degrees: 200}", "between 0 and 180"},
        {"recording: {table: absent.csv}", "\"absent.csv\""},
        {"recording: {table: index.csv, begin: {column: relase}}", "did you mean \"release\"?"},
        {"recording: {units: furlong}", "m, cm, mm"},
        {"gravity: *g", "no complete anchor"},
        {"gravity: &g [*g]", "no complete anchor"},
        {"gravity: a: b", "invalid YAML at \"gravity: a: b\""},
        {"gravity:\xc2\xa0{fit: 1}", "no-break space"},
        {"--- {gravity: 1}", "second document"},
        {"# caf\xe9 au lait", "UTF-8"},
    };
    write_text("index.csv", "trajectory,release\n0,0.1\n");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char text[256];
        snprintf(text, sizeof text, "bodies: {ball: {}, floor: {}}\n%s\n", CASES[i][0]);
        assert_refused(text, 2, CASES[i][1]);
    }
    assert_refused("parameters: {m: -2}\nbodies: {a: {mass: m}}", 2, "change it on line 1");
}

static void refuses_wrong_files(void **state) {
    (void)state;
    assert_refused("", 1, "expected a scene");
    assert_refused("gravity: 1", 1, "no bodies");
    assert_refused("bodies:\n\tball: {}\n", 2, "indent with spaces");
    char text[1024] = {0};
    assert_refused(memset(text, '[', 200), 1, "nested");
    int length = sprintf(text, "[&a0 [1, 1]");
    for (int i = 0; i < 40; i++)
        length += sprintf(text + length, ", &a%d [*a%d, *a%d]", i + 1, i, i);
    assert_refused(text, 1, "expands to more than");

    Context context = {0};
    assert_null(scene_read(&context, "absent.yaml"));
    assert_contains(context.message, "absent.yaml: cannot read");
}

static void keep_warning(void *listener, const char *text) {
    snprintf(listener, MESSAGE_SIZE, "%s", text);
}

static void warns_of_likely_slips(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"bodies: {a: {}}\ngravity: -9.81", "pulls upwards"},
        {"bodies: {a: {}}\nparameters: {mu: {fit: 1}}", "nothing uses the parameter \"mu\""},
        {"bodies: {a: {}}\ncontact: {stiffness: 10}", "law: compliant"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char warning[MESSAGE_SIZE] = "";
        Context context = {.on_warning = keep_warning, .listener = warning};
        scene_free(scene_parse(&context, CASES[i][0], "scene.yaml"));
        assert_int_equal(context.status, STATUS_OK);
        assert_contains(warning, CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_wrong_bodies),
        cmocka_unit_test(refuses_wrong_blocks),
        cmocka_unit_test(refuses_wrong_files),
        cmocka_unit_test(warns_of_likely_slips),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
