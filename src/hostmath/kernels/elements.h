/* Reading and writing each type of storage as native values, and moving values between lanes. */
#ifndef INGOT_HOSTMATH_KERNELS_ELEMENTS_H
#define INGOT_HOSTMATH_KERNELS_ELEMENTS_H

#include "hostmath/kernels/vector.h"

#if REAL_BITS == 32
/* Calls an INLINE function with the type as a constant first argument. */
#define WITH_TYPE(type, function, ...)                        \
    ((type) == INGOT_F32   ? function(INGOT_F32, __VA_ARGS__) \
     : (type) == INGOT_F16 ? function(INGOT_F16, __VA_ARGS__) \
                           : function(INGOT_BF16, __VA_ARGS__))

INLINE vector widen(ingot_type type, halves bits) {
    return type == INGOT_F16 ? widen_f16(bits) : widen_bf16(bits);
}

/* To nearest even. A NaN is kept from carrying into the sign or shrinking to an infinity. */
INLINE halves narrow_bf16(vector value) {
    typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
    words bits = (words)value;
    words is_nan = (words)((bits & 0x7FFFFFFF) > 0x7F800000);
    words rounded = bits + 0x7FFF + ((bits >> 16) & 1);
    words chosen = (rounded & ~is_nan) | ((bits | 0x400000) & is_nan);
    return __builtin_convertvector(chosen >> 16, halves);
}

INLINE halves narrow(ingot_type type, vector value) {
    return type == INGOT_F16 ? narrow_f16(value) : narrow_bf16(value);
}
#else
#define WITH_TYPE(type, function, ...) function(INGOT_F64, __VA_ARGS__)
#endif

/* The vector that starts at element `index`. */
INLINE vector read_vector(ingot_type type, const void *data, int64_t index) {
#if REAL_BITS == 32
    if (type != NATIVE) {
        halves bits;
        memcpy(&bits, (const uint16_t *)data + index, sizeof bits);
        return widen(type, bits);
    }
#endif
    (void)type;
    return load((const real *)data + index);
}

INLINE vector read_lanes(ingot_type type, const void *data, int64_t index, lane_set lanes) {
#if REAL_BITS == 32
    if (type != NATIVE) {
        return widen(type, load_half_lanes((const uint16_t *)data + index, lanes));
    }
#endif
    (void)type;
    return load_lanes((const real *)data + index, lanes);
}

INLINE real read_element(ingot_type type, const void *data, int64_t index) {
#if REAL_BITS == 32
    if (type != NATIVE) {
        return widen(type, (halves){((const uint16_t *)data)[index]})[0];
    }
#endif
    (void)type;
    return ((const real *)data)[index];
}

/* Writes the lanes from `first` up to `end`. */
INLINE void write_lanes(ingot_type type, void *data, int64_t index, int64_t first, int64_t end,
                        vector value) {
#if REAL_BITS == 32
    if (type != NATIVE) {
        halves bits = narrow(type, value);
        if (end - first == LANES) {
            memcpy((uint16_t *)data + index, &bits, sizeof bits);
        } else {
            memcpy((uint16_t *)data + index + first, (char *)&bits + (2 * first),
                   2 * (end - first));
        }
        return;
    }
#endif
    (void)type;
    store_lanes((real *)data + index, lanes_between(first, end), value);
}

INLINE void write_element(ingot_type type, void *data, int64_t index, real value) {
    if (type == NATIVE) {
        ((real *)data)[index] = value;
    } else {
        write_lanes(type, data, index, 0, 1, splat(value));
    }
}

/* Transposes the square in each block. A round of zips moves one bit of an element's row number
 * into its lane number. */
INLINE void transpose_blocks(vector rows[BLOCK_LANES]) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(BLOCK_LANES); round++) {
        vector zipped[BLOCK_LANES];
        UNROLLED
        for (int64_t i = 0; i < BLOCK_LANES / 2; i++) {
            zipped[2 * i] = zip_low(rows[i], rows[i + (BLOCK_LANES / 2)]);
            zipped[(2 * i) + 1] = zip_high(rows[i], rows[i + (BLOCK_LANES / 2)]);
        }
        UNROLLED
        for (int64_t i = 0; i < BLOCK_LANES; i++) {
            rows[i] = zipped[i];
        }
    }
}

/* First within the blocks, then the blocks themselves. */
INLINE void transpose(vector square[LANES]) {
    UNROLLED
    for (int64_t i = 0; i < LANES; i += BLOCK_LANES) {
        transpose_blocks(square + i);
    }
#if BLOCKS > 1
    UNROLLED
    for (int round = 0; round < __builtin_ctz(BLOCKS); round++) {
        vector moved[LANES];
        UNROLLED
        for (int64_t i = 0; i < LANES / 2; i++) {
            int64_t from = i + (i / BLOCK_LANES * BLOCK_LANES);
            moved[i] = even_blocks(square[from], square[from + BLOCK_LANES]);
            moved[i + (LANES / 2)] = odd_blocks(square[from], square[from + BLOCK_LANES]);
        }
        UNROLLED
        for (int64_t i = 0; i < LANES; i++) {
            square[i] = moved[i];
        }
    }
#endif
}

/* Lane i of the result is the sum of the lanes of vector i, for i below `count`, a power of two: a
 * transpose that adds as it goes. */
INLINE vector sum_each(int count, const vector *vectors) {
    vector sums[BLOCKS];
    UNROLLED
    for (int64_t block = 0; block < BLOCKS; block++) {
        vector rows[BLOCK_LANES];
        UNROLLED
        for (int64_t i = 0; i < BLOCK_LANES; i++) {
            rows[i] = vectors[((block * BLOCK_LANES) + i) % count];
        }
        UNROLLED
        for (int round = 1; round <= __builtin_ctz(BLOCK_LANES); round++) {
            int64_t half = BLOCK_LANES >> round;
            UNROLLED
            for (int64_t i = 0; i < half; i++) {
                rows[i] = zip_low(rows[i], rows[i + half]) + zip_high(rows[i], rows[i + half]);
            }
        }
        sums[block] = rows[0];
    }
#if BLOCKS > 1
    UNROLLED
    for (int round = 1; round <= __builtin_ctz(BLOCKS); round++) {
        UNROLLED
        for (int64_t i = 0; i < BLOCKS >> round; i++) {
            sums[i] = even_blocks(sums[2 * i], sums[(2 * i) + 1]) +
                      odd_blocks(sums[2 * i], sums[(2 * i) + 1]);
        }
    }
#endif
    return sums[0];
}

#endif
