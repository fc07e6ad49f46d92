/* MTLDevice, and the functions that find it. */
#include "metal.h"

#include "base/host_memory.h"

#include <stdlib.h>

enum { APPLE1 = 1001, MAC2 = 2002, METAL3 = 5001 };

int gpu_family(void) {
    const char *chosen = getenv("METAL_STAND_IN_FAMILY");
    return chosen ? (int)strtol(chosen, NULL, 10) : 9;
}

static bool supports_family(void *self, const selector *name, long family) {
    (void)self, (void)name;
    return (family >= APPLE1 && family < APPLE1 + gpu_family()) || family == MAC2 ||
           (family == METAL3 && gpu_family() >= 7);
}

static void *device_name(void) {
    return autorelease(string_new("Metal stand-in"));
}

static word working_set(void) {
    int64_t total = 0;
    int64_t available = 0;
    host_memory_figures(&total, &available);
    return (word)total / 4 * 3;
}

word longest_buffer(void) {
    static _Atomic word longest;
    if (!longest) {
        longest = working_set() / 4 * 3;
    }
    return longest;
}

const object_class device_class = {
    .name = "MTLDevice",
    .bytes = sizeof(object),
    .methods = (const method[]){
        METHOD("name", "@@:", device_name),
        METHOD("supportsFamily:", "B@:q", supports_family),
        METHOD("recommendedMaxWorkingSetSize", "Q@:", working_set),
        METHOD("currentAllocatedSize", "Q@:", allocated_bytes),
        METHOD("maxBufferLength", "Q@:", longest_buffer),
        METHOD("newCommandQueue", "@@:", new_queue),
        METHOD("newBufferWithLength:options:", "@@:QQ", new_buffer),
        METHOD("newBufferWithBytesNoCopy:length:options:deallocator:", "@@:^vQQ@", new_buffer_over),
        METHOD("newTextureWithDescriptor:", "@@:@", new_texture),
        METHOD("newSamplerStateWithDescriptor:", "@@:@", new_sampler),
        METHOD("newLibraryWithSource:options:error:", "@@:@@^@", new_library),
        METHOD("newLibraryWithData:error:", "@@:@^@", new_library_with_data),
        METHOD("newComputePipelineStateWithDescriptor:options:reflection:error:", "@@:@Q^@^@",
               new_pipeline),
        {0}}};

EXPORTED void *MTLCopyAllDevices(void);
void *MTLCopyAllDevices(void) {
    array_object *all = array_new();
    array_take(all, class_new(&device_class));
    return all;
}

EXPORTED bool MPSSupportsMTLDevice(void *device);
bool MPSSupportsMTLDevice(void *device) {
    return device && ((object *)device)->kind == &device_class;
}
