/* Commands that are recorded once and replayed, at a fraction of the cost of each launch.
 *
 *     ingot_sequence_begin(queue);
 *     ... dispatches, linear algebra, copies and fills ...
 *     ingot_sequence_end(queue, &step);
 *     ingot_replay(queue, step);
 *
 * A sequence keeps its values, and keeps alive the memory and kernels that it uses. Memory is read
 * at each replay, so put what changes in a buffer.
 */
#ifndef INGOT_SEQUENCE_H
#define INGOT_SEQUENCE_H

#include <ingot/status.h>

/* Until the end, the queue's commands go into the sequence and are not run. It refuses a commit, a
 * wait, a timer, an event, a notification, an indirect dispatch and a replay. */
INGOT_API ingot_status ingot_sequence_begin(ingot_queue *queue);

/* If the sequence cannot be made its commands are dropped. Either way the queue is as it was. */
INGOT_API ingot_status ingot_sequence_end(ingot_queue *queue, ingot_sequence **sequence);

/* Records a run of the sequence, on any queue of its device. */
INGOT_API ingot_status ingot_replay(ingot_queue *queue, ingot_sequence *sequence);

INGOT_API void ingot_sequence_destroy(ingot_sequence *sequence);

#endif
