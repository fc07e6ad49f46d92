/* Events order queues against each other and against the host. An event is a count that starts at
 * 0 and never falls. It belongs to no device, and any thread may use it.
 *
 * Whoever sees a value sees all that came before its signal: the results of a queue's earlier
 * commands, in shared memory too, or the host's earlier writes.
 */
#ifndef INGOT_EVENT_H
#define INGOT_EVENT_H

#include <ingot/status.h>

INGOT_API ingot_status ingot_event_create(ingot_event **event);
INGOT_API void ingot_event_destroy(ingot_event *event);

/* Records the raising of the event to `value`, once the commands before it have ended, even if one
 * of them failed. */
INGOT_API ingot_status ingot_signal(ingot_queue *queue, ingot_event *event, uint64_t value);

/* Records a pause: later commands start once the event has reached `value`. */
INGOT_API ingot_status ingot_await(ingot_queue *queue, ingot_event *event, uint64_t value);

/* Raises the event from the host. */
INGOT_API ingot_status ingot_event_signal(ingot_event *event, uint64_t value);

/* 0 for NULL. */
INGOT_API uint64_t ingot_event_value(ingot_event *event);

/* Blocks until the event has reached `value`, or gives INGOT_ERROR_TIMEOUT after `seconds`, which
 * may be INFINITY. */
INGOT_API ingot_status ingot_event_wait(ingot_event *event, uint64_t value, double seconds);

#endif
