/* AVX-512's dot product of bf16 pairs, in the f32 kernels' tiles of 48 x 8.
 *
 * The instruction takes subnormals for zero, going in and coming out. A value of at least 2^-56 is
 * a multiple of 2^-63, so sums of products of such values are multiples of 2^-126 and never
 * subnormal. Pairing refuses smaller ones, other than zero. */
#include "hostmath/kernels.h"

#ifdef __x86_64__

#define REAL_BITS 32
#define VECTOR_BYTES 64
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512bf16")))
#include "hostmath/kernels/vector.h"

#include <immintrin.h>

enum { TILE_COLUMNS = 8 };

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));

/* Intel's processors issue the instruction at half the rate of a multiply-add, or less. */
static bool are_faster(void) {
    return __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd");
}

/* Keeps the least of the magnitudes minus one, so that zero counts as the greatest. */
INLINE words note_least(const real *from, __m512i *least) {
    words bits = (words)load(from);
    *least = _mm512_min_epu32(*least, (__m512i)((bits & 0x7FFFFFFF) - 1));
    return bits;
}

INLINE bool is_large_enough(__m512i least) {
    return _mm512_reduce_min_epu32(least) >= ((127U - 56) << 23) - 1;
}

KERNEL bool pair_columns(const view *from, const panels *to) {
    __m512i least = _mm512_set1_epi32(-1);
    for (int64_t column = 0; column < from->columns; column += 2) {
        const real *even = (const real *)from->data + (column * from->column_stride);
        const real *odd = column + 1 < from->columns ? even + from->column_stride : NULL;
        real *panel = (real *)to->data + (column / 2 * to->step);
        for (int64_t top = 0; top < from->rows; top += TILE_ROWS, panel += to->panel_stride) {
            UNROLLED
            for (int64_t i = 0; i < TILE_ROWS; i += LANES) {
                words pair = {0};
                if (top + i < from->rows) {
                    pair = note_least(even + top + i, &least) >> 16;
                    pair |= odd ? note_least(odd + top + i, &least) : (words){0};
                }
                store(panel + i, (vector)pair);
            }
        }
    }
    return is_large_enough(least);
}

KERNEL bool pair_rows(const view *from, uint32_t *to, int64_t step) {
    __m512i least = _mm512_set1_epi32(-1);
    for (int64_t column = 0; column < from->columns; column++, to += step) {
        const real *values = (const real *)from->data + (column * from->column_stride);
        for (int64_t row = 0; row < from->rows; row += LANES) {
            halves narrow = __builtin_convertvector(note_least(values + row, &least) >> 16, halves);
            memcpy(to + (row / 2), &narrow, sizeof narrow);
        }
    }
    return is_large_enough(least);
}

typedef vector tile[TILE_COLUMNS][TILE_VECTORS];

INLINE void add_pair(const real *a, const int32_t *const b[TILE_COLUMNS], int64_t at, tile sums) {
    vector column[TILE_VECTORS];
    UNROLLED
    for (int64_t i = 0; i < TILE_VECTORS; i++) {
        column[i] = load(a + (at * TILE_ROWS) + (i * LANES));
    }
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        __m512i factors = _mm512_set1_epi32(b[j][at]);
        UNROLLED
        for (int i = 0; i < TILE_VECTORS; i++) {
            /* As in tile.h, this keeps each sum in its own register. */
            __asm__ volatile("vdpbf16ps %2, %1, %0"
                             : "+v"(sums[j][i])
                             : "v"(column[i]), "v"(factors));
        }
    }
}

/* A tile that sticks out of C repeats B's last column, and has zeros for its other rows. */
INLINE void multiply_tile(const block_product *product, int64_t row, int64_t column) {
    const real *a = (const real *)product->a.data + (row / TILE_ROWS * product->a.panel_stride);
    real *c = (real *)product->c + row + (column * product->c_step);
    const int32_t *b[TILE_COLUMNS];
    tile sums;
    UNROLLED
    for (int64_t j = 0; j < TILE_COLUMNS; j++) {
        b[j] = (const int32_t *)product->b +
               (min_i64(column + j, product->columns - 1) * product->b_column_stride);
        UNROLLED
        for (int64_t i = 0; i < TILE_VECTORS; i++) {
            sums[j][i] = ZERO;
            prefetch(c, ((j * product->c_step) + (i * LANES)) * REAL_BYTES);
        }
    }
    ROLLED
    for (int64_t at = 0; at < product->depth; at++) {
        add_pair(a, b, at, sums);
    }
    UNROLLED
    for (int64_t j = 0; j < TILE_COLUMNS; j++) {
        UNROLLED
        for (int64_t i = 0; i < TILE_VECTORS; i++) {
            if (column + j < product->columns && row + (i * LANES) < product->rows) {
                real *to = c + (j * product->c_step) + (i * LANES);
                store(to, product->beta == 0 ? sums[j][i] : sums[j][i] + load(to));
            }
        }
    }
}

KERNEL void multiply(const block_product *product) {
    for (int64_t column = 0; column < product->columns; column += TILE_COLUMNS) {
        for (int64_t row = 0; row < product->rows; row += TILE_ROWS) {
            multiply_tile(product, row, column);
        }
    }
}

const pair_kernels avx512_bf16_kernels = {are_faster, pair_columns, pair_rows, multiply};

#endif
