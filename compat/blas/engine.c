#include "engine.h"

#include "base/thread.h"
#include "offload.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

atomic_bool engine_needs_no_notice;

static hostmath host;
static bool counts_calls;
static bool has_gpu;

/* When memory runs out, callers take turns at this, on one thread. Until then it costs nothing. */
static alignas(4096) char reserve[HOSTMATH_SCRATCH_BYTES];
static mutex reserve_lock = PTHREAD_MUTEX_INITIALIZER;
static hostmath host_with_reserve;

static void warn_of_failure(const char *consequence) {
    (void)fprintf(stderr, "ingot_blas: %s; %s\n", ingot_error_message(), consequence);
}

/* Job scripts hold every other BLAS back with OMP_NUM_THREADS. */
static int64_t threads_wanted(void) {
    const char *ours = getenv("INGOT_THREADS");
    const char *openmp = getenv("OMP_NUM_THREADS");
    int64_t threads = openmp && !(ours && *ours) ? strtoll(openmp, NULL, 10) : 0;
    return threads > 0 && threads < processor_count() ? threads : 0;
}

static void enter_child(void) {
    reserve_lock = MUTEX_INIT;
    has_gpu = false;
}

static void start(void) {
    thread_pool *pool = NULL;
    if (pool_create(threads_wanted(), &pool) != INGOT_OK) {
        warn_of_failure("using one thread");
    }
    if (hostmath_init(pool, &host) != INGOT_OK) {
        warn_of_failure("using the best");
        (void)instruction_set_find(NULL, &host.instructions);
    }
    host_with_reserve = host;
    host_with_reserve.pool = NULL;
    host_with_reserve.scratch = reserve;

    const char *device = getenv("INGOT_DEVICE");
    has_gpu = device && *device && strcmp(device, "cpu") != 0;
    on_fork(enter_child);

    const char *report = getenv("INGOT_BLAS_REPORT");
    counts_calls = report && *report && strcmp(report, "0") != 0;
    engine_needs_no_notice = !counts_calls;
}

void engine_notice(routine *self) {
    static once starting = ONCE_INIT;
    once_run(&starting, start);
    if (counts_calls) {
        routine_count(self);
    }
}

static bool count_if_offloaded(bool offloaded) {
    static routine on_gpu = {.symbol = "on the GPU"};
    if (offloaded) {
        engine_enter(&on_gpu);
    }
    return offloaded;
}

void engine_product(double alpha, const ingot_matrix *a, const ingot_matrix *b, double beta,
                    const ingot_matrix *c, bool lower_only) {
    if (has_gpu && count_if_offloaded(offload_product(&host, alpha, a, b, beta, c, lower_only))) {
        return;
    }
    if (hostmath_product(&host, alpha, a, b, beta, c, lower_only) != INGOT_OK) {
        mutex_lock(&reserve_lock);
        (void)hostmath_product(&host_with_reserve, alpha, a, b, beta, c, lower_only);
        mutex_unlock(&reserve_lock);
    }
}

void engine_solve(triangle_form form, double alpha, const ingot_matrix *a, const ingot_matrix *x) {
    if (has_gpu && count_if_offloaded(offload_solve(&host, form, alpha, a, x))) {
        return;
    }
    if (hostmath_solve(&host, form, alpha, a, x, x) != INGOT_OK) {
        mutex_lock(&reserve_lock);
        (void)hostmath_solve(&host_with_reserve, form, alpha, a, x, x);
        mutex_unlock(&reserve_lock);
    }
}

int engine_cholesky(const ingot_matrix *a) {
    int32_t status = 0;
    if (has_gpu && count_if_offloaded(offload_cholesky(&host, a))) {
        return 0;
    }
    if (hostmath_cholesky(&host, a, a, &status) != INGOT_OK) {
        mutex_lock(&reserve_lock);
        (void)hostmath_cholesky(&host_with_reserve, a, a, &status);
        mutex_unlock(&reserve_lock);
    }
    return status;
}
