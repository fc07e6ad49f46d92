#include "conformance/interop/foreign.h"

static ingot_device *other;
static ingot_queue *other_queue;

static void *other_alloc(int64_t bytes, ingot_storage storage) {
    if (!other) {
        assert_ok(ingot_device_open(NULL, &other));
        assert_ok(ingot_queue_create(other, &other_queue));
    }
    void *pointer = NULL;
    assert_ok(ingot_alloc(other, bytes, storage, &pointer));
    return pointer;
}

uint32_t *foreign_words(int64_t count) {
    int64_t bytes = count * (int64_t)sizeof(uint32_t);
    uint32_t *staged = other_alloc(bytes, INGOT_SHARED);
    uint32_t *words = other_alloc(bytes, INGOT_PRIVATE);
    if (ingot_import(other_queue, words, 0, INGOT_READ_ONLY) == INGOT_ERROR_UNSUPPORTED) {
        skip();
    }
    assert_ok(ingot_wait(other_queue));
    for (int64_t i = 0; i < count; i++) {
        staged[i] = (uint32_t)i;
    }
    assert_ok(ingot_copy(other_queue, words, staged, bytes));
    assert_ok(ingot_wait(other_queue));
    return words;
}

const void *foreign_read(const void *pointer, int64_t bytes) {
    void *copy = other_alloc(bytes, INGOT_SHARED);
    assert_ok(ingot_copy(other_queue, copy, pointer, bytes));
    assert_ok(ingot_wait(other_queue));
    return copy;
}

ingot_status record_affine(ingot_queue *queue, uint32_t *words, int64_t count, uint32_t factor,
                           uint32_t term) {
    static ingot_kernel *affine;
    if (!affine) {
        affine = kernel_from_file("tests/conformance/interop/affine.metal", "affine");
    }
    return ingot_dispatch(queue, affine, ingot_threads(count, 1, 1),
                          INGOT_ARGS(ingot_buffer(words), INGOT_VALUE(factor), INGOT_VALUE(term)));
}

void assert_affine(const uint32_t *words, int64_t count, uint32_t factor, uint32_t term) {
    const uint32_t *seen = foreign_read(words, count * (int64_t)sizeof *words);
    for (int64_t i = 0; i < count; i++) {
        assert_int_equal(seen[i], ((uint32_t)i * factor) + term);
    }
}

int foreign_close(int failures) {
    ingot_queue_destroy(other_queue);
    ingot_device_close(other);
    return failures;
}
