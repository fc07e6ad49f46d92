/* --check, and the options that go with it. */
#ifndef INGOT_CLI_CHECKING_H
#define INGOT_CLI_CHECKING_H

#include "cli/command_line.h"

#include <ingot/ingot.h>

/* Points `chosen` at `options`, filled in, if the run is to be checked. */
ingot_status checking_options(const command_line *line, ingot_check_options *options,
                              const ingot_check_options **chosen);

/* Writes the findings of a checked run, and passes on the status of its wait. */
ingot_status checking_conclude(const command_line *line, ingot_device *device, ingot_status waited);

#endif
