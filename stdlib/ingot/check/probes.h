/* The functions that src/compiler/instrument puts calls of into a checked kernel. */
#pragma once

#include <ingot/check/hooks.h>
#include <ingot/scalar.h>

#define __INGOT_PROBE __attribute__((used, always_inline)) inline

extern "C" {

/* The linker's names for the ends of the object. */
#ifdef __APPLE__
extern const char __ingot_image_begin[] __asm__("segment$start$__TEXT");
extern const char __ingot_image_end[] __asm__("segment$end$__DATA");
#else
__asm__(".set __ingot_image_begin, __ehdr_start\n.set __ingot_image_end, _end");
extern const char __ingot_image_begin[], __ingot_image_end[];
#endif

__attribute__((used, visibility("default"))) inline ingot_check_hooks_type ingot_check_hooks = {
    .fuel = INGOT_CHECK_FUEL, .image_begin = __ingot_image_begin, .image_end = __ingot_image_end};

/* Once it is inlined, LLVM knows the size of a thread's own variable. Such accesses need no call,
 * and so the variable can still become a register. */
__INGOT_PROBE void *__ingot_probe_access(void *pointer, ulong bytes, uint how) {
    ulong left = __builtin_dynamic_object_size(pointer, 0);
    if (left != ~0ul && left >= bytes) {
        return pointer;
    }
    ulong address = ulong(pointer);
    const ingot_check_range &range =
        ingot_check_hooks.readable[(address >> INGOT_CHECK_TAG_SHIFT) % INGOT_CHECK_REGIONS];
    bool readable = !(how & INGOT_CHECK_WRITE) && address - range.begin < range.bytes &&
                    address - range.begin + bytes <= range.bytes &&
                    !(address & how >> INGOT_CHECK_ALIGNMENT_SHIFT);
    /* Program-scope variables are initialised before there is a checker. No way out gives a tagged
     * pointer back, since a load of a constant through it might be moved ahead of the test. */
    if (readable || !ingot_check_hooks.access) {
        return (void *)(address % (1ul << INGOT_CHECK_TAG_SHIFT));
    }
    return left == ~0ul
               ? ingot_check_hooks.access(&ingot_check_hooks, pointer, bytes, how)
               : ingot_check_hooks.event(&ingot_check_hooks, INGOT_CHECK_LOCAL_OVERRUN, how, bytes);
}

__INGOT_PROBE void __ingot_probe_site(uint site) {
    ingot_check_hooks.site = site;
}

__INGOT_PROBE void __ingot_probe_thread(uint index) {
    ingot_check_hooks.thread = index;
}

__INGOT_PROBE void __ingot_probe_end(uint index) {
    ingot_check_hooks.places[index] = ingot_check_hooks.site;
}

__INGOT_PROBE void __ingot_probe_barrier(uint index, uint position) {
    ingot_check_hooks.places[index] = position;
}

__INGOT_PROBE void __ingot_probe_loop() {
    if (--ingot_check_hooks.fuel < 0 && ingot_check_hooks.event) {
        ingot_check_hooks.event(&ingot_check_hooks, INGOT_CHECK_OUT_OF_FUEL, 0, 0);
    }
}

/* A value's taint is 0, or 1 more than the site of the shuffle that took it from an inactive lane.
 * The first two have no definition: instrument/taint.c gives them their meaning. */
__attribute__((const)) uint __ingot_taint_of(uint word);
__attribute__((const)) uint __ingot_tainted(uint word, uint taint);

__INGOT_PROBE void __ingot_probe_stored(uint taint) {
    if (taint) {
        ingot_check_hooks.event(&ingot_check_hooks, INGOT_CHECK_INACTIVE_STORED, taint, 0);
    }
}
}

#undef __INGOT_PROBE
