/* Atomic operations on 64-bit integers, for any GPU. This is plain Metal 2.2: it can be copied into
 * a project that Apple's compiler builds.
 *
 *     kernel void tally(device ingot::atomic64<ulong> *sums,
 *                       device ingot::lock_table &locks, ...) {
 *         ingot::atomics64 atomics(locks);
 *         ulong before = atomics.fetch_add(sums + bin, amount);
 *     }
 *
 * Every operation is relaxed: it is indivisible, and orders no other memory. All operations on a
 * cell in one dispatch must be of the same kind, native or locked, and use the same table.
 *
 * The locks are built from relaxed 32-bit atomics, which order nothing, and so need
 * atomic_thread_fence(). Before Metal 3.2 there is none. A lock then still has one holder at a time
 * and cannot deadlock, but the language does not promise that the holder sees its predecessor's
 * value: the operations are exact only on a GPU that performs a thread's atomics in program order.
 */
#pragma once

#include <metal_stdlib>

/* Whether native_atomics64 exists. Apple's GPUs have at most a minimum and a maximum. */
#ifndef INGOT_ATOMIC64_NATIVE
#ifdef __INGOT__
#define INGOT_ATOMIC64_NATIVE 1
#else
#define INGOT_ATOMIC64_NATIVE 0
#endif
#endif

/* Whether atomic64_max needs no lock. */
#ifndef INGOT_ATOMIC64_NATIVE_MAX
#ifdef __HAVE_ATOMIC_ULONG_MIN_MAX__
#define INGOT_ATOMIC64_NATIVE_MAX 1
#else
#define INGOT_ATOMIC64_NATIVE_MAX 0
#endif
#endif

/* Whether a lane that spins can keep the others of its SIMD-group from running. */
#ifndef INGOT_ATOMIC64_LOCKSTEP
#ifdef __INGOT__
#define INGOT_ATOMIC64_LOCKSTEP 0
#else
#define INGOT_ATOMIC64_LOCKSTEP 1
#endif
#endif

namespace ingot {

/* To the host it is an int64_t or a uint64_t. */
template <typename T> struct alignas(8) atomic64 {
    static_assert(sizeof(T) == 8, "an atomic64 holds a long or a ulong");
    typedef T value_type;

    metal::atomic_uint low;
    metal::atomic_uint high;
};

/* A ulong that can only grow. It is a type of its own because the native maximum of Apple's GPUs
 * takes no lock, and so cannot be mixed with the other operations. Read it in a later dispatch. */
struct atomic64_max {
    atomic64<ulong> cell;
};

/* 256 KiB that the host zeroes once. Each dispatch leaves it zeroed, and any number of buffers may
 * share it. */
struct lock_table {
    metal::atomic_uint locks[1 << 16];
};

namespace detail {

inline uint load(const device metal::atomic_uint *word) {
    return metal::atomic_load_explicit(word, metal::memory_order_relaxed);
}

inline void store(device metal::atomic_uint *word, uint value) {
    metal::atomic_store_explicit(word, value, metal::memory_order_relaxed);
}

/* Acquire and release are all that is needed, but Metal 3.2 has only the strongest order. */
inline void fence() {
#if defined(__INGOT__)
    metal::atomic_thread_fence(metal::mem_flags::mem_device, metal::memory_order_acq_rel,
                               metal::thread_scope_device);
#elif __METAL_VERSION__ >= 320
    metal::atomic_thread_fence(metal::mem_flags::mem_device, metal::memory_order_seq_cst,
                               metal::thread_scope_device);
#endif
}

enum class operation { load, exchange, compare_exchange, add, min, max, bit_and, bit_or, bit_xor };

template <typename T> T apply(operation kind, T held, T operand, T expected) {
    switch (kind) {
    case operation::load:
        return held;
    case operation::exchange:
        return operand;
    case operation::compare_exchange:
        return held == expected ? operand : held;
    case operation::add:
        return T(ulong(held) + ulong(operand));
    case operation::min:
        return operand < held ? operand : held;
    case operation::max:
        return operand > held ? operand : held;
    case operation::bit_and:
        return held & operand;
    case operation::bit_or:
        return held | operand;
    default:
        return held ^ operand;
    }
}

/* The vote keeps a compiler from moving the locked part out of the loop, where the holder would
 * wait for the lanes that wait for it. */
inline bool any_waits(bool waiting) {
#if INGOT_ATOMIC64_LOCKSTEP
    return metal::simd_any(waiting);
#else
    return waiting;
#endif
}

struct with_locks {
    device lock_table *table;
    uint retries;

