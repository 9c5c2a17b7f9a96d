#include "support/check.h"

#include <math.h>
#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.12g, not %.12g +- %.3g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void check_below(double actual, double bound, const char *what, const char *file, int line) {
    if (actual < bound)
        return;
    print_error("%s is %.12g, not below %.12g\n", what, actual, bound);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(nothing)");
    _fail(file, line);
}
