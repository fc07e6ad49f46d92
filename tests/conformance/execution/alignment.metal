#include <metal_stdlib>
using namespace metal;

kernel void move_floats(device const float *from, device float *to, constant int &width,
                        uint row [[thread_position_in_grid]]) {
    from += row * width;
    to += row * width;
    *(device float4 *)to = 2 * *(device const float4 *)from;
    *(device float2 *)(to + 4) = *(device const float2 *)(from + 4);
}

/* A pair is used whole, is only copied, or is used by its components. */
kernel void move_halves(device const half *from, device half *to, constant int &width,
                        uint row [[thread_position_in_grid]]) {
    device const half2 *in = (device const half2 *)(from + row * width);
    device half2 *out = (device half2 *)(to + row * width);
    out[0] = 2 * in[0];
    out[1] = in[1];
    half first = in[2].x;
    half second = in[2].y;
    out[2].x = 3 * first;
    out[2].y = 3 * second;
}
