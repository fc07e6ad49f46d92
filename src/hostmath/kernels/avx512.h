/* What AVX-512 does alike in both types. */
#ifndef INGOT_HOSTMATH_KERNELS_AVX512_H
#define INGOT_HOSTMATH_KERNELS_AVX512_H

#define VECTOR_BYTES 64
#define TILE_COLUMNS 8
#define HAS_CHEAP_MASKS true
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c")))
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

INLINE vector even_blocks(vector a, vector b) {
    return (vector)_mm512_shuffle_f32x4((__m512)a, (__m512)b, 0x88);
}

INLINE vector odd_blocks(vector a, vector b) {
    return (vector)_mm512_shuffle_f32x4((__m512)a, (__m512)b, 0xDD);
}

INLINE vector load_blocks(const real *const from[BLOCKS]) {
    __m512 value =
        _mm512_castps256_ps512(_mm256_loadu2_m128((const float *)from[1], (const float *)from[0]));
    value = _mm512_insertf32x4(value, _mm_loadu_ps((const float *)from[2]), 2);
    return (vector)_mm512_insertf32x4(value, _mm_loadu_ps((const float *)from[3]), 3);
}

INLINE void store_blocks(real *const to[BLOCKS], vector value) {
    _mm256_storeu2_m128((float *)to[1], (float *)to[0], _mm512_castps512_ps256((__m512)value));
    _mm_storeu_ps((float *)to[2], _mm512_extractf32x4_ps((__m512)value, 2));
    _mm_storeu_ps((float *)to[3], _mm512_extractf32x4_ps((__m512)value, 3));
}

typedef __mmask16 lane_set;

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    return (lane_set)((1U << end) - (1U << first));
}

#endif
