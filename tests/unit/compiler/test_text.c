/* Paths, defines and names that look like options, response files or code stay text. */
#include "sandbox.h"

#include "base/file.h"
#include "base/folder.h"
#include "compiler/flatten.h"

#include <stdlib.h>
#include <string.h>

#define ODD "-o \"a\" \\ @b $(c) %s */\t\r\n#error é\xFF"
#define ODD_IN_MSL "-o \\\"a\\\" \\\\ @b $(c) %s */\\t\\r\\n#error é\\377"
#define ODD_IN_JSON "-o \\u0022a\\u0022 \\u005c @b $(c) %s */\\u0009\\u000d\\u000a#error é\\u00ff"

static void assert_holds(const char *whole, const char *part) {
    if (!strstr(whole, part)) {
        fail_msg("%s is missing from:\n%s", part, whole);
    }
}

static void a_path_is_never_an_option(void **state) {
    (void)state;
    const char *directories[] = {"-DNAME=option", "@arguments", "=", ODD};
    ingot_library_options options = {.size = sizeof options,
                                     .include_directories = directories,
                                     .include_directory_count = COUNT_OF(directories)};
    write_file("arguments", "nowhere -DNAME=response");
    write_file("-DNAME=option/first.h", "#include <second.h>");
    write_file("@arguments/second.h", "#include <third.h>");
    write_file("=/third.h", "#include <fourth.h>");
    write_file(ODD "/fourth.h", "#ifndef NAME\n#define NAME plain\n#endif");
    write_file("@source", "#include <first.h>\nkernel void NAME() {}");
    write_file("source", "-DNAME=response");
    assert_string_equal(first_kernel_of("@source", &options), "plain");

    write_file(ODD "/fourth.h", "#define NAME changed");
    assert_string_equal(first_kernel_of("@source", &options), "changed");
}

static void a_define_s_value_is_only_its_macro_s(void **state) {
    (void)state;
    const char *defines[] = {
        "OPTION=1 -DLEAKED",   "RESPONSE=@leak", "CODE=; kernel void leaked() {}",
        "QUOTED=\"/*\" // /*", "BACKSLASH=\\",   "NAME=plain"};
    ingot_library_options options = {
        .size = sizeof options, .defines = defines, .define_count = COUNT_OF(defines)};
    write_file("leak", "1 -DLEAKED");
    write_file("defines.metal", "#ifdef LEAKED\nkernel void leaked() {}\n#endif\n"
                                "kernel void NAME() {}");
    assert_string_equal(first_kernel_of("defines.metal", &options), "plain");
}

static void a_continued_comment_includes_nothing(void **state) {
    (void)state;
    static const char *const sources[] = {"// \\\n#include \"hidden.h\"\n",
                                          "// \\\r\n#include \"hidden.h\"\r\n"};
    write_file("hidden.h", "kernel void leaked() {}");
    for (int i = 0; i < COUNT_OF(sources); i++) {
        origin from = {.name = "main.metal", .folder = ".", .contents = sources[i]};
        text flat = {0};
        assert_ok(flatten(&from, &(ingot_library_options){0}, &flat));
        assert_string_equal(text_string(&flat), sources[i]);
        text_free(&flat);
    }
}

/* Checked code holds the file's name and its lines. The workspace and the cache have odd paths too.
 */
static void names_are_escaped_in_reports_and_traces(void **state) {
    (void)state;
    write_file(ODD "/part.h", "void spoil(device int *out) { out[1] = '\\\\' + '\"'; }");
    write_file(ODD "/main.metal", "#include \"part.h\"\n[[host_name(\"" ODD_IN_MSL "\")]]\n"
                                  "kernel void k(device int *out) { spoil(out); }");
    setenv("TMPDIR", ODD, 1);
    setenv("INGOT_CACHE_DIR", ODD "/cache", 1);
    setenv("INGOT_TRACE", "trace.json", 1);
    ingot_check_options check = {.size = sizeof check};
    ingot_device_options options = {.size = sizeof options, .check = &check};
    ingot_device *device = NULL;
    ingot_queue *queue = NULL;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    void *out = NULL;
    assert_ok(ingot_device_open_with("cpu", &options, &device));
    assert_ok(ingot_queue_create(device, &queue));
    assert_ok(ingot_library_open(device, ODD "/main.metal", NULL, &library));
    assert_ok(ingot_kernel_get(library, ODD, NULL, &kernel));
    assert_ok(ingot_alloc(device, sizeof(int32_t), INGOT_SHARED, &out));
    assert_ok(ingot_dispatch(queue, kernel, ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(out))));
    assert_refused(ingot_wait(queue), INGOT_ERROR_CHECK, ODD "/part.h:1:", "kernel " ODD);

    char *report = NULL;
    assert_ok(ingot_check_report(device, INGOT_REPORT_JSON, &report));
    assert_holds(report, "\"kernel\": \"" ODD_IN_JSON "\", ");
    assert_holds(report, "\"file\": \"" ODD_IN_JSON "/part.h\", ");
    assert_holds(report, "'\\u005c\\u005c' + '\\u0022'; }\", ");
    text trace = {0};
    assert_ok(file_read("trace.json", SIZE_MAX / 2, &trace));
    assert_holds(text_string(&trace), "\"name\":\"" ODD_IN_JSON "\",");
    text_free(&trace);
    free(report);
    ingot_library_close(library);
    ingot_queue_destroy(queue);
    ingot_device_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_never_an_option),
        cmocka_unit_test(a_define_s_value_is_only_its_macro_s),
        cmocka_unit_test(a_continued_comment_includes_nothing),
        cmocka_unit_test(names_are_escaped_in_reports_and_traces),
    };
    return RUN_IN_SANDBOX(tests);
}
