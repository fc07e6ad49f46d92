/* What a checked run says, and the ways to ask for one: C, the command and the environment. */
#include "support/command.h"
#include "support/commas.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char source[] =
    "#include <metal_stdlib>\n"
    "using namespace metal;\n"
    "kernel void shift(device int *x, device const int *y, uint i [[thread_position_in_grid]]) {\n"
    "    x[i + 2] = y[i + 2] + 1; /* \"quoted\" */\n"
    "}\n"
    "kernel void swap(device int *x, uint t [[thread_index_in_threadgroup]]) {\n"
    "    threadgroup int tile[64];\n"
    "    tile[t] = 0;\n"
    "    threadgroup_barrier(mem_flags::mem_threadgroup);\n"
    "    tile[t] = t;\n"
    "    x[t] = tile[t ^ x[t]];\n"
    "}\n"
    "struct list { device int *next; };\n"
    "kernel void follow(constant list &head) { *head.next = 5; }\n"
    "kernel void spin(device atomic_int *x) {\n"
    "    while (atomic_load_explicit(x, memory_order_relaxed) == 0) {}\n"
    "}\n"
    "kernel void scale(device int *x, constant int &by, uint t [[thread_index_in_threadgroup]]) {\n"
    "    threadgroup_barrier(mem_flags::mem_none);\n"
    "    x[t] = simd_sum(by) / by;\n"
    "}\n"
    "kernel void count(device int *x) { x[0] += 1; }\n";

static ingot_device *device;
static ingot_queue *queue;
static ingot_library *library;

static int write_source(void **state) {
    (void)state;
    scratch_write("bugs.metal", source);
    return 0;
}

static void open_checked(const char *suppression) {
    ingot_check_options check = {.size = sizeof check,
                                 .suppressions = &suppression,
                                 .suppression_count = suppression != NULL};
    ingot_device_options options = {.size = sizeof options, .check = &check};
    assert_ok(ingot_device_open_with(NULL, &options, &device));
    assert_ok(ingot_queue_create(device, &queue));
    assert_ok(ingot_library_open(device, scratch_path("bugs.metal"), NULL, &library));
}

static int close_checked(void **state) {
    (void)state;
    ingot_library_close(library);
    ingot_queue_destroy(queue);
    ingot_device_close(device);
    return 0;
}

static int32_t *integers(int64_t count) {
    void *memory = NULL;
    assert_ok(ingot_alloc(device, count * (int64_t)sizeof(int32_t), INGOT_SHARED, &memory));
    return memory;
}

static ingot_status run(const char *name, int64_t threads, const ingot_argument *arguments,
                        int64_t count) {
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library, name, NULL, &kernel));
    ingot_status status = ingot_dispatch(
        queue, kernel, ingot_group_size(ingot_threads(threads, 1, 1), 64, 1, 1), arguments, count);
    return status == INGOT_OK ? ingot_wait(queue) : status;
}

static void an_overrun_of_a_range_is_reported_and_not_carried_out(void **state) {
    (void)state;
    open_checked(NULL);
    int32_t *x = integers(100);
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_refused(run("shift", 70,
                           INGOT_ARGS(ingot_buffer_range(x + 10, 280), ingot_buffer(integers(72)))),
                       INGOT_ERROR_CHECK, "bugs.metal:4", "out of bounds in kernel shift");
    }
    for (int i = 0; i < 100; i++) {
        assert_int_equal(x[i], i >= 12 && i < 80);
    }
    const ingot_finding *found = ingot_check_finding(device, 0);
    assert_non_null(found);
    assert_null(ingot_check_finding(device, 1));
    assert_string_equal(found->parameter, "x");
    assert_int_equal(found->offset, 280);
    assert_int_equal(found->count, 4);
    assert_string_equal(found->steps[0]->action, "write");
    assert_int_equal(found->steps[0]->thread[0], 4);
    assert_int_equal(found->steps[0]->group[0], 1);
    assert_refused(run("shift", 1, INGOT_ARGS(ingot_buffer_range(x + 10, 361), ingot_buffer(x))),
                   INGOT_ERROR_ARGUMENT, "361", "360");
}

