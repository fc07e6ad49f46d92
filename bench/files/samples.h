/* The files that are read: a square matrix in each of the ways that programs save one. */
#ifndef INGOT_BENCH_FILES_SAMPLES_H
#define INGOT_BENCH_FILES_SAMPLES_H

#include <stdint.h>
#include <stdio.h>

typedef struct sample_kind {
    const char *name;
    int digits; /* significant ones; 0 for integers below 256 */
    /* It may change the values to those that a reader should then find. */
    void (*write)(const struct sample_kind *kind, double *values, int64_t order, FILE *file);
} sample_kind;

/* Ends with a zeroed one. */
extern const sample_kind sample_kinds[];

/* Writes the file, and returns its values by rows, for the caller to free. */
double *sample_write(const sample_kind *kind, int64_t order, const char *path);

#endif
