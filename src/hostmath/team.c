#include "hostmath/team.h"

#include "base/scratch.h"
#include "base/status.h"

/* Runs of consecutive items, each one task of the pool. */
typedef struct shared_items {
    const team *crew;
    team_task *task;
    const void *context;
    int64_t count;
    int64_t run_length;
} shared_items;

static void do_run(void *context, int64_t run, int member) {
    const shared_items *items = context;
    team alone = team_member(items->crew, member);
    int64_t end = min_i64(items->count, (run + 1) * items->run_length);
    for (int64_t index = run * items->run_length; index < end; index++) {
        items->task(&alone, items->context, index);
    }
}

void team_share(const team *crew, int members, int64_t count, team_task *task,
                const void *context) {
    /* Enough runs to even out the members' speeds, and few enough that claiming them is free. */
    enum { RUNS_PER_MEMBER = 8 };
    int64_t run_length = max_i64(1, count / ((int64_t)members * RUNS_PER_MEMBER));
    shared_items items = {crew, task, context, count, run_length};
    pool_share(crew->host->pool, members, divide_up(count, run_length), do_run, &items);
}

ingot_status team_run_batch(const hostmath *host, const kernel_table *kernels, int64_t count,
                            double cycles_each, team_task *task, const void *context) {
    int members = members_for(cycles_each * (double)count, pool_size(host->pool));
    team crew = {kernels, host, members, host->scratch};
    if (!crew.scratch) {
        crew.scratch = thread_scratch((size_t)members * HOSTMATH_SCRATCH_BYTES);
    }
    if (!crew.scratch) {
        return FAIL_NO_MEMORY("the scratch space of linear algebra");
    }
    /* Whole items need no joins, so they are shared out unless that leaves many members idle. */
    int64_t shared = 0;
    if (members > 1 && count > 1) {
        int64_t left_over = count % members;
        shared = members_for(cycles_each, members) > 2 * left_over - 1 ? count - left_over : count;
        team_share(&crew, members, shared, task, context);
    }
    for (int64_t index = shared; index < count; index++) {
        task(&crew, context, index);
    }
    return INGOT_OK;
}
