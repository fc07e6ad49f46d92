/* Queues and timers.
 *
 * A command is checked when it is recorded, starts at commit, and runs after the commands before
 * it. Values are copied when recorded; memory is read when the command runs. Queues are not
 * ordered against each other, except by events.
 */
#ifndef INGOT_QUEUE_H
#define INGOT_QUEUE_H

#include <ingot/status.h>

INGOT_API ingot_status ingot_queue_create(ingot_device *device, ingot_queue **queue);

/* Waits for the committed work, and drops commands that were never committed. */
INGOT_API void ingot_queue_destroy(ingot_queue *queue);

/* Starts the recorded commands without waiting for them. The wait reports their failures. */
INGOT_API ingot_status ingot_commit(ingot_queue *queue);

/* Commits, waits for all of the queue's work, and returns the first failure since the last
 * wait. */
INGOT_API ingot_status ingot_wait(ingot_queue *queue);

/* The same, but gives INGOT_ERROR_TIMEOUT if the work has not ended after `seconds`. It goes on,
 * and can be waited for again. A limit of 0 asks without blocking. */
INGOT_API ingot_status ingot_wait_for(ingot_queue *queue, double seconds);

/* Records a call of `callback`, once the commands before it have ended and their results can be
 * read. It comes on any thread, must not use this queue, and gets the first failure since the last
 * wait, which ingot_error_message() describes and the wait still reports. */
typedef void ingot_notification(void *context, ingot_status status);
INGOT_API ingot_status ingot_notify(ingot_queue *queue, ingot_notification *callback,
                                    void *context);

/* A timer measures, on the device's clock, the commands that one queue runs between a start and a
 * stop. Within one commit that leaves out the transfer of shared memory. */
INGOT_API ingot_status ingot_timer_create(ingot_device *device, ingot_timer **timer);
INGOT_API void ingot_timer_destroy(ingot_timer *timer);
INGOT_API ingot_status ingot_timer_start(ingot_queue *queue, ingot_timer *timer);
INGOT_API ingot_status ingot_timer_stop(ingot_queue *queue, ingot_timer *timer);

/* The time from the latest start to the latest stop, once both have been waited for. */
INGOT_API ingot_status ingot_timer_read(ingot_timer *timer, double *seconds);

#endif
