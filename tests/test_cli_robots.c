// URDF and MJCF, in and out, against closed forms. tests/slow compares them with MuJoCo.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "format/recording/recording_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"
#include "visviva.h"

#define LINK(name, mass)                                                                           \
    "<link name='" name "'><inertial><mass value='" mass "'/>"                                     \
    "<inertia ixx='0.1' iyy='0.2' izz='0.25' ixy='0' ixz='0' iyz='0'/></inertial></link>\n"
#define JOINT(name, type, parent, child, more)                                                     \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child        \
    "'/>" more "</joint>\n"

static double last_value(const char *scene, const char *inputs, const char *column) {
    write_text("inputs.csv", inputs);
    Outcome outcome = shell_run(
        "visviva simulate %s --duration 1 --rate 1 --inputs inputs.csv -o out.csv", scene);
    if (outcome.status)
        fail_msg("%s", outcome.errors);
    outcome_free(&outcome);
    Context context = {0};
    Recording *recording = recording_read(&context, "out.csv", NULL, NULL);
    assert_true(recording && recording_column(recording, column));
    double value = recording_column(recording, column)[1];
    recording_free(recording);
    return value;
}

// The axis is upright once the joint's frame has rolled, and the inertial's yaw of 60 degrees gives
// the link's y axis 3/4 of ixx and 1/4 of iyy. A constant torque turns it by torque t^2 / 2I.
static void a_tilted_wheel_spins_up_in_every_format(void **state) {
    (void)state;
    write_text(
        "wheel.urdf",
        "\xef\xbb\xbf<!-- a licence -- of sorts -->\r\n<?xml version='1.0'?>\r\n<robot>"
        "<link name='wheel &amp; \"rim\"'><inertial><mass value='2'/>"
        "<origin xyz='0.3 0 0' rpy='0 0 1.0471975511966'/><inertia ixx='0.1' iyy='0.2' izz='0.25'/>"
        "</inertial></link><link name='tip'/>" JOINT(
            "spin", "continuous", "world", "wheel &amp; \"rim\"",
            "<origin rpy='1.5707963267949 0 0'/><axis xyz='0 2 0'/>")
            JOINT("tip", "fixed", "wheel &amp; \"rim\"", "tip",
                  "<origin xyz='1 0 0'/>") "</robot>");
    shell_succeed("visviva convert wheel.urdf -o a.yaml && visviva convert a.yaml -o b.xml && "
                  "visviva convert b.xml -o c.urdf");
    double angle = 0.4 / (2 * (0.75 * 0.1 + 0.25 * 0.2 + 2 * 0.3 * 0.3));
    const char *const files[] = {"a.yaml", "b.xml", "c.urdf"};
    for (int k = 0; k < 3; k++) {
        assert_near(last_value(files[k], "t,spin.torque\n0,0.4\n", "spin.angle"), angle, 1e-4);
        assert_near(last_value(files[k], "t,spin.torque\n0,0.4\n", "tip.y"), sin(angle), 1e-4);
    }
}

static void planar_and_floating_joints_move_freely(void **state) {
    (void)state;
    write_text("free.urdf", "<robot><link name='table'/>" LINK("puck", "2") LINK("stone", "1")
                                JOINT("slide", "planar", "table", "puck", "<axis xyz='0 0 1'/>")
                                    JOINT("fall", "floating", "table", "stone",
                                          "<origin xyz='0 0 5'/>") "</robot>");
    const char *inputs = "t,slide_x.force,slide.torque\n0,3,0.1\n";
    assert_near(last_value("free.urdf", inputs, "puck.x"), 3 / 2. / 2, 1e-4);
    assert_near(last_value("free.urdf", inputs, "slide.angle"), 0.1 / 0.25 / 2, 1e-4);
    assert_near(last_value("free.urdf", inputs, "stone.z"), 5 - 9.81 / 2, 1e-9);
}

