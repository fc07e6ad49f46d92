/* AVX2 in f32: tiles of 24 x 4 in 12 of the 16 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 32
#define KERNEL_TABLE avx2_f32_kernels
#include "hostmath/kernels/avx2.h"

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fmaf(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm256_sqrt_ps(value);
}

INLINE real square_root_one(real value) {
    return _mm_sqrt_ss(_mm_set_ss(value))[0];
}

INLINE vector zip_low(vector a, vector b) {
    return _mm256_unpacklo_ps(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm256_unpackhi_ps(a, b);
}

INLINE halves load_half_lanes(const uint16_t *from, lane_set set) {
    halves bits = {0};
    for (int64_t lane = set.lanes.first; lane < set.lanes.end; lane++) {
        bits[lane] = from[lane];
    }
    return bits;
}

INLINE vector widen_f16(halves bits) {
    return _mm256_cvtph_ps((__m128i)bits);
}

INLINE vector widen_bf16(halves bits) {
    return (vector)_mm256_slli_epi32(_mm256_cvtepu16_epi32((__m128i)bits), 16);
}

INLINE halves narrow_f16(vector value) {
    return (halves)_mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
}

#include "hostmath/kernels/table.h"

#endif
