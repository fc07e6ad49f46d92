/* The compiler as the runtime sees it: MSL or an archive in, reflection and code out. It knows
 * targets, not devices. It also implements ingot_compile(). */
#ifndef INGOT_COMPILER_COMPILER_H
#define INGOT_COMPILER_COMPILER_H

#include "base/text.h"

#include <ingot/library.h>

/* A library before it meets a device. Its functions may be called from several threads. */
typedef struct program program;

typedef enum target_kind {
    TARGET_CPU, /* a shared object for this processor, which needs no other library */
    TARGET_PTX  /* text, for sm_80 and newer */
} target_kind;

enum { CONSTANT_CAPACITY = 32 };

/* A function constant's value, laid out as its type is and padded with zeros. */
typedef struct constant_value {
    bool defined;
    unsigned char bytes[CONSTANT_CAPACITY];
} constant_value;

/* One kernel, with its function constants in place. It follows kernel_abi.h. */
typedef struct kernel_code {
    text image;
    int64_t static_threadgroup_bytes;
    int64_t scratch_bytes; /* for each thread on the CPU; untouched pages cost nothing */
    /* Of checked code, for each site: its file, line number, text, and the threadgroup variable
     * that it declares, each ended by a zero byte. */
    text sites;
} kernel_code;

/* `data` holds source or an archive. `name` is its path if `is_file`, and otherwise a label for
 * messages. `options` has been through options_read(). Nothing that is passed is kept. */
ingot_status program_open(const char *name, bool is_file, const void *data, size_t bytes,
                          const ingot_library_options *options, program **opened);
void program_close(program *self);

/* NULL past the last. */
const char *program_kernel_name(const program *self, int64_t kernel);

/* Whether any source of the program declares this function constant: by `name`, or by `index` if
 * that is NULL. */
bool program_has_constant(const program *self, const char *name, int64_t index);

/* The reflection lives as long as the program. */
ingot_status program_describe(program *self, int64_t kernel, const ingot_kernel_info **info);

/* `constants` has an entry for each of the reflection's. One that is needed but not defined is
 * INGOT_ERROR_ARGUMENT. The caller frees the image. */
ingot_status program_build(program *self, int64_t kernel, target_kind target,
                           const constant_value *constants, kernel_code *code);

/* The same for the CPU, with the probes of <ingot/check/probes.h>. It needs clang even for an
 * archive. The caller frees the sites too. */
ingot_status program_build_checked(program *self, int64_t kernel, const constant_value *constants,
                                   kernel_code *code);

#endif
