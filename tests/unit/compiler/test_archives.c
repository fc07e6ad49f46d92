#include "sandbox.h"

#include "base/file.h"
#include "base/processor_features.h"
#include "compiler/program.h"

#include <stdlib.h>

static void read_fixture(text *file) {
    assert_ok(file_read(fixture_path("version1.ingot"), SIZE_MAX / 2, file));
}

static ingot_status open_bytes(slice file, program **opened) {
    return program_open("a.ingot", false, file.data, file.length, &(ingot_library_options){0},
                        opened);
}

static void check_scaled(ingot_library *library) {
    int32_t *cell = shared_alloc(sizeof *cell);
    uint64_t address = 0;
    *cell = 77;
    assert_ok(ingot_device_address(test_device, cell, &address));
    ingot_argument scale = ingot_named("scale", INGOT_VALUE(-5));
    assert_ints(run_thread(library, "scaled", INGOT_CONSTANTS(scale)), -5, 0);
    ingot_kernel *kernel = NULL;
    int32_t *out = shared_alloc(2 * sizeof *out);
    assert_ok(ingot_kernel_get(library, "scaled",
                               INGOT_CONSTANTS(scale, ingot_at(1, INGOT_VALUE(address))), &kernel));
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer(out), ingot_uses(cell))));
    assert_ok(ingot_wait(test_queue));
    assert_ints(out, 995, 77);
    assert_refused(ingot_kernel_get(library, "scaled", NULL, &kernel), INGOT_ERROR_ARGUMENT,
                   "function constant scale");
}

static void check_reversed(ingot_library *library) {
    enum { THREADS = 70 };
    struct {
        int32_t start;
        int16_t strides[2];
    } step = {100, {0, 2}};
    ingot_kernel *kernel = NULL;
    ingot_texture *image = NULL;
    int32_t *out = shared_alloc(THREADS * sizeof *out);
    int32_t *pixels = shared_alloc(THREADS * sizeof *pixels);
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_UINT, .width = THREADS, .height = 1};
    assert_ok(ingot_texture_create(test_device, &options, &image));
    assert_ok(ingot_kernel_get(library, "reversed", NULL, &kernel));
    assert_ok(
        ingot_dispatch(test_queue, kernel, ingot_group_size(ingot_threads(THREADS, 1, 1), 64, 1, 1),
                       INGOT_ARGS(ingot_buffer(out), INGOT_BYTES(step),
                                  ingot_threadgroup_memory(256), ingot_texture_argument(image))));
    assert_ok(ingot_copy_from_texture(test_queue, pixels, 0, image));
    assert_ok(ingot_wait(test_queue));
    for (int32_t i = 0; i < THREADS; i++) {
        assert_int_equal(out[i], i < 64 ? 100 + (2 * (63 - i)) + 32 : 100 + (2 * (133 - i)) + 6);
        assert_int_equal(pixels[i], i);
    }
    ingot_texture_destroy(image);
}

static void the_first_release_s_archive_runs_without_clang(void **state) {
    (void)state;
    if (strcmp(processor_platform(), "x86_64-linux") != 0) {
        print_message("skipped: the archive holds code for x86_64-linux\n");
        skip();
    }
    set_clang_present(false);
    ingot_library *library = open_file(fixture_path("version1.ingot"), NULL);
    check_scaled(library);
    check_reversed(library);
    ingot_library_close(library);
}

static void an_archive_s_constants_are_compiled_in_where_there_is_clang(void **state) {
    (void)state;
    set_clang_present(true);
    clang_runs();
    ingot_library *library = open_file(fixture_path("version1.ingot"), NULL);
    assert_int_equal(clang_runs(), 0);
    assert_ints(run_thread(library, "scaled", INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(3)))), 3, 0);
    assert_true(clang_runs() > 0);
    ingot_library_close(library);
}

static void note_progress(void *context, int64_t done, int64_t total) {
    int64_t *left = context;
    assert_in_range(total - done, 0, *left - 1);
    *left = total - done;
}

static void a_new_archive_holds_the_chosen_kernels(void **state) {
    (void)state;
    set_clang_present(true);
    const char *source = fixture_path("version1.metal");
    const char *chosen = "scaled";
    int64_t left = 1000;
    ingot_compile_options options = {.size = sizeof options,
                                     .progress = note_progress,
                                     .progress_context = &left,
                                     .kernels = &chosen,
                                     .kernel_count = 1};
    assert_ok(ingot_compile(&source, 1, &options, "new.ingot"));
    assert_int_equal(left, 0);
    set_clang_present(false);
    ingot_library *library = open_file("new.ingot", NULL);
    assert_null(ingot_library_kernel_name(library, 1));
    check_scaled(library);
    ingot_library_close(library);
}

