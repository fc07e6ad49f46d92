/* Runs of decimal digits, which are most of a file of numbers. */
#ifndef INGOT_IO_DIGITS_H
#define INGOT_IO_DIGITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool is_digit(char c) {
    return (unsigned)(c - '0') < 10;
}

/* Eight digits' values, the first in the lowest byte, as a number. */
static inline uint64_t join_digits(uint64_t lanes) {
    lanes = ((lanes * 10) + (lanes >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    lanes = ((lanes * 100) + (lanes >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (uint32_t)((lanes * 10000) + (lanes >> 32));
}

/* Appends the run at `at` to `*value`, modulo 2^64, and returns its end. `*end` is a zero byte. The
 * length of a run is as good as random, so eight bytes are taken at a time with no branch on it. */
static inline const char *take_digits(const char *at, const char *end, uint64_t *value) {
    static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - at >= 8; at += 8) {
        uint64_t lanes = 0;
        memcpy(&lanes, at, sizeof lanes);
        lanes ^= ones * '0';
        uint64_t others = (lanes | (lanes + (ones * (0x80 - 10)))) & (ones * 0x80);
        if (others) {
            unsigned count = (unsigned)__builtin_ctzll(others) / 8;
            *value = (*value * powers[count]) + join_digits(lanes << 8 << (56 - (8 * count)));
            return at + count;
        }
        *value = (*value * 100000000) + join_digits(lanes);
    }
    for (; is_digit(*at); at++) {
        *value = (*value * 10) + (uint64_t)(*at - '0');
    }
    return at;
}

#endif
