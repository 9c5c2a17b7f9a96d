// What the text of one cell says: a number, nothing, a time of day or a label.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

// What the rest of a file shows. It settles only cells such as 1,234 and 1.234, whose mark could
// also group thousands. The last two are what a scene says, and make the other mark do so.
typedef enum { MARK_UNKNOWN, MARK_POINT, MARK_COMMA, MARK_ONLY_POINT, MARK_ONLY_COMMA } DecimalMark;

typedef enum { CELL_NUMBER, CELL_MISSING, CELL_WORD, CELL_INFINITE, CELL_AMBIGUOUS } CellKind;

// `value` is NaN unless it is CELL_NUMBER.
CellKind cell_number(const char *text, DecimalMark mark, double *value);
// The mark that this cell proves, if any.
DecimalMark cell_decimal_mark(const char *text);

typedef struct {
    int64_t seconds; // since 1970 with an ISO date, otherwise since midnight
    int64_t nanoseconds;
    bool dated;            // by an ISO date
    int other_date_length; // of a leading date such as 01/02/2024, whose order is unknown
} Clock;

// 10:30:05.25, 30:05.25, 2:30:05 PM, 2024-05-01T10:30:05.25+02:00
bool cell_clock(const char *text, Clock *clock);

// A number in its shortest spelling, in `buffer`, or else the text itself.
const char *cell_label(const char *text, DecimalMark mark, char buffer[NUMBER_TEXT_SIZE]);

// Text that a spreadsheet would run is written behind an apostrophe, and read without it.
bool cell_needs_guard(const char *text);
const char *cell_unguarded(const char *text);
