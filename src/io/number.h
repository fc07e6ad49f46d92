/* One value on its way between text and memory, or between two types. */
#ifndef INGOT_IO_NUMBER_H
#define INGOT_IO_NUMBER_H

#include "io/decimal.h"
#include "io/digits.h"

#include <ingot/status.h>

#include <math.h>

enum { NUMBER_TEXT_CAPACITY = 32 };

typedef struct number {
    double real; /* the nearest double, whose sign is the number's */
    /* The magnitude itself, if `exact`. Every integer of 64 bits is. */
    decimal magnitude;
    bool exact;
    bool overflowed;  /* finite, although `real` is not */
    const char *mark; /* the decimal point or comma in its text, or NULL */
} number;

/* Reads the number that starts at `at`, and returns where it stops, or NULL if there is none.
 * `*end` is a zero byte. It takes decimals with E or D exponents, integers after 0x, and inf,
 * infinity, nan, true and false in any case. A decimal comma is taken if `comma` allows. */
const char *number_parse_any(const char *at, const char *end, bool comma, number *out);

/* The same. A short integer is so few bytes that a call would take most of its time. */
static inline const char *number_parse(const char *at, const char *end, bool comma, number *out) {
    const bool negative = *at == '-';
    uint64_t digits = 0;
    const char *stop = take_digits(at + negative, end, &digits);
    const bool ends = ((unsigned char)*stop < ',') | (*stop == ';') | ((*stop == ',') & !comma);
    if (!ends || stop == at + negative || stop - at > 18) {
        return number_parse_any(at, end, comma, out);
    }
    *out = (number){.real = copysign((double)(int64_t)digits, 0.5 - negative),
                    .magnitude = {digits, 0},
                    .exact = true};
    return stop;
}

/* Neither pointer need be aligned. */
number number_load(ingot_type type, const void *source);

/* Floats are rounded. A finite value that would become infinite is refused, and so is one that an
 * integer type cannot hold exactly. */
ingot_status number_store(const number *value, ingot_type type, void *destination);

/* Integers of 64 bits add exactly. */
number number_sum(const number *a, const number *b);

/* Writes a scalar with enough digits to read back exactly, and returns the length. A zero byte
 * follows it. */
int number_format(ingot_type type, const void *source, char buffer[NUMBER_TEXT_CAPACITY]);

#endif
