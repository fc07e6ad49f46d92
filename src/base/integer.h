/* Small arithmetic on sizes. */
#ifndef INGOT_BASE_INTEGER_H
#define INGOT_BASE_INTEGER_H

#include <stdint.h>

#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t abs_i64(int64_t value) {
    return value < 0 ? -value : value;
}

/* For value >= 0 and step > 0. */
static inline int64_t divide_up(int64_t value, int64_t step) {
    return (value / step) + (value % step != 0);
}

static inline int64_t round_up(int64_t value, int64_t step) {
    return divide_up(value, step) * step;
}

#endif
