/* The device of a conformance test: the one that $INGOT_DEVICE names. */
#ifndef INGOT_TESTS_SUPPORT_DEVICE_H
#define INGOT_TESTS_SUPPORT_DEVICE_H

#include "support/test.h"

extern ingot_device *test_device;
extern ingot_queue *test_queue;

/* The body of main(). An absent device exits with ctest's code for a skip; a broken one fails.
 * $INGOT_TEST_FILTER, a pattern with * and ?, picks tests by name. */
#define RUN_ON_DEVICE(tests) \
    (open_test_device(), close_test_device(cmocka_run_group_tests(tests, NULL, NULL)))

void open_test_device(void);
int close_test_device(int failures);

bool test_device_is_cpu(void);
bool test_device_is_metal(void);

/* Whether its kernels run on the CPU, as those of Metal's stand-in do too. Such a device is given
 * smaller problems. */
bool test_device_is_slow(void);

/* Zeroed shared memory that lasts as long as the device, unless it is freed. */
void *shared_alloc(int64_t bytes);

/* A kernel of MSL source text. Its library lasts as long as the device. */
ingot_kernel *kernel_from_source(const char *source, const char *name);

/* The same for a file, named from the root of the source tree. */
ingot_kernel *kernel_from_file(const char *path, const char *name);

#endif
