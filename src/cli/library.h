/* What the commands that take a .metal file share. */
#ifndef INGOT_CLI_LIBRARY_H
#define INGOT_CLI_LIBRARY_H

#include "cli/command_line.h"

#include <ingot/library.h>

enum { LABEL_CAPACITY = 48 };

/* -I, -D and --precise-math. The result points into the line. */
ingot_library_options source_options(const command_line *line);

/* Opens the first operand. */
ingot_status open_library(const command_line *line, ingot_device *device, ingot_library **library);

/* "buffer", "threadgroup", "texture" or "sampler". */
const char *parameter_space(const ingot_parameter_info *parameter);

/* Its name, or one such as "buffer2" in `buffer` if it has none. */
const char *parameter_label(const ingot_parameter_info *parameter, char buffer[LABEL_CAPACITY]);

#endif
