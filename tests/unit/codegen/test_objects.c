/* A CPU object for the plainest processor carries the routines that the processor lacks. */
#include "base/shared_object.h"
#include "compiler/codegen/codegen.h"
#include "compiler/kernel_abi.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { COUNT = 1 << 16, RESULTS = 10, SCRATCH_ALIGNMENT = 4096 };

static const char source[] = "#include <ingot/library.h>\n"
                             "#include <ingot/execution/entry.h>\n"
                             "extern \"C\" void __ingot_run_0(const __ingot::invocation &self) {\n"
                             "    uint i = self.thread_position_in_grid().x;\n"
                             "    float3 in = self.device_buffer<const packed_float3 *>(0)[i];\n"
                             "    float *out = self.device_buffer<float *>(1) + 10 * i;\n"
                             "    out[0] = metal::floor(in.x);\n"
                             "    out[1] = metal::ceil(in.x);\n"
                             "    out[2] = metal::trunc(in.x);\n"
                             "    out[3] = metal::rint(in.x);\n"
                             "    out[4] = metal::round(in.x);\n"
                             "    out[5] = metal::fma(in.x, in.y, in.z);\n"
                             "    out[6] = as_type<ushort>(half(in.x));\n"
                             "    out[7] = as_type<half>(ushort(i));\n"
                             "    out[8] = __builtin_fmaxf16(half(in.x), half(in.y));\n"
                             "    out[9] = __builtin_fminf16(half(in.x), half(in.y));\n"
                             "}\n";

static ingot_status build(workspace *place, kernel_code *code) {
    codegen_request request = {.target = TARGET_CPU,
                               .baseline = true,
                               .parameter_count = 2,
                               .max_threads_per_group = INGOT_ABI_MAX_THREADS};
    text whole = {0};
    text module = {0};
    extractor kernels;
    assert_ok(workspace_write(place, "kernel.cpp", source, strlen(source)));
    assert_ok(codegen_translate(place, &request, "kernel.cpp", &whole));
    assert_ok(extractor_open(&kernels, &whole));
    assert_ok(codegen_take_kernel(&kernels, 0, &module));
    ingot_status status = codegen_build(place, &request, &module, code);
    extractor_close(&kernels);
    text_free(&whole);
    text_free(&module);
    return status;
}

static int open_workspace(void **state) {
    static workspace place;
    text clang = {0};
    assert_ok(clang_find(&clang));
    assert_ok(workspace_open(&place, clang.data));
    text_free(&clang);
    *state = &place;
    return 0;
}

static int close_workspace(void **state) {
    workspace_close(*state);
    return 0;
}

/* Halves and their midpoints come first. Each product nearly cancels, or lies near a tie. */
static void draw(float (*inputs)[3]) {
    random_state random = {1};
    for (int i = 0; i < COUNT; i++) {
        float x = ingot_f16_to_float((uint16_t)i);
        x = i % 3 ? x : (x + ingot_f16_to_float((uint16_t)(i + 1))) / 2;
        x = i % 5 ? x : ldexpf((float)random_uniform(&random, -1, 1), (i % 70) - 30);
        float y = (float)random_uniform(&random, -2, 2);
        inputs[i][0] = x;
        inputs[i][1] = y;
        inputs[i][2] = i % 2 ? -(x * y) : x * 0x1p-60F;
    }
    inputs[0][0] = 0x1.fffffep-2F;
    inputs[1][0] = 0x1.001p0F;
    inputs[1][1] = 0x1.001p0F;
    inputs[1][2] = 0x1p-80F;
}

static void check(const float *in, int i, const float *results) {
    float x = ingot_f16_to_float(ingot_f16_from_double(in[0]));
    float y = ingot_f16_to_float(ingot_f16_from_double(in[1]));
    const float expected[RESULTS] = {floorf(in[0]),
                                     ceilf(in[0]),
                                     truncf(in[0]),
                                     rintf(in[0]),
                                     roundf(in[0]),
                                     fmaf(in[0], in[1], in[2]),
                                     ingot_f16_from_double(in[0]),
                                     ingot_f16_to_float((uint16_t)i),
                                     fmaxf(x, y),
                                     fminf(x, y)};
    for (int r = 0; r < RESULTS; r++) {
        if (r == 6 && isnan(in[0])) {
            assert_true(isnan(ingot_f16_to_float((uint16_t)results[r])));
        } else if (isnan(expected[r])) {
            assert_true(isnan(results[r]));
        } else if (results[r] != expected[r] || !signbit(results[r]) != !signbit(expected[r])) {
            fail_msg("result %d of %a is %a, not %a", r, in[0], results[r], expected[r]);
        }
    }
}

static void a_baseline_object_rounds_and_converts_by_itself(void **state) {
    static float inputs[COUNT][3];
    static float results[COUNT][RESULTS];
    kernel_code code = {0};
    shared_object *object = NULL;
    ingot_abi_cpu_entry *entry = NULL;
    assert_ok(build(*state, &code));
    assert_ok(shared_object_load(code.image.data, code.image.length, &object));
    assert_ok(shared_object_function(object, INGOT_ABI_ENTRY, (void *)&entry));
    struct {
        ingot_abi_launch launch;
        uint64_t slots[2];
    } block = {{{COUNT, 1, 1}, {COUNT / 64, 1, 1}, {64, 1, 1}, {0}},
               {(uintptr_t)inputs, (uintptr_t)results}};
    void *scratch = aligned_alloc(SCRATCH_ALIGNMENT, (size_t)code.scratch_bytes);
    draw(inputs);
    entry(&block.launch, 0, COUNT / 64, scratch);
    free(scratch);
    shared_object_close(object);
    text_free(&code.image);
    for (int i = 0; i < COUNT; i++) {
        check(inputs[i], i, results[i]);
    }
}

static void write_broken_linker(const workspace *place, const char *name) {
    static const char script[] = "#!/bin/sh\nexit 1\n";
    text path = {0};
    text_format(&path, "%s/%s", place->folder.data, name);
    assert_ok(workspace_write(place, name, script, strlen(script)));
    assert_int_equal(chmod(text_string(&path), S_IRWXU), 0);
    text_free(&path);
}

static void without_a_working_linker_the_message_asks_for_one(void **state) {
    workspace *place = *state;
    kernel_code code = {0};
    write_broken_linker(place, "ld");
    write_broken_linker(place, "ld.lld");
    text programs = {0};
    text_add(&programs, getenv("PATH"));
    setenv("PATH", place->folder.data, 1);
    setenv("COMPILER_PATH", place->folder.data, 1);
    ingot_status status = build(place, &code);
    unsetenv("COMPILER_PATH");
    setenv("PATH", text_string(&programs), 1);
    text_free(&programs);
    assert_refused(status, INGOT_ERROR_COMPILE, "needs a linker");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_baseline_object_rounds_and_converts_by_itself),
        cmocka_unit_test(without_a_working_linker_the_message_asks_for_one)};
    return cmocka_run_group_tests(tests, open_workspace, close_workspace);
}
