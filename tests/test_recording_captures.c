// Exports of capture programs, in each one's layout. The values are made up.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/check.h"
#include "support/files.h"
#include "support/recordings.h"

#define QUALISYS_KEYS "NO_OF_FRAMES\t2\nFREQUENCY\t100\nTIME_STAMP\t2024-05-01, 10:00:00\t12.5\n"
#define MOTIVE_KEYS "Format Version,1.23,Take Notes,,Export Frame Rate,100.000000,Rotation Type,"
#define TRC_KEYS "PathFileType\t4\t(X/Y/Z)\ta.trc\nDataRate\tCameraRate\tNumMarkers\tUnits\n"

static const char TWO_MARKERS[] = "t,a.x,a.y,a.z,b.x,b.y,b.z\n0,1,2,3,4,5,6\n0.01,1.5,2,3,,,\n";
static const char *const MARKER_FILES[] = {
    "Trajectories\n100\n,,a,,,b,,\nFrame,Sub Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n"
    "1,0,1000,2000,3000,4000,5000,6000\n2,0,1500.0,2000,3000\n\n",
    "\xef\xbb\xbfTrial 3;;;;;;;\r\nTrajectories;;;;;;;\r\n100;;;;;;;\r\n;;a;;;b;;\r\n"
    "Frame;Sub Frame;X;Y;Z;X;Y;Z\r\n;;m;m;m;m;m;m\r\n1;0;1;2;3;4;5;6\r\n2;0;1,500;2;3;;;\r\n",
    QUALISYS_KEYS "MARKER_NAMES\ta\tb\nFrame\tTime\ta X\ta Y\ta Z\tb X\tb Y\tb Z\n"
                  "1\t0.0\t1000\t2000\t3000\t4000\t5000\t6000\n"
                  "2\t0.01\t1500.000\t2000\t3000\t0.000\t0.000\t0.000\n",
    QUALISYS_KEYS "EVENT\tgo\t1\t0.0\nMARKER_NAMES\ta\tb\nTRAJECTORY_TYPES\tMeasured\tMixed\n"
                  "1000\t2000\t3000\t4000\t5000\t6000\n1500,000\t2000\t3000\tNULL\tNULL\tNULL\n",
    QUALISYS_KEYS "MARKER_NAMES\ta\tb\n"
                  "1\t0\t1000\t2000\t3000\tMeasured\t4000\t5000\t6000\tMeasured\n"
                  "2\t0.01\t1500\t2000\t3000\tGap-filled\t0\t0\t0\t-\n",
    MOTIVE_KEYS
    "Quaternion,Length Units,Centimeters\n\n,,Marker,Marker,Marker,Marker,Marker,Marker\n"
    ",,a,a,a,b,b,b\n,,1,1,1,2,2,2\n,,Position,Position,Position,Position,Position,Position\n"
    "Frame,Time,X,Y,Z,X,Y,Z\n0,0,100,200,300,400,500,600\n1,0.01,150,200,300,,,\n",
    TRC_KEYS "100\t100\t1\tm\nFrame#\tTime\ta\t\t\tb\t\t\t\n\t\tX1\tY1\tZ1\n\n"
             "1\t0\t1\t2\t3\t4\t5\t6\t\n2\t0.01\t1.5\t2\t3\t\t\t\t\n",
    TRC_KEYS "100\t100\t2\tmm\nA title\nFrame#\tTime\ta\tb\n"
             "1\t0\t1000\t2000\t3000\t4000\t5000\t6000\n# a gap\n2\t0.01\t1500\t2000\t3000\n",
    TRC_KEYS "100\t100\t2\tm\nFrame#\tTime\ta\tb\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n"
             "1\t0\t1\t2\t3\t4\t5\t6\n2\t0.01\t1.5\t2\t3\t0\t0\t0\n",
};
enum { MARKER_FILE_COUNT = sizeof MARKER_FILES / sizeof *MARKER_FILES };

static void assert_reads(const char *text, const char *scene, const char *expected) {
    Context context = {0};
    assert_recording_text(&context, recording_from_text(&context, text, scene, NULL), expected);
}

static void markers_read_alike_from_every_program(void **state) {
    (void)state;
    for (int i = 0; i < MARKER_FILE_COUNT; i++)
        assert_reads(MARKER_FILES[i], NULL, TWO_MARKERS);
}

