/* The math functions, in metal::precise, in metal::fast, and in metal as one or the other. */
#pragma once

#include <ingot/math/fast.h>
#include <ingot/overload.h>

namespace __ingot {

#ifdef __INGOT_FAST_MATH__
namespace chosen = fast;
#else
namespace chosen = precise;
#endif

/* Rises or falls as x grows. A NaN comes lowest. */
template <bool Rising> __INGOT_INLINE constexpr short rank(half x) {
    short bits = bit_cast<short>(x);
    short size = bits & 0x7FFF;
    return size > 0x7C00 ? -0x8000 : (bits >= 0) == Rising ? size : -size;
}

/* Of two numbers, one that is a NaN gives way. */
template <bool Greater, class T> __INGOT_INLINE constexpr T extreme(T a, T b) {
    if constexpr (!is_real<T>) {
        return (Greater ? a < b : b < a) ? b : a;
#ifdef __x86_64__
    } else if constexpr (__is_same(T, half)) {
        /* LLVM would make a call for each pair of halves, so their bits are put in order. */
        return rank<Greater>(a) < rank<Greater>(b) ? b : a;
#endif
    } else {
        return T(Greater ? precise::fmax(a, b) : precise::fmin(a, b));
    }
}

template <class T> __INGOT_INLINE constexpr T lesser(T a, T b) {
    return extreme<false>(a, b);
}
template <class T> __INGOT_INLINE constexpr T greater(T a, T b) {
    return extreme<true>(a, b);
}

/* The largest number under one. */
template <class T> constexpr float below_one = __is_same(T, half) ? 0x1.ffcp-1f : 0x1.fep-1f;
template <> constexpr float below_one<float> = 0x1.fffffep-1f;

template <class T> __INGOT_INLINE T fract(T x) {
    float fraction = precise::fract(x);
    return T(fraction > below_one<T> ? below_one<T> : fraction);
}

template <class T> __INGOT_INLINE T fma(T a, T b, T c) {
    __INGOT_STRICT
    if constexpr (__is_same(T, half)) {
#ifdef __NVPTX__
        return __builtin_fmaf16(a, b, c);
#else
        /* The product is exact in a float. An inexact sum is moved to its odd neighbour, so that
         * the second rounding gives what a single one would. */
        float product = float(a) * float(b);
        float sum = product + float(c);
        float kept = sum - product;
        float lost = (product - (sum - kept)) + (float(c) - kept);
        uint bits = precise::bits_of(sum);
        uint odd = (bits - ((bits ^ precise::bits_of(lost)) >> 31)) | 1;
        return half(precise::fabs(lost) > 0.0f ? precise::from_bits(odd) : sum);
#endif
    } else {
        return T(precise::fma(a, b, c));
    }
}

/* For a function with a second result, which `outputs` takes by components. */
template <class Value, class Outputs, class Function>
__INGOT_INLINE auto map_with_outputs(Function function, Value values, Outputs &outputs) {
    static_assert(count<Value> == count<Outputs>, "the two arguments differ in length");
    if constexpr (is_vector<Value>) {
        metal::vec<element<Value>, count<Value>> results;
#pragma unroll
        for (int i = 0; i < count<Value>; ++i) {
            results[i] = function(values[i], outputs[i]);
        }
        return results;
    } else {
        return function(values, outputs);
    }
}

} // namespace __ingot

/* A half's bound is one unit of its own last place, which near a zero of the function asks for
 * more than fast math gives: `for_half` names the form that is good enough. */
#define __INGOT_MATH(name, for_half)                                                            \
    namespace precise {                                                                         \
    using __ingot::precise::name;                                                               \
    __INGOT_OVERLOAD(name, vector_operand, __ingot::through_float<T, __ingot::precise::name>()) \
    }                                                                                           \
    namespace fast {                                                                            \
    using __ingot::fast::name;                                                                  \
    __INGOT_OVERLOAD(name, vector_operand, __ingot::through_float<T, __ingot::fast::name>())    \
    }                                                                                           \
    using __ingot::chosen::name;                                                                \
    __INGOT_OVERLOAD(                                                                           \
        name, real_operand,                                                                     \
        conditional_t<__is_same(T, float), __ingot::through_float<T, __ingot::chosen::name>,    \
                      __ingot::through_float<T, __ingot::for_half::name>>())

/* A function that has only one form. */
#define __INGOT_EVERYWHERE(name) \
    namespace precise {          \
    using metal::name;           \
    }                            \
    namespace fast {             \
    using metal::name;           \
    }

