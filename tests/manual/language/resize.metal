#include <metal_stdlib>
using namespace metal;

kernel void resize(texture2d<float> in, texture2d<float, access::write> out, sampler filter,
                   uint2 i [[thread_position_in_grid]]) {
    out.write(in.sample(filter, (float2(i) + 0.5) / float2(out.get_width(), out.get_height())), i);
}
