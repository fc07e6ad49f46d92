/* Between decimal and binary floating point: exact, fast, and the same in every locale. */
#ifndef INGOT_IO_DECIMAL_H
#define INGOT_IO_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* digits x 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* The nearest double, ties to even. The parts come one by one: a struct that has just been filled
 * in is slow to pass, as the processor cannot forward its exponent's store to a wider load. */
double decimal_to_double(uint64_t digits, int exponent);

/* A short decimal, without trailing zeros, that reads back as a positive finite `value`: as a
 * float if `single`, and otherwise as a double. */
decimal decimal_from_double(double value, bool single);

#endif
