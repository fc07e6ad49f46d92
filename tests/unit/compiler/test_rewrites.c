#include "sandbox.h"

#include "compiler/compiler.h"

#include <string.h>

static void metal_s_syntax_keeps_its_meaning(void **state) {
    (void)state;
    ingot_library *library = open_file(fixture_path("rewrites.metal"), NULL);
    assert_ints(run_thread(library, "rewrites", NULL), 0, 14);
    ingot_library_close(library);
}

static void a_constant_needs_a_value_only_if_it_is_read(void **state) {
    (void)state;
    ingot_library *library = open_file(fixture_path("rewrites.metal"), NULL);
    ingot_argument scale = ingot_named("scale", INGOT_VALUE(-21));
    ingot_argument with_offset = ingot_at(1, INGOT_VALUE(true));
    int16_t offsets[] = {1, 2, -3};
    assert_ints(
        run_thread(library, "constants", INGOT_CONSTANTS(scale, ingot_at(1, INGOT_VALUE(false)))),
        -42, -1, -1);
    assert_ints(run_thread(library, "constants",
                           INGOT_CONSTANTS(scale, with_offset, ingot_at(2, INGOT_BYTES(offsets)),
                                           ingot_named("extra", INGOT_VALUE(2.5F)))),
                -42, -3, 10);
    ingot_kernel *kernel = NULL;
    assert_refused(
        ingot_kernel_get(library, "constants", INGOT_CONSTANTS(scale, with_offset), &kernel),
        INGOT_ERROR_ARGUMENT, "function constant offsets (short3, index 2)");
    ingot_library_close(library);
}

static void odd_paths_values_and_line_endings_are_only_data(void **state) {
    (void)state;
    static const char source[] = "-o \"a\\b\" $(x): error: é/@-k.metal";
    write_file("-o \"a\\b\" $(x): error: é/near.h", "\xEF\xBB\xBF#define NEAR near_\r\n");
    write_file("@-I dir/far.h", "#define JOIN(a, b) a##b\r\n#define NAME(a, b) \\\r\n JOIN(a, b)");
    write_file(source, "\xEF\xBB\xBF#include \"near.h\"\r\n#include <far.h>\r\n"
                       "static_assert(sizeof(TEXT) == 9 && FLAG == 1 && TWICE(2) == 4);\r\n"
                       "// caf\xE9 \u4E16\u754C\r\n"
                       "kernel\u00A0void NAME(NEAR, far)(\u3000device\u2009int *) {}");
    const char *directories[] = {"@-I dir"};
    const char *defines[] = {"TEXT=\"-o @x $y\"", "FLAG", "TWICE(x)=2 * x"};
    ingot_library_options options = {sizeof options, directories, 1, defines, 3, false};
    assert_string_equal(first_kernel_of(source, &options), "near_far");
    clang_runs();
    first_kernel_of(source, &options);
    assert_int_equal(clang_runs(), 0);
}

static void sources_call_each_other_and_keep_their_own_names(void **state) {
    (void)state;
    write_file("shared.h",
               "#pragma once\nstruct Pair { int a, b; int sum() const thread; };\n"
               "enum Sign { plus = 1 };\nconstant int factor [[function_constant(0)]];\n"
               "inline int scaled(int x) { return factor * x; }\n"
               "int combine(Pair pair, int more = 0);\nextern constant int base;\n");
    write_file("caller.metal", "#include \"shared.h\"\nstatic int own() { return 1; }\n"
                               "kernel void caller(device int *out) {\n"
                               "  out[0] = combine({2, 3}); out[1] = own() * plus;\n"
                               "  out[2] = base + scaled(1); }\n");
    write_file("callee.metal",
               "#include \"shared.h\"\nstatic int own() { return 1000; }\n"
               "constant int base = 40;\n"
               "int combine(Pair p, int more) { return scaled(p.sum()) + own(); }\n");
    write_file("members.metal", "#include \"shared.h\"\n"
                                "int Pair::sum() const thread { return plus * (a + b); }\n");
    const char *sources[] = {"callee.metal", "caller.metal", "members.metal"};
    ingot_compile_options options = {.size = sizeof options, .targets = INGOT_TARGET_CPU};
    assert_ok(ingot_compile(sources, 3, &options, "linked.ingot"));
    set_clang_present(false);
    ingot_library *library = open_file("linked.ingot", NULL);
    assert_ints(run_thread(library, "caller", INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(2)))), 1010,
                1, 42);
    ingot_library_close(library);
    set_clang_present(true);
}

static void long_integer_functions_are_not_copied_into_every_caller(void **state) {
    (void)state;
    static const char source[] =
        "struct Wide { uint limbs[8]; };\n"
        "Wide wide_product(Wide a, Wide b) {\n"
        "  Wide c = {};\n"
        "  for (int i = 0; i < 8; i++) { uint carry = 0;\n"
        "    for (int j = 0; i + j < 8; j++) {\n"
        "      for (int bit = 0; bit < 16; bit++) carry += (a.limbs[i] & 1 << bit) * b.limbs[j];\n"
        "      carry += c.limbs[i + j]; c.limbs[i + j] = carry & 0xffff; carry >>= 16; } }\n"
        "  return c; }\n"
        "Wide cube(Wide a) { return wide_product(wide_product(a, a), a); }\n"
        "kernel void power(device int *out) {\n"
        "  Wide x = cube(cube(cube({{uint(out[0]) + 3}})));\n"
        "  for (int i = 0; i < 3; i++) out[i] = x.limbs[i]; }\n";
    ingot_library *library = NULL;
    assert_ok(open_text(source, &library));
    assert_ints(run_thread(library, "power", NULL), 0x7FBB, 0x7907, 0x6EF); /* 3 to the 27th */
    ingot_library_close(library);

    program *opened = NULL;
    kernel_code code = {0};
    assert_ok(program_open("wide.metal", false, source, sizeof source - 1,
                           &(ingot_library_options){.size = sizeof(ingot_library_options)},
                           &opened));
    assert_ok(program_build(opened, 0, TARGET_PTX, NULL, &code));
    assert_non_null(strstr(text_string(&code.image), "call.uni"));
    text_free(&code.image);
    program_close(opened);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metal_s_syntax_keeps_its_meaning),
        cmocka_unit_test(a_constant_needs_a_value_only_if_it_is_read),
        cmocka_unit_test(odd_paths_values_and_line_endings_are_only_data),
        cmocka_unit_test(sources_call_each_other_and_keep_their_own_names),
        cmocka_unit_test(long_integer_functions_are_not_copied_into_every_caller),
    };
    return RUN_IN_SANDBOX(tests);
}
