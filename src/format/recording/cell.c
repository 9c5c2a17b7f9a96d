#include "format/recording/cell.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { LONGEST_NUMBER = 128, EXACT_DIGITS = 15 };

static const char DIGITS[] = "0123456789";

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

// The length of `prefix` when the text starts with it, otherwise 0.
static size_t prefix_length(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncasecmp(text, prefix, length) == 0 ? length : 0;
}

static const char *after_sign(const char *text) {
    return text + (*text == '-' || *text == '+' ? 1 : prefix_length(text, "\u2212"));
}

// Steps over thousands, as in 12,345,678, and returns how many separators there were.
static int skip_groups(const char **at, const char *separator) {
    size_t lead = strspn(*at, DIGITS), length;
    bool may_group = lead >= 1 && lead <= 3 && **at != '0';
    int groups = 0;
    *at += lead;
    for (; may_group && (length = prefix_length(*at, separator)); groups++, *at += length + 3)
        if (strspn(*at + length, DIGITS) != 3)
            break;
    return groups;
}

// 1,234 or 1.234
static bool could_be_thousands(const char *text, const char *separator) {
    const char *at = after_sign(text);
    return skip_groups(&at, separator) == 1 && !*at;
}

// Reads a number that has a decimal comma, grouped thousands or a typographic minus.
static bool read_local_number(const char *text, double *value, DecimalMark *mark) {
    static const char *const SEPARATORS[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    if (strlen(text) >= LONGEST_NUMBER)
        return false;
    const char *start = after_sign(text), *whole_end = start + strspn(start, DIGITS);
    for (size_t i = 0; i < sizeof SEPARATORS / sizeof *SEPARATORS; i++) {
        const char *at = start;
        int groups = skip_groups(&at, SEPARATORS[i]);
        bool other_mark = (*at == '.' || *at == ',') && *at != *SEPARATORS[i];
        if (groups && (other_mark || (!*at && (groups > 1 || !strchr(",.", *SEPARATORS[i])))))
            whole_end = at;
    }
    char plain[LONGEST_NUMBER], *end = plain;
    if (start > text && *text != '+')
        *end++ = '-';
    for (const char *at = start; at < whole_end; at++)
        if (strchr(DIGITS, *at))
            *end++ = *at;
    memcpy(end, whole_end, strlen(whole_end) + 1);
    *mark = *end == ',' ? MARK_COMMA : *end == '.' ? MARK_POINT : MARK_UNKNOWN;
    if (*end == ',')
        *end = '.';
    return (*start != '-' && *start != '+') && text_to_number(plain, value);
}

CellKind cell_number(const char *text, DecimalMark mark, double *value) {
    static const char *const MISSING[] = {"",     "nan",  "na",   "n/a",      "#n/a",
                                          "<na>", "null", "none", "nan(ind)", NULL};
    static const char *const INFINITE[] = {"inf", "infinity", "\u221e", NULL};
    double number;
    DecimalMark own_mark = MARK_POINT;
    *value = NAN;
    if (!text_to_number(text, &number)) {
        if (is_among(after_sign(text), MISSING))
            return CELL_MISSING;
        if (!read_local_number(text, &number, &own_mark))
            return is_among(after_sign(text), INFINITE) ? CELL_INFINITE : CELL_WORD;
    }
    bool comma = own_mark == MARK_COMMA;
    if (comma != (mark == MARK_COMMA || mark == MARK_ONLY_COMMA) &&
        could_be_thousands(text, comma ? "," : ".")) {
        if (mark != MARK_ONLY_POINT && mark != MARK_ONLY_COMMA)
            return CELL_AMBIGUOUS;
        number = round(1000 * number);
    }
    if (isinf(number))
        return CELL_INFINITE;
    *value = number;
    return CELL_NUMBER;
}

DecimalMark cell_decimal_mark(const char *text) {
    double number;
    DecimalMark mark;
    if (!strpbrk(text, ".,") || !read_local_number(text, &number, &mark) ||
        could_be_thousands(text, mark == MARK_COMMA ? "," : "."))
        return MARK_UNKNOWN;
    return mark;
}

// Reads one to `most` digits.
static bool take_integer(const char **at, size_t most, int *value) {
    size_t count = strspn(*at, DIGITS);
    count = count < most ? count : most;
    *value = 0;
    for (size_t i = 0; i < count; i++)
        *value = *value * 10 + *(*at)++ - '0';
    return count > 0;
}

static bool take_one_of(const char **at, const char *characters) {
    bool found = **at && strchr(characters, **at);
    *at += found;
    return found;
}

static bool take_date(const char **at, Clock *clock) {
    const char *start = *at;
    bool year_first = strspn(start, DIGITS) == 4;
    int fields[3];
    if (!(take_integer(at, 4, &fields[0]) && take_one_of(at, "-/.") &&
          take_integer(at, 2, &fields[1]) && take_one_of(at, "-/.") &&
          take_integer(at, 4, &fields[2]) && take_one_of(at, "T ")))
        return false;
    if (!year_first) {
        clock->other_date_length = (int)(*at - start);
        return true;
    }
    struct tm date = {.tm_year = fields[0] - 1900, .tm_mon = fields[1] - 1, .tm_mday = fields[2]};
    clock->seconds = timegm(&date);
    clock->dated = true;
    return date.tm_mon == fields[1] - 1;
}

// What may follow the seconds: AM or PM, and a time zone.
static bool take_clock_ending(const char *at, int *hours, int *minutes) {
    at += strspn(at, " ");
    bool afternoon = prefix_length(at, "pm");
    if (afternoon || prefix_length(at, "am")) {
        *hours = *hours % 12 + 12 * afternoon;
        at += 2;
    }
    at += prefix_length(at, "z") + prefix_length(at, "utc");
    int sign = *at == '-' ? -1 : 1, zone_hours = 0, zone_minutes = 0;
    if (take_one_of(&at, "+-")) {
        if (!take_integer(&at, 2, &zone_hours))
            return false;
        take_one_of(&at, ":");
        take_integer(&at, 2, &zone_minutes);
    }
    *hours -= sign * zone_hours;
    *minutes -= sign * zone_minutes;
    return !*at;
}

bool cell_clock(const char *text, Clock *clock) {
    const char *at = text;
    *clock = (Clock){0};
    if (!take_date(&at, clock))
        at = text;
    bool has_date = at > text;
    int fields[3], count = 0;
    do {
        if (!take_integer(&at, 2, &fields[count++]))
            return false;
    } while (count < 3 && take_one_of(&at, ":"));
    bool has_fraction = take_one_of(&at, ".,");
    for (int64_t place = 100000000; has_fraction && take_one_of(&at, DIGITS); place /= 10)
        clock->nanoseconds += place * (at[-1] - '0');
    // Without a fraction, 10:30 could be hours and minutes, or minutes and seconds.
    if (count < 2 || (count == 2 && (has_date || !has_fraction)))
        return false;
    int hours = count == 3 ? fields[0] : 0, minutes = fields[count - 2];
    int seconds = fields[count - 1];
    if (seconds > 60 || (count == 3 && minutes > 59) || !take_clock_ending(at, &hours, &minutes))
        return false;
    clock->seconds += 3600 * hours + 60 * minutes + seconds;
    return true;
}

const char *cell_label(const char *text, DecimalMark mark, char buffer[NUMBER_TEXT_SIZE]) {
    double number;
    // Longer identifiers could round to the same number.
    if (strspn(text, DIGITS) > EXACT_DIGITS || cell_number(text, mark, &number) != CELL_NUMBER)
        return cell_unguarded(text);
    text_from_number(number, buffer);
    return buffer;
}

bool cell_needs_guard(const char *text) {
    const char *first = text + strspn(text, "'");
    double number;
    return *first && strchr("=+-@\t\r", *first) && !text_to_number(text, &number);
}

const char *cell_unguarded(const char *text) {
    return text + (*text == '\'' && cell_needs_guard(text + 1));
}
