/* Values travel between lanes as 32-bit words. */
#pragma once

#include <ingot/execution/invocation.h>

namespace __ingot {

template <class T> constexpr int word_count = (sizeof(T) + 3) / 4;

template <class T> struct word_list {
    uint at[word_count<T>];
};

template <class T> __INGOT_INLINE word_list<T> to_words(const T &value) {
    word_list<T> parts = {};
    __builtin_memcpy(&parts, &value, sizeof value);
    return parts;
}

template <class T> __INGOT_INLINE T from_words(const word_list<T> &parts) {
    T value;
    __builtin_memcpy(&value, &parts, sizeof value);
    return value;
}

__INGOT_INLINE uint own_lane() {
    return __ingot_context()->lane();
}

/* The lanes of the caller's part, when a SIMD-group is cut into parts of `width`. */
__INGOT_INLINE uint own_part(uint width) {
    return uint((1ul << width) - 1) << (own_lane() & -width);
}

} // namespace __ingot
