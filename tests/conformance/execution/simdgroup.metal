#include <metal_stdlib>
using namespace metal;

/* In the order of test_simdgroup.c's `function`. */
#define EVERY_FUNCTION(kind)                                                                    \
    kernel void kind##_functions(                                                               \
        device const int *values, device int *results, device const uint *masks,                \
        constant ushort &step, uint at [[thread_position_in_grid]],                             \
        uint group [[threadgroup_position_in_grid]], uint lane [[thread_index_in_simdgroup]]) { \
        int value = values[32 * group + lane];                                                  \
        device int *out = results + 32 * (32 * group + lane);                                   \
        if (masks[group] >> lane & 1) {                                                         \
            *out++ = kind##_sum(value);                                                         \
            *out++ = kind##_product(value);                                                     \
            *out++ = kind##_min(value);                                                         \
            *out++ = kind##_max(value);                                                         \
            *out++ = kind##_and(value);                                                         \
            *out++ = kind##_or(value);                                                          \
            *out++ = kind##_xor(value);                                                         \
            *out++ = kind##_prefix_inclusive_sum(value);                                        \
            *out++ = kind##_prefix_exclusive_sum(value);                                        \
            *out++ = kind##_prefix_inclusive_product(value);                                    \
            *out++ = kind##_prefix_exclusive_product(value);                                    \
            *out++ = kind##_vote::vote_t(kind##_ballot(value > 0));                             \
            *out++ = kind##_vote::vote_t(kind##_active_threads_mask());                         \
            *out++ = kind##_all(value > -900);                                                  \
            *out++ = kind##_any(value > 900);                                                   \
            *out++ = kind##_is_first();                                                         \
            *out++ = kind##_broadcast_first(value);                                             \
            *out++ = kind##_broadcast(value, step);                                             \
            *out++ = kind##_shuffle(value, (3 * lane + step) % WIDTH);                          \
            *out++ = kind##_shuffle_xor(value, step);                                           \
            *out++ = kind##_shuffle_down(value, step);                                          \
            *out++ = kind##_shuffle_up(value, step);                                            \
            *out++ = kind##_shuffle_rotate_down(value, step);                                   \
            *out++ = kind##_shuffle_rotate_up(value, step);                                     \
            *out++ = kind##_shuffle_and_fill_down(value, ~value, step);                         \
            *out++ = kind##_shuffle_and_fill_up(value, ~value, step, WIDTH / 2);                \
        }                                                                                       \
        results[32 * (32 * group + lane) + 31] = simd_sum(1);                                   \
    }

#define WIDTH 32
EVERY_FUNCTION(simd)
#undef WIDTH
#define WIDTH 4
EVERY_FUNCTION(quad)

struct Typed {
    float4 moved;
    long wide_sum;
    ulong wide_moved;
    float sum, prefix, largest;
    float small_sum, brain_sum;
    int narrow_sum, narrow_least, flag;
};

kernel void other_types(device const float *values, device Typed *results, constant uint &mask,
                        uint lane [[thread_index_in_simdgroup]]) {
    float value = values[lane];
    float4 moved = simd_shuffle_xor(value * float4(1, 2, 4, 8), 1);
    ulong wide_moved = simd_shuffle_xor(ulong(lane) << 40 | lane, 1);
    bool flag = simd_shuffle_xor(lane % 3 == 0, 1);
    if (!(mask >> lane & 1)) {
        return;
    }
    results[lane] = {moved,
                     simd_sum(-long(lane) << 33),
                     wide_moved,
                     simd_sum(value),
                     simd_prefix_inclusive_sum(value),
                     simd_max(float2(0, value)).y,
                     simd_sum(half(lane)) + simd_max(half(lane)),
                     simd_sum(bfloat(lane % 4)),
                     simd_sum(uchar(lane + 200)),
                     simd_min(short(5 - lane)),
                     flag};
}

/* Lanes pass a value round through threadgroup memory, in one SIMD-group of the two. */
kernel void pass_round(device uint *values, constant uint &rounds,
                       uint index [[thread_index_in_threadgroup]]) {
    threadgroup uint ring[32];
    uint value = values[index];
    for (uint round = 0; index < 32 && round < rounds; round++) {
        ring[index] = value;
        simdgroup_barrier(mem_flags::mem_threadgroup);
        value = ring[(index + 1) % 32];
        simdgroup_barrier(mem_flags::mem_threadgroup);
    }
    values[index] = value;
}
