// The written refinements of rigid contact, and what holds for a learned law with any weights.
#include "contact/coefficients.h"
#include "format/scene/scene_file.h"
#include "format/scene/weight_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/gradients.h"
#include "support/motion.h"

// A corner's centre of curvature is the radius inside each face, and touches when that high.
static void a_rounded_corner_lands_later(void **state) {
    (void)state;
    const double tilt = 0.5, radius = 0.02, core = 0.1 - radius;
    double drop = 0.5 - radius - core * (cos(tilt) + sin(tilt)), landing = sqrt(2 * drop / GRAVITY);
    Recording *run = simulate_text(
        0.4,
        ON_A_FLOOR_2D
        "  box: {shape: {box: 0.2, rounding: %g}, position: [0, 0.5], orientation: %g}\n",
        radius, tilt);
    double before = floor(100 * landing) / 100;
    assert_near(value_at(run, "box.vy", before), -GRAVITY * before, 1e-9);
    assert_below(0.1, fabs(value_at(run, "box.rate", before + 0.01)));
    close_ledger(run, 1e-3);
}

// A rounded cylinder that stands on its cap is as tall as a sharp one.
static void rounded_shapes_stack_at_their_full_heights(void **state) {
    (void)state;
    Recording *run = simulate_text(
        1, ON_A_FLOOR
        "  low: {shape: {box: [0.3, 0.3, 0.1], rounding: 0.02}, position: [0, 0, 0.06]}\n"
        "  mid: {shape: {box: 0.1, rounding: 0.01}, position: [0.02, 0.01, 0.17]}\n"
        "  top: {shape: {cylinder: [0.03, 0.08], rounding: 0.005}, position: [0.02, 0.01, "
        "0.27]}\n");
    assert_near(final_value(run, "low.z"), 0.05, 1e-6);
    assert_near(final_value(run, "mid.z"), 0.15, 1e-6);
    assert_near(final_value(run, "top.z"), 0.24, 1e-6);
    close_ledger(run, 1e-3);
}

static void impacts_have_their_own_friction(void **state) {
    (void)state;
    Recording *run =
        simulate_text(0.5, ON_A_FLOOR "  puck: {kind: particle, shape: {sphere: 0.1}, position: "
                                      "[0, 0, 0.15], velocity: [4, 0, 0]}\n"
                                      "contact: {friction: 0.4, impact_friction: 0.1}\n");
    double landing = sqrt(2 * 0.05 / GRAVITY);
    assert_near(final_value(run, "puck.vx"), 4 - GRAVITY * (0.1 * landing + 0.4 * (0.5 - landing)),
                1e-6);
    close_ledger(run, 1e-3);
}

// The scene, with a key that names weights of this deviation.
static Text with_random_law(const char *scene_text, uint64_t seed, double deviation) {
    Scene *scene = scene_from_text(scene_text);
    Random random = random_stream(seed, 0);
    for (int k = 0; k < scene->weight_count; k++)
        scene->weights[k] = deviation * random_normal(&random);
    scene->weights[scene->numbers[scene->contact.network + LAW_SPEED].weight] = 1;
    assert_true(weight_file_write(&(Context){0}, scene, scene->weights, "law.npz"));
    scene_free(scene);
    Text text = {0};
    text_add(&text, "%sweights: law.npz\n", scene_text);
    return text;
}

#define LEARNED "contact: {law: network, friction: 0.3, restitution: 0.5}\n"
#define TOSSED                                                                                     \
    ON_A_FLOOR "  box: {shape: {box: [0.1, 0.08, 0.06]}, position: [0, 0, 0.2], orientation: "     \
               "[0.9, 0.3, 0.2, 0.1],\n"                                                           \
               "        velocity: [1, 0.3, 0], spin: [2, 5, 1]}\n"

static void an_untrained_law_is_the_plain_one(void **state) {
    (void)state;
    Recording *learned = simulate_text(1, TOSSED LEARNED);
    Recording *plain = simulate_text(1, TOSSED "contact: {friction: 0.3, restitution: 0.5}\n");
    assert_near(final_value(learned, "box.x"), final_value(plain, "box.x"), 1e-9);
    assert_near(final_value(learned, "box.qw"), final_value(plain, "box.qw"), 1e-9);
    recording_free(learned);
    recording_free(plain);
}

