/* The math functions whose results are exact or correctly rounded, and what the others are built
 * from. All of this folder is for one float at a time; ingot/math.h makes the rest from it.
 *
 * Special cases are selects rather than branches, so that a loop over threads can be vectorised.
 */
#pragma once

#include <ingot/scalar.h>

/* Opens a function whose order of operations matters, whatever the program's math mode. */
#define __INGOT_STRICT _Pragma("clang fp reassociate(off) reciprocal(off) contract(off)")

namespace __ingot::precise {

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");
constexpr uint sign_mask = 0x80000000;

__INGOT_INLINE constexpr uint bits_of(float x) {
    return __builtin_bit_cast(uint, x);
}
__INGOT_INLINE constexpr float from_bits(uint bits) {
    return __builtin_bit_cast(float, bits);
}

/* Negates x if the top bit of `sign` is set. */
__INGOT_INLINE float flip(float x, uint sign) {
    return from_bits(bits_of(x) ^ (sign & sign_mask));
}

/* For exponents from -126 to 127. */
__INGOT_INLINE float power_of_two(int exponent) {
    return from_bits(uint(exponent + 127) << 23);
}

/* a * b + c with an exact product. Where there is no such instruction, the sum is rounded twice. */
__INGOT_INLINE float fused(float a, float b, float c) {
    __INGOT_STRICT
#if defined(__x86_64__) && !defined(__FMA__)
    return float(double(a) * double(b) + double(c));
#else
    return __builtin_fmaf(a, b, c);
#endif
}

/* The coefficients are minimax fits for relative error, and begin with the constant term. */
template <class... Rest> __INGOT_INLINE float polynomial(float x, float first, Rest... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return first;
    } else {
        return fused(polynomial(x, rest...), x, first);
    }
}

/* Adding this to a float under 2^22 rounds it to an integer, and leaves that in the low bits. */
constexpr float integer_shifter = 0x1.8p23f;

