/* What --help prints. Each text begins with its usage, which an empty line ends. */
#ifndef INGOT_CLI_HELP_H
#define INGOT_CLI_HELP_H

extern const char help_overview[];
extern const char help_devices[];
extern const char help_kernels[];
extern const char help_compile[];
extern const char help_run[];
extern const char help_matmul[];
extern const char help_solve[];

#endif
