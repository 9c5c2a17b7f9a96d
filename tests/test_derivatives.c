// Forward derivatives of rollouts by every number of a scene, start states included, against
// central differences, and reverse ones against the forward ones. `test_derivatives FIRST COUNT`
// tries other seeds.
#include <stdlib.h>

#include "format/scene/scene_file.h"
#include "step/adjoint.h"
#include "support/check.h"
#include "support/motion.h"

enum { MOST_BODIES = 7, STRETCHES = 5 };

typedef struct {
    int first, count;
} Seeds;

typedef struct {
    Frame frames[MOST_BODIES];
} Ending;

// Runs with the model's numbers as they are set.
static Ending roll_out(Simulation *simulation, Tangents *tangents, double duration) {
    Context context = {0};
    Settling overlap;
    simulation->tape = tangents ? &tangents->tape : NULL;
    simulation->differentiable = true;
    assert_true(model_evaluate(&context, simulation->tape, simulation->model));
    if (tangents)
        tangents->model = tape_mark(simulation->tape);
    simulation_reset(simulation, 0);
    assert_true(simulation_settle(&context, simulation, 0, &overlap));
    for (int k = 1; k <= STRETCHES; k++) {
        assert_true(simulation_advance(&context, simulation, duration * k / STRETCHES));
        assert_true(!tangents || tangents_carry(tangents, simulation));
    }
    Ending ending;
    memcpy(ending.frames, simulation->state.frames,
           (size_t)simulation->model->scene->body_count * sizeof(Frame));
    return ending;
}

static Ending roll_out_shifted(Simulation *simulation, double duration, NumberId id, double shift) {
    const Scene *scene = simulation->model->scene;
    for (NumberId other = 0; other < scene->number_count; other++)
        simulation->model->numbers[other] =
            real(scene->numbers[other].value + (other == id) * shift);
    return roll_out(simulation, NULL, duration);
}

// Lane `id` gets the derivative by that number.
static Ending differentiate(Simulation *simulation, Tangents *tangents, double duration) {
    const Scene *scene = simulation->model->scene;
    tangents_begin(tangents, scene->number_count);
    Slot slots = tangents_input(tangents, scene->number_count);
    assert_true(slots);
    for (NumberId id = 1; id < scene->number_count; id++) {
        simulation->model->numbers[id] = (Real){scene->numbers[id].value, slots + id};
        tangents_of(tangents, slots + id)[id] = 1;
    }
    return roll_out(simulation, tangents, duration);
}

static void subtract_frames(const Frame *a, const Frame *b, Vec3 changes[FRAME_VECTORS]) {
    changes[0] = vec3_sub(a->pose.position.value, b->pose.position.value);
    changes[1] =
        quat_log(quat_multiply(a->pose.rotation.value, quat_inverse(b->pose.rotation.value)));
    changes[2] = vec3_sub(a->velocity.value, b->velocity.value);
    changes[3] = vec3_sub(a->spin.value, b->spin.value);
}

// The error of the derivative of the final state, as a share of its length. Changes of a number
// are measured against its size, and those of the state against 0.1 in SI units at the least.
static double derivative_error(Simulation *simulation, const Tangents *tangents, Ending *ending,
                               double duration, NumberId id, double share) {
    const Scene *scene = simulation->model->scene;
    const Number *number = &scene->numbers[id];
    double scale =
        number->domain == DOMAIN_POSITIVE ? number->value : fmax(fabs(number->value), 0.1);
    double up = fmin(share * scale, number->max - number->value);
    double down = fmin(share * scale, number->value - number->min);
    Ending above = roll_out_shifted(simulation, duration, id, up);
    Ending below = roll_out_shifted(simulation, duration, id, -down);
    double error = 0, length = 0.1;
    for (int b = 0; b < scene->body_count; b++) {
        Vec3 changes[FRAME_VECTORS];
        subtract_frames(&above.frames[b], &below.frames[b], changes);
        for (int k = 0; k < FRAME_SLOTS && scene->bodies[b].motion == MOTION_FREE; k++) {
            Slot slot = slot_at(*frame_slot(&ending->frames[b], k / 3), k % 3);
            double expected = scale * AXIS(changes[k / 3], k % 3) / (up + down);
            error = hypot(error, scale * tangents_of(tangents, slot)[id] - expected);
            length = hypot(length, expected);
        }
    }
    return error / length;
}

