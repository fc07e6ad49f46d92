/* Two-dimensional textures.
 *
 * A texture's format is known only when the kernel runs. It is the same for every thread, so the
 * branches on it cost little.
 */
#pragma once

#include <ingot/pack.h>
#include <ingot/prelude.h>
#include <ingot/sampler.h>

namespace __ingot {

/* MTLPixelFormat gives a layout to each ten, and within it an encoding to each last digit. */
struct pixel_format {
    enum encoding_type { unorm = 0, snorm = 2, unsigned_integer = 3, signed_integer = 4, real = 5 };

    uint encoding;
    uint channels;
    uint channel_bits;
    bool blue_first;

    pixel_format() = default;
    __INGOT_INLINE explicit pixel_format(uint format) {
        /* One hexadecimal digit for each ten, from the right: R8 R16 RG8 - R32 RG16 RGBA8 BGRA8 -
         * RG32 RGBA16 RGBA32. */
        constexpr ulong channels_by_layout = 0x4420442102110;
        constexpr ulong bytes_by_layout = 0x4240112401210;
        uint layout = format / 10;
        encoding = format % 10;
        channels = channels_by_layout >> 4 * layout & 15;
        channel_bits = 8 * (bytes_by_layout >> 4 * layout & 15);
        blue_first = layout == 8;
    }

    __INGOT_INLINE uint pixel_bytes() const { return channels * channel_bits / 8; }
    __INGOT_INLINE uint mask() const { return ~0u >> (32 - channel_bits); }

    __INGOT_INLINE int extend_sign(uint bits) const {
        return int(bits << (32 - channel_bits)) >> (32 - channel_bits);
    }

    template <class T> __INGOT_INLINE T decode(uint bits) const {
        switch (encoding) {
        case unorm:
            return T(channel_bits == 8 ? from_norm(bits, 255) : from_norm(bits, 65535));
        case snorm:
            return T(channel_bits == 8 ? from_norm(extend_sign(bits), 127)
                                       : from_norm(extend_sign(bits), 32767));
        case unsigned_integer:
            return T(bits);
        case signed_integer:
            return T(extend_sign(bits));
        default:
            return channel_bits == 16 ? T(bit_cast<half>(ushort(bits))) : T(bit_cast<float>(bits));
        }
    }

    /* Integers saturate. Bits above the channel's are left for the caller to drop. */
    template <class T> __INGOT_INLINE uint encode(T value) const {
        switch (encoding) {
        case unorm:
            return to_unorm(value, mask());
        case snorm:
            return to_snorm(value, mask() / 2);
        case unsigned_integer:
            return clamp<long>(value, 0, mask());
        case signed_integer:
            return clamp<long>(value, ~long(mask() / 2), mask() / 2);
        default:
            return channel_bits == 16 ? bit_cast<ushort>(half(value))
                                      : bit_cast<uint>(float(value));
        }
    }
};

/* A pixel's bytes, or its channels one to a word. */
typedef uint pixel_words __attribute__((ext_vector_type(4)));
typedef uint pixel_pair __attribute__((ext_vector_type(2)));

struct image {
    ulong pixels;
    ulong row_bytes;
    uint width;
    uint height;
    pixel_format format;

    template <class T> __INGOT_INLINE auto at(uint x, uint y) const {
#ifdef __NVPTX__
        typedef __attribute__((address_space(1))) T *pointer;
#else
        typedef T *pointer;
#endif
        return pointer(pixels + y * row_bytes) + x;
    }

    __INGOT_INLINE pixel_words load(uint x, uint y) const {
        pixel_words words = 0;
        switch (format.pixel_bytes()) {
        case 1:
            words.x = *at<uchar>(x, y);
            break;
        case 2:
            words.x = *at<ushort>(x, y);
            break;
        case 4:
            words.x = *at<uint>(x, y);
            break;
        case 8:
            words.xy = *at<pixel_pair>(x, y);
            break;
        default:
            words = *at<pixel_words>(x, y);
        }
        if (format.channel_bits == 8) {
            words = words.xxxx >> pixel_words{0, 8, 16, 24} & 0xFF;
        } else if (format.channel_bits == 16) {
            words = words.xxyy >> pixel_words{0, 16, 0, 16} & 0xFFFF;
        }
        return format.blue_first ? words.zyxw : words;
    }

    __INGOT_INLINE void store(uint x, uint y, pixel_words words) const {
        words = (format.blue_first ? words.zyxw : words) & format.mask();
        if (format.channel_bits == 8) {
            words.x |= words.y << 8 | words.z << 16 | words.w << 24;
        } else if (format.channel_bits == 16) {
            words.xy = words.xz | words.yw << 16;
        }
        switch (format.pixel_bytes()) {
        case 1:
            *at<uchar>(x, y) = words.x;
            break;
        case 2:
            *at<ushort>(x, y) = words.x;
            break;
        case 4:
            *at<uint>(x, y) = words.x;
            break;
        case 8:
            *at<pixel_pair>(x, y) = words.xy;
            break;
        default:
            *at<pixel_words>(x, y) = words;
        }
    }

