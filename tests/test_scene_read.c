// What the reader makes of valid scenes.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "format/scene/scene_file.h"
#include "model/term.h"
#include "support/check.h"
#include "support/files.h"

static Scene *parse(const char *text) {
    Context context = {0};
    Scene *scene = scene_parse(&context, text, "scene.yaml");
    assert_string_equal(context.message, "");
    assert_non_null(scene);
    return scene;
}

#define assert_value(scene, id, expected) assert_near((scene)->numbers[id].value, expected, 0)

static void fills_in_defaults(void **state) {
    (void)state;
    Scene *scene = parse("bodies:\n  dot:\ncontact:\n");
    assert_int_equal(scene->dimensions, 3);
    assert_true(scene->gravity_is_number && scene->contact.collide);
    assert_value(scene, 0, 0);
    assert_value(scene, scene->gravity[0], 9.81);
    assert_value(scene, scene->contact.friction, 0.5);
    assert_value(scene, scene->contact.restitution, 0);
    assert_true(scene->bodies[0].spins && !scene->bodies[0].mass && !scene->bodies[0].part_count);
    assert_true(scene->recording.begin == -INFINITY);
    scene_free(scene);
}

static void shares_parameters_and_narrows_them(void **state) {
    (void)state;
    Scene *scene =
        parse("parameters:\n"
              "  side: edge\n"
              "  edge: {fit: 0.1, max: limit}\n"
              "  limit: 2\n"
              "bodies:\n"
              "  floor: {shape: {plane: [0, 0, 1], offset: -1e-3}}\n"
              "  cube: {shape: {box: side}, velocity: {fit: [1, 2, 3], min: [0, 1, 2]}}\n"
              "contact: {restitution: edge}\n");
    const SceneBody *floor = &scene->bodies[0], *cube = &scene->bodies[1];
    assert_int_equal(floor->motion, MOTION_FIXED);
    assert_value(scene, floor->parts[0].offset, -0.001);
    for (int i = 0; i < 3; i++)
        assert_int_equal(cube->parts[0].size[i], scene->contact.restitution);
    const Number *edge = &scene->numbers[scene->contact.restitution];
    assert_string_equal(edge->name, "edge");
    assert_string_equal(edge->unit, "m");
    assert_true(edge->named && edge->free && edge->line == 3);
    assert_true(edge->domain == DOMAIN_POSITIVE && edge->min == 0 && edge->max == 1);
    const Number *speed = &scene->numbers[cube->velocity[2]];
    assert_string_equal(speed->name, "bodies.cube.velocity.2");
    assert_true(speed->free && speed->value == 3 && speed->min == 2 && speed->max == INFINITY);
    scene_free(scene);
}

static void reads_a_planar_scene(void **state) {
    (void)state;
    Scene *scene = parse("dimensions: 2\n"
                         "gravity: [1, -2]\n"
                         "bodies:\n"
                         "  a: {shape: [{box: 2}, {sphere: 1, position: [3, 4], orientation: 5}],\n"
                         "      density: 6, inertia: 7, center: [8, 9], spin: 10}\n"
                         "  b: {kind: particle, driven: yes}\n"
                         "markers: {tip: {body: b, at: [0, 11]}}\n"
                         "contact:\n"
                         "  friction: 0.2\n"
                         "  pairs: [{between: [b, a], law: compliant, restitution: {fit: 0.5}}]\n"
                         "forces:\n"
                         "  tie: {kind: spring, between: [world, a], at: [[0, 12], [13, 0]],\n"
                         "        stiffness: 14}\n"
                         "  air: {kind: drag, quadratic: 15}\n");
    const SceneBody *a = &scene->bodies[0];
    assert_value(scene, scene->gravity[1], -2);
    assert_true(a->part_count == 2 && a->parts[1].kind == &SHAPE_SPHERE && !a->parts[0].size[2]);
    assert_value(scene, a->parts[1].placement.position[1], 4);
    assert_value(scene, a->parts[1].placement.turn[0], 5);
    assert_string_equal(scene->numbers[a->density].unit, "kg/m^2");
    assert_true(a->inertia_count == 1 && a->has_center);
    assert_value(scene, a->spin[2], 10);
    assert_true(!scene->bodies[1].spins && scene->bodies[1].motion == MOTION_DRIVEN);
    assert_int_equal(scene->markers[0].body, 1);
    const ContactRule *pair = scene->exceptions;
    assert_true(pair->between[0] == 1 && pair->law == LAW_COMPLIANT && pair->collide);
    assert_value(scene, pair->friction, 0.2);
    assert_string_equal(scene->numbers[pair->restitution].name, "contact.pairs.0.restitution");
    const SceneTerm *tie = &scene->terms[0], *air = &scene->terms[1];
    assert_true(tie->kind == &TERM_SPRING && tie->bodies[0] == WORLD);
    assert_value(scene, tie->at[1][0], 13);
    assert_value(scene, tie->numbers[0], 14);
    assert_true(air->body_count == 1 && air->bodies[0] == 0);
    assert_value(scene, air->numbers[1], 15);
    scene_free(scene);
}

