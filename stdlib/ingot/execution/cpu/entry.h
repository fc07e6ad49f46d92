/* The executor on the CPU.
 *
 * The passes cut the kernel at its stops into regions. A region is a loop over a run of threads,
 * neighbours in one row, which clang vectorises. Each thread ends a region by noting its next
 * state, and states are numbered in the order of their stops' positions. What is left to do here is
 * to choose the runs. */
#pragma once

#include <ingot/execution/formats.h>

namespace __ingot {

/* src/compiler/codegen/region.c reads the members by their offsets. */
struct run {
    group_memory *memory;
    exchange *lanes;
    const ingot_abi_launch *launch;
    char *frame;
    uint *states;
    attribute group;
    uint simdgroup;
    uint y, z;
    uint index, x, grid_x; /* of the first thread */
    uint place;            /* of the first thread, in the frame */
    uint count;
    uint format;
};

struct state {
    void (*region)(const run &threads);
    collective *work;
    stop_kind kind;
};

struct kernel_traits {
    uint stop_count;
    uint frame_bytes;
    uint by_simdgroup; /* each has its own frame, and no run crosses from one to the next */
    uint sees_group;   /* it can tell where groups end along x */
};

} // namespace __ingot

extern "C" const __ingot::state __ingot_states[];
extern "C" const __ingot::kernel_traits __ingot_traits;
extern "C" const bool __ingot_may_stop; /* known sooner than the traits are */

namespace __ingot {

static_assert(sizeof(group_memory) <= __INGOT_GROUP_MEMORY__);

constexpr uint finished = 0x7FFFFFFF;

__INGOT_INLINE uint lesser(uint a, uint b) {
    return a < b ? a : b;
}

/* A bit for each of 32 threads that is in the state. */
__INGOT_INLINE uint in_state(const uint *states, uint state) {
    typedef bool lane_bits __attribute__((ext_vector_type(simd_width)));
    lane_words all;
    __builtin_memcpy(&all, states, sizeof all);
    return __builtin_bit_cast(uint, __builtin_convertvector(all == state, lane_bits));
}

struct group_runner {
    run next;
    attribute size;
    uint origin; /* along x */

    __INGOT_INLINE uint thread_count() const { return size.x * size.y * size.z; }

    __INGOT_INLINE void run_in_row(uint state, uint index, uint x, uint count) {
        next.index = index;
        next.x = x;
        next.grid_x = origin + x;
        next.count = count;
        next.states = next.memory->states + (__ingot_traits.stop_count ? index : 0);
        next.simdgroup = index / simd_width;
        next.place = __ingot_traits.by_simdgroup ? index % simd_width : index;
        next.frame = (char *)next.memory + __INGOT_GROUP_MEMORY__;
        if (__ingot_traits.by_simdgroup && __ingot_traits.stop_count) {
            next.lanes = &next.memory->exchanges[next.simdgroup];
            next.frame += ulong(next.simdgroup) * __ingot_traits.frame_bytes;
        }
        __ingot_states[state].region(next);
    }

    /* How many threads from `index` on can be one run. */
    __INGOT_INLINE uint run_length(uint state, uint index, uint most) const {
        if (__ingot_traits.by_simdgroup) {
            return lesser(most, simd_width - index % simd_width);
        }
        for (uint count = 0; state != 0 && count < most; count += simd_width) {
            uint others = ~in_state(next.memory->states + index + count, state);
            if (others) {
                return lesser(most, count + __builtin_ctz(others));
            }
        }
        return most;
    }

    /* Takes every thread to its next barrier. Returns false if all had finished. */
    __INGOT_INLINE bool sweep(bool start) {
        bool any = false;
        uint row = 0;
        for (next.z = 0; next.z < size.z; next.z++) {
            for (next.y = 0; next.y < size.y; next.y++, row += size.x) {
                for (uint x = 0, count; x < size.x; x += count) {
                    uint state = start ? 0 : next.memory->states[row + x];
                    count = run_length(state, row + x, size.x - x);
                    if (state != finished) {
                        run_in_row(state, row + x, x, count);
                        any = true;
                    }
                }
            }
        }
        return any;
    }

    __INGOT_INLINE void run_lanes(uint state, uint simdgroup, uint lanes) {
        if (__ingot_states[state].work) {
            __ingot_states[state].work(next.memory->exchanges[simdgroup], lanes);
        }
        while (lanes) {
            uint lane = __builtin_ctz(lanes);
            uint index = simdgroup * simd_width + lane;
            uint row = index < size.x ? 0 : index / size.x;
            uint x = index - row * size.x;
            uint count = lesser(__builtin_ctzl(~ulong(lanes >> lane)), size.x - x);
            next.z = row < size.y ? 0 : row / size.y;
            next.y = row - next.z * size.y;
            run_in_row(state, index, x, count);
            lanes &= uint(~0ul << (lane + count));
        }
    }

