/* The ways in which NVIDIA's libraries can do a problem. The benchmark races the fastest. */
#ifndef INGOT_BENCH_CUDA_PEER_H
#define INGOT_BENCH_CUDA_PEER_H

#include "cuda/trial.h"

enum { MAX_FORMS = 8 };

typedef struct peer_form {
    char name[40];
    /* Queues the work of one set on gpu.stream. False if the library refuses. */
    bool (*call)(const trial *run, const struct peer_form *form, int set);
    ingot_triangle triangle; /* in which it leaves a factor */
    int variant;
} peer_form;

/* Each returns the number of forms. They are good until its next call. */
int cublas_forms(const trial *run, peer_form forms[MAX_FORMS]);
int cusolver_forms(const trial *run, peer_form forms[MAX_FORMS]);

/* Solves with a triangle of one set's A, in place in its B, which has one column. */
bool cublas_solve_vector(const trial *run, int set, int matrix, ingot_triangle triangle,
                         bool transpose);

/* The addresses of each matrix of each set, as batched calls take them. The caller frees it. */
gpu_buffer peer_address_list(const trial *run, const operand *matrix);

/* The address of one matrix of one set. */
void *peer_address(const operand *matrix, int set, int index);

#endif
