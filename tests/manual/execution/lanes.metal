#include <metal_stdlib>
using namespace metal;

kernel void scan(device int *out, uint lane [[thread_index_in_simdgroup]]) {
    int x = lane + 10;
    /* SAMPLE: simd_shuffle_up */
    out[lane] = x;
}

kernel void places(device int *out, device const float *counting,
                   uint lane [[thread_index_in_simdgroup]]) {
    uint row = 0;
    uint column = 0;
    /* SAMPLE: and column + 1 */
    simdgroup_float8x8 matrix;
    simdgroup_load(matrix, counting, 8);
    out[lane] = matrix.thread_elements()[1] == row * 8 + column + 1;
}