// Seven legs make a band too wide for the limit that piles have.
static void a_branched_robot_is_solved_exactly(void **state) {
    (void)state;
    FILE *file = fopen("star.xml", "w");
    fputs(
        "<mujoco><option gravity='0 0 0'/><default><geom size='.1' mass='1' contype='0'/></default>"
        "<worldbody><body name='hub'><joint name='rail' type='slide'/><geom/>",
        file);
    for (int leg = 0; leg < 7; leg++)
        fputs("<body><joint/><joint type='slide' axis='1 0 0'/><geom/><body><joint/><geom "
              "mass='20'/></body></body>",
              file);
    fputs("</body></worldbody></mujoco>", file);
    fclose(file);
    assert_near(last_value("star.xml", "t,rail.force\n0,148\n", "rail.offset"), 0.5, 1e-5);
}

static void mjcf_says_what_weighs_and_what_touches(void **state) {
    (void)state;
    write_text("parts.xml",
               "<mujoco><default><geom density='500' friction='0.3'/><default class='ghost'>"
               "<geom type='box' size='.1 .2 .3' contype='2' "
               "conaffinity='2'/></default></default></mujoco>");
    write_text("main.xml", "<mujoco><include file='parts.xml'/><worldbody>"
                           "<geom name='floor' type='plane' size='1 1 1' friction='0.7'/>"
                           "<body name='ball' pos='0 0 1'><freejoint/><geom size='.1'/></body>"
                           "<body name='box' pos='1 0 1' childclass='ghost'><joint name='box' "
                           "range='-90 45'/><geom size='.05'/></body>"
                           "</worldbody><sensor><jointpos joint='box'/></sensor></mujoco>");
    json_t *scene = shell_json(0, "visviva convert main.xml -o main.yaml");
    assert_near(json_number_at(scene, "bodies/ball/mass"), 500 * 4 * M_PI / 3 * 1e-3, 1e-12);
    assert_near(json_number_at(scene, "bodies/box_link/mass"), 500 * 0.1 * 0.4 * 0.6, 1e-12);
    assert_near(json_number_at(scene, "contact/friction"), 0.7, 0);
    json_decref(scene);
    char *text = read_text("main.yaml");
    assert_contains(text, "limits: [-1.5707963267949, 0.78539816339745]");
    assert_contains(text, "{between: [floor, box_link], collide: false}");
    free(text);
    shell_expect(0, "sensor/jointpos", "visviva show main.xml");
    shell_expect(2, "would replace the input parts.xml", "visviva convert main.xml -o parts.xml");
}

static void packages_are_found_and_missing_meshes_named(void **state) {
    (void)state;
    shell_succeed("mkdir -p kit/urdf kit/meshes");
    write_text("kit/meshes/wedge.obj",
               "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    write_text(
        "kit/urdf/a.urdf",
        "<robot><link name='a'><visual><geometry><mesh filename='gone.dae'/></geometry></visual>"
        "<collision><geometry><mesh filename='package://other_name/meshes/wedge.obj' scale='.1 .1 "
        ".1'/>"
        "</geometry></collision></link>" JOINT("j", "continuous", "world", "a",
                                               "<mimic joint='k'/>") "</robot>");
    shell_expect(0, "gone.dae", "visviva convert kit/urdf/a.urdf -o a.yaml");
    shell_expect(0, "mimic", "visviva show kit/urdf/a.urdf");
    json_t *scene = shell_json(0, "visviva show a.yaml");
    assert_near(json_number_at(scene, "bodies/a/mass"), 1000 * 1e-3 / 6, 1e-12);
    json_decref(scene);
}

