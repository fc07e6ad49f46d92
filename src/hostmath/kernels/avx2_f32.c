/* AVX2 in f32: tiles of 24 x 4 in 12 of the 16 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 32
#define VECTOR_BYTES 32
#define TILE_COLUMNS 4
#define TARGET __attribute__((target("avx2,fma,f16c")))
#define KERNEL_TABLE avx2_f32_kernels
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm256_sqrt_ps(value);
}

INLINE vector zip_low(vector a, vector b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

INLINE vector spread(vector value, int64_t lane) {
    return _mm256_permutevar8x32_ps(value, _mm256_set1_epi32((int)lane));
}

typedef int32_t lane_set __attribute__((vector_size(VECTOR_BYTES)));

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    lane_set lane = {0, 1, 2, 3, 4, 5, 6, 7};
    return (lane >= (int32_t)first) & (lane < (int32_t)end);
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    return _mm256_maskload_ps(from, (__m256i)lanes);
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    _mm256_maskstore_ps(to, (__m256i)lanes, value);
}

INLINE halves load_half_lanes(const uint16_t *from, lane_set lanes) {
    halves bits = {0};
    for (int lane = 0; lane < LANES; lane++) {
        bits[lane] = lanes[lane] ? from[lane] : 0;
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
