/* The functions that have a quicker form within the bounds of Metal's fast math. A name that is
 * not defined here is the precise one. Infinities and NaNs give what they do there. */
#pragma once

#include <ingot/math/exponential.h>
#include <ingot/math/trigonometric.h>

namespace __ingot::fast {

using namespace precise;

/* An angle in turns, from -1/2 to 1/2. The product is exact, so that the angles of a rotary
 * embedding, which reach 10^6, lose nothing here. */
__INGOT_INLINE float turns(float x) {
    __INGOT_STRICT
    constexpr float per_radian = 0.159154937f;
    constexpr float per_radian_low = 6.42063824e-09f;
    float rest = fused(x, per_radian_low, fused(x, per_radian, -rint(x * per_radian)));
    return rest - rint(rest);
}

__INGOT_INLINE float divide(float x, float y) {
#pragma clang fp reciprocal(on)
    return x / y;
}

#ifdef __NVPTX__

/* These are the special function unit's instructions. As on Apple's GPUs, they take a subnormal
 * for zero. */
__INGOT_INLINE float sqrt(float x) {
    return __nvvm_sqrt_approx_ftz_f(x);
}
__INGOT_INLINE float rsqrt(float x) {
    return __nvvm_rsqrt_approx_ftz_f(x);
}
__INGOT_INLINE float exp2(float x) {
    return __nvvm_ex2_approx_ftz_f(x);
}

/* log2(x) times a factor. The unit would add the exponent without rounding, and miss Metal's bound
 * by a fraction of an ulp, so it is given the mantissa alone. Zeros, infinities, NaNs and signs
 * survive the scaling. */
__INGOT_INLINE float scaled_log2(float x, float factor) {
    __INGOT_STRICT
    uint field = bits_of(x) & 0x7F800000;
    field = field < 0x7E800000 ? field : 0x7E800000;
    float exponent = from_bits(bits_of(0x1p23f) | field >> 23) - (0x1p23f + 127);
    float fraction = __nvvm_lg2_approx_ftz_f(x * from_bits(0x7F000000 - field));
    return fused(fraction, factor, exponent * factor);
}
__INGOT_INLINE float log2(float x) {
    return scaled_log2(x, 1.0f);
}

/* Near zero the unit's absolute error would swamp the sine, which is then the angle itself. */
__INGOT_INLINE float sin(float x) {
    return fabs(x) < 0x1p-7f ? x : __nvvm_sin_approx_ftz_f(turns(x) * (2.0f * pi));
}
__INGOT_INLINE float cos(float x) {
    return __nvvm_cos_approx_ftz_f(turns(x) * (2.0f * pi));
}

__INGOT_INLINE float exp(float x) {
    return exp2(x * log2_e);
}
__INGOT_INLINE float exp10(float x) {
    return exp2(x * log2_10);
}
__INGOT_INLINE float log(float x) {
    return scaled_log2(x, ln_2);
}
__INGOT_INLINE float log10(float x) {
    return log2(x) * log10_2;
}
__INGOT_INLINE float power_of_magnitude(float x, float y) {
    return exp2(y * __nvvm_lg2_approx_ftz_f(x));
}

__INGOT_INLINE float tanh(float x) {
    float growing = exp2(fabs(x) * (2.0f * log2_e));
    return tanh_from_logistic(x, __nvvm_rcp_approx_ftz_f(growing + 1.0f));
}

#else

__INGOT_INLINE float rsqrt(float x) {
    return precise::divide(1.0f, sqrt(x));
}

/* For t from -1/4 to 1/4. */
__INGOT_INLINE float sine_of_turns(float t) {
    __INGOT_STRICT
    float tail = polynomial(t * t, -41.3417625f, 81.6082916f, -76.7189789f, 40.8036575f);
    return limit(fused(t, 2.0f * pi, t * t * t * tail), -1.0f, 1.0f);
}

__INGOT_INLINE float sin(float x) {
    __INGOT_STRICT
    float t = turns(x);
    return sine_of_turns(fabs(t) > 0.25f ? copysign(0.5f, t) - t : t);
}

__INGOT_INLINE float cos(float x) {
    __INGOT_STRICT
    return sine_of_turns(0.25f - fabs(turns(x)));
}

#endif

__INGOT_INLINE float tan(float x) {
    return divide(sin(x), cos(x));
}

__INGOT_INLINE float pow(float x, float y) {
    if (__builtin_constant_p(y) && (y == 2.0f || y == 3.0f)) {
        return y == 2.0f ? x * x : x * x * x;
    }
    return signed_power(x, y, power_of_magnitude(fabs(x), y));
}

__INGOT_INLINE float powr(float x, float y) {
    return pow(x, y);
}

} // namespace __ingot::fast