    /* Neighbouring cells get neighbouring locks, and the higher bits part cells a table apart. */
    device metal::atomic_uint *lock_of(const device void *cell) {
        uint number = uint(reinterpret_cast<ulong>(cell) >> 3);
        return &table->locks[(number ^ (number >> 16)) & 0xFFFF];
    }

    template <typename T>
    T update_held(operation kind, device atomic64<T> *cell, T operand, T expected) {
        T held = T(ulong(load(&cell->high)) << 32 | load(&cell->low));
        T result = apply(kind, held, operand, expected);
        if (result != held) {
            store(&cell->low, uint(result));
            store(&cell->high, uint(ulong(result) >> 32));
        }
        return held;
    }

    /* Once the lock has been found taken it is only read until it is free, since the reads of a
     * SIMD-group merge and its exchanges do not. */
    template <typename T>
    bool try_update(operation kind, device atomic64<T> *cell, T operand, T expected, thread T *held,
                    bool again) {
        device metal::atomic_uint *lock = lock_of(cell);
        if ((again && load(lock)) ||
            metal::atomic_exchange_explicit(lock, 1u, metal::memory_order_relaxed)) {
            retries++;
            return false;
        }
        fence();
        *held = update_held(kind, cell, operand, expected);
        fence();
        store(lock, 0);
        return true;
    }

    /* No lane holds a lock from one trip of the loop to the next, so none waits for a lane that
     * is not running. */
    template <typename T>
    T update(operation kind, device atomic64<T> *cell, T operand, T expected) {
        T held = 0;
        bool waiting = true;
        for (bool again = false; !again || any_waits(waiting); again = true) {
            waiting = waiting && !try_update(kind, cell, operand, expected, &held, again);
        }
        return held;
    }

    /* Whether a cell that only grows is sure to end at `value` or above. If the lock is free after
     * the high half was read, the low half is that value's or a greater one's. */
    bool has_reached(device atomic64<ulong> *cell, ulong value) {
        uint high = load(&cell->high);
        if (high != uint(value >> 32)) {
            return high > uint(value >> 32);
        }
        fence();
        bool is_free = load(lock_of(cell)) == 0;
        fence();
        return is_free && load(&cell->low) >= uint(value);
    }

    /* With no old value to return, most writers need no lock. */
    void store_max(device atomic64<ulong> *cell, ulong value) {
        ulong held = 0;
        bool waiting = true;
        for (bool again = false; !again || any_waits(waiting); again = true) {
            waiting = waiting && !has_reached(cell, value) &&
                      !try_update(operation::max, cell, value, ulong(0), &held, again);
        }
    }
};

#if INGOT_ATOMIC64_NATIVE
struct with_hardware {
    device lock_table *table;
    uint retries;

