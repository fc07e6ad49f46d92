/* What AVX2 does alike in both types, by treating a vector as eight words. */
#ifndef INGOT_HOSTMATH_KERNELS_AVX2_H
#define INGOT_HOSTMATH_KERNELS_AVX2_H

#define VECTOR_BYTES 32
#define TILE_COLUMNS 4
#define TARGET __attribute__((target("avx2,fma,f16c")))
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

#define WORDS_PER_LANE (8 / LANES)

typedef int32_t eight_words __attribute__((vector_size(VECTOR_BYTES)));
#define WORD_NUMBERS ((eight_words){0, 1, 2, 3, 4, 5, 6, 7})

INLINE vector even_blocks(vector a, vector b) {
    return (vector)_mm256_insertf128_ps((__m256)a, _mm256_castps256_ps128((__m256)b), 1);
}

INLINE vector odd_blocks(vector a, vector b) {
    return (vector)_mm256_permute2f128_ps((__m256)a, (__m256)b, 0x31);
}

INLINE vector load_blocks(const real *const from[BLOCKS]) {
    return (vector)_mm256_loadu2_m128((const float *)from[1], (const float *)from[0]);
}

INLINE void store_blocks(real *const to[BLOCKS], vector value) {
    _mm256_storeu2_m128((float *)to[1], (float *)to[0], (__m256)value);
}

INLINE vector spread(vector value, int64_t lane) {
    eight_words from =
        (WORD_NUMBERS & (int32_t)(WORDS_PER_LANE - 1)) + (int32_t)(lane * WORDS_PER_LANE);
    return (vector)_mm256_permutevar8x32_ps((__m256)value, (__m256i)from);
}

typedef struct lane_set {
    __m256i mask;
    range lanes;
} lane_set;

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    static const int32_t ramp[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    __m256i before = _mm256_loadu_si256((const __m256i *)(ramp + 8 - (first * WORDS_PER_LANE)));
    __m256i within = _mm256_loadu_si256((const __m256i *)(ramp + 8 - (end * WORDS_PER_LANE)));
    return (lane_set){within & ~before, {first, end}};
}

INLINE vector load_lanes(const real *from, lane_set set) {
    return (vector)_mm256_maskload_ps((const float *)from, set.mask);
}

/* In pieces, since AMD's masked store takes a dozen cycles and cannot forward to a load. */
INLINE void store_lanes(real *to, lane_set set, vector value) {
    int64_t words = (set.lanes.end - set.lanes.first) * WORDS_PER_LANE;
    if (words == 8) {
        store(to, value);
        return;
    }
    __m256 moved = (__m256)value;
    if (set.lanes.first != 0) {
        moved = _mm256_permutevar8x32_ps(
            moved, (__m256i)(WORD_NUMBERS + (int32_t)(set.lanes.first * WORDS_PER_LANE)));
    }
    float *next = (float *)(to + set.lanes.first);
    __m128 rest = _mm256_castps256_ps128(moved);
    if (words & 4) {
        _mm_storeu_ps(next, rest);
        rest = _mm256_extractf128_ps(moved, 1);
        next += 4;
    }
    if (words & 2) {
        _mm_storeu_si64(next, (__m128i)rest);
        rest = _mm_movehl_ps(rest, rest);
        next += 2;
    }
    if (words & 1) {
        _mm_store_ss(next, rest);
    }
}

#endif
