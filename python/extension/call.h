/* One call from Python: lends its arrays to a device, records its commands, and commits them.
 *
 * A call on GPU arrays alone goes into their library's current stream and returns at once. Any
 * other is waited for. Either way the GIL is released. */
#ifndef INGOT_PYTHON_CALL_H
#define INGOT_PYTHON_CALL_H

#include "device.h"

typedef struct call {
    device_object *device;
    span *spans; /* they get reordered */
    int64_t span_count;
    bool waits;
    /* Runs without the GIL. */
    ingot_status (*record)(ingot_queue *queue, const void *context);
    const void *context;
    bool is_one_command; /* so a refusal leaves nothing in the queue */
} call;

bool call_run(call *self);

#endif
