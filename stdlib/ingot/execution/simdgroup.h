/* Barriers, and the functions of SIMD-groups and quad-groups. */
#pragma once

#include <ingot/execution/operations.h>

#ifdef __NVPTX__
#include <ingot/execution/nvidia/lanes.h>
#else
#include <ingot/execution/cpu/lanes.h>
#endif

namespace __ingot {

/* Metal's functions take numbers and vectors. A program's own overloads take the rest, and win for
 * bfloat too, being no templates. */
template <class T> using if_shared = metal::enable_if_t<count<T> != 0, T>;
template <class T> using if_bits = metal::enable_if_t<__is_integral(element<T>), T>;

/* A bit for each lane. */
template <class Bits, uint Width> struct vote {
    typedef Bits vote_t;

    __INGOT_INLINE constexpr explicit vote(vote_t bits = 0) : __bits(bits) {}
    __INGOT_INLINE constexpr explicit operator vote_t() const { return __bits; }
    __INGOT_INLINE constexpr bool all() const { return (__bits & __lanes) == __lanes; }
    __INGOT_INLINE constexpr bool any() const { return (__bits & __lanes) != 0; }

private:
    static constexpr ulong __lanes = (1ul << Width) - 1;
    vote_t __bits;
};

/* The lane `rank` places into the caller's part of `width` lanes, wrapping around. */
__INGOT_INLINE uint within_part(uint width, uint rank) {
    return (own_lane() & -width) | (rank & (width - 1));
}

template <uint Width> __INGOT_INLINE uint part_ballot(bool vote) {
    return Width == simd_width ? ballot(vote)
                               : (ballot(vote) & own_part(Width)) >> (own_lane() & -Width);
}

template <uint Width, class T> __INGOT_INLINE T part_shuffle(T value, uint rank) {
    return shuffle(value, Width == simd_width ? rank : within_part(Width, rank));
}

/* A lane whose source would be outside its part keeps its own value. */
template <uint Width, bool Up, class T> __INGOT_INLINE T part_shift(T value, uint delta) {
    if constexpr (Width == simd_width && Up) {
        return shuffle_up(value, delta);
    } else if constexpr (Width == simd_width) {
        return shuffle_down(value, delta);
    } else {
        uint rank = own_lane() % Width + (Up ? -delta : delta);
        return shuffle(value, rank < Width ? within_part(Width, rank) : own_lane());
    }
}

/* Each lane is read by one other, so it knows which of its two values is wanted. */
template <bool Up, class T>
__INGOT_INLINE T shift_and_fill(T value, T fill, uint delta, uint width) {
    uint rank = own_lane() & (width - 1);
    bool wraps = Up ? rank + delta >= width : rank < delta;
    return shuffle(wraps ? fill : value, within_part(width, Up ? rank - delta : rank + delta));
}

} // namespace __ingot

