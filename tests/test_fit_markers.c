// A body, and the places of its markers, from the markers' tracks alone.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "math/vector.h"
#include "support/check.h"
#include "support/files.h"
#include "support/shell.h"

enum { MARKERS = 4 };

static const Vec3 PLACES[MARKERS] = {
    {0.06, 0.02, -0.01}, {-0.03, 0.04, 0.02}, {0.01, -0.02, 0.03}, {-0.06, -0.03, -0.02}};

static void write_scene(const char *path, const char *head, bool known) {
    FILE *file = fopen(path, "w");
    fprintf(file, "%s\nmarkers:\n", head);
    for (int m = 0; m < MARKERS; m++)
        if (known)
            fprintf(file, "  m%d: {body: box, at: [%g, %g, %g]}\n", m, PLACES[m].x, PLACES[m].y,
                    PLACES[m].z);
        else
            fprintf(file, "  m%d: {body: box, at: {fit: [0, 0, 0]}}\n", m);
    fclose(file);
}

// A box looks the same after half a turn about any of its axes, so signs are left out.
static void assert_places(json_t *fit, double tolerance) {
    for (int k = 0; k < 3 * MARKERS; k++) {
        char path[64];
        snprintf(path, sizeof path, "parameters/markers.m%d.at.%d/value", k / 3, k % 3);
        assert_near(fabs(json_number_at(fit, path)), fabs(AXIS(PLACES[k / 3], k % 3)), tolerance);
    }
}

// A ball's flight has a closed form. Its centre is found, but nothing tells how it is turned.
static void a_spinning_ball_shows_its_centre(void **state) {
    (void)state;
    FILE *file = fopen("flights.csv", "w");
    Random random = {1};
    fputs("trajectory,t", file);
    for (int m = 0; m < MARKERS; m++)
        fprintf(file, ",m%d.x,m%d.y,m%d.z", m, m, m);
    for (int run = 0; run < 3; run++)
        for (int row = 0; row < 60; row++) {
            double t = row / 100.0;
            Quat turn = quat_multiply(quat_exp(vec3_scale(9 * t, vec3_axis(run))),
                                      quat_exp(vec3(3, run, 0)));
            fprintf(file, "\n%d,%g", run, t);
            for (int k = 0; k < 3 * MARKERS; k++) {
                Vec3 point =
                    vec3_add(vec3(t, 2, 3 * t - 9.8 * t * t / 2), quat_apply(turn, PLACES[k / 3]));
                fprintf(file, ",%.6f",
                        row % 7 == k / 3 ? NAN
                                         : AXIS(point, k % 3) + 2e-4 * random_normal(&random));
            }
        }
    fclose(file);
    write_scene("ball.yaml", "gravity: {fit: 9}\nbodies: {box: {shape: {sphere: 0.07}}}", false);
    json_t *fit = shell_json(0, "visviva fit ball.yaml flights.csv -o fitted.yaml");
    assert_near(json_number_at(fit, "parameters/gravity/value"), 9.8, 0.005);
    for (int m = 0; m < MARKERS; m++) {
        Vec3 place;
        for (int axis = 0; axis < 3; axis++) {
            char path[64];
            snprintf(path, sizeof path, "parameters/markers.m%d.at.%d/value", m, axis);
            AXIS(place, axis) = json_number_at(fit, path);
        }
        assert_near(vec3_length(place), vec3_length(PLACES[m]), 2e-4);
    }
    json_decref(fit);
}

static void a_tossed_box_shows_its_axes(void **state) {
    (void)state;
#define BODIES                                                                                     \
    "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n  box: {shape: {box: [0.12, 0.08, 0.06]}"
    write_scene("truth.yaml",
                "contact: {friction: 0.3, restitution: 0.35}\n" BODIES
                ", position: [0, 0, 0.3], orientation: [0.1, 1, 0.4, 0.2], velocity: [1, 0, 1.5], "
                "spin: [4, -7, 5]}",
                true);
    write_scene("guess.yaml",
                "recording: {ignore: [box.*, '*.v?']}\n"
                "contact: {friction: {fit: 0.5}, restitution: {fit: 0.2}}\n" BODIES "}",
                false);
    shell_succeed("visviva simulate truth.yaml --duration 1.2 -o toss.csv");
    json_t *fit = shell_json(0, "visviva fit guess.yaml toss.csv -o fitted.yaml");
    assert_near(json_number_at(fit, "parameters/contact.friction/value"), 0.3, 1e-3);
    assert_near(json_number_at(fit, "parameters/contact.restitution/value"), 0.35, 1e-3);
    assert_places(fit, 1e-4);
    json_decref(fit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spinning_ball_shows_its_centre),
        cmocka_unit_test(a_tossed_box_shows_its_axes),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
