#include "io/number.h"

#include "io/digits.h"

#include "base/integer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAFE_DIGITS = 19,      /* so many always fit in 64 bits */
    DECIDING_DIGITS = 768, /* no tie between two doubles has more */
    HUGE_EXPONENT = 100000
};

/* Spreadsheets and word processors write the minus sign as U+2212. */
static inline const char *take_sign(const char *at, bool *negative) {
    if (at[0] == '\xE2' && at[1] == '\x88' && at[2] == '\x92') {
        *negative = true;
        return at + 3;
    }
    *negative = *at == '-';
    return at + ((*at == '-') | (*at == '+'));
}

static const char *take_exponent(const char *at, int64_t *exponent) {
    if ((*at | ' ') != 'e' && (*at | ' ') != 'd') {
        return at;
    }
    bool negative = false;
    const char *digit = take_sign(at + 1, &negative);
    if (!is_digit(*digit)) {
        return at;
    }
    int64_t value = 0;
    for (; is_digit(*digit); digit++) {
        value = min_i64((value * 10) + (*digit - '0'), INT64_MAX / 16);
    }
    *exponent += negative ? -value : value;
    return digit;
}

static int clamp_exponent(int64_t exponent) {
    return (int)max_i64(-HUGE_EXPONENT, min_i64(exponent, HUGE_EXPONENT));
}

/* The digits from `at` to `stop`, read as an integer, times 10^exponent. They go to strtod()
 * without their mark, which keeps the locale out of it. */
static double round_all_digits(const char *at, const char *stop, int64_t exponent) {
    char spelled[DECIDING_DIGITS + 16];
    int length = 0;
    bool sticky = false;
    for (; at < stop; at++) {
        if (!is_digit(*at) || (length == 0 && *at == '0')) {
            continue;
        }
        if (length < DECIDING_DIGITS) {
            spelled[length++] = *at;
        } else {
            sticky |= *at != '0';
            exponent++;
        }
    }
    snprintf(spelled + length, sizeof spelled - (size_t)length, "%de%d", sticky,
             clamp_exponent(exponent - 1));
    return strtod(spelled, NULL);
}

/* For more digits than are sure to fit: keeps those that do. The rest matter only if they could
 * change the rounding. */
static void take_long_digits(const char *first, const char *stop, int64_t exponent, number *out) {
    uint64_t kept = 0;
    int64_t dropped = 0;
    for (const char *at = first; at < stop; at++) {
        if (!is_digit(*at)) {
            continue;
        }
        uint64_t digit = (uint64_t)(*at - '0');
        if (dropped == 0 && kept <= (UINT64_MAX - digit) / 10) {
            kept = (kept * 10) + digit;
        } else {
            out->exact &= digit == 0;
            dropped++;
        }
    }
    out->magnitude = (decimal){kept, clamp_exponent(exponent + dropped)};
    out->real = decimal_to_double(kept, out->magnitude.exponent);
    if (!out->exact && out->real != decimal_to_double(kept + 1, out->magnitude.exponent)) {
        out->real = round_all_digits(first, stop, exponent);
    }
}

static const char *parse_hexadecimal(const char *at, number *out) {
    uint64_t value = 0;
    const char *first = at;
    for (; is_digit(*at) || (unsigned)((*at | ' ') - 'a') < 6; at++) {
        if (value >> 60) {
            return NULL;
        }
        value = (value << 4) | (uint64_t)(is_digit(*at) ? *at - '0' : (*at | ' ') - 'a' + 10);
    }
    *out = (number){.real = (double)value, .magnitude = {value, 0}, .exact = true};
    return at > first ? at : NULL;
}

static const char *parse_word(const char *at, number *out) {
    static const struct {
        const char *word;
        double value;
    } words[] = {
        {"infinity", INFINITY}, {"inf", INFINITY}, {"nan", NAN}, {"true", 1}, {"false", 0}};
    for (int i = 0; i < COUNT_OF(words); i++) {
        size_t length = 0;
        while (words[i].word[length] && (at[length] | ' ') == words[i].word[length]) {
            length++;
        }
        if (!words[i].word[length]) {
            *out = number_load(INGOT_F64, &words[i].value);
            return at + length;
        }
    }
    return NULL;
}

static const char *parse_magnitude(const char *first, const char *end, bool comma, number *out) {
    uint64_t digits = 0;
    int64_t exponent = 0;
    const char *stop = take_digits(first, end, &digits);
    if ((*stop | ' ') == 'x' && stop == first + 1 && *first == '0') {
        return parse_hexadecimal(stop + 1, out);
    }
    const char *mark = *stop == '.' || (comma && *stop == ',') ? stop : NULL;
    if (mark) {
        stop = take_digits(mark + 1, end, &digits);
        exponent = mark + 1 - stop;
    }
    int64_t digit_count = stop - first - (mark != NULL);
    if (digit_count == 0) {
        return parse_word(first, out);
    }

    const char *after = take_exponent(stop, &exponent);
    out->mark = mark;
    out->exact = true;
    if (digit_count > SAFE_DIGITS) {
        take_long_digits(first, stop, exponent, out);
    } else {
        out->magnitude = (decimal){digits, clamp_exponent(exponent)};
        out->real = decimal_to_double(digits, clamp_exponent(exponent));
    }
    out->overflowed = isinf(out->real);
    return after;
}

const char *number_parse_any(const char *at, const char *end, bool comma, number *out) {
    bool negative = false;
    const char *after = parse_magnitude(take_sign(at, &negative), end, comma, out);
    if (after) {
        /* Signs are as good as random, so this avoids a branch. */
        out->real = copysign(out->real, 0.5 - negative);
    }
    return after;
}
