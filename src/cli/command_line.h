/* The words of a command line, sorted into options and operands. */
#ifndef INGOT_CLI_COMMAND_LINE_H
#define INGOT_CLI_COMMAND_LINE_H

#include "base/status.h"

/* X(constant, spelling, whether it takes a value, whether it may be repeated) */
#define OPTIONS(X)                                        \
    X(OPTION_HELP, "--help", false, true)                 \
    X(OPTION_VERSION, "--version", false, true)           \
    X(OPTION_DEVICE, "--device", true, false)             \
    X(OPTION_INCLUDE, "-I", true, true)                   \
    X(OPTION_DEFINE, "-D", true, true)                    \
    X(OPTION_PRECISE_MATH, "--precise-math", false, true) \
    X(OPTION_TARGET, "--target", true, false)             \
    X(OPTION_KERNEL, "--kernel", true, true)              \
    X(OPTION_DEPFILE, "--depfile", true, false)           \
    X(OPTION_OUTPUT, "-o", true, false)                   \
    X(OPTION_THREADS, "--threads", true, false)           \
    X(OPTION_GROUPS, "--groups", true, false)             \
    X(OPTION_GROUP_SIZE, "--group-size", true, false)     \
    X(OPTION_CONSTANT, "--constant", true, true)          \
    X(OPTION_PRINT, "--print", true, true)                \
    X(OPTION_SAVE, "--save", true, true)                  \
    X(OPTION_CHECK, "--check", false, true)               \
    X(OPTION_REPORT, "--report", true, false)             \
    X(OPTION_SUPPRESS, "--suppress", true, true)          \
    X(OPTION_TIME_LIMIT, "--time-limit", true, false)     \
    X(OPTION_TYPE, "--type", true, false)

#define OPTION_CONSTANT_(constant, ...) constant,
typedef enum option { OPTIONS(OPTION_CONSTANT_) OPTION_COUNT } option;
#undef OPTION_CONSTANT_

typedef struct word_list {
    const char **words;
    int64_t count;
} word_list;

typedef struct command_line {
    const char *command; /* the first operand, or NULL */
    word_list operands;  /* the rest */
    word_list options[OPTION_COUNT];
    const char **storage;
} command_line;

/* Options may stand anywhere before "--". The caller frees the line even after a failure. */
ingot_status command_line_parse(int count, char **words, command_line *line);
void command_line_free(command_line *line);

const char *option_spelling(option which);

/* The option's value, or NULL if it was not given. */
const char *option_value(const command_line *line, option which);

/* A command line that is malformed whatever the files hold. It has an exit code of its own. */
#define USAGE_STATUS ((ingot_status)255)
#define FAIL_USAGE(...) FAIL(USAGE_STATUS, __VA_ARGS__)

/* Reads up to `most` whole numbers with `separator` between them, and returns where they stop: at
 * `at` if there is none. One too large for 63 bits stops them too. */
const char *parse_counts(const char *at, char separator, int most, int64_t *counts, int *found);

/* What follows `prefix` in `word`, or NULL if it does not start so. */
const char *after_prefix(const char *word, const char *prefix);

#endif
