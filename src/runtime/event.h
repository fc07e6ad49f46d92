#ifndef INGOT_RUNTIME_EVENT_H
#define INGOT_RUNTIME_EVENT_H

#include <ingot/event.h>

/* ingot_event_destroy() gives the reference back. */
ingot_event *event_retain(ingot_event *event);

/* The reading of clock_seconds() at which a caller's time limit ends. */
ingot_status deadline_after(double seconds, double *deadline);

#endif
