// Masses, friction, restitution and an unknown field are learned together, with joints and limits.
#include <math.h>

#include "support/check.h"
#include "support/files.h"
#include "support/system_fit.h"

static void check_system(int index, double published) {
    Arena arena = {0};
    const System *system = system_create(&arena, index);
    Chunks chunks = draw_system(&arena, system, 400);
    SystemFit fit = fit_system(&arena, system, &chunks, 0, INFINITY);
    assert_below(fit.error, published);
    for (int kind = RATIO; kind <= RESTITUTION; kind++)
        assert_below(fit.worst[kind], 0.01);
    assert_string_equal(fit.undetermined, "");
    arena_free(&arena);
}

static void a_chained_pendulum_is_learned(void **state) {
    (void)state;
    check_system(3, 2.4e-3);
}

static void a_gyroscope_is_learned(void **state) {
    (void)state;
    check_system(7, 2.1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chained_pendulum_is_learned),
        cmocka_unit_test(a_gyroscope_is_learned),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
