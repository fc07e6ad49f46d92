/* The scalar arithmetic on the diagonal, and the Cholesky factor of rows that a warp holds. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PIVOTS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PIVOTS_CUH

#include "backends/cuda/linalg/kernels/triangular/instructions.cuh"

template <class T> struct Limits;

template <> struct Limits<float> {
    static constexpr float SMALLEST_NORMAL = 0x1p-126F;
    static constexpr float LARGEST = 0x1.fffffep127F;
};

template <> struct Limits<double> {
    static constexpr double SMALLEST_NORMAL = 0x1p-1022;
    static constexpr double LARGEST = 0x1.fffffffffffffp1023;
};

template <class T> INLINE T not_a_number() {
    return static_cast<T>(__int_as_float(0x7fc00000));
}

/* Whether multiplying by 1 / value is as good as dividing by it. */
template <class T> INLINE bool has_reciprocal(T value) {
    return fabs(value) >= Limits<T>::SMALLEST_NORMAL &&
           fabs(value) <= 1 / Limits<T>::SMALLEST_NORMAL;
}

/* 1 / sqrt(pivot), all but correctly rounded; NaN unless the pivot is positive. It has no branch,
 * so that the compiler can fill its latency with the updates of the column before. */
template <class T> INLINE T inverse_root(T pivot) {
    const bool subnormal = pivot < Limits<T>::SMALLEST_NORMAL;
    const T rescued = estimate_inverse_root(pivot * T(0x1p64)) * T(0x1p32);
    const T estimate = subnormal ? rescued : estimate_inverse_root(pivot);
    const T root = pivot * estimate;
    const T error = fma(-fma(pivot, estimate, -root), estimate, fma(-root, estimate, T(1)));
    const T refined = sizeof(T) == sizeof(float)
                          ? fma(estimate * T(0.5), error, estimate)
                          : fma(estimate * error, fma(error, T(0.375), T(0.5)), estimate);
    return pivot > Limits<T>::LARGEST ? T(0) : refined;
}

/* Factors `Columns` columns, in each group of `Lanes` lanes. Lane i brings row i and, if
 * i < Columns, its diagonal element. It gets back the factor's row left of the diagonal, and the
 * factor's diagonal element as the result. What a row holds from its diagonal on is ignored.
 *
 * A pivot that is not positive makes its own diagonal element NaN, and every later one.
 *
 * The time is that of the chain from pivot to pivot. To keep shuffles out of it, every lane forms
 * the next pivot from two values that travel while the inverse root is being taken. */
template <int Lanes, class T, int Columns> INLINE T factor_rows(T (&row)[Columns], T diagonal) {
    const int lane = lane_index() % Lanes;
    T pivot = __shfl_sync(ALL_LANES, diagonal, 0, Lanes);
    T own_pivot = 1;
    /* Summed apart from the diagonal, which is often far larger and would round each term. */
    T squares = 0;
#pragma unroll
    for (int column = 0; column + 1 < Columns; column++) {
        const T below = __shfl_sync(ALL_LANES, row[column], column + 1, Lanes);
        const T next = __shfl_sync(ALL_LANES, diagonal - squares, column + 1, Lanes);
        const T scale = inverse_root(pivot);
        const T multiplier = below * scale;
        own_pivot = lane == column ? pivot : own_pivot;
        pivot = fma(-multiplier, multiplier, next);
        row[column] *= scale;
        squares = fma(row[column], row[column], squares);
        row[column + 1] = fma(-row[column], multiplier, row[column + 1]);
#pragma unroll
        for (int later = column + 2; later < Columns; later++) {
            const T other = __shfl_sync(ALL_LANES, row[column], later, Lanes);
            row[later] = fma(-row[column], other, row[later]);
        }
    }
    row[Columns - 1] *= inverse_root(pivot);
    own_pivot = lane == Columns - 1 ? pivot : own_pivot;
    return own_pivot > 0 ? sqrt(own_pivot) : not_a_number<T>();
}

#endif
