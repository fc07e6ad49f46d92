/* The log determinant from a factor: a block of whole warps for each matrix, summing in f64 in a
 * fixed order. */
#include "backends/cuda/linalg/kernels/triangular/view.cuh"

namespace {

INLINE double sum_over_warp(double value) {
#pragma unroll
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    }
    return value;
}

} // namespace

extern "C" __global__
__launch_bounds__(1024) void logdet(const __grid_constant__ logdet_command command) {
    __shared__ double warp_sums[WARP_LANES];
    const ingot_matrix &factor = command.factor;
    const int warps = static_cast<int>(blockDim.x) / WARP_LANES;
    follow_earlier_kernels();
    for (int64_t matrix = blockIdx.x; matrix < factor.batch; matrix += gridDim.x) {
        double sum = 0;
        for (int64_t index = thread_index(); index < factor.rows; index += blockDim.x) {
            sum += log(factor.type == INGOT_F64
                           ? *element_of<double>(factor, matrix, index, index)
                           : double{*element_of<float>(factor, matrix, index, index)});
        }
        sum = sum_over_warp(sum);
        if (lane_index() == 0) {
            warp_sums[warp_index()] = sum;
        }
        __syncthreads();
        sum = 2 * sum_over_warp(lane_index() < warps ? warp_sums[lane_index()] : 0);
        if (thread_index() == 0 && command.result.type == INGOT_F64) {
            *element_of<double>(command.result, matrix, 0, 0) = sum;
        } else if (thread_index() == 0) {
            *element_of<float>(command.result, matrix, 0, 0) = static_cast<float>(sum);
        }
        __syncthreads();
    }
}
