/* Running the command at $INGOT_COMMAND as a user would: by a line of shell, in the scratch folder.
 * The line calls it as `ingot`, and $shared is the folder of external_path(). */
#ifndef INGOT_TESTS_SUPPORT_COMMAND_H
#define INGOT_TESTS_SUPPORT_COMMAND_H

#include "support/scratch.h"

enum { EXIT_FAILED = 1, EXIT_MISUSED = 2 };

/* Valid until the next line is run. */
typedef struct outcome {
    int exit_code;
    char *output;
    char *errors;
} outcome;

/* Each takes a format and its values, as printf() does. The first fails the test unless the line
 * exits with 0. */
outcome run_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
outcome try_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define assert_prints(line, expected) assert_string_equal(run_line("%s", line).output, expected)

/* The line exits with `code` and no output, and its errors hold each string that follows. */
#define assert_exits(line, code, ...) \
    check_exit(line, code, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void check_exit(const char *shell_line, int code, const char *const *phrases, const char *file,
                int line);

#define assert_holds(text, phrase) check_phrase(text, phrase, __FILE__, __LINE__)
void check_phrase(const char *text, const char *phrase, const char *file, int line);

/* Reads exactly `count` numbers, which must be all of the text. */
void read_numbers(const char *text, double *numbers, int64_t count);

/* The number after the first `label` in the text. */
double number_after(const char *text, const char *label);

#endif
