/* Products of bf16 on a processor that multiplies two neighbouring terms in one instruction. */
#ifndef INGOT_HOSTMATH_PAIRS_H
#define INGOT_HOSTMATH_PAIRS_H

#include "hostmath/product.h"

enum { MOST_PAIRED_COLUMNS = 1024 };

/* Whether the processor, the type and the shape allow it, and make it faster. */
bool suits_pairs(const team *crew, const product *whole);

/* sums = A B, where `sums` is f32, with at most MOST_PAIRED_COLUMNS padded columns. It uses the
 * areas of A and B. Returns false, with `sums` undefined, if the values need the f32 kernels. */
bool multiply_in_pairs(const team *crew, view a, view b, view sums);

#endif
