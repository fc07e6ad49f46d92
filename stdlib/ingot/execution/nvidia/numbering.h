/* Which of a warp's lanes is which of a SIMD-group's.
 *
 * They are the same, unless the kernel calls thread_elements(). Apple's lanes then hold the
 * elements that the tensor cores expect only if bits 1 to 3 of their numbers are rotated. A warp
 * that is not full has no use for matrices, and keeps its numbers. */
#pragma once

#include <ingot/execution/markers.h>

namespace __ingot {

__INGOT_INLINE bool is_renumbered() {
    return __ingot_matrix_layout_is_exposed() &&
           (__nvvm_read_ptx_sreg_tid_x() | 31) < __nvvm_read_ptx_sreg_ntid_x();
}

__INGOT_INLINE uint metal_index(uint thread) {
    return is_renumbered() ? (thread & ~14) | (thread & 12) >> 1 | (thread & 2) << 2 : thread;
}

__INGOT_INLINE uint hardware_lane(uint lane) {
    return is_renumbered() ? (lane & 17) | (lane & 6) << 1 | (lane & 8) >> 2 : lane;
}

__INGOT_INLINE uint swap_bits(uint bits, uint lower, uint distance) {
    uint differ = (bits ^ bits >> distance) & lower;
    return bits ^ differ ^ differ << distance;
}

/* Of a mask with a bit for each of the warp's lanes. */
__INGOT_INLINE uint metal_lanes(uint mask) {
    return is_renumbered() ? swap_bits(swap_bits(mask, 0x0C0C0C0C, 2), 0x00F000F0, 4) : mask;
}

} // namespace __ingot
