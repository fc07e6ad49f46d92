/* What SIMD-group functions are made of on the CPU. Each is one stop: a lane posts its operands,
 * a collective works on those of all the active lanes at once, and the lane takes its result. */
#pragma once

#include <ingot/execution/words.h>

namespace __ingot {

__INGOT_INLINE exchange &own_exchange() {
    return *__ingot_context()->lanes;
}

/* Calls of this are cheaper to compile than the loops that they stand for. */
template <class T, int... I>
__INGOT_INLINE void post(uint (*rows)[simd_width], uint lane, T value, sequence<int, I...>) {
    word_list<T> parts = to_words(value);
    ((rows[I][lane] = parts.at[I]), ...);
}

template <class T> __INGOT_INLINE void post(uint (*rows)[simd_width], uint lane, T value) {
    static_assert(word_count<T> <= exchange::rows);
    post(rows, lane, value, indices<word_count<T>>());
}

template <class T, int... I>
__INGOT_INLINE T take(const uint (*rows)[simd_width], uint lane, sequence<int, I...>) {
    return from_words<T>({{rows[I][lane]...}});
}

template <class T> __INGOT_INLINE T take(const uint (*rows)[simd_width], uint lane) {
    return take<T>(rows, lane, indices<word_count<T>>());
}

/* Posts `value`, and gives what the collective leaves in column `source`. */
template <class Result, class T>
__INGOT_INLINE Result collect(collective *work, T value, uint source) {
    post(own_exchange().operands, own_lane(), value);
    uint zero = __ingot_stop(stop_exchange, work);
    return take<Result>(own_exchange().results + zero, source);
}

template <int Rows> void publish(exchange &shared, uint) {
    __builtin_memcpy(shared.results, shared.operands, Rows * sizeof shared.results[0]);
}

inline void count_votes(exchange &shared, uint lanes) {
    typedef bool lane_bits __attribute__((ext_vector_type(simd_width)));
    lane_bits votes = __builtin_convertvector(*(lane_words *)shared.operands[0] != 0, lane_bits);
    shared.results[0][0] = __builtin_bit_cast(uint, votes) & lanes;
}

/* Neighbours combine first, as on NVIDIA, so the two give the same bits. */
template <int Width, class Operation, class T> __INGOT_INLINE T combine_tree(const T *values) {
    if constexpr (Width == 1) {
        return values[0];
    } else {
        T halved[Width / 2];
#pragma unroll
        for (int i = 0; i < Width / 2; i++) {
            halved[i] = Operation::combine(values[2 * i], values[2 * i + 1]);
        }
        return combine_tree<Width / 2, Operation>(halved);
    }
}

template <int Width, class Operation, class T> void reduce_lanes(exchange &shared, uint lanes) {
    T values[simd_width];
    for (uint lane = 0; lane < simd_width; lane++) {
        T value = take<T>(shared.operands, lane);
        values[lane] = lanes >> lane & 1 ? value : Operation::template neutral<T>();
    }
    for (uint part = 0; part < simd_width / Width; part++) {
        post(shared.results, part, combine_tree<Width, Operation>(values + part * Width));
    }
}

/* Calls `visit` with each lane of `members` and its rank among them. */
template <int Width, class Visit>
__INGOT_INLINE void for_each_member(uint first, uint members, Visit visit) {
    if (Width == simd_width && members == ~0u) {
        for (int rank = 0; rank < Width; rank++) {
            visit(first + rank, rank);
        }
        return;
    }
    for (int rank = 0; members; members &= members - 1) {
        visit(__builtin_ctz(members), rank++);
    }
}

/* Each active lane takes in the one 1, 2, 4... active places below it, as on NVIDIA. */
template <int Width, bool Inclusive, class Operation, class T>
void scan_lanes(exchange &shared, uint lanes) {
    for (uint first = 0; first < simd_width; first += Width) {
        uint members = lanes & uint((1ul << Width) - 1) << first;
        T sums[2 * Width];
        for (int i = 0; i < 2 * Width; i++) {
            sums[i] = Operation::template neutral<T>();
        }
        T *own = sums + Width;
        for_each_member<Width>(first, members, [&](uint lane, int rank) __INGOT_LAMBDA {
            own[rank] = take<T>(shared.operands, lane);
        });
#pragma unroll
        for (int step = 1; step < Width; step *= 2) {
            for (int i = Width - 1; i >= 0; i--) {
                own[i] = Operation::combine(own[i - step], own[i]);
            }
        }
        own[-1] = Operation::template identity<T>();
        for_each_member<Width>(first, members, [&](uint lane, int rank) __INGOT_LAMBDA {
            post(shared.results, lane, own[rank - !Inclusive]);
        });
    }
}

} // namespace __ingot

#ifdef __INGOT_CHECKED__
#include <ingot/check/lanes.h>
#endif

namespace __ingot {

template <class T> __INGOT_INLINE T shuffle(T value, uint source) {
#ifdef __INGOT_CHECKED__
    return check::shuffle(value, source, indices<word_count<T>>());
#endif
    post(own_exchange().operands, own_lane(), value);
    /* Until the shuffle has its final place, LLVM must not know enough to drop the remainder. */
    uint zero = __ingot_stop(stop_shuffle, publish<word_count<T>>);
    return take<T>(own_exchange().results, (source + zero) % simd_width);
}

template <class T> __INGOT_INLINE T shuffle_xor(T value, uint mask) {
    return shuffle(value, own_lane() ^ mask);
}

template <class T> __INGOT_INLINE T shuffle_down(T value, uint delta) {
    uint source = own_lane() + delta % simd_width;
    return shuffle(value, source < simd_width ? source : own_lane());
}

template <class T> __INGOT_INLINE T shuffle_up(T value, uint delta) {
    uint source = own_lane() - delta % simd_width;
    return shuffle(value, source < simd_width ? source : own_lane());
}

__INGOT_INLINE uint ballot(bool vote) {
    return collect<uint>(count_votes, uint(vote), 0);
}

template <int Width, class Operation, class T> __INGOT_INLINE T reduce(T value) {
    uint part = Width == simd_width ? 0 : own_lane() / Width;
    return collect<T>(reduce_lanes<Width, Operation, T>, value, part);
}

template <int Width, bool Inclusive, class Operation, class T> __INGOT_INLINE T scan(T value) {
    return collect<T>(scan_lanes<Width, Inclusive, Operation, T>, value, own_lane());
}

/* One processor thread runs the whole group, so memory needs no fence. */
__INGOT_INLINE void synchronise_lanes() {
#ifdef __INGOT_CHECKED__
    check::synchronise_lanes();
#else
    __ingot_stop(stop_exchange, nullptr);
#endif
}

__INGOT_INLINE void synchronise_group() {
    __ingot_stop(stop_barrier, nullptr);
}

} // namespace __ingot
