/* Pixel formats: from the bits of a pixel to its components, and back. */
#pragma once

#include <ingot/pack.h>

namespace __ingot {

/* A pixel's bytes from the first word on, or its channels one to a word. Depending on T keeps the
 * vector from being instantiated for a program without textures. */
template <class T> using words = metal::vec<metal::conditional_t<true, uint, T>, 4>;

/* MTLPixelFormat gives a layout to each ten, and within it an encoding to each last digit. */
struct pixel_format {
    enum encoding_type { unorm, srgb, snorm, unsigned_integer, signed_integer, real };
    enum common_format {
        r32_float = 55,
        rgba8_unorm = 70,
        bgra8_unorm = 80,
        rgba16_float = 115,
        rgba32_float = 125
    };

    uint code;

    /* Each table has one hexadecimal digit for each ten, from the right:
     * - R8 R16 RG8 - R32 RG16 RGBA8 BGRA8 - RG32 RGBA16 RGBA32 */
    __INGOT_INLINE uint look_up(ulong table) const { return table >> code / 10 * 4 & 15; }
    __INGOT_INLINE uint channels() const { return look_up(0x4420442102110); }
    __INGOT_INLINE uint channel_bits() const { return 8 * look_up(0x4240112401210); }
    __INGOT_INLINE uint pixel_bytes() const { return channels() * channel_bits() / 8; }
    __INGOT_INLINE uint encoding() const { return code % 10; }
    __INGOT_INLINE bool blue_first() const { return code / 10 == 8; }
    __INGOT_INLINE uint mask() const { return ~0u >> (32 - channel_bits()); }

    template <class Words> __INGOT_INLINE Words split(Words bytes) const {
        if (channel_bits() == 8) {
            bytes = bytes.x >> Words(blue_first() ? 16 : 0, 8, blue_first() ? 0 : 16, 24);
        } else if (channel_bits() == 16) {
            bytes = Words(bytes.x, bytes.x >> 16, bytes.y, bytes.y >> 16);
        }
        return bytes & mask();
    }

    template <class Words> __INGOT_INLINE Words join(Words fields) const {
        fields &= mask();
        if (channel_bits() == 8) {
            fields.x = blue_first() ? fields.z | fields.x << 16 : fields.x | fields.z << 16;
            fields.x |= fields.y << 8 | fields.w << 24;
        } else if (channel_bits() == 16) {
            fields.x |= fields.y << 16;
            fields.y = fields.z | fields.w << 16;
        }
        return fields;
    }

    __INGOT_INLINE int extend_sign(uint field) const {
        return int(field << (32 - channel_bits())) >> (32 - channel_bits());
    }

    template <class Words> __INGOT_INLINE auto decode_real(Words fields) const {
        if (encoding() == real) {
            bool narrow = channel_bits() == 16;
            return map(
                [=](uint field) __INGOT_LAMBDA {
                    return narrow ? float(bit_cast<half>(ushort(field))) : bit_cast<float>(field);
                },
                fields);
        }
        bool has_sign = encoding() == snorm;
        float top = mask() >> has_sign;
        auto values = map(
            [=](uint field) __INGOT_LAMBDA {
                return from_norm(has_sign ? extend_sign(field) : int(field), top);
            },
            fields);
        if (encoding() == srgb) {
            values = {from_srgb(values.x), from_srgb(values.y), from_srgb(values.z), values.w};
        }
        return values;
    }

    template <class Words, class Values> __INGOT_INLINE Words encode_real(Values values) const {
        if (encoding() == real) {
            bool narrow = channel_bits() == 16;
            return map(
                [=](float value) __INGOT_LAMBDA {
                    return narrow ? uint(bit_cast<ushort>(half(value))) : bit_cast<uint>(value);
                },
                values);
        }
        if (encoding() == srgb) {
            values = {to_srgb(values.x), to_srgb(values.y), to_srgb(values.z), values.w};
        }
        bool has_sign = encoding() == snorm;
        float top = mask() >> has_sign;
        return map(
            [=](float value) __INGOT_LAMBDA {
                return has_sign ? uint(to_snorm(value, top)) : to_unorm(value, top);
            },
            values);
    }

    /* The channels that the format lacks come as zero bits, which any encoding reads as 0. The
     * runtime has checked that T is of the format's kind: real, signed or unsigned. */
    template <class T> __INGOT_INLINE metal::vec<T, 4> decode(words<T> bytes) const {
        words<T> fields = split(bytes);
        metal::vec<T, 4> values;
        if constexpr (is_real<T>) {
            values = decode_real(fields);
        } else if constexpr (__is_signed(T)) {
            values = map([=](uint field) __INGOT_LAMBDA { return T(extend_sign(field)); }, fields);
        } else {
            values = metal::vec<T, 4>(fields);
        }
        values.w = channels() == 4 ? values.w : T(1);
        return values;
    }

    /* Integers saturate. */
    template <class T> __INGOT_INLINE words<T> encode(metal::vec<T, 4> values) const {
        if constexpr (is_real<T>) {
            return join(encode_real<words<T>>(values));
        } else {
            using wide = metal::conditional_t<__is_signed(T), int, uint>;
            wide high = mask() >> __is_signed(T);
            wide low = __is_signed(T) ? ~high : 0;
            return join(words<T>(metal::clamp(metal::vec<wide, 4>(values), low, high)));
        }
    }
};

} // namespace __ingot
