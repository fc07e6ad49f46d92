/* The structs are those of test_conversions.c. */
#include <metal_stdlib>
using namespace metal;

struct narrow_case {
    long integer;
    float real;
    ushort a, b;

    half to_half[2], half_results[4];
    bfloat to_bfloat[4], bfloat_results[4];
    float widened[2];
};

template <class T> void calculate(T a, T b, device T *results) {
    results[0] = a + b;
    results[1] = a - b;
    results[2] = (vec<T, 2>(a) * vec<T, 2>(b)).y;
    results[3] = a / b;
}

kernel void narrow(device narrow_case *cases, uint i [[thread_position_in_grid]]) {
    device narrow_case &c = cases[i];
    c.to_half[0] = c.real;
    c.to_half[1] = half(as_type<bfloat>(c.a));
    c.to_bfloat[0] = bfloat4(float4(c.real)).z;
    c.to_bfloat[1] = bfloat(as_type<half>(c.a));
    c.to_bfloat[2] = c.integer;
    c.to_bfloat[3] = uint(c.integer);
    c.widened[0] = as_type<half>(c.a);
    c.widened[1] = as_type<bfloat>(c.a);
    calculate(as_type<half>(c.a), as_type<half>(c.b), c.half_results);
    calculate(as_type<bfloat>(c.a), as_type<bfloat>(c.b), c.bfloat_results);
}

struct pack_case {
    float4 values;
    float4 unpacked[8];
    uint packed[8];
    uint word;
};

kernel void packing(device pack_case *cases, uint i [[thread_position_in_grid]]) {
    device pack_case &c = cases[i];
    c.packed[0] = pack_float_to_unorm4x8(c.values);
    c.packed[1] = pack_float_to_snorm4x8(c.values);
    c.packed[2] = pack_float_to_srgb_unorm4x8(c.values);
    c.packed[3] = pack_float_to_unorm2x16(c.values.xy);
    c.packed[4] = pack_float_to_snorm2x16(c.values.xy);
    c.packed[5] = pack_float_to_unorm10a2(c.values);
    c.packed[6] = pack_float_to_snorm10a2(c.values);
    c.packed[7] = pack_float_to_unorm565(c.values.rgb);
    c.unpacked[0] = unpack_unorm4x8_to_float(c.word);
    c.unpacked[1] = unpack_snorm4x8_to_float(c.word);
    c.unpacked[2] = unpack_unorm4x8_srgb_to_float(c.word);
    c.unpacked[3].xy = unpack_unorm2x16_to_float(c.word);
    c.unpacked[4].xy = unpack_snorm2x16_to_float(c.word);
    c.unpacked[5] = unpack_unorm10a2_to_float(c.word);
    c.unpacked[6] = unpack_snorm10a2_to_float(c.word);
    c.unpacked[7].rgb = unpack_unorm565_to_float(c.word);
}
