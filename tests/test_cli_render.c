// `view`, `render` and `convert` to .glb, as a user runs them. What they write is checked in
// tests/python and tests/browser.
#include <stdlib.h>

#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"
#include "support/shell.h"

#define RENDER "visviva render ball.yaml ball.csv "
#define BALL ON_A_FLOOR "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.3]}\n"

static int set_up(void **state) {
    if (enter_temporary_folder(state) != 0)
        return -1;
    write_text("ball.yaml", BALL);
    write_text("ball.csv", "t,ball.x,ball.z\n0,0,0.3\n0.1,0.2,0.1\n");
    return 0;
}

static void refuses(const char *message, const char *command) {
    shell_succeed("touch before && ls -AR > before");
    shell_expect(2, message, command);
    shell_succeed("ls -AR | cmp - before");
}

static void bad_input_leaves_nothing(void **state) {
    (void)state;
    write_text("other.csv", "t,cube.x\n0,1\n");
    write_text("speeds.csv", "t,ball.vx\n0,1\n");
    write_text("far.csv", "t,ball.x\n0,1e300\n");
    write_text("long.csv", "t,ball.x\n0,0\n1e9,1\n");
    write_text("away.yaml", BALL "camera: {position: [0, -2, 1], target: [0, -3, 1]}");
    write_text("inside.yaml", BALL "camera: {position: [0, 0, 1], target: [0, 0, 1]}");
    refuses("no usable column", "visviva view ball.yaml other.csv -o out.html");
    refuses("no usable column", "visviva render ball.yaml other.csv -o out.mp4");
    refuses("nothing to draw", "visviva render ball.yaml speeds.csv --format ati -o out");
    refuses("cannot be drawn", "visviva view ball.yaml far.csv -o out.html");
    refuses("--duration", "visviva render ball.yaml long.csv -o out.mp4");
    refuses("at most 4096", RENDER "--size 100000x100000 -o out.mp4");
    refuses("from 16 to 4096", RENDER "--size 2x2 --format wan-move -o out");
    refuses("use 102x100", RENDER "--size 101x100 --format vace -o out");
    refuses("832x480", RENDER "--size 0x10 -o out.mp4");
    refuses("did you mean wan-move", RENDER "--format wanmove -o out");
    refuses("give --format", RENDER "-o out");
    refuses("writes a folder", RENDER "--format vace -o out.mp4");
    refuses("takes no image", RENDER "--image ball.csv -o out.mp4");
    refuses("no picture", RENDER "--format ati --image ball.csv -o out");
    write_text("taken", "");
    refuses("is a file", RENDER "--format ati -o taken");
    refuses("would replace", RENDER "--format png --size 32x32 -o ball.csv");
    refuses("does not exist", RENDER "--format ati -o no/out");
    refuses("away.yaml:4: the camera sees no",
            "visviva render away.yaml ball.csv --size 64x64 -o out.mp4");
    refuses("sees no", "visviva render away.yaml ball.csv --size 64x64 --format wan-move -o out");
    refuses("0 m from its target", "visviva render inside.yaml ball.csv -o out.png");
    refuses("apt install ffmpeg",
            "PATH=" BUILD_FOLDER " " RENDER "--size 64x64 --format vace -o out");
    refuses("--scene", "visviva convert ball.csv -o out.glb");
    refuses(".html", "visviva view ball.yaml ball.csv -o other.csv");
    refuses("would replace", "visviva fit ball.yaml ball.csv -o fit.yaml --report ball.csv");
}

static void a_failing_encoder_is_reported(void **state) {
    (void)state;
    shell_succeed(
        "mkdir bin && printf '#!/bin/sh\\necho no such codec >&2; exit 1' > bin/ffmpeg && "
        "chmod +x bin/ffmpeg && echo old > old.mp4");
    shell_expect(1, "no such codec", "PATH=$PWD/bin:$PATH " RENDER "-o old.mp4");
    shell_succeed("grep -qx old old.mp4");
}

static void a_folder_keeps_its_other_files_and_its_photograph(void **state) {
    (void)state;
    shell_succeed("mkdir kept && echo mine > kept/notes && " RENDER
                  "--format wan-move --size 64x48 -o kept/ && "
                  "grep -qx mine kept/notes && cp -r kept copy");
    shell_expect(2, "would replace", RENDER "--format ati --image kept/first.png -o kept");
    shell_succeed("diff -r kept copy");
}

