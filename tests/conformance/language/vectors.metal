#include "check.metal"

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, "")

LAYOUT(bool3, 4, 4);
LAYOUT(uchar2, 2, 2);
LAYOUT(short3, 8, 8);
LAYOUT(bfloat4, 8, 8);
LAYOUT(half3, 8, 8);
LAYOUT(float3, 16, 16);
LAYOUT(metal::uint2, 8, 8);
LAYOUT(long3, 32, 32);
LAYOUT(packed_char3, 3, 1);
LAYOUT(packed_half3, 6, 2);
LAYOUT(packed_float3, 12, 4);
LAYOUT(packed_long4, 32, 8);
LAYOUT(half3x2, 12, 4);
LAYOUT(half4x3, 32, 8);
LAYOUT(float3x3, 48, 16);
LAYOUT(float4x2, 32, 8);

constant float3 weights = {0.25, 0.5, 1};
constant constexpr int2 steps[] = {{1, 2}, int2(3), int2(4, 5).yx};
static_assert(steps[2].x == 5 && (steps[0] * steps[1])[1] == 6, "");

union overlay {
    float4 values;
    uint words[4];
    struct {
        float2 low, high;
    };
};

static void construction(device verdict &result, float f) {
    float2 pair(f, 2);
    CHECK(float4(f) == float4(1, 1, 1, 1));
    CHECK(float4(pair, pair) == float4(1, 2, 1, 2));
    CHECK(float4(0, pair, 3) == float4(0, 1, 2, 3));
    CHECK(float4(float3(pair, 3), 4) == float4(1, 2, 3, 4));
    CHECK(float4(pair, 3) == float4(1, 2, 3, 3) && float4(0, pair) == float4(0, 0, 1, 2));
    CHECK(float4{f, 2} == float4(1, 2, 0, 0));
    CHECK(float3{pair, 3} == float3(1, 2, 3));
    CHECK(float4{} == 0 && float4() == 0);
    CHECK(weights * steps[int(f)].x == float3(0.75, 1.5, 3));
    CHECK(int4(float4(-1.9, 1.9, 3e9, NAN) * f) == int4(-1, 1, INT_MAX, 0));
    CHECK(static_cast<uchar2>(int2(257, -1) * int(f)) == uchar2(1, 255));
    CHECK((float2)bool2(pair - 1) == float2(0, 1));
    CHECK(half2(bfloat2(pair)) == half2(1, 2));
    CHECK(as_type<uint2>(pair) == uint2(0x3F800000, 0x40000000));
    CHECK(as_type<uchar4>(f) == uchar4(0, 0, 0x80, 0x3F));
    CHECK(as_type<float3>(float4(pair, pair)) == float3(1, 2, 1));
    CHECK((f > 0 ? pair : 0) == pair);
    overlay both;
    both.values = float4(pair, 3, 4);
    CHECK(both.words[0] == 0x3F800000 && both.high.y == 4);
    vec<float, 8> long_vector = f;
    long_vector[6] += 2;
    CHECK((long_vector * 2)[6] == 6);
}

static void swizzles(device verdict &result, int one) {
    int4 v = int4(1, 2, 3, 4) * one;
    CHECK(v.wzyx == int4(4, 3, 2, 1) && v.xxyy == int4(1, 1, 2, 2));
    CHECK(v.bgr.xy == int2(3, 2) && v.a == 4 && v[one] == 2 && v.zw[one] == 4);
    v.wx = v.xw;
    CHECK(v == int4(4, 2, 3, 1));
    v.xyz = v.zxy;
    CHECK(v == int4(3, 4, 2, 1));
    v.yw += 10;
    v.rg *= v.gr;
    CHECK(v == int4(42, 42, 2, 11));
    auto copy = v.zw;
    v.zw = v.xy = 7;
    copy.x++;
    CHECK(v == 7);
    CHECK(copy == int2(3, 11));
    thread int4 *pointer = &v;
    pointer->yz = pointer->xw + int2(1, 2);
    CHECK(v == int4(7, 8, 9, 7));
}

static void operators(device verdict &result, int one) {
    int2 a = int2(7, -7) * one;
    CHECK(a / 2 == int2(3, -3) && a % 4 == int2(3, -3) && 10 - a == int2(3, 17));
    CHECK((a & 3) == int2(3, 1) && (a | 8) == int2(15, -7) && (a ^ 1) == int2(6, -8));
    CHECK(~a == int2(-8, 6) && -a == a.yx && !a == false);
    CHECK((a < 0) == bool2(false, true) && (a >= 7 || a == -7));
    CHECK(a << 33 == int2(14, -14) && a >> uint2(1, 2) == int2(3, -2) && 1 << abs(a) == 128);
    CHECK(uchar2(200 * one) + 100 == 44 && uchar2(one) << 9 == 2);
    CHECK(a++ == int2(7, -7));
    CHECK(--a == int2(7, -7));
    CHECK((~(a < 0)) == bool2(true, false));
    CHECK(any(a > 0) && !all(a > 0));
    CHECK(select(a, int2(0), a < 0) == int2(7, 0));
    CHECK_TYPE(half2, half2() * 2.0);
    CHECK_TYPE(short2, short2() + 1);
    CHECK_TYPE(bool3, float3() < 1);
}

static void packed_vectors(device verdict &result, float f) {
    float storage[7] = {0, f, 2, 3, 4, 5, 6};
    thread packed_float3 *points = reinterpret_cast<thread packed_float3 *>(storage + 1);
    float3 sum = points[0] + points[1];
    CHECK(sum == float3(5, 7, 9));
    points[0] = sum;
    points[1].zx = points[0].xy;
    points[1] *= 2;
    CHECK(float4(storage[3], storage[4], storage[5], storage[6]) == float4(9, 14, 10, 10));
    CHECK(dot(points[0], float3(1)) == 21 && max(points[0], 6).x == 6);
    CHECK(float4(points[0], 1).zw == float2(9, 1));
}

static void volatile_vectors(device verdict &result, float f) {
    float2 storage[2] = {f, 2};
    volatile thread float2 *pairs = storage;
    float2 first = pairs[0];
    pairs[0] = pairs[1] * first + 1;
    pairs[1] += pairs[0];
    CHECK(storage[1] == 5 && pairs[0].y == 3 && pairs[1][0] == 5);
}

CHECKS(vectors) {
    construction(result, one);
    swizzles(result, one);
    operators(result, one);
    packed_vectors(result, one);
    volatile_vectors(result, one);
}
