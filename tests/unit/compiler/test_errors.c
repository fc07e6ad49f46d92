#include "sandbox.h"

#include "compiler/syntax/unit.h"

#include <stdlib.h>
#include <sys/stat.h>

#define assert_not_compiled(source, ...) \
    assert_refused(open_text(source, &(ingot_library *){NULL}), INGOT_ERROR_COMPILE, __VA_ARGS__)

/* Without clang, for text that needs no preprocessing. */
static ingot_status parse(const char *source) {
    origin from = {.name = "text.metal", .contents = source};
    unit parsed;
    ingot_status status = unit_parse(&parsed, &from, source);
    status = status == INGOT_OK ? check_kernel_names(&parsed, 1) : status;
    unit_free(&parsed);
    return status;
}

static void an_error_has_the_user_s_line_and_a_caret(void **state) {
    (void)state;
    assert_not_compiled("#define ONE 1.0\r\n"
                        "kernel void k(device float *x) {\r\n"
                        "\tthreadgroup float t[2]; /* é */ x[0] =  ONE + nowhere;\r\n"
                        "\tx[1] = 2.0\r\n"
                        "}\r\n",
                        "text.metal:3:49: error: use of undeclared identifier 'nowhere'\n"
                        "\tthreadgroup float t[2]; /* é */ x[0] =  ONE + nowhere;\n"
                        "\t                                              ^\n",
                        "text.metal:4:12: error: expected ';'");
}

static void an_error_in_a_header_names_the_header(void **state) {
    (void)state;
    ingot_library *library = NULL;
    write_file("sub/part.h", "\nvoid unused() { int x = nothing; }\n");
    write_file("sub/main.metal", "#include \"part.h\"\n");
    assert_refused(ingot_library_open(test_device, "sub/main.metal", NULL, &library),
                   INGOT_ERROR_COMPILE, "sub/part.h:2:25: error:", "int x = nothing;");
    assert_not_compiled("\n#include \"absent.h\"\n", "text.metal:2:10: error: 'absent.h' file not");
}

