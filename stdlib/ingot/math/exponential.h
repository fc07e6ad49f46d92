/* Exponentials, logarithms, powers and the hyperbolic functions. */
#pragma once

#include <ingot/math/basic.h>

namespace __ingot::precise {

/* A constant that is named `low` is what the float before it lacks. */
constexpr float ln_2 = 0.693147182f, ln_2_low = -1.90465421e-09f;
constexpr float log2_10 = 3.32192802f, log2_10_low = 7.05953696e-08f;
constexpr float log10_2 = 0.30103001f, log10_2_low = -1.43209888e-08f;
constexpr float log2_e = 1.44269502f;
constexpr float log10_e = 0.434294492f;

/* x times two to the integer in `shifted`. Two factors reach the subnormals and infinity. */
__INGOT_INLINE float scale(float x, float shifted, int bias = 0) {
    __INGOT_STRICT
    int exponent = int(bits_of(shifted) - bits_of(integer_shifter)) + bias;
    int first = exponent >> 1;
    return x * power_of_two(first) * power_of_two(exponent - first);
}

/* 2^r for |r| <= 1/2. */
__INGOT_INLINE float exp2_near_zero(float r) {
    return polynomial(r, 1.0f, ln_2, 0.240226477f, 0.0555035956f, 0.00961849932f, 0.00133909704f,
                      0.000153293106f);
}

/* e^x times 2^bias, for a bias of 0 or -1. */
__INGOT_INLINE float biased_exp(float x, int bias) {
    __INGOT_STRICT
    x = limit(x, -105.0f, 90.0f);
    float shifted = fused(x, log2_e, integer_shifter);
    float n = shifted - integer_shifter;
    float r = fused(n, -ln_2_low, fused(n, -ln_2, x));
    float near_one = polynomial(r, 1.0f, 1.0f, 0.49999994f, 0.166665211f, 0.0416682661f,
                                0.0083686756f, 0.00138207432f);
    return scale(near_one, shifted, bias);
}

__INGOT_INLINE float exp(float x) {
    return biased_exp(x, 0);
}

__INGOT_INLINE float exp2(float x) {
    __INGOT_STRICT
    x = limit(x, -152.0f, 129.0f);
    float shifted = x + integer_shifter;
    return scale(exp2_near_zero(x - (shifted - integer_shifter)), shifted);
}

__INGOT_INLINE float exp10(float x) {
    __INGOT_STRICT
    x = limit(x, -46.0f, 39.0f);
    float shifted = fused(x, log2_10, integer_shifter);
    float r = fused(x, log2_10_low, fused(x, log2_10, integer_shifter - shifted));
    return scale(exp2_near_zero(r), shifted);
}

/* A positive, finite number as mantissa * 2^exponent, with the mantissa within sqrt(2) of 1. */
struct centred {
    float mantissa;
    float exponent;
};

__INGOT_INLINE centred centre(float x) {
    __INGOT_STRICT
    constexpr uint root_of_half = 0x3F3504F3;
    bool subnormal = x < 0x1p-126f;
    uint offset = bits_of(subnormal ? x * 0x1p24f : x) - root_of_half;
    return {from_bits((offset & 0x7FFFFF) + root_of_half),
            float((int(offset) >> 23) - (subnormal ? 24 : 0))};
}

__INGOT_INLINE float log_near_one(float mantissa) {
    __INGOT_STRICT
    float f = mantissa - 1.0f;
    float tail =
        polynomial(f, -0.499999881f, 0.333333254f, -0.250016034f, 0.200020075f, -0.166086674f,
                   0.141809359f, -0.13245289f, 0.129109621f, -0.0762456283f);
    return fused(f * tail, f, f);
}

/* `regular` if x is positive and finite, and otherwise the logarithm of x in any base. */
__INGOT_INLINE float log_or_limit(float x, float regular) {
    float special = x == 0.0f ? -infinity : x > 0.0f ? infinity : not_a_number;
    return x > 0.0f && x < infinity ? regular : special;
}

__INGOT_INLINE float log(float x) {
    centred parts = centre(x);
    return log_or_limit(x, fused(parts.exponent, ln_2, log_near_one(parts.mantissa)));
}

__INGOT_INLINE float log2(float x) {
    centred parts = centre(x);
    return log_or_limit(x, fused(log_near_one(parts.mantissa), log2_e, parts.exponent));
}

__INGOT_INLINE float log10(float x) {
    __INGOT_STRICT
    centred parts = centre(x);
    float small = fused(log_near_one(parts.mantissa), log10_e, parts.exponent * log10_2_low);
    return log_or_limit(x, fused(parts.exponent, log10_2, small));
}

/* log(1 + x) for finite x >= 0. The second term makes up for the rounding of the sum. */
__INGOT_INLINE float log_of_one_plus(float x) {
    __INGOT_STRICT
    float sum = 1.0f + x;
    return log(sum) + (x - (sum - 1.0f)) / sum;
}

/* x^y for x >= 0. The exponent y * log2(x) reaches 150 and its fraction needs 24 bits, so it is
 * worked out in double. */
__INGOT_INLINE float power_of_magnitude(float x, float y) {
    __INGOT_STRICT
    centred parts = centre(x);
    double s = (double(parts.mantissa) - 1.0) / (double(parts.mantissa) + 1.0);
    double z = s * s;
    double series = 0.411671880930478 + z * 0.340744909361189;
    series = 2.88539008179016 + z * (0.961796673258486 + z * (0.577083599761755 + z * series));
    bool regular = x > 0.0f && x < infinity;
    double logarithm = regular ? s * series + parts.exponent : log_or_limit(x, 0.0f);
    double exponent = logarithm * y;
    exponent = exponent < -152.0 ? -152.0 : exponent > 129.0 ? 129.0 : exponent;
    float shifted = float(exponent) + integer_shifter;
    return scale(exp2_near_zero(float(exponent - (shifted - integer_shifter))), shifted);
}

/* x^y from |x|^y, by the rules of C. */
__INGOT_INLINE float signed_power(float x, float y, float magnitude) {
    __INGOT_STRICT
    bool whole = trunc(y) == y;
    bool odd = whole && trunc(0.5f * y) != 0.5f * y;
    float power = flip(magnitude, odd ? bits_of(x) : 0);
    power = x < 0.0f && x > -infinity && !whole ? not_a_number : power;
    return y == 0.0f || x == 1.0f || (x == -1.0f && fabs(y) == infinity) ? 1.0f : power;
}

__INGOT_INLINE float pow(float x, float y) {
    return signed_power(x, y, power_of_magnitude(fabs(x), y));
}

/* Metal leaves a negative x undefined, but real kernels count on powr(x, 3) being the cube. */
__INGOT_INLINE float powr(float x, float y) {
    return pow(x, y);
}

__INGOT_INLINE float cosh(float x) {
    __INGOT_STRICT
    float growing = biased_exp(fabs(x), -1);
    return growing + 0.25f / growing;
}

__INGOT_INLINE float sinh(float x) {
    __INGOT_STRICT
    float a = fabs(x);
    float z = a * a;
    float tail = polynomial(z, 0.166666672f, 0.00833331142f, 0.000198426351f, 2.78392508e-06f);
    float growing = biased_exp(a, -1);
    return copysign(a < 1.0f ? fused(z * tail, a, a) : growing - 0.25f / growing, x);
}

/* tanh(x), given 1 / (e^|2x| + 1). Near zero that would cancel, and a polynomial takes over. */
__INGOT_INLINE float tanh_from_logistic(float x, float logistic) {
    __INGOT_STRICT
    float a = fabs(x);
    float z = a * a;
    float tail =
        polynomial(z, -0.333332837f, 0.133314863f, -0.0537431724f, 0.0206497088f, -0.00571620278f);
    return copysign(a < 0.625f ? fused(z * tail, a, a) : fused(-2.0f, logistic, 1.0f), x);
}

__INGOT_INLINE float tanh(float x) {
    __INGOT_STRICT
    return tanh_from_logistic(x, 1.0f / (exp(limit(2.0f * fabs(x), 0.0f, 20.0f)) + 1.0f));
}

/* From 2^12 on, both inverses are log(2x) as far as a float can tell. */
__INGOT_INLINE float asinh(float x) {
    __INGOT_STRICT
    float a = fabs(x);
    bool large = a > 0x1p12f;
    float excess = a + a * a / (1.0f + sqrt(fused(a, a, 1.0f)));
    float result = log_of_one_plus(large ? a - 1.0f : excess) + (large ? ln_2 : 0.0f);
    return a < infinity ? copysign(result, x) : x;
}

__INGOT_INLINE float acosh(float x) {
    __INGOT_STRICT
    float t = x - 1.0f;
    bool large = x > 0x1p12f;
    float excess = t + sqrt(fused(t, t, 2.0f * t));
    float result = log_of_one_plus(large ? t : excess) + (large ? ln_2 : 0.0f);
    return x < 1.0f ? not_a_number : x < infinity ? result : x;
}

__INGOT_INLINE float atanh(float x) {
    __INGOT_STRICT
    float a = fabs(x);
    float result = 0.5f * log_of_one_plus(2.0f * a / (1.0f - a));
    return copysign(a < 1.0f ? result : a == 1.0f ? infinity : not_a_number, x);
}

} // namespace __ingot::precise
