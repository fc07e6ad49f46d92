#include "backends/cpu/runner.h"

/* With the lock held: runs the oldest batch if it is free to be run, and otherwise sleeps. */
static void advance(batch_runner *runner) {
    command_batch *batch = runner->oldest;
    if (!batch || runner->executing) {
        condition_wait(&runner->changed, &runner->lock);
        return;
    }
    runner->executing = true;
    mutex_unlock(&runner->lock);
    runner->job(runner->context, batch);
    mutex_lock(&runner->lock);
    runner->executing = false;
    runner->oldest = batch->next_to_run;
    condition_wake_all(&runner->changed);
}

static void *work_until_closed(void *context) {
    batch_runner *runner = context;
    mutex_lock(&runner->lock);
    while (!runner->closing) {
        advance(runner);
    }
    mutex_unlock(&runner->lock);
    return NULL;
}

void runner_open(batch_runner *runner, batch_job *job, void *context) {
    *runner = (batch_runner){
        .job = job, .context = context, .lock = MUTEX_INIT, .changed = CONDITION_INIT};
}

void runner_close(batch_runner *runner) {
    if (runner->has_worker) {
        mutex_lock(&runner->lock);
        runner->closing = true;
        condition_wake_all(&runner->changed);
        mutex_unlock(&runner->lock);
        thread_join(runner->worker);
    }
}

void runner_submit(batch_runner *runner, command_batch *batch, bool awaited) {
    if (!awaited && !runner->has_worker) {
        /* With no thread to be had, the batch still runs when it is waited for. */
        runner->has_worker = thread_start(&runner->worker, work_until_closed, runner) == INGOT_OK;
    }
    mutex_lock(&runner->lock);
    if (runner->oldest) {
        runner->newest->next_to_run = batch;
    } else {
        runner->oldest = batch;
    }
    runner->newest = batch;
    if (!awaited) {
        condition_wake_all(&runner->changed);
    }
    mutex_unlock(&runner->lock);
}

bool runner_complete(batch_runner *runner, const command_batch *batch, bool block) {
    mutex_lock(&runner->lock);
    while (block && runner->oldest == batch) {
        advance(runner);
    }
    bool ended = runner->oldest != batch;
    mutex_unlock(&runner->lock);
    return ended;
}
