/* The kernels of test_atomic64.c, which picks the kind of atomics by the header's macros. */
#include <ingot/atomic64.h>

enum { load, store, exchange, swap_if_equal, add, subtract, minimum, maximum, both, either, differ };

template <typename T>
T operate(thread ingot::atomics64 &atomics, uint operation, device ingot::atomic64<T> *cell, T value) {
    T expected = ~value;
    switch (operation) {
    case load:
        return atomics.load(cell);
    case store:
        atomics.store(cell, value);
        return 0;
    case exchange:
        return atomics.exchange(cell, value);
    case swap_if_equal:
        return atomics.compare_exchange(cell, &expected, value) ? 1 : expected;
    case add:
        return atomics.fetch_add(cell, value);
    case subtract:
        return atomics.fetch_sub(cell, value);
    case minimum:
        return atomics.fetch_min(cell, value);
    case maximum:
        return atomics.fetch_max(cell, value);
    case both:
        return atomics.fetch_and(cell, value);
    case either:
        return atomics.fetch_or(cell, value);
    default:
        return atomics.fetch_xor(cell, value);
    }
}

struct request {
    uint operation;
    uint cell;
    uint is_signed;
    ulong value; /* replaced by the result */
};

/* The lanes of a SIMD-group reach the locks from different branches. */
kernel void serve(device request *requests, device ingot::atomic64<ulong> *cells,
                  device ingot::atomic64_max *greatest, device ingot::lock_table &locks,
                  uint number [[thread_position_in_grid]]) {
    ingot::atomics64 atomics(locks);
    device request &own = requests[number];
    atomics.store_max(greatest, own.value);
    if (own.is_signed) {
        device ingot::atomic64<long> *cell = (device ingot::atomic64<long> *)cells + own.cell;
        own.value = operate(atomics, own.operation, cell, long(own.value));
    } else {
        own.value = operate(atomics, own.operation, cells + own.cell, own.value);
    }
}
