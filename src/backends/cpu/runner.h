/* Takes a queue's batches through a function on the host, in order. A batch runs on whichever
 * thread gets to it first: the runner's own, which the first commit starts, or one that waits for
 * it. So a program that only ever waits pays for no hand-over. */
#ifndef INGOT_BACKENDS_CPU_RUNNER_H
#define INGOT_BACKENDS_CPU_RUNNER_H

#include "base/thread.h"
#include "runtime/command.h"

typedef void batch_job(void *context, command_batch *batch);

typedef struct batch_runner {
    batch_job *job;
    void *context;
    thread_handle worker;
    bool has_worker;

    /* The lock guards what follows, and each batch's `next_to_run`. */
    mutex lock;
    condition changed;
    command_batch *oldest; /* unfinished */
    command_batch *newest;
    bool executing;
    bool closing;
} batch_runner;

void runner_open(batch_runner *runner, batch_job *job, void *context);

/* Every batch has been completed. */
void runner_close(batch_runner *runner);

/* As `submit` and `complete` of the back-end table. */
void runner_submit(batch_runner *runner, command_batch *batch, bool awaited);
bool runner_complete(batch_runner *runner, const command_batch *batch, bool block);

#endif
