// Gradients with closed forms, at default settings.
#include "support/check.h"
#include "support/known_gradients.h"

// Stretching the run a little moves an impact to either side of the boundary of a step.
static void matches_its_closed_form(void **state) {
    const double stretches[] = {0, 1e-15, -1e-15, 1e-13, -1e-13, 1e-11, -1e-11, 1e-9, -1e-9};
    KnownGradient known = *(const KnownGradient *)*state;
    double duration = known.duration;
    for (size_t k = 0; k < (duration > 2 ? 1 : sizeof stretches / sizeof *stretches); k++) {
        known.duration = duration * (1 + stretches[k]);
        GradientError error = measure_known_gradient(&known);
        if (!(error.relative < 1e-3 && error.at_zero < 1e-6))
            fail_msg("stretched by %g, it is off by %g, and by %g where it should be zero",
                     stretches[k], error.relative, error.at_zero);
        assert_true(error.warned_as_due);
    }
}

int main(void) {
    struct CMUnitTest tests[KNOWN_GRADIENT_COUNT];
    for (size_t i = 0; i < KNOWN_GRADIENT_COUNT; i++)
        tests[i] = (struct CMUnitTest){.name = KNOWN_GRADIENTS[i].name,
                                       .test_func = matches_its_closed_form,
                                       .initial_state = (void *)&KNOWN_GRADIENTS[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
