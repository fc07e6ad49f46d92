/* The SIMD-group builtins of Apple's compiler, on which programs build overloads of their own. */
#pragma once

#include <ingot/execution/simdgroup.h>

#define __INGOT_BUILTIN(name)                                                                      \
    template <class T, class... Rest> __INGOT_INLINE T __metal_simd_##name(T data, Rest... rest) { \
        return metal::simd_##name<T>(data, rest...);                                               \
    }

__INGOT_BUILTIN(and)
__INGOT_BUILTIN(broadcast)
__INGOT_BUILTIN(broadcast_first)
__INGOT_BUILTIN(max)
__INGOT_BUILTIN(min)
__INGOT_BUILTIN(or)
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
__INGOT_BUILTIN(xor)
#undef __INGOT_BUILTIN

/* The argument only names the result's type. */
template <class T> __INGOT_INLINE T __metal_get_simdgroup_size(T) {
    return __ingot::simd_width;
}

template <class T> __INGOT_INLINE T __metal_get_thread_index_in_simdgroup(T) {
    return __ingot::own_lane();
}
