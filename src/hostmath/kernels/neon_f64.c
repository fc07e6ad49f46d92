/* NEON in f64: tiles of 6 x 8 in 24 of the 32 registers. */
#include "hostmath/kernels.h"

#ifdef __aarch64__

#define REAL_BITS 64
#define VECTOR_BYTES 16
#define TILE_COLUMNS 8
#define TARGET
#define KERNEL_TABLE neon_f64_kernels
#include "hostmath/kernels/unmasked.h"

#include <arm_neon.h>

INLINE vector multiply_add(vector a, vector b, vector c) {
    return vfmaq_f64(c, a, b);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fma(a, b, c);
}

INLINE real square_root_one(real value) {
    return vsqrt_f64(vdup_n_f64(value))[0];
}

INLINE vector square_root(vector value) {
    return vsqrtq_f64(value);
}

INLINE vector zip_low(vector a, vector b) {
    return vzip1q_f64(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return vzip2q_f64(a, b);
}

#include "hostmath/kernels/table.h"

#endif
