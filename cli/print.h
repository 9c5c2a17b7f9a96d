// Results, for a person to read.
#pragma once

#include <jansson.h>

// NaN where there is no such number.
double number_at(const json_t *object, const char *key);
// "" where there is no such text.
const char *text_at(const json_t *object, const char *key);
// The length of an object's longest key, or `least`.
int widest_key(json_t *object, int least);
const char *plural(double count, const char *one, const char *many);

// A number, a word, or lists and mappings of them, on one line.
void print_value(json_t *value);
// "240 rows in 2 trajectories", from a result's `rows` and `trajectories`.
void print_extent(const json_t *result);
// A line for each body, as `score` and `fit` give them.
void print_errors(json_t *errors);
// The summary of a command that wrote a recording.
void print_written(const json_t *result);
