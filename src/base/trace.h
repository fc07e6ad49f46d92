/* The timeline that $INGOT_TRACE names: a file in the Trace Event format, which Perfetto opens. It
 * is whole after each span, so a program need not end cleanly. Any thread may call. */
#ifndef INGOT_BASE_TRACE_H
#define INGOT_BASE_TRACE_H

#include <ingot/status.h>

/* Creates the file, the first time, if the variable is set. */
ingot_status trace_open(void);

bool trace_is_on(void);

typedef struct trace_span {
    const void *track;      /* any address that stands for it */
    const char *track_name; /* read when the track is first seen */
    const char *category;
    const char *name;
    const char *detail;
    double start; /* by clock_seconds() */
    double seconds;
} trace_span;

void trace_write(const trace_span *span);

#endif
