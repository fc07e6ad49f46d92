/* Any processor in f32: the compiler's own 16-byte vectors, in tiles of 12 x 4. */
#include "hostmath/kernels.h"

#define REAL_BITS 32
#define VECTOR_BYTES 16
#define TILE_COLUMNS 4
#define TARGET
#define KERNEL_TABLE portable_f32_kernels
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
    return sqrtf(value);
}

INLINE vector square_root(vector value) {
    return (vector){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

INLINE vector zip_low(vector a, vector b) {
    return (vector){a[0], b[0], a[1], b[1]};
}

INLINE vector zip_high(vector a, vector b) {
    return (vector){a[2], b[2], a[3], b[3]};
}

INLINE vector widen_f16(halves bits) {
    return (vector){ingot_f16_to_float(bits[0]), ingot_f16_to_float(bits[1]),
                    ingot_f16_to_float(bits[2]), ingot_f16_to_float(bits[3])};
}

INLINE vector widen_bf16(halves bits) {
    typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
    return (vector)(__builtin_convertvector(bits, words) << 16);
}

INLINE halves narrow_f16(vector value) {
    return (halves){ingot_f16_from_double(value[0]), ingot_f16_from_double(value[1]),
                    ingot_f16_from_double(value[2]), ingot_f16_from_double(value[3])};
}

#include "hostmath/kernels/table.h"
