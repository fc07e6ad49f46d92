/* For instruction sets whose vectors are one block wide and have no masks. */
#ifndef INGOT_HOSTMATH_KERNELS_UNMASKED_H
#define INGOT_HOSTMATH_KERNELS_UNMASKED_H

#include "hostmath/kernels/vector.h"

typedef range lane_set;

INLINE lane_set lanes_between(int64_t first, int64_t end) {
    return (range){first, end};
}

INLINE bool has_lane(lane_set lanes, int lane) {
    return lanes.first <= lane && lane < lanes.end;
}

INLINE vector load_lanes(const real *from, lane_set lanes) {
    if (lanes.end - lanes.first == LANES) {
        return load(from);
    }
    vector value = ZERO;
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        value[lane] = has_lane(lanes, lane) ? from[lane] : 0;
    }
    return value;
}

INLINE void store_lanes(real *to, lane_set lanes, vector value) {
    if (lanes.end - lanes.first == LANES) {
        store(to, value);
        return;
    }
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        if (has_lane(lanes, lane)) {
            to[lane] = value[lane];
        }
    }
}

INLINE vector spread(vector value, int64_t lane) {
    return splat(value[lane]);
}

INLINE vector load_blocks(const real *const from[BLOCKS]) {
    return load(from[0]);
}

INLINE void store_blocks(real *const to[BLOCKS], vector value) {
    store(to[0], value);
}

#if REAL_BITS == 32
INLINE halves load_half_lanes(const uint16_t *from, lane_set lanes) {
    halves bits = {0};
    for (int64_t lane = lanes.first; lane < lanes.end; lane++) {
        bits[lane] = from[lane];
    }
    return bits;
}
#endif

#endif
