/* AVX-512 in f64: tiles of 24 x 8 in 24 of the 32 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 64
#define KERNEL_TABLE avx512_f64_kernels
#include "hostmath/kernels/avx512.h"

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm512_fmadd_pd(a, b, c);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fma(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm512_sqrt_pd(value);
}

INLINE real square_root_one(real value) {
    return _mm_sqrt_sd(_mm_set_sd(value), _mm_set_sd(value))[0];
}

INLINE vector zip_low(vector a, vector b) {
    return _mm512_unpacklo_pd(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm512_unpackhi_pd(a, b);
}

INLINE vector spread(vector value, int64_t lane) {
    return _mm512_permutexvar_pd(_mm512_set1_epi64(lane), value);
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    return _mm512_maskz_loadu_pd((__mmask8)lanes, from);
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    _mm512_mask_storeu_pd(to, (__mmask8)lanes, value);
}

#include "hostmath/kernels/table.h"

#endif
