/* What SIMD-group functions are made of on NVIDIA. Each starts with a stop, which says what lanes
 * take part. That mask may also name lanes that have left, which a ballot tells apart. */
#pragma once

#include <ingot/execution/nvidia/numbering.h>
#include <ingot/execution/words.h>

namespace __ingot {

__INGOT_INLINE uint meet() {
    return __ingot_stop(stop_exchange, nullptr);
}

enum class route { from, across, down, up };

template <route Route> __INGOT_INLINE uint move_word(uint mask, uint word, uint operand) {
    if constexpr (Route == route::from) {
        return __nvvm_shfl_sync_idx_i32(mask, word, hardware_lane(operand), simd_width - 1);
    } else if constexpr (Route == route::across) {
        return __nvvm_shfl_sync_bfly_i32(mask, word, hardware_lane(operand), simd_width - 1);
    } else if (__ingot_matrix_layout_is_exposed()) {
        uint delta = operand % simd_width;
        uint source = Route == route::down ? own_lane() + delta : own_lane() - delta;
        return move_word<route::from>(mask, word, source < simd_width ? source : own_lane());
    } else if constexpr (Route == route::down) {
        return __nvvm_shfl_sync_down_i32(mask, word, operand, simd_width - 1);
    } else {
        return __nvvm_shfl_sync_up_i32(mask, word, operand, 0);
    }
}

template <route Route, class T> __INGOT_INLINE T move_value(uint mask, T value, uint operand) {
    word_list<T> parts = to_words(value);
#pragma unroll
    for (int i = 0; i < word_count<T>; i++) {
        parts.at[i] = move_word<Route>(mask, parts.at[i], operand);
    }
    return from_words<T>(parts);
}

template <class T> __INGOT_INLINE T shuffle(T value, uint source) {
    return move_value<route::from>(__ingot_stop(stop_shuffle, nullptr), value, source);
}

template <class T> __INGOT_INLINE T shuffle_xor(T value, uint mask) {
    return move_value<route::across>(__ingot_stop(stop_shuffle, nullptr), value, mask);
}

template <class T> __INGOT_INLINE T shuffle_down(T value, uint delta) {
    return move_value<route::down>(__ingot_stop(stop_shuffle, nullptr), value, delta);
}

template <class T> __INGOT_INLINE T shuffle_up(T value, uint delta) {
    return move_value<route::up>(__ingot_stop(stop_shuffle, nullptr), value, delta);
}

__INGOT_INLINE uint ballot(bool vote) {
    return metal_lanes(__nvvm_vote_ballot_sync(meet(), vote));
}

/* After each step all the active lanes of a block hold its total, so any can speak for it. */
template <int Width, class Operation, class T> __INGOT_INLINE T reduce_some(uint active, T value) {
#pragma nounroll
    for (uint step = 1; step < Width; step *= 2) {
        uint others = metal_lanes(active) & ((1u << step) - 1) << ((own_lane() ^ step) & -step);
        T other = move_value<route::from>(active, value,
                                          others ? 31 - __builtin_clz(others) : own_lane());
        value = others ? Operation::combine(value, other) : value;
    }
    return value;
}

template <int Width, class Operation, class T> __INGOT_INLINE T reduce(T value) {
    uint mask = meet();
    if constexpr (Width == simd_width && __is_integral(T) && sizeof(T) <= 4 && Operation::native) {
        return T(Operation::reduce_natively(
            mask, metal::conditional_t<__is_signed(T), int, uint>(value)));
    } else {
        uint active = __nvvm_vote_ballot_sync(mask, true);
        if (__builtin_expect(active != ~0u, 0)) {
            return reduce_some<Width, Operation>(active, value);
        }
#pragma unroll
        for (uint step = 1; step < Width; step *= 2) {
            value = Operation::combine(value, move_value<route::across>(~0u, value, step));
        }
        return value;
    }
}

/* Each lane points at the active one below it, and the pointers double their reach. */
template <int Width, bool Inclusive, class Operation, class T>
__INGOT_INLINE T scan_some(uint active, T value) {
    uint below = metal_lanes(active) & own_part(Width) & ((1u << own_lane()) - 1);
    int previous = below ? 31 - __builtin_clz(below) : -1;
    int source = previous;
#pragma nounroll
    for (uint step = 1; step < Width; step *= 2) {
        uint from = source < 0 ? own_lane() : source;
        T other = move_value<route::from>(active, value, from);
        value = source < 0 ? value : Operation::combine(other, value);
        source = move_value<route::from>(active, source, from);
    }
    if constexpr (!Inclusive) {
        value = move_value<route::from>(active, value, below ? previous : own_lane());
        return below ? value : Operation::template identity<T>();
    }
    return value;
}

template <int Width, bool Inclusive, class Operation, class T> __INGOT_INLINE T scan(T value) {
    uint active = __nvvm_vote_ballot_sync(meet(), true);
    if (__builtin_expect(active != ~0u, 0)) {
        return scan_some<Width, Inclusive, Operation>(active, value);
    }
    uint rank = own_lane() % Width;
#pragma unroll
    for (uint step = 1; step < Width; step *= 2) {
        T other = move_value<route::up>(~0u, value, step);
        value = rank < step ? value : Operation::combine(other, value);
    }
    if constexpr (!Inclusive) {
        value = move_value<route::up>(~0u, value, 1);
        return rank > 0 ? value : Operation::template identity<T>();
    }
    return value;
}

/* Both barriers order every kind of memory among those who take part. */
__INGOT_INLINE void synchronise_lanes() {
    __nvvm_bar_warp_sync(meet());
}

__INGOT_INLINE void synchronise_group() {
    __ingot_stop(stop_barrier, nullptr);
    __syncthreads();
}

} // namespace __ingot
