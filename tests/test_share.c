// Which rows of a recording a rank keeps. tests/python/test_ranks.py has the fits on them.
#include "support/check.h"
#include "support/files.h"
#include "support/motion.h"
#include "visviva.h"

#define BALL(more)                                                                                 \
    "bodies: {floor: {shape: {plane: [0, 0, 1]}}, ball: {shape: {sphere: 0.1}}}\n" more

enum { RANKS = 3, TRAJECTORIES = 12, ROWS = 10 };

static const void *gather(void *self, const void *bytes, size_t size) {
    (void)self;
    fail_msg("reading exchanged %zu bytes", size);
    return bytes;
}

static void quit(void *self, const char *reason) {
    (void)self;
    fail_msg("%s", reason);
}

static size_t rows_kept(const char *scene_text, int rank) {
    vv_context *context = vv_context_create();
    vv_scene *scene = NULL;
    vv_recording *recording = NULL;
    vv_ranks ranks = {sizeof ranks, rank, RANKS, gather, quit, NULL};
    assert_int_equal(vv_context_join(context, &ranks), VV_OK);
    assert_int_equal(vv_scene_parse(context, scene_text, NULL, &scene), VV_OK);
    assert_int_equal(vv_recording_read(context, "runs.csv", NULL, &recording), VV_OK);
    assert_int_equal(vv_recording_keep_share(context, recording, scene, 0), VV_OK);
    size_t rows = vv_recording_row_count(recording);
    vv_recording_free(recording);
    vv_scene_free(scene);
    vv_context_free(context);
    return rows;
}

static void a_rank_keeps_its_share_and_one_row_of_the_rest(void **state) {
    (void)state;
    Text text = {0};
    text_add(&text, "trajectory,t,ball.z\n");
    for (int row = 0; row < TRAJECTORIES * ROWS; row++)
        text_add(&text, "%d,%d,1\n", row / ROWS, row % ROWS);
    write_text("runs.csv", text.chars);
    const int own = TRAJECTORIES / RANKS, share = own * ROWS + TRAJECTORIES - own;
    for (int rank = 0; rank < RANKS; rank++) {
        assert_int_equal(rows_kept(BALL("gravity: {fit: 9}\n"), rank), share);
        assert_int_equal(rows_kept(BALL("contact: {law: network}\n"), rank), share);
        assert_int_equal(rows_kept(BALL("forces: {f: {kind: potential}}\n"), rank),
                         TRAJECTORIES * ROWS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_keeps_its_share_and_one_row_of_the_rest)};
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
