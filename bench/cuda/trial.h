/* A problem's matrices on the GPU, in several equal sets. Calls take the sets in turn, so that none
 * finds its inputs in L2. */
#ifndef INGOT_BENCH_CUDA_TRIAL_H
#define INGOT_BENCH_CUDA_TRIAL_H

#include "cuda/gpu.h"
#include "cuda/problem.h"

typedef struct operand {
    ingot_matrix shape; /* with no data */
    gpu_buffer buffer;
    int64_t set_stride; /* in elements */
} operand;

typedef struct trial {
    problem task;
    operand a;
    operand b;
    operand c;
    gpu_buffer status; /* an int32 for each matrix of the batch */
    int64_t set_bytes;
    /* A problem that works in place has one more, at this index, which no call touches. */
    int sets;
} trial;

trial trial_create(const problem *task);
void trial_destroy(trial *run);

/* Gives the first `sets` sets their inputs again, if calls overwrite them. */
void trial_restore(const trial *run, int sets);

/* Restores set 0, and fills its output with NaN. */
void trial_poison(const trial *run);

/* The normwise error of set 0's results; for a factor or a solve, the backward error. */
double trial_error(const trial *run, ingot_triangle triangle);

/* Records Ingot's calls for one set. */
ingot_status trial_record(const trial *run, int set);

/* A set's matrix at its device address. */
ingot_matrix operand_on_device(const operand *matrix, int set);

#endif
