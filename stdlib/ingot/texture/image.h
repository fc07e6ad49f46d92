/* The pixels of a texture of any type, as a stack of slices.
 *
 * The format is known only when the kernel runs. It is the same for every thread, so branches on it
 * cost little. The commonest formats of reals have short paths, and the others share a call.
 */
#pragma once

#include <ingot/check/check.h>
#include <ingot/texture/format.h>

namespace __ingot {

/* The slice is a 3D texture's third coordinate, an array's layer, or a cube's face. */
struct location {
    uint x;
    uint y;
    uint slice;
};

/* For a format whose pixels are each one Pixel. */
template <class Pixel> __INGOT_INLINE Pixel &pixel_in(ulong row, uint x) {
#ifdef __NVPTX__
    /* The detour tells the optimiser that this is global memory. */
    return ((Pixel *)(__attribute__((address_space(1))) char *)row)[x];
#else
    return ((Pixel *)row)[x];
#endif
}

template <class T>
__INGOT_INLINE metal::vec<T, 4> load_pixel(pixel_format format, ulong row, uint x) {
    using pair = metal::vec<element<words<T>>, 2>;
    uint size = format.pixel_bytes();
    words<T> bytes = 0;
    if (size <= 4) {
        bytes.x = size == 4   ? pixel_in<uint>(row, x)
                  : size == 2 ? pixel_in<ushort>(row, x)
                              : pixel_in<uchar>(row, x);
    } else {
        bytes = size == 8 ? words<T>(pixel_in<pair>(row, x), 0, 0) : pixel_in<words<T>>(row, x);
    }
    return format.decode<T>(bytes);
}

template <class T>
__INGOT_INLINE void store_pixel(pixel_format format, ulong row, uint x, metal::vec<T, 4> value) {
    using pair = metal::vec<element<words<T>>, 2>;
    words<T> bytes = format.encode(value);
    switch (format.pixel_bytes()) {
    case 1:
        pixel_in<uchar>(row, x) = bytes.x;
        break;
    case 2:
        pixel_in<ushort>(row, x) = bytes.x;
        break;
    case 4:
        pixel_in<uint>(row, x) = bytes.x;
        break;
    case 8:
        pixel_in<pair>(row, x) = pair(bytes.x, bytes.y);
        break;
    default:
        pixel_in<words<T>>(row, x) = bytes;
    }
}

/* Inlined into every tap of a filter, these would double the time that it takes to compile. */
template <class Floats> __attribute__((noinline)) Floats load_rare(uint format, ulong row, uint x) {
    return load_pixel<element<Floats>>({format}, row, x);
}

template <class Floats>
__attribute__((noinline)) void store_rare(uint format, ulong row, uint x, Floats value) {
    store_pixel({format}, row, x, value);
}

template <class Floats> __INGOT_INLINE Floats in_order(pixel_format format, Floats colour) {
    bool swapped = format.code == pixel_format::bgra8_unorm;
    return {swapped ? colour.z : colour.x, colour.y, swapped ? colour.x : colour.z, colour.w};
}

template <class Floats> __INGOT_INLINE Floats load_real(pixel_format format, ulong row, uint x) {
    if (format.code == pixel_format::rgba8_unorm || format.code == pixel_format::bgra8_unorm) {
        uint word = pixel_in<uint>(row, x);
        return in_order(format, metal::unpack_unorm4x8_to_float<count<Floats>>(word));
    }
    if (format.code == pixel_format::rgba32_float) {
        return pixel_in<Floats>(row, x);
    }
    if (format.code == pixel_format::rgba16_float) {
        return Floats(pixel_in<with_element<Floats, half>>(row, x));
    }
    if (format.code == pixel_format::r32_float) {
        return {pixel_in<float>(row, x), 0, 0, 1};
    }
    return load_rare<Floats>(format.code, row, x);
}

template <class Floats>
__INGOT_INLINE void store_real(pixel_format format, ulong row, uint x, Floats value) {
    using halves = with_element<Floats, half>;
    if (format.code == pixel_format::rgba8_unorm || format.code == pixel_format::bgra8_unorm) {
        pixel_in<uint>(row, x) = metal::pack_float_to_unorm4x8(in_order(format, value));
    } else if (format.code == pixel_format::rgba32_float) {
        pixel_in<Floats>(row, x) = value;
    } else if (format.code == pixel_format::rgba16_float) {
        pixel_in<halves>(row, x) = halves(value);
    } else if (format.code == pixel_format::r32_float) {
        pixel_in<float>(row, x) = value.x;
    } else {
        store_rare(format.code, row, x, value);
    }
}

struct image {
    ulong pixels;
    ulong row_bytes;
    ulong slice_bytes;
    uint width;
    uint height;
    uint slices;
    pixel_format format;

    __INGOT_INLINE bool holds(location at) const {
        return (at.x < width) & (at.y < height) & (at.slice < slices);
    }

    /* The same, where a kernel names the pixel itself and so may be mistaken. */
    __INGOT_INLINE bool admits(location at, ingot_check_event mistake) const {
        if (check::enabled && !holds(at)) {
            check::note(mistake, pixels,
                        check::coordinate(at.x) | check::coordinate(at.y) << 21 |
                            check::coordinate(at.slice) << 42);
        }
        return holds(at);
    }

    /* The rest are for a location that the image holds. */
    __INGOT_INLINE ulong row(location at) const {
        return pixels + at.slice * slice_bytes + at.y * row_bytes;
    }

    /* A ulong is the two channels of rg32uint. */
    template <class T> __INGOT_INLINE metal::vec<T, 4> load(location at) const {
        using pixel = metal::vec<T, 4>;
        if constexpr (is_real<T>) {
            return pixel(load_real<with_element<pixel, float>>(format, row(at), at.x));
        } else if constexpr (sizeof(T) == 8) {
            return {format.pixel_bytes() == 8 ? pixel_in<T>(row(at), at.x) : 0, 0, 0, 1};
        } else {
            return load_pixel<T>(format, row(at), at.x);
        }
    }

    template <class T> __INGOT_INLINE void store(location at, metal::vec<T, 4> value) const {
        if constexpr (is_real<T>) {
            store_real(format, row(at), at.x, with_element<decltype(value), float>(value));
        } else if constexpr (sizeof(T) == 8) {
            if (format.pixel_bytes() == 8) {
                pixel_in<T>(row(at), at.x) = value.x;
            }
        } else {
            store_pixel(format, row(at), at.x, value);
        }
    }
};

} // namespace __ingot
