/* array, uniform and the small helpers. */
#pragma once

#include <ingot/prelude.h>

namespace metal {

template <class T, size_t Count> struct array {
    using value_type = T;
    using size_type = size_t;

    T __elements[Count];

    __INGOT_INLINE constexpr T &operator[](size_t index) { return __elements[index]; }
    __INGOT_INLINE constexpr const T &operator[](size_t index) const { return __elements[index]; }
    __INGOT_INLINE constexpr size_t size() const { return Count; }
    __INGOT_INLINE constexpr size_t max_size() const { return Count; }
    __INGOT_INLINE constexpr bool empty() const { return Count == 0; }
    __INGOT_INLINE constexpr T *data() { return __elements; }
    __INGOT_INLINE constexpr const T *data() const { return __elements; }
    __INGOT_INLINE constexpr T *begin() { return __elements; }
    __INGOT_INLINE constexpr const T *begin() const { return __elements; }
    __INGOT_INLINE constexpr T *end() { return __elements + Count; }
    __INGOT_INLINE constexpr const T *end() const { return __elements + Count; }
    __INGOT_INLINE constexpr T &front() { return __elements[0]; }
    __INGOT_INLINE constexpr const T &front() const { return __elements[0]; }
    __INGOT_INLINE constexpr T &back() { return __elements[Count - 1]; }
    __INGOT_INLINE constexpr const T &back() const { return __elements[Count - 1]; }
};

/* A promise that all threads hold the same value, which no target here can use. */
template <class T> using uniform = T;
template <class T> __INGOT_INLINE constexpr T make_uniform(T value) {
    return value;
}

using std::initializer_list;

template <class T> __INGOT_INLINE constexpr remove_reference_t<T> &&move(T &&value) {
    return static_cast<remove_reference_t<T> &&>(value);
}

template <class T> __INGOT_INLINE constexpr T &&forward(remove_reference_t<T> &value) {
    return static_cast<T &&>(value);
}

} // namespace metal