// The loss is a sum over the final frames' slots, each with a weight of its own.
static double slot_weight(int body, int slot) {
    return sin(1 + body * FRAME_SLOTS + slot);
}

static void observe_ending(void *self, Simulation *simulation, bool at_stop, Slot loss) {
    const Rollout *rollout = self;
    if (!at_stop || !simulation->tape || simulation->state.time < rollout->duration)
        return;
    for (int b = 0; b < rollout->scene.body_count; b++)
        for (int k = 0; k < FRAME_SLOTS && rollout->scene.bodies[b].motion == MOTION_FREE; k++)
            tape_link_scaled(simulation->tape, loss,
                             slot_at(*frame_slot(&simulation->state.frames[b], k / 3), k % 3), 1,
                             slot_weight(b, k));
}

static int count_wrong_adjoints(const Scene *scene, const Tangents *tangents, Ending *ending,
                                double duration, bool checkpointed) {
    Context context = {.threads = 1};
    Rollout rollout = {.duration = duration, .rate = STRETCHES / duration};
    Crew crew;
    assert_true(rollout_create(&context, scene, NULL, &rollout));
    rollout.recorded_at_once = checkpointed ? 0 : SIZE_MAX;
    for (NumberId id = 1; id < scene->number_count; id++)
        assert_true(rollout_add_variable(&context, &rollout,
                                         (Variable){.name = "", .numbers = {id}, .width = 1}));
    double values[scene->number_count], gradient[scene->number_count];
    rollout_written_values(&rollout, values);
    assert_true(crew_create(&context, &rollout.scene, 0, &crew));
    assert_true(rollout_pull(crew.workers, &rollout, values, (Observer){observe_ending, &rollout},
                             gradient));
    int wrong = 0;
    for (NumberId id = 1; id < scene->number_count; id++) {
        double forward = 0, size = 1;
        for (int b = 0; b < scene->body_count; b++)
            for (int k = 0; k < FRAME_SLOTS && scene->bodies[b].motion == MOTION_FREE; k++) {
                Slot slot = slot_at(*frame_slot(&ending->frames[b], k / 3), k % 3);
                forward += slot_weight(b, k) * tangents_of(tangents, slot)[id];
                size += fabs(tangents_of(tangents, slot)[id]);
            }
        if (fabs(gradient[id - 1] - forward) < 1e-5 * size)
            continue;
        wrong++;
        print_message("by %s: %g in reverse, %g forwards\n", scene->numbers[id].name,
                      gradient[id - 1], forward);
    }
    crew_free(&crew);
    rollout_free(&rollout);
    return wrong;
}

// A difference that straddles a change in the count of substeps is wrong, so three widths are
// tried.
static int count_wrong_derivatives(const char *text, int seed, double duration, double tolerance) {
    static const double SHARES[] = {1e-6, 1e-4, 1e-8};
    Scene *scene = scene_from_text(text);
    Simulation *simulation = simulation_create(scene, 0);
    assert_true(simulation && scene->body_count <= MOST_BODIES);
    Tangents tangents = {0};
    Ending ending = differentiate(simulation, &tangents, duration);
    int wrong = count_wrong_adjoints(scene, &tangents, &ending, duration, false) +
                count_wrong_adjoints(scene, &tangents, &ending, duration, true);
    for (NumberId id = 1; id < scene->number_count; id++) {
        double error = INFINITY;
        for (int k = 0; k < 3 && !(error < tolerance); k++)
            error = fmin(error,
                         derivative_error(simulation, &tangents, &ending, duration, id, SHARES[k]));
        if (error < tolerance)
            continue;
        wrong++;
        print_message("seed %d: by %s the error is %.2g\n", seed, scene->numbers[id].name, error);
    }
    tangents_free(&tangents);
    simulation_free(simulation);
    scene_free(scene);
    return wrong;
}