static void a_buffer_may_begin_where_another_ends(void **state) {
    (void)state;
    open_checked(NULL);
    static int32_t halves[2][4] = {{0, 0, 3, 5}};
    assert_ok(ingot_wrap(device, halves[0], sizeof halves[0], INGOT_READ_WRITE));
    assert_ok(ingot_wrap(device, halves[1], sizeof halves[1], INGOT_READ_WRITE));
    assert_ok(run("shift", 2, INGOT_ARGS(ingot_buffer(halves[1]), ingot_buffer(halves[0]))));
    assert_ok(run("shift", 2, INGOT_ARGS(ingot_buffer(halves[0]), ingot_buffer(halves[1]))));
    assert_int_equal(halves[0][3], 7);
    assert_refused(run("shift", 3, INGOT_ARGS(ingot_buffer(halves[0]), ingot_buffer(integers(5)))),
                   INGOT_ERROR_CHECK, "offset 16 of x");
}

static void a_refused_read_gives_zero(void **state) {
    (void)state;
    open_checked("shift:out of*");
    int32_t *x = integers(4);
    int32_t *y = integers(4);
    y[2] = y[3] = 7;
    assert_ok(run("shift", 2, INGOT_ARGS(ingot_buffer(x), ingot_buffer_range(y, 12))));
    assert_int_equal(x[2], 8);
    assert_int_equal(x[3], 1);
    assert_null(ingot_check_finding(device, 0));
}

static void an_address_must_be_declared(void **state) {
    (void)state;
    open_checked(NULL);
    int32_t *x = integers(1);
    uint64_t address = 0;
    assert_ok(ingot_device_address(device, x, &address));
    assert_refused(run("follow", 1, INGOT_ARGS(INGOT_BYTES(address))), INGOT_ERROR_CHECK,
                   "ingot_uses");
    assert_int_equal(*x, 0);
    assert_ok(run("follow", 1, INGOT_ARGS(INGOT_BYTES(address), ingot_uses(x))));
    assert_int_equal(*x, 5);
}

static void constants_are_read_after_a_barrier_and_null_is_named(void **state) {
    (void)state;
    open_checked(NULL);
    int32_t *x = integers(64);
    assert_ok(run("scale", 64, INGOT_ARGS(ingot_buffer(x), INGOT_VALUE(3))));
    assert_int_equal(x[63], 32);
    assert_refused(run("scale", 64, INGOT_ARGS(ingot_at(1, INGOT_VALUE(3)))), INGOT_ERROR_CHECK,
                   "null pointer", "not bound is x");
}

static void memory_follows_the_bytes_touched(void **state) {
    (void)state;
    open_checked(NULL);
    int32_t *x = integers(INT64_C(1) << 28);
    struct rusage before;
    struct rusage after;
    assert_int_equal(getrusage(RUSAGE_SELF, &before), 0);
    assert_ok(run("shift", 1 << 16, INGOT_ARGS(ingot_buffer(x + (1 << 27)), ingot_buffer(x))));
    assert_int_equal(getrusage(RUSAGE_SELF, &after), 0);
    assert_true(after.ru_maxrss - before.ru_maxrss < 64 << 10);
}

static void the_time_limit_has_a_decimal_point_in_any_locale(void **state) {
    (void)state;
    use_decimal_commas();
    setenv("INGOT_CHECK_TIME_LIMIT", "0.05", 1);
    open_checked(NULL);
    unsetenv("INGOT_CHECK_TIME_LIMIT");
    setlocale(LC_ALL, "C");
    assert_refused(run("spin", 1, INGOT_ARGS(ingot_buffer(integers(1)))), INGOT_ERROR_CHECK,
                   "0.05 seconds");
    close_checked(NULL);
}

#define SWAP "ingot run bugs.metal swap --threads 64 --group-size 64 --check "

static void write_partners(int partner) {
    run_line("yes %d | head -n 64 >partners.csv", partner);
}

static void the_command_shows_both_sides_of_a_race(void **state) {
    (void)state;
    write_partners(32);
    scratch_write("out.csv", "old");
    assert_exits(SWAP "x=partners.csv --save x=out.csv --report found.json", EXIT_FAILED,
                 "error: data race in kernel swap", "byte 128 of tile", "(64 times)",
                 "bugs.metal:11: read by thread 0 of group 0\n      x[t] = tile[t ^ x[t]];\n",
                 "bugs.metal:10: write by thread 32 of group 0\n      tile[t] = t;\n");
    assert_file_holds("out.csv", "old");
    try_line(SWAP "x=partners.csv --report again.json");
    run_line("cmp found.json again.json");
    assert_holds(run_line("cat found.json").output,
                 "{\"kind\": \"data race\", \"severity\": \"error\"");
    assert_string_equal(run_line(SWAP "x=partners.csv --suppress 's*:data race'").errors, "");
    assert_exits(SWAP "x=partners.csv --suppress swap:lockstep", EXIT_FAILED, "data race");
}

