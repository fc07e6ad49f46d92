#include "conformance/runtime/fixture.h"

#include <inttypes.h>

ingot_kernel *kernel_named(const char *name) {
    return kernel_from_file(KERNELS_PATH, name);
}

uint32_t *counting_words(int64_t count) {
    uint32_t *words = shared_alloc(count * (int64_t)sizeof *words);
    for (int64_t index = 0; index < count; index++) {
        words[index] = (uint32_t)index;
    }
    return words;
}

void *private_alloc(int64_t bytes) {
    void *pointer = NULL;
    assert_ok(ingot_alloc(test_device, bytes, INGOT_PRIVATE, &pointer));
    return pointer;
}

ingot_status multiply_add(ingot_queue *queue, uint32_t *values, int64_t count, uint32_t factor,
                          uint32_t term) {
    return ingot_dispatch(queue, kernel_named("multiply_add"), ingot_threads(count, 1, 1),
                          INGOT_ARGS(ingot_buffer(values), INGOT_VALUE(factor), INGOT_VALUE(term)));
}

void bump_even_bytes(ingot_queue *queue, uint8_t *bytes, int64_t count, uint32_t delay) {
    void *sink = private_alloc(sizeof(uint32_t));
    assert_ok(
        ingot_dispatch(queue, kernel_named("bump_even_bytes"), ingot_threads(count / 2, 1, 1),
                       INGOT_ARGS(ingot_buffer(bytes), ingot_buffer(sink), INGOT_VALUE(delay))));
}

void check_words(const uint32_t *words, int64_t count, uint32_t factor, uint32_t term,
                 const char *file, int line) {
    for (int64_t index = 0; index < count; index++) {
        uint32_t expected = ((uint32_t)index * factor) + term;
        if (words[index] != expected) {
            print_error("word %" PRId64 " is %u, not %u\n", index, words[index], expected);
            _fail(file, line);
        }
    }
}

void check_bytes(const void *bytes, int64_t count, int64_t step, uint8_t value, const char *file,
                 int line) {
    for (int64_t index = 0; index < count; index += step) {
        uint8_t actual = ((const uint8_t *)bytes)[index];
        if (actual != value) {
            print_error("byte %" PRId64 " is %u, not %u\n", index, actual, value);
            _fail(file, line);
        }
    }
}