static void an_original_keeps_all_but_the_changed_numbers(void **state) {
    (void)state;
    shell_succeed("cp '" SOURCE_FOLDER
                  "/tests/robots/arm.urdf' . && visviva convert arm.urdf -o arm.yaml && "
                  "sed -i 's/mass: 0.7/mass: {fit: 0.9}/; s/damping: 0.01/friction: 0.2/; s/0.03, "
                  "0, -0.3/0.03, 0, -0.4/' arm.yaml && "
                  "visviva convert arm.yaml --original arm.urdf -o new.urdf");
    char *text = read_text("new.urdf");
    assert_contains(text, "<mass value=\"0.9\"/>");
    assert_contains(text, "<dynamics damping=\"0\" friction=\"0.2\"/>");
    assert_contains(text, "<origin xyz=\"0.03 0 -0.4\" rpy=\"-0.5 0.1 0.7\"/>");
    assert_contains(text, "<origin xyz=\"0.02 0.01 -0.15\" rpy=\"0.3 -0.2 0.5\"/>");
    assert_contains(text, "<!-- An arm");
    assert_contains(text, "package://arm/meshes/upper.dae");
    free(text);
    shell_expect(2, "would replace", "visviva convert arm.yaml --original arm.urdf -o arm.urdf");
}

static void what_a_format_cannot_hold_is_named(void **state) {
    (void)state;
    write_text("s.yaml",
               "bodies: {floor: {shape: {plane: [0, 0, 1]}}, ball: {shape: {sphere: 0.1}}}\n"
               "contact: {restitution: 0.5}\nforces: {air: {kind: drag, linear: 1}}");
    shell_expect(0, "forces are lost: air", "visviva convert s.yaml -o s.xml");
    shell_expect(0, "restitution is lost", "visviva convert s.yaml -o s.xml");
    shell_expect(0, "planes, so these are lost: floor", "visviva convert s.yaml -o s.urdf");
    shell_expect(2, ".yaml, .urdf or .xml", "visviva convert s.yaml -o s.csv");
}

static void bad_files_name_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"<robot>\n<link name='a'></robot>", "bad.xml:2: this is not valid XML"},
        {"", "not valid XML"},
        {"<sdf/>", "neither URDF nor MJCF"},
        {"<robot/>", "no bodies"},
        {"<robot>\n<xacro:arm/></robot>", "bad.xml:2: <xacro:arm> is a macro"},
        {"<robot>\n" LINK("a", "${m}") "</robot>", "xacro IN.xacro"},
        {"<robot>\n" LINK("a", "1,5") "</robot>", "bad.xml:2: value=\"1,5\""},
        {"<robot>" LINK("a", "-1") "</robot>", "negative"},
        {"<robot>" LINK("a", "1") LINK("a", "1") "</robot>", "bad.xml:2: another link"},
        {"<robot>" LINK("hand", "1") JOINT("j", "fixed", "world", "hnad", "") "</robot>",
         "did you mean hand?"},
        {"<robot>" LINK("a", "1") JOINT("j", "screw", "world", "a", "") "</robot>",
         "no type of joint"},
        {"<robot>" LINK("a", "1")
             JOINT("j", "continuous", "world", "a", "<axis xyz='0 0 0'/>") "</robot>",
         "zero"},
        {"<robot>" LINK("a", "1") LINK("b", "1") JOINT("j", "fixed", "a", "b", "")
             JOINT("k", "fixed", "b", "a", "") "</robot>",
         "loop"},
        {"<!DOCTYPE robot [<!ENTITY a 'b'>]><robot name='&a;'/>", "entities"},
        {"<mujoco>\n<include file='bad.xml'/></mujoco>", "bad.xml:2: bad.xml includes itself"},
        {"<mujoco><include file='gone.xml'/></mujoco>", "gone.xml cannot be read"},
        {"<mujoco><worldbody><geom class='x' size='1'/></worldbody></mujoco>", "no default class"},
        {"<mujoco><worldbody><geom type='box' size='1'/></worldbody></mujoco>",
         "3 positive numbers"},
        {"<mujoco><worldbody><body pos='1 2'/></worldbody></mujoco>", "has 2 numbers; write 3"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_text("bad.xml", CASES[i][0]);
        shell_expect(2, CASES[i][1], "visviva convert bad.xml -o bad.yaml");
    }
    shell_expect(2, "nested over 1000 deep",
                 "yes '<body>' | head -2000 > bad.xml; visviva convert bad.xml -o bad.yaml");
    shell_expect(2, "larger than 64 MB",
                 "truncate -s 65M bad.xml; visviva convert bad.xml -o bad.yaml");
    shell_succeed("test ! -e bad.yaml");
}

