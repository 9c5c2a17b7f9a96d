#include "print.h"

#include <math.h>
#include <string.h>

double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int widest_key(json_t *object, int least) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if ((int)strlen(key) > least)
            least = (int)strlen(key);
    }
    return least;
}

const char *plural(double count, const char *one, const char *many) {
    return count == 1 ? one : many;
}

void print_value(json_t *value) {
    const char *key, *separator = "";
    json_t *item;
    size_t index;
    if (json_is_number(value)) {
        printf("%.6g", json_number_value(value) + 0.0); // adding zero turns -0 into 0
    } else if (json_is_string(value)) {
        fputs(json_string_value(value), stdout);
    } else if (json_is_array(value)) {
        putchar('[');
        json_array_foreach(value, index, item) {
            fputs(index ? ", " : "", stdout);
            print_value(item);
        }
        putchar(']');
    } else if (json_is_object(value)) {
        putchar('{');
        json_object_foreach(value, key, item) {
            if (json_is_string(item) && json_string_length(item) == 0)
                continue;
            printf("%s%s: ", separator, key);
            print_value(item);
            separator = ", ";
        }
        putchar('}');
    } else {
        json_dumpf(value, stdout, JSON_ENCODE_ANY);
    }
}

void print_extent(const json_t *result) {
    double rows = number_at(result, "rows"), trajectories = number_at(result, "trajectories");
    printf("%.0f %s in %.0f %s", rows, plural(rows, "row", "rows"), trajectories,
           plural(trajectories, "trajectory", "trajectories"));
}

void print_errors(json_t *errors) {
    static const char *const ANGLES[] = {"rotation", "angle"};
    int width = widest_key(errors, 0);
    const char *name;
    json_t *error;
    json_object_foreach(errors, name, error) {
        printf("  %-*s", width, name);
        if (!isnan(number_at(error, "position")))
            printf("  position %.4g m", number_at(error, "position"));
        for (size_t i = 0; i < sizeof ANGLES / sizeof *ANGLES; i++) {
            double angle = number_at(error, ANGLES[i]);
            if (!isnan(angle))
                printf("  %s %.4g rad (%.3g degrees)", ANGLES[i], angle, angle * 180 / M_PI);
        }
        putchar('\n');
    }
}

void print_written(const json_t *result) {
    fputs("Wrote ", stdout);
    print_extent(result);
    printf(" to %s\n", text_at(result, "output"));
}
