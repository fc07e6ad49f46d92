/* What the built-in kernels' host code works with: a stream, its GPU's figures, launches and
 * scratch memory. The GPU's context is current throughout. */
#ifndef INGOT_BACKENDS_CUDA_STREAM_H
#define INGOT_BACKENDS_CUDA_STREAM_H

#include "backends/cuda/driver.h"
#include "base/embedded.h"

typedef struct cuda_hardware {
    int capability; /* 90 for 9.0; at least 80 */
    int multiprocessors;
    int shared_bytes_per_block; /* the most that a kernel can opt into */
    int l2_bytes;
    int memory_kilohertz;
    int memory_bus_bits;
    /* Whether to use code for sm_90a. INGOT_CUDA_PORTABLE=1 turns it off, to test the rest. */
    bool hopper;
} cuda_hardware;

typedef struct cuda_stream {
    CUstream handle;
    bool borrowed; /* from the program; the handle may then be NULL */
    struct cuda_device *device;
    const cuda_hardware *hardware;
    /* Bytes of workspace that the command may still take. A plan goes by this, never by the memory
     * that happens to be free. */
    int64_t workspace_left;
    CUevent marker;              /* for cuda_stream_follow() */
    struct workspace_keep *keep; /* while a graph is being captured */
} cuda_stream;

/* A kernel of a built-in .cu file. kernels/NAME.cu is embedded as `cuda_image_NAME`, and loaded
 * when first used. */
typedef struct cuda_builtin {
    const embedded_file *image;
    const char *name; /* extern "C" */
} cuda_builtin;

typedef struct cuda_launch_shape {
    int64_t blocks[3]; /* here and below, 0 stands for 1 */
    int threads[3];
    int cluster[3];
    int shared_bytes; /* dynamic */
    /* Programmatic dependent launch, on Hopper: the kernel may start before the one ahead of it
     * has ended, and must run griddepcontrol.wait before it touches memory. */
    bool early_start;
} cuda_launch_shape;

/* The kernel's one parameter is the struct at `parameters`. */
ingot_status cuda_launch(cuda_stream *stream, cuda_builtin kernel, cuda_launch_shape shape,
                         const void *parameters);

/* Loads the kernel, if nothing has yet. */
ingot_status cuda_builtin_function(cuda_stream *stream, cuda_builtin kernel, CUfunction *function);

/* Scratch memory in stream order: not zeroed, aligned to 256 bytes, and charged to workspace_left
 * until it is released. A zeroed one may be released. */
typedef struct cuda_workspace {
    void *data;
    int64_t bytes;
} cuda_workspace;

ingot_status cuda_workspace_acquire(cuda_stream *stream, int64_t bytes, cuda_workspace *workspace);
void cuda_workspace_release(cuda_stream *stream, cuda_workspace *workspace);

/* Makes later work on `follower` wait for all that `leader` holds now. */
ingot_status cuda_stream_follow(cuda_stream *follower, cuda_stream *leader);

#endif
