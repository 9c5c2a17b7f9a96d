// Numbers to and from text, whatever the locale, and suggestions for mistyped names.
#pragma once

#include <stdbool.h>

// True when all of `text` is a decimal number such as -1, .5, 2. or 1e-3, with no spaces around it.
// "nan" and "inf" are not numbers. One that is too large for a double becomes an infinity.
bool text_to_number(const char *text, double *value);

enum { NUMBER_TEXT_SIZE = 32 };

// Writes the fewest digits that read back as `value`, and returns the length: 3, 0.25, 1.0e-07,
// nan, inf. An exponent always comes with a point and a sign, which YAML 1.1 readers need.
int text_from_number(double value, char text[NUMBER_TEXT_SIZE]);

// Start from {.word = WORD}, offer each known name, then read `name`.
typedef struct {
    const char *word;
    const char *name; // the one that `word` most likely means; NULL when none is close
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
// The same for a list. NULL when none is close.
const char *text_nearest(const char *word, const char *const *names, int count);
