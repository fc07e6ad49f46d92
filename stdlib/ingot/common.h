/* The common and relational functions. */
#pragma once

#include <ingot/math.h>

namespace __ingot {

template <class T> __INGOT_INLINE constexpr T magnitude(T x) {
    if constexpr (is_real<T>) {
        return T(precise::fabs(x));
    } else {
        return x < T(0) ? T(0 - ulong(x)) : x;
    }
}

template <class T> __INGOT_INLINE constexpr T clamp(T x, T low, T high) {
    return lesser(greater(x, low), high);
}

template <class T> __INGOT_INLINE constexpr T median(T a, T b, T c) {
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

template <class T> constexpr float least_normal = __is_same(T, half) ? 0x1p-14f : 0x1p-126f;

__INGOT_INLINE constexpr float saturate(float x) {
    return clamp(x, 0.0f, 1.0f);
}
__INGOT_INLINE constexpr float mix(float x, float y, float share) {
    return x + (y - x) * share;
}
__INGOT_INLINE constexpr float step(float edge, float x) {
    return x < edge ? 0.0f : 1.0f;
}

__INGOT_INLINE constexpr float smoothstep(float low, float high, float x) {
    float t = saturate((x - low) / (high - low));
    return t * t * (3.0f - 2.0f * t);
}

__INGOT_INLINE constexpr float sign(float x) {
    return x != x ? 0.0f : precise::copysign(x == 0.0f ? 0.0f : 1.0f, x);
}

} // namespace __ingot

namespace metal {

#define __INGOT_ORDERED(T)                                 \
    __INGOT_INLINE constexpr T abs(T x) {                  \
        return __ingot::magnitude(x);                      \
    }                                                      \
    __INGOT_INLINE constexpr T min(T a, T b) {             \
        return __ingot::lesser(a, b);                      \
    }                                                      \
    __INGOT_INLINE constexpr T max(T a, T b) {             \
        return __ingot::greater(a, b);                     \
    }                                                      \
    __INGOT_INLINE constexpr T clamp(T x, T low, T high) { \
        return __ingot::clamp(x, low, high);               \
    }

__INGOT_ORDERED(float)
__INGOT_ORDERED(int)
__INGOT_ORDERED(uint)
__INGOT_ORDERED(long)
__INGOT_ORDERED(ulong)
#undef __INGOT_ORDERED

/* A bfloat converts to most of those equally well. */
#define __INGOT_OF_BFLOAT(name)                                                                 \
    template <class... T,                                                                       \
              enable_if_t<(__is_same(T, bfloat) || ...) && (__is_convertible(T, float) && ...), \
                          int> = 0>                                                             \
    __INGOT_INLINE constexpr float name(T... values) {                                          \
        return name(float(values)...);                                                          \
    }
__INGOT_OF_BFLOAT(abs)
__INGOT_OF_BFLOAT(min)
__INGOT_OF_BFLOAT(max)
__INGOT_OF_BFLOAT(clamp)
#undef __INGOT_OF_BFLOAT

__INGOT_BY_COMPONENT(abs, operand, (T x), __ingot::magnitude(x))
__INGOT_BY_COMPONENT(min, operand, (auto... x), __ingot::lesser(T(x)...))
__INGOT_BY_COMPONENT(max, operand, (auto... x), __ingot::greater(T(x)...))
__INGOT_BY_COMPONENT(clamp, operand, (auto... x), __ingot::clamp(T(x)...))
__INGOT_BY_COMPONENT(median3, operand, (auto... x), __ingot::median(T(x)...))
__INGOT_BY_COMPONENT(min3, operand, (T a, T b, T c), __ingot::lesser(__ingot::lesser(a, b), c))
__INGOT_BY_COMPONENT(max3, operand, (T a, T b, T c), __ingot::greater(__ingot::greater(a, b), c))

#define __INGOT_COMMON(name) \
    using __ingot::name;     \
    __INGOT_OVERLOAD(name, real_operand, __ingot::through_float<T, __ingot::name>())

__INGOT_COMMON(mix)
__INGOT_COMMON(sign)
__INGOT_COMMON(smoothstep)
__INGOT_COMMON(step)
#undef __INGOT_COMMON

using __ingot::saturate;
__INGOT_BY_COMPONENT(saturate, real_operand, (T x), __ingot::clamp(x, T(0), T(1)))

__INGOT_EVERYWHERE(abs)
__INGOT_EVERYWHERE(clamp)
__INGOT_EVERYWHERE(max)
__INGOT_EVERYWHERE(max3)
__INGOT_EVERYWHERE(median3)
__INGOT_EVERYWHERE(min)
__INGOT_EVERYWHERE(min3)
__INGOT_EVERYWHERE(saturate)

#define __INGOT_TEST(name, parameters, ...)         \
    __INGOT_INLINE constexpr bool name parameters { \
        using T = float;                            \
        return __VA_ARGS__;                         \
    }                                               \
    __INGOT_BY_COMPONENT(name, real_operand, parameters, __VA_ARGS__)

__INGOT_TEST(isnan, (float x), x != x)
__INGOT_TEST(isinf, (float x), __builtin_isinf(x) != 0)
__INGOT_TEST(isfinite, (float x), __builtin_isfinite(x) != 0)
__INGOT_TEST(isnormal, (float x),
             __builtin_isfinite(x) && __builtin_fabsf(x) >= __ingot::least_normal<T>)
__INGOT_TEST(isordered, (float x, float y), x == x && y == y)
__INGOT_TEST(isunordered, (float x, float y), x != x || y != y)
#undef __INGOT_TEST

/* Widening a NaN need not keep its sign, so each type is asked in its own bits. */
__INGOT_INLINE constexpr bool signbit(float x) {
    return __ingot::bit_cast<int>(x) < 0;
}
__INGOT_BY_COMPONENT(signbit, real_operand, (T x),
                     __ingot::bit_cast<conditional_t<sizeof(T) == 4, int, short>>(x) < 0)

__INGOT_INLINE constexpr bool all(bool x) {
    return x;
}
__INGOT_INLINE constexpr bool any(bool x) {
    return x;
}

template <int Count, bool Packed> __INGOT_INLINE constexpr bool all(vec<bool, Count, Packed> x) {
    return __ingot::sum<int>(x) == Count;
}

template <int Count, bool Packed> __INGOT_INLINE constexpr bool any(vec<bool, Count, Packed> x) {
    return __ingot::sum<int>(x) != 0;
}

__INGOT_INLINE constexpr float select(float if_false, float if_true, bool condition) {
    return condition ? if_true : if_false;
}

template <class A, class B, class Condition,
          class T = typename conditional_t<__is_same(A, bfloat) && __is_same(B, bfloat),
                                           type_identity<bfloat>, __ingot::operand_for<A, B>>::type>
__INGOT_INLINE constexpr auto select(A if_false, B if_true, Condition condition) {
    return __ingot::map([](auto a, auto b, bool c) __INGOT_LAMBDA { return c ? T(b) : T(a); },
                        if_false, if_true, condition);
}

} // namespace metal
