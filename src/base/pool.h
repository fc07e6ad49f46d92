/* A pool of threads that run one job at a time as a team. Idle threads spin briefly, then sleep.
 * A forked child starts threads of its own when it first needs them. */
#ifndef INGOT_BASE_POOL_H
#define INGOT_BASE_POOL_H

#include <ingot/status.h>

typedef struct thread_pool thread_pool;

/* Runs once on each member of a team, all at the same time; `member` counts from 0. */
typedef void pool_job(void *context, int member, int members);

/* One piece of shared work. No two pieces with the same `member` run at the same time, so it can
 * index scratch memory. */
typedef void pool_task(void *context, int64_t index, int member);

/* The processors that this process may use: its affinity mask, under its cgroup's quota. */
int processor_count(void);

/* `threads` counts the caller's; 0 means $INGOT_THREADS, or processor_count(). */
ingot_status pool_create(int64_t threads, thread_pool **pool);
void pool_destroy(thread_pool *pool);

/* A NULL pool has one thread. */
int pool_size(const thread_pool *pool);

/* Runs the job on a team of `members` (at most the pool's size) and returns when all are done. The
 * caller is member 0. Callers on several threads take turns; a job must not call this again. */
void pool_run(thread_pool *pool, int members, pool_job *job, void *context);

/* Runs tasks 0 to count - 1, started in that order, on at most `members` threads. It never waits
 * for a thread that has not begun a task, so a busy machine cannot stall it as it can a team; and
 * while another caller has the pool, it goes on alone. */
void pool_share(thread_pool *pool, int members, int64_t count, pool_task *task, void *context);

#endif
