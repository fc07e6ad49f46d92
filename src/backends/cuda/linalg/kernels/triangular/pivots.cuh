/* Factoring and substituting in a few columns, with a row in each lane's registers.
 *
 * Nothing is inverted but single diagonal elements, so the error is that of substitution. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PIVOTS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PIVOTS_CUH

#include "backends/cuda/linalg/kernels/triangular/view.cuh"

template <class T> INLINE T not_a_number() {
    return static_cast<T>(__int_as_float(0x7fc00000));
}

/* Whether multiplying by 1 / value is as good as dividing by it. */
template <class T> INLINE bool has_reciprocal(T value) {
    constexpr T SMALLEST_NORMAL = sizeof(T) == sizeof(float) ? 0x1p-126 : 0x1p-1022;
    return fabs(value) >= SMALLEST_NORMAL && fabs(value) <= 1 / SMALLEST_NORMAL;
}

template <class T> struct Root {
    T value;
    T reciprocal;
};

/* Both all but correctly rounded if the pivot is positive, normal and finite, and NaN if not. It
 * has no branch, so the compiler can fill its latency with the updates of the column before. */
template <class T> INLINE Root<T> root_of(T pivot) {
    T reciprocal = estimate_inverse_root(pivot);
    T root = pivot * reciprocal;
    if constexpr (sizeof(T) == sizeof(double)) {
        const T error = fma(-root, reciprocal * T(0.5), T(0.5));
        root = fma(root, error, root);
        reciprocal = fma(reciprocal, error, reciprocal);
    }
    root = fma(fma(-root, root, pivot), reciprocal * T(0.5), root);
    return {root, fma(fma(-root, reciprocal, T(1)), reciprocal, reciprocal)};
}

/* A pivot is a diagonal element less the squares of the factor's row. They are summed apart,
 * since the element is often far larger and would round each term. */
template <class T> struct Diagonal {
    T element;
    T squares = 0;

    /* Where a strip's first square is most of the element, it is that which would round the rest.
     */
    INLINE void add_square(T value, bool is_first) {
        squares = fma(value, value, squares);
        if (is_first && 2 * squares > element) {
            element -= squares;
            squares = 0;
        }
    }
};

/* The time is that of the chain from pivot to pivot. To keep shuffles out of it, every lane forms
 * the next pivot from three values that travel while the root is being taken. The rest of a
 * column goes through shared memory, for a block's first four warps. */
template <int Lanes, class T, int Columns>
INLINE T factor_quickly(T (&row)[Columns], Diagonal<T> diagonal) {
    __shared__ __align__(16) T columns[4][2][WARP_LANES];
    const int lane = lane_index() % Lanes;
    T pivot = __shfl_sync(ALL_LANES, diagonal.element - diagonal.squares, 0, Lanes);
    T own_root = 1;
#pragma unroll
    for (int column = 0; column < Columns; column++) {
        const Root<T> root = root_of(pivot);
        const T solved = row[column] * root.reciprocal;
        if (column + 1 < Columns) {
            const T below = __shfl_sync(ALL_LANES, row[column], column + 1, Lanes);
            const T element = __shfl_sync(ALL_LANES, diagonal.element, column + 1, Lanes);
            const T squares = __shfl_sync(ALL_LANES, diagonal.squares, column + 1, Lanes);
            const T multiplier = below * root.reciprocal;
            pivot = element - fma(multiplier, multiplier, squares);
            row[column + 1] = fma(-solved, multiplier, row[column + 1]);
            diagonal.add_square(solved, column == 0);
        }
        if (column + 2 < Columns) {
            T *const shared = &columns[warp_index()][column % 2][lane_index() - lane];
            shared[lane] = solved;
            __syncwarp();
#pragma unroll
            for (int first = 0; first < Columns; first += PACKET<T>) {
                const Packet<T> others = packet_at(&shared[first]);
#pragma unroll
                for (int later = max(first, column + 2); later < first + PACKET<T>; later++) {
                    row[later] = fma(-solved, others.at[later - first], row[later]);
                }
            }
        }
        own_root = lane == column ? root.value : own_root;
        row[column] = lane == column ? root.reciprocal : solved;
    }
    return own_root;
}

