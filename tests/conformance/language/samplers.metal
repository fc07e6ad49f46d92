/* The struct is test_samplers.c's. */
#include <metal_stdlib>
using namespace metal;

struct probe {
    float3 position;
    packed_int3 offset;
    uint layer;
    float4 results[5];
};

kernel void flat(device probe *probes [[buffer(0)]], sampler how [[sampler(0)]],
                 texture1d<float> line, texture2d_array<float> planes, texture3d<float> volume,
                 uint i [[thread_position_in_grid]]) {
    device probe &p = probes[i];
    p.results[0] = line.sample(how, p.position.x);
    p.results[1] = planes.sample(how, p.position.xy, p.layer, p.offset.xy);
    p.results[2] = volume.sample(how, p.position, level(1), p.offset);
}

constexpr sampler tiling(s_address::repeat, t_address::clamp_to_border, filter::linear,
                         border_color::opaque_white, mip_filter::none, max_anisotropy(1));

kernel void declared(device probe *probes, texture2d<half> plane, texturecube_array<float> cubes,
                     uint i [[thread_position_in_grid]]) {
    constexpr sampler by_pixel(coord::pixel, address::clamp_to_zero);
    device probe &p = probes[i];
    p.results[0] = float4(plane.sample(tiling, p.position.xy));
    p.results[1] = float4(plane.sample(by_pixel, 8 * p.position.xy));
    p.results[2] = float4(plane.gather(sampler(), p.position.xy, int2(0), component::y));
    auto nearest = cubes.sparse_sample(sampler(), p.position, p.layer);
    p.results[3] = nearest.resident() ? nearest.value() : NAN;
    p.results[4] = cubes.sample(sampler(filter::linear), p.position, p.layer);
}
