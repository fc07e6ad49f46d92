/* AVX-512 in f64: tiles of 24 x 8 in 24 of the 32 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 64
#define VECTOR_BYTES 64
#define TILE_COLUMNS 8
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,f16c")))
#define KERNEL_TABLE avx512_f64_kernels
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm512_sqrt_pd(value);
}

INLINE vector zip_low(vector a, vector b) {
    return _mm512_permutex2var_pd(a, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), b);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm512_permutex2var_pd(a, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), b);
}

INLINE vector spread(vector value, int64_t lane) {
    return _mm512_permutexvar_pd(_mm512_set1_epi64(lane), value);
}

typedef __mmask8 lane_set;

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    return (lane_set)((1U << end) - (1U << first));
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    return _mm512_maskz_loadu_pd(lanes, from);
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    _mm512_mask_storeu_pd(to, lanes, value);
}

#include "hostmath/kernels/table.h"

#endif
