/* The kernel ABI: all that compiled kernels and the back ends know of each other. It is read as C
 * by the library and as C++ by the kernels, so it includes nothing.
 *
 * Archives outlive releases. A change here needs a new version, and every older one must go on
 * running.
 */
#ifndef INGOT_COMPILER_KERNEL_ABI_H
#define INGOT_COMPILER_KERNEL_ABI_H

enum {
    INGOT_ABI_VERSION = 1,
    INGOT_ABI_SIMDGROUP_WIDTH = 32,
    INGOT_ABI_MAX_THREADS = 1024,
    INGOT_ABI_THREADGROUP_BYTES = 32768,
    /* A kernel's own variables may take this much, and then leave no room for its parameters. On
     * NVIDIA, variables over INGOT_ABI_THREADGROUP_BYTES are all in the dynamic shared memory. */
    INGOT_ABI_MOST_VARIABLE_BYTES = 2 * INGOT_ABI_THREADGROUP_BYTES
};

/* A dispatch. One 64-bit slot follows it for each parameter of the kernel's reflection, in order:
 *   a buffer             its device address, or 0 if it is unbound
 *   threadgroup memory   its offset in the group's dynamic threadgroup memory, a multiple of 16
 *   a texture            the device address of an ingot_abi_texture, or 0 if it is unbound
 *   a sampler            its state as <ingot/texture/sampler.h> lays it out, or 0 if it is unbound
 */
typedef struct ingot_abi_launch {
    unsigned threads[3];     /* in the grid; groups at the far edges hold what is left */
    unsigned groups[3];      /* in the grid */
    unsigned group_size[3];  /* of a whole group */
    unsigned first_group[3]; /* added to the block's index on NVIDIA; 0 on the CPU */
} ingot_abi_launch;

typedef struct ingot_abi_texture {
    unsigned long long pixels; /* a device address, aligned to 256 bytes */
    unsigned long long row_bytes;
    unsigned long long slice_bytes;
    unsigned width;
    unsigned height;
    unsigned depth;  /* of a 3D texture, or an array's layers; otherwise 1 */
    unsigned format; /* an ingot_pixel_format */
} ingot_abi_texture;

/* On both targets the entry point has this name.
 *
 * NVIDIA: its one parameter is the launch and its slots, by value. Blocks are one-dimensional, with
 * as many threads as a whole group; those that an edge group lacks leave at once. */
#define INGOT_ABI_ENTRY "ingot_entry"

/* CPU: it runs `group_count` groups, numbered with x fastest, on the calling thread. `scratch` is
 * that thread's own: page-aligned, of the size that the code asks for, and holding whatever the
 * last kernel left. The dynamic threadgroup memory is in it. */
typedef void ingot_abi_cpu_entry(const ingot_abi_launch *launch, unsigned long long first_group,
                                 unsigned long long group_count, void *scratch);

#endif
