// Inputs that are made to exhaust a reader. Each is refused at once, with little memory, by a
// message that names the cause, and the earlier output stays.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

// Seconds are of processor time, which a busy machine does not stretch.
#ifdef __SANITIZE_ADDRESS__ // it is slow, and reserves terabytes of addresses
#define CAPS "ulimit -t 60"
#else
#define CAPS "ulimit -t 5; ulimit -v 4000000"
#endif

static void assert_refused(const char *command, const char *output, const char *cause) {
    write_text(output, "earlier");
    Outcome outcome = shell_run(CAPS "; visviva %s -o %s", command, output);
    assert_contains(outcome.errors, cause);
    assert_int_equal(outcome.status, 2);
    outcome_free(&outcome);
    char *kept = read_text(output);
    assert_string_equal(kept, "earlier");
    free(kept);
}

static void assert_scene_refused(const char *text, const char *cause) {
    if (text)
        write_text("scene.yaml", text);
    assert_refused("simulate scene.yaml --duration 1", "out.csv", cause);
}

static void an_alias_bomb(void **state) {
    (void)state;
    shell_succeed("(echo 'a0: &a0 [1, 1]'; for k in $(seq 30); do b=a$((k - 1));"
                  " echo \"a$k: &a$k [*$b, *$b, *$b, *$b]\"; done) >scene.yaml");
    assert_scene_refused(NULL, "use fewer values or aliases");
}

static void nested_brackets(void **state) {
    (void)state;
    shell_succeed("(printf 'bodies: '; for c in '[' ']'; do printf %200000s | tr ' ' \"$c\"; done)"
                  " >scene.yaml");
    assert_scene_refused(NULL, "nested more than 64 deep");
    shell_succeed("(printf '<mujoco>'; printf %200000s | sed 's/ /<body>/g') >deep.xml");
    assert_refused("convert deep.xml", "out.yaml", "nested over 1000 deep");
}

static void a_billion_nodes(void **state) {
    (void)state;
    assert_scene_refused(
        "materials: {m: {kind: elastic, young: 1.0e+5}}\n"
        "bodies: {a: {kind: soft, shape: {box: 1}, material: m, nodes: 1000000000}}",
        "a scene has at most 2000000");
}

static void circles(void **state) {
    (void)state;
    assert_scene_refused("parameters: {a: b, b: a}\nbodies: {ball: {mass: a}}",
                         "defined through itself");
    assert_scene_refused("materials: {m: {from: scene.yaml}}\nbodies: {ball: {}}", "in a circle");
    write_text("a.xml", "<mujoco><include file='b.xml'/></mujoco>");
    write_text("b.xml", "<mujoco><include file='a.xml'/></mujoco>");
    assert_refused("convert a.xml", "out.yaml", "includes itself");
}

// Seven scenes, each of which takes twenty materials from the next.
static void borrowing_that_fans_out(void **state) {
    (void)state;
    write_text("7.yaml", "materials: {m1: {kind: elastic, young: 1}}");
    shell_succeed("for k in $(seq 0 6); do (echo materials:; for m in $(seq 20); do"
                  " echo \"  m$m: {from: $((k + 1)).yaml, name: m1}\"; done) >$k.yaml; done");
    assert_refused("simulate 0.yaml --duration 1", "out.csv", "over 1000 materials");
}

static void a_duplicated_body(void **state) {
    (void)state;
    assert_scene_refused("bodies:\n  ball: {}\n  ball: {mass: 2}", "\"ball\" is written twice");
    write_text("twice.urdf", "<robot><link name='a'/><link name='a'/></robot>");
    assert_refused("convert twice.urdf", "out.yaml", "another link is called \"a\"");
}

static void xml_entities(void **state) {
    (void)state;
    shell_succeed("(echo '<!DOCTYPE robot [<!ENTITY e0 \"ha\">'; for k in $(seq 30); do"
                  " b=\"&e$((k - 1));\"; echo \"<!ENTITY e$k '$b$b$b$b'>\"; done;"
                  " echo ']><robot><link name=\"&e30;\"/></robot>') >laughs.urdf");
    assert_refused("convert laughs.urdf", "out.yaml", "declares entities");
}

// Deflated, with so many bytes of zeros after the header.
static void write_zeros(const char *type, const char *shape, size_t size) {
    enum { HEADER_SIZE = 128 };
    char *bytes = calloc(HEADER_SIZE + 1 + size, 1), fields[HEADER_SIZE - 16];
    assert_non_null(bytes);
    snprintf(fields, sizeof fields, "{'descr': '%s', 'fortran_order': False, 'shape': (%s)}", type,
             shape);
    snprintf(bytes, HEADER_SIZE + 1, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, HEADER_SIZE - 10, 0,
             fields);
    zip_t *archive = zip_open("in.npz", ZIP_CREATE | ZIP_TRUNCATE, NULL);
    zip_source_t *source = zip_source_buffer(archive, bytes, HEADER_SIZE + size, 0);
    assert_int_equal(zip_file_add(archive, "t.npy", source, 0), 0);
    assert_int_equal(zip_close(archive), 0);
    free(bytes);
}

// Bytes are the cheapest bomb to make, since each becomes eight.
static void a_zip_bomb(void **state) {
    (void)state;
    write_zeros("|u1", "12000000,", 12000000);
    assert_refused("convert in.npz", "out.csv", "unpacks to 96 MB");
}

static void a_header_that_lies(void **state) {
    (void)state;
    static const char *const SHAPES[] = {"1000000000000,", "100000000, 2", "2,"};
    for (int i = 0; i < 3; i++) {
        write_zeros("<f8", SHAPES[i], 80);
        assert_refused("convert in.npz", "out.csv", "does not match its size");
    }
}

static void huge_files_and_requests(void **state) {
    (void)state;
    shell_succeed("truncate -s 3G huge.csv huge.yaml huge.obj huge.urdf");
    assert_refused("convert huge.csv", "out.npz", "larger than 2 GB");
    assert_refused("convert huge.yaml", "out.xml", "larger than 64 MiB");
    assert_refused("convert huge.urdf", "out.yaml", "larger than 64 MB");
    assert_scene_refused("bodies: {a: {shape: {mesh: huge.obj}}}", "over 256 MB");
    write_text("scene.yaml", "bodies: {a: {shape: {sphere: 1}}}");
    write_text("in.csv", "t,a.x\n0,0\n1,1\n");
    assert_refused("simulate scene.yaml --duration 1e6 --rate 1e6", "out.csv", "1e+09 values");
    assert_refused("render scene.yaml in.csv --size 100000x100000", "out.png", "4096");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alias_bomb),
        cmocka_unit_test(nested_brackets),
        cmocka_unit_test(a_billion_nodes),
        cmocka_unit_test(circles),
        cmocka_unit_test(borrowing_that_fans_out),
        cmocka_unit_test(a_duplicated_body),
        cmocka_unit_test(xml_entities),
        cmocka_unit_test(a_zip_bomb),
        cmocka_unit_test(a_header_that_lies),
        cmocka_unit_test(huge_files_and_requests),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
