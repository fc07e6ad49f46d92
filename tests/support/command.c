#include "support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { LINE_CAPACITY = 8192 };

static outcome latest;
static char latest_line[LINE_CAPACITY];

/* The line runs in another folder than the test. */
static void export_path(const char *name, const char *variable, const char *fallback) {
    const char *given = getenv(variable);
    char *absolute = realpath(given ? given : fallback, NULL);
    setenv(name, absolute ? absolute : fallback, 1);
    free(absolute);
}

static outcome run_formatted(const char *format, va_list values) {
    assert_in_range(vsnprintf(latest_line, LINE_CAPACITY, format, values), 1, LINE_CAPACITY - 1);
    export_path("program", "INGOT_COMMAND", "build/ingot");
    export_path("shared", "INGOT_TEST_DATA", "../shared");
    setenv("scratch", scratch_path(""), 1);
    setenv("line", latest_line, 1);
    int status = system("ingot() { \"$program\" \"$@\"; }; cd \"$scratch\" && "
                        "eval \"$line\" < /dev/null > .output 2> .errors");
    free(latest.output);
    free(latest.errors);
    latest = (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, scratch_read(".output", NULL),
                       scratch_read(".errors", NULL)};
    return latest;
}

static void check_code(int code, const char *file, int line) {
    if (latest.exit_code != code) {
        print_error("%s\nexited with %d, not %d:\n%s", latest_line, latest.exit_code, code,
                    latest.errors);
        _fail(file, line);
    }
}

outcome try_line(const char *format, ...) {
    va_list values;
    va_start(values, format);
    run_formatted(format, values);
    va_end(values);
    return latest;
}

outcome run_line(const char *format, ...) {
    va_list values;
    va_start(values, format);
    run_formatted(format, values);
    va_end(values);
    check_code(0, __FILE__, __LINE__);
    return latest;
}

void check_phrase(const char *text, const char *phrase, const char *file, int line) {
    if (!strstr(text, phrase)) {
        print_error("\"%s\" is missing from:\n%s\n", phrase, text);
        _fail(file, line);
    }
}

void check_exit(const char *shell_line, int code, const char *const *phrases, const char *file,
                int line) {
    try_line("%s", shell_line);
    check_code(code, file, line);
    _assert_string_equal(latest.output, "", file, line);
    for (; *phrases; phrases++) {
        check_phrase(latest.errors, *phrases, file, line);
    }
    /* A sanitizer's report exits with 1 too. */
    if (strstr(latest.errors, "Sanitizer") || strstr(latest.errors, "runtime error")) {
        print_error("%s", latest.errors);
        _fail(file, line);
    }
}

void read_numbers(const char *text, double *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        char *after = NULL;
        numbers[i] = strtod(text, &after);
        assert_ptr_not_equal(after, text);
        text = after;
    }
    assert_string_equal(text + strspn(text, " \n"), "");
}

double number_after(const char *text, const char *label) {
    assert_holds(text, label);
    const char *found = strstr(text, label);
    return found ? strtod(found + strlen(label), NULL) : 0;
}
