// What holds for any material, and for any weights of a learned one.
#include "format/scene/scene_file.h"
#include "support/check.h"
#include "support/soft.h"

static const char *const MATERIALS[] = {
    "{kind: network}",
    "{kind: network, losses: false}",
    "{kind: elastic, young: 3.0e+4, poisson: 0.45, damping: 0.001}",
    "{kind: elastic, young: 3.0e+4}",
    "{kind: springs, stiffness: 600, damping: 0.2}",
};
enum { MATERIAL_COUNT = sizeof MATERIALS / sizeof *MATERIALS, TRIALS = 2 * MATERIAL_COUNT };

static void add_vector(Text *text, const char *key, Quat turn, Vec3 vector) {
    vector = quat_apply(turn, vector);
    text_add(text, ", %s: [%.17g, %.17g, %.17g]", key, vector.x, vector.y, vector.z);
}

static Vec3 random_vector(Random *random, double size) {
    Vec3 vector;
    for (int k = 0; k < 3; k++)
        AXIS(vector, k) = random_uniform(random, -size, size);
    return vector;
}

// Two soft bodies and a rigid ball fly at one point. The whole scene is turned by `turn`.
static Scene *collision(int trial, Quat turn, double speed) {
    static const char *const BODIES[] = {
        "a: {kind: soft, material: m, shape: {box: 0.12}, nodes: 64, mass: 0.5",
        "b: {kind: soft, material: m, shape: {capsule: [0.05, 0.06]}, nodes: 60, mass: 0.3",
        "ball: {shape: {sphere: 0.03}, mass: 0.1"};
    Random random = random_stream(5, (uint64_t)trial);
    Text text = {0};
    text_add(&text, "gravity: 0\nmaterials: {m: %s}\nbodies:\n", MATERIALS[trial % MATERIAL_COUNT]);
    for (int b = 0; b < 3; b++) {
        Vec3 out = vec3(cos(2.1 * b), sin(2.1 * b), 0);
        Quat own = quat_multiply(turn, quat_exp(random_vector(&random, 2)));
        text_add(&text, "  %s, orientation: [%.17g, %.17g, %.17g, %.17g]", BODIES[b], own.w,
                 own.v.x, own.v.y, own.v.z);
        add_vector(&text, "position", turn,
                   vec3_add_scaled(random_vector(&random, 0.01), 0.125, out));
        add_vector(&text, "velocity", turn,
                   vec3_add_scaled(random_vector(&random, 0.2), -speed, out));
        add_vector(&text, "spin", turn, vec3_add(vec3(0, 0, 4), random_vector(&random, 3)));
        text_add(&text, "}\n");
    }
    Scene *scene = scene_from_text(text.chars);
    randomize_materials(scene, (uint64_t)trial);
    return scene;
}

static Vec3 columns_at(const Recording *run, const char *x, const char *y, const char *z,
                       size_t row) {
    return vec3(values_of(run, x)[row], values_of(run, y)[row], values_of(run, z)[row]);
}

typedef struct {
    Vec3 linear, angular;
} Momenta;

static Momenta momenta(const Scene *scene, const Recording *run, size_t row) {
    Vec3 linear = vec3_scale(0.1, columns_at(run, "ball.vx", "ball.vy", "ball.vz", row));
    Momenta sum = {
        linear,
        vec3_add_scaled(vec3_cross(columns_at(run, "ball.x", "ball.y", "ball.z", row), linear),
                        0.4 * 0.1 * 0.03 * 0.03,
                        columns_at(run, "ball.wx", "ball.wy", "ball.wz", row))};
    for (int b = 0; b < 2; b++) {
        const SceneBody *body = &scene->bodies[b];
        const Vec3 *points = cloud_at(run, body->name, "points", row),
                   *velocities = cloud_at(run, body->name, "velocities", row);
        for (int i = 0; i < body->point_count; i++) {
            linear = vec3_scale(scene->numbers[body->mass].value * body->soft->lattice.shares[i],
                                velocities[i]);
            sum = (Momenta){vec3_add(sum.linear, linear),
                            vec3_add(sum.angular, vec3_cross(points[i], linear))};
        }
    }
    return sum;
}