// A third of a turn about (1, 1, 1), which takes x to y. It is Rx(90) Ry(90), and Rz(90) Rx(90).
static void rotations_become_quaternions(void **state) {
    (void)state;
    static const char *const FILES[] = {
        "Objects\n100\n,,Global Angle box:box\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n"
        ",,rad,rad,rad,mm,mm,mm\n1,0,1.2091996,1.2091996,1.2091996,1,2,3\n2,0\n",
        "Segments\n100\n,,box\nFrame,Sub Frame,RX,RY,RZ,TX,TY,TZ\n"
        ",,deg,deg,deg,mm,mm,mm\n1,0,69.282032,69.282032,69.282032,1,2,3\n2,0,,,,,,\n",
        "Objects\n100\n,,Global Angle (Quaternion) box:box\nFrame,Sub Frame,TX,TY,TZ,RX,RY,RZ,RW\n"
        ",,mm,mm,mm\n1,0,1,2,3,0.5,0.5,0.5,0.5\n2,0\n",
        QUALISYS_KEYS
        "BODY_NAMES\tbox\nROTATION_ORIGIN\tGlobal\n\n"
        "Frame\tTime\tbox X\tY\tZ\tRoll\tPitch\tYaw\tResidual\tRot[0]\tRot[1]\tRot[2]\tRot[3]\t"
        "Rot[4]\tRot[5]\tRot[6]\tRot[7]\tRot[8]\t\n"
        "1\t0\t1\t2\t3\t90\t90\t0\t0.1\t0\t1\t0\t0\t0\t1\t1\t0\t0\t\n"
        "2\t0.01\t0\t0\t0\t0\t0\t0\t-1\t0\t0\t0\t0\t0\t0\t0\t0\t0\t\n",
        MOTIVE_KEYS
        "ZXY,Length Units,Millimeters\n\n,Type,,Rigid Body\n,Name,,box,box,box,box,box,box\n"
        ",ID,,1\n,Parent\n,,,Rotation,Rotation,Rotation,Position,Position,Position,Mean Marker "
        "Error\n"
        "Frame,Time "
        "(Seconds),TimeCode,X,Y,Z,X,Y,Z,\n0,0,10:00:00:01,90,0,90,1,2,3,0.2\n1,0.01,,,,,,,,\n",
    };
    static const char *const COLUMNS[] = {"box.qw", "box.qx", "box.qy", "box.qz", "box.y"};
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
        Context context = {0};
        Recording *recording = recording_from_text(&context, FILES[i], "bodies: {box: {}}", NULL);
        if (!recording)
            fail_msg("file %zu: %s", i, context.message);
        for (int k = 0; k < 5; k++) {
            const double *values = recording_column(recording, COLUMNS[k]);
            assert_near(values[0], k < 4 ? 0.5 : 0.002, 1e-7);
            assert_true(isnan(values[1]));
        }
        recording_free(recording);
    }
}

static void motive_has_w_last_and_prefers_measured_markers(void **state) {
    (void)state;
    const char *text = MOTIVE_KEYS
        "Quaternion,Length Units,Meters\n\n"
        ",Type,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body,Rigid Body Marker,Marker\n"
        ",Name,Wand 1,Wand 1,Wand 1,Wand 1,Wand 1,Wand 1:Tip,Wand 1:Tip\n,ID\n"
        ",,Rotation,Rotation,Rotation,Rotation,Position,Position,Position\n"
        "Frame,Time (Seconds),X,Y,Z,W,Y,X,X\n5,0.05,0,0.6,0,0.8,2,7,7.5\n";
    assert_reads(text,
                 "{bodies: {stick: {}}, markers: {Tip: {body: stick}}, "
                 "recording: {up: y, columns: {stick: Wand 1}}}",
                 "t,stick.z,stick.qw,stick.qx,stick.qy,stick.qz,Tip.x\n0.05,2,0.8,0,0,0.6,7.5\n");
    Listener listener;
    recording_free(
        recording_from_text(listener_start(&listener), text, "bodies: {Wand_1: {}}", NULL));
    assert_contains(listener.warnings, "up: y");
}

