/* What the back end does with Metal, which the conformance suite cannot see: the objects that it
 * makes, and how it takes failures and older Macs. */
#include "support/device.h"
#include "support/scratch.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_ERROR = 2, OUT_OF_MEMORY_ERROR = 8 }; /* of MTLCommandBufferError */

#define COUNT_SOURCE "kernel void count(device uint *x) { *x += 1; }\n"

/* The functions at the end of stand_in/stand_in.h. */
static long (*made)(const char *class_name);
static void (*fail_next)(long code);

static void record_count(ingot_kernel *kernel, uint32_t *x) {
    assert_ok(
        ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(x))));
}

static void a_thousand_commands_take_four_command_buffers_and_encoders(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_from_source(COUNT_SOURCE, "count");
    uint32_t *x = shared_alloc(sizeof *x);
    long buffers = made("MTLCommandBuffer");
    long encoders = made("MTLComputeCommandEncoder");
    for (int i = 0; i < 1000; i++) {
        record_count(kernel, x);
    }
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*x, 1000);
    assert_int_equal(made("MTLCommandBuffer") - buffers, 4);
    assert_int_equal(made("MTLComputeCommandEncoder") - encoders, 4);
}

static void a_pipeline_is_made_once(void **state) {
    (void)state;
    char *bytes = shared_alloc(8);
    long pipelines = 0;
    for (int round = 0; round < 2; round++) {
        pipelines = made("MTLComputePipelineState");
        kernel_from_source(COUNT_SOURCE, "count");
        assert_ok(ingot_fill(test_queue, bytes + 1, 7, 3));
        assert_ok(ingot_wait(test_queue));
    }
    assert_int_equal(made("MTLComputePipelineState"), pipelines);
    assert_memory_equal(bytes, "\0\7\7\7\0", 5);
}

static ingot_matrix new_square(int64_t order, float diagonal) {
    float *values = shared_alloc(order * order * (int64_t)sizeof *values);
    for (int64_t i = 0; i < order; i++) {
        values[i * (order + 1)] = diagonal;
    }
    return ingot_row_major(values, INGOT_F32, order, order);
}

static void the_linear_algebra_runs_on_mps_and_reuses_its_kernels(void **state) {
    (void)state;
    enum { ORDER = 48 };
    ingot_matrix a = new_square(ORDER, 2);
    ingot_matrix b = new_square(ORDER, 0);
    float *y = shared_alloc(ORDER * sizeof *y);
    for (int round = 0; round < 3; round++) {
        assert_ok(ingot_gemm(test_queue, 1, a, a, 0, b, NULL));
        assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, b, b, NULL, NULL));
        assert_ok(ingot_trsm(test_queue, INGOT_LEFT, INGOT_LOWER, INGOT_NO_TRANSPOSE,
                             INGOT_NON_UNIT, 3, a, b, b, NULL));
        assert_ok(ingot_gemv(test_queue, 1, b, ingot_vector(a.data, INGOT_F32, ORDER), 1,
                             ingot_vector(y, INGOT_F32, ORDER), NULL));
        assert_ok(ingot_wait(test_queue));
    }
    assert_true(y[0] == 3 * 6);
    assert_int_equal(made("MPSMatrixMultiplication"), 1);
    assert_int_equal(made("MPSMatrixDecompositionCholesky"), 1);
    assert_int_equal(made("MPSMatrixSolveTriangular"), 1);
    assert_int_equal(made("MPSMatrixVectorMultiplication"), 1);
}

static void a_command_buffer_s_error_is_the_wait_s(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_from_source(COUNT_SOURCE, "count");
    uint32_t *x = shared_alloc(sizeof *x);
    fail_next(TIMEOUT_ERROR);
    record_count(kernel, x);
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_DEVICE, "the GPU failed", "told to fail");
    fail_next(OUT_OF_MEMORY_ERROR);
    record_count(kernel, x);
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_OUT_OF_MEMORY, "told to fail");
    record_count(kernel, x);
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*x, 1);
}

static void assert_counts(const char *path) {
    uint32_t *x = shared_alloc(sizeof *x);
    record_count(kernel_from_file(path, "count"), x);
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*x, 1);
}

static void a_metallib_opens_and_a_damaged_one_is_refused(void **state) {
    (void)state;
    assert_counts(scratch_write("whole.metallib", "MTLB\n" COUNT_SOURCE));
    ingot_library *library = NULL;
    const char *damaged = scratch_write("damaged.metallib", "MTLB?");
    assert_refused(ingot_library_open(test_device, damaged, NULL, &library), INGOT_ERROR_FORMAT,
                   "damaged.metallib", "Invalid library file");
}

