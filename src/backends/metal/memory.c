#include "backends/metal/memory.h"

#include "base/integer.h"
#include "base/machine.h"
#include "base/platform.h"

#include <inttypes.h>
#include <stdlib.h>

static const ns_uint SHARED_OPTIONS = (ns_uint)MTL_STORAGE_SHARED << MTL_STORAGE_SHIFT;
static const ns_uint PRIVATE_OPTIONS = (ns_uint)MTL_STORAGE_PRIVATE << MTL_STORAGE_SHIFT;

static int64_t distance_to_multiple(uint64_t address, int64_t alignment) {
    return (int64_t)(-address & (uint64_t)(alignment - 1));
}

static ingot_status exhausted(int64_t bytes) {
    return FAIL(INGOT_ERROR_OUT_OF_MEMORY,
                "out of device memory: cannot allocate %" PRId64 " bytes", bytes);
}

/* Under Metal's validation layer, asking for more ends the process. */
static bool fits_one_buffer(const metal_device *device, int64_t bytes) {
    return (ns_uint)bytes <= mtl_max_buffer_length(device->gpu);
}

ingot_status metal_new_place(const metal_device *device, int64_t bytes, bool shared,
                             metal_place *place) {
    objc_id buffer =
        fits_one_buffer(device, bytes)
            ? mtl_new_buffer(device->gpu, (ns_uint)bytes, shared ? SHARED_OPTIONS : PRIVATE_OPTIONS)
            : NULL;
    *place = (metal_place){
        .buffer = buffer, .length = bytes, .contents = shared ? mtl_contents(buffer) : NULL};
    return buffer ? INGOT_OK : exhausted(bytes);
}

/* Both ends must be those of pages. With no deallocator, Metal leaves the pages alone. */
static bool cover_pages(const metal_device *device, char *pages, int64_t bytes,
                        metal_place *place) {
    *place = (metal_place){.length = bytes, .contents = pages};
    if (fits_one_buffer(device, bytes)) {
        place->buffer =
            mtl_new_buffer_over(device->gpu, pages, (ns_uint)bytes, SHARED_OPTIONS, NULL);
    }
    return place->buffer != NULL;
}

/* The program's pointer names addresses that nothing else has, and that are never touched. */
static ingot_status reserve_pointer(allocation *memory, int64_t bytes, int64_t alignment) {
    TRY(host_block_reserve(bytes + alignment, &memory->host));
    memory->pointer =
        memory->host.data + distance_to_multiple((uintptr_t)memory->host.data, alignment);
    return INGOT_OK;
}

static ingot_status allocate_private(const metal_device *device, allocation *memory,
                                     int64_t alignment, metal_place *start) {
    TRY(metal_new_place(device, memory->bytes + alignment, false, start));
    start->offset = distance_to_multiple(mtl_gpu_address(start->buffer), alignment);
    return reserve_pointer(memory, memory->bytes, alignment);
}

/* The host and the GPU have address spaces of their own, and Metal picks the GPU's address. So the
 * buffer is padded to align that, and its pages from there on are mapped again for the host. */
static ingot_status allocate_remapped(const metal_device *device, allocation *memory,
                                      int64_t alignment, metal_resource *resource) {
    int64_t used = round_up(memory->bytes + 1, machine_page_bytes());
    int64_t padded = round_up(used + alignment, machine_page_bytes());
    metal_place *start = &resource->start;
    char *pages = fits_one_buffer(device, padded) ? platform_map_aliasable((size_t)padded) : NULL;
    resource->pages = (host_block){.origin = pages, .mapped_bytes = pages ? (size_t)padded : 0};
    if (!pages || !cover_pages(device, pages, padded, start)) {
        return exhausted(memory->bytes);
    }
    start->offset = distance_to_multiple(mtl_gpu_address(start->buffer), alignment);
    TRY(reserve_pointer(memory, used, alignment));
    if (!platform_alias(start->contents + start->offset, (size_t)used, memory->pointer)) {
        return FAIL(INGOT_ERROR_DEVICE, "cannot align a shared buffer to %" PRId64 " bytes",
                    alignment);
    }
    return INGOT_OK;
}