/* Kernels with the same constants share one reading of the source, and nothing else. */
static void kernels_that_are_compiled_together_stay_apart(void **state) {
    (void)state;
    set_clang_present(true);
    const char *source = "many.metal";
    write_file(source, "constant int bias [[function_constant(0)]];\n"
                       "constant int table[] = {5, 6, 7};\n"
                       "template <int N> kernel void each(device int *x) {\n"
                       "    threadgroup int kept[4 * N];\n"
                       "    kept[x[0]] = table[x[0] + N % 3];\n"
                       "    x[0] = N == 1 ? kept[0] + bias : kept[0];\n"
                       "}\n"
                       "template [[host_name(\"one\")]] kernel decltype(each<1>) each<1>;\n"
                       "template [[host_name(\"two\")]] kernel decltype(each<2>) each<2>;\n"
                       "template [[host_name(\"three\")]] kernel decltype(each<3>) each<3>;\n");
    ingot_compile_options options = {.size = sizeof options, .targets = INGOT_TARGET_CUDA};
    clang_runs();
    assert_ok(ingot_compile(&source, 1, &options, "many.ingot"));
    /* Two to open it, one for the constants and one for the code; then two for each kernel. */
    assert_int_equal(clang_runs(), 4 + (2 * 3));
    options.targets = INGOT_TARGET_CPU;
    assert_ok(ingot_compile(&source, 1, &options, "many.ingot"));
    set_clang_present(false);
    ingot_library *library = open_file("many.ingot", NULL);
    ingot_kernel *kernel = NULL;
    assert_refused(ingot_kernel_get(library, "one", NULL, &kernel), INGOT_ERROR_ARGUMENT, "bias");
    assert_ints(run_thread(library, "one", INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(10)))), 16);
    assert_ints(run_thread(library, "two", NULL), 7);
    assert_ints(run_thread(library, "three", NULL), 5);
    assert_ok(ingot_kernel_get(library, "two", NULL, &kernel));
    assert_int_equal(ingot_kernel_get_limits(kernel)->static_threadgroup_bytes, 32);
    ingot_library_close(library);
}

static void a_failure_leaves_the_output_as_it_was(void **state) {
    (void)state;
    set_clang_present(true);
    const char *source = "bad.metal";
    const char *chosen = "lonley";
    write_file(source, "int f();\nkernel void lonely(device int *x) { x[0] = f(); }");
    write_file("kept.ingot", "kept");
    ingot_compile_options options = {.size = sizeof options, .targets = INGOT_TARGET_CUDA};
    assert_refused(ingot_compile(&source, 1, &options, "kept.ingot"), INGOT_ERROR_COMPILE,
                   "bad.metal:2:");
    options.kernels = &chosen;
    options.kernel_count = 1;
    assert_refused(ingot_compile(&source, 1, &options, "kept.ingot"), INGOT_ERROR_NOT_FOUND,
                   "lonley", "lonely");
    assert_refused(ingot_compile(&source, 1, NULL, "./bad.metal"), INGOT_ERROR_ARGUMENT,
                   "overwrite");
    assert_refused(ingot_compile(&source, 0, NULL, "kept.ingot"), INGOT_ERROR_ARGUMENT, "a source");
    text kept = {0};
    assert_ok(file_read("kept.ingot", 100, &kept));
    assert_string_equal(kept.data, "kept");
    text_free(&kept);
}

static void any_damage_is_reported(void **state) {
    (void)state;
    text file = {0};
    program *opened = NULL;
    read_fixture(&file);
    for (size_t at = 0; at < file.length; at += at < 64 ? 1 : 97) {
        assert_refused(open_bytes((slice){file.data, at}, &opened), INGOT_ERROR_FORMAT, "damaged");
        file.data[at] ^= 0x10;
        assert_refused(open_bytes(slice_of(&file), &opened), INGOT_ERROR_FORMAT, "a.ingot",
                       "damaged");
        file.data[at] ^= 0x10;
    }
    text_add(&file, "\n");
    assert_refused(open_bytes(slice_of(&file), &opened), INGOT_ERROR_FORMAT, "damaged");
    text_free(&file);
}

/* Seals the fixture's records again, with `change` applied to each list of code. */
static void rewrite_fixture(void (*change)(text *fields), text *file) {
    text original = {0};
    text records = {0};
    slice rest;
    read_fixture(&original);
    assert_ok(unseal(slice_of(&original), &rest));
    record_put_string(&records, 1000, "from a later release");
    uint64_t tag = 0;
    for (slice record; record_next(&rest, &tag, &record);) {
        text fields = {0};
        uint64_t inner = 0;
        text_append(&fields, record.data, tag == TAG_KERNEL ? 0 : record.length);
        for (slice value; tag == TAG_KERNEL && record_next(&record, &inner, &value);) {
            text copy = {0};
            if (inner == KERNEL_CODE) {
                change(&copy);
            }
            text_append(&copy, value.data, value.length);
            record_put_list(&fields, (unsigned)inner, &copy);
        }
        record_put_list(&records, (unsigned)tag, &fields);
    }
    seal(slice_of(&records), file);
    text_free(&original);
    text_free(&records);
}

static void add_unknown_field(text *fields) {
    record_put_number(fields, 1000, 1);
}

static void raise_abi_version(text *fields) {
    record_put_number(fields, CODE_ABI_VERSION, 1000);
}

