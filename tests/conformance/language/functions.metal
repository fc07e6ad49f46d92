#include "check.metal"

#include <simd/simd.h>

static void common_functions(device verdict &result, float f) {
    float4 v = float4(-2, 0.25, 3, NAN) * f;
    CHECK(clamp(v, -1, 1) == float4(-1, 0.25, 1, -1) && saturate(v) == float4(0, 0.25, 1, 0));
    CHECK(max(v, 0) == float4(0, 0.25, 3, 0) && min(v, float4(1)) == float4(-2, 0.25, 1, 1));
    CHECK(sign(v) == float4(-1, 1, 1, 0) && sign(0 * f) == 0);
    CHECK(step(0.25, v.xyz) == float3(0, 1, 1));
    CHECK(mix(v.xy, v.zz, 0.5) == float2(0.5, 1.625));
    CHECK_NEAR(smoothstep(0, 1, v.xyz), float3(0, 0.15625, 1));
    CHECK(saturate(half4(v)) == half4(0, 0.25, 1, 0) && fmax(half4(v), 0) == half4(0, 0.25, 3, 0));
    CHECK(abs(half3(v.xyz)) == half3(2, 0.25, 3));
    CHECK(mul24(int(-3 * f), 0x7FFFFF) == -0x17FFFFD && mad24(uint2(f), uint2(5), uint2(2)) == 7);
    CHECK(popcount(uchar2(255, 3 * f)) == uchar2(8, 2) && clz(ushort2(0, f)) == ushort2(16, 15));
    CHECK_TYPE(half, exp(1.0h));
    CHECK_TYPE(float, fast::exp(1.0h));
    CHECK_TYPE(half2, pow(half2(), half2()));
    CHECK_TYPE(uint2, absdiff(int2(), int2()));
    CHECK_TYPE(short, max(short(), short()));
}

static void relational_functions(device verdict &result, float f) {
    float4 v = float4(-0.0, 1e-6, -INFINITY, NAN) * f;
    CHECK(isnan(v) == bool4(0, 0, 0, 1) && isinf(v) == bool4(0, 0, 1, 0));
    CHECK(isfinite(v) == bool4(1, 1, 0, 0) && isnormal(v) == bool4(0, 1, 0, 0));
    CHECK(!isnormal(half4(v)) && isnan(half4(v)) == isnan(v));
    CHECK(signbit(v.yz) == bool2(0, 1) && signbit(as_type<half>(ushort(0x8000 * f))));
    CHECK(isordered(v, v.yyyy) == !isnan(v) && isunordered(v.yyyy, v) == isnan(v));
    CHECK(exp(v.z) == 0 && max(v.z, -1e30) == -1e30 && v.z < -MAXFLOAT);
}

static void math_of_vectors(device verdict &result, float f) {
    float2 v = float2(4, 0.25) * f;
    CHECK_NEAR(sqrt(v) + fast::rsqrt(v) + precise::log2(v), float2(4.5, 0.5));
    CHECK_NEAR(pow(v, 1.5) + fma(v, v, -v), float2(20, -0.0625));
    CHECK_NEAR(powr(-v, 3), float2(-64, -0.015625));
    int2 exponents;
    float2 whole, cosines;
    CHECK(frexp(v, exponents) == 0.5 && exponents == int2(3, -1));
    CHECK(ldexp(v, exponents) == float2(32, 0.125) && ilogb(v) == int2(2, -2));
    CHECK(modf(v + 1.5, whole) == float2(0.5, 0.75) && whole == float2(5, 1));
    CHECK_NEAR(sincos(v * M_PI_F, cosines), float2(0, M_SQRT1_2_F));
    CHECK_NEAR(cosines, float2(1, M_SQRT1_2_F));
    CHECK_NEAR(__metal_exp2(v.x, __METAL_MAYBE_FAST_MATH__), 16);
    CHECK(__metal_fmax3(v.x, v.y, f, __METAL_PRECISE_MATH__) == 4 &&
          __metal_fma(f, v.x, v.y) == 4.25);
}

static void geometry(device verdict &result, float f) {
    float3 v = float3(2, 3, 6) * f;
    float3 up = {0, f, 0};
    CHECK(dot(v, v) == 49 && length_squared(v) == 49 && distance_squared(v, up) == 44);
    CHECK_NEAR(length(v) + precise::distance(v, -v), 21);
    CHECK_NEAR(fast::normalize(v), v / 7);
    CHECK(length(half2(3000, 4000) * f) == 5000);
    CHECK(cross(v, up) == float3(-6, 0, 2));
    CHECK(reflect(v, up) == float3(2, -3, 6));
    CHECK(faceforward(up, v, up) == -up && faceforward(up, -v, up) == up);
    CHECK_NEAR(refract(float2(0.8, -0.6), up.xy, 0.75), float2(0.6, -0.8));
    CHECK(refract(float2(0.8, -0.6), up.xy, 1.5) == 0);
}

static void matrices(device verdict &result, float f) {
    float3x2 wide(f, 2, 3, 4, 5, 6);
    float2x3 tall = transpose(wide);
    CHECK(wide[1] == float2(3, 4) && wide.columns[2].y == 6);
    CHECK(tall[1] == float3(2, 4, 6));
    CHECK(wide * float3(1, 0, 2) == float2(11, 14));
    CHECK(float2(1, -1) * wide == float3(-1));
    float2x2 square = wide * tall;
    CHECK(square[0] == float2(35, 44) && square[1] == float2(44, 56));
    square = 2 * square - float2x2(12) + square * -1;
    square *= float2x2({0, 1}, {1, 0});
    CHECK(square[0] == 44 && square[1] == float2(23, 44) && determinant(square) == 924);
    float2 point(f, 0);
    point *= square;
    CHECK(point == float2(44, 23));
    simd::float3x3 three = {{2, 0, f}, {1, 3, 2}, {1, 1, 4}};
    CHECK(determinant(three) == 18);
    matrix_float4x4 four(vector_float4(f, 0, 2, -1), simd_float4(3, 0, 0, 5), float4(2, 1, 4, -3),
                         float4(1, 0, 5, 0));
    CHECK(determinant(four) == 30);
    CHECK(half4x4(four)[2] == half4(2, 1, 4, -3) && float4x4(f)[2] == float4(0, 0, 1, 0));
}

CHECKS(functions) {
    common_functions(result, one);
    relational_functions(result, one);
    math_of_vectors(result, one);
    geometry(result, one);
    matrices(result, one);
}
