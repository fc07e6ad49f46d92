/* Errors by Freivalds's method. For a vector p of normal numbers |E p| estimates the Frobenius norm
 * of E, so a few products of a matrix and a vector, in f64, weigh every element of a result. */
#include "cuda/trial.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VECTORS = 8, PROBE_SEED = 3 };

/* One vector for each matrix of the batch, end to end. */
typedef struct vectors {
    double *values;
    int64_t count;
} vectors;

typedef struct scratch {
    gpu_buffer buffer;
    int64_t used;
} scratch;

static vectors zeros(scratch *room, int64_t count) {
    vectors made = {(double *)room->buffer.address + room->used, count};
    room->used += count;
    return made;
}

static vectors probe_for(scratch *room, ingot_matrix matrix) {
    vectors probe = zeros(room, matrix.batch * matrix.columns);
    data_generate(gpu.stream, ingot_vector(probe.values, INGOT_F64, probe.count), DATA_NORMAL,
                  PROBE_SEED, 1, 0);
    return probe;
}

static vectors times(scratch *room, ingot_matrix matrix, matrix_part part, vectors x) {
    vectors y = zeros(room, matrix.batch * matrix.rows);
    data_multiply(gpu.stream, matrix, part, x.values, y.values);
    return y;
}

static double *download(vectors x) {
    size_t bytes = (size_t)x.count * sizeof(double);
    double *values = malloc(bytes);
    if (!values) {
        bench_fail("out of host memory");
    }
    CHECK(cudaMemcpyAsync(values, x.values, bytes, cudaMemcpyDeviceToHost, gpu.stream));
    gpu_synchronize();
    return values;
}

/* The root mean square of x - y, or of x alone. */
static double magnitude(vectors x, const vectors *y) {
    double *left = download(x);
    double *right = y ? download(*y) : NULL;
    double sum = 0;
    for (int64_t index = 0; index < x.count; index++) {
        double value = left[index] - (right ? right[index] : 0);
        sum += value * value;
    }
    free(left);
    free(right);
    return sqrt(sum / (double)x.count);
}

static double relative_error(vectors actual, vectors expected) {
    return magnitude(actual, &expected) / magnitude(expected, NULL);
}

static double product_error(scratch *room, ingot_matrix a, ingot_matrix b, ingot_matrix c,
                            matrix_part part) {
    vectors probe = probe_for(room, c);
    return relative_error(times(room, c, part, probe),
                          times(room, a, PART_ALL, times(room, b, PART_ALL, probe)));
}

/* |A - L L^T| / |A|, or the solve's |b - A x| / (|A| |x|) if that is larger. */
static double cholesky_error(scratch *room, const trial *run, ingot_triangle triangle) {
    ingot_matrix a = operand_on_device(&run->a, run->sets);
    ingot_matrix factor = operand_on_device(&run->a, 0);
    ingot_matrix lower = triangle == INGOT_LOWER ? factor : ingot_transposed(factor);
    vectors probe = probe_for(room, a);
    vectors expected = times(room, a, PART_ALL, probe);
    vectors halfway = times(room, ingot_transposed(lower), PART_UPPER, probe);
    double error = relative_error(times(room, lower, PART_LOWER, halfway), expected);
    if (run->task.operation == CHOLESKY) {
        return error;
    }
    probe.count = a.batch;
    vectors x = times(room, operand_on_device(&run->b, 0), PART_ALL, probe);
    vectors b = times(room, operand_on_device(&run->b, run->sets), PART_ALL, probe);
    double residual = magnitude(times(room, a, PART_ALL, x), &b) /
                      (magnitude(expected, NULL) * magnitude(x, NULL));
    return isnan(residual) || residual > error ? residual : error;
}

static double trsm_error(scratch *room, const trial *run) {
    ingot_matrix a = operand_on_device(&run->a, run->sets);
    ingot_matrix x = operand_on_device(&run->b, 0);
    bool lower = (run->task.triangle == INGOT_LOWER) != run->task.transpose_a;
    vectors probe = probe_for(room, x);
    vectors actual = times(room, run->task.transpose_a ? ingot_transposed(a) : a,
                           lower ? PART_LOWER : PART_UPPER, times(room, x, PART_ALL, probe));
    return relative_error(actual,
                          times(room, operand_on_device(&run->b, run->sets), PART_ALL, probe));
}

static double error_of(scratch *room, const trial *run, ingot_triangle triangle) {
    ingot_matrix a = operand_on_device(&run->a, 0);
    ingot_matrix c = operand_on_device(&run->c, 0);
    switch (run->task.operation) {
    case GEMM:
    case GEMV:
        return product_error(room, a, operand_on_device(&run->b, 0), c, PART_ALL);
    case SYRK:
        return product_error(room, a, ingot_transposed(a), c,
                             triangle == INGOT_LOWER ? PART_MIRRORED_LOWER : PART_MIRRORED_UPPER);
    case TRSM:
        return trsm_error(room, run);
    default:
        return cholesky_error(room, run, triangle);
    }
}

double trial_error(const trial *run, ingot_triangle triangle) {
    const problem *task = &run->task;
    int64_t longest = ((int64_t)task->m + task->n + task->k) * task->batch;
    scratch room = {.buffer = gpu_allocate(MAX_VECTORS * longest * (int64_t)sizeof(double))};
    double error = error_of(&room, run, triangle);
    gpu_free(room.buffer);
    return error;
}
