/* A row of the benchmark. Its name says all of it. */
#ifndef INGOT_BENCH_CUDA_PROBLEM_H
#define INGOT_BENCH_CUDA_PROBLEM_H

#include "cuda/data.h"

#include <ingot/linalg.h>

#define PROBLEM_NAMES                                                                 \
    "  gemm/TYPE/{nn,nt,tn,tt}/MxNxK       row-major\n"                               \
    "  gemv/TYPE/{n,t}/MxN                 row-major, and M x N as stored\n"          \
    "  syrk/TYPE/{lower,upper}/NxK         this and the rest are column-major\n"      \
    "  cholesky/TYPE/{lower,upper}/N       in place\n"                                \
    "  cholesky+solve/TYPE/{lower,upper}/N\n"                                         \
    "  trsm/TYPE/{lower,upper}[-t]/NxR     from the left, with R right-hand sides\n"  \
    "TYPE is f16, bf16, f32, f64, or f32's other precisions, tf32 and ieee. A name\n" \
    "may end in /bCOUNT for a batch, then /positive, /covariance or /sorted-covariance."

typedef enum operation { GEMM, GEMV, SYRK, CHOLESKY, CHOLESKY_AND_SOLVE, TRSM } operation;

/* A is m x k, B is k x n and C is m x n, after any transposing. The triangular operations have
 * m = k, and no C. */
typedef struct problem {
    operation operation;
    ingot_type type;
    ingot_precision precision;
    bool transpose_a;
    bool transpose_b;
    ingot_triangle triangle;
    int m;
    int n;
    int k;
    int batch;
    data_kind data;
} problem;

/* False if the name is not of a form above. */
bool problem_parse(const char *name, problem *parsed);

/* Whether a call overwrites its inputs. */
bool problem_is_in_place(const problem *task);

double problem_operations(const problem *task);

/* The least traffic, for problems that memory bounds; 0 for the rest. */
double problem_bytes(const problem *task);

/* The normwise error above which a result is wrong. */
double problem_tolerance(const problem *task);

#endif
