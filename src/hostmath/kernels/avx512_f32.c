/* AVX-512 in f32: tiles of 48 x 8 in 24 of the 32 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 32
#define KERNEL_TABLE avx512_f32_kernels
#include "hostmath/kernels/avx512.h"

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fmaf(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm512_sqrt_ps(value);
}

INLINE real square_root_one(real value) {
    return _mm_sqrt_ss(_mm_set_ss(value))[0];
}

INLINE vector zip_low(vector a, vector b) {
    return _mm512_unpacklo_ps(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm512_unpackhi_ps(a, b);
}

INLINE vector spread(vector value, int64_t lane) {
    return _mm512_permutexvar_ps(_mm512_set1_epi32((int)lane), value);
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    return _mm512_maskz_loadu_ps(lanes, from);
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    _mm512_mask_storeu_ps(to, lanes, value);
}

INLINE halves load_half_lanes(const uint16_t *from, lane_set lanes) {
    return (halves)_mm256_maskz_loadu_epi16(lanes, from);
}

INLINE vector widen_f16(halves bits) {
    return _mm512_cvtph_ps((__m256i)bits);
}

INLINE vector widen_bf16(halves bits) {
    return (vector)_mm512_slli_epi32(_mm512_cvtepu16_epi32((__m256i)bits), 16);
}

INLINE halves narrow_f16(vector value) {
    return (halves)_mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
}

#include "hostmath/kernels/table.h"

#endif
