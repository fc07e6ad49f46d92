/* numeric_limits. */
#pragma once

#include <ingot/vector.h>

namespace metal {

enum float_round_style {
    round_indeterminate = -1,
    round_toward_zero,
    round_to_nearest,
    round_toward_infinity,
    round_toward_neg_infinity
};

template <class T> struct numeric_limits;

} // namespace metal

namespace __ingot::limits {

template <class T, bool Specialized, bool Real> struct shared {
    static constexpr bool is_specialized = Specialized;
    static constexpr bool is_signed = Real || __is_signed(T);
    static constexpr bool is_integer = Specialized && !Real;
    static constexpr bool is_exact = is_integer;
    static constexpr bool is_modulo = is_integer && !is_signed && !__is_same(T, bool);
    static constexpr bool is_bounded = Specialized;
    static constexpr bool is_iec559 = Real && !__is_same(T, bfloat);
    static constexpr bool has_infinity = Real;
    static constexpr bool has_quiet_NaN = Real;
    static constexpr bool has_signaling_NaN = false;
    static constexpr int radix = Specialized ? 2 : 0;
    static constexpr metal::float_round_style round_style =
        Real ? metal::round_to_nearest : metal::round_toward_zero;
};

/* Integers. Any other type that comes here has limits of zero, as in C++. */
template <class T, bool Integer = __is_integral(T)> struct whole : shared<T, Integer, false> {
    static constexpr int digits = !Integer             ? 0
                                  : __is_same(T, bool) ? 1
                                                       : 8 * sizeof(T) - __is_signed(T);
    static constexpr int digits10 = digits * 301 / 1000;
    static constexpr int max_digits10 = 0;
    static constexpr int min_exponent = 0, min_exponent10 = 0;
    static constexpr int max_exponent = 0, max_exponent10 = 0;

    static __INGOT_INLINE constexpr T max() {
        if constexpr (Integer) {
            return T(~ulong(0) >> (64 - digits));
        } else {
            return T();
        }
    }
    static __INGOT_INLINE constexpr T min() {
        if constexpr (__is_signed(T)) {
            return T(-max() - 1);
        } else {
            return T();
        }
    }
    static __INGOT_INLINE constexpr T lowest() { return min(); }
    static __INGOT_INLINE constexpr T epsilon() { return T(); }
    static __INGOT_INLINE constexpr T round_error() { return T(); }
    static __INGOT_INLINE constexpr T infinity() { return T(); }
    static __INGOT_INLINE constexpr T quiet_NaN() { return T(); }
    static __INGOT_INLINE constexpr T denorm_min() { return T(); }
};

/* An IEEE format, from the widths of its fraction and its exponent. */
template <class T, class Bits, int Fraction, int Exponent> struct real : shared<T, true, true> {
    static constexpr int digits = Fraction + 1;
    static constexpr int digits10 = Fraction * 301 / 1000;
    static constexpr int max_digits10 = 2 + digits * 301 / 1000;
    static constexpr int max_exponent = 1 << (Exponent - 1);
    static constexpr int min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = max_exponent * 301 / 1000;
    static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;

    static __INGOT_INLINE constexpr T __of(int biased_exponent, int fraction) {
        return bit_cast<T>(Bits((biased_exponent << Fraction) + fraction));
    }
    static __INGOT_INLINE constexpr T max() { return __of(2 * max_exponent - 1, -1); }
    static __INGOT_INLINE constexpr T min() { return __of(1, 0); }
    static __INGOT_INLINE constexpr T lowest() { return -max(); }
    static __INGOT_INLINE constexpr T epsilon() { return __of(max_exponent - 1 - Fraction, 0); }
    static __INGOT_INLINE constexpr T round_error() { return T(0.5f); }
    static __INGOT_INLINE constexpr T infinity() { return __of(2 * max_exponent - 1, 0); }
    static __INGOT_INLINE constexpr T quiet_NaN() {
        return __of(2 * max_exponent - 1, 1 << (Fraction - 1));
    }
    static __INGOT_INLINE constexpr T denorm_min() { return __of(0, 1); }
};

} // namespace __ingot::limits

namespace metal {

/* Programs specialise this for types of their own. */
template <class T, class = void> struct _numeric_limits_impl : __ingot::limits::whole<T> {};

template <class T> struct numeric_limits : _numeric_limits_impl<T> {};
template <> struct numeric_limits<float> : __ingot::limits::real<float, uint, 23, 8> {};
template <> struct numeric_limits<half> : __ingot::limits::real<half, ushort, 10, 5> {};
template <> struct numeric_limits<bfloat> : __ingot::limits::real<bfloat, ushort, 7, 8> {};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

/* A vector's limits are its components', and convert to it. */
template <class T, int Count, bool Packed>
struct numeric_limits<vec<T, Count, Packed>> : numeric_limits<T> {};

} // namespace metal