static void vicon_sections_share_the_slowest_rows(void **state) {
    (void)state;
#define DEVICES                                                                                    \
    "Devices\n200\n,,Plate - Force\nFrame,Sub Frame,Fz\n,,N\n3,0,1\n3,1,2\n4,0,5\n4,1,7\n\n"
    assert_reads(DEVICES, NULL, "t,\"Plate - Force.fz\"\n0.02,1\n0.025,2\n0.03,5\n0.035,7\n");
    const char *both =
        DEVICES "Trajectories\n100\n,,Ann:R.Toe,Bo:R.Toe\nFrame,Sub Frame,X,X\n,,mm,mm\n"
                "3,0,10,30\n4,0,20,40\n";
    assert_reads(
        both, NULL,
        "t,Ann:R.Toe.x,Bo:R.Toe.x,\"Plate - Force.fz\"\n0.02,0.01,0.03,1.5\n0.03,0.02,0.04,6\n");
    assert_reads(both, "bodies: {Bo_R_Toe: {}}", "t,Bo_R_Toe.x\n0.02,0.03\n0.03,0.04\n");
    Context context = {0};
    assert_bad_input(&context, recording_from_text(&context, both, "bodies: {R_Toe: {}}", NULL),
                     "in.csv:14", "whole name");
}

static void rounded_times_follow_the_rate(void **state) {
    (void)state;
#define AT_160 TRC_KEYS "160\t160\t1\tm\nFrame#\tTime\ta\n\t\tX1\tY1\tZ1\n1\t0.000\t1\t1\t1\n"
    assert_reads(AT_160 "2\t0.006\t1\t1\t1\n", NULL, "t,a.x,a.y,a.z\n0,1,1,1\n0.00625,1,1,1\n");
    assert_reads(AT_160 "2\t0.008\t1\t1\t1\n", NULL, "t,a.x,a.y,a.z\n0,1,1,1\n0.008,1,1,1\n");
}

static void deeplabcut_is_in_pixels_and_frames(void **state) {
    (void)state;
    const char *text =
        "scorer,n,n,n,n,n,n\nindividuals,rat,rat,rat,single,single,single\n"
        "bodyparts,nose,nose,nose,food,food,food\ncoords,x,y,likelihood,x,y,likelihood\n"
        "0,10,20,0.9,1,2,1\n2,30,40,0.1,,,\n";
    assert_reads(text, NULL,
                 "t,rat:nose.x,rat:nose.y,rat:nose.likelihood,food.x,food.y,food.likelihood\n"
                 "0,10,20,0.9,1,2,1\n2,30,40,0.1,,,\n");
    assert_reads(text,
                 "{dimensions: 2, bodies: {nose: {}}, recording: {rate: 20, units: 0.01, up: -y, "
                 "likelihood: 0.6}}",
                 "t,nose.x,nose.y\n0,0.1,-0.2\n0.1,,\n");
    Listener listener;
    Context *context = listener_start(&listener);
    assert_bad_input(context, recording_from_text(context, text, "bodies: {nose: {}}", NULL),
                     "in.csv:4", "rate");
    recording_free(recording_from_text(listener_start(&listener), text,
                                       "{bodies: {nose: {}}, recording: {rate: 20}}", NULL));
    assert_contains(listener.warnings, "in pixels");
    assert_contains(listener.warnings, "1 points have a likelihood under");
}

static void tracker_names_its_tracks(void **state) {
    (void)state;
    const char *one =
        "mass A\nt\tx\ty\tv_{x}\tstep\n0,0E0\t1,5E-1\t2E0\t\t0\n1,0E-1\t2,5E-1\t2E0\t1E0\t1\n";
    assert_reads(one, "{dimensions: 2, bodies: {mass_A: {}}}",
                 "t,mass_A.x,mass_A.y,mass_A.vx\n0,0.15,2,\n0.1,0.25,2,1\n");
    assert_reads("#multi:\n,A,,B,,\nt,x,y,x,y,\n0,1,2,,,\n0.5,3,4,5,6,\n", NULL,
                 "t,A.x,A.y,B.x,B.y\n0,1,2,,\n0.5,3,4,5,6\n");
    Context context = {0};
    assert_bad_input(
        &context, recording_from_text(&context, "A,,,B\nt,x,y,t,x,y\n0,1,2,0.1,3,4\n", NULL, NULL),
        "in.csv:3", "different times");

    Recording *recording = recording_from_text(&context, one, NULL, NULL);
    char *block = recording_suggest_block(recording), *scene;
    assert_true(asprintf(&scene, "bodies: {body: {}}\n%s", block) > 0);
    assert_reads(one, scene, "t,body.x,body.z\n0,0.15,2\n0.1,0.25,2\n");
    free(scene);
    free(block);
    recording_free(recording);
}

