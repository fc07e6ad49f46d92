/* The types and the small functions, in kernels that hold their own expected values; and the
 * programs that the library must refuse. */
#include "support/device.h"

#include <stdio.h>
#include <string.h>

enum { LISTED_FAILURES = 30 };

/* As in check.metal. */
typedef struct verdict {
    int32_t checks;
    int32_t failures;
    int32_t failed_lines[LISTED_FAILURES];
} verdict;

/* The state is the name of a kernel and of its file. */
static void kernel_holds(void **state) {
    char path[128];
    snprintf(path, sizeof path, "tests/conformance/language/%s.metal", (const char *)*state);
    verdict *result = shared_alloc(sizeof *result);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(path, *state), ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer(result), INGOT_VALUE(1))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < result->failures && i < LISTED_FAILURES; i++) {
        print_error("%s:%d: the check failed\n", path, result->failed_lines[i]);
    }
    assert_true(result->checks > 0);
    assert_int_equal(result->failures, 0);
}

static ingot_status compile(const char *header, const char *statement) {
    char source[512];
    int bytes = snprintf(source, sizeof source,
                         "#include <%s>\nusing namespace metal;\n"
                         "kernel void k(device float4 *v, texture2d<float> t) {\n%s\n}\n",
                         header, statement);
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_status status =
        ingot_library_open_memory(test_device, "wrong.metal", source, bytes, NULL, &library);
    if (status == INGOT_OK) {
        status = ingot_kernel_get(library, "k", NULL, &kernel);
    }
    ingot_library_close(library);
    return status;
}

/* Each of these would otherwise give a wrong result in silence, or an error that names no cause. */
static void mistakes_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"int4 whole = v[0];", "conversion"},
        {"v[0].xx = float2(1, 2);", "repeat a component"},
        {"v[0].xy = v[1].xy.zx;", "component that the vector lacks"},
        {"v[0].x = as_type<float>(v[1].xy);", "same size"},
        {"t.write(v[0], uint2(0));", "access::write"},
        {"raytracing::ray r;", "does not support ray tracing"},
        {"depth2d<float> d;", "does not support depth textures"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(compile("metal_stdlib", cases[i][0]), INGOT_ERROR_COMPILE, "wrong.metal:4",
                       cases[i][1]);
    }
    assert_refused(compile("metal_tensor", "tensor<device float, dextents<int, 2>> x;"),
                   INGOT_ERROR_COMPILE, "wrong.metal:4", "does not support Metal 4 tensors");
}

/* Each is also a type of the library, which the source never names by itself. */
static void a_kernel_may_have_a_name_of_the_library(void **state) {
    (void)state;
    static const char source[] =
        "#include <metal_stdlib>\n"
        "using namespace metal;\n"
        "kernel void filter(device int &x) { x += 1; }\n"
        "namespace { kernel void other(device int &x) { x += 10; } }\n"
        "template <int N> kernel void level(device int &x) { x += N; }\n"
        "template [[host_name(\"hundred\")]] kernel void level<100>(device int &);\n";
    static const char *const names[] = {"filter", "other", "hundred"};
    int32_t *total = shared_alloc(sizeof *total);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_ok(ingot_dispatch(test_queue, kernel_from_source(source, names[i]),
                                 ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(total))));
    }
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*total, 111);
}

#define KERNEL_TEST(name) {#name, kernel_holds, .initial_state = #name}

int main(void) {
    const struct CMUnitTest tests[] = {
        KERNEL_TEST(scalars),
        KERNEL_TEST(vectors),
        KERNEL_TEST(functions),
        KERNEL_TEST(overloads),
        KERNEL_TEST(pixels),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_kernel_may_have_a_name_of_the_library),
    };
    return RUN_ON_DEVICE(tests);
}
