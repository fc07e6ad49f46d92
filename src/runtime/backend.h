/* A back end is this table of functions. The runtime has checked every argument. One thread at a
 * time submits to a queue, while one at a time completes and settles; the rest may be called from
 * any. */
#ifndef INGOT_RUNTIME_BACKEND_H
#define INGOT_RUNTIME_BACKEND_H

#include "compiler/compiler.h"
#include "runtime/command.h"

#include <ingot/device.h>

typedef struct device_entry {
    ingot_device_info info;
    /* INGOT_OK, or what opening it gives: INGOT_ERROR_NO_DEVICE if it is absent, and
     * INGOT_ERROR_DEVICE if it is broken. */
    ingot_status status;
} device_entry;

/* What makes kernels of a library's bytes. Its functions are those of compiler/compiler.h, but that
 * `load` ends with the back end's own kernel, which unload_kernel takes. */
typedef struct library_maker {
    ingot_status (*open)(void *device, const char *name, bool is_file, const void *data,
                         size_t bytes, const ingot_library_options *options, void **library);
    void (*close)(void *library);
    const char *(*kernel_name)(const void *library, int64_t kernel);
    bool (*has_constant)(const void *library, const char *name);
    ingot_status (*describe)(void *library, int64_t kernel, const ingot_kernel_info **info);
    /* `limits` arrives as the reflection and the kernel ABI have them. */
    ingot_status (*load)(ingot_device *device, void *library, int64_t kernel,
                         const constant_value *constants, ingot_kernel_limits *limits,
                         void **loaded);
} library_maker;

typedef struct backend {
    const char *name;
    target_kind target;

    /* NULL past the last; there is at least one. If none can be opened, the table needs no other
     * function. */
    const device_entry *(*list)(int64_t index);
    ingot_status (*open)(int64_t index, const ingot_device_options *options, void **device);
    void (*close)(void *device);
    ingot_status (*memory_figures)(void *device, int64_t *total, int64_t *available);

    /* Gives the allocation zeroed memory, with an address of its own even if it is empty. The
     * device address of wrapped memory equals its pointer modulo `alignment`. */
    ingot_status (*allocate)(void *device, allocation *memory, int64_t alignment);
    void (*deallocate)(void *device, allocation *memory);
    /* Writes the first bytes of a new private allocation, at once. */
    ingot_status (*initialize)(void *device, allocation *memory, const void *data, size_t bytes);

    /* May lower `max_threads`. */
    ingot_status (*load_kernel)(void *device, const kernel_code *code, int64_t *max_threads,
                                void **kernel);
    void (*unload_kernel)(void *device, void *kernel);

    ingot_status (*create_timer)(void *device, void **timer);
    void (*destroy_timer)(void *device, void *timer);
    ingot_status (*read_timer)(void *device, void *timer, double *seconds);
    /* When it started, by clock_seconds(). */
    ingot_status (*place_timer)(void *device, void *timer, double *start);

    /* Both are NULL if a replay just runs the commands again. */
    ingot_status (*prepare_sequence)(void *device, const command *commands, void **sequence);
    void (*destroy_sequence)(void *device, void *sequence);

    ingot_status (*create_queue)(void *device, void **queue);
    /* Every batch has been completed. */
    void (*destroy_queue)(void *queue);
    /* Starts a batch after those before it. Failures go into the batch. `awaited` promises that the
     * caller goes straight on to block for it. */
    void (*submit)(void *queue, command_batch *batch, bool awaited);
    /* Whether the oldest batch has ended, after which the back end has no more to do with it. */
    bool (*complete)(void *queue, command_batch *batch, bool block);
    /* Shows the host the results of the completed batches. NULL if it sees them anyway. */
    ingot_status (*settle)(void *queue);

    /* NULL for Ingot's compiler. With another, `target` and load_kernel are not used, and each
     * dispatch has its `threadgroup_lengths`. */
    const library_maker *maker;
    /* NULL if a texture is plain memory, as kernel_abi.h has it. Otherwise it stands for allocate
     * and initialize, and gives the texture's id as the device address. No extent is 0. */
    ingot_status (*allocate_texture)(void *device, const ingot_texture_options *options,
                                     allocation *memory);
    /* NULL if kernels always have an atomic maximum of 64 bits. */
    bool (*has_wide_maximum)(void *device);

    /* NULL unless other libraries can share the device's memory and streams. */
    const struct backend_interop *interop;
} backend;

/* Best first, then NULL. */
extern const backend *const all_backends[];

#endif