static void the_decimal_key_settles_ambiguous_commas(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"t\ta.x\n0\t1,234\n", "t,a.x\n0,1.234\n", "t,a.x\n0,1234\n"},
        {"t,a.x\n0.5,\"1,234\"\n", "t,a.x\n0.5,1.234\n", "t,a.x\n0.5,1234\n"},
        {"t;a.x\n0,5;-1.234\n", "t,a.x\n0.5,-1234\n", "t,a.x\n0.5,-1.234\n"},
        {"t,a.x\n0.5,1,234\n", "t,a.x\n0.5,1.234\n", "t,a.x\n0.5,1234\n"},
    };
    const char *comma = "{bodies: {a: {}}, recording: {decimal: comma}}";
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Context context = {0};
        assert_bad_input(&context, recording_from_text(&context, CASES[i][0], NULL, NULL),
                         "in.csv:2", "decimal: comma");
        assert_reads(CASES[i][0], comma, CASES[i][1]);
        assert_reads(CASES[i][0], "{bodies: {a: {}}, recording: {decimal: point}}", CASES[i][2]);
    }
    assert_reads("t,a.x,a.y\n0,50,-1,25,3,5E-1\n", comma, "t,a.x,a.y\n0.5,-1.25,0.35\n");
    Context context = {0};
    assert_bad_input(&context, recording_from_text(&context, "t,a.x\n1,2,3\n", comma, NULL),
                     "in.csv:2", "ambiguous");
}

static void unix_times_tell_their_unit(void **state) {
    (void)state;
    const char *expected = "t,a.x\n0,1\n0.5,2\n";
    assert_reads("timestamp,a.x\n1714559405250,1\n1714559405750,2\n", NULL, expected);
    assert_reads("timestamp,a.x\n1714559405250000,1\n1714559405750000,2\n", NULL, expected);
}

static void a_spreadsheets_changes_do_not_pass_unseen(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"Trajectories\n100\n,,a\nFrame,Sub Frame,X\n,,mm\n#REF!,0,1\n2,0,1\n", "in.csv:6",
         "#REF!"},
        {QUALISYS_KEYS "MARKER_NAMES\ta\na Z\ta Y\ta X\tTime\n3\t2\t1\t0\n", "in.csv:4",
         "columns"}};
    Listener listener;
    Context *context = listener_start(&listener);
    for (int i = 0; i < 2; i++)
        assert_bad_input(context, recording_from_text(context, CASES[i][0], NULL, NULL),
                         CASES[i][1], CASES[i][2]);
    recording_free(
        recording_from_text(context, "trajectory,t,a.x\n1,0,1\n1,1,2\nTotal,1,3\n", NULL, NULL));
    assert_contains(listener.warnings, "in.csv:4: \"Total\"");
}

static void damaged_exports_are_read_or_refused(void **state) {
    (void)state;
    static const char PIECES[] = ",;\t\"\n#-.0X";
    Random random = {3};
    for (int trial = 0; trial < 800; trial++) {
        char *text = strdup(MARKER_FILES[trial % MARKER_FILE_COUNT]);
        size_t length = strlen(text);
        for (int i = 0; i <= trial % 5; i++)
            text[random_below(&random, length)] = PIECES[random_below(&random, sizeof PIECES)];
        Context context = {0};
        Recording *recording = recording_from_text(&context, text, NULL, NULL);
        assert_int_equal(context.status, recording ? STATUS_OK : STATUS_BAD_INPUT);
        recording_free(recording);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_read_alike_from_every_program),
        cmocka_unit_test(rotations_become_quaternions),
        cmocka_unit_test(motive_has_w_last_and_prefers_measured_markers),
        cmocka_unit_test(vicon_sections_share_the_slowest_rows),
        cmocka_unit_test(rounded_times_follow_the_rate),
        cmocka_unit_test(deeplabcut_is_in_pixels_and_frames),
        cmocka_unit_test(tracker_names_its_tracks),
        cmocka_unit_test(the_decimal_key_settles_ambiguous_commas),
        cmocka_unit_test(unix_times_tell_their_unit),
        cmocka_unit_test(a_spreadsheets_changes_do_not_pass_unseen),
        cmocka_unit_test(damaged_exports_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, enter_temporary_folder, leave_temporary_folder);
}