#define __INGOT_SINGLE(name)      \
    using __ingot::precise::name; \
    __INGOT_OVERLOAD(name, real_operand, __ingot::through_float<T, __ingot::precise::name>())

namespace metal {

__INGOT_MATH(cos, precise)
__INGOT_MATH(divide, precise)
__INGOT_MATH(exp, chosen)
__INGOT_MATH(exp10, chosen)
__INGOT_MATH(exp2, chosen)
__INGOT_MATH(log, precise)
__INGOT_MATH(log10, precise)
__INGOT_MATH(log2, precise)
__INGOT_MATH(pow, precise)
__INGOT_MATH(powr, precise)
__INGOT_MATH(rsqrt, chosen)
__INGOT_MATH(sin, precise)
__INGOT_MATH(sqrt, precise)
__INGOT_MATH(tan, precise)
__INGOT_MATH(tanh, chosen)

// clang-format off
#define __INGOT_SINGLE_FORMS(X)                                                                  \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atan2) X(atanh) X(ceil) X(copysign) X(cosh)      \
    X(cospi) X(fabs) X(fdim) X(floor) X(fmax3) X(fmedian3) X(fmin3) X(fmod) X(rint) X(round)     \
    X(sinh) X(sinpi) X(tanpi) X(trunc)
// clang-format on

__INGOT_SINGLE_FORMS(__INGOT_SINGLE)

using __ingot::precise::fma;
using __ingot::precise::fmax;
using __ingot::precise::fmin;
using __ingot::precise::fract;
using __ingot::precise::frexp;
using __ingot::precise::ilogb;
using __ingot::precise::ldexp;
using __ingot::precise::modf;

__INGOT_BY_COMPONENT(fma, real_operand, (auto... x), __ingot::fma(T(x)...))
__INGOT_BY_COMPONENT(fmax, real_operand, (auto... x), __ingot::greater(T(x)...))
__INGOT_BY_COMPONENT(fmin, real_operand, (auto... x), __ingot::lesser(T(x)...))
__INGOT_BY_COMPONENT(fract, real_operand, (T x), __ingot::fract(x))
__INGOT_BY_COMPONENT(ilogb, real_operand, (float x), __ingot::precise::ilogb(x))
__INGOT_BY_COMPONENT(
    nextafter, real_operand, (auto... x),
    __ingot::precise::neighbour<conditional_t<sizeof(T) == 4, uint, ushort>>(T(x)...))

template <class Value, class Exponent, class T = __ingot::real_operand<Value>>
__INGOT_INLINE auto ldexp(Value x, Exponent exponent) {
    return __ingot::map([](float x, int k) __INGOT_LAMBDA { return T(ldexp(x, k)); }, x, exponent);
}

template <class Value, class Exponent, class T = __ingot::real_operand<Value>>
__INGOT_INLINE auto frexp(Value x, Exponent &exponent) {
    auto scalar = [](float x, int &k) __INGOT_LAMBDA { return T(frexp(x, k)); };
    return __ingot::map_with_outputs(scalar, x, exponent);
}

template <class Value, class T = __ingot::real_operand<Value>>
__INGOT_INLINE Value modf(type_identity_t<Value> x, Value &whole) {
    auto scalar = [](float x, T &rounded) __INGOT_LAMBDA {
        float wide;
        T fraction(modf(x, wide));
        rounded = T(wide);
        return fraction;
    };
    return __ingot::map_with_outputs(scalar, x, whole);
}

/* The optimiser shares the reduction of the angle between the two. */
#define __INGOT_SINCOS(space)                                              \
    template <class Value, class = __ingot::real_operand<Value>>           \
    __INGOT_INLINE Value sincos(type_identity_t<Value> x, Value &cosine) { \
        cosine = space::cos(x);                                            \
        return space::sin(x);                                              \
    }

__INGOT_SINCOS(metal)
namespace precise {
__INGOT_SINCOS(precise)
}
namespace fast {
__INGOT_SINCOS(fast)
}

__INGOT_SINGLE_FORMS(__INGOT_EVERYWHERE)
#undef __INGOT_SINGLE_FORMS
__INGOT_EVERYWHERE(fma)
__INGOT_EVERYWHERE(fmax)
__INGOT_EVERYWHERE(fmin)
__INGOT_EVERYWHERE(fract)
__INGOT_EVERYWHERE(frexp)
__INGOT_EVERYWHERE(ilogb)
__INGOT_EVERYWHERE(ldexp)
__INGOT_EVERYWHERE(modf)
__INGOT_EVERYWHERE(nextafter)

} // namespace metal

#undef __INGOT_MATH
#undef __INGOT_SINCOS
#undef __INGOT_SINGLE
