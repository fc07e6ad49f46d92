/* The SIMD-group operations that are made differently in a checked kernel. */
#pragma once

namespace __ingot::check {

constexpr uint inactive = ~0u;

inline void publish_taints(exchange &shared, uint lanes) {
    for (uint lane = 0; lane < simd_width; lane++) {
        shared.results[0][lane] = lanes >> lane & 1 ? shared.operands[0][lane] : inactive;
    }
}

template <class T, int... I> __INGOT_INLINE T shuffle(T value, uint source, sequence<int, I...>) {
    uint here = ingot_check_hooks.site + 1;
    word_list<T> parts = to_words(value);
    uint taint = collect<uint>(publish_taints, __ingot_taint_of(parts.at[0]), source % simd_width);
    parts = to_words(collect<T>(publish<word_count<T>>, value, source % simd_width));
    __ingot_probe_site(here - 1);
    return from_words<T>({{__ingot_tainted(parts.at[I], taint == inactive ? here : taint)...}});
}

inline void meet(exchange &shared, uint lanes) {
    note(INGOT_CHECK_LANES_MEET, shared.operands[0][__builtin_ctz(lanes)]);
}

__INGOT_INLINE void synchronise_lanes() {
    collect<uint>(meet, __ingot_context()->index, 0);
}

/* Each lane reaches its own two elements of a SIMD-group matrix. */
template <class T>
__INGOT_INLINE T *element_at(const T *matrix, ulong stride, bool transpose, uint row, uint column,
                             uint how) {
    const T *place = matrix + (transpose ? column * stride + row : row * stride + column);
    return (T *)__ingot_probe_access((void *)place, sizeof(T),
                                     how | (alignof(T) - 1) << INGOT_CHECK_ALIGNMENT_SHIFT);
}

/* The unchecked operation is one step of the whole SIMD-group. */
__INGOT_INLINE void gather_lanes() {
    uint site = ingot_check_hooks.site;
    synchronise_lanes();
    __ingot_probe_site(site);
}

template <class Pair, class T>
__INGOT_INLINE Pair load_pair(const T *matrix, ulong stride, bool transpose, uint row,
                              uint column) {
    gather_lanes();
    T elements[] = {*element_at(matrix, stride, transpose, row, column, 0),
                    *element_at(matrix, stride, transpose, row, column + 1, 0)};
    gather_lanes();
    return __builtin_bit_cast(Pair, elements);
}

template <class Pair, class T>
__INGOT_INLINE void store_pair(Pair pair, T *matrix, ulong stride, bool transpose, uint row,
                               uint column) {
    gather_lanes();
    for (uint i = 0; i < 2; i++) {
        __builtin_memcpy(element_at(matrix, stride, transpose, row, column + i, INGOT_CHECK_WRITE),
                         (char *)&pair + i * sizeof(T), sizeof(T));
    }
    gather_lanes();
}

} // namespace __ingot::check
