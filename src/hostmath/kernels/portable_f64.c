/* Any processor in f64: the compiler's own 16-byte vectors, in tiles of 6 x 4. */
#include "hostmath/kernels.h"

#define REAL_BITS 64
#define VECTOR_BYTES 16
#define TILE_COLUMNS 4
#define TARGET
#define KERNEL_TABLE portable_f64_kernels
#include "hostmath/kernels/unmasked.h"

#include <math.h>

/* Not fused, since a processor without the instruction would have to emulate it. */
INLINE vector multiply_add(vector a, vector b, vector c) {
    return (a * b) + c;
}

INLINE real multiply_add_one(real a, real b, real c) {
    return (a * b) + c;
}

INLINE real square_root_one(real value) {
    return sqrt(value);
}

INLINE vector square_root(vector value) {
    return (vector){sqrt(value[0]), sqrt(value[1])};
}

INLINE vector zip_low(vector a, vector b) {
    return (vector){a[0], b[0]};
}

INLINE vector zip_high(vector a, vector b) {
    return (vector){a[1], b[1]};
}

#include "hostmath/kernels/table.h"
