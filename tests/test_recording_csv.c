// CSV files as people save them, and those that must be refused.
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "format/output_file.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"

static const char BALL[] = "bodies: {ball: {shape: {sphere: 0.1}}}";
static const char CLEAN[] = "t,ball.x,ball.z\n0,1.5,-0.25\n0.5,,1.234\n";

static void every_form_reads_as_the_clean_file(void **state) {
    (void)state;
    static const char *const FORMS[] = {
        "t,ball.x,ball.z\n0,1.5,-0.25\n0.5,,1.234",
        "\xef\xbb\xbft,ball.x,ball.z\r\n0,1.5,-0.25\r\n0.5,NaN,1.234\r\n",
        "t,ball.x,ball.z\r0,1.5,-0.25\r0.5,NA,1.234\r",
        "t;ball.x;ball.z\n0;1,5;-0,25\n0,5;;1,234\n",
        "sep=;\nt;ball.x;ball.z\n0;1.5;-0.25\n0.5;#N/A;1.234\n",
        "t\tball.x\tball.z\n0\t1,5\t-2,5E-1\n0,5\t\t1,234\n",
        "t|ball.x|ball.z\n0|1.5|-0.25\n0.5||1.234\n",
        "  t   ball.x   ball.z\n  0   1.5  -0.25 \n0.5 nan 1.234\n",
        "t ball.x ball.z\n0 1,5 -0,25\n0,5 nan 1,234\n",
        "# t ball.x ball.z\n0.0e+00 1.5e+00 -2.5e-01\n5.0e-01 nan 1.234e+00\n",
        "Time (s) ball.x (mm) ball.z [mm]\n0 1500 -250\n0.5 - 1234\n",
        "\"t\",\"ball.x\",\"ball.z\"\n\"0\",\"1,5\",\"-0,25\"\n\"0,5\",\"\",\"1,234\"\n",
        "t , ball.x , ball.z\n 0 , +1.5 ,\" \u22120.25\u00a0\"\n .5 , , 1.234\n",
        "t,ball.x,ball.z,\n0,1.5,-0.25,\n\n,,,\n0.5,,1.234,\n,,,\n",
        "Drop 3; the ball, over time\nrate,2\n\nt,ball.x,ball.z\n0,1.5,-0.25\n0.5,,1.234\n",
        "Drop,,\nTime,10:30:00,\nt,ball.x,ball.z\n0,1.5,-0.25\n0.5,,1.234\n",
        "# made by us\nt,ball.x,ball.z\n0,1.5,-0.25\n# lost, then, found\n0.5,,1.234\n",
        "t,ball.x,ball.z\n0,1.5,-0.25\nt,ball.x,ball.z\n0.5,,1.234\n",
        "BALL.Z,T,Ball.X\n-0.25,0,1.5\n1.234,0.5,\n",
        ",t,ball.x,ball.z\n0,0,1.5,-0.25\n1,0.5,,1.234\n",
        "time/ms,ball.x [mm],ball.z\n0,\"1,500.0\",-0.25\n500,,1.234\n",
        "t,ball.x,ball.z\nms,mm,m\n0,1500,-0.25\n500,,1.234\n",
        "t,ball.x,ball.z\n-,-,-\n0,1.5,-0.25\n0.5,,1.234\n",
        "t,ball.x,ball.z\n23:59:59.75,1.5,-0.25\n00:00:00.25,,1.234\n",
        "t,ball.x,ball.z\n12:59:59.6 PM,1.5,-0.25\n1:00:00.1 PM,,1.234\n",
        "t;ball.x;ball.z\n01:59,5;1,5;-0,25\n02:00,0;;1,234\n",
        ("Timestamp,ball.x,ball.z\n2024-02-29T23:59:59.9Z,1.5,-0.25\n"
         "2024-03-01 02:00:00.4+02:00,,1.234\n"),
        "t,ball.x,ball.z\n01/02/2024 10:00:00,1.5,-0.25\n01/02/2024 10:00:00.5,,1.234\n",
        "t,ball.x,ball.z,energy.kinetic,predicted\n0,1.5,-0.25,1,0\n0.5,,1.234,1,1\n",
    };
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++) {
        Listener listener;
        Context *context = listener_start(&listener);
        assert_recording_text(context, recording_from_text(context, FORMS[i], BALL, NULL), CLEAN);
        assert_string_equal(listener.warnings, "");
    }
}

