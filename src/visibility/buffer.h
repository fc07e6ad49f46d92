/* The host's half of what stdlib/ingot/visibility_buffer.h lays out. */
#ifndef INGOT_VISIBILITY_BUFFER_H
#define INGOT_VISIBILITY_BUFFER_H

#include "runtime/recording.h"

#include <ingot/ingot.h>

typedef enum write_method {
    METHOD_NATIVE,
    METHOD_LOCKS,
    METHOD_DEPTH_PASS,
    METHOD_PAYLOAD_PASS,
    METHOD_ONE_PASS
} write_method;

/* ingot::visibility_buffer */
typedef struct kernel_view {
    uint64_t pixels;
    uint64_t locks;
    uint64_t counters;
    uint32_t width;
    uint32_t height;
    uint32_t method; /* of the first pass */
    uint32_t counts_contention;
} kernel_view;

enum { COUNTER_LINES = 32, COUNTERS_IN_LINE = 16, LOCK_TABLE_BYTES = 4 << 16 };

struct ingot_visibility {
    ingot_device *device;
    ingot_library *library; /* of kernels.metal */
    ingot_visibility_strategy strategy;
    kernel_view view;
    int64_t pixel_bytes; /* of all of them */
    void *pixels;
    void *locks;
    int64_t (*counters)[COUNTERS_IN_LINE];
};

/* recording_begin(), for a queue that must be of the buffer's device. */
ingot_status visibility_begin(ingot_queue *queue, const ingot_visibility *buffer,
                              recording *record);

/* Checks that `count` elements lie in the pointer's allocation. */
ingot_status visibility_use_array(recording *record, const void *pointer, int64_t count,
                                  int64_t element_bytes, bool written);

#endif
