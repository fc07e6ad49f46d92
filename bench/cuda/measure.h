#ifndef INGOT_BENCH_CUDA_MEASURE_H
#define INGOT_BENCH_CUDA_MEASURE_H

#include "cuda/problem.h"

/* Times and checks one problem on both sides, and prints its row. */
void measure(const char *name, const problem *task);

#endif
