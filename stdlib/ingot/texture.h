/* The texture types. A texture has one level, and the others read as what lies outside it. */
#pragma once

#include <ingot/atomic.h>
#include <ingot/execution/descriptor.h>
#include <ingot/texture/filter.h>

namespace metal {

/* What the sparse_ functions return. Every pixel is resident. */
template <class T> struct sparse_color {
    T __value;

    __INGOT_INLINE constexpr bool resident() const { return true; }
    __INGOT_INLINE constexpr T value() const { return __value; }
};

} // namespace metal

#define __INGOT_SPARSE(name)                                                                  \
    template <class... Arguments>                                                             \
    __INGOT_INLINE metal::sparse_color<__pixel> sparse_##name(Arguments... arguments) const { \
        return {name(arguments...)};                                                          \
    }

namespace __ingot {

/* The values of ingot_texture_type. */
enum {
    texture_2d,
    texture_1d,
    texture_3d,
    texture_1d_array,
    texture_2d_array,
    texture_cube,
    texture_cube_array
};

template <class T, int Count>
using tuple = metal::conditional_t<Count == 1, T, metal::vec<T, Count>>;

/* Takes a pixel's coordinates as uints or as ushorts, which spares each function an overload. */
template <int Dimensions> struct coordinates : location {
    template <class... Parts, metal::enable_if_t<(metal::is_integral_v<Parts> && ...), int> = 0>
    __INGOT_INLINE coordinates(Parts... parts) : location{} {
        tuple<uint, Dimensions> given(parts...);
        x = component<0>(given);
        y = Dimensions > 1 ? component<1 % Dimensions>(given) : 0;
        slice = Dimensions > 2 ? component<2 % Dimensions>(given) : 0;
    }
};

namespace bases {

/* Reading and writing. After a pixel's coordinates come `Slices`: a face, a layer, or both. */
template <int Type, class T, metal::access Access, int Dimensions, class... Slices>
struct pixel_access {
    static_assert(__is_same(T, float) || __is_same(T, half) || __is_same(T, int) ||
                      __is_same(T, uint) || __is_same(T, short) || __is_same(T, ushort) ||
                      __is_same(T, ulong),
                  "a texture's components are float, half, int, uint, short, ushort or ulong");

    using __pixel = metal::vec<T, 4>;
    using __position = coordinates<Dimensions>;

    const ingot_abi_texture *__descriptor = nullptr;

    __INGOT_INLINE image __image() const {
        ingot_abi_texture from = read_descriptor(__descriptor);
        return {from.pixels, from.row_bytes, from.slice_bytes, from.width,
                from.height, from.depth,     {from.format}};
    }

    __INGOT_INLINE uint get_width(uint level = 0) const { return level == 0 ? __image().width : 0; }
    __INGOT_INLINE uint get_height(uint level = 0) const {
        return level == 0 ? __image().height : 0;
    }
    __INGOT_INLINE uint get_depth(uint level = 0) const {
        return level == 0 ? __image().slices : 0;
    }
    __INGOT_INLINE uint get_num_mip_levels() const { return __image().width != 0; }
    __INGOT_INLINE uint get_array_size() const {
        return __image().slices / (Type == texture_cube_array ? 6 : 1);
    }

    __INGOT_INLINE __pixel read(__position position, Slices... slices, uint level = 0) const {
        static_assert(Access != metal::access::write,
                      "a texture with access::write cannot be read");
        location at = __locate(position, slices...);
        return level == 0 && __image().admits(at, INGOT_CHECK_TEXTURE_READ)
                   ? __image().template load<T>(at)
                   : __pixel(0);
    }

    __INGOT_INLINE void write(__pixel value, __position position, Slices... slices,
                              uint level = 0) const {
        static_assert(Access == metal::access::write || Access == metal::access::read_write,
                      "writing to a texture needs access::write or access::read_write");
        location at = __locate(position, slices...);
        if (level == 0 && __image().admits(at, INGOT_CHECK_TEXTURE_WRITE)) {
            __image().store(at, value);
        }
    }

    __INGOT_SPARSE(read)