    template <class T> __INGOT_INLINE metal::vec<T, 4> read(uint x, uint y) const {
        if (x >= width || y >= height) {
            return T(0);
        }
        pixel_words words = load(x, y);
        /* The channels that a format lacks were loaded as zero bits, which any encoding reads as 0.
         */
        return {format.decode<T>(words.x), format.decode<T>(words.y), format.decode<T>(words.z),
                format.channels == 4 ? format.decode<T>(words.w) : T(1)};
    }

    template <class T> __INGOT_INLINE void write(uint x, uint y, metal::vec<T, 4> value) const {
        if (x < width && y < height) {
            store(x, y,
                  pixel_words{format.encode(value.x), format.encode(value.y),
                              format.encode(value.z), format.encode(value.w)});
        }
    }
};

} // namespace __ingot

namespace metal {

/* A texture has one level, and the others read as what lies outside it. */
template <class T, access Access> struct texture2d {
    static_assert(__is_same(T, float) || __is_same(T, half) || __is_same(T, int) ||
                      __is_same(T, uint) || __is_same(T, short) || __is_same(T, ushort),
                  "a texture's components are float, half, int, uint, short or ushort");

    /* Dependent on T, so that no vector is instantiated for a program without textures. */
    template <class Scalar> using __pair = vec<Scalar, sizeof(T) != 0 ? 2 : 0>;
    template <class Vector> using __if_short = enable_if_t<__is_same(Vector, __pair<ushort>), int>;

    __ingot::image __image = {};

    texture2d() = default;

    /* From an ingot_abi_texture. An unbound texture has no pixels. */
    template <class Descriptor> __INGOT_INLINE explicit texture2d(const Descriptor *bound) {
        if (bound) {
            __image = {bound->pixels, bound->row_bytes, bound->width, bound->height,
                       __ingot::pixel_format(bound->format)};
        }
    }

    __INGOT_INLINE uint get_width(uint level = 0) const { return level == 0 ? __image.width : 0; }
    __INGOT_INLINE uint get_height(uint level = 0) const { return level == 0 ? __image.height : 0; }
    __INGOT_INLINE uint get_num_mip_levels() const { return __image.width != 0; }

    __INGOT_INLINE vec<T, 4> read(__pair<uint> position, uint level = 0) const {
        static_assert(Access != access::write, "a texture with access::write cannot be read");
        return level == 0 ? __image.template read<T>(position.x, position.y) : T(0);
    }

    template <class Vector, __if_short<Vector> = 0>
    __INGOT_INLINE vec<T, 4> read(Vector position, ushort level = 0) const {
        return read(__pair<uint>(position), level);
    }

    __INGOT_INLINE void write(vec<T, 4> value, __pair<uint> position, uint level = 0) const {
        static_assert(Access == access::write || Access == access::read_write,
                      "writing to a texture needs access::write or access::read_write");
        if (level == 0) {
            __image.write(position.x, position.y, value);
        }
    }

    template <class Vector, __if_short<Vector> = 0>
    __INGOT_INLINE void write(vec<T, 4> value, Vector position, ushort level = 0) const {
        write(value, __pair<uint>(position), level);
    }

    /* A thread always sees its own writes. */
    __INGOT_INLINE void fence() const {}

    __INGOT_INLINE vec<T, 4> sample(sampler how, __pair<float> position,
                                    __pair<int> offset = 0) const {
        static_assert(Access == access::sample, "sampling a texture needs access::sample");
        return __ingot::sample<T>(__image, how, position, offset, how.__magnify);
    }

    /* With one level, the level of detail only chooses between the two filters. */
    __INGOT_INLINE vec<T, 4> sample(sampler how, __pair<float> position, level detail,
                                    __pair<int> offset = 0) const {
        static_assert(Access == access::sample, "sampling a texture needs access::sample");
        return __ingot::sample<T>(__image, how, position, offset,
                                  detail.__value > 0.0f ? how.__minify : how.__magnify);
    }

    __INGOT_INLINE vec<T, 4> gather(sampler how, __pair<float> position, __pair<int> offset = 0,
                                    component which = component::x) const {
        static_assert(Access == access::sample, "gathering from a texture needs access::sample");
        return __ingot::gather<T>(__image, how, position, offset, int(which));
    }
};

template <class T, access Access>
__INGOT_INLINE bool is_null_texture(texture2d<T, Access> texture) {
    return texture.get_width() == 0;
}

} // namespace metal
