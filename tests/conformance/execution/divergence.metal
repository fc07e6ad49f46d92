#include <metal_stdlib>
using namespace metal;

uint active_lanes() {
    return uint(simd_vote::vote_t(simd_active_threads_mask()));
}

/* Shapes that a scheduler gets wrong if it goes by the line of source alone. */
kernel void meet_again(device uint *seen, uint lane [[thread_index_in_simdgroup]]) {
    seen += 16 * lane;
    if (lane % 2) {
        seen[0] = active_lanes();
    }
    seen[1] = active_lanes();
    for (uint trip = 0; trip < 3; trip++) {
        seen[2 + trip] = active_lanes();
        if (lane % 3 == trip) {
            seen[5] = active_lanes();
        }
    }
    for (uint trip = 0; trip <= lane / 8; trip++) {
        seen[6] = active_lanes();
    }
    seen[7] = active_lanes();
    uint leavers = 0;
    for (uint trip = seen[15];; trip++) {
        if (trip == lane / 8) {
            leavers = active_lanes();
            break;
        }
    }
    seen[10] = active_lanes();
    seen[11] = leavers;
    switch (lane % 4) {
    case 0:
        seen[8] = active_lanes();
        break;
    case 1:
    case 2:
        seen[8] = active_lanes();
        break;
    default:
        return;
    }
    seen[9] = lane < 16 && simd_any(lane == 20) ? 0 : active_lanes();
}

/* Every wait gives up in the end, so that a failure is a wrong count and not a hung device. */
constant uint patience = 1 << 22;

bool try_lock(device atomic_uint *lock) {
    return atomic_exchange_explicit(lock, 1, memory_order_acquire) == 0;
}

void count_and_unlock(device atomic_uint *lock, device atomic_uint *count) {
    uint before = atomic_load_explicit(count, memory_order_relaxed);
    for (uint tries = 0; tries < patience; tries++) {
        atomic_store_explicit(count, before + 1, memory_order_relaxed);
        if (atomic_load_explicit(count, memory_order_relaxed) == before + 1) {
            break;
        }
    }
    atomic_store_explicit(lock, 0, memory_order_release);
}

kernel void count_under_locks(device atomic_uint *locks, device atomic_uint *counts,
                              uint at [[thread_position_in_grid]]) {
    bool done = false;
    for (uint tries = 0; tries < patience && !simd_all(done); tries++) {
        if (!done && try_lock(locks + at % 5)) {
            count_and_unlock(locks + at % 5, counts + at % 5);
            done = true;
        }
    }
}

/* Each SIMD-group waits for the one after it, once by itself and once with a vote. */
kernel void wait_for_turn(device uint *order, uint lane [[thread_index_in_simdgroup]],
                          uint simdgroup [[simdgroup_index_in_threadgroup]],
                          uint simdgroups [[simdgroups_per_threadgroup]]) {
    threadgroup atomic_uint turn;
    atomic_store_explicit(&turn, 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint own = simdgroups - 1 - simdgroup;
    if (lane == 0) {
        for (uint tries = 0; tries < patience; tries++) {
            if (atomic_load_explicit(&turn, memory_order_relaxed) == own) {
                break;
            }
        }
        order[simdgroup] = atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    }
    for (uint tries = 0; tries < patience; tries++) {
        if (simd_any(atomic_load_explicit(&turn, memory_order_relaxed) == simdgroups + own)) {
            break;
        }
    }
    if (simd_is_first()) {
        order[simdgroups + simdgroup] = atomic_fetch_add_explicit(&turn, 1, memory_order_relaxed);
    }
}

/* Metal promises nothing of this, but real scans are written so. */
kernel void read_idle_lanes(device float4 *sums, uint lane [[thread_index_in_simdgroup]]) {
    float2 pair = float2(lane, 1);
    uint count = 1;
    if (lane >= 1) {
        pair += simd_shuffle_up(pair, 1);
        count += simd_shuffle_up(count, 1);
    }
    for (uint step = 2; step < 32; step *= 2) {
        if (lane >= step) {
            pair += simd_shuffle_up(pair, step);
        }
        count += lane < step ? 0 : simd_shuffle_up(count, step);
    }
    float turned;
    if (lane < 16) {
        turned = simd_shuffle_down(pair.x, 16);
    } else {
        turned = -simd_shuffle_xor(pair.y, 16);
    }
    sums[lane] = float4(pair, count, turned);
}

/* Metal forbids it, but on Apple's GPUs a barrier that any lane reaches counts for its SIMD-group. */
kernel void barriers_for_some_lanes(device uint *sums, constant uint &trips,
                                    uint t [[thread_index_in_threadgroup]],
                                    uint lane [[thread_index_in_simdgroup]]) {
    threadgroup uint board[64];
    uint sum = 0;
    if (lane < 20) {
        for (uint trip = 0; trip < trips; trip++) {
            board[t] = t + trip;
            threadgroup_barrier(mem_flags::mem_threadgroup);
            sum += board[t ^ 32];
            threadgroup_barrier(mem_flags::mem_threadgroup);
        }
    }
    sums[t] = simd_sum(sum);
}
