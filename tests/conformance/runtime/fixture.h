/* What the runtime's tests share. */
#ifndef INGOT_TESTS_CONFORMANCE_RUNTIME_FIXTURE_H
#define INGOT_TESTS_CONFORMANCE_RUNTIME_FIXTURE_H

#include "support/device.h"

#define KERNELS_PATH "tests/conformance/runtime/kernels.metal"

/* Steps of bump_even_bytes that take some milliseconds on any device. */
enum { LONG_DELAY = 1 << 20 };

ingot_kernel *kernel_named(const char *name);

/* Shared words that hold 0, 1, 2 and so on. */
uint32_t *counting_words(int64_t count);

void *private_alloc(int64_t bytes);

/* Records values[i] = values[i] * factor + term. */
ingot_status multiply_add(ingot_queue *queue, uint32_t *values, int64_t count, uint32_t factor,
                          uint32_t term);

/* Records the adding of 1 to every other byte, after a delay. */
void bump_even_bytes(ingot_queue *queue, uint8_t *bytes, int64_t count, uint32_t delay);

/* Word i is i * factor + term. */
#define assert_words(words, count, factor, term) \
    check_words(words, count, factor, term, __FILE__, __LINE__)
void check_words(const uint32_t *words, int64_t count, uint32_t factor, uint32_t term,
                 const char *file, int line);

/* Every `step`th byte of the `count` is `value`. */
#define assert_bytes(bytes, count, step, value) \
    check_bytes(bytes, count, step, value, __FILE__, __LINE__)
void check_bytes(const void *bytes, int64_t count, int64_t step, uint8_t value, const char *file,
                 int line);

#endif