/* The same for any pivot. The row rotates, so that a short loop can keep it in registers. */
template <int Lanes, class T, int Columns>
INLINE T factor_carefully(T (&row)[Columns], Diagonal<T> diagonal) {
    const int lane = lane_index() % Lanes;
    T own_root = 1;
#pragma unroll 1
    for (int column = 0; column < Columns; column++) {
        const T pivot = __shfl_sync(ALL_LANES, diagonal.element - diagonal.squares, column, Lanes);
        const T root = pivot > 0 ? sqrt(pivot) : not_a_number<T>();
        const T reciprocal = 1 / root;
        const T solved = row[0] * reciprocal;
        diagonal.add_square(solved, column == 0);
#pragma unroll
        for (int ahead = 1; ahead < Columns; ahead++) {
            const T other = __shfl_sync(ALL_LANES, solved, column + ahead, Lanes);
            row[ahead - 1] =
                column + ahead < Columns ? fma(-solved, other, row[ahead]) : row[ahead];
        }
        own_root = lane == column ? root : own_root;
        row[Columns - 1] = lane == column ? reciprocal : solved;
    }
    return own_root;
}

/* Factors `Columns` columns, in each group of `Lanes` lanes. In lane i, `load(row)` fills in row i
 * and, if i < Columns, returns its Diagonal. The row becomes the factor's, but with the
 * reciprocal on the diagonal, whose true element is the result. Right of the diagonal, what comes
 * in is ignored and what goes out means nothing.
 *
 * A pivot that is not positive makes its own diagonal element NaN, and every later one. */
template <int Lanes, class T, int Columns, class Load>
INLINE T factor_rows(T (&row)[Columns], Load load) {
    const T root = factor_quickly<Lanes>(row, load(row));
    if (__any_sync(ALL_LANES, isnan(root))) {
        asm volatile("" ::: "memory"); /* Loading again is cheaper than keeping a copy. */
        return factor_carefully<Lanes>(row, load(row));
    }
    return root;
}

/* Solves row L^T = row, for a triangle that has reciprocals on its diagonal. `update(k, x)` hears
 * of each element as soon as it is known. */
template <class T, int Columns, class Update>
INLINE void substitute(T (&row)[Columns], Rows<T> triangle, Update update) {
#pragma unroll
    for (int first = 0; first < Columns; first += PACKET<T>) {
#pragma unroll
        for (int column = first; column < Columns; column++) {
            const Packet<T> packet = packet_at(&triangle[column][first]);
#pragma unroll
            for (int k = first; k < first + PACKET<T>; k++) {
                if (k < column) {
                    row[column] = fma(-row[k], packet.at[k - first], row[column]);
                } else if (k == column) {
                    row[k] *= packet.at[k - first];
                    update(k, row[k]);
                }
            }
        }
    }
}

/* Solves a strip of a row in shared memory, and leaves a copy in `values`. */
template <class T> INLINE void substitute_strip(T (&values)[STRIP], T *row, Rows<T> triangle) {
    load_row(values, row);
    substitute(values, triangle, [](int, T) {});
    store_row(row, values);
}

/* Makes the diagonal of a tile's triangle what substitute() expects, with ones from `order` on, and
 * returns true. If an element has no reciprocal it inverts none. A barrier must come before it, and
 * one after. */
template <class T> INLINE bool invert_diagonal(Rows<T> triangle, int order) {
    const int index = thread_index();
    const T element = index < order ? triangle[index][index] : T(1);
    const bool inverted = uniform(__syncthreads_and(has_reciprocal(element))) != 0;
    if (index < TILE_ORDER) {
        triangle[index][index] = inverted ? 1 / element : element;
    }
    return inverted;
}

#endif
