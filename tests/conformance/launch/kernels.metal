#include <metal_stdlib>
using namespace metal;

kernel void scale_and_add(device uint *x, constant uint &factor, constant uint &term,
                          uint i [[thread_position_in_grid]]) {
    x[i] = x[i] * factor + term;
}

kernel void count_threads(device atomic_uint *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

// Says that it is running, then echoes the host's word. It gives up in the end, so that a test which
// fails does not hang the device.
kernel void echo(device atomic_uint *words, constant uint &patience) {
    atomic_store_explicit(&words[0], 1, memory_order_relaxed);
    uint heard = 0;
    for (uint i = 0; i < patience && heard == 0; i++) {
        heard = atomic_load_explicit(&words[1], memory_order_relaxed);
    }
    atomic_store_explicit(&words[2], heard, memory_order_relaxed);
}

kernel void count_every_third(device uchar *bytes, uint i [[thread_position_in_grid]]) {
    bytes[3 * i]++;
}
