/* Commands on memory that another library owns. */
#include "conformance/interop/foreign.h"

#include <string.h>

static void import_words(const uint32_t *words, int64_t count, ingot_access access) {
    assert_ok(ingot_import(test_queue, words, count * (int64_t)sizeof *words, access));
}

static void a_kernel_works_in_place_until_the_commit(void **state) {
    (void)state;
    uint32_t *words = foreign_words(1000);
    assert_refused(record_affine(test_queue, words, 1000, 3, 1), INGOT_ERROR_ARGUMENT,
                   "not in any");
    import_words(words, 1000, INGOT_READ_WRITE);
    assert_ok(record_affine(test_queue, words, 1000, 3, 1));
    assert_ok(ingot_commit(test_queue));
    assert_refused(record_affine(test_queue, words, 1000, 3, 1), INGOT_ERROR_ARGUMENT,
                   "not in any");
    assert_ok(ingot_wait(test_queue));
    assert_affine(words, 1000, 3, 1);
}

static void an_import_belongs_to_its_queue(void **state) {
    (void)state;
    uint32_t *words = foreign_words(8);
    ingot_queue *second = NULL;
    assert_ok(ingot_queue_create(test_device, &second));
    assert_ok(ingot_import(second, words, 32, INGOT_READ_WRITE));
    assert_refused(ingot_fill(test_queue, words, 0, 32), INGOT_ERROR_ARGUMENT, "not in any");
    assert_ok(ingot_fill(second, words, 0, 32));
    ingot_queue_destroy(second);
    assert_affine(words, 8, 1, 0);
}

static void bounds_and_access_are_those_of_the_range(void **state) {
    (void)state;
    uint32_t *words = foreign_words(100);
    import_words(words + 10, 10, INGOT_READ_WRITE);
    import_words(words + 20, 10, INGOT_READ_ONLY);
    assert_refused(ingot_fill(test_queue, words + 10, 0, 44), INGOT_ERROR_ARGUMENT, "40 left");
    assert_refused(ingot_fill(test_queue, words + 20, 0, 4), INGOT_ERROR_ARGUMENT, "read-only");
    assert_ok(ingot_copy(test_queue, words + 10, words + 20, 40));
    assert_ok(ingot_wait(test_queue));
    assert_affine(words, 10, 1, 0);
    assert_affine(words + 10, 10, 1, 20);
    assert_affine(words + 20, 80, 1, 20);
}

/* Each word is imported by some range, or by none. Ranges that merely touch stay apart. */
static void overlapping_ranges_become_one(void **state) {
    (void)state;
    enum { WORDS = 4000 };
    uint32_t *words = foreign_words(WORDS);
    random_state random = {7};
    for (int round = 0; round < 20; round++) {
        bool joined_to_next[WORDS] = {false};
        for (int range = 0; range < 30 * round; range++) {
            int64_t first = random_between(&random, 0, WORDS - 13);
            int64_t count = random_between(&random, 2, 12);
            import_words(words + first, count, INGOT_READ_WRITE);
            memset(joined_to_next + first, true, (size_t)count - 1);
        }
        for (int i = 0; i < WORDS - 1; i++) {
            ingot_status status = ingot_fill(test_queue, words + i, 0, 8);
            assert_int_equal(status == INGOT_OK, joined_to_next[i]);
        }
        assert_ok(ingot_wait(test_queue));
    }
}

static void a_product_takes_views_at_odd_addresses(void **state) {
    (void)state;
    enum { ORDER = 37, AREA = ORDER * ORDER };
    uint16_t *halves = (uint16_t *)foreign_words(AREA + 1) + 1;
    uint16_t *staged = shared_alloc(AREA * sizeof *staged);
    for (int i = 0; i < AREA; i++) {
        staged[i] = ingot_f16_from_double(i % 5);
    }
    assert_ok(ingot_import(test_queue, halves, AREA * sizeof *halves, INGOT_READ_WRITE));
    assert_ok(ingot_import(test_queue, halves + AREA, AREA * sizeof *halves, INGOT_READ_WRITE));
    assert_ok(ingot_copy(test_queue, halves, staged, AREA * sizeof *halves));
    ingot_matrix a = ingot_row_major(halves, INGOT_F16, ORDER, ORDER);
    ingot_matrix c = ingot_row_major(halves + AREA, INGOT_F16, ORDER, ORDER);
    assert_ok(ingot_gemm(test_queue, 1, a, ingot_transposed(a), 0, c, NULL));
    assert_ok(ingot_wait(test_queue));
    const uint16_t *product = foreign_read(halves + AREA, AREA * sizeof *halves);
    for (int i = 0; i < AREA; i++) {
        int sum = 0;
        for (int k = 0; k < ORDER; k++) {
            sum += ((i / ORDER * ORDER) + k) % 5 * (((i % ORDER * ORDER) + k) % 5);
        }
        assert_int_equal((int)ingot_f16_to_float(product[i]), sum);
    }
}

static void a_sequence_keeps_what_it_imported(void **state) {
    (void)state;
    uint32_t *words = foreign_words(64);
    ingot_sequence *step = NULL;
    assert_ok(ingot_sequence_begin(test_queue));
    import_words(words, 64, INGOT_READ_WRITE);
    assert_ok(record_affine(test_queue, words, 64, 1, 5));
    assert_ok(ingot_sequence_end(test_queue, &step));
    for (int i = 0; i < 3; i++) {
        assert_ok(ingot_replay(test_queue, step));
        assert_ok(ingot_wait(test_queue));
    }
    ingot_sequence_destroy(step);
    assert_affine(words, 64, 1, 15);
}

static void bad_ranges_are_refused(void **state) {
    (void)state;
    uint32_t *words = foreign_words(4);
    assert_refused(ingot_import(NULL, words, 4, INGOT_READ_ONLY), INGOT_ERROR_ARGUMENT, "queue");
    assert_refused(ingot_import(test_queue, NULL, 4, INGOT_READ_ONLY), INGOT_ERROR_ARGUMENT,
                   "pointer");
    assert_refused(ingot_import(test_queue, words, -4, INGOT_READ_ONLY), INGOT_ERROR_ARGUMENT,
                   "-4");
    assert_refused(ingot_import(test_queue, words, INT64_MAX, INGOT_READ_ONLY),
                   INGOT_ERROR_ARGUMENT, "cannot be");
    assert_refused(ingot_import(test_queue, words, 4, (ingot_access)9), INGOT_ERROR_ARGUMENT,
                   "access 9");
    if (!test_device_is_cpu()) {
        static uint32_t on_host[4];
        assert_refused(ingot_import(test_queue, on_host, 4, INGOT_READ_ONLY), INGOT_ERROR_ARGUMENT,
                       "ingot_wrap");
        assert_refused(ingot_import(test_queue, words, INT64_C(1) << 46, INGOT_READ_ONLY),
                       INGOT_ERROR_ARGUMENT, "the last of");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_works_in_place_until_the_commit),
        cmocka_unit_test(an_import_belongs_to_its_queue),
        cmocka_unit_test(bounds_and_access_are_those_of_the_range),
        cmocka_unit_test(overlapping_ranges_become_one),
        cmocka_unit_test(a_product_takes_views_at_odd_addresses),
        cmocka_unit_test(a_sequence_keeps_what_it_imported),
        cmocka_unit_test(bad_ranges_are_refused),
    };
    return foreign_close(RUN_ON_DEVICE(tests));
}