static void lanes_that_lose_updates_are_an_error(void **state) {
    (void)state;
    assert_exits("ingot run bugs.metal count --threads 32 x=0 --check", EXIT_FAILED,
                 "error: data race");
}

static void a_warning_is_no_failure(void **state) {
    (void)state;
    write_partners(1);
    assert_holds(run_line(SWAP "x=partners.csv").errors, "warning: lockstep in kernel swap");
    write_partners(0);
    assert_string_equal(run_line(SWAP "x=partners.csv --report none.json").errors, "");
    assert_file_holds("none.json", "{\"findings\": []}\n");
}

#define SHIFT "ingot run bugs.metal shift --threads 3 x=zeros:4 y=zeros:5"

static void the_environment_checks_an_unchanged_program(void **state) {
    (void)state;
    assert_exits("INGOT_CHECK=1 " SHIFT " --device cuda", EXIT_FAILED, "error: out of bounds",
                 "4 bytes at offset 16 of x, which has 16");
    assert_exits("INGOT_CHECK=shift.json " SHIFT, EXIT_FAILED, "bugs.metal:4");
    assert_holds(run_line("cat shift.json").output, "/* \\u0022quoted\\u0022 */");
    run_line("INGOT_CHECK=off " SHIFT " && test ! -e off");
    run_line("INGOT_CHECK=1 INGOT_CHECK_SUPPRESS=other,shift " SHIFT);
    assert_exits(
        "INGOT_CHECK=1 INGOT_CHECK_TIME_LIMIT=0.05 ingot run bugs.metal spin --threads 1 x=0",
        EXIT_FAILED, "timeout in kernel spin", "bugs.metal:16");
    const char *errors = try_line("INGOT_CHECK=1 " SHIFT " --check").errors;
    assert_non_null(strstr(errors, "error: out of"));
    assert_null(strstr(strstr(errors, "error: out of") + 1, "error: out of"));
}

static void an_archive_is_checked_from_its_sources(void **state) {
    (void)state;
    run_line("mkdir -p away && cp bugs.metal away/gone.metal && "
             "ingot compile away/gone.metal --target cpu -o bugs.ingot && rm away/gone.metal");
    assert_exits("ingot run bugs.ingot shift --threads 3 x=zeros:4 y=zeros:5 --check", EXIT_FAILED,
                 "gone.metal:4", "x[i + 2] = y[i + 2] + 1;");
}

static void bad_settings_are_named(void **state) {
    (void)state;
    assert_exits(SHIFT " --check --suppress shift:typo", EXIT_FAILED, "shift:typo", "lockstep");
    assert_exits(SHIFT " --check --time-limit soon", EXIT_MISUSED, "\"soon\"");
    assert_exits(SHIFT " --report found.json", EXIT_MISUSED, "--report needs --check");
    assert_exits(SHIFT " --check --device cuda", EXIT_FAILED, "need the cpu device");
    assert_exits("INGOT_CHECK=absent/found.txt " SHIFT, EXIT_FAILED, "INGOT_CHECK", "absent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(an_overrun_of_a_range_is_reported_and_not_carried_out,
                                  close_checked),
        cmocka_unit_test_teardown(a_buffer_may_begin_where_another_ends, close_checked),
        cmocka_unit_test_teardown(a_refused_read_gives_zero, close_checked),
        cmocka_unit_test_teardown(an_address_must_be_declared, close_checked),
        cmocka_unit_test_teardown(constants_are_read_after_a_barrier_and_null_is_named,
                                  close_checked),
        cmocka_unit_test_teardown(memory_follows_the_bytes_touched, close_checked),
        cmocka_unit_test(the_time_limit_has_a_decimal_point_in_any_locale),
        cmocka_unit_test(the_command_shows_both_sides_of_a_race),
        cmocka_unit_test(lanes_that_lose_updates_are_an_error),
        cmocka_unit_test(a_warning_is_no_failure),
        cmocka_unit_test(the_environment_checks_an_unchanged_program),
        cmocka_unit_test(an_archive_is_checked_from_its_sources),
        cmocka_unit_test(bad_settings_are_named),
    };
    return cmocka_run_group_tests(tests, write_source, NULL);
}
