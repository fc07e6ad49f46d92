/* Operands are staged in shared buffers. The program's own memory cannot be wrapped instead: its
 * windows interleave, and other threads may be writing between them. */
#include "offload.h"

#include "base/status.h"
#include "base/thread.h"
#include "hostmath/view.h"

#include <ingot/ingot.h>

#include <stdio.h>

/* The GPU pays when the CPU would compute for longer than the copies and the launches take. The
 * first two are about what a core computes while one element is copied, and in one round trip. */
static const double MULTIPLY_ADDS_PER_COPY = 32;
static const double MULTIPLY_ADDS_PER_TRIP = 1e8;

typedef struct stage {
    void *data;
    int64_t bytes;
} stage;

typedef enum role { LEFT_INPUT, RIGHT_INPUT, OUTPUT, ROLES } role;

/* One caller at a time. */
static struct {
    mutex lock;
    bool was_opened;
    ingot_device *device;
    ingot_queue *queue;
    stage stages[ROLES];
} gpu = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double elements_of(const ingot_matrix *matrix) {
    return (double)matrix->rows * (double)matrix->columns;
}

static ingot_status open_gpu(void) {
    TRY(ingot_device_open(NULL, &gpu.device));
    return ingot_queue_create(gpu.device, &gpu.queue);
}

/* If it returns true, release_gpu() must follow. */
static bool take_gpu(const hostmath *host, double multiply_adds, double elements_copied) {
    double cost = (elements_copied * MULTIPLY_ADDS_PER_COPY) + MULTIPLY_ADDS_PER_TRIP;
    if (multiply_adds < cost * pool_size(host->pool)) {
        return false;
    }
    mutex_lock(&gpu.lock);
    if (!gpu.was_opened && open_gpu() != INGOT_OK) {
        (void)fprintf(stderr, "ingot_blas: %s; using the CPU\n", ingot_error_message());
    }
    gpu.was_opened = true;
    if (!gpu.queue) {
        mutex_unlock(&gpu.lock);
    }
    return gpu.queue != NULL;
}

static bool release_gpu(ingot_status outcome) {
    mutex_unlock(&gpu.lock);
    return outcome == INGOT_OK;
}

/* A buffer is kept for the next call, unless it is so much too large that moving it would show. */
static ingot_status reserve_stage(stage *kept, int64_t bytes) {
    if (kept->bytes < bytes || kept->bytes > 4 * bytes) {
        TRY(ingot_free(gpu.device, kept->data));
        *kept = (stage){0};
        TRY(ingot_alloc(gpu.device, bytes, INGOT_SHARED, &kept->data));
        kept->bytes = bytes;
    }
    return INGOT_OK;
}

/* Room for a matrix, with the same orientation and with lines that start on 128 bytes. */
static ingot_status stage_like(role use, const ingot_matrix *matrix, ingot_matrix *staged) {
    bool by_rows = runs_along_rows(view_of(matrix, 0));
    int64_t bytes = element_bytes(matrix->type);
    int64_t step = round_up(by_rows ? matrix->columns : matrix->rows, 128 / bytes);
    TRY(reserve_stage(&gpu.stages[use], step * (by_rows ? matrix->rows : matrix->columns) * bytes));
    *staged = ingot_strided(gpu.stages[use].data, matrix->type, matrix->rows, matrix->columns,
                            by_rows ? step : 1, by_rows ? 1 : step);
    return INGOT_OK;
}

static ingot_status stage_copy(const hostmath *host, role use, const ingot_matrix *matrix,
                               bool lower_only, ingot_matrix *staged) {
    TRY(stage_like(use, matrix, staged));
    return hostmath_copy(host, matrix, staged, lower_only);
}

static ingot_status run_product(const hostmath *host, double alpha, const ingot_matrix *a,
                                const ingot_matrix *b, double beta, const ingot_matrix *c,
                                bool lower_only) {
    ingot_matrix left;
    ingot_matrix right;
    ingot_matrix result;
    TRY(stage_copy(host, LEFT_INPUT, a, false, &left));
    TRY(beta == 0 ? stage_like(OUTPUT, c, &result)
                  : stage_copy(host, OUTPUT, c, lower_only, &result));
    if (lower_only) {
        TRY(ingot_syrk(gpu.queue, INGOT_LOWER, alpha, left, beta, result, NULL));
    } else {
        TRY(stage_copy(host, RIGHT_INPUT, b, false, &right));
        TRY(ingot_gemm(gpu.queue, alpha, left, right, beta, result, NULL));
    }
    TRY(ingot_wait(gpu.queue));
    return hostmath_copy(host, &result, c, lower_only);
}

bool offload_product(const hostmath *host, double alpha, const ingot_matrix *a,
                     const ingot_matrix *b, double beta, const ingot_matrix *c, bool lower_only) {
    double multiply_adds = elements_of(c) * (double)a->columns * (lower_only ? 0.5 : 1);
    double copied = elements_of(a) + (lower_only ? 0 : elements_of(b)) + (2 * elements_of(c));
    return alpha != 0 && take_gpu(host, multiply_adds, copied) &&
           release_gpu(run_product(host, alpha, a, b, beta, c, lower_only));
}

static ingot_status run_solve(const hostmath *host, triangle_form form, double alpha,
                              const ingot_matrix *a, const ingot_matrix *x) {
    ingot_matrix lower = form.upper ? ingot_transposed(*a) : *a;
    ingot_matrix triangle;
    ingot_matrix unknowns;
    TRY(stage_copy(host, LEFT_INPUT, &lower, true, &triangle));
    TRY(stage_copy(host, OUTPUT, x, false, &unknowns));
    TRY(ingot_trsm(gpu.queue, INGOT_LEFT, INGOT_LOWER,
                   form.upper ? INGOT_TRANSPOSE : INGOT_NO_TRANSPOSE,
                   form.unit_diagonal ? INGOT_UNIT : INGOT_NON_UNIT, alpha, triangle, unknowns,
                   unknowns, NULL));
    TRY(ingot_wait(gpu.queue));
    return hostmath_copy(host, &unknowns, x, false);
}

bool offload_solve(const hostmath *host, triangle_form form, double alpha, const ingot_matrix *a,
                   const ingot_matrix *x) {
    return take_gpu(host, 0.5 * elements_of(a) * (double)x->columns,
                    elements_of(a) + (2 * elements_of(x))) &&
           release_gpu(run_solve(host, form, alpha, a, x));
}

static ingot_status run_cholesky(const hostmath *host, const ingot_matrix *a) {
    ingot_matrix factor;
    TRY(stage_copy(host, OUTPUT, a, true, &factor));
    TRY(ingot_cholesky(gpu.queue, INGOT_LOWER, factor, factor, NULL, NULL));
    TRY(ingot_wait(gpu.queue));
    return hostmath_copy(host, &factor, a, true);
}

bool offload_cholesky(const hostmath *host, const ingot_matrix *a) {
    return take_gpu(host, elements_of(a) * (double)a->rows / 6, 2 * elements_of(a)) &&
           release_gpu(run_cholesky(host, a));
}
