/* The pixel data types: their layouts, the bits that they store, and what they give back. */
#include "check.metal"

template <class Pixel> constexpr bool laid_out(size_t size, size_t alignment) {
    return sizeof(Pixel) == size && alignof(Pixel) == alignment;
}
static_assert(laid_out<r8unorm<half>>(1, 1) && laid_out<r16snorm<float>>(2, 2), "");
static_assert(laid_out<rg8snorm<half2>>(2, 1) && laid_out<rg16unorm<float2>>(4, 2), "");
static_assert(laid_out<srgba8unorm<half4>>(4, 1) && laid_out<rgba16snorm<float4>>(8, 2), "");
static_assert(laid_out<rgb10a2<half4>>(4, 4) && laid_out<rg11b10f<half3>>(4, 4), "");
static_assert(laid_out<rgb9e5<float3>>(4, 4), "");

static void normalized(device verdict &result, float one) {
    rgba8unorm<half4> colour = half4(one, 0.2, -1, 7);
    CHECK(as_type<uint>(colour) == 0xFF0033FF);
    half4 back = colour;
    CHECK(back == half4(1, 0.2, 0, 1));
    CHECK(colour == back && back == colour && colour == colour && !(colour != back));
    colour = back.wzyx;
    back = colour;
    CHECK(back == half4(1, 0, 0.2, 1));

    r8snorm<half> grey = -one;
    CHECK(as_type<char>(grey) == -127 && grey == -1.0h && grey != 0.0h);
    CHECK(float(as_type<r8snorm<float>>(char(-128 * one))) == -1);
    CHECK(as_type<uint>(rg16unorm<float2>(float2(0.25, one))) == 0xFFFF4000);
    CHECK(as_type<short4>(rgba16snorm<float4>(float4(-one, 0.25, NAN, 2))) ==
          short4(-32767, 8192, 0, 32767));
    CHECK(as_type<uint>(srgba8unorm<float4>(float4(0.5, 0, one, 0.2))) == 0x33FF00BC);
    CHECK_NEAR(float4(as_type<srgba8unorm<float4>>(uint(one) * 0x33FF00BC)),
               float4(0.502886, 0, 1, 0.2));
    rgb10a2<float4> deep = float4(one, 0, 0.25, 0.7);
    CHECK(as_type<uint>(deep) == (1023u | 256u << 20 | 2u << 30));
    CHECK_NEAR(float4(deep), float4(1, 0, 256 / 1023.0, 2 / 3.0));
}

static uint3 small_fields(float3 values) {
    return as_type<uint>(rg11b10f<float3>(values)) >> uint3(0, 11, 22) & 0x7FF;
}

static float3 small_values(uint3 fields) {
    return as_type<rg11b10f<float3>>(fields.x | fields.y << 11 | fields.z << 22);
}

/* Each finite value is kept, and what lies between two goes to the nearer, or to the even one. */
static void small_floats(device verdict &result, uint one) {
    CHECK(small_values(uint3(one, 15 << 6, 30 << 5 | 31)) == float3(0x1p-20, 1, 64512));
    for (uint code = 0; code < (31 << 6) - 2 * one; code++) {
        uint3 fields = uint3(code, code + 1, code / 2);
        float3 low = small_values(fields);
        float3 middle = (low + small_values(fields + 1)) / 2;
        CHECK(small_fields(low) == fields && small_fields(middle) == fields + (fields & 1));
        CHECK(small_fields(nextafter(middle, float3(0))) == fields);
        CHECK(small_fields(nextafter(middle, float3(INFINITY))) == fields + 1);
    }
    CHECK(small_fields(float3(-2, 1e9, INFINITY) * one) == uint3(0, 31 << 6, 31 << 5));
    CHECK(isnan(small_values(small_fields(float3(NAN) * one))));
}

static void shared_exponents(device verdict &result, float one) {
    auto stored = [](float3 values) { return as_type<uint>(rgb9e5<float3>(values)); };
    auto kept = [](float3 values) { return float3(rgb9e5<float3>(values)); };
    CHECK(stored(float3(one, 0.5, 0.001)) == (256u | 128u << 9 | 16u << 27));
    CHECK(stored(float3(INFINITY, -1, NAN) * one) == (511u | 31u << 27));
    CHECK(stored(float3(0, 0x1p-24, 0x1p-26) * one) == 1u << 9);
    CHECK(kept(float3(3, 511.4, 0.4) * one) == float3(3, 511, 0));
    CHECK(kept(float3(3.1, 0.9, 511.6) * one) == float3(4, 0, 512));
    CHECK(half3(rgb9e5<half3>(half3(one, 2, 3))) == half3(1, 2, 3));
}

CHECKS(pixels) {
    normalized(result, one);
    small_floats(result, one);
    shared_exponents(result, one);

    threadgroup rgba8unorm<float4> tile[2];
    tile[one] = float4(0, 1, 0, 1);
    tile[0] = tile[one];
    CHECK(tile[0] == float4(0, 1, 0, 1));
}