static void every_format_is_the_same_for_any_threads(void **state) {
    (void)state;
    write_text("all.yaml", BALL "  jelly: {kind: soft, material: m, nodes: 20, shape: {box: 0.1}, "
                                "position: [0.3, 0, 0.05]}\n"
                                "  bob: {kind: particle, position: [0, 0.3, 0.3]}\n"
                                "materials: {m: {kind: elastic, young: 3000, poisson: 0.3}}\n"
                                "joints: {rod: {kind: rod, between: [ball, bob], length: 0.3}}\n"
                                "markers: {tip: {body: jelly, at: [0, 0, 0.05]}}");
    shell_succeed("visviva simulate all.yaml --duration 0.05 -o all.npz && mkdir 1 3 && "
                  "for n in 1 3; do visviva view all.yaml all.npz --threads $n -o $n/a.html && "
                  "visviva convert all.npz --scene all.yaml --threads $n -o $n/a.glb && "
                  "for format in mp4 wan-move tracking vace ati 'png --count 3'; do "
                  "visviva render all.yaml all.npz --size 48x32 --threads $n --format $format -o "
                  "\"$n/$format\" "
                  "|| exit; done || exit; done && diff -r 1 3");
}

static void assert_warnings(const char *command, const char *part) {
    json_t *result = shell_json(0, command);
    assert_int_equal(json_array_size(json_at(result, "warnings")), part ? 1 : 0);
    if (part)
        assert_contains(json_string_value(json_at(result, "warnings/0")), part);
    json_decref(result);
}

static double framed_height(const char *command) {
    json_t *result = shell_json(0, command);
    double height = json_number_at(result, "camera/target/2");
    json_decref(result);
    return height;
}

static void measurements_are_mapped_and_outputs_are_not(void **state) {
    (void)state;
    write_text("mm.yaml",
               "gravity: 0\nbodies: {ball: {shape: {sphere: 0.1}, position: [0, 0, 2]}}\n"
               "recording: {units: mm, columns: {ball.z: Height}}");
    write_text("mm.csv", "t,Height\n0,2000\n0.1,2000\n");
    shell_succeed("visviva simulate mm.yaml --duration 0.1 -o run.csv && "
                  "visviva predict mm.yaml mm.csv --duration 0.1 -o ahead.csv");
    assert_near(framed_height("visviva render mm.yaml mm.csv --size 32x32 -o a.png"), 2, 1e-3);
    assert_near(framed_height("visviva render mm.yaml run.csv --size 32x32 -o a.png"), 2, 1e-3);
    assert_near(framed_height("visviva render mm.yaml ahead.csv --size 32x32 -o a.png"), 2, 1e-3);
    assert_warnings("visviva view mm.yaml mm.csv ahead.csv -o a.html", NULL);
    assert_warnings("visviva view mm.yaml run.csv -o a.html", "taken to be in SI");
}

static void a_report_is_written_beside_the_fit(void **state) {
    (void)state;
    write_text("<b>.yaml",
               "gravity: {fit: 9}\nbodies: {\"</script>\": {kind: particle, mass: {fit: 1}}}");
    shell_succeed(
        "awk 'BEGIN { print \"trajectory,t,</script>.z\"; for (r = 0; r < 6; r++) "
        "for (k = 0; k < 12; k++) print r \",\" k / 10 \",\" r - 0.05 * k * k }' > falls.csv && "
        "visviva fit '<b>.yaml' falls.csv -o fit.yaml --report fit.html");
    char *page = read_text("fit.html");
    assert_contains(page, "\"scene\":\"\\u003cb>.yaml\"");
    assert_contains(page, "\"\\u003c/script>.z\"");
    assert_contains(page, "\"heldOut\":1");
    assert_contains(page, "three.js authors");
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_leaves_nothing),
        cmocka_unit_test(a_failing_encoder_is_reported),
        cmocka_unit_test(a_folder_keeps_its_other_files_and_its_photograph),
        cmocka_unit_test(every_format_is_the_same_for_any_threads),
        cmocka_unit_test(measurements_are_mapped_and_outputs_are_not),
        cmocka_unit_test(a_report_is_written_beside_the_fit)};
    return cmocka_run_group_tests(tests, set_up, leave_temporary_folder);
}
