/* One row of the table: Ingot against the faster of the peers, on the same memory. */
#ifndef INGOT_BENCH_CPU_CONTEST_H
#define INGOT_BENCH_CPU_CONTEST_H

#include "common/bench.h"
#include "libraries.h"

#include <ingot/ingot.h>

/* `blas` is NULL for Ingot's queue. */
typedef struct contest {
    const char *name;
    ingot_type type; /* of the peers' routines */
    double operations;
    double bytes;
    double tolerance;
    bool through_queue;
    int calls; /* in one run */
    void *problem;
    void (*restore)(void *problem); /* untimed, before each run; may be NULL */
    void (*run)(void *problem, const routines *blas, int calls);
    double (*error)(void *problem, const routines *blas); /* of the latest run */
} contest;

extern ingot_queue *contest_queue;

void contests_open(int threads);
void contest_section(const char *key, const char *title);

/* Completes the name with the thread count; NULL if that row is not selected. */
const char *contest_name(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Enough calls of so many operations that reading the clock does not show. */
int calls_for(double operations);

/* Races, reports, and frees the matrices. */
void contest_hold(const contest *entry);

/* Column-major, and uniform in [-1, 1). It lasts until the end of the contest. */
ingot_matrix random_matrix(ingot_type type, int64_t rows, int64_t columns, int64_t batch);

double element(ingot_matrix matrix, int64_t row, int64_t column);
void set_element(ingot_matrix matrix, int64_t row, int64_t column, double value);
size_t matrix_bytes(ingot_matrix matrix);
double unit_roundoff(ingot_type type);

/* Points to 0 or 1 in that type. */
const void *scalar(ingot_type type, int value);

void bench_products(void);
void bench_factors(void);

#endif