    template <typename T>
    T update(operation kind, device atomic64<T> *cell, T operand, T expected) {
        device metal::atomic<T> *word = reinterpret_cast<device metal::atomic<T> *>(cell);
        const metal::memory_order relaxed = metal::memory_order_relaxed;
        switch (kind) {
        case operation::load:
            return metal::atomic_load_explicit(word, relaxed);
        case operation::exchange:
            return metal::atomic_exchange_explicit(word, operand, relaxed);
        case operation::compare_exchange: {
            T held = expected;
            while (!metal::atomic_compare_exchange_weak_explicit(word, &held, operand, relaxed,
                                                                 relaxed) &&
                   held == expected) {
            }
            return held;
        }
        case operation::add:
            return metal::atomic_fetch_add_explicit(word, operand, relaxed);
        case operation::min:
            return metal::atomic_fetch_min_explicit(word, operand, relaxed);
        case operation::max:
            return metal::atomic_fetch_max_explicit(word, operand, relaxed);
        case operation::bit_and:
            return metal::atomic_fetch_and_explicit(word, operand, relaxed);
        case operation::bit_or:
            return metal::atomic_fetch_or_explicit(word, operand, relaxed);
        default:
            return metal::atomic_fetch_xor_explicit(word, operand, relaxed);
        }
    }

    void store_max(device atomic64<ulong> *cell, ulong value) {
        update(operation::max, cell, value, ulong(0));
    }
};
#endif

} // namespace detail

/* The cell alone decides an operation's type. */
#define INGOT_ATOMIC64_VALUE typename atomic64<T>::value_type

#define INGOT_ATOMIC64_UPDATE(name, kind)                                                \
    template <typename T> T name(device atomic64<T> *cell, INGOT_ATOMIC64_VALUE value) { \
        return way.update(detail::operation::kind, cell, value, T(0));                   \
    }

/* Use it as atomics64, native_atomics64 or locked_atomics64. Each function that returns a T returns
 * what the cell held before. Sums wrap. */
template <typename Way, bool NativeMax> class basic_atomics64 {
public:
    explicit basic_atomics64(device lock_table &locks) : way{&locks, 0} {}

    template <typename T> T load(device atomic64<T> *cell) {
        return way.update(detail::operation::load, cell, T(0), T(0));
    }

    template <typename T> void store(device atomic64<T> *cell, INGOT_ATOMIC64_VALUE value) {
        exchange(cell, value);
    }

    /* It fails only if the cell differs from `*expected`, which then receives the cell's value. */
    template <typename T>
    bool compare_exchange(device atomic64<T> *cell, thread T *expected,
                          INGOT_ATOMIC64_VALUE value) {
        T wanted = *expected;
        *expected = way.update(detail::operation::compare_exchange, cell, value, wanted);
        return *expected == wanted;
    }

    INGOT_ATOMIC64_UPDATE(exchange, exchange)
    INGOT_ATOMIC64_UPDATE(fetch_add, add)
    INGOT_ATOMIC64_UPDATE(fetch_min, min)
    INGOT_ATOMIC64_UPDATE(fetch_max, max)
    INGOT_ATOMIC64_UPDATE(fetch_and, bit_and)
    INGOT_ATOMIC64_UPDATE(fetch_or, bit_or)
    INGOT_ATOMIC64_UPDATE(fetch_xor, bit_xor)

    template <typename T> T fetch_sub(device atomic64<T> *cell, INGOT_ATOMIC64_VALUE value) {
        return fetch_add(cell, T(0 - ulong(value)));
    }

    void store_max(device atomic64_max *cell, ulong value) {
#if INGOT_ATOMIC64_NATIVE_MAX
        if (NativeMax) {
            metal::atomic_max_explicit(reinterpret_cast<device metal::atomic_ulong *>(cell), value,
                                       metal::memory_order_relaxed);
            return;
        }
#endif
        way.store_max(&cell->cell, value);
    }

    /* How often this object has found a lock taken. */
    uint retries() const { return way.retries; }

private:
    Way way;
};

#undef INGOT_ATOMIC64_UPDATE
#undef INGOT_ATOMIC64_VALUE

typedef basic_atomics64<detail::with_locks, false> locked_atomics64;

#if INGOT_ATOMIC64_NATIVE
typedef basic_atomics64<detail::with_hardware, true> native_atomics64;
typedef native_atomics64 atomics64;
#else
typedef basic_atomics64<detail::with_locks, true> atomics64;
#endif

} // namespace ingot
