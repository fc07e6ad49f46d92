/* array, array_ref, uniform and os_log. */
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

/* Elements that lie elsewhere, so that one function can take arrays of any length. */
template <class T> struct array_ref {
    using value_type = T;
    using size_type = size_t;

    const T *__first = nullptr;
    size_t __count = 0;

    array_ref() = default;
    __INGOT_INLINE constexpr array_ref(const T *first, size_t count)
        : __first(first), __count(count) {}
    __INGOT_INLINE constexpr array_ref(const T &only) : array_ref(&only, 1) {}
    template <size_t Count>
    __INGOT_INLINE constexpr array_ref(const T (&all)[Count]) : array_ref(all, Count) {}
    template <size_t Count>
    __INGOT_INLINE constexpr array_ref(const array<T, Count> &all) : array_ref(all.data(), Count) {}

    __INGOT_INLINE constexpr const T &operator[](size_t index) const { return __first[index]; }
    __INGOT_INLINE constexpr size_t size() const { return __count; }
    __INGOT_INLINE constexpr bool empty() const { return __count == 0; }
    __INGOT_INLINE constexpr const T *data() const { return __first; }
    __INGOT_INLINE constexpr const T &front() const { return __first[0]; }
    __INGOT_INLINE constexpr const T &back() const { return __first[__count - 1]; }
};

template <class... From> __INGOT_INLINE constexpr auto make_array_ref(const From &...from) {
    return array_ref(from...);
}

/* A promise that all threads hold the same value, which no target here can use. */
template <class T> using uniform = T;
template <class T> __INGOT_INLINE constexpr T make_uniform(T value) {
    return value;
}

using std::initializer_list;

/* Messages are dropped, as they are in Metal unless logging is turned on. */
struct os_log {
    __INGOT_INLINE constexpr os_log(const char *, const char *) {}

#define __INGOT_LOG(name) \
    template <class... Values> __INGOT_INLINE void name(const char *, Values...) const {}
    __INGOT_LOG(log)
    __INGOT_LOG(log_debug)
    __INGOT_LOG(log_info)
    __INGOT_LOG(log_error)
    __INGOT_LOG(log_fault)
#undef __INGOT_LOG
};

constexpr os_log os_log_default("", "");

} // namespace metal
