/* How arguments find their parameters, and how they are checked. */
#include "conformance/runtime/fixture.h"

#include <stdalign.h>

#define RUN(name, ...) \
    ingot_dispatch(test_queue, kernel_named(name), ingot_threads(1, 1, 1), INGOT_ARGS(__VA_ARGS__))

static void arguments_bind_by_position_name_or_index(void **state) {
    (void)state;
    float *values = shared_alloc(5 * sizeof *values);
    values[0] = 1;
    assert_ok(RUN("scale", ingot_buffer(values), ingot_buffer(values + 1), INGOT_VALUE(2.0F)));
    assert_ok(RUN("scale", ingot_named("factor", INGOT_VALUE(3.0F)),
                  ingot_named("output", ingot_buffer(values + 2)),
                  ingot_named("input", ingot_buffer(values + 1))));
    assert_ok(RUN("scale", ingot_at(1, ingot_buffer(values + 3)), ingot_at(7, INGOT_VALUE(5.0F)),
                  ingot_at(3, ingot_buffer(values + 2))));
    assert_ok(RUN("scale", ingot_buffer(values + 3), ingot_named("factor", INGOT_VALUE(7.0F)),
                  ingot_buffer(values + 4)));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(values, ((float[]){1, 2, 6, 30, 210}), 5 * sizeof *values);
}

static void each_parameter_is_bound_once(void **state) {
    (void)state;
    ingot_argument buffer = ingot_buffer(shared_alloc(4));
    ingot_argument factor = INGOT_VALUE(1.0F);
    assert_refused(RUN("scale", buffer, buffer), INGOT_ERROR_ARGUMENT, "scale", "factor",
                   "no argument");
    assert_refused(RUN("scale", buffer, buffer, factor, factor), INGOT_ERROR_ARGUMENT, "too many",
                   "3");
    assert_refused(RUN("scale", buffer, buffer, factor, ingot_named("input", buffer)),
                   INGOT_ERROR_ARGUMENT, "input", "twice");
    assert_refused(RUN("scale", buffer, buffer, ingot_named("facter", factor)),
                   INGOT_ERROR_ARGUMENT, "facter", "nearest: factor");
    assert_refused(RUN("scale", buffer, buffer, (ingot_argument){0}), INGOT_ERROR_ARGUMENT,
                   "argument 3");
}

static void a_foreign_misaligned_or_small_buffer_names_its_parameter(void **state) {
    (void)state;
    char *bytes = shared_alloc(18);
    ingot_argument good = ingot_buffer(bytes);
    ingot_argument factor = INGOT_VALUE(1.0F);
    float foreign = 0;
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_refused(RUN("scale", good, ingot_buffer(&foreign), factor), bad, "output",
                   "not in any allocation");
    assert_refused(RUN("scale", ingot_buffer(NULL), good, factor), bad, "input", "NULL");
    assert_refused(RUN("scale", ingot_buffer(bytes + 2), good, factor), bad, "input", "misaligned");
    assert_refused(RUN("scale", good, ingot_buffer(bytes + 16), factor), bad, "output", "2 bytes",
                   "too small");
    assert_refused(RUN("scale", good, good, ingot_buffer(shared_alloc(0))), bad, "factor",
                   "too small");
    assert_refused(RUN("scale", good, good, ingot_bytes(bytes, 3)), bad, "factor", "too small");
    assert_refused(RUN("scale", good, good, ingot_threadgroup_memory(16)), bad, "factor",
                   "threadgroup memory");
    assert_refused(RUN("scale", good, factor, factor), bad, "output", "buffer");
}

static void a_value_must_have_its_parameters_type(void **state) {
    (void)state;
    uint32_t *word = counting_words(1);
    ingot_argument buffer = ingot_buffer(word);
    ingot_argument one = INGOT_VALUE(1U);
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_refused(RUN("scale", buffer, buffer, INGOT_VALUE(2.0)), bad, "factor", "double");
    assert_refused(RUN("scale", buffer, buffer, INGOT_VALUE(2)), bad, "factor", "i32");
    assert_refused(RUN("multiply_add", buffer, one, INGOT_VALUE(1.0F)), bad, "term", "f32");
    assert_refused(RUN("multiply_add", buffer, one, INGOT_VALUE((int64_t)1)), bad, "term", "i64");
    assert_refused(RUN("multiply_add", buffer, one, INGOT_VALUE(-1)), bad, "term", "cannot hold");

    /* An int that fits will do for a uint, and raw bytes have no type. */
    float raw = 1;
    assert_ok(RUN("multiply_add", buffer, one, INGOT_VALUE(5)));
    assert_ok(RUN("multiply_add", buffer, one, INGOT_BYTES(raw)));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*word, 0x3F800005);
}

