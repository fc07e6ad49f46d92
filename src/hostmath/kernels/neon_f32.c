/* NEON in f32: tiles of 12 x 8 in 24 of the 32 registers. */
#include "hostmath/kernels.h"

#ifdef __aarch64__

#define REAL_BITS 32
#define VECTOR_BYTES 16
#define TILE_COLUMNS 8
#define TARGET
#define KERNEL_TABLE neon_f32_kernels
#include "hostmath/kernels/unmasked.h"

#include <arm_neon.h>

INLINE vector multiply_add(vector a, vector b, vector c) {
    return vfmaq_f32(c, a, b);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fmaf(a, b, c);
}

INLINE real square_root_one(real value) {
    return vsqrt_f32(vdup_n_f32(value))[0];
}

INLINE vector square_root(vector value) {
    return vsqrtq_f32(value);
}

INLINE vector zip_low(vector a, vector b) {
    return vzip1q_f32(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return vzip2q_f32(a, b);
}

INLINE vector widen_f16(halves bits) {
    return vcvt_f32_f16((float16x4_t)bits);
}

INLINE vector widen_bf16(halves bits) {
    return (vector)vshll_n_u16(bits, 16);
}

INLINE halves narrow_f16(vector value) {
    return (halves)vcvt_f16_f32(value);
}

#include "hostmath/kernels/table.h"

#endif