/* A byte more, since Metal has no empty buffer, and so that one's end is never another's start. */
static ingot_status allocate_shared(const metal_device *device, allocation *memory,
                                    int64_t alignment, metal_resource *resource) {
    metal_place *start = &resource->start;
    if (alignment <= machine_page_bytes()) {
        TRY(metal_new_place(device, memory->bytes + 1, true, start));
        memory->pointer = start->contents;
        uint64_t both = (uintptr_t)start->contents | mtl_gpu_address(start->buffer);
        if (distance_to_multiple(both, alignment) == 0) {
            return INGOT_OK;
        }
        ns_release(start->buffer);
        start->buffer = NULL;
    }
    return allocate_remapped(device, memory, alignment, resource);
}

static ingot_status wrap(const metal_device *device, const allocation *memory, metal_place *start) {
    int64_t before = (int64_t)((uintptr_t)memory->pointer % (uintptr_t)machine_page_bytes());
    if (memory->bytes == 0) {
        TRY(metal_new_place(device, machine_page_bytes(), true, start));
    } else if (!cover_pages(device, memory->pointer - before,
                            round_up(before + memory->bytes, machine_page_bytes()), start)) {
        return FAIL(INGOT_ERROR_UNSUPPORTED,
                    "Metal cannot share the %" PRId64
                    " bytes at %p: they must lie in one mapping, and be at most %lu",
                    memory->bytes, (void *)memory->pointer, mtl_max_buffer_length(device->gpu));
    }
    start->offset = before;
    return INGOT_OK;
}

static ingot_status make_buffer(const metal_device *device, allocation *memory, int64_t alignment,
                                metal_resource *resource) {
    if (memory->kind == ALLOCATION_WRAPPED) {
        return wrap(device, memory, &resource->start);
    }
    ingot_status status = memory->kind == ALLOCATION_PRIVATE
                              ? allocate_private(device, memory, alignment, &resource->start)
                              : allocate_shared(device, memory, alignment, resource);
    return status == INGOT_ERROR_OUT_OF_MEMORY ? exhausted(memory->bytes) : status;
}

ingot_status metal_allocate(void *native, allocation *memory, int64_t alignment) {
    metal_resource *resource = calloc(1, sizeof *resource);
    if (!resource) {
        return FAIL_NO_MEMORY("an allocation");
    }
    memory->native = resource;
    void *pool = apple.pool_push();
    ingot_status status = make_buffer(native, memory, alignment, resource);
    memory->device_address =
        mtl_gpu_address(resource->start.buffer) + (uint64_t)resource->start.offset;
    apple.pool_pop(pool);
    if (status != INGOT_OK) {
        metal_deallocate(native, memory);
    }
    return status;
}

void metal_deallocate(void *native, allocation *memory) {
    (void)native;
    metal_resource *resource = memory->native;
    void *pool = apple.pool_push();
    ns_release(resource->start.buffer);
    ns_release(resource->texture);
    apple.pool_pop(pool);
    host_block_free(&resource->pages);
    host_block_free(&memory->host);
    free(resource);
}

/* An address at the end of an allocation is its own only if it is no other's. */
metal_place metal_place_of(const command *work, uint64_t address) {
    metal_place found = {0};
    for (const memory_use *use = work->uses; use != work->uses_end; use = use->next) {
        const metal_resource *resource = use->memory->native;
        uint64_t offset = address - use->memory->device_address;
        if (!resource->texture && offset < (uint64_t)use->memory->bytes + !found.buffer) {
            found = place_after(resource->start, (int64_t)offset);
        }
    }
    return found;
}

objc_id metal_texture_of(const command *work, uint64_t id) {
    for (const memory_use *use = work->uses; use != work->uses_end; use = use->next) {
        const metal_resource *resource = use->memory->native;
        if (resource->texture && use->memory->device_address == id) {
            return resource->texture;
        }
    }
    return NULL;
}
