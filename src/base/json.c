#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_finite(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_finite_array(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_push(&array, json_finite(values[i]));
    return array;
}

json_t *json_text(const char *text) {
    json_t *string = json_string(text);
    char *masked = string ? NULL : strdup(text);
    if (!masked)
        return string;
    for (char *byte = masked; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    string = json_string(masked);
    free(masked);
    return string;
}

static void discard(json_t **container) {
    json_decref(*container);
    *container = NULL;
}

void json_put(json_t **container, const char *key, json_t *value) {
    json_t *name = json_text(key);
    if (json_object_set_new(*container, json_string_value(name), value) != 0)
        discard(container);
    json_decref(name);
}

void json_push(json_t **container, json_t *value) {
    if (json_array_append_new(*container, value) != 0)
        discard(container);
}

void json_put_known(json_t **container, const char *key, double value) {
    if (!isnan(value))
        json_put(container, key, json_finite(value));
}
