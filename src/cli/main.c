/* The `ingot` command: picks the subcommand, and turns its status into a message and an exit code.
 */
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/progress.h"
#include "cli/results.h"

#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

#define TAKES(name) (1U << OPTION_##name)
#define COMMON_OPTIONS (TAKES(HELP) | TAKES(VERSION) | TAKES(DEVICE))
#define SOURCE_OPTIONS (TAKES(INCLUDE) | TAKES(DEFINE) | TAKES(PRECISE_MATH))
#define GRID_OPTIONS (TAKES(THREADS) | TAKES(GROUPS) | TAKES(GROUP_SIZE))
#define CHECK_OPTIONS (TAKES(CHECK) | TAKES(REPORT) | TAKES(SUPPRESS) | TAKES(TIME_LIMIT))

typedef struct command {
    const char *name;
    ingot_status (*run)(const command_line *line);
    const char *help;
    const char *required; /* its operands, for a message */
    int fewest_operands;
    int most_operands;
    unsigned options;
} command;

static const command commands[] = {
    {"devices", command_devices, help_devices, "", 0, 0, 0},
    {"kernels", command_kernels, help_kernels, "a file", 1, 1, SOURCE_OPTIONS},
    {"compile", command_compile, help_compile, "a .metal file", 1, INT32_MAX,
     SOURCE_OPTIONS | TAKES(TARGET) | TAKES(KERNEL) | TAKES(DEPFILE) | TAKES(OUTPUT)},
    {"run", command_run, help_run, "a file and a kernel's name", 2, INT32_MAX,
     SOURCE_OPTIONS | GRID_OPTIONS | CHECK_OPTIONS | TAKES(CONSTANT) | TAKES(PRINT) | TAKES(SAVE)},
    {"matmul", command_matmul, help_matmul, "two matrices", 2, 2, TAKES(TYPE) | TAKES(OUTPUT)},
    {"solve", command_solve, help_solve, "a matrix", 1, 2, TAKES(TYPE) | TAKES(OUTPUT)},
};

static const command *find_command(const char *name) {
    for (int i = 0; name && i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return &commands[i];
        }
    }
    return NULL;
}

static ingot_status check_line(const command *chosen, const command_line *line) {
    for (option which = 0; which < OPTION_COUNT; which++) {
        if (option_value(line, which) && !((chosen->options | COMMON_OPTIONS) >> which & 1)) {
            return FAIL_USAGE("%s does not take %s", chosen->name, option_spelling(which));
        }
    }
    if (line->operands.count < chosen->fewest_operands) {
        return FAIL_USAGE("%s needs %s", chosen->name, chosen->required);
    }
    if (line->operands.count > chosen->most_operands) {
        return FAIL_USAGE("\"%s\" is one argument too many for %s",
                          line->operands.words[chosen->most_operands], chosen->name);
    }
    return INGOT_OK;
}

static ingot_status obey(const command_line *line) {
    bool help_word = line->command && strcmp(line->command, "help") == 0;
    const char *name = help_word ? line->operands.words[0] : line->command;
    const command *chosen = find_command(name);
    if (name && !chosen) {
        return FAIL_USAGE("there is no command \"%s\"; there are devices, kernels, compile, run, "
                          "matmul and solve",
                          name);
    }
    if (help_word || option_value(line, OPTION_HELP)) {
        fputs(chosen ? chosen->help : help_overview, stdout);
    } else if (option_value(line, OPTION_VERSION)) {
        printf("ingot %s\n", ingot_version());
    } else if (chosen) {
        TRY(check_line(chosen, line));
        TRY(chosen->run(line));
    } else {
        return FAIL_USAGE("a command is needed: devices, kernels, compile, run, matmul or solve");
    }
    return flush_output();
}

static void print_usage(const command *chosen) {
    const char *help = chosen ? chosen->help : help_overview;
    fprintf(stderr, "%.*s\nSee `ingot %s%s--help`.\n", (int)(strstr(help, "\n\n") - help), help,
            chosen ? chosen->name : "", chosen ? " " : "");
}

int main(int count, char **words) {
    command_line line;
    ingot_status status = command_line_parse(count, words, &line);
    if (status == INGOT_OK) {
        status = obey(&line);
    }
    progress_stop();
    if (status != INGOT_OK) {
        fprintf(stderr, "ingot: %s\n", ingot_error_message());
    }
    if (status == USAGE_STATUS) {
        print_usage(find_command(line.command));
    }
    command_line_free(&line);
    if (status == USAGE_STATUS) {
        return EXIT_USAGE;
    }
    return status == INGOT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
