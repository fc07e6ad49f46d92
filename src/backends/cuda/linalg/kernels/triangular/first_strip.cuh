/* The products of a factor's first strip, which often make up nearly all of an element of A: in a
 * covariance matrix, say, or any other with a few large eigenvalues.
 *
 * Each term is rounded to the size of the running sum. A sum from zero grows to the size of such an
 * element, and a sum from the element shrinks to what is left of it. Where the products are small,
 * it is the other way round. So this strip is summed twice: once to learn which elements it
 * cancels, and again from the better start for each. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_FIRST_STRIP_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_FIRST_STRIP_CUH

#include "backends/cuda/linalg/kernels/triangular/sums.cuh"

/* For a target whose diagonal, if it has one, is in its place. */
constexpr int NOTHING_ASIDE = TILE_ORDER;

/* Subtracts A B^T, over the first `depth` columns, from the strip of `target` that starts at
 * `column`. If the tile has set its diagonal aside at the end of each row, `first_row` is the
 * target's in the tile. */
template <class T, int Blocks>
INLINE void subtract_first_strips(const Rows<T> (&a)[Blocks], Rows<T> b, int depth,
                                  const Rows<T> (&target)[Blocks], int column,
                                  int first_row = NOTHING_ASIDE) {
    const auto is_aside = [&](int block, Place at) {
        return first_row != NOTHING_ASIDE &&
               first_row + (block * STRIP) + at.row == column + at.column;
    };
    Sums<T, Blocks> sums;
    T elements[8 * Blocks];
    int index = 0;
    sums.for_each_sum([&](int block, Place at, T &) {
        const T *row = target[block][at.row];
        elements[index++] = is_aside(block, at) ? row[TILE_ORDER] : row[column + at.column];
    });
#pragma unroll 1
    for (int first = -STRIP; first < depth; first += STRIP) {
        sums.add_strip(a, b, max(first, 0));
        if (first < 0) {
            asm volatile("" ::: "memory"); /* Loading the strip again is cheaper than keeping it. */
            index = 0;
            sums.for_each_sum([&](int, Place, T &sum) {
                T &element = elements[index++];
                sum = 2 * fabs(element - sum) < fabs(element) ? -element : 0;
                element += sum;
            });
        }
    }
    index = 0;
    sums.for_each_sum([&](int block, Place at, T &sum) {
        const T element = elements[index++];
        if (is_aside(block, at)) {
            target[block][at.row][TILE_ORDER] = element;
        }
        target[block][at.row][column + at.column] = (is_aside(block, at) ? 0 : element) - sum;
    });
}

#endif