static void need_unknown_features(text *fields) {
    static const char features[PROCESSOR_FEATURE_BYTES + 1] = {[PROCESSOR_FEATURE_BYTES] = 1};
    record_put_bytes(fields, CODE_FEATURES, features, sizeof features);
}

static ingot_status build_changed(void (*change)(text *fields), kernel_code *code) {
    text file = {0};
    program *opened = NULL;
    rewrite_fixture(change, &file);
    assert_ok(open_bytes(slice_of(&file), &opened));
    constant_value values[] = {{.defined = true, .bytes = {1, 2, 3, 200}}, {.defined = false}};
    ingot_status status = program_build(opened, 0, TARGET_PTX, values, code);
    program_close(opened);
    text_free(&file);
    return status;
}

static void unknown_records_are_passed_over_and_unknown_code_is_not_run(void **state) {
    (void)state;
    set_clang_present(false);
    kernel_code code;
    assert_refused(build_changed(raise_abi_version, &code), INGOT_ERROR_NO_COMPILER,
                   "the archive has no code of kernel scaled for CUDA", "no clang");
    assert_refused(build_changed(need_unknown_features, &code), INGOT_ERROR_NO_COMPILER, "no code");
    assert_ok(build_changed(add_unknown_field, &code));
    assert_non_null(strstr(text_string(&code.image), "{  1,   2,   3, 200,   0,"));
    text_free(&code.image);
}

/* Opens an archive of one layout, with a function constant of that type if `as_constant`. */
static ingot_status open_layout(ingot_layout layout, bool as_constant, ingot_layout_kind *kind) {
    text records = {0};
    text fields = {0};
    text file = {0};
    record_put_number(&fields, LAYOUT_KIND, layout.kind);
    record_put_number(&fields, LAYOUT_SIZE, layout.size);
    record_put_number(&fields, LAYOUT_ALIGNMENT, 4);
    record_put_number(&fields, LAYOUT_SCALAR, layout.scalar);
    record_put_number(&fields, LAYOUT_COUNT, layout.count);
    record_put_list(&records, TAG_LAYOUT, &fields);
    record_put_list(&records, as_constant ? TAG_CONSTANT : 1000, &fields);
    seal(slice_of(&records), &file);
    program *opened = NULL;
    ingot_status status = open_bytes(slice_of(&file), &opened);
    if (status == INGOT_OK) {
        *kind = opened->contents.layouts->kind;
    }
    program_close(opened);
    text_free(&records);
    text_free(&file);
    return status;
}

static void a_layout_must_hold_its_scalars(void **state) {
    (void)state;
    static const ingot_layout malformed[] = {
        {.kind = INGOT_LAYOUT_SCALAR, .scalar = INGOT_F32, .size = 0, .count = 0},
        {.kind = INGOT_LAYOUT_VECTOR, .scalar = INGOT_F32, .size = 4, .count = 2},
        {.kind = INGOT_LAYOUT_OPAQUE, .size = INT64_MAX}};
    ingot_layout_kind kind = INGOT_LAYOUT_STRUCT;
    for (int64_t i = 0; i < COUNT_OF(malformed); i++) {
        assert_refused(open_layout(malformed[i], false, &kind), INGOT_ERROR_FORMAT, "malformed");
    }
    ingot_layout layout = {.kind = INGOT_LAYOUT_SCALAR, .scalar = INGOT_F32, .size = 4, .count = 1};
    assert_ok(open_layout(layout, true, &kind));
    assert_int_equal(kind, INGOT_LAYOUT_SCALAR);
    layout.scalar = (ingot_type)100;
    assert_ok(open_layout(layout, false, &kind));
    assert_int_equal(kind, INGOT_LAYOUT_OPAQUE);
    assert_refused(open_layout(layout, true, &kind), INGOT_ERROR_FORMAT, "malformed");
}

static void a_later_format_is_told_from_damage(void **state) {
    (void)state;
    enum { CHECKSUM_AT = 8, VERSION_AT = 24 };
    text file = {0};
    program *opened = NULL;
    read_fixture(&file);
    file.data[VERSION_AT] = 2;
    digest sum = digest_of(file.data + VERSION_AT, file.length - VERSION_AT);
    memcpy(file.data + CHECKSUM_AT, &sum, sizeof sum);
    assert_refused(open_bytes(slice_of(&file), &opened), INGOT_ERROR_UNSUPPORTED, "version 2");
    text_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_release_s_archive_runs_without_clang),
        cmocka_unit_test(an_archive_s_constants_are_compiled_in_where_there_is_clang),
        cmocka_unit_test(a_new_archive_holds_the_chosen_kernels),
        cmocka_unit_test(kernels_that_are_compiled_together_stay_apart),
        cmocka_unit_test(a_failure_leaves_the_output_as_it_was),
        cmocka_unit_test(any_damage_is_reported),
        cmocka_unit_test(unknown_records_are_passed_over_and_unknown_code_is_not_run),
        cmocka_unit_test(a_layout_must_hold_its_scalars),
        cmocka_unit_test(a_later_format_is_told_from_damage),
    };
    return RUN_IN_SANDBOX(tests);
}