/* A NaN passes through. */
__INGOT_INLINE float limit(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

__INGOT_INLINE constexpr float fabs(float x) {
    return __builtin_fabsf(x);
}
__INGOT_INLINE constexpr float abs(float x) {
    return __builtin_fabsf(x);
}
__INGOT_INLINE constexpr float copysign(float x, float y) {
    return __builtin_copysignf(x, y);
}
__INGOT_INLINE float floor(float x) {
    return __builtin_floorf(x);
}
__INGOT_INLINE float ceil(float x) {
    return __builtin_ceilf(x);
}
__INGOT_INLINE float trunc(float x) {
    return __builtin_truncf(x);
}
__INGOT_INLINE float rint(float x) {
    return __builtin_rintf(x);
}
__INGOT_INLINE float round(float x) {
    return __builtin_roundf(x);
}
__INGOT_INLINE float fma(float a, float b, float c) {
    __INGOT_STRICT
    return __builtin_fmaf(a, b, c);
}

#ifdef __x86_64__
/* LLVM would make these selects itself, except for widened halves, where it makes a call. */
__INGOT_INLINE constexpr float fmin(float x, float y) {
    float least = x < y ? x : y;
    return y != y ? x : least;
}
__INGOT_INLINE constexpr float fmax(float x, float y) {
    float most = x > y ? x : y;
    return y != y ? x : most;
}
#else
__INGOT_INLINE constexpr float fmin(float x, float y) {
    return __builtin_fminf(x, y);
}
__INGOT_INLINE constexpr float fmax(float x, float y) {
    return __builtin_fmaxf(x, y);
}
#endif
__INGOT_INLINE float fmin3(float x, float y, float z) {
    return fmin(fmin(x, y), z);
}
__INGOT_INLINE float fmax3(float x, float y, float z) {
    return fmax(fmax(x, y), z);
}
__INGOT_INLINE float fmedian3(float x, float y, float z) {
    return fmax(fmin(x, y), fmin(fmax(x, y), z));
}

__INGOT_INLINE float fdim(float x, float y) {
    return x <= y ? 0.0f : x - y;
}

__INGOT_INLINE float divide(float x, float y) {
    __INGOT_STRICT
    return x / y;
}

__INGOT_INLINE float sqrt(float x) {
#ifdef __NVPTX__
    return __nvvm_sqrt_rn_f(x);
#else
    return __builtin_sqrtf(x);
#endif
}

/* One third-order step from an estimate, in double, is enough to round correctly. */
__INGOT_INLINE float rsqrt(float x) {
    __INGOT_STRICT
#ifdef __NVPTX__
    float estimate = __nvvm_rsqrt_approx_f(x);
#else
    float estimate = 1.0f / sqrt(x);
#endif
    double y = estimate;
    double error = 1.0 - double(x) * y * y;
    float refined = float(y + y * error * (0.5 + 0.375 * error));
    return x > 0.0f && x < infinity ? refined : estimate;
}

__INGOT_INLINE float fract(float x) {
    __INGOT_STRICT
    float fraction = x - floor(x);
    fraction = fraction > 0x1.fffffep-1f ? 0x1.fffffep-1f : fraction;
    return fabs(x) == infinity || x == 0.0f ? copysign(0.0f, x) : fraction;
}

__INGOT_INLINE float modf(float x, float &whole) {
    __INGOT_STRICT
    whole = trunc(x);
    return copysign(fabs(x) == infinity ? 0.0f : x - whole, x);
}

__INGOT_INLINE float frexp(float x, int &exponent) {
    __INGOT_STRICT
    bool subnormal = fabs(x) < 0x1p-126f;
    bool special = x == 0.0f || !(fabs(x) < infinity);
    uint bits = bits_of(subnormal ? x * 0x1p24f : x);
    exponent = special ? 0 : int(bits >> 23 & 0xFF) - (subnormal ? 150 : 126);
    return special ? x : from_bits((bits & 0x807FFFFF) | 0x3F000000);
}

__INGOT_INLINE int ilogb(float x) {
    int exponent;
    frexp(x, exponent);
    return fabs(x) == infinity ? 0x7FFFFFFF : fabs(x) > 0.0f ? exponent - 1 : int(sign_mask);
}

/* The product is exact in double, so a subnormal result is rounded once. */
__INGOT_INLINE float ldexp(float x, int exponent) {
    exponent = exponent < -300 ? -300 : exponent > 300 ? 300 : exponent;
    return float(double(x) * __builtin_bit_cast(double, ulong(exponent + 1023) << 52));
}

/* Long division, 22 bits of the quotient at a time. A rounded quotient is at most one too high,
 * and every remainder is exact. */
__INGOT_INLINE float fmod(float x, float y) {
    __INGOT_STRICT
    float rest = fabs(x);
    float divisor = fabs(y);
    if (!(rest < infinity && divisor > 0.0f)) {
        return not_a_number;
    }
    while (rest >= divisor) {
        float step = divisor;
        if (rest > divisor * 0x1p23f) {
            step = ldexp(divisor, ilogb(rest) - ilogb(divisor) - 22);
        }
        rest = fused(-trunc(rest / step), step, rest);
        rest = rest < 0.0f ? rest + step : rest;
    }
    return copysign(rest, x);
}

/* The neighbour of x on the side of y, in the format of T, whose bits are a `Bits`. */
template <class Bits, class T> __INGOT_INLINE T neighbour(T x, T y) {
    constexpr Bits sign = Bits(1) << (8 * sizeof(T) - 1);
    Bits bits = bit_cast<Bits>(x) + ((x < y) == (x > T(0)) ? 1 : -1);
    bits = x == T(0) ? (bit_cast<Bits>(y) & sign) | 1 : bits;
    return x < y || x > y ? bit_cast<T>(bits) : __builtin_isnan(float(x)) ? x : y;
}

} // namespace __ingot::precise
