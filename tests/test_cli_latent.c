// Latent bodies with real decoders, as a user runs them.
#include "support/check.h"
#include "support/files.h"
#include "support/meshes.h"
#include "support/shell.h"
#include "support/soft.h"

static void a_builtin_body_lands_and_is_predicted(void **state) {
    (void)state;
    write_grid_mesh("ring.obj", on_torus, 16, 6);
    write_text("ring.yaml",
               ON_A_FLOOR "  ring: {kind: latent, shape: {mesh: ring.obj}, kinematics: "
                          "builtin, modes: 2,\n    position: [0, 0, 0.08], spin: [1, 0, 0]}");
    json_t *shown = shell_json(0, "visviva show ring.yaml");
    assert_near(json_number_at(shown, "bodies/ring/modes"), 2, 0);
    assert_near(json_number_at(shown, "bodies/ring/points"), 17 * 7, 0);
    json_decref(shown);
    shell_succeed("visviva simulate ring.yaml --duration 0.15 --energy -o run.npz && "
                  "visviva predict ring.yaml run.npz --observe 0.02 -o ahead.npz");
    json_t *score = shell_json(0, "visviva score ahead.npz run.npz");
    assert_below(json_number_at(score, "errors/ring/position"), 2e-4);
    json_decref(score);
    shell_expect(2, "modes",
                 "sed 's/modes: 2/modes: 31/' ring.yaml > many.yaml && visviva show many.yaml");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_builtin_body_lands_and_is_predicted)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