// Each LOW~HIGH in the pattern becomes a random number in that range.
static void fill_pattern(Text *text, const char *pattern, Random *random) {
    while (*pattern) {
        char *end = NULL;
        double low = *pattern == ' ' ? 0 : strtod(pattern, &end);
        if (end && end > pattern && *end == '~') {
            text_add(text, "%.6f", random_uniform(random, low, strtod(end + 1, &end)));
            pattern = end;
        } else {
            text_add(text, "%c", *pattern++);
        }
    }
}

static void check_pattern(void **state, double duration, double tolerance, const char *pattern) {
    const Seeds *seeds = *state;
    int wrong = 0;
    for (int seed = seeds->first; seed < seeds->first + seeds->count; seed++) {
        Random random = random_stream(2, (uint64_t)seed);
        Text text = {0};
        fill_pattern(&text, pattern, &random);
        wrong += count_wrong_derivatives(text.chars, seed, duration, tolerance);
    }
    assert_int_equal(wrong, 0);
}

#define THROWN "orientation: [-1~1, -1~1, -1~1, -1~1], spin: [-5~5, -5~5, -5~5], "
#define DRIFTING "velocity: [-0.3~0.3, -0.3~0.3, -0.3~0.3]"
#define BOUNCY "contact: {friction: 0.1~0.6, restitution: 0.2~0.7}\n"

static void test_springs_drag_and_tumbling(void **state) {
    check_pattern(
        state, 0.3, 1e-5,
        "gravity: [-1~1, -1~1, -9~-5]\nbodies:\n"
        "  a: {mass: 1~2, inertia: [0.2~0.3, 0.2~0.3, 0.2~0.3, 0~0.02, 0~0.02, 0~0.02],\n"
        "      center: [0~0.1, 0~0.1, 0~0.1], " THROWN DRIFTING "}\n"
        "  b: {shape: [{box: [0.2~0.3, 0.1, 0.3]}, {cylinder: [0.1, 0.2~0.4],\n"
        "      position: [0.1, 0.2, 0], orientation: [1, 0~1, 0, 0]}], density: 200~300,\n"
        "      position: [1, 0, 0], " THROWN DRIFTING "}\nforces:\n"
        "  link: {kind: spring, between: [a, b], at: [[0~0.1, 0, 0.1], [0, 0~0.1, 0]],\n"
        "         stiffness: 10~40, length: 0.7~1.2, damping: 0.1~1}\n"
        "  air: {kind: drag, linear: 0.1~1, quadratic: 0.1~1}\n");
}

static void test_hinges_with_limits_and_losses(void **state) {
    check_pattern(
        state, 0.5, 1e-3,
        "bodies:\n  a: {mass: 1~2, inertia: [0.02~0.03, 0.02~0.03, 0.02], center: [0~0.1, 0, "
        "-0.2]}\n"
        "  b: {mass: 0.5~1, inertia: 0.01~0.02, center: [0, 0~0.1, -0.15]}\njoints:\n"
        "  j: {kind: hinge, between: [world, a], axis: [0~0.3, 1, 0], angle: 1~2, rate: -1~1,\n"
        "      damping: 0.01~0.1, armature: 0.01~0.02}\n"
        "  k: {kind: hinge, between: [a, b], at: [[0, 0, -0.4], [0, 0, 0~0.1]], axis: [0, 1, "
        "0~0.3],\n"
        "      angle: 0, rate: 4~6, limits: [-0.4, 0.4~0.5], restitution: 0.3~0.7, friction: "
        "0.01~0.05}\n");
}

