/* The circular functions and their inverses. */
#pragma once

#include <ingot/math/basic.h>

namespace __ingot::precise {

constexpr float pi = 3.14159274f, pi_low = -8.74227766e-08f;
constexpr float half_pi = 1.57079637f, half_pi_low = -4.37113883e-08f;

/* An angle as a count of right angles, of which the low two bits matter, and a rest within pi/4. */
struct reduced {
    uint quadrant;
    float radians;
};

/* For x >= 2^-3. With x = mantissa * 2^e, only 96 bits of 2/pi matter to x * 2/pi modulo 4: those
 * before them add multiples of 4, and those after them too little. */
__INGOT_INLINE reduced reduce_large(float x) {
    /* The bits of 2/pi, after 32 zeros. */
    constexpr ulong a = 0x00000000A2F9836E;
    constexpr ulong b = 0x4E441529FC2757D1;
    constexpr ulong c = 0xF534DDC0DB629599;
    constexpr ulong d = 0x3C439041FE5163AB;
    ulong mantissa = (bits_of(x) & 0x7FFFFF) | 0x800000;
    uint skipped = (bits_of(x) >> 23) - 120;
    ulong first = skipped < 64 ? a : skipped < 128 ? b : c;
    ulong second = skipped < 64 ? b : skipped < 128 ? c : d;
    ulong third = skipped < 64 ? c : skipped < 128 ? d : 0;
    uint shift = skipped % 64;
    ulong high = first << shift | second >> 1 >> (63 - shift);
    ulong low = (second << shift | third >> 1 >> (63 - shift)) >> 32;
    ulong quarters = mantissa * high + (mantissa * low >> 32);
    double radians = double(long(quarters << 2)) * (1.5707963267948966 * 0x1p-64);
    return {uint((quarters + (ulong(1) << 61)) >> 62), float(radians)};
}

/* For x >= 0. Infinity leaves a NaN. */
__INGOT_INLINE reduced reduce(float x) {
    __INGOT_STRICT
    if (x > 0x1p16f && x < infinity) {
        return reduce_large(x);
    }
    float shifted = fused(x, 0.636619747f, integer_shifter);
    float n = shifted - integer_shifter;
    float rest = fused(n, -half_pi_low, fused(n, -half_pi, x));
    return {bits_of(shifted), fused(n, 1.71512451e-15f, rest)};
}

/* The same for pi * x, where the rest is exact until it is scaled. */
__INGOT_INLINE reduced reduce_half_turns(float x) {
    __INGOT_STRICT
    x = fused(-2.0f, floor(0.5f * x), x);
    float shifted = fused(x, 2.0f, integer_shifter);
    float rest = fused(shifted - integer_shifter, -0.5f, x);
    return {bits_of(shifted), fused(rest, pi, rest * pi_low)};
}

__INGOT_INLINE float sine_near_zero(float r) {
    __INGOT_STRICT
    float z = r * r;
    return fused(z * polynomial(z, -0.166666538f, 0.0083320979f, -0.000195060231f), r, r);
}

__INGOT_INLINE float cosine_near_zero(float r) {
    __INGOT_STRICT
    return polynomial(r * r, 1.0f, -0.5f, 0.0416666418f, -0.00138871302f, 2.44120802e-05f);
}

/* The sine of the angle and `extra` right angles. */
__INGOT_INLINE float sine(reduced angle, uint extra) {
    uint quadrant = angle.quadrant + extra;
    float of_odd = cosine_near_zero(angle.radians);
    float of_even = sine_near_zero(angle.radians);
    return flip(quadrant & 1 ? of_odd : of_even, quadrant << 30);
}

__INGOT_INLINE float sin(float x) {
    return flip(sine(reduce(fabs(x)), 0), bits_of(x));
}
__INGOT_INLINE float cos(float x) {
    return sine(reduce(fabs(x)), 1);
}

__INGOT_INLINE float tan(float x) {
    reduced angle = reduce(fabs(x));
    return flip(divide(sine(angle, 0), sine(angle, 1)), bits_of(x));
}

/* A zero of these two takes no sign from its quadrant, which also gives tanpi its poles' signs. */
__INGOT_INLINE float sinpi(float x) {
    float result = sine(reduce_half_turns(fabs(x)), 0);
    return flip(result == 0.0f ? 0.0f : result, bits_of(x));
}

__INGOT_INLINE float cospi(float x) {
    float result = sine(reduce_half_turns(fabs(x)), 1);
    return from_bits(bits_of(result) == sign_mask ? 0 : bits_of(result));
}

__INGOT_INLINE float tanpi(float x) {
    return divide(sinpi(x), cospi(x));
}

/* asin(|x|) up to 1/2. Above that, asin(sqrt((1 - |x|) / 2)), which is half of acos(|x|). */
__INGOT_INLINE float folded_arcsine(float x) {
    __INGOT_STRICT
    float a = fabs(x);
    float z = a > 0.5f ? fused(a, -0.5f, 0.5f) : a * a;
    float root = sqrt(z);
    float s = a > 0.5f ? root : a;
    float tail =
        polynomial(z, 0.166667536f, 0.0749525204f, 0.0454760417f, 0.0241520926f, 0.0422117971f);
    return fused(z * tail, s, s);
}

__INGOT_INLINE float asin(float x) {
    __INGOT_STRICT
    float folded = folded_arcsine(x);
    return copysign(fabs(x) > 0.5f ? half_pi + fused(-2.0f, folded, half_pi_low) : folded, x);
}

__INGOT_INLINE float acos(float x) {
    __INGOT_STRICT
    float folded = folded_arcsine(x);
    float outer = x > 0.0f ? 2.0f * folded : pi + fused(-2.0f, folded, pi_low);
    return fabs(x) > 0.5f ? outer : half_pi + (half_pi_low - copysign(folded, x));
}

/* The angle of a point with x >= 0 and y >= 0, from the lesser of them over the greater. */
__INGOT_INLINE float first_quadrant_angle(float ratio, bool steep) {
    __INGOT_STRICT
    float z = ratio * ratio;
    float tail = polynomial(z, -0.333331525f, 0.199937686f, -0.142110243f, 0.106658928f,
                            -0.0755199343f, 0.0432094261f, -0.0163665209f, 0.00292035984f);
    float angle = fused(z * tail, ratio, ratio);
    return steep ? half_pi + (half_pi_low - angle) : angle;
}

__INGOT_INLINE float atan(float x) {
    float a = fabs(x);
    float inverse = divide(1.0f, a);
    return copysign(first_quadrant_angle(a > 1.0f ? inverse : a, a > 1.0f), x);
}

__INGOT_INLINE float atan2(float y, float x) {
    __INGOT_STRICT
    float rise = fabs(y);
    float run = fabs(x);
    bool steep = rise > run;
    float ratio = (steep ? run : rise) / (steep ? rise : run);
    ratio = rise != run ? ratio : rise == 0.0f ? 0.0f : 1.0f;
    float angle = first_quadrant_angle(ratio, steep);
    return copysign(bits_of(x) & sign_mask ? pi + (pi_low - angle) : angle, y);
}

} // namespace __ingot::precise
