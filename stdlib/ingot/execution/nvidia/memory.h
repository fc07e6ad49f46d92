/* Pointers start in their own address spaces, and LLVM carries those to the loads and stores. */
#pragma once

#include <ingot/execution/markers.h>

extern "C" __attribute__((address_space(3), aligned(16))) char __ingot_dynamic_memory[];

namespace __ingot {

struct group_memory;

constexpr ulong early_read_limit = 0;
constexpr char *unbound_reference = nullptr;

__INGOT_INLINE void *device_pointer(ulong address) {
    return (char *)(__attribute__((address_space(1))) char *)address;
}

__INGOT_INLINE char *static_memory(group_memory *) {
    return nullptr;
}

__INGOT_INLINE char *dynamic_memory(group_memory *) {
    return (char *)__ingot_dynamic_memory;
}

} // namespace __ingot
