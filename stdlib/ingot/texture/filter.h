/* Sampling: from a position to the pixels around it, and from those to one value. */
#pragma once

#include <ingot/texture/image.h>
#include <ingot/texture/sampler.h>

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

/* A position along one axis, as the pixels on either side and the way from the first to the second.
 * Without a linear filter the first is the pixel that the position lies in. */
struct taps {
    int index[2];
    float share;

    taps() = default;
    __INGOT_INLINE taps(float position, bool linear) {
        __INGOT_STRICT
        position = clamp(position - (linear ? 0.5f : 0.0f), -0x1p30f, 0x1p30f);
        index[0] = int(precise::floor(position));
        index[1] = index[0] + 1;
        share = position - precise::floor(position);
    }
};

/* The pixels around a position in an image of one to three dimensions. */
template <int Dimensions> struct neighbourhood {
    static constexpr int dimensions = Dimensions;

    image source;
    metal::sampler how;
    taps axes[3];

    template <class Position, class Offset>
    __INGOT_INLINE neighbourhood(const image &source, metal::sampler how, Position position,
                                 Offset offset, uint layer, bool linear)
        : source(source), how(how), axes{} {
        axes[2].index[0] = lesser(layer, source.slices - 1);
        place<0>(position, offset, source.width, linear);
        place<1>(position, offset, source.height, linear);
        place<2>(position, offset, source.slices, linear);
    }

    template <int Axis, class Position, class Offset>
    __INGOT_INLINE void place(Position position, Offset offset, uint extent, bool linear) {
        __INGOT_STRICT
        if constexpr (Axis < Dimensions) {
            float scale = how.__coordinates == metal::coord::normalized ? float(extent) : 1.0f;
            axes[Axis] = taps(component<Axis>(position) * scale, linear);
            int shift = component<Axis>(offset);
            axes[Axis].index[0] = wrap(axes[Axis].index[0] + shift, extent, how.__address[Axis]);
            axes[Axis].index[1] = wrap(axes[Axis].index[1] + shift, extent, how.__address[Axis]);
        }
    }

    __INGOT_INLINE bool has_mode(metal::address mode) const {
        return how.__address[0] == mode || (Dimensions > 1 && how.__address[1] == mode) ||
               (Dimensions > 2 && how.__address[2] == mode);
    }

    /* Each bit of the corner, from the lowest, chooses the side along one axis. */
    template <class T> __INGOT_INLINE metal::vec<T, 4> fetch(int corner) const {
        location at = {uint(axes[0].index[corner & 1]), uint(axes[1].index[corner >> 1 & 1]),
                       uint(axes[2].index[corner >> 2])};
        bool coloured = has_mode(metal::address::clamp_to_border);
        if (!(coloured || has_mode(metal::address::clamp_to_zero)) || source.holds(at)) {
            return source.load<T>(at);
        }
        T colour = coloured && how.__border == metal::border_color::opaque_white;
        bool opaque = coloured && how.__border != metal::border_color::transparent_black;
        return {colour, colour, colour, T(opaque || source.format.channels() < 4)};
    }
};

/* The same on the faces of a cube. A pixel past a face's edge is taken from the next face. */
struct cube_neighbourhood {
    static constexpr int dimensions = 2;

    /* Coordinates from -1 to 1 on one of the faces +X, -X, +Y, -Y, +Z and -Z. */
    struct point {
        uint face;
        float u;
        float v;
    };

    image source;
    uint first_face;
    uint face;
    taps axes[2];

    static __INGOT_INLINE point project(float x, float y, float z) {
        using precise::fabs;
        if (fabs(z) >= fabs(x) && fabs(z) >= fabs(y)) {
            return {4u + (z < 0.0f), x / z, -y / fabs(z)};
        }
        if (fabs(y) >= fabs(x)) {
            return {2u + (y < 0.0f), x / fabs(y), z / y};
        }
        return {uint(x < 0.0f), -z / x, -y / fabs(x)};
    }