static void a_fit_is_written_without_a_file_between(void **state) {
    (void)state;
    vv_context *context = vv_context_create();
    vv_scene *scene, *fitted;
    vv_recording *recording;
    vv_fit *fit;
    write_text("push.csv", "t,a.x,a.fx\n0,0,6\n1,1,\n2,4,\n3,9,\n4,16,\n");
    assert_int_equal(
        vv_scene_parse(context, "{gravity: 0, bodies: {a: {mass: {fit: 1}}}}", NULL, &scene),
        VV_OK);
    vv_read_options reading = VV_READ_DEFAULTS;
    reading.scene = scene;
    assert_int_equal(vv_recording_read(context, "push.csv", &reading, &recording), VV_OK);
    assert_int_equal(vv_fit_scene(context, scene, &recording, 1, NULL, &fit), VV_OK);
    assert_int_equal(vv_fit_make_scene(context, fit, &fitted), VV_OK);
    assert_int_equal(vv_scene_write(context, fitted, NULL, "a.urdf"), VV_OK);
    assert_int_equal(vv_scene_write(context, fitted, NULL, "a.yaml"), VV_OK);
    for (int k = 0; k < 2; k++) {
        json_t *shown = shell_json(0, k ? "visviva show a.yaml" : "visviva show a.urdf");
        assert_near(json_number_at(shown, "bodies/a/mass"), 3, 1e-6);
        json_decref(shown);
    }
    vv_scene_free(fitted);
    vv_fit_free(fit);
    vv_recording_free(recording);
    vv_scene_free(scene);
    vv_context_free(context);
}

static void damaged_files_are_read_or_refused(void **state) {
    (void)state;
    static const char PIECES[] = "0000--ex ";
    shell_succeed("cp '" SOURCE_FOLDER "'/tests/robots/* .");
    vv_context *context = vv_context_create();
    Random random = {4};
    int read = 0;
    for (int trial = 0; trial < 300; trial++) {
        char *text = read_text(trial % 2 ? "arm.urdf" : "crane.xml");
        for (int i = 0; i <= trial % 3; i++)
            text[random_below(&random, strlen(text))] =
                PIECES[random_below(&random, strlen(PIECES))];
        write_text("damaged.xml", text);
        free(text);
        vv_scene *scene;
        assert_int_not_equal(vv_scene_read(context, "damaged.xml", &scene), VV_FAILED);
        if (scene)
            assert_int_equal(
                vv_scene_write(context, scene, trial % 4 < 2 ? "damaged.xml" : NULL, "again.xml"),
                VV_OK);
        read += scene != NULL;
        vv_scene_free(scene);
    }
    assert_true(read > 30);
    vv_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tilted_wheel_spins_up_in_every_format),
        cmocka_unit_test(planar_and_floating_joints_move_freely),
        cmocka_unit_test(a_branched_robot_is_solved_exactly),
        cmocka_unit_test(mjcf_says_what_weighs_and_what_touches),
        cmocka_unit_test(packages_are_found_and_missing_meshes_named),
        cmocka_unit_test(an_original_keeps_all_but_the_changed_numbers),
        cmocka_unit_test(what_a_format_cannot_hold_is_named),
        cmocka_unit_test(bad_files_name_the_line_and_the_cause),
        cmocka_unit_test(a_fit_is_written_without_a_file_between),
        cmocka_unit_test(damaged_files_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
