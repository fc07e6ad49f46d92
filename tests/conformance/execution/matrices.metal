#include <metal_stdlib>
using namespace metal;

constant ulong stride = 37;

/* A 24 x 16 block of products, with an odd number of rows of tiles, from matrices at odd places.
 * The second step of k has its operands transposed in memory, and the last tile is stored so. */
template <class Left, class Right, class Sum>
void multiply(device const float *inputs, device float *results, threadgroup float *memory,
              uint lane) {
    threadgroup Left *a = (threadgroup Left *)memory;
    threadgroup Right *b = (threadgroup Right *)(memory + 32 * stride);
    threadgroup Sum *c = (threadgroup Sum *)(memory + 64 * stride);
    for (uint i = lane; i < 32 * stride; i += 32) {
        a[i] = Left(inputs[i]);
        b[i] = Right(inputs[32 * stride + i]);
        c[i] = Sum(inputs[64 * stride + i]);
    }
    simdgroup_barrier(mem_flags::mem_threadgroup);
    simdgroup_matrix<Sum, 8, 8> sums[3][2];
    for (int i = 0; i < 6; i++) {
        simdgroup_load(sums[i / 2][i % 2], c + 1, stride, ulong2(i % 2, i / 2) * 8);
    }
#pragma unroll
    for (int k = 0; k < 2; k++) {
        simdgroup_matrix<Left, 8, 8> left;
        simdgroup_matrix<Right, 8, 8> right[2];
        simdgroup_load(right[0], b, stride, ulong2(0, 8 * k), k);
        simdgroup_load(right[1], b, stride, ulong2(8, 8 * k), k);
#pragma unroll
        for (int i = 0; i < 3; i++) {
            simdgroup_load(left, a + 8 * i * stride + 8 * k, stride, 0, k);
            simdgroup_multiply_accumulate(sums[i][0], left, right[0], sums[i][0]);
            simdgroup_multiply_accumulate(sums[i][1], left, right[1], sums[i][1]);
        }
    }
    for (int i = 0; i < 6; i++) {
        simdgroup_store(sums[i / 2][i % 2], c + 1, stride, ulong2(i % 2, i / 2) * 8, i == 5);
    }
    for (uint i = lane; i < 32 * stride; i += 32) {
        results[i] = c[i];
    }
}

kernel void products(device const float *inputs, device float *results, constant uint &types,
                     uint lane [[thread_index_in_simdgroup]]) {
    threadgroup float memory[96 * stride];
    switch (types) {
#ifndef FLOATS_ONLY
    case 0:
        return multiply<half, half, float>(inputs, results, memory, lane);
    case 1:
        return multiply<half, half, half>(inputs, results, memory, lane);
    case 2:
        return multiply<bfloat, bfloat, float>(inputs, results, memory, lane);
#endif
    default:
        return multiply<float, float, float>(inputs, results, memory, lane);
    }
}

struct Seen {
    float2 loaded, diagonal, product;
    uint ballot, down, up, across, prefix, some_sum, some_prefix, position;
};

/* Seeing the layout must not disturb anything else that depends on a lane's number. */
kernel void layout(device const half *numbers, device Seen *all,
                   uint at [[thread_position_in_grid]], uint lane [[thread_index_in_simdgroup]],
                   uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    device Seen &seen = all[32 * simdgroup + lane];
    if (simdgroup == 0) {
        simdgroup_half8x8 matrix;
        simdgroup_load(matrix, numbers);
        seen.loaded = float2(matrix.thread_elements());
        simdgroup_float8x8 diagonal(3), product;
        seen.diagonal = diagonal.thread_elements();
        simdgroup_multiply(product, diagonal * make_filled_simdgroup_matrix<float, 8>(2), matrix);
        product.thread_elements()[1] += 1;
        seen.product = product.thread_elements();
    }
    seen.ballot = uint(ulong(simd_ballot(lane % 3 == 0)));
    seen.down = __metal_simd_shuffle_down(lane, 3);
    seen.up = simd_shuffle_up(lane, 5);
    seen.across = simd_shuffle_xor(lane, 6);
    seen.prefix = __metal_simd_prefix_exclusive_sum(__metal_get_thread_index_in_simdgroup(0u));
    if (lane % 3 == 0) {
        seen.some_sum = quad_sum(float(lane));
        seen.some_prefix = simd_prefix_inclusive_sum(lane);
    }
    seen.position = at;
}
