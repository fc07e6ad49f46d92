/* Another library on the same device. A second opening of the device plays that part: its private
 * memory is as foreign to the first as any allocator's. */
#ifndef INGOT_TESTS_CONFORMANCE_INTEROP_FOREIGN_H
#define INGOT_TESTS_CONFORMANCE_INTEROP_FOREIGN_H

#include "support/device.h"

/* Words that hold 0, 1, 2 and so on. Skips the test on a device that cannot import. */
uint32_t *foreign_words(int64_t count);

/* A copy for the host, valid until the end of the program. */
const void *foreign_read(const void *pointer, int64_t bytes);

/* Records words[i] = words[i] * factor + term. */
ingot_status record_affine(ingot_queue *queue, uint32_t *words, int64_t count, uint32_t factor,
                           uint32_t term);

/* Word i of foreign memory is i * factor + term. */
void assert_affine(const uint32_t *words, int64_t count, uint32_t factor, uint32_t term);

/* Passes on the result of the tests. */
int foreign_close(int failures);

#endif