// The last joint names the body that it carries first.
static void test_a_branched_tree_of_hinges_and_sliders(void **state) {
    check_pattern(
        state, 0.5, 1e-6,
        "gravity: 9~10\nbodies:\n  base: {fixed: true, position: [0, 0~0.1, 1], orientation: [1, "
        "0.1~0.2, 0, 0]}\n"
        "  a: {mass: 1~2, inertia: [0.02~0.03, 0.02~0.03, 0.02], center: [0~0.1, 0, -0.2]}\n"
        "  b: {mass: 0.5~1, inertia: 0.01~0.02, center: [0, 0~0.1, -0.15]}\n"
        "  c: {mass: 0.5~1, inertia: [0.01, 0.012, 0.015], center: [0.1~0.2, 0, 0]}\njoints:\n"
        "  j: {kind: hinge, between: [base, a], axis: [0~0.3, 1, 0], angle: 1~2, rate: -1~1,\n"
        "      damping: 0.01~0.1, armature: 0.01~0.02}\n"
        "  k: {kind: slider, between: [a, b], at: [[0, 0, -0.4], [0, 0, 0~0.1]], axis: [1, 1, "
        "0~0.3],\n      offset: 0~0.1, rate: -1~1, damping: 1~2}\n"
        "  l: {kind: hinge, between: [c, a], at: [[0, 0.1, 0], [0.1~0.2, 0, 0]], axis: [1, 0, 1],\n"
        "      orientation: [1, 0, 0.2~0.4, 0], angle: 0~1, rate: 4~6}\n");
}

static void test_a_pendulum_on_a_cart_that_hits_a_floor(void **state) {
    check_pattern(state, 0.5, 1e-3,
                  ON_A_FLOOR_2D "  cart: {mass: 1~2}\n"
                                "  bob: {kind: particle, shape: {sphere: 0.05}, mass: 0.5~1, "
                                "position: [0.4~0.5, 0.3]}\njoints:\n"
                                "  rail: {kind: slider, between: [world, cart], at: [[0, "
                                "0.3~0.35], [0, 0]], axis: [1, 0], rate: -1~1}\n"
                                "  rod: {kind: rod, between: [cart, bob], length: 0.45}\n" BOUNCY);
}

static void test_a_bouncing_ball(void **state) {
    check_pattern(state, 0.6, 1e-4,
                  "gravity: 9.81\nbodies:\n  floor: {shape: {plane: [-0.1~0.1, 0, 1], offset: 0}}\n"
                  "  ball: {shape: {sphere: 0.05~0.1}, mass: 1~2, position: [0, 0, 0.3~0.4],\n"
                  "         " THROWN DRIFTING "}\n" BOUNCY);
}

static void test_disks_that_collide(void **state) {
    check_pattern(
        state, 0.6, 1e-5,
        "gravity: 0\n" ON_A_FLOOR_2D
        "  a: {shape: {sphere: 0.1}, mass: 1~2, position: [-0.08~0.08, 0.6], spin: -9~9,\n"
        "      velocity: [0, -3~-2]}\n"
        "  b: {shape: {sphere: 0.1~0.15}, mass: 1~2, position: [0, 0.25]}\n" BOUNCY);
}

static void test_a_ball_that_slides_and_then_rolls(void **state) {
    check_pattern(state, 0.6, 1e-4,
                  "gravity: [0~1, 0~1, -9.81]\n" ON_A_FLOOR
                  "  ball: {shape: {sphere: 0.1}, inertia: 0.003~0.005, position: [0, 0, 0.101],\n"
                  "         " THROWN "velocity: [1~2, -1~1, 0]}\ncontact: {friction: 0.3~0.6}\n");
}

static void test_a_weighted_ball_that_rolls(void **state) {
    check_pattern(state, 0.5, 1e-3,
                  ON_A_FLOOR
                  "  ball: {shape: {sphere: 0.1}, inertia: [0.003~0.005, 0.003~0.005, 0.004],\n"
                  "         center: [0~0.02, 0, -0.02~0], position: [0, 0, 0.11],\n"
                  "         " THROWN DRIFTING "}\ncontact: {friction: 0.3~0.6}\n");
}

static void test_a_block_that_slides_and_sticks(void **state) {
    check_pattern(state, 0.8, 1e-3,
                  "gravity: 9.81\n" ON_A_FLOOR
                  "  block: {shape: {box: [0.2, 0.3, 0.1]}, position: [0, 0, 0.06],\n"
                  "          orientation: [1, 0.002~0.01, 0.002~0.01, -1~1], spin: [0, 0, -5~5],\n"
                  "          velocity: [1~1.5, -1~1, 0]}\ncontact: {friction: 0.3~0.5}\n");
}