static void collisions_keep_both_momenta_and_gain_no_energy(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Scene *scene = collision(trial, quat_identity(), 1);
        Recording *run = simulate_soft(scene, 0.2, 200, NULL);
        Momenta first = momenta(scene, run, 0);
        for (size_t row = 1; row < run->row_count; row++) {
            Momenta now = momenta(scene, run, row);
            assert_below(vec3_length(vec3_sub(now.linear, first.linear)) / 0.9, 1e-10);
            assert_below(vec3_length(vec3_sub(now.angular, first.angular)),
                         1e-5 * vec3_length(first.angular));
        }
        assert_below(0.3,
                     fabs(final_value(run, "a.vx") - value_at(run, "a.vx", 0))); // they did collide
        assert_below(energy_gain(run), 0.01 * peak_kinetic_energy(run));
        assert_below(ledger_error(run), 0.01 * peak_kinetic_energy(run));
        recording_free(run);
        scene_free(scene);
    }
}

static void a_turned_scene_gives_the_turned_result(void **state) {
    (void)state;
    Quat turn = quat_exp(vec3(0.4, -1.1, 2));
    for (int trial = 0; trial < TRIALS; trial += 2) {
        Scene *scenes[2] = {collision(trial, quat_identity(), 1), collision(trial, turn, 1)};
        Recording *runs[2] = {simulate_soft(scenes[0], 0.12, 50, NULL),
                              simulate_soft(scenes[1], 0.12, 50, NULL)};
        for (int i = 0; i < scenes[0]->bodies->point_count; i++)
            assert_below(
                vec3_length(vec3_sub(quat_apply(turn, cloud_at(runs[0], "a", "points", 6)[i]),
                                     cloud_at(runs[1], "a", "points", 6)[i])),
                1e-5);
        for (int k = 0; k < 2; k++) {
            recording_free(runs[k]);
            scene_free(scenes[k]);
        }
    }
}

static void bodies_do_not_pass_through_each_other(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Scene *scene = collision(trial, quat_identity(), 2.5);
        Recording *run = simulate_soft(scene, 0.1, 100, NULL);
        double spacing = scene->softs->lattice.spacing;
        assert_below(deepest_intrusion(scene, run, 0, 1), 0.3 * spacing);
        assert_below(deepest_intrusion(scene, run, 1, 0), 0.3 * spacing);
        recording_free(run);
        scene_free(scene);
    }
}

static void a_drop_onto_the_floor_gains_no_energy(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        Text text = {0};
        text_add(&text,
                 "materials: {m: %s}\n" ON_A_FLOOR
                 "  a: {kind: soft, material: m, shape: {box: 0.12}, nodes: 64, mass: 0.5, "
                 "position: [0, 0, 0.2],\n"
                 "      velocity: [0.5, 0, -1], spin: [%d, 3, 1]}\n",
                 MATERIALS[trial % MATERIAL_COUNT], trial % 7);
        Scene *scene = scene_from_text(text.chars);
        randomize_materials(scene, (uint64_t)trial);
        Recording *run = simulate_soft(scene, 0.6, 100, NULL);
        assert_below(energy_gain(run), 0.01 * peak_kinetic_energy(run));
        assert_below(ledger_error(run), 0.01 * peak_kinetic_energy(run));
        recording_free(run);
        scene_free(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collisions_keep_both_momenta_and_gain_no_energy),
        cmocka_unit_test(a_turned_scene_gives_the_turned_result),
        cmocka_unit_test(bodies_do_not_pass_through_each_other),
        cmocka_unit_test(a_drop_onto_the_floor_gains_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
