/* A texture is the address of its descriptor, so a buffer can hold one.
 *
 * A parameter's leads to a copy in the thread, which the optimiser turns into values that are read
 * once. That address must not be stored, so assigning a texture gives the device's own. */
#pragma once

#include <ingot/kernel_abi.h>
#include <ingot/scalar.h>

namespace __ingot {

struct descriptor_copy {
    ingot_abi_texture fields;
    ulong original;
};

/* In the format of a copy. */
constexpr uint copy_mark = 1u << 31;

__INGOT_INLINE ingot_abi_texture read_descriptor(const ingot_abi_texture *descriptor) {
    if (!descriptor) {
        return {};
    }
    return {descriptor->pixels,
            descriptor->row_bytes,
            descriptor->slice_bytes,
            descriptor->width,
            descriptor->height,
            descriptor->depth,
            descriptor->format & ~copy_mark};
}

__INGOT_INLINE const ingot_abi_texture *original_descriptor(const ingot_abi_texture *descriptor) {
    return descriptor && descriptor->format & copy_mark
               ? (const ingot_abi_texture *)((const descriptor_copy *)descriptor)->original
               : descriptor;
}

} // namespace __ingot
