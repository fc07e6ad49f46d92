/* A folder of the test's own, which is the current one, with a cache and a clang that counts its
 * runs; and the CPU to run kernels on. */
#ifndef INGOT_TESTS_UNIT_COMPILER_SANDBOX_H
#define INGOT_TESTS_UNIT_COMPILER_SANDBOX_H

#include "base/integer.h"
#include "base/text.h"
#include "support/device.h"

#define RUN_IN_SANDBOX(tests) (sandbox_enter(), sandbox_leave(RUN_ON_DEVICE(tests)))

void sandbox_enter(void);
int sandbox_leave(int status);

/* The path of a file of this folder of the source tree. Valid until the next call. */
const char *fixture_path(const char *name);

/* Makes the folders on the way. */
void write_file(const char *path, const char *contents);

/* How often clang ran since the last call. */
int64_t clang_runs(void);
void set_clang_present(bool present);

ingot_library *open_file(const char *path, const ingot_library_options *options);
ingot_status open_text(const char *source, ingot_library **library);

/* Opens and closes the file, and gives the name of its first kernel. Valid until the next call. */
const char *first_kernel_of(const char *path, const ingot_library_options *options);

/* Runs one thread of a kernel whose only argument is a buffer of ints, and gives the buffer. */
const int32_t *run_thread(ingot_library *library, const char *name,
                          const ingot_constants *constants);

#define assert_ints(values, ...) \
    check_ints((values), (const int32_t[]){__VA_ARGS__}, COUNT_OF(((int32_t[]){__VA_ARGS__})))
void check_ints(const int32_t *values, const int32_t *expected, int64_t count);

#endif
