/* AVX2 in f64: tiles of 12 x 4 in 12 of the 16 registers. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 64
#define KERNEL_TABLE avx2_f64_kernels
#include "hostmath/kernels/avx2.h"

INLINE vector multiply_add(vector a, vector b, vector c) {
    return _mm256_fmadd_pd(a, b, c);
}

INLINE real multiply_add_one(real a, real b, real c) {
    return __builtin_fma(a, b, c);
}

INLINE vector square_root(vector value) {
    return _mm256_sqrt_pd(value);
}

INLINE real square_root_one(real value) {
    return _mm_sqrt_sd(_mm_set_sd(value), _mm_set_sd(value))[0];
}

INLINE vector zip_low(vector a, vector b) {
    return _mm256_unpacklo_pd(a, b);
}

INLINE vector zip_high(vector a, vector b) {
    return _mm256_unpackhi_pd(a, b);
}

#include "hostmath/kernels/table.h"

#endif
