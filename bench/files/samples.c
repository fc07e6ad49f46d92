#include "samples.h"

#include "common/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_CAPACITY = 32, NPY_HEADER_BYTES = 118, SPARSE_STEP = 10 };

/* The C library, not the reader under test, says what the digits stand for. */
static void write_number(const sample_kind *kind, double *value, char mark, char end, FILE *file) {
    char spelled[NUMBER_CAPACITY];
    snprintf(spelled, sizeof spelled, "%.*g", kind->digits ? kind->digits : 3, *value);
    *value = strtod(spelled, NULL);
    char *point = strchr(spelled, '.');
    if (point) {
        *point = mark;
    }
    fputs(spelled, file);
    fputc(end, file);
}

static void write_commas(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    for (int64_t i = 0; i < order * order; i++) {
        write_number(kind, &values[i], '.', (i + 1) % order ? ',' : '\n', file);
    }
}

static void write_semicolons(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    for (int64_t i = 0; i < order * order; i++) {
        write_number(kind, &values[i], ',', (i + 1) % order ? ';' : '\r', file);
        fputs((i + 1) % order ? "" : "\n", file);
    }
}

static void write_array(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%" PRId64 " %" PRId64 "\n", order,
            order);
    for (int64_t i = 0; i < order * order; i++) {
        write_number(kind, &values[(i % order * order) + (i / order)], '.', '\n', file);
    }
}

/* A tenth of the lower triangle, by columns. */
static void write_coordinates(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    int64_t entries = 0;
    for (int64_t column = 0; column < order; column++) {
        entries += (order - column + SPARSE_STEP - 1) / SPARSE_STEP;
    }
    fprintf(file, "%%%%MatrixMarket matrix coordinate real symmetric\n");
    fprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", order, order, entries);
    for (int64_t column = 0; column < order; column++) {
        for (int64_t row = column; row < order; row++) {
            double *value = &values[(row * order) + column];
            if ((row - column) % SPARSE_STEP == 0) {
                fprintf(file, "%" PRId64 " %" PRId64 " ", row + 1, column + 1);
                write_number(kind, value, '.', '\n', file);
            } else {
                *value = 0;
            }
            values[(column * order) + row] = *value;
        }
    }
}

static void write_npy(const double *values, int64_t rows, int64_t columns, bool swapped,
                      bool fortran, FILE *file) {
    const bool big_endian = swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    char header[NPY_HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '%cf8', 'fortran_order': %s, 'shape': (%" PRId64 ", %" PRId64 "), }",
             big_endian ? '>' : '<', fortran ? "True" : "False", rows, columns);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, NPY_HEADER_BYTES, 0, NPY_HEADER_BYTES - 1,
            header);
    for (int64_t i = 0; i < rows * columns; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[fortran ? (i % rows * columns) + (i / rows) : i], sizeof bits);
        bits = swapped ? __builtin_bswap64(bits) : bits;
        fwrite(&bits, sizeof bits, 1, file);
    }
}

static void write_native(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    (void)kind;
    write_npy(values, order, order, false, false, file);
}

static void write_swapped(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    (void)kind;
    write_npy(values, order, order, true, false, file);
}

static void write_fortran(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    (void)kind;
    write_npy(values, order, order, false, true, file);
}

/* The same values, in a shape that cannot be transposed in place. */
static void write_tall(const sample_kind *kind, double *values, int64_t order, FILE *file) {
    (void)kind;
    write_npy(values, 2 * order, order / 2, false, true, file);
}

const sample_kind sample_kinds[] = {{"mtx/array/17-digits", 17, write_array},
                                    {"mtx/array/6-digits", 6, write_array},
                                    {"mtx/array/integers", 0, write_array},
                                    {"mtx/coordinate/17-digits", 17, write_coordinates},
                                    {"csv/commas/17-digits", 17, write_commas},
                                    {"csv/commas/integers", 0, write_commas},
                                    {"csv/semicolons/6-digits", 6, write_semicolons},
                                    {"npy/native", 17, write_native},
                                    {"npy/swapped", 17, write_swapped},
                                    {"npy/fortran/square", 17, write_fortran},
                                    {"npy/fortran/tall", 17, write_tall},
                                    {0}};

double *sample_write(const sample_kind *kind, int64_t order, const char *path) {
    double *values = malloc((size_t)(order * order) * sizeof *values);
    FILE *file = fopen(path, "wb");
    if (!values || !file) {
        bench_fail("cannot write %s", path);
    }
    uint64_t state = 1;
    for (int64_t i = 0; i < order * order; i++) {
        uint64_t bits = bench_random(&state);
        values[i] = kind->digits ? ldexp((double)(int64_t)bits, -61) : (double)(bits & 0xFF);
    }
    kind->write(kind, values, order, file);
    if (ferror(file) | fclose(file)) {
        bench_fail("cannot write %s", path);
    }
    return values;
}