static void reads_the_recording_block_and_its_table(void **state) {
    (void)state;
    mkdir("lab", 0700);
    write_text("lab/index.csv", "trajectory,grams,ball,release\n0,20,golf,0.1\n");
    write_text("lab/scene.yaml",
               "bodies:\n"
               "  a: {mass: {column: grams, scale: 1e-3}}\n"
               "  b: {mass: {fit: 1, per: ball, values: {golf: 2}}}\n"
               "recording: {units: mm, angles: degrees, up: y, rate: 30, table: index.csv,\n"
               "  columns: {t: Time, a.x: {from: p, minus: q, offset: 2}}, ignore: [a.v*],\n"
               "  begin: {column: release}, start: scene, unnamed: absent}\n");
    Context context = {0};
    Scene *scene = scene_read(&context, "lab/scene.yaml");
    assert_non_null(scene);
    const Number *a = &scene->numbers[scene->bodies[0].mass];
    const Number *b = &scene->numbers[scene->bodies[1].mass];
    assert_string_equal(a->column, "grams");
    assert_true(a->scale == 0.001 && isnan(a->value));
    assert_string_equal(b->group_values[0].group, "golf");
    assert_near(b->group_values[0].value, 2, 0);
    const RecordingRules *rules = &scene->recording;
    assert_string_equal(rules->table, "lab/index.csv");
    assert_string_equal(rules->begin_column, "release");
    assert_string_equal(rules->columns[0].from, "Time");
    assert_string_equal(rules->columns[1].minus, "q");
    assert_string_equal(rules->ignore[0], "a.v*");
    assert_true(rules->columns[1].scale == 1 && rules->columns[1].offset == 2);
    assert_true(rules->metres_per_unit == 0.001 && rules->rate == 30 && rules->degrees);
    assert_true(rules->y_up && rules->start_from_scene && rules->unnamed_absent);
    scene_free(scene);
}

static void accepts_other_spellings_of_one_scene(void **state) {
    (void)state;
    const char *spellings[] = {
        "\xef\xbb\xbf---\r\nbodies:\r\n  a: {}\r\n  b:\r\n    mass: 2e-3\r\n    fixed: True\r\n",
        "{\n\t\"bodies\": {\"a\":{},\n\t\t\"b\":{\"mass\":0.002,\"fixed\":true}}\n}",
        "bodies:\n  a: &same {mass: .002, fixed: yes}\n  b: *same\n",
        "bodies:\n  a: &base {mass: 5, fixed: on}\n  b: {mass: '0.002', <<: *base}\n",
        "bodies:\n  a: &base {mass: 5, fixed: on}\n  b: {<<: [{mass: 2.0E-3}, *base]}\n...\n"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        Scene *scene = parse(spellings[i]);
        assert_value(scene, scene->bodies[1].mass, 0.002);
        assert_string_equal(scene->numbers[scene->bodies[1].mass].name, "bodies.b.mass");
        assert_int_equal(scene->bodies[1].motion, MOTION_FIXED);
        scene_free(scene);
    }
}

static void reads_many_bodies(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs("bodies:\n", stream);
    for (int i = 0; i < COUNT; i++)
        fprintf(stream, "  b%d:\n", i);
    fputs("forces:\n  air:\n    kind: drag\n    of:\n", stream);
    for (int i = COUNT; i--;)
        fprintf(stream, "    - b%d\n", i);
    fclose(stream);
    Scene *scene = parse(text);
    assert_int_equal(scene->body_count, COUNT);
    assert_int_equal(scene->terms[0].bodies[1], COUNT - 2);
    scene_free(scene);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_in_defaults),
        cmocka_unit_test(shares_parameters_and_narrows_them),
        cmocka_unit_test(reads_a_planar_scene),
        cmocka_unit_test(reads_the_recording_block_and_its_table),
        cmocka_unit_test(accepts_other_spellings_of_one_scene),
        cmocka_unit_test(reads_many_bodies),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