    /* The lowest poll may be waiting for a lane that gave way at another. */
    __INGOT_INLINE uint other_poll(const uint *states, uint after) const {
        uint lowest = finished;
        for (uint lane = 0; lane < simd_width; lane++) {
            uint state = states[lane];
            if (state > after && state < lowest && __ingot_states[state].kind == stop_poll) {
                lowest = state;
            }
        }
        return lowest;
    }

    enum outcome { done, at_barrier, gave_way };

    /* The lanes in the lowest state go next. Only at its start may a turn pass a barrier, and it
     * then ends at the next stop. Real kernels read one reduction's result there, and trust every
     * SIMD-group to have done so before any reuses the word for a second reduction. */
    __INGOT_INLINE outcome take_turn(uint simdgroup, bool released) {
        const uint *states = next.memory->states + simdgroup * simd_width;
        for (bool passed_barrier = false;; released = false) {
            uint state = states[0];
            if (in_state(states, state) != ~0u) {
                state = __builtin_reduce_min(*(const lane_words *)states);
            }
            if (state == finished) {
                return done;
            }
            stop_kind kind = __ingot_states[state].kind;
            if (kind == stop_barrier && !released) {
                return at_barrier;
            }
            if (passed_barrier) {
                return gave_way;
            }
            passed_barrier = kind == stop_barrier;
            do {
                run_lanes(state, simdgroup, in_state(states, state));
            } while (kind == stop_poll && (state = other_poll(states, state)) != finished);
            if (kind == stop_poll || kind == stop_polling_loop) {
                return gave_way;
            }
        }
    }

    __INGOT_INLINE void run_simdgroups() {
        uint simdgroups = (thread_count() + simd_width - 1) / simd_width;
        __builtin_memset(next.memory->states, 0, thread_count() * sizeof(uint));
        lane_words absent = finished;
        __builtin_memcpy(next.memory->states + thread_count(), &absent, sizeof absent);
        for (uint waiting = uint((1ul << simdgroups) - 1); waiting;) {
            uint running = waiting;
            waiting = 0;
            for (bool released = true; running; released = false) {
                for (uint left = running; left; left &= left - 1) {
                    uint simdgroup = __builtin_ctz(left);
                    outcome result = take_turn(simdgroup, released);
                    running &= ~(uint(result != gave_way) << simdgroup);
                    waiting |= uint(result == at_barrier) << simdgroup;
                }
            }
        }
    }

    /* With a copy of its own, each version keeps its format in sight of the optimiser. */
    static __INGOT_INLINE void run_unstopping(group_runner copy, uint format) {
        copy.next.format = format;
        copy.sweep(true);
    }

    __INGOT_INLINE void run_group() {
        if (!__ingot_may_stop || __ingot_traits.stop_count == 0) {
            choose_version(*next.launch,
                           [&](uint format) __INGOT_LAMBDA { run_unstopping(*this, format); });
        } else if (__ingot_traits.by_simdgroup) {
            run_simdgroups();
        } else {
            for (bool start = true; sweep(start); start = false) {
            }
        }
    }
};

} // namespace __ingot

/* Most loops that read atomics end soon, so a thread gives way only now and then. */
extern "C" void __ingot_poll(const __ingot::invocation *self, uint position) {
    volatile uint &polls = self->memory->polls;
    uint count = polls + 1;
    polls = count;
    if (count % 256 == 0) {
        [[clang::nomerge]] __ingot_stop_at(position, __ingot::stop_poll, nullptr);
    }
}

extern "C" __attribute__((visibility("default"))) void
ingot_entry(const ingot_abi_launch *launch, ulong first_group, ulong group_count, void *scratch) {
    using namespace __ingot;
    group_runner runner = {{(group_memory *)scratch, nullptr, launch}};
    attribute &group = runner.next.group;
    ulong row = first_group / launch->groups[0];
    group = {uint(first_group % launch->groups[0]), uint(row % launch->groups[1]),
             uint(row / launch->groups[1])};
    while (group_count > 0) {
        runner.origin = group.x * launch->group_size[0];
        runner.size = {group_extent(*launch, 0, group.x), group_extent(*launch, 1, group.y),
                       group_extent(*launch, 2, group.z)};
        ulong taken = 1;
        /* A kernel that cannot tell gets one wide group, for longer runs. */
        if (!__ingot_traits.sees_group && __ingot_traits.stop_count == 0) {
            taken = __builtin_elementwise_min(group_count, ulong(launch->groups[0] - group.x));
            runner.size.x = __builtin_elementwise_min(taken * launch->group_size[0],
                                                      ulong(launch->threads[0] - runner.origin));
        }
        runner.run_group();
        group_count -= taken;
        group.x += taken;
        if (group.x == launch->groups[0]) {
            bool last_row = group.y + 1 == launch->groups[1];
            group = {0, last_row ? 0 : group.y + 1, group.z + last_row};
        }
    }
}
