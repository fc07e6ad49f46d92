/* The start of each processor's file. The kernels are written once, over vectors, and compiled once
 * for each instruction set and type. Such a file defines
 *
 *     REAL_BITS      32 or 64
 *     VECTOR_BYTES
 *     TILE_COLUMNS   4 or 8; a tile of three vectors by so many columns must fit the registers
 *     TARGET         the attribute that enables its instructions
 *     KERNEL_TABLE   the name of its table
 *     HAS_CHEAP_MASKS   if storing some lanes costs no more than storing all; false by default
 *
 * then includes this file, defines the operations below, and includes table.h. A block is 16 bytes
 * of a vector: shuffles within blocks are the cheap ones.
 *
 *     multiply_add(a, b, c), square_root(v)     and with _one after the name, for scalars
 *     zip_low(a, b), zip_high    a0 b0 a1 b1 ..., from the lower or the upper half of each block
 *     even_blocks(a, b), odd_blocks             those of a, then those of b; if there are several
 *     load_blocks(places), store_blocks(places, v)
 *     spread(v, lane)            that lane in every lane
 *     lane_set, lanes_between(first, end)       for 0 <= first <= end <= LANES
 *     load_lanes(p, set), store_lanes(p, set, v)   touching no other lane's memory; loads give 0
 *
 * and for f32, with a `halves` holding LANES 16-bit patterns:
 *
 *     load_half_lanes(p, set), widen_f16(h), widen_bf16(h), narrow_f16(v)
 */
#ifndef INGOT_HOSTMATH_KERNELS_VECTOR_H
#define INGOT_HOSTMATH_KERNELS_VECTOR_H

#include "hostmath/kernels.h"

#include <string.h>

#if REAL_BITS == 32
typedef float real;
typedef int32_t integers __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES / 2)));
#define NATIVE INGOT_F32
#else
typedef double real;
typedef int64_t integers __attribute__((vector_size(VECTOR_BYTES)));
#define NATIVE INGOT_F64
#endif

#ifndef HAS_CHEAP_MASKS
#define HAS_CHEAP_MASKS false
#endif

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real))));

#define LANES ((int64_t)(VECTOR_BYTES / sizeof(real)))
#define BLOCKS (VECTOR_BYTES / 16)
#define BLOCK_LANES (LANES / BLOCKS)
#define TILE_VECTORS 3
#define TILE_ROWS (TILE_VECTORS * LANES)

/* An INLINE function is a template: given constant counts, its UNROLLED loops vanish and its arrays
 * become registers. Under a sanitizer that would only slow the build. A KERNEL is compiled once. */
#ifdef INGOT_SANITIZED
#define INLINE static inline TARGET
#define UNROLLED
#define ROLLED
#else
#define INLINE static inline __attribute__((always_inline)) TARGET
#define ROLLED _Pragma("GCC unroll 1")
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
#endif
#define KERNEL static __attribute__((noinline)) TARGET

#define REAL_BYTES ((int64_t)sizeof(real))
#define ZERO ((vector){0})

/* Subtracting zero changes no value, not even -0. */
INLINE vector splat(real value) {
    return value - ZERO;
}

INLINE vector load(const real *from) {
    return *(const unaligned_vector *)from;
}

INLINE void store(real *to, vector value) {
    *(unaligned_vector *)to = value;
}

/* The address may lie past the end of an operand, so it is formed as an integer. */
INLINE void prefetch(const void *base, int64_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes));
}

INLINE void prefetch_to_level2(const void *base, int64_t bytes) {
    __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)bytes), 0, 2);
}

#endif
