/* bfloat: the upper half of a float.
 *
 * It is a class because clang's __bf16 cannot be cast to or from half, and narrows through a
 * library call. It converts implicitly from integers, and to float and every integer but int.
 * That one is left out because `condition ? value : 0` would have no type.
 */
#pragma once

#include <ingot/traits.h>

namespace __ingot {

template <class T> constexpr bool is_whole = __is_integral(T) || __is_enum(T);

__INGOT_INLINE constexpr ushort round_to_bfloat(float value) {
#ifdef __NVPTX__
    if (!__builtin_is_constant_evaluated() && !__builtin_constant_p(value)) {
        return bit_cast<ushort>(__nvvm_f2bf16_rn(value));
    }
#endif
    uint bits = bit_cast<uint>(value);
    uint rounded = bits + 0x7FFF + (bits >> 16 & 1);
    return (value != value ? bits | 0x400000 : rounded) >> 16;
}

/* Exact, but that the bits which a float cannot hold are folded into its last one, so that a later
 * rounding to fewer bits gives what a single rounding would. */
template <class Integer> __INGOT_INLINE constexpr float to_float_for_rounding(Integer value) {
    if constexpr (sizeof(Integer) <= 2) {
        return float(value);
    } else {
        bool negative = value < Integer(0);
        ulong magnitude = negative ? 0 - ulong(value) : ulong(value);
        int excess = 40 - __builtin_clzl(magnitude | 0x800000);
        ulong lost = (ulong(1) << excess) - 1;
        float rounded = float((magnitude | ((magnitude & lost) + lost)) & ~lost);
        return negative ? -rounded : rounded;
    }
}

} // namespace __ingot

struct bfloat {
    ushort __bits;

    bfloat() = default;
    __INGOT_INLINE constexpr explicit bfloat(float value)
        : __bits(__ingot::round_to_bfloat(value)) {}
    template <class T, metal::enable_if_t<__ingot::is_whole<T>, int> = 0>
    __INGOT_INLINE constexpr bfloat(T value) : bfloat(__ingot::to_float_for_rounding(value)) {}

    template <class Same, metal::enable_if_t<__is_same(Same, bfloat), int> = 0>
    __INGOT_INLINE bfloat(const volatile Same &other) : __bits(other.__bits) {}

    template <class T, metal::enable_if_t<__is_same(T, float), int> = 0>
    __INGOT_INLINE constexpr operator T() const {
        return __ingot::bit_cast<float>(uint(__bits) << 16);
    }
    template <class T, metal::enable_if_t<__is_same(T, float), int> = 0>
    __INGOT_INLINE operator T() const volatile {
        return __ingot::bit_cast<float>(uint(__bits) << 16);
    }
    template <class T, metal::enable_if_t<__is_integral(T) && !__is_same(T, int), char> = 0>
    __INGOT_INLINE constexpr operator T() const {
        return T(float(*this));
    }
    template <class T,
              metal::enable_if_t<__is_same(T, int) || __is_same(T, half) || __is_same(T, double),
                                 long> = 0>
    __INGOT_INLINE constexpr explicit operator T() const {
        return T(float(*this));
    }

    template <class T, metal::enable_if_t<__is_floating_point(T), int> = 0>
    __INGOT_INLINE constexpr bfloat &operator=(T value) {
        return *this = bfloat(value);
    }

    /* A built-in type takes a class that converts to any number. */
    template <class T, metal::enable_if_t<__is_class(T) && !__is_convertible(const T &, bfloat) &&
                                              __is_convertible(const T &, float),
                                          long> = 0>
    __INGOT_INLINE constexpr bfloat &operator=(const T &value) {
        float number = value;
        return *this = number;
    }

    template <class = void> __INGOT_INLINE void operator=(bfloat other) volatile {
        __bits = other.__bits;
    }

    __INGOT_INLINE constexpr bfloat operator+() const { return *this; }
    __INGOT_INLINE constexpr bfloat operator-() const {
        return __ingot::bit_cast<bfloat>(ushort(__bits ^ 0x8000));
    }
    __INGOT_INLINE constexpr bfloat &operator++() { return *this = float(*this) + 1.0f; }
    __INGOT_INLINE constexpr bfloat &operator--() { return *this = float(*this) - 1.0f; }
    __INGOT_INLINE constexpr bfloat operator++(int) {
        bfloat before = *this;
        ++*this;
        return before;
    }
    __INGOT_INLINE constexpr bfloat operator--(int) {
        bfloat before = *this;
        --*this;
        return before;
    }

    /* The type in which an operation is done, if one operand is a bfloat and the other a number. */
    template <class A, class B>
    using __common = metal::enable_if_t<
        (__is_same(A, bfloat) && (__is_same(B, bfloat) || __is_arithmetic(B))) ||
            (__is_arithmetic(A) && __is_same(B, bfloat)),
        metal::conditional_t<__is_floating_point(A) || __is_floating_point(B), float, bfloat>>;

#define __INGOT_ARITHMETIC(op)                                                       \
    template <class A, class B>                                                      \
    friend __INGOT_INLINE constexpr __common<A, B> operator op(A a, B b) {           \
        return __common<A, B>(float(__common<A, B>(a)) op float(__common<A, B>(b))); \
    }                                                                                \
    template <class A, class B, class = __common<A, B>>                              \
    friend __INGOT_INLINE constexpr A &operator op##=(A & a, B b) {                  \
        return a = A(a op b);                                                        \
    }
#define __INGOT_COMPARISON(op)                                   \
    template <class A, class B, class Common = __common<A, B>>   \
    friend __INGOT_INLINE constexpr bool operator op(A a, B b) { \
        return float(Common(a)) op float(Common(b));             \
    }

    __INGOT_ARITHMETIC(+)
    __INGOT_ARITHMETIC(-)
    __INGOT_ARITHMETIC(*)
    __INGOT_ARITHMETIC(/)
    __INGOT_COMPARISON(==)
    __INGOT_COMPARISON(!=)
    __INGOT_COMPARISON(<)
    __INGOT_COMPARISON(<=)
    __INGOT_COMPARISON(>)
    __INGOT_COMPARISON(>=)
#undef __INGOT_ARITHMETIC
#undef __INGOT_COMPARISON
};
