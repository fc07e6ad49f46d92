#include "support/test.h"

#include "base/pool.h"
#include "base/thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 5, TASKS = 200 };

typedef struct tally {
    thread_pool *pool;
    atomic_int arrived;
    atomic_int busy[THREADS];
    atomic_int runs[TASKS];
    atomic_int faults;
} tally;

/* Returns only if the whole team runs at once. */
static void meet(void *context, int member, int members) {
    tally *seen = context;
    seen->runs[member]++;
    seen->arrived++;
    while (seen->arrived < members) {
        sched_yield();
    }
}

static void count_task(void *context, int64_t index, int member) {
    tally *seen = context;
    seen->faults += seen->busy[member]++ != 0;
    seen->runs[index]++;
    seen->busy[member]--;
}

static bool team_meets(thread_pool *pool, int members) {
    tally seen = {0};
    pool_run(pool, members, meet, &seen);
    bool right = true;
    for (int i = 0; i < TASKS; i++) {
        right &= seen.runs[i] == (i < members);
    }
    return right;
}

static void a_team_runs_together(void **state) {
    for (int members = 1; members <= THREADS; members++) {
        assert_true(team_meets(*state, members));
    }
    assert_int_equal(pool_size(*state), THREADS);
    assert_int_equal(pool_size(NULL), 1);
    assert_true(team_meets(NULL, 1));
}

static void *share_often(void *context) {
    tally *seen = context;
    for (int round = 0; round < 300; round++) {
        pool_share(seen->pool, 1 + (round % THREADS), TASKS, count_task, seen);
    }
    return NULL;
}

static void each_task_runs_once_for_each_caller(void **state) {
    tally seen[2] = {{.pool = *state}, {.pool = *state}};
    thread_handle other;
    assert_ok(thread_start(&other, share_often, &seen[1]));
    share_often(&seen[0]);
    thread_join(other);
    for (int i = 0; i < 2 * TASKS; i++) {
        assert_int_equal(seen[i % 2].runs[i / 2], 300);
    }
    assert_int_equal(seen[0].faults + seen[1].faults, 0);
}

static void a_forked_child_has_a_whole_team(void **state) {
    pid_t child = fork();
    if (child == 0) {
        bool met = team_meets(*state, THREADS);
        pool_destroy(*state);
        _exit(met ? 0 : 1);
    }
    int result = -1;
    assert_int_equal(waitpid(child, &result, 0), child);
    assert_int_equal(result, 0);
    assert_true(team_meets(*state, THREADS));
}

static void the_size_comes_from_the_environment(void **state) {
    (void)state;
    thread_pool *pool = NULL;
    setenv("INGOT_THREADS", "many", 1);
    assert_refused(pool_create(0, &pool), INGOT_ERROR_ARGUMENT, "INGOT_THREADS", "many");
    assert_refused(pool_create(-2, &pool), INGOT_ERROR_ARGUMENT, "-2");
    setenv("INGOT_THREADS", "3", 1);
    assert_ok(pool_create(0, &pool));
    assert_int_equal(pool_size(pool), 3);
    pool_destroy(pool);
    unsetenv("INGOT_THREADS");
    assert_ok(pool_create(0, &pool));
    assert_int_equal(pool_size(pool), processor_count());
    assert_true(team_meets(pool, processor_count() < TASKS ? processor_count() : TASKS));
    pool_destroy(pool);
}

static void the_count_follows_the_affinity_mask(void **state) {
    (void)state;
#ifdef __APPLE__
    print_message("macOS has no such mask\n");
    skip();
#else
    cpu_set_t before;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    int count = processor_count();
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_int_equal(count, 1);
#endif
}

static int create(void **state) {
    return pool_create(THREADS, (thread_pool **)state);
}

static int destroy(void **state) {
    pool_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_runs_together),
        cmocka_unit_test(each_task_runs_once_for_each_caller),
        cmocka_unit_test(a_forked_child_has_a_whole_team),
        cmocka_unit_test(the_size_comes_from_the_environment),
        cmocka_unit_test(the_count_follows_the_affinity_mask),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
