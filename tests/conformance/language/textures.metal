#include <metal_stdlib>
using namespace metal;

/* Swaps each pixel with a value. The grid is a pixel wider than the texture on every side. */
template <class T>
kernel void exchange(texture2d<T, access::read_write> image, device vec<T, 4> *values,
                     uint2 at [[thread_position_in_grid]]) {
    device vec<T, 4> &value = values[at.y * (image.get_width() + 2) + at.x];
    vec<T, 4> before = image.read(at - 1);
    image.write(value, ushort2(at) - 1);
    value = before;
}

template [[host_name("exchange_float")]] kernel decltype(exchange<float>) exchange<float>;
template [[host_name("exchange_int")]] kernel decltype(exchange<int>) exchange<int>;
template [[host_name("exchange_uint")]] kernel decltype(exchange<uint>) exchange<uint>;

template <class T> using writable = texture2d<T, access::read_write>;

/* Each pixel becomes one more than it was. The grid is larger than any of the textures. */
kernel void increment(texture1d<ushort, access::read_write> line,
                      texture3d<ushort, access::read_write> volume,
                      texture1d_array<ushort, access::read_write> lines,
                      texture2d_array<ushort, access::read_write> planes,
                      texturecube<ushort, access::read_write> cube,
                      texturecube_array<ushort, access::read_write> cubes, device uint4 *sizes,
                      uint3 at [[thread_position_in_grid]]) {
    if (at.y == 0) {
        lines.write(lines.read(at.x, at.z) + 1, at.x, at.z);
    }
    if (at.y == 0 && at.z == 0) {
        line.write(line.read(at.x) + 1, at.x);
    }
    volume.write(volume.read(at) + 1, at);
    planes.write(planes.read(at.xy, at.z) + 1, at.xy, at.z);
    cube.write(cube.read(at.xy, at.z) + 1, at.xy, at.z);
    cubes.write(cubes.read(at.xy, at.z % 7, at.z / 7) + 1, at.xy, at.z % 7, at.z / 7);
    if (all(at == 0)) {
        sizes[0] = {volume.get_width(), volume.get_height(), volume.get_depth(), line.get_width()};
        sizes[1] = {lines.get_array_size(), planes.get_array_size(), cubes.get_array_size(),
                    is_null_texture(cube)};
    }
}

/* Columns past the second lie outside. */
kernel void tally(writable<uint> counts, writable<ulong> greatest,
                  uint i [[thread_position_in_grid]]) {
    uint2 at(i % 3, 0);
    counts.atomic_fetch_add(at, i);
    uint4 seen = counts.atomic_load(at + uint2(0, 1));
    while (!counts.atomic_compare_exchange_weak(at + uint2(0, 1), &seen, seen + 2)) {
    }
    greatest.atomic_max(at, ulong(i) << 32 | ~i);
}

struct layers {
    uint count [[id(0)]];
    array<texture2d<float>, 3> sources [[id(1)]];
    texture2d<float, access::write> sum [[id(4)]];
};

kernel void place_layer(device layers &all, texture2d<float> source) {
    all.sources[1] = source;
}

/* The last source is null. */
kernel void add_layers(constant layers &all, uint2 at [[thread_position_in_grid]]) {
    constexpr sampler nearest(coord::pixel);
    float4 total = is_null_texture(all.sources[2]);
    for (uint i = 0; i < all.count; i++) {
        texture2d<float> source = all.sources[i];
        if (!is_null_texture(source)) {
            total += i % 2 ? source.read(at) : source.sample(nearest, float2(at) + 0.5);
        }
    }
    all.sum.write(total, at);
}

static float4 sample_one(array_ref<texture2d<float>> sources, array_ref<sampler> ways, uint i,
                         float2 point) {
    bool is_whole = sources.size() == 2 && make_array_ref(ways.data(), 1).size() == 1;
    return is_whole ? sources[i].sample(ways[i], point, bias(0), min_lod_clamp(0)) : NAN;
}

/* `sum` takes the first index after the array's. */
kernel void add_arrays(array<texture2d<float>, 2> sources [[texture(0)]], array<sampler, 2> ways,
                       texture2d<float, access::write> sum, constant uint &count,
                       uint2 at [[thread_position_in_grid]]) {
    assert(count <= sources.size());
    float2 centre = float2(at) + 0.5;
    float2 points[] = {centre, centre / float2(sum.get_width(), sum.get_height())};
    float4 total = 1;
    for (uint i = 0; i < count; i++) {
        total += sample_one(sources, make_array_ref(ways), i, points[i]);
    }
    sum.write(total, at);
}
