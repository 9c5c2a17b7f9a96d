#ifndef _GNU_SOURCE
#define _GNU_SOURCE // strtod_l
#endif
#include "base/text.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

__extension__ typedef unsigned __int128 Wide;

// digits * 10^exponent
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

enum { MOST_EXACT_DIGITS = 19, MOST_EXACT_POWER = 27 }; // 10^19 and 5^27 fit in 64 bits

// Counts the digits at `*at` and steps over them. `digits` wraps around after 19.
static size_t take_digits(const char **at, uint64_t *digits) {
    const char *start = *at, *end = start;
    uint64_t sum = *digits;
    for (; is_digit(*end); end++)
        sum = sum * 10 + (uint64_t)(*end - '0');
    *digits = sum;
    *at = end;
    return (size_t)(end - start);
}

static uint64_t power_of_five(int exponent) {
    uint64_t power = 1;
    for (uint64_t square = 5; exponent; exponent /= 2, square *= square)
        power *= exponent % 2 ? square : 1;
    return power;
}

// Correctly rounded. A product is exact in 128 bits; a quotient gets 62 bits or more, and its last
// one tells whether anything remained.
static double decimal_value(Decimal decimal) {
    uint64_t fives = power_of_five(abs(decimal.exponent));
    if (decimal.exponent >= 0 || !decimal.digits)
        return ldexp((double)((Wide)decimal.digits * fives), decimal.exponent);
    int up = __builtin_clzll(decimal.digits), down = __builtin_clzll(fives);
    Wide dividend = (Wide)(decimal.digits << up) << 62;
    uint64_t divisor = fives << down, quotient = (uint64_t)(dividend / divisor);
    quotient |= (Wide)quotient * divisor != dividend;
    return ldexp((double)(int64_t)quotient, decimal.exponent + down - up - 62);
}

bool text_to_number(const char *text, double *value) {
    const char *first = text + (*text == '-' || *text == '+'), *at = first;
    uint64_t digits = 0, power = 0;
    size_t whole = take_digits(&at, &digits), fraction = 0, power_digits = 0;
    if (*at == '.') {
        at++;
        fraction = take_digits(&at, &digits);
    }
    bool power_is_negative = false;
    if (*at == 'e' || *at == 'E') {
        power_is_negative = at[1] == '-';
        at += 1 + (at[1] == '-' || at[1] == '+');
        if (!(power_digits = take_digits(&at, &power)))
            return false;
    }
    if (*at || whole + fraction == 0)
        return false;

    size_t significant = whole + fraction;
    for (; significant > MOST_EXACT_DIGITS && (*first == '0' || *first == '.'); first++)
        significant -= *first == '0';
    if (significant <= MOST_EXACT_DIGITS && power_digits <= 3 && fraction < 1000) {
        int exponent = (power_is_negative ? -(int)power : (int)power) - (int)fraction;
        if (abs(exponent) <= MOST_EXACT_POWER) {
            *value = (*text == '-' ? -1 : 1) * decimal_value((Decimal){digits, exponent});
            return true;
        }
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    *value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return true;
}

// For 1e-13 <= value < 1e15, where 128 bits hold the products exactly. Scales the interval of reals
// that round to `value` up to 18 or 19 digits, then drops digits while an integer stays inside it.
static Decimal shortest_by_interval(double value) {
    int binary;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary) * 0x1p53);
    int scale = 17 - (int)floor((binary - 1) * 0.30102999566398120);
    Wide fives = 1;
    for (Wide square = 5, left = (Wide)scale; left; left /= 2, square *= square)
        fives *= left % 2 ? square : 1;
    int shift = 55 - binary - scale;
    Wide middle = 4 * mantissa * fives;
    Wide gap_below = mantissa == UINT64_C(1) << 52 ? fives : 2 * fives;
    uint64_t below = (uint64_t)((middle - gap_below) >> shift); // the interval is (below, top]
    uint64_t top = (uint64_t)((middle + 2 * fives - 1) >> shift);

    Decimal decimal = {(uint64_t)(middle >> shift), -scale};
    bool round_up = (middle >> (shift - 1)) & 1;
    for (; below / 10 < top / 10; below /= 10, top /= 10, decimal.exponent++) {
        round_up = decimal.digits % 10 >= 5;
        decimal.digits /= 10;
    }
    decimal.digits += decimal.digits == below || (round_up && decimal.digits < top);
    return decimal;
}

// For any positive value: the shortest of the C library's spellings that reads back.
static Decimal shortest_by_trial(double value) {
    for (int places = isnormal(value) ? 14 : 0;; places++) {
        char text[64];
        snprintf(text, sizeof text, "%.*e", places, value);
        Decimal decimal = {0};
        const char *at = text;
        for (; *at != 'e'; at++) // skips the locale's decimal mark
            if (is_digit(*at))
                decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
        decimal.exponent = (int)strtol(at + 1, NULL, 10) - places;
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits,
                 decimal.exponent);
        if (places < 16 && strtod(text, NULL) != value)
            continue;
        for (; decimal.digits % 10 == 0; decimal.exponent++)
            decimal.digits /= 10;
        return decimal;
    }
}

int text_from_number(double value, char text[NUMBER_TEXT_SIZE]) {
    if (!isfinite(value) || value == 0)
        return snprintf(text, NUMBER_TEXT_SIZE, "%s",
                        value == 0     ? "0"
                        : isnan(value) ? "nan"
                        : value > 0    ? "inf"
                                       : "-inf");
    double size = fabs(value);
    Decimal decimal =
        size >= 1e-13 && size < 1e15 ? shortest_by_interval(size) : shortest_by_trial(size);
    char digits[20]; // the last comes first
    int count = 0;
    for (; decimal.digits; decimal.digits /= 10)
        digits[count++] = (char)('0' + decimal.digits % 10);

    int leading = decimal.exponent + count - 1; // the first digit's power of ten
    bool scientific = leading < -4 || leading > 15;
    int first = scientific ? 0 : leading, last = first - count + 1;
    int lowest = last < 0 ? last : scientific ? -1 : 0;
    int length = 0;
    if (value < 0)
        text[length++] = '-';
    for (int place = first > 0 ? first : 0; place >= lowest; place--) {
        if (place == -1)
            text[length++] = '.';
        text[length++] = place <= first && place >= last ? digits[place - last] : '0';
    }
    text[length] = '\0';
    if (scientific)
        length += snprintf(text + length, (size_t)(NUMBER_TEXT_SIZE - length), "e%+03d", leading);
    return length;
}

enum { LONGEST_COMPARED = 64 };

static int least(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(const char *a, const char *b) {
    return strncasecmp(a, b, 1) == 0;
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + !same_letter(a + i - 1, b + j - 1));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
    int word_length = (int)strnlen(suggestion->word, LONGEST_COMPARED);
    int name_length = (int)strnlen(name, LONGEST_COMPARED);
    int shorter = least(word_length, name_length);
    int distance = edit_distance(suggestion->word, word_length, name, name_length);
    bool abbreviated = shorter >= 3 && strncasecmp(suggestion->word, name, (size_t)shorter) == 0;
    bool close = abbreviated || 5 * distance <= word_length + name_length + 1;
    if (close && (!suggestion->name || distance < suggestion->distance)) {
        suggestion->name = name;
        suggestion->distance = distance;
    }
}

const char *text_nearest(const char *word, const char *const *names, int count) {
    Suggestion suggestion = {.word = word};
    for (int i = 0; i < count; i++)
        suggestion_offer(&suggestion, names[i]);
    return suggestion.name;
}
