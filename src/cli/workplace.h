/* The device that a command works on. Its memory is freed when it closes. */
#ifndef INGOT_CLI_WORKPLACE_H
#define INGOT_CLI_WORKPLACE_H

#include "cli/command_line.h"
#include "io/array.h"

#include <ingot/ingot.h>

typedef struct workplace {
    ingot_device *device;
    ingot_queue *queue;
} workplace;

/* Opens the device that --device names. The caller closes it even after a failure. */
ingot_status workplace_open(const command_line *line, workplace *place);
void workplace_close(workplace *place);

/* Gives an array that has an element and a shape its data: zeroed shared memory. */
ingot_status workplace_allocate(const workplace *place, array *values);

/* Makes a copy of `source` in shared memory, as scalars of `type` if that is not INGOT_NO_TYPE. */
ingot_status workplace_copy(const workplace *place, const array *source, ingot_type type,
                            array *copy);

#endif
