// Plans made on learned models hold on the true ones, and long gradients stay small.
#include "support/check.h"
#include "support/files.h"
#include "support/plans.h"

static void plans_end_within_5_mm_on_the_true_scene(void **state) {
    (void)state;
    for (const Transfer *transfer = TRANSFERS; transfer->task; transfer++)
        assert_below(transfer_miss(transfer), 5e-3);
}

// A hundred times the steps may take ten times the memory.
static void memory_grows_no_faster_than_the_root_of_the_steps(void **state) {
    (void)state;
    size_t few = gradient_memory(10000), many = gradient_memory(1000000);
    assert_true(many <= 10 * few);
    assert_below((double)many, 30e6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_end_within_5_mm_on_the_true_scene),
        cmocka_unit_test(memory_grows_no_faster_than_the_root_of_the_steps),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
