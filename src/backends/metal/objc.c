#include "backends/metal/objc.h"

#include "base/integer.h"
#include "base/shared_object.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum apple_library { SYSTEM, RUNTIME, METAL, SHADERS, LIBRARY_COUNT } apple_library;

/* Metal brings Foundation with it. */
static const char *const paths[LIBRARY_COUNT] = {
    [SYSTEM] = "/usr/lib/libSystem.B.dylib",
    [RUNTIME] = "/usr/lib/libobjc.A.dylib",
    [METAL] = "/System/Library/Frameworks/Metal.framework/Metal",
    [SHADERS] =
        "/System/Library/Frameworks/MetalPerformanceShaders.framework/MetalPerformanceShaders"};

#ifdef __APPLE__
static const bool is_macos = true;
#else
static const bool is_macos = false;
#endif

apple_functions apple;

/* GNU's runtime has it, and Apple's does not. */
static objc_selector (*typed_selector_named)(const char *name, const char *types);

/* The libraries stay open, since Objective-C's classes cannot be unloaded. */
ingot_status apple_open(void) {
    static const struct {
        apple_library library;
        const char *name;
        void *slot;
    } functions[] = {{RUNTIME, "objc_msgSend", &apple.send},
                     {RUNTIME, "objc_getClass", &apple.class_named},
                     {RUNTIME, "sel_registerName", &apple.selector_named},
                     {RUNTIME, "objc_autoreleasePoolPush", &apple.pool_push},
                     {RUNTIME, "objc_autoreleasePoolPop", &apple.pool_pop},
                     {METAL, "MTLCopyAllDevices", &apple.copy_all_devices},
                     {SHADERS, "MPSSupportsMTLDevice", &apple.mps_supports},
                     {SYSTEM, "dispatch_data_create", &apple.data_create},
                     {SYSTEM, "dispatch_release", &apple.data_release}};
    const char *stand_in = getenv("INGOT_METAL_STAND_IN");
    bool stands_in = stand_in && *stand_in;
    if (!stands_in && !is_macos) {
        return FAIL(INGOT_ERROR_NO_DEVICE, "Metal needs macOS");
    }
    shared_object *libraries[LIBRARY_COUNT];
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        if (shared_object_open(stands_in ? stand_in : paths[i], &libraries[i]) != INGOT_OK) {
            return INGOT_ERROR_DEVICE;
        }
    }
    for (int i = 0; i < COUNT_OF(functions); i++) {
        apple_library library = functions[i].library;
        if (shared_object_function(libraries[library], functions[i].name, functions[i].slot)) {
            return FAIL_IN(INGOT_ERROR_DEVICE, "%s", stands_in ? stand_in : paths[library]);
        }
    }
    if (stands_in) {
        shared_object_function(libraries[RUNTIME], "sel_registerTypedName",
                               (void *)&typed_selector_named);
    }
    return INGOT_OK;
}

objc_selector selector_with_types(const char *name, const char *const *types) {
    if (!typed_selector_named) {
        return apple.selector_named(name);
    }
    char joined[128];
    int length = snprintf(joined, sizeof joined, "%s@:", *types);
    while (*++types) {
        length += snprintf(joined + length, sizeof joined - (size_t)length, "%s", *types);
    }
    return typed_selector_named(name, joined);
}