namespace metal {

enum class mem_flags {
    mem_none = 0,
    mem_device = 1,
    mem_threadgroup = 2,
    mem_texture = 4,
    mem_threadgroup_imageblock = 8,
    mem_object_data = 16
};

__INGOT_INLINE constexpr mem_flags operator|(mem_flags a, mem_flags b) {
    return mem_flags(int(a) | int(b));
}

__INGOT_INLINE constexpr mem_flags operator&(mem_flags a, mem_flags b) {
    return mem_flags(int(a) & int(b));
}

/* Whatever the flags, all memory is ordered. */
__INGOT_INLINE void threadgroup_barrier(mem_flags flags) {
    __ingot::check::note(INGOT_CHECK_ARRIVE, ulong(flags));
    __ingot::synchronise_group();
    __ingot::check::note(INGOT_CHECK_DEPART);
}

__INGOT_INLINE void simdgroup_barrier(mem_flags) {
    __ingot::synchronise_lanes();
}

typedef __ingot::vote<ulong, __ingot::simd_width> simd_vote;
typedef __ingot::vote<ushort, 4> quad_vote;

#define __INGOT_MOVE(name, parameters, ...)                                   \
    template <class T> __INGOT_INLINE __ingot::if_shared<T> name parameters { \
        return __ingot::__VA_ARGS__;                                          \
    }

#define __INGOT_COMBINE(name, accepted, ...)                                                     \
    template <class T> __INGOT_INLINE __ingot::accepted<T> name(T data) {                        \
        using namespace __ingot::operations;                                                     \
        return __ingot::map([](auto part) __INGOT_LAMBDA { return __ingot::__VA_ARGS__(part); }, \
                            data);                                                               \
    }

#define __INGOT_GROUP_FUNCTIONS(kind, width)                                                      \
    __INGOT_INLINE kind##_vote kind##_ballot(bool vote) {                                         \
        return kind##_vote(__ingot::part_ballot<width>(vote));                                    \
    }                                                                                             \
    __INGOT_INLINE kind##_vote kind##_active_threads_mask() {                                     \
        return kind##_ballot(true);                                                               \
    }                                                                                             \
    __INGOT_INLINE bool kind##_all(bool vote) {                                                   \
        return __ingot::part_ballot<width>(!vote) == 0;                                           \
    }                                                                                             \
    __INGOT_INLINE bool kind##_any(bool vote) {                                                   \
        return __ingot::part_ballot<width>(vote) != 0;                                            \
    }                                                                                             \
    __INGOT_INLINE bool kind##_is_first() {                                                       \
        return __builtin_ctz(__ingot::part_ballot<width>(true)) == __ingot::own_lane() % width;   \
    }                                                                                             \
    __INGOT_INLINE bool kind##_is_helper_thread() {                                               \
        return false;                                                                             \
    }                                                                                             \
    __INGOT_MOVE(kind##_shuffle, (T data, ushort lane), part_shuffle<width>(data, lane))          \
    __INGOT_MOVE(kind##_broadcast, (T data, ushort lane), part_shuffle<width>(data, lane))        \
    __INGOT_MOVE(kind##_broadcast_first, (T data),                                                \
                 part_shuffle<width>(data, __builtin_ctz(__ingot::part_ballot<width>(true))))     \
    __INGOT_MOVE(kind##_shuffle_xor, (T data, ushort mask), shuffle_xor(data, mask % width))      \
    __INGOT_MOVE(kind##_shuffle_down, (T data, ushort delta),                                     \
                 part_shift<width, false>(data, delta))                                           \
    __INGOT_MOVE(kind##_shuffle_up, (T data, ushort delta), part_shift<width, true>(data, delta)) \
    __INGOT_MOVE(kind##_shuffle_rotate_down, (T data, ushort delta),                              \
                 part_shuffle<width>(data, __ingot::own_lane() + delta))                          \
    __INGOT_MOVE(kind##_shuffle_rotate_up, (T data, ushort delta),                                \
                 part_shuffle<width>(data, __ingot::own_lane() - delta))                          \
    __INGOT_MOVE(kind##_shuffle_and_fill_down,                                                    \
                 (T data, type_identity_t<T> fill, ushort delta, ushort modulo = width),          \
                 shift_and_fill<false>(data, fill, delta, modulo))                                \
    __INGOT_MOVE(kind##_shuffle_and_fill_up,                                                      \
                 (T data, type_identity_t<T> fill, ushort delta, ushort modulo = width),          \
                 shift_and_fill<true>(data, fill, delta, modulo))                                 \
    __INGOT_COMBINE(kind##_sum, if_shared, reduce<width, sum>)                                    \
    __INGOT_COMBINE(kind##_product, if_shared, reduce<width, product>)                            \
    __INGOT_COMBINE(kind##_min, if_shared, reduce<width, minimum>)                                \
    __INGOT_COMBINE(kind##_max, if_shared, reduce<width, maximum>)                                \
    __INGOT_COMBINE(kind##_and, if_bits, reduce<width, bitwise_and>)                              \
    __INGOT_COMBINE(kind##_or, if_bits, reduce<width, bitwise_or>)                                \
    __INGOT_COMBINE(kind##_xor, if_bits, reduce<width, bitwise_xor>)                              \
    __INGOT_COMBINE(kind##_prefix_inclusive_sum, if_shared, scan<width, true, sum>)               \
    __INGOT_COMBINE(kind##_prefix_exclusive_sum, if_shared, scan<width, false, sum>)              \
    __INGOT_COMBINE(kind##_prefix_inclusive_product, if_shared, scan<width, true, product>)       \
    __INGOT_COMBINE(kind##_prefix_exclusive_product, if_shared, scan<width, false, product>)

__INGOT_GROUP_FUNCTIONS(simd, 32)
__INGOT_GROUP_FUNCTIONS(quad, 4)
#undef __INGOT_GROUP_FUNCTIONS
#undef __INGOT_COMBINE
#undef __INGOT_MOVE

} // namespace metal
