/* The entry point on NVIDIA, and how lanes that have parted find each other again. */
#pragma once

#include <ingot/execution/formats.h>
#include <ingot/execution/nvidia/numbering.h>

namespace __ingot {

struct launch_block {
    ingot_abi_launch launch;
    ulong slots[1]; /* a pass puts in their number */
};

/* Exact for operands up to 1024. Adding 2^23 leaves the whole part in the low bits. */
__INGOT_INLINE uint small_quotient(uint dividend, uint divisor) {
    float reciprocal = __nvvm_rcp_approx_ftz_f(float(divisor));
    return bit_cast<uint>(__nvvm_fma_rz_f(float(dividend) + 0.5f, reciprocal, 0x1p23f)) % 1024;
}

} // namespace __ingot

/* NVIDIA does not promise to bring lanes together after a branch, but it does match the .sync
 * instructions of lanes that are in different places. Each round lets the lowest position go.
 *
 * `key` is twice the position, plus 1 for a barrier, which is then passed here. Apple's GPUs count
 * a SIMD-group at a barrier, and NVIDIA's each lane, so the lanes that went round it arrive too. */
extern "C" __attribute__((weak)) uint __ingot_wait(uint key) {
    uint lanes;
    [[clang::nomerge]] lanes = __nvvm_activemask();
    if (__builtin_expect(lanes == ~0u, 1)) {
        if (key % 2) {
            __syncthreads();
        }
        return lanes;
    }
    for (;;) {
        uint lowest = __nvvm_redux_sync_umin(key, ~0u);
        lanes = __nvvm_vote_ballot_sync(~0u, lowest == key);
        if (lowest % 2) {
            __nvvm_barrier_sync(0);
        }
        if (lowest == key) {
            return lanes;
        }
    }
}

extern "C" void __ingot_poll(const __ingot::invocation *, uint position) {
    [[clang::nomerge]] __ingot_stop_at(position, __ingot::stop_poll, nullptr);
}

extern "C" __attribute__((nvptx_kernel)) void ingot_entry(const __ingot::launch_block block) {
    using namespace __ingot;
    const ingot_abi_launch &launch = block.launch;
    attribute group = {__nvvm_read_ptx_sreg_ctaid_x() + launch.first_group[0],
                       __nvvm_read_ptx_sreg_ctaid_y() + launch.first_group[1],
                       __nvvm_read_ptx_sreg_ctaid_z() + launch.first_group[2]};
    uint width = group_extent(launch, 0, group.x);
    uint height = group_extent(launch, 1, group.y);
    uint index = metal_index(__nvvm_read_ptx_sreg_tid_x());
    uint row = small_quotient(index, width);
    attribute local = {index - row * width, row, 0};
    if (__builtin_expect(index >= width * height, 0)) {
        local.z = small_quotient(row, height);
        local.y = row - local.z * height;
        if (local.z >= group_extent(launch, 2, group.z)) {
            return;
        }
    }
    __builtin_assume(local.x < INGOT_ABI_MAX_THREADS);
    __builtin_assume(local.y < INGOT_ABI_MAX_THREADS);
    choose_version(launch, [&](uint format) __INGOT_LAMBDA {
        [[clang::nomerge]] __ingot_thread(nullptr, nullptr, &launch, group.x, group.y, group.z,
                                          index / simd_width, index, local.x, local.y, local.z,
                                          group.x * launch.group_size[0] + local.x, format);
    });
}
