/* Samplers, and the options of a call that samples. */
#pragma once

#include <ingot/prelude.h>

namespace metal {

/* The values are those of the enums in <ingot/texture.h>. */
enum class coord : uchar { normalized, pixel };
enum class filter : uchar { nearest, linear };
enum class mag_filter { nearest, linear };
enum class min_filter { nearest, linear };
enum class mip_filter { none, nearest, linear };
enum class border_color : uchar { transparent_black, opaque_black, opaque_white };

#define __INGOT_ADDRESS_MODES clamp_to_edge, clamp_to_zero, clamp_to_border, repeat, mirrored_repeat
enum class address : uchar { __INGOT_ADDRESS_MODES };
enum class s_address { __INGOT_ADDRESS_MODES };
enum class t_address { __INGOT_ADDRESS_MODES };
enum class r_address { __INGOT_ADDRESS_MODES };
#undef __INGOT_ADDRESS_MODES

enum class compare_func {
    never,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    always
};
enum class component { x, y, z, w };

struct max_anisotropy {
    __INGOT_INLINE constexpr max_anisotropy(int) {}
};
struct lod_clamp {
    __INGOT_INLINE constexpr lod_clamp(float, float) {}
};

/* With one level in a texture, the level of detail only chooses between the two filters. */
struct level {
    float __value;
    __INGOT_INLINE constexpr level(float value) : __value(value) {}
};
struct bias : level {
    using level::level;
};
struct min_lod_clamp : level {
    using level::level;
};

/* Its bytes, from the least significant, are those of a sampler's slot in the kernel ABI. */
struct alignas(ulong) sampler {
    coord __coordinates = {};
    filter __magnify = {};
    filter __minify = {};
    address __address[3] = {};
    border_color __border = {};
    uchar __unused = 0;

    __INGOT_INLINE constexpr sampler() {}

    template <class First, class... Rest,
              enable_if_t<__is_enum(First) || __is_empty(First), int> = 0>
    __INGOT_INLINE constexpr sampler(First first, Rest... rest) {
        (__set(first), ..., __set(rest));
    }

    static __INGOT_INLINE sampler __from_slot(ulong slot) {
        return __ingot::bit_cast<sampler>(slot);
    }

private:
    __INGOT_INLINE constexpr void __set(coord option) { __coordinates = option; }
    __INGOT_INLINE constexpr void __set(filter option) { __magnify = __minify = option; }
    __INGOT_INLINE constexpr void __set(mag_filter option) { __magnify = filter(option); }
    __INGOT_INLINE constexpr void __set(min_filter option) { __minify = filter(option); }
    __INGOT_INLINE constexpr void __set(s_address option) { __address[0] = address(option); }
    __INGOT_INLINE constexpr void __set(t_address option) { __address[1] = address(option); }
    __INGOT_INLINE constexpr void __set(r_address option) { __address[2] = address(option); }
    __INGOT_INLINE constexpr void __set(border_color option) { __border = option; }
    __INGOT_INLINE constexpr void __set(address option) {
        __address[0] = __address[1] = __address[2] = option;
    }

    /* These matter only to mipmaps and to depth textures. */
    __INGOT_INLINE constexpr void __set(mip_filter) {}
    __INGOT_INLINE constexpr void __set(max_anisotropy) {}
    __INGOT_INLINE constexpr void __set(lod_clamp) {}
    __INGOT_INLINE constexpr void __set(compare_func) {}
};

} // namespace metal
