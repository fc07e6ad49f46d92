/* A texture's format is known only when the kernel runs, and testing it at every pixel costs more
 * than the read. So a short kernel also has versions for the usual formats. */
#pragma once

#include <ingot/execution/invocation.h>
#include <ingot/texture/format.h>

namespace __ingot {

/* The one that all of the kernel's textures of reals have, or 0. */
__INGOT_INLINE uint common_format(const ingot_abi_launch &launch) {
    uint all = ~0u;
    uint any = 0;
    for (ulong slots = __ingot_texture_slots; slots; slots &= slots - 1) {
        ulong address = ((const ulong *)(&launch + 1))[__builtin_ctzl(slots)];
        auto *texture = (const ingot_abi_texture *)__ingot_constant(device_pointer(address), 0);
        uint format = address ? texture->format : 0;
        all &= format;
        any |= format;
    }
    return all == any ? all : 0;
}

/* Calls `version` with a constant. */
template <class Version>
__INGOT_INLINE void choose_version(const ingot_abi_launch &launch, Version version) {
    uint format = __ingot_texture_slots ? common_format(launch) : 0;
    if (format == pixel_format::rgba8_unorm) {
        version(pixel_format::rgba8_unorm);
    } else if (format == pixel_format::bgra8_unorm) {
        version(pixel_format::bgra8_unorm);
    } else if (format == pixel_format::rgba32_float) {
        version(pixel_format::rgba32_float);
    } else {
        version(0);
    }
}

} // namespace __ingot
