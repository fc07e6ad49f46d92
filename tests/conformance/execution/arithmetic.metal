#include <metal_stdlib>
using namespace metal;

template <class T> void divide(long a, long b, device long *thread &out) {
    *out++ = T(T(a) / T(b));
    *out++ = T(T(a) % T(b));
}

kernel void divide_pairs(device const long2 *pairs, device long *results,
                         uint at [[thread_position_in_grid]]) {
    device long *out = results + 16 * at;
    long a = pairs[at].x, b = pairs[at].y;
    divide<short>(a, b, out);
    divide<int>(a, b, out);
    divide<uint>(a, b, out);
    divide<long>(a, b, out);
    divide<ulong>(a, b, out);
    *out++ = (int2(1, a) / int2(1, b)).y;
    *out++ = int(a) / 0;
    *out++ = int(a) / -1;
    *out++ = uint(a) << int(b);
    *out++ = int(a) >> int(b);
    *out++ = ulong(a) >> b;
}

template <class T> void convert(T value, device long *out) {
    out[0] = char(value);
    out[1] = uchar(value);
    out[2] = short(value);
    out[3] = ushort(value);
    out[4] = int2(vec<T, 2>(value)).y;
    out[5] = uint(value);
    out[6] = long(value);
    out[7] = ulong(value);
}

kernel void convert_values(device const float *values, device long *results, device float *rounded,
                           uint at [[thread_position_in_grid]]) {
    convert(values[at], results + 24 * at);
    convert(half(values[at]), results + 24 * at + 8);
    convert(bfloat(values[at]), results + 24 * at + 16);
    rounded[2 * at] = half(values[at]);
    rounded[2 * at + 1] = bfloat(values[at]);
}

/* A mask as attention kernels make it, under fast math. */
kernel void mask_values(device float *values, constant uint &kept,
                        uint at [[thread_position_in_grid]]) {
    float score = values[at] + (at < kept ? 0.0f : -INFINITY);
    float weight = exp(score - simd_max(score));
    values[at] = score == -INFINITY ? weight - 1 : isnan(score) ? -2 : weight;
}

kernel void move_unaligned(device float *rows, device const float *values, constant uint &pitch,
                           uint i [[thread_position_in_grid]]) {
    device float *row = rows + i * pitch;
    float4 four = *reinterpret_cast<device const float4 *>(values + i * 3);
    *(device float4 *)(row + 1) = four;
    *(device float2 *)(row + 5) = four.xy + 0.5f;
    *(device float2 *)(row + 7) = *(device const float2 *)(values + i * 3 + 1);
}