static void test_a_tossed_box(void **state) {
    check_pattern(state, 0.8, 1e-3,
                  "gravity: 9.81\n" ON_A_FLOOR
                  "  box: {shape: {box: [0.1~0.2, 0.1~0.2, 0.1~0.2]}, mass: 0.4,\n"
                  "        center: [0~0.01, 0, 0], position: [0, 0, 0.25], " THROWN
                  "velocity: [0.5~1.5, 0, 0]}\n"
                  "contact: {friction: 0.1~0.5, restitution: 0.05~0.4}\n");
}

static void test_a_tossed_cylinder_and_capsule(void **state) {
    check_pattern(state, 0.4, 1e-3,
                  ON_A_FLOOR
                  "  can: {shape: {cylinder: [0.05~0.1, 0.1~0.2]}, position: [0, 0, 0.2],\n"
                  "        " THROWN DRIFTING "}\n"
                  "  pill: {shape: {capsule: [0.05, 0.1~0.2]}, position: [2, 0, 0.2],\n"
                  "        " THROWN DRIFTING "}\n" BOUNCY);
}

static void test_shapes_that_meet_in_flight(void **state) {
    check_pattern(state, 0.25, 1e-4,
                  "gravity: 0\nbodies:\n"
                  "  a: {shape: {box: [0.2~0.3, 0.2, 0.2]}, " THROWN DRIFTING "}\n"
                  "  b: {shape: {box: [0.1, 0.2, 0.15]}, position: [0.35, 0, 0],\n"
                  "      " THROWN "velocity: [-2~-1, 0, 0]}\n"
                  "  c: {shape: {cylinder: [0.08, 0.15]}, position: [-0.35, 0, 0],\n"
                  "      " THROWN "velocity: [1~2, 0, 0]}\n"
                  "  d: {shape: {capsule: [0.05, 0.15]}, position: [0, 0.35, 0],\n"
                  "      " THROWN "velocity: [0, -2~-1, 0]}\n" BOUNCY);
}

static void test_a_compliant_contact(void **state) {
    check_pattern(state, 0.3, 1e-3,
                  ON_A_FLOOR "  box: {shape: {box: [0.1~0.2, 0.1, 0.15]}, mass: 1~2,\n"
                             "        position: [0, 0, 0.15], " THROWN DRIFTING "}\n"
                             "contact: {law: compliant, stiffness: 3000~9000, damping: 10~40,\n"
                             "          friction: 0.1~0.6}\n");
}

static void test_a_start_that_overlaps(void **state) {
    check_pattern(state, 0.2, 1e-4,
                  ON_A_FLOOR "  ball: {shape: {sphere: 0.1}, position: [0, 0, 0.08~0.09],\n"
                             "         velocity: [1~2, 0, 0]}\ncontact: {friction: 0.1~0.3}\n");
}

int main(int count, char **arguments) {
    Seeds seeds = {0, 2};
    if (count == 3)
        seeds = (Seeds){(int)strtol(arguments[1], NULL, 10), (int)strtol(arguments[2], NULL, 10)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_springs_drag_and_tumbling, &seeds),
        cmocka_unit_test_prestate(test_hinges_with_limits_and_losses, &seeds),
        cmocka_unit_test_prestate(test_a_branched_tree_of_hinges_and_sliders, &seeds),
        cmocka_unit_test_prestate(test_a_pendulum_on_a_cart_that_hits_a_floor, &seeds),
        cmocka_unit_test_prestate(test_a_bouncing_ball, &seeds),
        cmocka_unit_test_prestate(test_disks_that_collide, &seeds),
        cmocka_unit_test_prestate(test_a_ball_that_slides_and_then_rolls, &seeds),
        cmocka_unit_test_prestate(test_a_weighted_ball_that_rolls, &seeds),
        cmocka_unit_test_prestate(test_a_block_that_slides_and_sticks, &seeds),
        cmocka_unit_test_prestate(test_a_tossed_box, &seeds),
        cmocka_unit_test_prestate(test_a_tossed_cylinder_and_capsule, &seeds),
        cmocka_unit_test_prestate(test_shapes_that_meet_in_flight, &seeds),
        cmocka_unit_test_prestate(test_a_compliant_contact, &seeds),
        cmocka_unit_test_prestate(test_a_start_that_overlaps, &seeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
