/* Running commands on the CPU. */
#ifndef INGOT_BACKENDS_CPU_EXECUTE_H
#define INGOT_BACKENDS_CPU_EXECUTE_H

#include "base/pool.h"
#include "base/shared_object.h"
#include "base/text.h"
#include "runtime/command.h"

typedef struct cpu_kernel {
    shared_object *object;
    ingot_abi_cpu_entry *entry;
    int64_t scratch_bytes;
    void *hooks; /* if it is checked */
    text sites;
} cpu_kernel;

/* What one queue runs its commands with. */
typedef struct cpu_executor {
    thread_pool *pool;
    host_block scratch; /* a part for each thread, grown as kernels need */
} cpu_executor;

/* Runs the commands to their end, on this thread and the pool's. */
void cpu_execute(cpu_executor *executor, command_batch *batch);

#endif
