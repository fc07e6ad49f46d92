#include "cli/system_checks.h"

#include "io/number.h"

#include "base/integer.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>

/* Rounding in a product B B^T moves entry (i, j) by a few eps sqrt(a_ii a_jj), however small the
 * entry itself is. That scale also keeps the check independent of each unknown's unit. */
enum { SYMMETRY_EPSILONS = 128, TILE = 64 };

static double entry(ingot_matrix view, int64_t matrix, int64_t row, int64_t column) {
    return (
        (const double *)view.data)[(matrix * view.batch_stride) + (row * view.columns) + column];
}

ingot_status fail_in_matrix(ingot_status status, const char *name, int64_t matrix, int64_t batch) {
    return batch == 1 ? FAIL_IN(status, "%s", name)
                      : FAIL_IN(status, "%s, matrix %" PRId64, name, matrix + 1);
}

ingot_status check_finite(const char *name, ingot_matrix view) {
    const double *values = view.data;
    const int64_t size = view.rows * view.columns;
    for (int64_t i = 0; i < size * view.batch; i++) {
        if (!isfinite(values[i])) {
            message_set("entry (%" PRId64 ", %" PRId64 ") is %s", (i % size / view.columns) + 1,
                        (i % view.columns) + 1, isnan(values[i]) ? "nan" : "infinite");
            return fail_in_matrix(INGOT_ERROR_ARGUMENT, name, i / size, view.batch);
        }
    }
    return INGOT_OK;
}

static ingot_status check_pair(ingot_matrix view, int64_t matrix, int64_t row, int64_t column,
                               double epsilon) {
    double below = entry(view, matrix, row, column);
    double above = entry(view, matrix, column, row);
    if (below == above) {
        return INGOT_OK;
    }
    double allowed = SYMMETRY_EPSILONS * epsilon * sqrt(fabs(entry(view, matrix, row, row))) *
                     sqrt(fabs(entry(view, matrix, column, column)));
    if (fabs(below - above) <= allowed) {
        return INGOT_OK;
    }
    char spelled[2][NUMBER_TEXT_CAPACITY];
    number_format(INGOT_F64, &below, spelled[0]);
    number_format(INGOT_F64, &above, spelled[1]);
    return FAIL(INGOT_ERROR_ARGUMENT,
                "the matrix is not symmetric: entry (%" PRId64 ", %" PRId64
                ") is %s and entry (%" PRId64 ", %" PRId64 ") is %s; they may differ by %.2g",
                row + 1, column + 1, spelled[0], column + 1, row + 1, spelled[1], allowed);
}

/* A band of rows at a time, so that the mirrored reads stay in the cache. */
static ingot_status check_matrix(ingot_matrix view, int64_t matrix, double epsilon) {
    for (int64_t top = 0; top < view.rows; top += TILE) {
        int64_t bottom = min_i64(top + TILE, view.rows);
        for (int64_t column = 0; column < bottom; column++) {
            for (int64_t row = max_i64(top, column + 1); row < bottom; row++) {
                TRY(check_pair(view, matrix, row, column, epsilon));
            }
        }
    }
    return INGOT_OK;
}

ingot_status check_symmetric(const char *name, ingot_matrix view, double epsilon) {
    for (int64_t matrix = 0; matrix < view.batch && view.rows > 0; matrix++) {
        ingot_status status = check_matrix(view, matrix, epsilon);
        if (status != INGOT_OK) {
            return fail_in_matrix(status, name, matrix, view.batch);
        }
    }
    return INGOT_OK;
}

static double matrix_norm(ingot_matrix view, int64_t matrix) {
    double norm = 0;
    for (int64_t row = 0; row < view.rows; row++) {
        double sum = 0;
        for (int64_t column = 0; column < view.columns; column++) {
            sum += fabs(entry(view, matrix, row, column));
        }
        norm = fmax(norm, sum);
    }
    return norm;
}

/* Unlike fmax(), it keeps a NaN. */
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double column_norm(ingot_matrix view, int64_t matrix, int64_t column) {
    double norm = 0;
    for (int64_t row = 0; row < view.rows; row++) {
        norm = larger(norm, fabs(entry(view, matrix, row, column)));
    }
    return norm;
}

double backward_error(ingot_matrix a, ingot_matrix b, ingot_matrix x, ingot_matrix residual) {
    double worst = 0;
    double a_norm = 0;
    for (int64_t matrix = 0; matrix < x.batch && x.rows > 0; matrix++) {
        a_norm = matrix == 0 || a.batch_stride != 0 ? matrix_norm(a, matrix) : a_norm;
        for (int64_t column = 0; column < x.columns; column++) {
            double error = column_norm(residual, matrix, column);
            double scale =
                (a_norm * column_norm(x, matrix, column)) + column_norm(b, matrix, column);
            worst = larger(worst, error == 0 ? 0 : error / scale);
        }
    }
    return worst;
}
