// npz files, a caller's arrays, and outputs that are replaced whole.
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "format/output_file.h"
#include "format/recording/npz.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"

// Adds a compressed array to made.npz, as NumPy's format describes it.
static void add_array(const char *name, const char *type, const char *order, const char *shape,
                      const char *data, size_t size) {
    char bytes[256] = "\x93NUMPY\1";
    int length = sprintf(bytes + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                         order, shape);
    bytes[8] = (char)length;
    memcpy(bytes + 10 + length, data, size);
    zip_t *archive = zip_open("made.npz", ZIP_CREATE, NULL);
    zip_source_t *source = zip_source_buffer(archive, bytes, 10 + (size_t)length + size, 0);
    assert_true(zip_file_add(archive, name, source, ZIP_FL_OVERWRITE) >= 0);
    assert_int_equal(zip_close(archive), 0);
}

static void every_number_type_and_order_is_read(void **state) {
    (void)state;
    add_array("t.npy", ">f4", "False", "(3,)", "\0\0\0\0\x3f\0\0\0\x3f\x80\0\0", 12);
    add_array("a.x.npy", "<i2", "True", "(2, 3)", "\1\0\4\0\2\0\5\0\3\0\xfa\xff", 12);
    add_array("a.y.npy", "<f2", "False", "(3,)", "\0\x3e\0\xc0\0\x7e", 6);
    add_array("predicted.npy", "|b1", "False", "(2, 3)", "\0\1\1\0\0\1", 6);
    add_array("trajectory.npy", "<U1", "False", "(2,)", "a\0\0\0\xe9\0\0\0", 8);
    add_array("rate.npy", "|u1", "False", "()", "\2", 1);
    Listener listener;
    Context *context = listener_start(&listener);
    assert_recording_text(context, recording_read(context, "made.npz", NULL, NULL),
                          "trajectory,t,a.x,a.y,predicted\na,0,1,1.5,0\na,0.5,2,-2,1\na,1,3,,1\n"
                          "\u00e9,0,4,1.5,0\n\u00e9,0.5,5,-2,0\n\u00e9,1,-6,,1\n");
    assert_contains(listener.warnings, "rate");
    unlink("made.npz");
}

static void wrong_arrays_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"|u1", "(1000000000000,)", "does not match its size"},
        {"|u1", "(4294967296, 4294967296, 2)", "header"},
        {"|u1", "(-2,)", "header"},
        {"|u1", "(2, 1)", "has shape (2, 1)"},
        {"|O", "(2,)", "float64"},
    };
    add_array("t.npy", "|u1", "False", "(2,)", "\0\1", 2);
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Context context = {0};
        add_array("a.x.npy", CASES[i][0], "False", CASES[i][1], "\1\2", 2);
        assert_bad_input(&context, recording_read(&context, "made.npz", NULL, NULL), "\"a.x\"",
                         CASES[i][2]);
    }
    Context context = {0};
    assert_int_equal(truncate("made.npz", 100), 0);
    assert_bad_input(&context, recording_read(&context, "made.npz", NULL, NULL), "made.npz",
                     "cut short");
    unlink("made.npz");
}

static void assert_survives_npz(const char *text, int time_axes, int column_axes) {
    Context context = {0};
    Recording *recording = recording_from_text(&context, text, NULL, NULL);
    assert_true(recording && recording_write(&context, recording, "out.npz"));
    recording_free(recording);
    assert_recording_text(&context, recording_read(&context, "out.npz", NULL, NULL), text);

    FileBytes file = {0};
    Arena arena = {0};
    NpzArray *arrays = NULL;
    int count = 0;
    assert_true(file_bytes_read(&context, "out.npz", &file));
    assert_true(npz_read(&context, &arena, &file, &arrays, &count));
    assert_true(arrays && arrays[0].axis_count == time_axes);
    assert_true(arrays && arrays[1].axis_count == column_axes);
    free(file.bytes);
    arena_free(&arena);
}

static void trajectories_survive_npz(void **state) {
    (void)state;
    assert_survives_npz("t,a.x\n0,1\n0.1,\n", 1, 1);
    assert_survives_npz("trajectory,t,a.x\n4,0,1\n", 1, 2);
    assert_survives_npz("trajectory,t,a.x\n9,0,1\n9,1,2\n3,0,3\n3,1,\n", 1, 2);
    assert_survives_npz("trajectory,t,a.x\nslow,0,1\nslow,1,\n0.5,0.25,3\n", 2, 2);
}

static void arrays_get_the_checks_of_files(void **state) {
    (void)state;
    Context context = {0};
    double time[] = {0, 1}, x[] = {1, 2, 3, 4};
    RecordingArray arrays[] = {{"t", time, 0, 2, NULL, 0}, {"a.x", x, 2, 2, NULL, 0}};
    assert_recording_text(&context, recording_from_arrays(&context, "mine", arrays, 2, NULL, NULL),
                          "trajectory,t,a.x\n0,0,1\n0,1,2\n1,0,3\n1,1,4\n");
    x[2] = INFINITY;
    assert_bad_input(&context, recording_from_arrays(&context, "mine", arrays, 2, NULL, NULL),
                     "mine, index [1, 0]", "infinite");
    time[1] = -1;
    assert_bad_input(&context, recording_from_arrays(&context, "mine", arrays, 2, NULL, NULL),
                     "index [0, 1]", "backwards");
    assert_bad_input(&context, recording_from_arrays(&context, "mine", NULL, 0, NULL, NULL), "mine",
                     "no rows");
}

static void assert_file_holds(const char *path, const char *expected) {
    char *text = read_text(path);
    assert_string_equal(text, expected);
    free(text);
}

static void outputs_are_replaced_whole_or_untouched(void **state) {
    (void)state;
    Context context = {0};
    OutputFile file;
    write_text("kept.csv", "old");
    assert_int_equal(chmod("kept.csv", 0600), 0);
    assert_int_equal(symlink("kept.csv", "link.csv"), 0);
    assert_true(output_check(&context, "link.csv"));
    assert_true(output_open(&context, &file, "link.csv"));
    fputs("half", file.stream);
    fflush(file.stream);
    output_abandon(&file);
    assert_file_holds("kept.csv", "old");
    assert_true(output_write(&context, "link.csv", "new", 3));
    assert_file_holds("kept.csv", "new");
    struct stat status;
    assert_true(stat("kept.csv", &status) == 0 && (status.st_mode & 0777) == 0600);
    glob_t leftovers;
    assert_int_equal(glob(".*.tmp", 0, NULL, &leftovers), GLOB_NOMATCH);
}

static void unwritable_outputs_say_whose_fault_it_is(void **state) {
    (void)state;
    const char *cases[][2] = {{"absent/a.csv", "folder"}, {".", "folder"}, {"a.xlsx", ".npz"}};
    Context context = {0};
    for (int i = 0; i < 3; i++) {
        assert_false(recording_check_output(&context, cases[i][0]));
        assert_bad_input(&context, NULL, cases[i][0], cases[i][1]);
    }
    assert_false(output_write(&context, "/dev/full", "text", 4));
    assert_int_equal(context.status, STATUS_FAILED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_number_type_and_order_is_read),
        cmocka_unit_test(wrong_arrays_are_refused),
        cmocka_unit_test(trajectories_survive_npz),
        cmocka_unit_test(arrays_get_the_checks_of_files),
        cmocka_unit_test(outputs_are_replaced_whole_or_untouched),
        cmocka_unit_test(unwritable_outputs_say_whose_fault_it_is),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
