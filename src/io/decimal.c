/* Both directions multiply by a 128-bit approximation of a power of ten. The product is good to
 * 2^-112 of its size, which settles the rounding unless it lies that close to a tie; the C library
 * decides those, and results outside the normal range. */
#include "io/decimal.h"

#include "base/integer.h"
#include "base/thread.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

/* significand x 2^exponent, with the top bit set. */
typedef struct wide_float {
    uint128 significand;
    int exponent;
} wide_float;

enum { POWER_RANGE = 348, DROPPED_BITS = 128 - 53, ERROR_BITS = 16 };

static wide_float powers_of_ten[(2 * POWER_RANGE) + 1];

static wide_float normalized(uint128 significand, int exponent) {
    int shift = (int)(~significand >> 127);
    return (wide_float){significand << shift, exponent - shift};
}

/* Each step truncates by less than 2^-124, so an entry is never too large, and too small by less
 * than 2^-115. */
static void compute_powers(void) {
    wide_float up = {(uint128)1 << 127, -127};
    wide_float down = up;
    for (int i = 0; i <= POWER_RANGE; i++) {
        powers_of_ten[POWER_RANGE + i] = up;
        powers_of_ten[POWER_RANGE - i] = down;
        up = normalized(up.significand / 8 * 5, up.exponent + 4);
        down = normalized(down.significand / 5 * 4, down.exponent - 3);
    }
}

/* A lower bound on a nonzero `factor` x 10^exponent, within 2^ERROR_BITS units of it. */
static wide_float scale(uint64_t factor, int exponent) {
    static once computed = ONCE_INIT;
    once_run(&computed, compute_powers);
    wide_float power = powers_of_ten[POWER_RANGE + exponent];
    int shift = __builtin_clzll(factor);
    uint128 widened = factor << shift;
    uint128 high = widened * (uint64_t)(power.significand >> 64);
    uint128 low = widened * (uint64_t)power.significand;
    return normalized(high + (low >> 64), power.exponent + 64 - shift);
}

double decimal_to_double(uint64_t digits, int exponent) {
    if (digits == 0 || exponent == 0) {
        return (double)digits;
    }
    /* Two exact doubles, so the quotient is rounded once. */
    static const double exact_powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                          1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    if (exponent < 0 && -exponent < COUNT_OF(exact_powers) && digits >> 53 == 0) {
        return (double)(int64_t)digits / exact_powers[-exponent];
    }
    if (abs(exponent) <= POWER_RANGE) {
        wide_float product = scale(digits, exponent);
        const uint128 half = (uint128)1 << (DROPPED_BITS - 1);
        uint128 dropped = product.significand & ((2 * half) - 1);
        int biased = product.exponent + 127 + 1023;
        if (biased >= 1 && biased <= 2046 && (half - dropped) >> ERROR_BITS != 0) {
            /* The leading one adds itself to the exponent, and so does a carry. */
            uint64_t bits = ((uint64_t)(biased - 1) << 52) +
                            (uint64_t)(product.significand >> DROPPED_BITS) + (dropped > half);
            double result = 0;
            memcpy(&result, &bits, sizeof result);
            return result;
        }
    }
    char spelled[48];
    snprintf(spelled, sizeof spelled, "%" PRIu64 "e%d", digits, exponent);
    return strtod(spelled, NULL);
}

/* A float must come back whether the reader rounds once or by way of a double. The two differ only
 * where that double is a tie, so its neighbours are tried too. */
static bool reads_back(decimal candidate, double value, bool single) {
    double read = decimal_to_double(candidate.digits, candidate.exponent);
    if (!single) {
        return read == value;
    }
    return (float)(read * (1 - 0x1p-52)) == (float)value &&
           (float)(read * (1 + 0x1p-52)) == (float)value;
}

/* The first 18 digits, truncated. */
static decimal leading_digits(double value) {
    int binary_exponent = 0;
    uint64_t significand = (uint64_t)(frexp(value, &binary_exponent) * 0x1p53);
    int exponent = (int)floor((binary_exponent - 1) * 0.30102999566398120) - 17;
    wide_float scaled = scale(significand, -exponent);
    uint64_t digits = (uint64_t)(scaled.significand >> (53 - binary_exponent - scaled.exponent));
    bool extra = digits >= UINT64_C(1000000000000000000);
    return (decimal){extra ? digits / 10 : digits, exponent + extra};
}

/* Any decimal of up to 6 digits survives a float, and of up to 15 a double, so rounding to that
 * many finds the shorter forms too. 9 and 17 digits always suffice. */
decimal decimal_from_double(double value, bool single) {
    decimal exact = leading_digits(value);
    int dropped = single ? 18 - 6 : 18 - 15;
    const int fewest_dropped = single ? 18 - 9 : 18 - 17;
    uint64_t unit = single ? UINT64_C(1000000000000) : 1000;
    decimal rounded = {0};
    do {
        rounded = (decimal){(exact.digits + (unit / 2)) / unit, exact.exponent + dropped};
        unit /= 10;
    } while (dropped-- > fewest_dropped && !reads_back(rounded, value, single));
    while (rounded.digits % 10 == 0) {
        rounded.digits /= 10;
        rounded.exponent++;
    }
    return rounded;
}
