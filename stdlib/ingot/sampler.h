/* Samplers that a program declares, and the filtering that they describe. */
#pragma once

#include <ingot/common.h>

namespace metal {

enum class coord { normalized, pixel };
enum class filter { nearest, linear };
enum class mag_filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
enum class address { clamp_to_edge, clamp_to_zero, clamp_to_border, repeat, mirrored_repeat };
enum class s_address { clamp_to_edge, clamp_to_zero, clamp_to_border, repeat, mirrored_repeat };
enum class t_address { clamp_to_edge, clamp_to_zero, clamp_to_border, repeat, mirrored_repeat };
enum class r_address { clamp_to_edge, clamp_to_zero, clamp_to_border, repeat, mirrored_repeat };
enum class border_color { transparent_black, opaque_black, opaque_white };
enum class component { x, y, z, w };

struct level {
    float __value;
    __INGOT_INLINE constexpr level(float value) : __value(value) {}
};

struct sampler {
    coord __coordinates = coord::normalized;
    filter __magnify = filter::nearest;
    filter __minify = filter::nearest;
    address __across = address::clamp_to_edge;
    address __down = address::clamp_to_edge;
    border_color __border = border_color::transparent_black;

    template <class... Options, enable_if_t<(__is_enum(Options) && ...), int> = 0>
    __INGOT_INLINE constexpr sampler(Options... options) {
        (__set(options), ...);
    }

private:
    __INGOT_INLINE constexpr void __set(coord option) { __coordinates = option; }
    __INGOT_INLINE constexpr void __set(filter option) { __magnify = __minify = option; }
    __INGOT_INLINE constexpr void __set(mag_filter option) { __magnify = filter(option); }
    __INGOT_INLINE constexpr void __set(min_filter option) { __minify = filter(option); }
    __INGOT_INLINE constexpr void __set(address option) { __across = __down = option; }
    __INGOT_INLINE constexpr void __set(s_address option) { __across = address(option); }
    __INGOT_INLINE constexpr void __set(t_address option) { __down = address(option); }
    __INGOT_INLINE constexpr void __set(border_color option) { __border = option; }

    /* A texture has one level and two dimensions. */
    __INGOT_INLINE constexpr void __set(mip_filter) {}
    __INGOT_INLINE constexpr void __set(r_address) {}
};

} // namespace metal

namespace __ingot {

/* The pixel that an index stands for, which for the two modes with a border may lie outside. */
__INGOT_INLINE uint wrap(int index, int extent, metal::address mode) {
    if (mode == metal::address::clamp_to_edge) {
        return clamp(index, 0, extent - 1);
    }
    if (mode != metal::address::repeat && mode != metal::address::mirrored_repeat) {
        return index;
    }
    int period = mode == metal::address::repeat ? extent : 2 * extent;
    index %= period;
    index += index < 0 ? period : 0;
    return index < extent ? index : period - 1 - index;
}

template <class T, class Image>
__INGOT_INLINE metal::vec<T, 4> fetch(const Image &image, metal::sampler how, int column, int row) {
    if (image.width == 0) {
        return T(0);
    }
    uint x = wrap(column, image.width, how.__across);
    uint y = wrap(row, image.height, how.__down);
    if (x < image.width && y < image.height) {
        return image.template read<T>(x, y);
    }
    metal::address mode = x >= image.width ? how.__across : how.__down;
    metal::border_color border = mode == metal::address::clamp_to_border
                                     ? how.__border
                                     : metal::border_color::transparent_black;
    T colour = T(border == metal::border_color::opaque_white);
    return {colour, colour, colour,
            T(border != metal::border_color::transparent_black || image.format.channels < 4)};
}

/* A position along one axis, as the pixel before it and the way from there to the next. */
struct tap {
    int index;
    float share;

    __INGOT_INLINE tap(metal::sampler how, float position, uint extent, int offset, float origin) {
        position *= how.__coordinates == metal::coord::normalized ? float(extent) : 1.0f;
        position = clamp(position - origin, -0x1p30f, 0x1p30f);
        index = int(precise::floor(position)) + offset;
        share = position - precise::floor(position);
    }
};

template <class T, class Image, class Position, class Offset>
__INGOT_INLINE metal::vec<T, 4> sample(const Image &image, metal::sampler how, Position position,
                                       Offset offset, metal::filter filter) {
    bool linear = is_real<T> && filter == metal::filter::linear;
    tap x(how, position.x, image.width, offset.x, linear ? 0.5f : 0.0f);
    tap y(how, position.y, image.height, offset.y, linear ? 0.5f : 0.0f);
    if (!linear) {
        return fetch<T>(image, how, x.index, y.index);
    }
    auto row = [&](int index) __INGOT_LAMBDA {
        return metal::mix(fetch<float>(image, how, x.index, index),
                          fetch<float>(image, how, x.index + 1, index), x.share);
    };
    return metal::vec<T, 4>(metal::mix(row(y.index), row(y.index + 1), y.share));
}

/* The four pixels of a linear filter, anticlockwise from the lower left. */
template <class T, class Image, class Position, class Offset>
__INGOT_INLINE metal::vec<T, 4> gather(const Image &image, metal::sampler how, Position position,
                                       Offset offset, int channel) {
    int x = tap(how, position.x, image.width, offset.x, 0.5f).index;
    int y = tap(how, position.y, image.height, offset.y, 0.5f).index;
    return {fetch<T>(image, how, x, y + 1)[channel], fetch<T>(image, how, x + 1, y + 1)[channel],
            fetch<T>(image, how, x + 1, y)[channel], fetch<T>(image, how, x, y)[channel]};
}

} // namespace __ingot
