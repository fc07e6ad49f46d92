/* The integer functions. */
#pragma once

#include <ingot/common.h>
#include <ingot/limits.h>

namespace __ingot {

template <class T> constexpr uint width = 8 * sizeof(T);

/* An integer type that holds any product of two T and a third. */
template <class T>
using wide = metal::conditional_t<
    __is_signed(T),
    metal::conditional_t<sizeof(T) == 8, __int128, metal::conditional_t<sizeof(T) == 4, long, int>>,
    metal::conditional_t<sizeof(T) == 8, unsigned __int128,
                         metal::conditional_t<sizeof(T) == 4, ulong, uint>>>;

template <class T> using unsigned_of = metal::make_unsigned_t<T>;

template <class T, class Wide> __INGOT_INLINE constexpr T narrow_saturating(Wide x) {
    using limits = metal::numeric_limits<T>;
    return T(clamp<Wide>(x, limits::lowest(), limits::max()));
}

template <class T> __INGOT_INLINE constexpr T subtract_saturating(T a, T b) {
    return !__is_signed(T) && a < b ? T(0) : narrow_saturating<T>(wide<T>(a) - b);
}

template <class T> __INGOT_INLINE constexpr T high_product(T a, T b) {
    return T(wide<T>(a) * b >> width<T>);
}

template <class T> __INGOT_INLINE constexpr T wrapping_sum(T a, T b) {
    return T(unsigned_of<T>(a) + unsigned_of<T>(b));
}

template <class T> __INGOT_INLINE constexpr T rotate_left(T value, uint count) {
    unsigned_of<T> bits = value;
    return T(bits << count % width<T> | bits >> -count % width<T>);
}

template <class T> __INGOT_INLINE constexpr T reverse(T value) {
    if constexpr (sizeof(T) == 8) {
        return T(__builtin_bitreverse64(value));
    } else {
        return T(__builtin_bitreverse32(value) >> (32 - width<T>));
    }
}

/* The field goes to the top and comes back, which extends the sign of a signed type. */
template <class T> __INGOT_INLINE constexpr T extract_field(T value, uint offset, uint length) {
    if (length == 0) {
        return 0;
    }
    T at_top = T(unsigned_of<T>(value) << (width<T> - offset - length) % width<T>);
    return T(at_top >> (width<T> - length) % width<T>);
}

template <class T>
__INGOT_INLINE constexpr T insert_field(T base, T field, uint offset, uint length) {
    if (length == 0) {
        return base;
    }
    unsigned_of<T> ones = ~unsigned_of<T>(0);
    unsigned_of<T> mask = ones >> (width<T> - length) % width<T> << offset % width<T>;
    return T((base & ~mask) | (unsigned_of<T>(field) << offset % width<T> & mask));
}

} // namespace __ingot

namespace metal {

#define __INGOT_INTEGER(name, ...) __INGOT_BY_COMPONENT(name, integer_operand, __VA_ARGS__)

__INGOT_INTEGER(absdiff, (T a, T b),
                __ingot::unsigned_of<T>(ulong(__ingot::greater(a, b)) -
                                        ulong(__ingot::lesser(a, b))))
__INGOT_INTEGER(addsat, (T a, T b), __ingot::narrow_saturating<T>(__ingot::wide<T>(a) + b))
__INGOT_INTEGER(subsat, (T a, T b), __ingot::subtract_saturating(a, b))
__INGOT_INTEGER(madsat, (T a, T b, T c), __ingot::narrow_saturating<T>(__ingot::wide<T>(a) * b + c))
__INGOT_INTEGER(hadd, (T a, T b), T((a & b) + ((a ^ b) >> 1)))
__INGOT_INTEGER(rhadd, (T a, T b), T((a | b) - ((a ^ b) >> 1)))
__INGOT_INTEGER(mulhi, (T a, T b), __ingot::high_product(a, b))
__INGOT_INTEGER(madhi, (T a, T b, T c), __ingot::wrapping_sum(__ingot::high_product(a, b), c))
__INGOT_INTEGER(mul24, (T a, T b), T(uint(a) * uint(b)))
__INGOT_INTEGER(mad24, (T a, T b, T c), T(uint(a) * uint(b) + uint(c)))
__INGOT_INTEGER(clz, (T x), T(__builtin_clzg(__ingot::unsigned_of<T>(x), int(__ingot::width<T>))))
__INGOT_INTEGER(ctz, (T x), T(__builtin_ctzg(__ingot::unsigned_of<T>(x), int(__ingot::width<T>))))
__INGOT_INTEGER(popcount, (T x), T(__builtin_popcountg(__ingot::unsigned_of<T>(x))))
__INGOT_INTEGER(reverse_bits, (T x), __ingot::reverse(x))
#undef __INGOT_INTEGER

/* In these three the first argument alone decides the type. */
template <class Value, class Count, class T = __ingot::integer_operand<Value>>
__INGOT_INLINE constexpr auto rotate(Value x, Count count) {
    return __ingot::map([](T x, uint by) __INGOT_LAMBDA { return __ingot::rotate_left(x, by); }, x,
                        count);
}

template <class Value, class T = __ingot::integer_operand<Value>>
__INGOT_INLINE constexpr auto extract_bits(Value x, uint offset, uint bits) {
    return __ingot::map([=](T x) __INGOT_LAMBDA { return __ingot::extract_field(x, offset, bits); },
                        x);
}

template <class Value, class T = __ingot::integer_operand<Value>>
__INGOT_INLINE constexpr auto insert_bits(Value base, type_identity_t<Value> field, uint offset,
                                          uint bits) {
    auto scalar = [=](T base, T field)
                      __INGOT_LAMBDA { return __ingot::insert_field(base, field, offset, bits); };
    return __ingot::map(scalar, base, field);
}

} // namespace metal