static void a_kernel_that_writes_a_value_changes_its_own_copy(void **state) {
    (void)state;
    uint32_t *word = counting_words(1);
    for (int round = 0; round < 3; round++) {
        assert_ok(RUN("take_ticket", INGOT_VALUE(7U), ingot_buffer(word)));
        assert_ok(ingot_wait(test_queue));
        assert_int_equal(*word, 7);
    }
}

static void structs_vectors_and_short_arrays_go_as_bytes(void **state) {
    (void)state;
    struct {
        char tag;
        alignas(16) float weights[4];
        short count;
    } mixed = {1, {0, 0, 0, 20}, 300};
    float three[3] = {0, 0, 7};
    float list[1025] = {[1023] = 11};
    uint16_t half = ingot_f16_from_double(0.5);
    float *output = shared_alloc(6 * sizeof *output);
    ingot_argument arguments[] = {ingot_buffer(output),   INGOT_BYTES(mixed),
                                  INGOT_BYTES(three),     INGOT_VALUE(INT64_C(9) << 32),
                                  INGOT_VALUE(true),      ingot_value(INGOT_F16, &half),
                                  ingot_bytes(list, 4096)};
    ingot_kernel *kernel = kernel_named("gather_values");
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1), arguments, 7));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(output, ((float[]){321, 7, 9, 1, 0.5F, 11}), 6 * sizeof *output);

    arguments[6] = INGOT_BYTES(list);
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1), arguments, 7),
                   INGOT_ERROR_LIMIT, "list", "4100", "4096");
    arguments[1] = INGOT_VALUE(1.0F);
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1), arguments, 7),
                   INGOT_ERROR_ARGUMENT, "mixed", "Mixed");
}

static void by_index_slots_may_be_unbound_null_or_extra(void **state) {
    (void)state;
    uint32_t *words = counting_words(10);
    uint32_t *output = shared_alloc(6 * sizeof *output);
    assert_ok(RUN("optional_inputs", ingot_at(0, ingot_buffer(output)),
                  ingot_at(2, ingot_buffer(words + 2))));
    assert_ok(RUN("optional_inputs", ingot_at(0, ingot_buffer(output + 2)),
                  ingot_at(1, ingot_buffer(words + 1)), ingot_at(2, ingot_buffer(NULL)),
                  ingot_at(30, ingot_buffer(words)), ingot_at(0, ingot_threadgroup_memory(64))));
    assert_ok(RUN("optional_inputs", ingot_at(0, ingot_buffer(output + 4)),
                  ingot_at(1, ingot_buffer(words + 1)), ingot_at(1, ingot_buffer(words + 9)),
                  ingot_at(2, ingot_buffer(words + 2)), ingot_at(2, ingot_buffer(NULL))));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(output, ((uint32_t[]){100, 2, 1, 200, 9, 200}), 6 * sizeof *output);

    uint32_t foreign = 0;
    assert_refused(RUN("optional_inputs", ingot_at(1, ingot_buffer(&foreign))),
                   INGOT_ERROR_ARGUMENT, "first", "not in any allocation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_bind_by_position_name_or_index),
        cmocka_unit_test(each_parameter_is_bound_once),
        cmocka_unit_test(a_foreign_misaligned_or_small_buffer_names_its_parameter),
        cmocka_unit_test(a_value_must_have_its_parameters_type),
        cmocka_unit_test(a_kernel_that_writes_a_value_changes_its_own_copy),
        cmocka_unit_test(structs_vectors_and_short_arrays_go_as_bytes),
        cmocka_unit_test(by_index_slots_may_be_unbound_null_or_extra),
    };
    return RUN_ON_DEVICE(tests);
}
