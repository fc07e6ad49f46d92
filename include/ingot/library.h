/* Libraries of kernels, from Metal Shading Language source or from a precompiled .ingot archive.
 *
 * Source needs clang 19 or newer: $INGOT_CLANG, or the newest on $PATH. Each kernel is compiled
 * when it is first asked for, and kept in a per-user cache ($INGOT_CACHE_DIR, or ingot/ in the
 * user's cache folder). An archive needs no compiler. It holds native code: trust it as you would
 * a shared library.
 *
 * On the "metal" device, macOS's own compiler takes clang's place, for an archive's sources too,
 * and a .metallib opens as well.
 */
#ifndef INGOT_LIBRARY_H
#define INGOT_LIBRARY_H

#include <ingot/argument.h>
#include <ingot/reflection.h>
#include <ingot/status.h>

/* How source is compiled. An archive keeps the options that made it, and ignores these. */
typedef struct ingot_library_options {
    size_t size;
    const char *const *include_directories;
    int64_t include_directory_count;
    const char *const *defines; /* "NAME" or "NAME=VALUE" */
    int64_t define_count;
    /* Turns off fast math, which is the default as in Metal. Inf and NaN are kept either way. */
    bool precise_math;
} ingot_library_options;

/* Opens a .metal file or an archive; the contents tell which. */
INGOT_API ingot_status ingot_library_open(ingot_device *device, const char *path,
                                          const ingot_library_options *options,
                                          ingot_library **library);

/* The same for source text or an archive in memory, which is copied. `name` stands for the file
 * in messages, and may be NULL. */
INGOT_API ingot_status ingot_library_open_memory(ingot_device *device, const char *name,
                                                 const void *data, int64_t bytes,
                                                 const ingot_library_options *options,
                                                 ingot_library **library);

/* The library's kernels close with it. Work that is recorded or running keeps those it uses. */
INGOT_API void ingot_library_close(ingot_library *library);

/* The name of kernel `index`, or NULL past the last. */
INGOT_API const char *ingot_library_kernel_name(const ingot_library *library, int64_t index);

/* A kernel's reflection, which needs no values for its function constants. */
INGOT_API ingot_status ingot_library_describe(ingot_library *library, const char *name,
                                              const ingot_kernel_info **info);

/* Makes a kernel ready to dispatch. Each function constant whose value it needs must be given;
 * the library's others may be, and are ignored. The library owns the kernel, and gives the same
 * one for the same name and values. */
INGOT_API ingot_status ingot_kernel_get(ingot_library *library, const char *name,
                                        const ingot_constants *constants, ingot_kernel **kernel);

INGOT_API const ingot_kernel_info *ingot_kernel_describe(const ingot_kernel *kernel);

/* Owned by the kernel. Later releases may add members at the end. */
typedef struct ingot_kernel_limits {
    int64_t max_threads_per_group;
    int64_t simdgroup_width;
    int64_t static_threadgroup_bytes; /* declared in the kernel's body */
    int64_t max_threadgroup_bytes;    /* those and the parameters' together */
} ingot_kernel_limits;

INGOT_API const ingot_kernel_limits *ingot_kernel_get_limits(const ingot_kernel *kernel);

enum { INGOT_TARGET_CPU = 1, INGOT_TARGET_CUDA = 2 };

typedef struct ingot_compile_options {
    size_t size;
    const ingot_library_options *library;
    uint32_t targets; /* INGOT_TARGET_ bits. Default: all. No device is needed for any. */
    /* Called on the caller's thread as the work advances. */
    void (*progress)(void *context, int64_t done, int64_t total);
    void *progress_context;
    const char *const *kernels; /* only these, by name. Default: all. */
    int64_t kernel_count;
    /* Called once the archive is written, with the path of each file that the sources include. */
    void (*included)(void *context, const char *path);
    void *included_context;
} ingot_compile_options;

/* Compiles the kernels of the source files into one archive. A failure leaves `output_path` as
 * it was. */
INGOT_API ingot_status ingot_compile(const char *const *source_paths, int64_t source_count,
                                     const ingot_compile_options *options, const char *output_path);

#endif
