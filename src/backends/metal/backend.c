/* The back end for Apple's GPUs, on Metal and Metal Performance Shaders. Each entry that sends a
 * message has an autorelease pool of its own. */
#include "backends/cpu/timer.h"
#include "backends/metal/library.h"
#include "backends/metal/memory.h"
#include "backends/metal/queue.h"
#include "backends/metal/texture.h"

/* A replay encodes its commands again: an indirect command buffer can hold neither a copy nor the
 * work of MPS. */
const backend metal_backend = {
    .name = "metal",
    .list = metal_list,
    .open = metal_open,
    .close = metal_close,
    .memory_figures = metal_memory_figures,
    .allocate = metal_allocate,
    .deallocate = metal_deallocate,
    .unload_kernel = metal_unload_kernel,
    .create_timer = cpu_create_timer,
    .destroy_timer = cpu_destroy_timer,
    .read_timer = cpu_read_timer,
    .place_timer = cpu_place_timer,
    .create_queue = metal_create_queue,
    .destroy_queue = metal_destroy_queue,
    .submit = metal_submit,
    .complete = metal_complete,
    .maker = &metal_maker,
    .allocate_texture = metal_allocate_texture,
    .has_wide_maximum = metal_has_wide_maximum,
};