    /* Moves a point that lies past an edge to the face that its direction meets. */
    static __INGOT_INLINE point fold(point p) {
        float side = p.face % 2 == 0 ? 1.0f : -1.0f;
        return p.face < 2   ? project(side, -p.v, -side * p.u)
               : p.face < 4 ? project(p.u, side, side * p.v)
                            : project(side * p.u, -p.v, side);
    }

    __INGOT_INLINE float to_pixels(float u) const { return (u + 1.0f) * 0.5f * source.width; }

    template <class Direction, class Offset>
    __INGOT_INLINE cube_neighbourhood(const image &source, metal::sampler, Direction direction,
                                      Offset, uint layer, bool linear)
        : source(source), first_face(6 * lesser(layer, source.slices / 6 - 1)) {
        point p = project(direction.x, direction.y, direction.z);
        float last = source.width - (linear ? 0.0f : 0.5f);
        face = p.face;
        axes[0] = taps(clamp(to_pixels(p.u), 0.0f, last), linear);
        axes[1] = taps(clamp(to_pixels(p.v), 0.0f, last), linear);
    }

    template <class T> __INGOT_INLINE metal::vec<T, 4> fetch(int corner) const {
        int x = axes[0].index[corner & 1];
        int y = axes[1].index[corner >> 1];
        location at = {uint(x), uint(y), face};
        if (!source.holds(at)) {
            /* Barely past the edge, so that the other coordinate stays in its pixel. */
            auto centre = [&](int index) __INGOT_LAMBDA {
                return clamp((2 * index + 1) / float(source.width) - 1.0f, -1.00001f, 1.00001f);
            };
            point p = fold({face, centre(x), centre(y)});
            at = {lesser(uint(to_pixels(p.u)), source.width - 1),
                  lesser(uint(to_pixels(p.v)), source.width - 1), p.face};
        }
        return source.load<T>({at.x, at.y, first_face + at.slice});
    }
};

/* Weighs the corners that differ in the first `Axes` bits. A pixel of no weight has no effect,
 * even if it is infinite. */
template <int Axes, class Pixels> __INGOT_INLINE auto blend(const Pixels &around, int corner) {
    if constexpr (Axes == 0) {
        return around.template fetch<float>(corner);
    } else {
        auto first = blend<Axes - 1>(around, corner);
        auto second = blend<Axes - 1>(around, corner | 1 << (Axes - 1));
        float share = around.axes[Axes - 1].share;
        return metal::select(first * (1.0f - share) + second * share, first, share == 0.0f);
    }
}

/* `place` is a position, an offset and a layer. Integers are never filtered. */
template <class T, class Pixels, class... Place>
__INGOT_INLINE metal::vec<T, 4> sample(const image &source, metal::sampler how, float detail,
                                       Place... place) {
    if (source.width == 0) {
        return T(0);
    }
    if constexpr (is_real<T>) {
        if ((detail > 0.0f ? how.__minify : how.__magnify) == metal::filter::linear) {
            Pixels around(source, how, place..., true);
            return metal::vec<T, 4>(blend<Pixels::dimensions>(around, 0));
        }
    }
    return Pixels(source, how, place..., false).template fetch<T>(0);
}

/* One channel of the four pixels of a linear filter, anticlockwise from the lower left. */
template <class T, class Pixels, class... Place>
__INGOT_INLINE metal::vec<T, 4> gather(const image &source, metal::sampler how,
                                       metal::component channel, Place... place) {
    static_assert(Pixels::dimensions == 2, "only a 2D or a cube texture can be gathered from");
    if (source.width == 0) {
        return T(0);
    }
    Pixels around(source, how, place..., true);
    auto of = [&](int corner)
                  __INGOT_LAMBDA { return around.template fetch<T>(corner)[int(channel)]; };
    return {of(2), of(3), of(1), of(0)};
}

} // namespace __ingot
