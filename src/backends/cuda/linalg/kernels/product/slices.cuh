// Sums that the blocks of a cluster add up through each other's shared memory. Each block takes a
// slice of the depth, and only Hopper has more than one.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_SLICES_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_SLICES_CUH

#include "common.cuh"

DEVICE int slices() {
    return __CUDA_ARCH__ >= 900 ? static_cast<int>(gridDim.y) : 1;
}

// The two halves of a barrier for the cluster. It shows the others what the block has written if
// it `Releases`, and otherwise only says that the block is done with their memory.
template <bool Releases> DEVICE void arrive_at_slices() {
#if __CUDA_ARCH__ >= 900
    if constexpr (Releases) {
        asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");
    } else {
        asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
    }
#endif
}

DEVICE void await_slices() {
#if __CUDA_ARCH__ >= 900
    asm volatile("barrier.cluster.wait.aligned;" ::: "memory");
#endif
}

// This block's share of a part.
DEVICE Part slice_of(const product_grid &grid, uint32_t matrix) {
    const Part part = part_of(grid, matrix);
    const int64_t skipped = blockIdx.y * grid.slice_depth;
    return {part.batch, part.begin + skipped,
            max(lesser(part.depth - skipped, grid.slice_depth), int64_t{0})};
}

// The sum of what all slices hold in the place of `own`.
template <int Count, typename Sum> DEVICE Packet<Sum, Count> sum_of_slices(const Sum *own) {
    Packet<Sum, Count> sums = {};
#if __CUDA_ARCH__ >= 900
#pragma unroll
    for (int slice = 0; slice < MOST_SLICES; slice++) {
        const auto *theirs = static_cast<const Sum *>(__cluster_map_shared_rank(own, slice));
        add_packet(sums, slice < slices() ? packet_at<Count>(theirs, 0) : Packet<Sum, Count>{});
    }
#endif
    return sums;
}

#endif
