#include "base/pool.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/status.h"
#include "base/thread.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024, CACHE_LINE_PAIR = 128 };

/* About what it costs to sleep and be woken: spinning for so long at most doubles a wait's cost. */
static const double SPIN_SECONDS = 50e-6;

/* The caller moves a worker from IDLE to OFFERED or DISMISSED, and may take an offer back. The
 * worker moves itself from OFFERED to WORKING to IDLE. Each state is a bit, so that sets are too.
 */
typedef enum worker_state { IDLE = 1, OFFERED = 2, WORKING = 4, DISMISSED = 8 } worker_state;

typedef struct worker {
    alignas(CACHE_LINE_PAIR) atomic_int state;
    atomic_int sleepers;
    mutex lock;
    condition changed;
    thread_handle thread;
    thread_pool *pool;
    int member;
} worker;

struct thread_pool {
    int size;
    int started;       /* workers whose threads exist */
    atomic_uint forks; /* the value of `forks` in the process that owns those threads */
    bool spins;        /* not with more threads than processors: it would delay the one awaited */
    mutex turn;

    pool_job *job;
    void *context;
    int members;

    worker workers[];
};

/* Waiting */

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool spin_for(const worker *self, int states) {
    double deadline = 0;
    for (int turn = 1; !(self->state & states); turn++) {
        relax();
        if (turn % 32 == 0) {
            double now = clock_seconds();
            deadline = deadline == 0 ? now + SPIN_SECONDS : deadline;
            if (now > deadline) {
                return false;
            }
        }
    }
    return true;
}

static void await_state(worker *self, int states) {
    if (self->pool->spins && spin_for(self, states)) {
        return;
    }
    mutex_lock(&self->lock);
    self->sleepers++;
    while (!(self->state & states)) {
        condition_wait(&self->changed, &self->lock);
    }
    self->sleepers--;
    mutex_unlock(&self->lock);
}

/* Both atomics are sequentially consistent, so a sleeper sees the state or is itself seen. */
static void set_state(worker *self, worker_state state) {
    self->state = state;
    if (self->sleepers > 0) {
        mutex_lock(&self->lock);
        mutex_unlock(&self->lock);
        condition_wake_all(&self->changed);
    }
}

static bool take_offer(worker *self, worker_state next) {
    int offered = OFFERED;
    return atomic_compare_exchange_strong(&self->state, &offered, next);
}

/* Workers */

static void *work(void *context) {
    worker *self = context;
    const thread_pool *pool = self->pool;
    while (self->state != DISMISSED) {
        await_state(self, OFFERED | DISMISSED);
        if (take_offer(self, WORKING)) {
            pool->job(pool->context, self->member, pool->members);
            set_state(self, IDLE);
        }
    }
    return NULL;
}

static ingot_status start_workers(thread_pool *pool) {
    pool->turn = MUTEX_INIT;
    for (pool->started = 0; pool->started < pool->size - 1; pool->started++) {
        worker *self = &pool->workers[pool->started];
        *self = (worker){.state = IDLE, .pool = pool, .member = pool->started + 1};
        self->lock = MUTEX_INIT;
        self->changed = CONDITION_INIT;
        TRY(thread_start(&self->thread, work, self));
    }
    return INGOT_OK;
}

/* Forks */

static atomic_uint forks;
static mutex restart_lock = PTHREAD_MUTEX_INITIALIZER;

static void enter_child(void) {
    forks++;
    restart_lock = MUTEX_INIT;
}

static void watch_forks(void) {
    on_fork(enter_child);
}

/* A child inherits no worker, and locks in any state. If it cannot have all of its threads, its
 * teams are smaller. */
static void restart_after_fork(thread_pool *pool) {
    mutex_lock(&restart_lock);
    if (pool->forks != forks) {
        (void)start_workers(pool);
        pool->forks = forks;
    }
    mutex_unlock(&restart_lock);
}

/* The pool */

