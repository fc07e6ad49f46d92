#include <metal_stdlib>
using namespace metal;

kernel void add_scaled(device float *y, const device float *x, constant float &factor,
                       constant ulong &offset, uint i [[thread_position_in_grid]]) {
    y[i] += factor * x[i + offset];
}

kernel void reverse_groups(device float *x [[buffer(0)]], threadgroup float *held [[threadgroup(0)]],
                           uint i [[thread_position_in_grid]],
                           uint lane [[thread_position_in_threadgroup]],
                           uint size [[threads_per_threadgroup]]) {
    held[lane] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = held[size - 1 - lane];
}

kernel void write_far_away(device float *x) {
    x[1ul << 45] = 1;
}