static void utf16_is_read(void **state) {
    (void)state;
    char bytes[2 * sizeof CLEAN] = "\xff\xfe";
    for (size_t i = 0; CLEAN[i]; i++)
        bytes[2 + 2 * i] = CLEAN[i];
    Context context = {0};
    assert_true(output_write(&context, "wide.csv", bytes, sizeof bytes));
    assert_recording_text(&context, recording_read(&context, "wide.csv", NULL, NULL), CLEAN);
}

static void bad_files_name_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"t,ball.x\r\n0,1\r\n\r\n1,oops\r\n", "in.csv:4", "\"oops\" in column ball.x"},
        {"t,ball.x,note\n0,1,\"a\nb\"\n1,inf,\n", "in.csv:4", "infinite"},
        {"t,ball.x\n0,1e999\n", "in.csv:2", "infinite"},
        {"t,ball.x\n0,1\n2,1\n1,1\n", "in.csv:4", "backwards"},
        {"t,ball.x\n0,1\n0.0,1\n", "in.csv:3", "repeats"},
        {"t,ball.x\n0,1\n,1\n", "in.csv:3", "no time"},
        {"trajectory,t,ball.x\n0,0,1\n,1,1\n", "in.csv:3", "label"},
        {"t,ball.x,ball.x\n0,1,2\n", "in.csv:1", "duplicate"},
        {"t,x,y\n0,1,2\n", "in.csv:1", "ball.x, ball.y, ball.z"},
        {"t,ball.x\n0,\n1,\n", "in.csv:1", "no usable column"},
        {"step,ball.x\n0,1\n", "in.csv:1", "rate"},
        {"t,ball.x\n0,0,1,5\n", "in.csv:2", "decimal mark"},
        {"t,ball.x\n0.5,\"1,234\"\n", "in.csv:2", "ambiguous"},
        {"t;ball.x\n0,5;1.234\n", "in.csv:2", "ambiguous"},
        {"t ball.x ball.z\n0 1 2\n1 2\n", "in.csv:3", "NaN"},
        {"t,ball.x\n0,1\n1,\"2\n2,3\n", "in.csv:3", "never closed"},
        {"t,ball.x (px)\n0,1\n", "in.csv:1", "\"px\""},
        {"t,ball.x (deg)\n0,1\n", "in.csv:1", "\"deg\""},
        {"t,ball.x\n10:30,1\n", "in.csv:2", "not a time"},
        {"t,ball.x\n01/02/24 23:59:59,1\n02/02/24 00:00:01,1\n", "in.csv:3", "ambiguous"},
        {"t,ball.qw,ball.qx,ball.qy,ball.qz\n0,1,0,0,0\n1,0,0,0,0\n", "in.csv:3", "length 0"},
        {"t,ball.qw,ball.qx,ball.qy,ball.qz\n0,1,1,1,1\n", "in.csv:2", "length 2"},
        {"0,1\n1,2\n", "in.csv:1", "no header"},
        {"t,ball.x\n", "in.csv:1", "no rows"},
        {"", "in.csv", "empty"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Context context = {0};
        assert_bad_input(&context, recording_from_text(&context, CASES[i][0], BALL, NULL),
                         CASES[i][1], CASES[i][2]);
    }
    Context context = {0};
    assert_bad_input(&context, recording_read(&context, "absent.csv", NULL, NULL), "absent.csv",
                     "check the path");
}

static void notes_and_short_rows_are_warned_of(void **state) {
    (void)state;
    const char *scenes[] = {BALL, NULL};
    for (int i = 0; i < 2; i++) {
        Listener listener;
        Context *context = listener_start(&listener);
        const char *text = "t,ball.x,remark\n0,1,the 1 of 2 or 3\n1,2\n";
        assert_recording_text(context, recording_from_text(context, text, scenes[i], NULL),
                              "t,ball.x\n0,1\n1,2\n");
        assert_contains(listener.warnings, "remark");
        assert_contains(listener.warnings, "in.csv:3");
    }
}

