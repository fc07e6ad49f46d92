/* AVX2 in f64: tiles of 12 x 4 in 12 of the 16 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 64
#define VECTOR_BYTES 32
#define TILE_COLUMNS 4
#define TARGET __attribute__((target("avx2,fma,f16c")))
#define KERNEL_TABLE avx2_f64_kernels
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm256_sqrt_pd(value);
}

INLINE vector zip_low(vector a, vector b) {
    return _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x20);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x31);
}

INLINE vector spread(vector value, int64_t lane) {
    return splat(value[lane]);
}

typedef int64_t lane_set __attribute__((vector_size(VECTOR_BYTES)));

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    lane_set lane = {0, 1, 2, 3};
    return (lane >= first) & (lane < end);
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    return _mm256_maskload_pd(from, (__m256i)lanes);
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    _mm256_maskstore_pd(to, (__m256i)lanes, value);
}

#include "hostmath/kernels/table.h"

#endif
