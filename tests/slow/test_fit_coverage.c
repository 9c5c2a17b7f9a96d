// Over many recordings, 95% intervals hold the truth about 95% of the time.
#include "support/check.h"
#include "support/files.h"
#include "support/fitting.h"

static void intervals_cover_the_truth(void **state) {
    (void)state;
    enum { SEEDS = 60 };
    DiskCamera camera = USUAL_CAMERA;
    double covered = 0;
    for (camera.seed = 1; camera.seed <= SEEDS; camera.seed++) {
        DiskErrors errors = fit_disks(&USUAL_DISKS, &camera);
        assert_below(errors.worst, 0.01);
        covered += errors.covered;
    }
    assert_near(covered / (SEEDS * DISK_CONSTANT_COUNT), 0.945, 0.045);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_cover_the_truth)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