static void an_error_inside_the_library_points_at_the_call(void **state) {
    (void)state;
    ingot_library *library = NULL;
    assert_ok(open_text("template <class T> kernel void k(device T *x) {\n"
                        "  x[0] = as_type<float>(x[1]);\n}\n"
                        "template [[host_name(\"k\")]] kernel void k(device short *);\n"
                        "int elsewhere();\n"
                        "kernel void lonely(device int *x) { x[0] = elsewhere(); }\n",
                        &library));
    ingot_kernel *kernel = NULL;
    assert_refused(ingot_kernel_get(library, "k", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:2:10: error:", "same size");
    assert_refused(ingot_kernel_get(library, "lonely", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:6:13: error:", "'elsewhere' is used but never defined");
    ingot_library_close(library);
}

static void a_large_source_s_bodies_are_checked_with_their_kernels(void **state) {
    (void)state;
    text source = {0};
    text_add(&source,
             "constexpr int place() { return 3; }\n"
             "kernel void broken(device int *x [[buffer(place())]]) { x[0] = nowhere; }\n");
    for (int i = 0; i < 10000; i++) {
        text_format(&source, "int helper%d(int x) { return x + %d; }\n", i, i);
    }
    ingot_library *library = NULL;
    const ingot_kernel_info *info = NULL;
    ingot_kernel *kernel = NULL;
    assert_ok(open_text(text_string(&source), &library));
    assert_ok(ingot_library_describe(library, "broken", &info));
    assert_int_equal(info->parameters[0]->index, 3);
    assert_refused(ingot_kernel_get(library, "broken", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:2:64: error:", "nowhere");
    ingot_library_close(library);
    text_free(&source);
}

static void what_is_left_out_is_named(void **state) {
    (void)state;
    assert_not_compiled("#include <metal_tensor>\nmetal::tensor<float> *t;",
                        "text.metal:2:", "Metal 4 tensors");
    assert_not_compiled(
        "#include <metal_raytracing>\nkernel void k() { metal::raytracing::ray r; }",
        "text.metal:2:38:", "ray tracing");
}

static void what_is_left_out_is_named_first_inside_an_initialiser(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"matmul2d_descriptor(8, 8, dynamic_length_v<int>, matmul2d_descriptor::mode::multiply)",
         "Metal 4 tensors"},
        {"tensor<device half, dextents<int, 1>, tensor_inline>(p, dextents<int, 1>(4))",
         "Metal 4 tensors"},
        {"raytracing::ray(float3(0), float3(1))", "ray tracing"},
        {"gradient2d(float2(0), float2(1))", "sampling with gradients"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        text source = {0};
        text_format(&source,
                    "#include <metal_tensor>\nusing namespace metal;\n"
                    "kernel void k(device half *p) { auto made = %s; }",
                    cases[i][0]);
        assert_not_compiled(text_string(&source), "text.metal:3:", cases[i][1]);
        assert_true(strstr(ingot_error_message(), cases[i][1]) <
                    strchr(ingot_error_message(), '\n'));
        text_free(&source);
    }
}

static void overloads_that_cannot_be_told_apart_cannot_be_called(void **state) {
    (void)state;
    assert_not_compiled("constexpr int f(device int *p) { return 1; }\n"
                        "constexpr int f(thread int *p) { return 2; }\n"
                        "kernel void k(device int *p) { p[0] = f(p); }",
                        "text.metal:3:39: error:", "lines 1 and 2 differ only by address space");
}

static void some_mistakes_refuse_only_their_kernel(void **state) {
    (void)state;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    assert_ok(open_text("int f(const device int *p) { return 1; }\n"
                        "int f(constant int *p) { return 2; }\n"
                        "kernel void stored(device int *device *p) { **p = f(*p); }\n"
                        "kernel void drawn(device float *x) { x[0] = metal::fwidth(x[1]); }\n"
                        "constant int n [[function_constant(0)]];\n"
                        "kernel void placed(device int *p [[buffer(n)]]) {}",
                        &library));
    assert_refused(ingot_kernel_get(library, "stored", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:3:", "line 2", "cannot tell which one a call means");
    assert_refused(ingot_kernel_get(library, "drawn", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:4:", "only a fragment function may call 'metal::fwidth'");
    assert_refused(ingot_kernel_get(library, "placed", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "text.metal:6:36:", "a function constant as an index");
    ingot_library_close(library);
}

static void bad_parameters_are_refused(void **state) {
    (void)state;
    assert_not_compiled("kernel void k(uint id) {}", "text.metal:1:20:", "thread_position_in_grid");
    assert_not_compiled(
        "kernel void k(device int *a [[buffer(1)]], device int *b [[buffer(1)]]) {}",
        "text.metal:1:56:", "'a' already has buffer index 1");
    assert_not_compiled("kernel void k(device int *a [[texture(0)]]) {}", "[[buffer(index)]]");
    assert_not_compiled("kernel int k() { return 1; }", "text.metal:1:12:", "returns void");
}

static void the_parser_refuses_what_clang_would_not_see(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"void f() { double x; }", "1:12: error: the Metal Shading Language has no 'double'"},
        {"void f() {\n if (true) {\n}", "1:10: error: expected '}'"},
        {"void f() { ) }", "1:12: error: unexpected ')'"},
        {"threadgroup int x;", "inside a kernel"},
        {"constant texture2d<float> t [[texture(0)]];", "1:31: error: Ingot does not support bind"},
        {"kernel void k(uint i [[thread_position]]) {}", "unknown attribute 'thread_position'"},
        {"kernel void k() {}\nkernel void k(device int *) {}", "'k', at text.metal:1"},
        {"template [[host_name(\"a\")]] kernel void k<int>();", "no function template named 'k'"},
        {"[[host_name(\"\")]] kernel void k() {}", "host_name needs a string"},
        {"template <class T> struct A<device T *> { int a; };\n"
         "template <class T> struct A<thread T *> { int b; };",
         "2:27: error: the definitions at lines 1 and 2 differ only by address space"},
        {"constant int a [[function_constant(0)]] = 1;", "an index and no value"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(parse(cases[i][0]), INGOT_ERROR_COMPILE, cases[i][1]);
    }
}

static void the_parser_survives_unfinished_source(void **state) {
    (void)state;
    static const char *const words[] = {"kernel",
                                        "void",
                                        "template",
                                        "<",
                                        ">",
                                        ">>",
                                        "()",
                                        "{}",
                                        "[[kernel]]",
                                        "operator",
                                        "struct",
                                        "a",
                                        "b",
                                        "::",
                                        ";",
                                        ",",
                                        "*",
                                        "=",
                                        "threadgroup",
                                        "constant",
                                        "\"",
                                        "1.",
                                        "typedef",
                                        ":",
                                        "~",
                                        "(a)",
                                        "{threadgroup a;}",
                                        "{threadgroup}",
                                        "(device a *b [[buffer]])",
                                        "[[host_name(\"a\")]]",
                                        "[[function_constant(0)]]",
                                        "enum",
                                        "namespace",
                                        "extern",
                                        "\n#pragma",
                                        "is_function_constant_defined",
                                        "decltype"};
    random_state random = {1};
    for (int round = 0; round < 20000; round++) {
        text source = {0};
        for (int64_t left = random_between(&random, 1, 12); left > 0; left--) {
            text_format(&source, "%s ", words[random_between(&random, 0, COUNT_OF(words) - 1)]);
        }
        ingot_status status = parse(text_string(&source));
        assert_true(status == INGOT_OK || status == INGOT_ERROR_COMPILE);
        text_free(&source);
    }
}

static ingot_status open_with_define(const char *define) {
    ingot_library *library = NULL;
    ingot_library_options options = {.size = sizeof options, .defines = &define, .define_count = 1};
    return ingot_library_open_memory(test_device, NULL, "", 0, &options, &library);
}

static void bad_options_and_bytes_are_refused_before_clang_runs(void **state) {
    (void)state;
    clang_runs();
    assert_refused(open_with_define("-fplugin=x"), INGOT_ERROR_ARGUMENT, "\"-fplugin=x\"");
    assert_refused(open_with_define("@file"), INGOT_ERROR_ARGUMENT, "NAME=VALUE");
    assert_refused(open_with_define(""), INGOT_ERROR_ARGUMENT, "NAME=VALUE");
    assert_refused(open_with_define("A=1\n#include <x>"), INGOT_ERROR_ARGUMENT, "line break");
    assert_refused(open_with_define("A=1 /* */ /*"), INGOT_ERROR_ARGUMENT, "A opens a comment");
    assert_refused(open_with_define(NULL), INGOT_ERROR_ARGUMENT, "NULL");
    ingot_library *library = NULL;
    assert_refused(ingot_library_open_memory(test_device, "wide", "\xFF\xFEk\0", 4, NULL, &library),
                   INGOT_ERROR_FORMAT, "wide is in UTF-16");
    assert_refused(ingot_library_open_memory(test_device, "junk", "a\0b", 3, NULL, &library),
                   INGOT_ERROR_FORMAT, "junk is neither");
    assert_int_equal(clang_runs(), 0);
}

static void a_missing_or_old_clang_is_named(void **state) {
    (void)state;
    ingot_library *library = NULL;
    set_clang_present(false);
    assert_refused(open_text("", &library), INGOT_ERROR_NO_COMPILER, "tools/absent", "clang 19");
    write_file("old", "#!/bin/sh\necho clang version 14.0.6\n");
    chmod("old", 0700);
    setenv("INGOT_CLANG", "./old", 1);
    assert_refused(open_text("", &library), INGOT_ERROR_NO_COMPILER, "is clang 14");
    set_clang_present(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_has_the_user_s_line_and_a_caret),
        cmocka_unit_test(an_error_in_a_header_names_the_header),
        cmocka_unit_test(an_error_inside_the_library_points_at_the_call),
        cmocka_unit_test(a_large_source_s_bodies_are_checked_with_their_kernels),
        cmocka_unit_test(what_is_left_out_is_named),
        cmocka_unit_test(what_is_left_out_is_named_first_inside_an_initialiser),
        cmocka_unit_test(overloads_that_cannot_be_told_apart_cannot_be_called),
        cmocka_unit_test(bad_parameters_are_refused),
        cmocka_unit_test(some_mistakes_refuse_only_their_kernel),
        cmocka_unit_test(the_parser_refuses_what_clang_would_not_see),
        cmocka_unit_test(the_parser_survives_unfinished_source),
        cmocka_unit_test(bad_options_and_bytes_are_refused_before_clang_runs),
        cmocka_unit_test(a_missing_or_old_clang_is_named),
    };
    return RUN_IN_SANDBOX(tests);
}
