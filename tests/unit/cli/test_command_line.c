/* Options, help and exit codes. */
#include "support/command.h"

#include <stdlib.h>
#include <string.h>

static void help_and_version_go_to_standard_output(void **state) {
    (void)state;
    assert_prints("ingot --version", "ingot " INGOT_VERSION "\n");
    static const char *const names[] = {"devices", "kernels", "compile", "run", "matmul", "solve"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_holds(run_line("ingot --help").output, names[i]);
        const char *help = run_line("ingot %s --help", names[i]).output;
        assert_ptr_equal(strstr(help, names[i]), help + strlen("usage: ingot "));
        run_line("test \"$(ingot help %s)\" = \"$(ingot %s -h)\"", names[i], names[i]);
    }
}

static void each_device_is_listed_or_explained(void **state) {
    (void)state;
    const char *list = run_line("ingot devices").output;
    assert_holds(list, "cpu ");
    assert_holds(list, "cuda");
    assert_null(strstr(run_line("ingot --device cpu devices").output, "cuda"));
    assert_exits("ingot devices --device=tpu", EXIT_FAILED, "no device \"tpu\"", "cpu");
}

static void a_malformed_line_gets_its_cause_and_the_usage(void **state) {
    (void)state;
    static const char *const lines[][2] = {
        {"ingot", "a command is needed"},
        {"ingot slove a", "no command \"slove\""},
        {"ingot solve a --typ f32", "no option --typ"},
        {"ingot solve -a.csv", "put -- before"},
        {"ingot solve a --type", "--type needs a value"},
        {"ingot solve a --type f16", "f32 or f64, not \"f16\""},
        {"ingot solve a -o x.csv -o y.csv", "-o is given twice"},
        {"ingot solve a --threads 4", "solve does not take --threads"},
        {"ingot solve a b c", "\"c\" is one argument too many"},
        {"ingot matmul a", "needs two matrices"},
        {"ingot --help=all", "takes no value"},
        {"ingot compile a.metal", "needs -o"},
        {"ingot compile -o a.metal b.metal", "a name for source"},
        {"ingot compile a.metal -o a.ingot --target cpu,gpu", "not \"cpu,gpu\""},
        {"ingot run a.metal k", "either --threads or --groups"},
        {"ingot run a.metal k --threads 1 --groups 1", "not both"},
        {"ingot run a.metal k --threads 1,2,3,4", "not \"1,2,3,4\""},
        {"ingot run a.metal k --threads -1", "not \"-1\""},
        {"ingot run a.metal k --groups 1 --group-size 8,", "not \"8,\""},
        {"ingot run a.metal k --threads 99999999999999999999", "whole numbers"},
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_exits(lines[i][0], EXIT_MISUSED, lines[i][1], "usage: ingot ");
    }
}

static void odd_names_and_pipes_are_plain_files(void **state) {
    (void)state;
    scratch_write("-it's \"2\".csv", "2\n");
    assert_prints("ingot matmul -- -it* ./-it*", "4\n");
    assert_prints("echo 3 | ingot matmul - ./-it* -o - | ingot matmul ./-it* -", "12\n");
}

static void lost_output_is_a_failure(void **state) {
    (void)state;
    scratch_write("two.csv", "2\n");
    assert_exits("ingot matmul two.csv two.csv > /dev/full", EXIT_FAILED, "standard output");
    assert_exits("ingot matmul two.csv two.csv -o /dev/full", EXIT_FAILED, "No space left");
    assert_exits("ingot matmul two.csv two.csv -o absent/c.csv", EXIT_FAILED, "absent/c.csv");
}

/* The limit on a file's size stands in for a full disk, and its signal for a kill. */
static void a_write_that_is_cut_short_leaves_the_old_file(void **state) {
    (void)state;
    scratch_write("out.csv", "old");
    run_line("seq 1000 > column.csv; echo 1 > one.csv");
    assert_exits("(trap '' XFSZ; ulimit -f 1; ingot matmul column.csv one.csv -o out.csv)",
                 EXIT_FAILED, "cannot write out.csv");
    assert_int_equal(scratch_count("out.csv*"), 1);
    outcome killed =
        try_line("(ulimit -c 0; ulimit -f 1; ingot matmul column.csv one.csv -o out.csv)");
    assert_int_not_equal(killed.exit_code, 0);
    assert_file_holds("out.csv", "old");
}

static void long_work_shows_progress_on_a_terminal_alone(void **state) {
    (void)state;
    scratch_write("two.csv", "2\n");
    assert_string_equal(run_line("(sleep 0.7; echo 3) | ingot matmul two.csv -").errors, "");
    if (try_line("script -qec true /dev/null").exit_code != 0) {
        print_message("skipped: there is no `script` to make a terminal\n");
        skip();
    }
    /* The input arrives only once progress has been shown. */
    const char *screen =
        run_line("TERM=xterm script -qefc '(timeout 20 sh -c \"until grep -q input.\\( screen; do "
                 "sleep 0.1; done\"; echo 3) | \"$program\" matmul two.csv -' screen")
            .output;
    assert_holds(screen, "reading standard input (");
    assert_holds(screen, "\r\033[K6\r\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_standard_output),
        cmocka_unit_test(each_device_is_listed_or_explained),
        cmocka_unit_test(a_malformed_line_gets_its_cause_and_the_usage),
        cmocka_unit_test(odd_names_and_pipes_are_plain_files),
        cmocka_unit_test(lost_output_is_a_failure),
        cmocka_unit_test(a_write_that_is_cut_short_leaves_the_old_file),
        cmocka_unit_test(long_work_shows_progress_on_a_terminal_alone),
    };
    setenv("INGOT_DEVICE", "cpu", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
