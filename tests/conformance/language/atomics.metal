/* Every thread applies every operation to the same objects. The struct is test_atomics.c's. */
#include <metal_stdlib>
using namespace metal;

struct totals {
    atomic_ulong wide_least, wide_most;
    atomic_int sum, difference, least, most;
    atomic_uint unsigned_least, unsigned_most, all, any, parity, product, exchanged, tickets;
    atomic_float real_sum, real_difference, real_most;
    atomic_bool claimed;
};

struct returned {
    uint ticket, displaced, won;
};

constant memory_order relaxed = memory_order_relaxed;

/* A template, so that one body serves the device and the threadgroup address spaces. */
template <class Totals> returned apply(Totals t, uint value) {
    ulong wide = ulong(value) * value;
    atomic_min_explicit(&t->wide_least, wide, relaxed);
    atomic_max_explicit(&t->wide_most, wide, relaxed);
    atomic_fetch_add_explicit(&t->sum, int(value), relaxed);
    atomic_fetch_sub_explicit(&t->difference, int(value), relaxed);
    atomic_fetch_min_explicit(&t->least, int(value), relaxed);
    atomic_fetch_max_explicit(&t->most, int(value), relaxed);
    atomic_fetch_min_explicit(&t->unsigned_least, value, relaxed);
    atomic_fetch_max_explicit(&t->unsigned_most, value, relaxed);
    atomic_fetch_and_explicit(&t->all, value | 0xF0F0, relaxed);
    atomic_fetch_or_explicit(&t->any, value & 0xF0F0, relaxed);
    atomic_fetch_xor_explicit(&t->parity, value, relaxed);
    atomic_fetch_add_explicit(&t->real_sum, float(value % 16), relaxed);
    atomic_fetch_sub_explicit(&t->real_difference, float(value % 16), relaxed);

    uint seen = atomic_load_explicit(&t->product, relaxed);
    while (!atomic_compare_exchange_weak_explicit(&t->product, &seen, seen * (value | 1), relaxed,
                                                  relaxed)) {
    }
    float best = atomic_load_explicit(&t->real_most, relaxed);
    while (best < float(value) &&
           !atomic_compare_exchange_weak_explicit(&t->real_most, &best, value, relaxed, relaxed)) {
    }
    return {atomic_fetch_add_explicit(&t->tickets, 1, relaxed),
            atomic_exchange_explicit(&t->exchanged, value, relaxed),
            !atomic_exchange_explicit(&t->claimed, true, relaxed)};
}

kernel void on_device(device totals *t, device const uint *values, device returned *out,
                      uint i [[thread_position_in_grid]]) {
    out[i] = apply(t, values[i]);
}

/* For one group. */
kernel void in_threadgroup(device totals *t, device const uint *values, device returned *out,
                           uint i [[thread_position_in_grid]]) {
    threadgroup totals local;
    threadgroup atomic_uint *words = (threadgroup atomic_uint *)&local;
    bool copies = i < sizeof(totals) / 4;
    if (copies) {
        atomic_store_explicit(words + i, ((device uint *)t)[i], relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[i] = apply(&local, values[i]);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (copies) {
        ((device uint *)t)[i] = atomic_load_explicit(words + i, relaxed);
    }
}

/* Each thread publishes its value, and the last to do so adds them all up. */
kernel void last_one_adds(device atomic_uint *finished, volatile device uint *published,
                          device uint *total, uint i [[thread_position_in_grid]],
                          uint count [[threads_per_grid]]) {
    published[i] = i + 1;
    atomic_thread_fence(mem_flags::mem_device, memory_order_release, thread_scope_device);
    if (atomic_fetch_add_explicit(finished, 1, relaxed) == count - 1) {
        atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst);
        for (uint other = 0; other < count; other++) {
            *total += published[other];
        }
    }
}
