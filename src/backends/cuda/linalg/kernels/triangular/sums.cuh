/* A block's 64 x 64 sums of products, in registers: fused multiply-adds in f32, tensor cores in
 * f64. In both, a thread holds four elements of each strip. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SUMS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SUMS_CUH

#include "backends/cuda/linalg/kernels/triangular/tile.cuh"

/* Where in its strip one of a thread's four elements lies. */
template <class T> INLINE Place place_of_sum(int element);

/* Neighbouring lanes share a row or a column, which halves the cost of their 16-byte loads. */
template <> INLINE Place place_of_sum<float>(int element) {
    const int lane = lane_index();
    const int warp = warp_index();
    return {((lane / 2) % 8) + (8 * (warp % 2)) + (STRIP * element),
            (lane % 2) + (2 * (lane / 16)) + (4 * (warp / 2))};
}

template <> INLINE Place place_of_sum<double>(int element) {
    const int lane = lane_index();
    const int warp = warp_index();
    return {(lane / 4) + (8 * (element / 2)) + (STRIP * (warp % 4)),
            (2 * (lane % 4)) + (element % 2) + (8 * (warp / 4))};
}

/* The first `Strips` strips of sums += A B^T, over the four columns of A and B from `column`. */
template <int Strips, int Pitch>
INLINE void add_four_products(float (&sums)[TILE_STRIPS][4], const float (*a)[Pitch],
                              const float (*b)[Pitch], int column) {
    Quad<float> left[4];
#pragma unroll
    for (int element = 0; element < 4; element++) {
        left[element] = load_quad(a[place_of_sum<float>(element).row][column]);
    }
#pragma unroll
    for (int strip = 0; strip < Strips; strip++) {
        const Quad<float> right =
            load_quad(b[place_of_sum<float>(0).column + (strip * STRIP)][column]);
#pragma unroll
        for (int k = 0; k < 4; k++) {
#pragma unroll
            for (int element = 0; element < 4; element++) {
                sums[strip][element] = fma(left[element].at[k], right.at[k], sums[strip][element]);
            }
        }
    }
}

template <int Strips, int Pitch>
INLINE void add_four_products(double (&sums)[TILE_STRIPS][4], const double (*a)[Pitch],
                              const double (*b)[Pitch], int column) {
    const int k = column + (lane_index() % 4);
    const double top = a[place_of_sum<double>(0).row][k];
    const double bottom = a[place_of_sum<double>(2).row][k];
    const int b_row = (lane_index() / 4) + (8 * (warp_index() / 4));
#pragma unroll
    for (int strip = 0; strip < Strips; strip++) {
        multiply_fragments(sums[strip], top, bottom, b[b_row + (strip * STRIP)][k]);
    }
}

template <class T> struct Sums {
    T strips[TILE_STRIPS][4] = {};

    template <int Strips, int Depth, int Pitch>
    INLINE void add_products(const T (*a)[Pitch], const T (*b)[Pitch], int column) {
#pragma unroll
        for (int k = 0; k < Depth; k += 4) {
            add_four_products<Strips>(strips, a, b, column + k);
        }
    }

    /* Subtracts the first strip of sums from strip `strip` of the tile, and moves the others up to
     * take its place. So a loop over strips indexes no register by its counter. */
    INLINE void retire_strip(SharedTile<T> &tile, int strip) {
#pragma unroll
        for (int element = 0; element < 4; element++) {
            const Place place = place_of_sum<T>(element);
            tile[place.row][place.column + (strip * STRIP)] -= strips[0][element];
#pragma unroll
            for (int later = 1; later < TILE_STRIPS; later++) {
                strips[later - 1][element] = strips[later][element];
            }
            strips[TILE_STRIPS - 1][element] = 0;
        }
    }

    /* Once `strip` is retired and solved: adds its products to the strips after it. */
    INLINE void add_solved_strip(const SharedTile<T> &solved, const SharedTile<T> &triangle,
                                 int strip) {
        const int column = strip * STRIP;
        if (strip == 0) {
            add_products<3, STRIP>(solved, &triangle[column + STRIP], column);
        } else if (strip == 1) {
            add_products<2, STRIP>(solved, &triangle[column + STRIP], column);
        } else if (strip == 2) {
            add_products<1, STRIP>(solved, &triangle[column + STRIP], column);
        }
    }
};

#endif
