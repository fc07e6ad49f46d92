/* The SIMD-group builtins of Apple's compiler, on which programs build overloads of their own. */
#pragma once

#include <ingot/execution/simdgroup.h>

#define __INGOT_BUILTIN(name)                                                                      \
    template <class T, class... Rest> __INGOT_INLINE T __metal_simd_##name(T data, Rest... rest) { \
        return metal::simd_##name<T>(data, rest...);                                               \
    }

__INGOT_BUILTIN(broadcast)
__INGOT_BUILTIN(broadcast_first)
__INGOT_BUILTIN(max)
__INGOT_BUILTIN(min)
__INGOT_BUILTIN(prefix_exclusive_product)
__INGOT_BUILTIN(prefix_exclusive_sum)
__INGOT_BUILTIN(prefix_inclusive_product)
__INGOT_BUILTIN(prefix_inclusive_sum)
__INGOT_BUILTIN(product)
__INGOT_BUILTIN(shuffle)
__INGOT_BUILTIN(shuffle_and_fill_down)
__INGOT_BUILTIN(shuffle_and_fill_up)
__INGOT_BUILTIN(shuffle_down)
__INGOT_BUILTIN(shuffle_rotate_down)
__INGOT_BUILTIN(shuffle_rotate_up)
__INGOT_BUILTIN(shuffle_up)
__INGOT_BUILTIN(shuffle_xor)
__INGOT_BUILTIN(sum)
#undef __INGOT_BUILTIN

/* These take the bits of a float too. */
#define __INGOT_BITWISE(name)                                         \
    template <class T> __INGOT_INLINE T __metal_simd_##name(T data) { \
        auto parts = __ingot::to_words(data);                         \
        for (uint & word : parts.at) {                                \
            word = metal::simd_##name(word);                          \
        }                                                             \
        return __ingot::from_words<T>(parts);                         \
    }

__INGOT_BITWISE(and)
__INGOT_BITWISE(or)
__INGOT_BITWISE(xor)
#undef __INGOT_BITWISE

/* The argument only names the result's type. */
template <class T> __INGOT_INLINE T __metal_get_simdgroup_size(T) {
    return __ingot::simd_width;
}

template <class T> __INGOT_INLINE T __metal_get_thread_index_in_simdgroup(T) {
    return __ingot::own_lane();
}

namespace metal {

/* What Apple's own functions take. Programs add overloads for the rest. */
template <class T, class Element = __ingot::element<T>>
struct __is_valid_simdgroup_type
    : bool_constant<__is_arithmetic(Element) && sizeof(Element) <= 4 && !__is_same(Element, bool)> {
};

} // namespace metal
