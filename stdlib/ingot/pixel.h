/* The pixel data types, such as rgba8unorm<half4>. Each is stored as a pixel of its format, and
 * converts to and from the type that it is given. */
#pragma once

#include <ingot/pack.h>
#include <ingot/utility.h>

namespace __ingot {

/* A format has a `storage` type and a number of `channels`, and converts between that storage and
 * as many floats. `encode` is a template, so that a program without pixels instantiates nothing. */
template <coding Coding, class Channel, int Count> struct normalized_channels {
    using storage = metal::array<Channel, Count>;
    using field = fields<Coding, 8 * sizeof(Channel)>;
    static constexpr int channels = Count;

    static __INGOT_INLINE storage encode(metal::vec<float, Count> values) {
        storage stored;
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            stored[i] = field::encode(values[i], 8 * sizeof(Channel), i < 3);
        }
        return stored;
    }

    static __INGOT_INLINE float decode(storage stored, int channel) {
        return field::decode(stored[channel], 0, 8 * sizeof(Channel), channel < 3);
    }
};

struct ten_bit_channels {
    using storage = uint;
    static constexpr int channels = 4;

    template <class Floats> static __INGOT_INLINE uint encode(Floats values) {
        return metal::pack_float_to_unorm10a2<count<Floats>>(values);
    }

    static __INGOT_INLINE float decode(uint stored, int channel) {
        int top = channel < 3 ? 1023 : 3;
        return from_norm(stored >> 10 * channel & top, top);
    }
};

/* Two floats of 11 bits and one of 10. Each is a half without its sign and its last bits. */
struct small_floats {
    using storage = uint;
    static constexpr int channels = 3;

    /* Rounds once, to nearest even. A negative number becomes 0. */
    static __INGOT_INLINE uint narrow(float x, int fraction_bits) {
        uint infinity = 31u << fraction_bits;
        if (x != x) {
            return infinity | 1;
        }
        if (x < 0x1p-14f) {
            return uint(precise::rint(greater(x, 0.0f) * float(1 << (14 + fraction_bits))));
        }
        int dropped = 23 - fraction_bits;
        uint bits = precise::bits_of(x) - ((127 - 15) << 23);
        bits += (1u << (dropped - 1)) - 1 + (bits >> dropped & 1);
        return lesser(bits >> dropped, infinity);
    }

    template <class Floats> static __INGOT_INLINE uint encode(Floats values) {
        return narrow(values.x, 6) | narrow(values.y, 6) << 11 | narrow(values.z, 5) << 22;
    }

    static __INGOT_INLINE float decode(uint stored, int channel) {
        uint field = stored >> 11 * channel & 0x7FF;
        return bit_cast<half>(ushort(field << (channel < 2 ? 4 : 5)));
    }
};

/* Three integers of 9 bits, and above them an exponent e. A channel is its integer * 2^(e - 24). */
struct shared_exponent {
    using storage = uint;
    static constexpr int channels = 3;

    static __INGOT_INLINE float power_of_two(int n) { return precise::from_bits((127 + n) << 23); }

    /* The exponent is that of the largest channel once it has been rounded to 9 bits. */
    template <class Floats> static __INGOT_INLINE uint encode(Floats values) {
        values = metal::clamp(values, 0.0f, 511 * 0x1p7f);
        uint largest = precise::bits_of(greater(values.x, greater(values.y, values.z)));
        int exponent = greater(int((largest + (1 << 14)) >> 23) - 127 + 16, 0);
        auto field = [=](float x) __INGOT_LAMBDA {
            return uint(precise::rint(x * power_of_two(24 - exponent)));
        };
        return field(values.x) | field(values.y) << 9 | field(values.z) << 18 | exponent << 27;
    }

    static __INGOT_INLINE float decode(uint stored, int channel) {
        return float(stored >> 9 * channel & 511) * power_of_two(int(stored >> 27) - 24);
    }
};

namespace bases {

template <class Format, class T> struct pixel_data {
    static_assert(count<T> == Format::channels &&
                      (__is_same(element<T>, float) || __is_same(element<T>, half)),
                  "a pixel data type takes a float or a half for each of its channels");
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): asking for the size completes the type. */
    static_assert(sizeof(T) > 0, "reflection can name T only once it is complete");

    typename Format::storage __bits;

    pixel_data() = default;
    __INGOT_INLINE pixel_data(T value)
        : __bits(Format::encode(metal::vec<float, count<T>>(value))) {}

    __INGOT_INLINE operator T() const { return __decode(indices<count<T>>()); }

    friend __INGOT_INLINE auto operator==(pixel_data a, pixel_data b) { return T(a) == T(b); }
    friend __INGOT_INLINE auto operator==(pixel_data a, T b) { return T(a) == b; }
    friend __INGOT_INLINE auto operator==(T a, pixel_data b) { return a == T(b); }
    friend __INGOT_INLINE auto operator!=(pixel_data a, pixel_data b) { return T(a) != T(b); }
    friend __INGOT_INLINE auto operator!=(pixel_data a, T b) { return T(a) != b; }
    friend __INGOT_INLINE auto operator!=(T a, pixel_data b) { return a != T(b); }

private:
    template <int... I> __INGOT_INLINE T __decode(sequence<int, I...>) const {
        return T(Format::decode(__bits, I)...);
    }
};

} // namespace bases
} // namespace __ingot

#define __INGOT_PIXEL(name, ...)                                                           \
    template <class T> struct name : __ingot::bases::pixel_data<__ingot::__VA_ARGS__, T> { \
        using __ingot::bases::pixel_data<__ingot::__VA_ARGS__, T>::pixel_data;             \
    };

#define __INGOT_NORMALIZED_PIXELS(prefix, Count)                                               \
    __INGOT_PIXEL(prefix##8unorm, normalized_channels<__ingot::coding::unorm, uchar, Count>)   \
    __INGOT_PIXEL(prefix##8snorm, normalized_channels<__ingot::coding::snorm, uchar, Count>)   \
    __INGOT_PIXEL(prefix##16unorm, normalized_channels<__ingot::coding::unorm, ushort, Count>) \
    __INGOT_PIXEL(prefix##16snorm, normalized_channels<__ingot::coding::snorm, ushort, Count>)

namespace metal {

__INGOT_NORMALIZED_PIXELS(r, 1)
__INGOT_NORMALIZED_PIXELS(rg, 2)
__INGOT_NORMALIZED_PIXELS(rgba, 4)
__INGOT_PIXEL(srgba8unorm, normalized_channels<__ingot::coding::srgb, uchar, 4>)
__INGOT_PIXEL(rgb10a2, ten_bit_channels)
__INGOT_PIXEL(rg11b10f, small_floats)
__INGOT_PIXEL(rgb9e5, shared_exponent)

} // namespace metal

#undef __INGOT_NORMALIZED_PIXELS
#undef __INGOT_PIXEL
