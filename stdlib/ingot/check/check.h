/* How the library tells the checker what it does. In an unchecked kernel each of these is empty.
 * Neither this folder nor ingot/execution is instrumented. */
#pragma once

#include <ingot/check/hooks.h>
#include <ingot/scalar.h>

#ifdef __INGOT_CHECKED__
#include <ingot/check/probes.h>
#endif

namespace __ingot::check {

/* The nearest number that 21 bits hold. */
__INGOT_INLINE ulong coordinate(int value) {
    constexpr int limit = (1 << 20) - 1;
    return ulong(value > limit ? limit : value < -limit ? -limit : value) % (1 << 21);
}

#ifdef __INGOT_CHECKED__

constexpr bool enabled = true;

__INGOT_INLINE void note(ingot_check_event kind, ulong first = 0, ulong second = 0) {
    if (ingot_check_hooks.event) {
        ingot_check_hooks.event(&ingot_check_hooks, kind, first, second);
    }
}

__INGOT_INLINE void *variable(void *pointer, ulong bytes) {
    return ingot_check_hooks.variable(&ingot_check_hooks, pointer, bytes);
}

#else

constexpr bool enabled = false;

__INGOT_INLINE void note(ingot_check_event, ulong = 0, ulong = 0) {}
__INGOT_INLINE void *variable(void *pointer, ulong) {
    return pointer;
}

#endif

} // namespace __ingot::check
