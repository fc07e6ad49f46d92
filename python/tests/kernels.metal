#include <metal_stdlib>
using namespace metal;

struct Body {
    float3 at;
    uint id;
    half mass[2];
};

struct Shape {
    uint rows;
    uint columns;
    long2 strides;
};

constant int radius [[function_constant(0)]];
constant bool biased [[function_constant(1)]];

kernel void saxpy(device float *y, device const float *x, constant float &a,
                  uint i [[thread_position_in_grid]]) {
    y[i] += a * x[i];
}

kernel void scalars(device long *out, constant char &c, constant ushort &s, constant int &i,
                    constant ulong &l, constant bool &b, constant half &h, constant bfloat &f) {
    out[0] = c;
    out[1] = s;
    out[2] = i;
    out[3] = l;
    out[4] = b;
    out[5] = as_type<ushort>(h);
    out[6] = as_type<ushort>(f);
}

kernel void positions(device uint *out, uint3 i [[thread_position_in_grid]],
                      uint3 n [[threads_per_grid]], uint3 size [[threads_per_threadgroup]]) {
    out[(i.z * n.y + i.y) * n.x + i.x] = size.x + 100 * size.y;
}

kernel void lift(device float4 *points, constant float3 &by, uint i [[thread_position_in_grid]]) {
    points[i].xyz += by;
}

kernel void lengths(device float *out, device const float3 *padded,
                    device const packed_float3 *packed, uint i [[thread_position_in_grid]]) {
    out[i] = dot(padded[i], float3(packed[i]));
}

kernel void advance(device Body *bodies, constant Body &step, uint i [[thread_position_in_grid]]) {
    bodies[i].at += step.at;
    bodies[i].id += step.id;
    bodies[i].mass[1] += step.mass[1];
}

kernel void gather(device float *out, device const float *x, constant Shape &shape,
                   uint2 i [[thread_position_in_grid]]) {
    out[i.y * shape.columns + i.x] = x[i.y * shape.strides.x + i.x * shape.strides.y];
}

kernel void polynomial(device float *x, constant float *terms, constant uint &count,
                       uint i [[thread_position_in_grid]]) {
    float sum = 0;
    for (uint k = 0; k < count; k++) {
        sum = sum * x[i] + terms[k];
    }
    x[i] = sum;
}

kernel void reverse(device int *x, threadgroup int *tile, uint i [[thread_position_in_grid]],
                    uint t [[thread_position_in_threadgroup]], uint n [[threads_per_threadgroup]]) {
    tile[t] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = tile[n - 1 - t];
}

kernel void shifted(device int *x, constant int &bias [[function_constant(biased)]],
                    uint i [[thread_position_in_grid]]) {
    x[i] += radius + (biased ? bias : 0);
}

kernel void maybe(device int *out, device const int *x) {
    out[0] = x ? x[0] : -1;
}

kernel void first_byte(device uchar *out, device const char *bytes) {
    out[0] = bytes[0];
}

kernel void twice(device bfloat *x, uint i [[thread_position_in_grid]]) {
    x[i] += x[i];
}

kernel void conjugate(device float2 *z, uint i [[thread_position_in_grid]]) {
    z[i].y = -z[i].y;
}

kernel void resize(texture2d<float> in, texture2d<float, access::write> out, sampler s,
                   uint2 i [[thread_position_in_grid]]) {
    out.write(in.sample(s, (float2(i) + 0.5) / float2(out.get_width(), out.get_height())), i);
}

// Says that it runs, and then looks for an answer a bounded number of times.
kernel void listen(device atomic_uint *words, constant ulong &tries) {
    atomic_store_explicit(words, 1, memory_order_relaxed);
    for (ulong k = 0; k < tries; k++) {
        if (atomic_load_explicit(words + 1, memory_order_relaxed)) {
            atomic_store_explicit(words, 2, memory_order_relaxed);
            return;
        }
    }
}

namespace filters {
kernel void negate(device float *x, uint i [[thread_position_in_grid]]) {
    x[i] = -x[i];
}
}