static void any_weights_neither_add_energy_nor_pull(void **state) {
    (void)state;
    double widest = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        Recording *run =
            simulate_text(1, "%s", with_random_law(TOSSED LEARNED, seed, seed % 2 ? 2 : 30).chars);
        double energy = value_at(run, "energy.kinetic", 0) + value_at(run, "energy.potential", 0);
        const double *rise = values_of(run, "box.vz");
        for (size_t row = 1; row < run->row_count; row++)
            assert_below(rise[row - 1] - rise[row], 0.01 * GRAVITY + 1e-4);
        widest = larger(widest, fabs(final_value(run, "box.x") - 0.5));
        assert_below(energy_gain(run), 2e-3 * energy);
        close_ledger(run, 5e-3 * energy);
    }
    assert_below(0.3, widest); // the weights do matter
}

// Cubes turn alike about every axis, so their angular momentum is plain to add up.
static void momenta_at(const Recording *run, double time, Vec3 *linear, Vec3 *angular) {
    static const char *const ENDINGS[] = {"x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz"};
    *linear = *angular = vec3(0, 0, 0);
    for (int b = 0; b < 2; b++) {
        Vec3 own[3];
        for (int k = 0; k < 9; k++) {
            Text name = {0};
            text_add(&name, "%c.%s", 'a' + b, ENDINGS[k]);
            AXIS(own[k / 3], k % 3) = value_at(run, name.chars, time);
        }
        *linear = vec3_add_scaled(*linear, 1 + b, own[1]);
        *angular = vec3_add_scaled(*angular, 1 + b,
                                   vec3_add_scaled(vec3_cross(own[0], own[1]), 0.01 / 6, own[2]));
    }
}

static void any_weights_keep_the_momenta_of_free_bodies(void **state) {
    (void)state;
    const char *scene =
        "gravity: 0\nbodies:\n  a: {shape: {box: 0.1}, velocity: [1, 0.1, 0], spin: [1, 2, 3]}\n"
        "  b: {shape: {box: 0.1}, mass: 2, position: [0.3, 0.02, 0.01], orientation: [0.9, 0.1, "
        "0.3, 0.2]}\n" LEARNED;
    for (uint64_t seed = 0; seed < 12; seed++) {
        Recording *run = simulate_text(0.6, "%s", with_random_law(scene, seed, 4).chars);
        Vec3 linear[2], angular[2];
        momenta_at(run, 0, &linear[0], &angular[0]);
        momenta_at(run, 0.6, &linear[1], &angular[1]);
        assert_below(0.02, final_value(run, "b.vx"));
        assert_below(vec3_length(vec3_sub(linear[1], linear[0])), 1e-10);
        assert_below(vec3_length(vec3_sub(angular[1], angular[0])), 1e-9);
        assert_below(energy_gain(run), 2e-3 * value_at(run, "energy.kinetic", 0));
        recording_free(run);
    }
}

static void gradients_pass_through_the_law(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        Probe *probe = probe_create(with_random_law(TOSSED LEARNED, seed, 0.7).chars, 0.3, 100,
                                    NAMES("box.velocity", "box.spin"), NAMES("box.x", "box.wy"));
        for (size_t column = 0; column < 2; column++) {
            probe_end(probe, column);
            for (size_t k = 0; k < probe->size; k++)
                assert_near(probe->gradient[k], probe_difference(probe, k, 1e-6),
                            1e-4 * (1 + fabs(probe->gradient[k])));
        }
        probe_free(probe);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rounded_corner_lands_later),
        cmocka_unit_test(rounded_shapes_stack_at_their_full_heights),
        cmocka_unit_test(impacts_have_their_own_friction),
        cmocka_unit_test(an_untrained_law_is_the_plain_one),
        cmocka_unit_test(any_weights_neither_add_energy_nor_pull),
        cmocka_unit_test(any_weights_keep_the_momenta_of_free_bodies),
        cmocka_unit_test(gradients_pass_through_the_law),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