static void includes_reach_metal_from_a_source_and_from_an_archive(void **state) {
    (void)state;
    scratch_write("count.h", COUNT_SOURCE);
    char *source = strdup(scratch_write("includer.metal", "#include \"count.h\"\n"));
    assert_counts(source);
    ingot_compile_options options = {sizeof options, .targets = INGOT_TARGET_CPU};
    assert_ok(ingot_compile((const char *[]){source}, 1, &options, scratch_path("count.ingot")));
    free(source);
    scratch_write("count.h", "#error the archive holds its own copy\n");
    long libraries = made("MTLLibrary");
    assert_counts(scratch_path("count.ingot"));
    assert_int_equal(made("MTLLibrary") - libraries, 1);
}

static void an_array_of_samplers_needs_its_length_in_the_source(void **state) {
    (void)state;
    static const char source[] = "#include <metal_stdlib>\nusing namespace metal;\n#define TWO 2\n"
                                 "kernel void told(array<texture2d<float>, TWO> images) {}\n"
                                 "kernel void untold(array<sampler, TWO> ways) {}\n";
    const ingot_kernel_info *info = ingot_kernel_describe(kernel_from_source(source, "told"));
    assert_int_equal(info->parameter_count, 2);
    assert_string_equal(info->parameters[1]->name, "images[1]");
    assert_int_equal(info->parameters[1]->index, 1);
    ingot_library *library = NULL;
    assert_ok(ingot_library_open_memory(test_device, NULL, source, sizeof source, NULL, &library));
    assert_refused(ingot_library_describe(library, "untold", &info), INGOT_ERROR_UNSUPPORTED,
                   "ways", "as a number");
    ingot_library_close(library);
}

static const ingot_parameter_info *first_parameter(ingot_library *library, const char *kernel) {
    const ingot_kernel_info *info = NULL;
    assert_ok(ingot_library_describe(library, kernel, &info));
    return info->parameters[0];
}

static void a_kernel_is_not_described_by_another_s_declaration(void **state) {
    (void)state;
    static const char source[] =
        "namespace a { kernel void k(constant int &n, device int *x) {} }\n"
        "namespace b { kernel void k(constant int *n, device int *x) {} }\n"
        "#if 0\n"
        "kernel void chosen(constant int &n) {}\n"
        "#else\n"
        "kernel void chosen(constant int *n) {}\n"
        "#endif\n"
        "kernel void split(\n"
        "#if 1 < 2\n"
        "    constant int &n,\n"
        "#endif\n"
        "    constant int &m) {}\n";
    ingot_library *library = NULL;
    assert_ok(ingot_library_open_memory(test_device, NULL, source, sizeof source, NULL, &library));
    assert_false(first_parameter(library, "b::k")->reference);
    assert_false(first_parameter(library, "chosen")->reference);
    assert_string_equal(first_parameter(library, "split")->declaration, "constant int &");
    ingot_library_close(library);
}

static void a_define_cannot_swallow_what_follows_it(void **state) {
    (void)state;
    static const char *const defines[] = {"A=1\\", "A=/* */ /*"};
    static const char *const reasons[] = {"end of its line", "opens a comment"};
    for (int i = 0; i < 2; i++) {
        ingot_library_options options = {sizeof options, .defines = &defines[i], .define_count = 1};
        ingot_library *library = NULL;
        assert_refused(ingot_library_open_memory(test_device, NULL, COUNT_SOURCE,
                                                 sizeof COUNT_SOURCE, &options, &library),
                       INGOT_ERROR_ARGUMENT, "define A", reasons[i]);
    }
}

/* The stand-in holds a second copy of the library, as the command and the BLAS do. */
static void two_copies_of_the_library_each_run_their_own_kernels(void **state) {
    (void)state;
    static const char source[] = "kernel void count(device uint *x) { *x += 2; }\n";
    ingot_device *cpu = NULL;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_queue *queue = NULL;
    uint32_t *x = NULL;
    assert_counts(scratch_write("count.metal", COUNT_SOURCE));
    assert_ok(ingot_device_open("cpu", &cpu));
    assert_ok(ingot_library_open_memory(cpu, NULL, source, sizeof source, NULL, &library));
    assert_ok(ingot_kernel_get(library, "count", NULL, &kernel));
    assert_ok(ingot_queue_create(cpu, &queue));
    assert_ok(ingot_alloc(cpu, sizeof *x, INGOT_SHARED, (void **)&x));
    assert_ok(ingot_dispatch(queue, kernel, ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(x))));
    assert_ok(ingot_wait(queue));
    assert_int_equal(*x, 2);
    assert_ok(ingot_free(cpu, x));
    ingot_queue_destroy(queue);
    ingot_library_close(library);
    ingot_device_close(cpu);
}

