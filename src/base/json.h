// Building JSON. As in jansson, a value is NULL when memory has run out, and whatever
// takes a value takes it over.
#pragma once

#include <jansson.h>

// null for NaN and the infinities.
json_t *json_finite(double value);
json_t *json_finite_array(const double *values, int count);
// Bytes that are not UTF-8 become question marks.
json_t *json_text(const char *text);

// Each frees `*container` and sets it to NULL on failure, so that only the end needs a check.
void json_put(json_t **container, const char *key, json_t *value);
void json_push(json_t **container, json_t *value);
// Leaves the key out where the value is NaN.
void json_put_known(json_t **container, const char *key, double value);
