#include "backends/cpu/execute.h"

#include "backends/cpu/linalg.h"
#include "backends/cpu/timer.h"
#include "base/clock.h"
#include "base/integer.h"
#include "check/run.h"
#include "runtime/grid.h"

#include <string.h>

enum {
    SCRATCH_ALIGNMENT = 1 << 16, /* a whole number of pages on every system */
    RANGES_PER_THREAD = 16       /* enough to even out groups that differ in cost */
};

typedef struct dispatch_job {
    const cpu_kernel *kernel;
    const launch_block *launch;
    char *scratch;
    int64_t scratch_stride;
    int64_t group_count;
    _Atomic int64_t next_group;
} dispatch_job;

static void run_groups(void *context, int member, int members) {
    dispatch_job *job = context;
    int64_t step = divide_up(job->group_count, members > 1 ? members * RANGES_PER_THREAD : 1);
    for (int64_t first = atomic_fetch_add(&job->next_group, step); first < job->group_count;
         first = atomic_fetch_add(&job->next_group, step)) {
        job->kernel->entry(&job->launch->grid, (uint64_t)first,
                           (uint64_t)min_i64(step, job->group_count - first),
                           job->scratch + (member * job->scratch_stride));
    }
}

static ingot_status run_dispatch(cpu_executor *executor, const dispatch_command *dispatch) {
    if (dispatch->indirect) {
        TRY_IN(grid_set_groups(&dispatch->launch->grid,
                               (const uint32_t *)(uintptr_t)dispatch->indirect),
               "kernel %s", dispatch->name);
    }
    const cpu_kernel *kernel = dispatch->kernel;
    int64_t group_count = grid_group_count(&dispatch->launch->grid);
    if (group_count == 0) {
        return INGOT_OK;
    }
    int64_t members = min_i64(pool_size(executor->pool), group_count);
    int64_t stride = round_up(max_i64(kernel->scratch_bytes, 1), SCRATCH_ALIGNMENT);
    if (executor->scratch.bytes < members * stride) {
        host_block_free(&executor->scratch);
        TRY(host_block_reserve(members * stride, &executor->scratch));
    }
    if (dispatch->check) {
        checked_kernel checked = {kernel->entry, kernel->hooks, &kernel->sites,
                                  executor->scratch.data, stride};
        return check_run(dispatch->check, &checked, &dispatch->launch->grid);
    }
    dispatch_job job = {.kernel = kernel,
                        .launch = dispatch->launch,
                        .scratch = executor->scratch.data,
                        .scratch_stride = stride,
                        .group_count = group_count};
    pool_run(executor->pool, (int)members, run_groups, &job);
    return INGOT_OK;
}

static void run_copy(const copy_command *copy) {
    char *destination = (char *)(uintptr_t)copy->destination;
    const char *source = (const char *)(uintptr_t)copy->source;
    for (int64_t row = 0; row < copy->rows; row++) {
        memcpy(destination + (row * copy->destination_pitch), source + (row * copy->source_pitch),
               (size_t)copy->row_bytes);
    }
}

static void run_commands(cpu_executor *executor, const command *commands, failure *failed);

static ingot_status run_command(cpu_executor *executor, const command *work, failure *failed) {
    switch (work->kind) {
    case COMMAND_COPY:
        run_copy(&work->copy);
        break;
    case COMMAND_FILL:
        memset((void *)(uintptr_t)work->fill.destination, work->fill.value,
               (size_t)work->fill.bytes);
        break;
    case COMMAND_MARK:
        ((cpu_timer *)work->mark.timer)->marks[work->mark.mark] = clock_seconds();
        break;
    case COMMAND_REPLAY:
        run_commands(executor, work->replay.commands, failed);
        break;
    case COMMAND_DISPATCH:
        return run_dispatch(executor, &work->dispatch);
    case COMMAND_PRODUCT:
        return cpu_product(executor->pool, &work->product);
    case COMMAND_CHOLESKY:
        return cpu_cholesky(executor->pool, work->cholesky);
    case COMMAND_SOLVE:
        return cpu_solve(executor->pool, &work->solve);
    case COMMAND_LOGDET:
        return cpu_logdet(&work->logdet);
    }
    return INGOT_OK;
}

static void run_commands(cpu_executor *executor, const command *commands, failure *failed) {
    for (const command *work = commands; work; work = work->next) {
        failure_keep(failed, run_command(executor, work, failed));
    }
}

void cpu_execute(cpu_executor *executor, command_batch *batch) {
    run_commands(executor, batch->commands, &batch->failed);
}