static ingot_visibility_strategy best_strategy_of(const char *family) {
    ingot_device *device = NULL;
    ingot_visibility *buffer = NULL;
    ingot_visibility_options options = {sizeof options, .width = 1, .height = 1};
    setenv("METAL_STAND_IN_FAMILY", family, true);
    assert_ok(ingot_device_open("metal", &device));
    assert_ok(ingot_visibility_create(device, &options, &buffer));
    ingot_visibility_strategy strategy = ingot_visibility_get_strategy(buffer);
    ingot_visibility_destroy(buffer);
    ingot_device_close(device);
    unsetenv("METAL_STAND_IN_FAMILY");
    return strategy;
}

static void the_visibility_buffer_follows_the_gpu_s_family(void **state) {
    (void)state;
    assert_int_equal(best_strategy_of("7"), INGOT_VISIBILITY_LOCKS);
    assert_int_equal(best_strategy_of("8"), INGOT_VISIBILITY_NATIVE);
}

static void an_older_gpu_or_macos_is_no_device(void **state) {
    (void)state;
    ingot_device *device = NULL;
    setenv("METAL_STAND_IN_FAMILY", "6", true);
    assert_refused(ingot_device_open("metal", &device), INGOT_ERROR_NO_DEVICE, "M1");
    unsetenv("METAL_STAND_IN_FAMILY");
    setenv("METAL_STAND_IN_LACKS", "setMathMode:", true);
    assert_refused(ingot_device_open("metal", &device), INGOT_ERROR_NO_DEVICE, "macOS 15");
    unsetenv("METAL_STAND_IN_LACKS");
}

static void foreign_memory_is_refused(void **state) {
    (void)state;
    static float on_host[4];
    assert_refused(ingot_import(test_queue, on_host, sizeof on_host, INGOT_READ_ONLY),
                   INGOT_ERROR_UNSUPPORTED, "ingot_wrap");
}

static void metal_is_chosen_only_by_name(void **state) {
    (void)state;
    ingot_device *device = NULL;
    unsetenv("INGOT_DEVICE");
    assert_ok(ingot_device_open(NULL, &device));
    assert_string_not_equal(ingot_device_describe(device)->name, "metal");
    ingot_device_close(device);
}

static void *find_in_stand_in(const char *name) {
    const char *path = getenv("INGOT_METAL_STAND_IN");
    void *function = path ? dlsym(dlopen(path, RTLD_NOW), name) : NULL;
    if (!function) {
        print_error("$INGOT_METAL_STAND_IN must name the stand-in\n");
        exit(EXIT_FAILURE);
    }
    return function;
}

int main(void) {
    made = (long (*)(const char *))find_in_stand_in("stand_in_made");
    fail_next = (void (*)(long))find_in_stand_in("stand_in_fail_next");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_commands_take_four_command_buffers_and_encoders),
        cmocka_unit_test(a_pipeline_is_made_once),
        cmocka_unit_test(the_linear_algebra_runs_on_mps_and_reuses_its_kernels),
        cmocka_unit_test(a_command_buffer_s_error_is_the_wait_s),
        cmocka_unit_test(a_metallib_opens_and_a_damaged_one_is_refused),
        cmocka_unit_test(includes_reach_metal_from_a_source_and_from_an_archive),
        cmocka_unit_test(an_array_of_samplers_needs_its_length_in_the_source),
        cmocka_unit_test(a_kernel_is_not_described_by_another_s_declaration),
        cmocka_unit_test(a_define_cannot_swallow_what_follows_it),
        cmocka_unit_test(two_copies_of_the_library_each_run_their_own_kernels),
        cmocka_unit_test(the_visibility_buffer_follows_the_gpu_s_family),
        cmocka_unit_test(an_older_gpu_or_macos_is_no_device),
        cmocka_unit_test(foreign_memory_is_refused),
        cmocka_unit_test(metal_is_chosen_only_by_name),
    };
    return RUN_ON_DEVICE(tests);
}
