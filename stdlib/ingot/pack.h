/* Normalised integers, and the functions that pack several into a word. */
#pragma once

#include <ingot/common.h>

namespace __ingot {

/* `top` is the integer that stands for 1. A NaN becomes 0. */
__INGOT_INLINE uint to_unorm(float x, float top) {
    return uint(precise::rint(saturate(x) * top));
}

__INGOT_INLINE int to_snorm(float x, float top) {
    return x != x ? 0 : int(precise::rint(clamp(x, -1.0f, 1.0f) * top));
}

/* The correctly rounded quotient, for a top of 2^n - 1 up to 65535, without a division's cost once
 * the top is a constant. The most negative integer stands for -1, as the next one does. */
__INGOT_INLINE float from_norm(int x, float top) {
    __INGOT_STRICT
    float inverse = 1.0f / top;
    float estimate = float(x) * inverse;
    float quotient = precise::fused(precise::fused(-estimate, top, float(x)), inverse, estimate);
    return quotient < -1.0f ? -1.0f : quotient;
}

/* The same for one byte of a word, with no conversion. Written twice into the fraction of 128, a
 * byte b stands for 257b / 65536, and 65536/65535 times that is b / 255. */
__INGOT_INLINE float from_unorm_byte(uint word, int byte) {
    __INGOT_STRICT
    constexpr uint base = precise::bits_of(128.0f);
#ifdef __NVPTX__
    uint bits = __nvvm_prmt(word, base, 0x7400 | 0x11 * byte);
#else
    uint bits = base | (word >> 8 * byte & 0xFF) * 0x101;
#endif
    float fraction = precise::from_bits(bits) - 128.0f;
    return precise::fused(fraction, 1.0f / 65535, fraction);
}

__INGOT_INLINE float to_srgb(float x) {
    return x < 0.0031308f ? 12.92f * x : 1.055f * fast::exp2(fast::log2(x) * (1 / 2.4f)) - 0.055f;
}

__INGOT_INLINE float from_srgb(float x) {
    float base = precise::fused(x - 1.0f, 1 / 1.055f, 1.0f);
    return x <= 0.04045f ? x * (1 / 12.92f) : fast::exp2(fast::log2(base) * 2.4f);
}

enum class coding { unorm, snorm, srgb };

/* Fields of the given widths, from the low end of a word. In sRGB, the fourth stays linear. */
template <coding Coding, int... Widths> struct fields {
    using values = metal::vec<float, sizeof...(Widths)>;

    static __INGOT_INLINE uint encode(float x, int width, bool colour) {
        if (Coding == coding::snorm) {
            return to_snorm(x, (1 << (width - 1)) - 1) & ((1 << width) - 1);
        }
        return to_unorm(Coding == coding::srgb && colour ? to_srgb(x) : x, (1 << width) - 1);
    }

    static __INGOT_INLINE float decode(uint word, int offset, int width, bool colour) {
        if (Coding == coding::snorm) {
            int field = int(word << (32 - width - offset)) >> (32 - width);
            return from_norm(field, (1 << (width - 1)) - 1);
        }
        int top = (1 << width) - 1;
        float x =
            width == 8 ? from_unorm_byte(word, offset / 8) : from_norm(word >> offset & top, top);
        return Coding == coding::srgb && colour ? from_srgb(x) : x;
    }

    static __INGOT_INLINE uint pack(values x) {
        uint word = 0;
        int index = 0;
        int offset = 0;
        ((word |= encode(x[index], Widths, index < 3) << offset, offset += Widths, ++index), ...);
        return word;
    }

    static __INGOT_INLINE values unpack(uint word) {
        values x;
        int index = 0;
        int offset = 0;
        ((x[index] = decode(word, offset, Widths, index < 3), offset += Widths, ++index), ...);
        return x;
    }
};

} // namespace __ingot

/* These are templates only so that nothing is instantiated until it is used. */
#define __INGOT_PACK_AS(T, packed, unpacked, Word, Count, ...)                                  \
    template <int Length = Count, class Fields = __ingot::fields<__ingot::coding::__VA_ARGS__>> \
    __INGOT_INLINE Word pack_##T##_to_##packed(type_identity_t<vec<T, Length>> x) {             \
        return Fields::pack(vec<float, Length>(x));                                             \
    }                                                                                           \
    template <int Length = Count, class Fields = __ingot::fields<__ingot::coding::__VA_ARGS__>> \
    __INGOT_INLINE vec<T, Length> unpack_##unpacked##_to_##T(Word word) {                       \
        return vec<T, Length>(Fields::unpack(word));                                            \
    }

#define __INGOT_PACK(...) __INGOT_PACK_AS(float, __VA_ARGS__) __INGOT_PACK_AS(half, __VA_ARGS__)

namespace metal {

__INGOT_PACK(unorm4x8, unorm4x8, uint, 4, unorm, 8, 8, 8, 8)
__INGOT_PACK(snorm4x8, snorm4x8, uint, 4, snorm, 8, 8, 8, 8)
__INGOT_PACK(srgb_unorm4x8, unorm4x8_srgb, uint, 4, srgb, 8, 8, 8, 8)
__INGOT_PACK(unorm2x16, unorm2x16, uint, 2, unorm, 16, 16)
__INGOT_PACK(snorm2x16, snorm2x16, uint, 2, snorm, 16, 16)
__INGOT_PACK(unorm10a2, unorm10a2, uint, 4, unorm, 10, 10, 10, 2)
__INGOT_PACK(snorm10a2, snorm10a2, uint, 4, snorm, 10, 10, 10, 2)
__INGOT_PACK(unorm565, unorm565, ushort, 3, unorm, 5, 6, 5)

} // namespace metal

#undef __INGOT_PACK
#undef __INGOT_PACK_AS
