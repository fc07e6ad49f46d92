/* The math builtins of Apple's compiler, on which programs build overloads of their own. Most end
 * with a mode: __METAL_PRECISE_MATH__, __METAL_FAST_MATH__ or __METAL_MAYBE_FAST_MATH__. */
#pragma once

#include <ingot/math.h>

#define __INGOT_BUILTIN(name, parameters, arguments)                \
    template <class T> __INGOT_INLINE T __metal_##name parameters { \
        return mode == 0   ? metal::precise::name arguments         \
               : mode == 1 ? metal::fast::name arguments            \
                           : metal::name arguments;                 \
    }
#define __INGOT_UNARY(name) __INGOT_BUILTIN(name, (T x, int mode = 2), (x))
#define __INGOT_BINARY(name) __INGOT_BUILTIN(name, (T x, T y, int mode = 2), (x, y))
#define __INGOT_TERNARY(name) __INGOT_BUILTIN(name, (T x, T y, T z, int mode = 2), (x, y, z))

// clang-format off
__INGOT_UNARY(acos) __INGOT_UNARY(acosh) __INGOT_UNARY(asin) __INGOT_UNARY(asinh)
__INGOT_UNARY(atan) __INGOT_UNARY(atanh) __INGOT_UNARY(ceil) __INGOT_UNARY(cos)
__INGOT_UNARY(cosh) __INGOT_UNARY(cospi) __INGOT_UNARY(exp) __INGOT_UNARY(exp10)
__INGOT_UNARY(exp2) __INGOT_UNARY(fabs) __INGOT_UNARY(floor) __INGOT_UNARY(fract)
__INGOT_UNARY(log) __INGOT_UNARY(log10) __INGOT_UNARY(log2) __INGOT_UNARY(rint)
__INGOT_UNARY(round) __INGOT_UNARY(rsqrt) __INGOT_UNARY(sin) __INGOT_UNARY(sinh)
__INGOT_UNARY(sinpi) __INGOT_UNARY(sqrt) __INGOT_UNARY(tan) __INGOT_UNARY(tanh)
__INGOT_UNARY(tanpi) __INGOT_UNARY(trunc)
__INGOT_BINARY(atan2) __INGOT_BINARY(copysign) __INGOT_BINARY(divide) __INGOT_BINARY(fdim)
__INGOT_BINARY(fmax) __INGOT_BINARY(fmin) __INGOT_BINARY(fmod) __INGOT_BINARY(nextafter)
__INGOT_BINARY(pow) __INGOT_BINARY(powr)
__INGOT_TERNARY(fma) __INGOT_TERNARY(fmax3) __INGOT_TERNARY(fmedian3) __INGOT_TERNARY(fmin3)
// clang-format on

#undef __INGOT_BUILTIN
#undef __INGOT_UNARY
#undef __INGOT_BINARY
#undef __INGOT_TERNARY

                                                    template <class T, class Exponent>
                                                    __INGOT_INLINE T
    __metal_ldexp(T x, Exponent exponent, int = 2) {
    return metal::ldexp(x, exponent);
}

template <class T, class Exponent> __INGOT_INLINE T __metal_frexp(T x, Exponent *exponent) {
    return metal::frexp(x, *exponent);
}
