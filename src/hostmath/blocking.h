#ifndef INGOT_HOSTMATH_BLOCKING_H
#define INGOT_HOSTMATH_BLOCKING_H

#include "hostmath/product.h"

/* The largest block of a product that one call of the kernel gets, and what goes unpacked. */
typedef struct blocking {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    bool a_in_place;
    bool b_in_place;
} blocking;

blocking choose_blocking(const team *crew, const product *whole);

#endif
