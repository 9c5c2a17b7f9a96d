// The solver for one body's contacts, against the general one.
#include "format/scene/scene_file.h"
#include "step/impulse/one_body.h"
#include "step/impulse/rounds.h"
#include "step/workspace.h"
#include "support/check.h"
#include "support/motion.h"

enum { BOX = 1, THROWS = 400 };

static bool revise_nothing(void *self) {
    (void)self;
    return false;
}

static Real3 random_vector(Random *random, double size) {
    double x = random_normal(random), y = random_normal(random);
    return real3(vec3_scale(size, vec3(x, y, random_normal(random))));
}

// Of the first `count` corners.
static Problem *pose_problem(Simulation *simulation, int count) {
    Workspace *workspace = simulation->workspace;
    const Real friction = real(0.2);
    problem_clear(&workspace->first);
    for (int k = 0; k < count; k++)
        assert_non_null(problem_add_contact(NULL, &workspace->first, simulation->model,
                                            simulation->state.frames, &workspace->contacts.items[k],
                                            &friction));
    return &workspace->first;
}

static void test_both_solvers_give_a_struck_box_the_same_motion(void **state) {
    (void)state;
    Context context = {0};
    Scene *scene = scene_parse(&context,
                               "bodies:\n  floor: {shape: {plane: [0, 0, 1]}}\n"
                               "  box: {shape: {box: [0.3, 0.2, 0.1]}, position: [0, 0, 0.05], "
                               "orientation: [1, 0, 0, 0.3]}",
                               "scene.yaml");
    assert_non_null(scene);
    Simulation *simulation = simulation_create(scene, 0);
    Workspace *workspace = simulation->workspace;
    Frame *frames = simulation->state.frames;
    assert_true(model_evaluate(&context, NULL, simulation->model));
    simulation_reset(simulation, 0);
    assert_true(update_islands(simulation));
    assert_true(gather_contacts(NULL, simulation->model, frames, workspace->islands.items, GAP_HELD,
                                &workspace->contacts));
    assert_int_equal(workspace->contacts.count, 4);
    Random random = {1};
    int taken = 0;
    for (int k = 0; k < THROWS; k++) {
        frames[BOX].velocity = random_vector(&random, k % 3 ? 1 : 0.1);
        frames[BOX].velocity.value.z -= 1;
        frames[BOX].spin = random_vector(&random, k % 3 ? 5 : 0.5);
        Frame quick[2] = {frames[0], frames[BOX]};
        if (!one_body_solve(simulation->model, pose_problem(simulation, 1 + k % 4), quick, NULL))
            continue;
        taken++;
        assert_true(solve_in_rounds(NULL, &workspace->solver, pose_problem(simulation, 1 + k % 4),
                                    frames, revise_nothing, NULL));
        assert_below(vec3_length(vec3_sub(quick[BOX].velocity.value, frames[BOX].velocity.value)),
                     1e-6);
        assert_below(vec3_length(vec3_sub(quick[BOX].spin.value, frames[BOX].spin.value)), 1e-5);
    }
    assert_below(0.9 * THROWS, taken);
    simulation_free(simulation);
    scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_solvers_give_a_struck_box_the_same_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
