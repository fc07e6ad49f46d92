/* 8 x 8 matrices on the CPU, in Apple's layout. Each operation is one collective, made of vector
 * shuffles with constant indices. */
#pragma once

#include <ingot/execution/cpu/lanes.h>

namespace __ingot {

__INGOT_INLINE constexpr uint row_of(uint lane) {
    return (lane & 16) >> 2 | (lane & 6) >> 1;
}

/* The first of the lane's two. */
__INGOT_INLINE constexpr uint column_of(uint lane) {
    return (lane & 8) >> 1 | (lane & 1) << 1;
}

constexpr uint lane_holding(uint row, uint column) {
    return (row & 4) << 2 | (row & 3) << 1 | (column & 4) << 1 | (column & 2) >> 1;
}

__INGOT_INLINE uint own_row() {
    return row_of(own_lane());
}

__INGOT_INLINE uint own_column() {
    return column_of(own_lane());
}

/* How the 64 elements lie in an exchange: a lane's two share a word, or else have a row each. */
template <class Bits, bool Transpose, class = indices<64>> struct matrix_moves;

template <class Bits, bool Transpose, int... I>
struct matrix_moves<Bits, Transpose, sequence<int, I...>> {
    typedef Bits elements __attribute__((ext_vector_type(64)));
    static constexpr ulong row_bytes = 8 * sizeof(Bits);

    static constexpr uint place_in_memory(uint place) {
        uint lane = sizeof(Bits) == 2 ? place / 2 : place % simd_width;
        uint column = column_of(lane) + (sizeof(Bits) == 2 ? place % 2 : place / simd_width);
        return Transpose ? 8 * column + row_of(lane) : 8 * row_of(lane) + column;
    }

    static constexpr uint place_in_exchange(uint place) {
        uint column = Transpose ? place / 8 : place % 8;
        uint lane = lane_holding(Transpose ? place % 8 : place / 8, column);
        return sizeof(Bits) == 2 ? 2 * lane + column % 2 : lane + column % 2 * simd_width;
    }

    static void load(exchange &shared, uint) {
        elements all;
        for (int row = 0; row < 8; row++) {
            __builtin_memcpy((char *)&all + row * row_bytes, shared.matrix + row * shared.row_bytes,
                             row_bytes);
        }
        all = __builtin_shufflevector(all, all, place_in_memory(I)...);
        __builtin_memcpy(shared.results, &all, sizeof all);
    }

    static void store(exchange &shared, uint) {
        elements all;
        __builtin_memcpy(&all, shared.operands, sizeof all);
        all = __builtin_shufflevector(all, all, place_in_exchange(I)...);
        char *matrix = shared.matrix;
        ulong stride = shared.row_bytes;
        for (int row = 0; row < 8; row++) {
            __builtin_memcpy(matrix + row * stride, (char *)&all + row * row_bytes, row_bytes);
        }
    }
};

template <class T, bool Transpose>
using moves_of = matrix_moves<metal::conditional_t<sizeof(T) == 2, ushort, uint>, Transpose>;

template <class T> __INGOT_INLINE void name_matrix(const T *matrix, ulong stride) {
    own_exchange().matrix = (char *)matrix;
    own_exchange().row_bytes = stride * sizeof(T);
}

template <class T>
__INGOT_INLINE element_pair<T> load_matrix(const T *source, ulong stride, bool transpose) {
#ifdef __INGOT_CHECKED__
    return check::load_pair<element_pair<T>>(source, stride, transpose, own_row(), own_column());
#endif
    name_matrix(source, stride);
    if (transpose) {
        __ingot_stop(stop_exchange, moves_of<T, true>::load);
    } else {
        __ingot_stop(stop_exchange, moves_of<T, false>::load);
    }
    return take<element_pair<T>>(own_exchange().results, own_lane());
}

template <class T>
__INGOT_INLINE void store_matrix(element_pair<T> pair, T *destination, ulong stride,
                                 bool transpose) {
#ifdef __INGOT_CHECKED__
    return check::store_pair(pair, destination, stride, transpose, own_row(), own_column());
#endif
    name_matrix(destination, stride);
    post(own_exchange().operands, own_lane(), pair);
    if (transpose) {
        __ingot_stop(stop_exchange, moves_of<T, true>::store);
    } else {
        __ingot_stop(stop_exchange, moves_of<T, false>::store);
    }
}

/* The operands are two rows each of A, B and C. */
template <class = indices<simd_width>> struct matrix_product;

template <int... Lane> struct matrix_product<sequence<int, Lane...>> {
    typedef float floats __attribute__((ext_vector_type(simd_width)));

    template <int K> static __INGOT_INLINE void add_term(const floats *operands, floats *sums) {
#pragma clang fp reassociate(off)
        floats a = operands[K % 2];
        a = __builtin_shufflevector(a, a, lane_holding(row_of(Lane), K)...);
        for (int i = 0; i < 2; i++) {
            floats b = operands[2 + i];
            sums[i] += a * __builtin_shufflevector(b, b, lane_holding(K, column_of(Lane))...);
        }
        if constexpr (K < 7) {
            add_term<K + 1>(operands, sums);
        }
    }

    static void multiply(exchange &shared, uint) {
        const floats *operands = (const floats *)shared.operands;
        floats sums[2] = {operands[4], operands[5]};
        add_term<0>(operands, sums);
        __builtin_memcpy(shared.results, sums, sizeof sums);
    }
};

template <class D, class A, class B, class C>
__INGOT_INLINE element_pair<D> multiply_matrices(element_pair<A> a, element_pair<B> b,
                                                 element_pair<C> c) {
    struct {
        float2 a, b, c;
    } operands = {widened<A>(a), widened<B>(b), widened<C>(c)};
    return narrowed<D>(collect<float2>(matrix_product<>::multiply, operands, own_lane()));
}

} // namespace __ingot
