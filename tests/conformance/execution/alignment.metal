#include <metal_stdlib>
using namespace metal;

kernel void move_floats(device const float *from, device float *to, constant int &width,
                        uint row [[thread_position_in_grid]]) {
    from += row * width;
    to += row * width;
    *(device float4 *)to = 2 * *(device const float4 *)from;
    *(device float2 *)(to + 4) = *(device const float2 *)(from + 4);
}

/* On NVIDIA, neighbouring loads share one test. */
kernel void add_rows(device const float *from, device float *to, constant int &width,
                     uint row [[thread_position_in_grid]]) {
    float4 parts[4];
    for (uint i = 0; i < 4; i++) {
        parts[i] = *(device const float4 *)(from + (row + i * (row % 5)) % 64 * width);
    }
    *(device float4 *)(to + row * width) = parts[0] + 2 * parts[1] + 3 * parts[2] + 4 * parts[3];
}

kernel void move_halves(device const half *from, device half *to, constant int &width,
                        uint row [[thread_position_in_grid]]) {
    threadgroup half2 staged[64];
    device const half2 *in = (device const half2 *)(from + row * width);
    device half2 *out = (device half2 *)(to + row * width);
    staged[row] = in[0];
    out[1] = in[1];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[0] = staged[row ^ 1];
}
