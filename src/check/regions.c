/* What a dispatch may reach, and the tagged pointers by which its kernel knows it. */
#include "check/state.h"

#include "base/integer.h"

#include <string.h>

/* Past the last region, a pointer goes untagged, and is checked as any other address is. */
static uint64_t add_region(check_state *self, region added) {
    /* A kernel that is given one buffer twice must see that its pointers are equal. */
    int number = 1;
    while (number < self->region_count && (self->regions[number].origin != added.origin ||
                                           self->regions[number].bytes != added.bytes)) {
        number++;
    }
    if (number == MOST_REGIONS) {
        return added.origin;
    }
    uint64_t tag = (uint64_t)number << TAG_SHIFT;
    if (number == self->region_count) {
        self->regions[self->region_count++] = added;
        self->hooks->readable[number] =
            (ingot_check_range){added.begin + tag, added.watched ? 0 : added.bytes};
    }
    return added.origin + tag;
}

static ingot_status whole_region(check_state *self, const void *start, int64_t bytes, space kind,
                                 bool watched, region *made) {
    *made = (region){.begin = (uintptr_t)start,
                     .bytes = (uint64_t)bytes,
                     .origin = (uintptr_t)start,
                     .history = shadow_create(&self->shadows, &self->request->owner->spare_pages,
                                              (uintptr_t)start, (uint64_t)bytes),
                     .watched = watched,
                     .kind = kind,
                     .name = ""};
    return made->history ? INGOT_OK : FAIL_NO_MEMORY("the history of a buffer");
}

/* The end of an allocation belongs to it, unless another begins there. */
static const region *allocation_holding(const check_state *self, uint64_t address) {
    const region *ending = NULL;
    for (int64_t i = 0; i < self->request->allocation_count; i++) {
        const region *whole = &self->allocations[i];
        if (address - whole->begin < whole->bytes) {
            return whole;
        }
        ending = address - whole->begin == whole->bytes ? whole : ending;
    }
    return ending;
}

static ingot_status buffer_region(check_state *self, uint64_t address, int64_t length,
                                  region *made) {
    const region *whole = allocation_holding(self, address);
    if (!whole) {
        return whole_region(self, (void *)(uintptr_t)address, max_i64(length, 0), SPACE_DEVICE,
                            false, made);
    }
    *made = *whole;
    made->origin = address;
    if (length != WHOLE_ALLOCATION) {
        made->begin = address;
        made->bytes = (uint64_t)length;
    }
    return INGOT_OK;
}

/* As in <ingot/execution/descriptor.h>. */
typedef struct descriptor_copy {
    ingot_abi_texture fields;
    uint64_t original;
} descriptor_copy;

/* The kernel gets a copy of the descriptor, with the tag on its pixels. */
static void bind_texture(check_state *self, const ingot_parameter_info *parameter, uint64_t *slot,
                         descriptor_copy *copy) {
    const ingot_abi_texture *texture = (const ingot_abi_texture *)(uintptr_t)*slot;
    const region *whole = allocation_holding(self, texture->pixels);
    region made = whole ? *whole : (region){0};
    made.origin = texture->pixels;
    made.kind = SPACE_TEXTURE;
    made.name = parameter->name;
    made.texture = texture;
    *copy = (descriptor_copy){*texture, *slot};
    copy->fields.pixels = add_region(self, made);
    *slot = (uintptr_t)copy;
}

static ingot_status bind_parameter(check_state *self, int64_t number, uint64_t *slot,
                                   descriptor_copy *descriptor) {
    const ingot_parameter_info *parameter = self->request->info->parameters[number];
    int64_t length = self->request->lengths[number];
    region made;
    if (parameter->kind == INGOT_PARAMETER_THREADGROUP) {
        /* Both halves of a group's memory begin the scratch: variables, then parameters. */
        char *start = self->kernel->scratch + INGOT_ABI_THREADGROUP_BYTES + *slot;
        TRY(whole_region(self, start, max_i64(length, 0), SPACE_THREADGROUP, true, &made));
    } else if (parameter->kind == INGOT_PARAMETER_BUFFER && *slot) {
        TRY(buffer_region(self, *slot, length, &made));
    } else if (parameter->kind == INGOT_PARAMETER_TEXTURE && *slot) {
        bind_texture(self, parameter, slot, descriptor);
        return INGOT_OK;
    } else {
        bool is_buffer = parameter->kind == INGOT_PARAMETER_BUFFER;
        self->unbound = is_buffer && !self->unbound ? parameter->name : self->unbound;
        return INGOT_OK;
    }
    made.name = parameter->name;
    *slot = add_region(self, made);
    return INGOT_OK;
}

ingot_status regions_bind(check_state *self, const ingot_abi_launch *launch) {
    const check_request *request = self->request;
    size_t count = (size_t)request->info->parameter_count;
    size_t given_bytes = sizeof *launch + (count * sizeof(uint64_t));
    self->launch_bytes = given_bytes + (count * sizeof(descriptor_copy));
    self->launch = arena_alloc(&self->memory, self->launch_bytes);
    self->allocations =
        arena_alloc(&self->memory, (size_t)request->allocation_count * sizeof(region));
    if (!self->launch || !self->allocations) {
        return FAIL_NO_MEMORY("a checked dispatch");
    }
    for (int64_t i = 0; i < request->allocation_count; i++) {
        const check_allocation *whole = &request->allocations[i];
        TRY(whole_region(self, whole->start, whole->bytes, SPACE_DEVICE, whole->written,
                         &self->allocations[i]));
    }
    memcpy(self->launch, launch, given_bytes);
    uint64_t *slots = (uint64_t *)(self->launch + 1);
    self->region_count = 1;
    memset(self->hooks->readable, 0, sizeof self->hooks->readable);
    for (size_t i = 0; i < count; i++) {
        TRY(bind_parameter(self, (int64_t)i, &slots[i], (descriptor_copy *)(slots + count) + i));
    }
    self->first_variable = self->region_count;
    return INGOT_OK;
}

void *regions_declare_variable(ingot_check_hooks_type *hooks, void *pointer,
                               unsigned long long bytes) {
    check_state *self = hooks->context;
    for (int number = self->first_variable; number < self->region_count; number++) {
        if (self->regions[number].origin == (uintptr_t)pointer) {
            return (void *)((uintptr_t)pointer + ((uint64_t)number << TAG_SHIFT));
        }
    }
    if (self->region_count == MOST_REGIONS) {
        return pointer;
    }
    region made;
    ingot_status status =
        whole_region(self, pointer, (int64_t)bytes, SPACE_THREADGROUP, true, &made);
    if (status != INGOT_OK) {
        check_abandon(self, status);
    }
    made.name = hooks->site < self->site_count ? self->sites[hooks->site].variable : "";
    return (void *)(uintptr_t)add_region(self, made);
}
