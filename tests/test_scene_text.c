// Numbers to and from text, and suggestions.
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "support/check.h"

static void spells_numbers_as_yaml_reads_them(void **state) {
    (void)state;
    static const struct {
        double value;
        const char *text;
    } CASES[] = {{0, "0"},
                 {-3, "-3"},
                 {1200, "1200"},
                 {0.1, "0.1"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {0.00025, "0.00025"},
                 {1e-7, "1.0e-07"},
                 {-2.5e22, "-2.5e+22"},
                 {5e-324, "5.0e-324"},
                 {DBL_MAX, "1.7976931348623157e+308"},
                 {NAN, "nan"},
                 {-INFINITY, "-inf"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char text[NUMBER_TEXT_SIZE];
        assert_int_equal(text_from_number(CASES[i].value, text), strlen(CASES[i].text));
        assert_string_equal(text, CASES[i].text);
    }
}

static void spellings_are_exact_and_short(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int i = 0; i < 20000; i++) {
        double value = pow(10, random_uniform(&random, -20, 20)), back = NAN;
        char rounded[64], text[NUMBER_TEXT_SIZE];
        text_from_number(value, text);
        assert_true(text_to_number(text, &back) && back == value);

        // Up to 15 digits survive a double, so no other spelling is as short.
        snprintf(rounded, sizeof rounded, "%.*e", i % 15, value);
        text_from_number(strtod(rounded, NULL), text);
        assert_true(strtold(text, NULL) == strtold(rounded, NULL));
        assert_true(text_to_number(text, &back) && back == strtod(rounded, NULL));
    }
}

static void parses_only_whole_numbers(void **state) {
    (void)state;
    double value = NAN;
    assert_true(text_to_number("+.5", &value) && value == 0.5);
    assert_true(text_to_number("-2.", &value) && value == -2);
    assert_true(text_to_number("1E-3", &value) && value == 0.001);
    const char *refused[] = {"",   "-",  ".",    "e5",  "1e",  "1,5",
                             " 1", "1 ", "0x10", "nan", "inf", "1m"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(text_to_number(refused[i], &value));
}

static void suggests_only_close_names(void **state) {
    (void)state;
    const char *names[] = {"mass", "position", "velocity", "center"};
    assert_string_equal(text_nearest("postion", names, 4), "position");
    assert_string_equal(text_nearest("MASS", names, 4), "mass");
    assert_string_equal(text_nearest("vel", names, 4), "velocity");
    assert_string_equal(text_nearest("centre", names, 4), "center");
    assert_null(text_nearest("colour", names, 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spells_numbers_as_yaml_reads_them),
        cmocka_unit_test(spellings_are_exact_and_short),
        cmocka_unit_test(parses_only_whole_numbers),
        cmocka_unit_test(suggests_only_close_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
