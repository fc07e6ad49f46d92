#include "backends/cpu/queue.h"

#include "backends/cpu/execute.h"
#include "backends/cpu/runner.h"

#include <stdlib.h>

typedef struct cpu_queue {
    cpu_executor executor;
    batch_runner runner;
} cpu_queue;

static void execute(void *executor, command_batch *batch) {
    cpu_execute(executor, batch);
}

ingot_status cpu_create_queue(void *device, void **created) {
    cpu_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        return FAIL_NO_MEMORY("a queue");
    }
    queue->executor = (cpu_executor){.pool = device};
    runner_open(&queue->runner, execute, &queue->executor);
    *created = queue;
    return INGOT_OK;
}

void cpu_destroy_queue(void *native) {
    cpu_queue *queue = native;
    runner_close(&queue->runner);
    host_block_free(&queue->executor.scratch);
    free(queue);
}

void cpu_submit(void *native, command_batch *batch, bool awaited) {
    runner_submit(&((cpu_queue *)native)->runner, batch, awaited);
}

bool cpu_complete(void *native, command_batch *batch, bool block) {
    return runner_complete(&((cpu_queue *)native)->runner, batch, block);
}
