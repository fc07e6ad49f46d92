/* SIMD-group matrices. Each lane holds two neighbours of one row. */
#pragma once

#include <ingot/execution/simdgroup.h>

namespace __ingot {

/* Two 16-bit elements stay together in one register. */
template <class T> using element_pair = metal::conditional_t<sizeof(T) == 2, uint, float2>;

template <class T> __INGOT_INLINE float2 widened(element_pair<T> pair) {
    return float2(bit_cast<metal::vec<T, 2>>(pair));
}

template <class T> __INGOT_INLINE element_pair<T> narrowed(float2 values) {
    return bit_cast<element_pair<T>>(metal::vec<T, 2>(values));
}

} // namespace __ingot

#ifdef __NVPTX__
#include <ingot/execution/nvidia/matrix.h>
#else
#include <ingot/execution/cpu/matrix.h>
#endif

namespace metal {

template <class T, int Columns, int Rows = Columns> struct simdgroup_matrix {
    static_assert(__ingot::is_real<T> && !__ingot::is_vector<T> && Columns == 8 && Rows == 8,
                  "a simdgroup_matrix is 8 x 8, of half, bfloat or float");
    typedef vec<T, 2> storage_type;

    __ingot::element_pair<T> __pair;

    simdgroup_matrix() = default;

    /* A diagonal matrix. */
    template <class Scalar, enable_if_t<__ingot::count<Scalar> == 1, int> = 0>
    __INGOT_INLINE explicit simdgroup_matrix(Scalar value) {
        uint place = __ingot::own_row() - __ingot::own_column();
        __pair =
            __ingot::narrowed<T>({place == 0 ? float(value) : 0, place == 1 ? float(value) : 0});
    }

    __INGOT_INLINE storage_type &thread_elements() {
        __ingot_expose_matrix_layout();
        return reinterpret_cast<storage_type &>(__pair);
    }

    __INGOT_INLINE const storage_type &thread_elements() const {
        return const_cast<simdgroup_matrix *>(this)->thread_elements();
    }
};

typedef simdgroup_matrix<half, 8> simdgroup_half8x8;
typedef simdgroup_matrix<bfloat, 8> simdgroup_bfloat8x8;
typedef simdgroup_matrix<float, 8> simdgroup_float8x8;

template <class T, int Columns, int Rows = Columns, class Scalar>
__INGOT_INLINE simdgroup_matrix<T, Columns, Rows> make_filled_simdgroup_matrix(Scalar value) {
    simdgroup_matrix<T, Columns, Rows> filled;
    filled.__pair = __ingot::narrowed<T>(float(value));
    return filled;
}

/* The origin is the column and the row in memory, whether or not the matrix is transposed. */
template <class T>
__INGOT_INLINE void simdgroup_load(simdgroup_matrix<T, 8> &matrix, const T *source,
                                   ulong elements_per_row = 8, ulong2 origin = 0,
                                   bool transpose = false) {
    matrix.__pair = __ingot::load_matrix(source + origin.y * elements_per_row + origin.x,
                                         elements_per_row, transpose);
}

template <class T>
__INGOT_INLINE void simdgroup_store(simdgroup_matrix<T, 8> matrix, T *destination,
                                    ulong elements_per_row = 8, ulong2 origin = 0,
                                    bool transpose = false) {
    __ingot::store_matrix(matrix.__pair, destination + origin.y * elements_per_row + origin.x,
                          elements_per_row, transpose);
}

template <class D, class A, class B, class C>
__INGOT_INLINE void
simdgroup_multiply_accumulate(simdgroup_matrix<D, 8> &d, simdgroup_matrix<A, 8> a,
                              simdgroup_matrix<B, 8> b, simdgroup_matrix<C, 8> c) {
    d.__pair = __ingot::multiply_matrices<D, A, B, C>(a.__pair, b.__pair, c.__pair);
}

template <class D, class A, class B>
__INGOT_INLINE void simdgroup_multiply(simdgroup_matrix<D, 8> &d, simdgroup_matrix<A, 8> a,
                                       simdgroup_matrix<B, 8> b) {
    simdgroup_multiply_accumulate(d, a, b, simdgroup_matrix<D, 8>{});
}

template <class T>
__INGOT_INLINE simdgroup_matrix<T, 8> operator*(simdgroup_matrix<T, 8> a,
                                                simdgroup_matrix<T, 8> b) {
    simdgroup_multiply(a, a, b);
    return a;
}

} // namespace metal