    /* A thread always sees its own writes. */
    __INGOT_INLINE void fence() const {}

#define __INGOT_UPDATE(name, function)                                                          \
    __INGOT_INLINE __pixel name(__position position, Slices... slices, __pixel operand) const { \
        metal::atomic<T> *object = __atomic(__locate(position, slices...));                     \
        return object ? __pixel(metal::function(object, operand.x, __relaxed), 0, 0, 1) : 0;    \
    }
    __INGOT_UPDATE(atomic_exchange, atomic_exchange_explicit)
    __INGOT_UPDATE(atomic_fetch_add, atomic_fetch_add_explicit)
    __INGOT_UPDATE(atomic_fetch_sub, atomic_fetch_sub_explicit)
    __INGOT_UPDATE(atomic_fetch_and, atomic_fetch_and_explicit)
    __INGOT_UPDATE(atomic_fetch_or, atomic_fetch_or_explicit)
    __INGOT_UPDATE(atomic_fetch_xor, atomic_fetch_xor_explicit)
    __INGOT_UPDATE(atomic_fetch_min, atomic_fetch_min_explicit)
    __INGOT_UPDATE(atomic_fetch_max, atomic_fetch_max_explicit)
    __INGOT_UPDATE(atomic_min, atomic_fetch_min_explicit)
    __INGOT_UPDATE(atomic_max, atomic_fetch_max_explicit)
#undef __INGOT_UPDATE

    __INGOT_INLINE __pixel atomic_load(__position position, Slices... slices) const {
        metal::atomic<T> *object = __atomic(__locate(position, slices...));
        return object ? __pixel(metal::atomic_load_explicit(object, __relaxed), 0, 0, 1) : 0;
    }

    __INGOT_INLINE void atomic_store(__pixel value, __position position, Slices... slices) const {
        if (metal::atomic<T> *object = __atomic(__locate(position, slices...))) {
            metal::atomic_store_explicit(object, value.x, __relaxed);
        }
    }

    /* Outside, it succeeds against zero, so that a loop around it ends. */
    __INGOT_INLINE bool atomic_compare_exchange_weak(__position position, Slices... slices,
                                                     __pixel *expected, __pixel desired) const {
        if (metal::atomic<T> *object = __atomic(__locate(position, slices...))) {
            return metal::atomic_compare_exchange_weak_explicit(object, &expected->x, desired.x,
                                                                __relaxed, __relaxed);
        }
        bool matches = expected->x == 0;
        expected->x = 0;
        return matches;
    }

private:
    static constexpr metal::memory_order __relaxed = metal::memory_order_relaxed;

    static __INGOT_INLINE location __locate(location at) { return at; }
    static __INGOT_INLINE location __locate(location at, uint slice) { return {at.x, at.y, slice}; }
    static __INGOT_INLINE location __locate(location at, uint face, uint layer) {
        return {at.x, at.y, face < 6 && layer < ~0u / 6 ? 6 * layer + face : ~0u};
    }

    /* Null outside the texture, and for a format whose pixel is not one T. */
    __INGOT_INLINE metal::atomic<T> *__atomic(location at) const {
        static_assert(__is_integral(T) && sizeof(T) >= 4 && Access == metal::access::read_write,
                      "a texture's atomics need int, uint or ulong, and access::read_write");
        bool usable = __image().admits(at, INGOT_CHECK_TEXTURE_WRITE) &&
                      __image().format.pixel_bytes() == sizeof(T);
        return usable ? &pixel_in<metal::atomic<T>>(__image().row(at), at.x) : nullptr;
    }
};

/* Sampling. After a position come `Layers`: one for an array, and otherwise none. */
template <class Base, metal::access Access, class Pixels, int Count, class... Layers>
struct sampling : Base {
    using typename Base::__pixel;
    using __point = tuple<float, Count>;
    using __offset = tuple<int, Count>;

    __INGOT_INLINE __pixel sample(metal::sampler how, __point position, Layers... layers,
                                  __offset offset = 0) const {
        return sample(how, position, layers..., metal::level(0.0f), offset);
    }

