/* The subcommands. Each is called with options that it takes and a count of operands that it
 * allows. */
#ifndef INGOT_CLI_COMMANDS_H
#define INGOT_CLI_COMMANDS_H

#include "cli/command_line.h"

ingot_status command_devices(const command_line *line);
ingot_status command_kernels(const command_line *line);
ingot_status command_compile(const command_line *line);
ingot_status command_run(const command_line *line);
ingot_status command_matmul(const command_line *line);
ingot_status command_solve(const command_line *line);

#endif