static ingot_status choose_size(int64_t threads, int *size) {
    const char *setting = getenv("INGOT_THREADS");
    if (threads == 0 && setting && *setting) {
        char *end = NULL;
        threads = strtoll(setting, &end, 10);
        if (*end || threads < 0 || threads > MOST_THREADS) {
            return FAIL(INGOT_ERROR_ARGUMENT, "INGOT_THREADS is \"%s\", not a number from 0 to %d",
                        setting, MOST_THREADS);
        }
    }
    if (threads < 0 || threads > MOST_THREADS) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the thread count is %" PRId64 ", not from 0 to %d",
                    threads, MOST_THREADS);
    }
    *size = (int)(threads ? threads : min_i64(processor_count(), MOST_THREADS));
    return INGOT_OK;
}

ingot_status pool_create(int64_t threads, thread_pool **pool) {
    static once watching = ONCE_INIT;
    once_run(&watching, watch_forks);

    int size = 0;
    TRY(choose_size(threads, &size));
    thread_pool *made =
        aligned_alloc(alignof(thread_pool), sizeof *made + ((size_t)(size - 1) * sizeof(worker)));
    if (!made) {
        return FAIL_NO_MEMORY("a thread pool");
    }
    *made = (thread_pool){.size = size, .forks = forks, .spins = size <= processor_count()};
    ingot_status status = start_workers(made);
    if (status != INGOT_OK) {
        pool_destroy(made);
        return status;
    }
    *pool = made;
    return INGOT_OK;
}

void pool_destroy(thread_pool *pool) {
    int alive = pool && pool->forks == forks ? pool->started : 0;
    for (int i = 0; i < alive; i++) {
        set_state(&pool->workers[i], DISMISSED);
    }
    for (int i = 0; i < alive; i++) {
        thread_join(pool->workers[i].thread);
    }
    free(pool);
}

int pool_size(const thread_pool *pool) {
    return pool ? pool->size : 1;
}

static bool take_turn(thread_pool *pool, bool waits) {
    if (pool->forks != forks) {
        restart_after_fork(pool);
    }
    return (waits ? pthread_mutex_lock(&pool->turn) : pthread_mutex_trylock(&pool->turn)) == 0;
}

/* Ends the caller's turn. Unless `all_must_run`, a worker that has not begun by the time the caller
 * is done is excused. */
static void run_job(thread_pool *pool, int members, pool_job *job, void *context,
                    bool all_must_run) {
    int helpers = (int)min_i64(members - 1, pool->started);
    pool->job = job;
    pool->context = context;
    pool->members = helpers + 1;
    for (int i = 0; i < helpers; i++) {
        set_state(&pool->workers[i], OFFERED);
    }
    job(context, 0, helpers + 1);
    for (int i = 0; i < helpers; i++) {
        if (all_must_run || !take_offer(&pool->workers[i], IDLE)) {
            await_state(&pool->workers[i], IDLE);
        }
    }
    mutex_unlock(&pool->turn);
}

void pool_run(thread_pool *pool, int members, pool_job *job, void *context) {
    if (members > 1 && pool && take_turn(pool, true)) {
        run_job(pool, members, job, context, true);
    } else {
        job(context, 0, 1);
    }
}

typedef struct task_list {
    pool_task *task;
    void *context;
    int64_t count;
    _Atomic int64_t next;
} task_list;

static void take_tasks(void *context, int member, int members) {
    (void)members;
    task_list *list = context;
    for (int64_t index = list->next++; index < list->count; index = list->next++) {
        list->task(list->context, index, member);
    }
}

void pool_share(thread_pool *pool, int members, int64_t count, pool_task *task, void *context) {
    for (int64_t index = 0; index < count; index++) {
        if (members > 1 && pool && count - index > 1 && take_turn(pool, false)) {
            task_list list = {.task = task, .context = context, .count = count, .next = index};
            run_job(pool, (int)min_i64(members, count - index), take_tasks, &list, false);
            return;
        }
        task(context, index, 0);
    }
}
