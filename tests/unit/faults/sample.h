/* sample.metal, in a sandbox whose clang is played back. */
#ifndef INGOT_TESTS_UNIT_FAULTS_SAMPLE_H
#define INGOT_TESTS_UNIT_FAULTS_SAMPLE_H

#include "compiler/store/digest.h"
#include "unit/compiler/sandbox.h"

#define SAMPLE_PATH "sample.metal"
#define SAMPLE_KERNEL "mix_int"

extern const ingot_library_options sample_options;

/* The body of main(). */
#define RUN_WITH_SAMPLE(tests) \
    (sandbox_enter(), sample_set_up(), sandbox_leave(RUN_ON_DEVICE(tests)))
void sample_set_up(void);

ingot_status sample_get(ingot_library *library, ingot_kernel **kernel);

/* Dispatches the kernel, and checks its results. */
void sample_check(ingot_device *device, ingot_kernel *kernel);

/* All of that, from opening the library on. The second first removes the cache. */
ingot_status sample_run(void);
ingot_status sample_compile_cold(void);

/* Of a file's contents. */
digest file_digest(const char *path);

/* The first notes the cache's entries. The second checks that it holds only some of those, and that
 * no workspace is left. */
void cache_remember(void);
void assert_nothing_wrong_is_left(void);

#endif
