/* Atomic types, their operations, and fences. */
#pragma once

#include <ingot/check/check.h>
#include <ingot/traits.h>

namespace metal {

enum memory_order {
    memory_order_relaxed = __ATOMIC_RELAXED,
    memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE,
    memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST
};

/* Programs make the system's scope, which Metal does not name, from the number 3. */
enum thread_scope : int {
    thread_scope_thread = 0,
    thread_scope_threadgroup = 1,
    thread_scope_device = 2,
    thread_scope_simdgroup = 4
};

template <class T> struct atomic {
    static_assert(__is_same(T, int) || __is_same(T, uint) || __is_same(T, long) ||
                      __is_same(T, ulong) || __is_same(T, float) || __is_same(T, bool),
                  "an atomic holds an int, a uint, a long, a ulong, a float or a bool");
    T __value;
};

typedef atomic<bool> atomic_bool;
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<long> atomic_long;
typedef atomic<ulong> atomic_ulong;
typedef atomic<float> atomic_float;

} // namespace metal

namespace __ingot {

__INGOT_INLINE void fence(metal::memory_order order,
                          metal::thread_scope scope = metal::thread_scope_device) {
    if (order == metal::memory_order_relaxed || scope == metal::thread_scope_thread) {
        return;
    }
    bool within_group =
        scope == metal::thread_scope_threadgroup || scope == metal::thread_scope_simdgroup;
    check::note(INGOT_CHECK_FENCE, within_group);
#ifdef __NVPTX__
    /* clang 19 cannot lower a fence, or an ordered access, for this target. */
    if (within_group) {
        asm volatile("fence.sc.cta;" ::: "memory");
    } else if (scope != metal::thread_scope_device) {
        asm volatile("fence.sc.sys;" ::: "memory");
    } else if (order == metal::memory_order_seq_cst) {
        asm volatile("fence.sc.gpu;" ::: "memory");
    } else {
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
    }
#else
    /* One processor thread runs the whole of a group. */
    if (within_group) {
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } else if (order == metal::memory_order_seq_cst) {
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    } else {
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
    }
#endif
}

/* Metal long had no order but the relaxed one, so real kernels build locks from it. On the CPU,
 * where that costs little or nothing, it is given the strength that they assume. */
#ifdef __NVPTX__
enum {
    load_order = __ATOMIC_RELAXED,
    store_order = __ATOMIC_RELAXED,
    update_order = __ATOMIC_RELAXED
};
#else
enum {
    load_order = __ATOMIC_ACQUIRE,
    store_order = __ATOMIC_RELEASE,
    update_order = __ATOMIC_ACQ_REL
};
#endif

/* The fences that an order asks for around an access. */
struct ordered {
    metal::memory_order order;

    __INGOT_INLINE explicit ordered(metal::memory_order order) : order(order) {
        fence(order == metal::memory_order_acquire ? metal::memory_order_relaxed : order);
    }
    __INGOT_INLINE ~ordered() {
        fence(order == metal::memory_order_release ? metal::memory_order_relaxed : order);
    }
};

/* Loads, stores and exchanges move bits, so that a NaN equals itself. */
template <class T> using word = metal::conditional_t<__is_same(T, float), uint, T>;

template <class T> __INGOT_INLINE word<T> *word_of(const volatile metal::atomic<T> *object) {
    return (word<T> *)object;
}

} // namespace __ingot

namespace metal {

/* The flags are a mem_flags. Any memory that they name is ordered with all the rest. */
template <class Flags>
__INGOT_INLINE void atomic_thread_fence(Flags flags, memory_order order,
                                        thread_scope scope = thread_scope_device) {
    __ingot::fence(flags == Flags::mem_none ? memory_order_relaxed : order, scope);
}

template <class T>
__INGOT_INLINE T atomic_load_explicit(const volatile atomic<T> *object, memory_order order) {
    __ingot::ordered guard(order);
    return __ingot::bit_cast<T>(__atomic_load_n(__ingot::word_of(object), __ingot::load_order));
}

template <class T>
__INGOT_INLINE void atomic_store_explicit(volatile atomic<T> *object, type_identity_t<T> value,
                                          memory_order order) {
    __ingot::ordered guard(order);
    __atomic_store_n(__ingot::word_of(object), __ingot::bit_cast<__ingot::word<T>>(value),
                     __ingot::store_order);
}

template <class T>
__INGOT_INLINE T atomic_exchange_explicit(volatile atomic<T> *object, type_identity_t<T> value,
                                          memory_order order) {
    __ingot::ordered guard(order);
    auto bits = __ingot::bit_cast<__ingot::word<T>>(value);
    return __ingot::bit_cast<T>(
        __atomic_exchange_n(__ingot::word_of(object), bits, __ingot::update_order));
}

/* It never fails without cause, although it may. */
template <class T>
__INGOT_INLINE bool
atomic_compare_exchange_weak_explicit(volatile atomic<T> *object, type_identity_t<T> *expected,
                                      type_identity_t<T> value, memory_order success,
                                      memory_order failure) {
    __ingot::ordered guard(failure == memory_order_relaxed ? success : memory_order_seq_cst);
    auto seen = __ingot::bit_cast<__ingot::word<T>>(*expected);
    bool exchanged = __atomic_compare_exchange_n(__ingot::word_of(object), &seen,
                                                 __ingot::bit_cast<__ingot::word<T>>(value), false,
                                                 __ingot::update_order, __ingot::load_order);
    *expected = __ingot::bit_cast<T>(seen);
    return exchanged;
}

#define __INGOT_FETCH(operation, allowed)                                               \
    template <class T, enable_if_t<(allowed) && !__is_same(T, bool), int> = 0>          \
    __INGOT_INLINE T atomic_fetch_##operation##_explicit(                               \
        volatile atomic<T> *object, type_identity_t<T> operand, memory_order order) {   \
        __ingot::ordered guard(order);                                                  \
        return __atomic_fetch_##operation((T *)object, operand, __ingot::update_order); \
    }

__INGOT_FETCH(add, true)
__INGOT_FETCH(sub, __is_integral(T))
__INGOT_FETCH(and, __is_integral(T))
__INGOT_FETCH(or, __is_integral(T))
__INGOT_FETCH(xor, __is_integral(T))
__INGOT_FETCH(min, __is_integral(T))
__INGOT_FETCH(max, __is_integral(T))
#undef __INGOT_FETCH

/* NVIDIA has an instruction for the sum alone. */
template <class T, enable_if_t<__is_same(T, float), int> = 0>
__INGOT_INLINE T atomic_fetch_sub_explicit(volatile atomic<T> *object, type_identity_t<T> operand,
                                           memory_order order) {
    return atomic_fetch_add_explicit(object, -operand, order);
}

template <class T>
__INGOT_INLINE void atomic_min_explicit(volatile atomic<T> *object, type_identity_t<T> operand,
                                        memory_order order) {
    atomic_fetch_min_explicit(object, operand, order);
}

template <class T>
__INGOT_INLINE void atomic_max_explicit(volatile atomic<T> *object, type_identity_t<T> operand,
                                        memory_order order) {
    atomic_fetch_max_explicit(object, operand, order);
}

} // namespace metal
