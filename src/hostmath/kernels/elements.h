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
        memcpy((uint16_t *)data + index + first, (char *)&bits + (2 * first), 2 * (end - first));
        return;
    }
#endif
    (void)type;
    if (end - first == LANES) {
        store((real *)data + index, value);
    } else {
        store_lanes((real *)data + index, lanes_between(first, end), value);
    }
}

INLINE void write_element(ingot_type type, void *data, int64_t index, real value) {
    if (type == NATIVE) {
        ((real *)data)[index] = value;
    } else {
        write_lanes(type, data, index, 0, 1, splat(value));
    }
}

/* Each round of zips moves one bit of an element's row number into its lane number. */
INLINE void transpose(vector square[LANES]) {
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector zipped[LANES];
        UNROLLED
        for (int64_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = zip_low(square[i], square[i + (LANES / 2)]);
            zipped[(2 * i) + 1] = zip_high(square[i], square[i + (LANES / 2)]);
        }
        UNROLLED
        for (int64_t i = 0; i < LANES; i++) {
            square[i] = zipped[i];
        }
    }
}

/* Lane i of the result is the sum of the lanes of vector i: a transpose that adds as it goes. */
INLINE vector sum_each(vector square[LANES]) {
    UNROLLED
    for (int round = 1; round <= __builtin_ctz(LANES); round++) {
        int64_t half = LANES >> round;
        UNROLLED
        for (int64_t i = 0; i < half; i++) {
            square[i] =
                zip_low(square[i], square[i + half]) + zip_high(square[i], square[i + half]);
        }
    }
    return square[0];
}

#endif
