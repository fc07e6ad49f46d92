/* What a group has in a processor thread's scratch. The frames of its threads follow. */
#pragma once

#include <ingot/execution/markers.h>
#include <ingot/kernel_abi.h>

namespace __ingot {

/* One word from each lane of a SIMD-group. */
typedef uint lane_words __attribute__((ext_vector_type(INGOT_ABI_SIMDGROUP_WIDTH)));

/* A lane leaves its operands in its own column before a stop. The collective fills in the results,
 * which the lanes take as soon as they go on. */
struct exchange {
    static constexpr int rows = 8;
    alignas(lane_words) uint operands[rows][INGOT_ABI_SIMDGROUP_WIDTH];
    alignas(lane_words) uint results[rows][INGOT_ABI_SIMDGROUP_WIDTH];
    char *matrix; /* that all the lanes load or store */
    ulong row_bytes;
};

struct group_memory {
    char bytes[INGOT_ABI_MOST_VARIABLE_BYTES]; /* parameters are in the second half */
    exchange exchanges[INGOT_ABI_MAX_THREADS / INGOT_ABI_SIMDGROUP_WIDTH];
    alignas(lane_words) uint states[INGOT_ABI_MAX_THREADS + INGOT_ABI_SIMDGROUP_WIDTH];
    uint polls;
};

/* A loop over threads is vectorised only if what they all read is read before it. */
constexpr ulong early_read_limit = 1024;
alignas(64) inline char unbound_reference[early_read_limit];

__INGOT_INLINE void *device_pointer(ulong address) {
    return (void *)address;
}

__INGOT_INLINE char *static_memory(group_memory *memory) {
    return memory->bytes;
}

__INGOT_INLINE char *dynamic_memory(group_memory *memory) {
    return memory->bytes + INGOT_ABI_THREADGROUP_BYTES;
}

} // namespace __ingot
