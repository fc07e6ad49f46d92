// A look at a few of a split product's sums before it starts. Where the guard would reject much of
// the product, it is quicker to leave all of it to the repair.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PROBE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PROBE_CUH

#include "common.cuh"

struct Magnitudes {
    double sum; // of |a||b|
    float a;    // the largest
    float b;

    DEVICE void add(const Magnitudes &other) {
        sum += other.sum;
        a = fmaxf(a, other.a);
        b = fmaxf(b, other.b);
    }

    DEVICE void add_over_warp() {
        for (int distance = 16; distance > 0; distance /= 2) {
            add({__shfl_xor_sync(ALL_LANES, sum, distance), __shfl_xor_sync(ALL_LANES, a, distance),
                 __shfl_xor_sync(ALL_LANES, b, distance)});
        }
    }
};

// The middle line of the `place`th of PROBES equal runs.
DEVICE const float *probed_line(const pack_parameters &p, int side, int probe, int place) {
    const product_operand &source = p.probed[side];
    return static_cast<const float *>(source.data) +
           (p.batch * probe / PROBES * source.batch_stride) +
           (p.probed_lines[side] * ((2 * place) + 1) / (int64_t{2} * PROBES) * source.line_stride);
}

// A whole block looks at one sum. The probes lie on a lattice, which covers the output evenly.
DEVICE void probe_sum(const pack_parameters &p, int probe) {
    __shared__ Magnitudes of_warps[SPLIT_MOST_WARPS];
    const float *a = probed_line(p, 0, probe, probe);
    const float *b = probed_line(p, 1, probe, ((5 * probe) + 2) % PROBES);
    Magnitudes seen = {};
#pragma unroll 4
    for (int64_t index = threadIdx.x; index < p.depth; index += blockDim.x) {
        const float left = fabsf(a[index * p.probed[0].depth_stride]);
        const float right = fabsf(b[index * p.probed[1].depth_stride]);
        seen.add({double{left} * right, left, right});
    }
    seen.add_over_warp();
    if (lane_index() == 0) {
        of_warps[thread_index() / 32] = seen;
    }
    __syncthreads();
    seen = threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : Magnitudes{};
    seen.add_over_warp();
    if (thread_index() == 0) {
        // Then no two whole elements meet. A sum of zeros alone is exact.
        p.verdicts[probe] = seen.sum > 0 && seen.sum < 0x1p-16 * seen.a * seen.b ? 1 : 0;
    }
}

// Whether enough probes found sums that the guard would reject.
DEVICE bool is_left_to_repair(const tensor_parameters &p) {
    if (!p.verdicts) {
        return false;
    }
    static_assert(PROBES == sizeof(uint4));
    const uint4 verdicts = *reinterpret_cast<const uint4 *>(p.verdicts);
    return __popc(verdicts.x) + __popc(verdicts.y) + __popc(verdicts.z) + __popc(verdicts.w) >=
           PROBES * 3 / 8;
}

#endif