    /* A kernel's own level of detail is 0, so a bias or a lower bound is the level itself. */
    template <class Level, metal::enable_if_t<__is_base_of(metal::level, Level), int> = 0>
    __INGOT_INLINE __pixel sample(metal::sampler how, __point position, Layers... layers,
                                  Level detail, __offset offset = 0) const {
        static_assert(Access == metal::access::sample, "sampling a texture needs access::sample");
        return __ingot::sample<element<__pixel>, Pixels>(this->__image(), how, detail.__value,
                                                         position, offset, (0u + ... + layers));
    }

    __INGOT_INLINE __pixel sample(metal::sampler how, __point position, Layers... layers,
                                  metal::bias added, metal::min_lod_clamp least,
                                  __offset offset = 0) const {
        return sample(how, position, layers..., metal::level(greater(added.__value, least.__value)),
                      offset);
    }

    __INGOT_INLINE __pixel gather(metal::sampler how, __point position, Layers... layers,
                                  __offset offset = 0,
                                  metal::component channel = metal::component::x) const {
        static_assert(Access == metal::access::sample, "gathering needs access::sample");
        return __ingot::gather<element<__pixel>, Pixels>(this->__image(), how, channel, position,
                                                         offset, (0u + ... + layers));
    }

    /* A cube's has no offset. */
    __INGOT_INLINE __pixel gather(metal::sampler how, __point position, Layers... layers,
                                  metal::component channel) const {
        return gather(how, position, layers..., 0, channel);
    }

    __INGOT_SPARSE(sample)
    __INGOT_SPARSE(gather)
};

#undef __INGOT_SPARSE

} // namespace bases

template <int Type, class T, metal::access Access, int Dimensions, class... Layers>
using flat_texture = bases::sampling<bases::pixel_access<Type, T, Access, Dimensions, Layers...>,
                                     Access, neighbourhood<Dimensions>, Dimensions, Layers...>;

template <int Type, class T, metal::access Access, class... Layers>
using cube_texture = bases::sampling<bases::pixel_access<Type, T, Access, 2, uint, Layers...>,
                                     Access, cube_neighbourhood, 3, Layers...>;

/* In the order of the types. */
template <int Type, class T, metal::access Access>
using texture_base =
    __type_pack_element<Type, flat_texture<Type, T, Access, 2>, flat_texture<Type, T, Access, 1>,
                        flat_texture<Type, T, Access, 3>, flat_texture<Type, T, Access, 1, uint>,
                        flat_texture<Type, T, Access, 2, uint>, cube_texture<Type, T, Access>,
                        cube_texture<Type, T, Access, uint>>;

} // namespace __ingot

namespace metal {

/* Pixels are ordinary memory, so either coherence is had from fences and barriers. */
template <int Type, class T, access Access, memory_coherence Coherence>
struct __texture : __ingot::texture_base<Type, T, Access> {
    __texture() = default;
    __texture(const __texture &) = default;

    __INGOT_INLINE explicit __texture(const __ingot::descriptor_copy &bound) {
        this->__descriptor = &bound.fields;
    }

    __INGOT_INLINE __texture &operator=(const __texture &other) {
        this->__descriptor = __ingot::original_descriptor(other.__descriptor);
        return *this;
    }
};

#define __INGOT_TEXTURE(name, type)                                      \
    template <class T, access Access = access::sample,                   \
              memory_coherence Coherence = memory_coherence_threadgroup> \
    using name = __texture<__ingot::type, T, Access, Coherence>;

__INGOT_TEXTURE(texture1d, texture_1d)
__INGOT_TEXTURE(texture2d, texture_2d)
__INGOT_TEXTURE(texture3d, texture_3d)
__INGOT_TEXTURE(texture1d_array, texture_1d_array)
__INGOT_TEXTURE(texture2d_array, texture_2d_array)
__INGOT_TEXTURE(texturecube, texture_cube)
__INGOT_TEXTURE(texturecube_array, texture_cube_array)
#undef __INGOT_TEXTURE

template <int Type, class T, access Access, memory_coherence Coherence>
__INGOT_INLINE bool is_null_texture(__texture<Type, T, Access, Coherence> texture) {
    return texture.get_width() == 0;
}

} // namespace metal