static void interleaved_trajectories_keep_their_rows(void **state) {
    (void)state;
    Context context = {0};
    Recording *recording = recording_from_text(
        &context, "trajectory,t,a.x\n07,0,1\n\"b, c\",0,2\n7.0,1,3\n=1+1,0,4\n", NULL, NULL);
    assert_non_null(recording);
    assert_int_equal(recording->trajectory_count, 3);
    assert_int_equal(recording->trajectories[0].row_count, 2);
    assert_int_equal(recording->trajectories[0].rows[1], 2);
    const char *written = "trajectory,t,a.x\n7,0,1\n\"b, c\",0,2\n7,1,3\n'=1+1,0,4\n";
    assert_recording_text(&context, recording, written);
    recording = recording_from_text(&context, written, NULL, NULL);
    assert_non_null(recording);
    assert_string_equal(recording->trajectories[2].label, "=1+1");
    assert_recording_text(&context, recording, written);
}

static void numbers_come_back_exactly(void **state) {
    (void)state;
    enum { ROWS = 30000 }; // enough to be read by several threads
    static double time[ROWS], values[ROWS];
    Random random = {1};
    for (int row = 0; row < ROWS; row++) {
        time[row] = row / 148.0;
        values[row] = random_normal(&random) * pow(10, random_uniform(&random, -20, 20));
    }
    Context context = {0};
    RecordingArray arrays[] = {{"t", time, 0, ROWS, NULL, 0}, {"a.x", values, 0, ROWS, NULL, 0}};
    Recording *first = recording_from_arrays(&context, "arrays", arrays, 2, NULL, NULL);
    assert_true(first && recording_write(&context, first, "long.csv"));
    Recording *second = recording_read(&context, "long.csv", NULL, NULL);
    assert_true(second && second->row_count == ROWS);
    assert_memory_equal(second->time, time, sizeof time);
    assert_memory_equal(recording_column(second, "a.x"), values, sizeof values);
    recording_free(first);
    recording_free(second);
}

static void damaged_text_is_read_or_refused(void **state) {
    (void)state;
    static const char PIECES[] = ",;\t \"\n\r#-.:()[]/e0'\xc2\xa0";
    Random random = {2};
    for (int trial = 0; trial < 1000; trial++) {
        char text[] = "title\ntrajectory,Time (s),a.x [mm]\n0,10:00:00.5,1\n0,10:00:01,\"1,5\"\n";
        for (int i = 0; i <= trial % 6; i++)
            text[random_below(&random, sizeof text - 1)] =
                PIECES[random_below(&random, sizeof PIECES)];
        Context context = {0};
        Recording *recording = recording_from_text(&context, text, NULL, NULL);
        assert_int_equal(context.status, recording ? STATUS_OK : STATUS_BAD_INPUT);
        recording_free(recording);
    }
}

static void tables_are_joined_by_label(void **state) {
    (void)state;
    Context context = {0};
    Arena arena = {0};
    write_text("index.csv", "Trajectory;ball;mass (g)\n10;golf ball;45,5\n\n02;tennis;NA\n");
    const Table *table = table_read(&context, &arena, "index.csv", NULL);
    assert_non_null(table);
    assert_int_equal(table_row(table, "2"), 1);
    assert_int_equal(table_row(table, "10"), 0);
    assert_int_equal(table_row(table, "1"), -1);
    assert_int_equal(table_column(table, "mass"), 2);
    assert_int_equal(table->lines[1], 4);
    assert_string_equal(table->cells[1], "golf ball");
    assert_near(table->numbers[2], 0.0455, 1e-17);
    assert_true(isnan(table->numbers[5]) && !*table->cells[5]);

    write_text("index.csv", "trajectory,m,g\nfirst run,a,b\n");
    table = table_read(&context, &arena, "index.csv", NULL);
    assert_true(table && table_row(table, "first run") == 0 && table->column_count == 3);
    write_text("index.csv", "trajectory,mass\n1,2\n1.0,3\n");
    assert_bad_input(&context, table_read(&context, &arena, "index.csv", NULL), "index.csv:3",
                     "line 2");
    write_text("index.csv", "run,mass\n1,2\n");
    assert_bad_input(&context, table_read(&context, &arena, "index.csv", NULL), "index.csv:1",
                     "trajectory");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_as_the_clean_file),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(bad_files_name_the_line_and_the_cause),
        cmocka_unit_test(notes_and_short_rows_are_warned_of),
        cmocka_unit_test(interleaved_trajectories_keep_their_rows),
        cmocka_unit_test(numbers_come_back_exactly),
        cmocka_unit_test(damaged_text_is_read_or_refused),
        cmocka_unit_test(tables_are_joined_by_label),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
