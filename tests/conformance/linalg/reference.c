#include "reference.h"

#include "trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    FULL_CHECK_TERMS = 3000000, /* multiplications that a batch may cost and be checked in full */
    SAMPLED_LINES = 3,
    SUSPECT_ROWS = 3
};

dense dense_copy(ingot_matrix view, int64_t matrix, part which) {
    enum { STRIP = 16 }; /* keeps a transposing copy in the cache */
    dense copy = {host_alloc(view.rows * view.columns * 8), view.rows, view.columns};
    for (int64_t strip = 0; strip < view.columns; strip += STRIP) {
        int64_t end = strip + STRIP < view.columns ? strip + STRIP : view.columns;
        for (int64_t row = 0; row < view.rows; row++) {
            for (int64_t column = strip; column < end; column++) {
                if (which == WHOLE || (which == LOWER_PART ? row >= column : row <= column)) {
                    dense_row(copy, row)[column] = view_get(view, matrix, row, column);
                }
            }
        }
    }
    return copy;
}

bool agrees(double actual, long double expected, double bound) {
    if (isnan(expected)) {
        return isnan(actual);
    }
    return isinf(expected) ? actual == expected : fabsl(actual - expected) <= bound;
}

static long double dot(const double *left, const double *right, int64_t count, bool extended,
                       double *magnitude) {
    double sum = 0;
    double absolute = 0;
    for (int64_t index = 0; index < count; index++) {
        double term = left[index] * right[index];
        sum += term;
        absolute += fabs(term);
    }
    *magnitude = absolute;
    if (!extended || !isfinite(sum)) {
        return sum;
    }
    long double wide = 0;
    for (int64_t index = 0; index < count; index++) {
        wide += (long double)left[index] * right[index];
    }
    return wide;
}

/* The norms are not finite for just the rows that hold an Inf or a NaN. */
static double *row_norms(dense matrix) {
    double *norms = host_alloc(matrix.rows * 8);
    for (int64_t row = 0; row < matrix.rows; row++) {
        dot(dense_row(matrix, row), dense_row(matrix, row), matrix.columns, false, &norms[row]);
        norms[row] = sqrt(norms[row]);
    }
    return norms;
}

typedef struct checker {
    const relation *claim;
    double *a_norms;
    double *b_norms;
} checker;

/* Returns the square of the error, or 0 where the exact value is not finite. */
static double check_element(const checker *check, int64_t row, int64_t column) {
    const relation *claim = check->claim;
    if (claim->lower_only && column > row) {
        return 0;
    }
    double scale = 0;
    long double exact =
        dot(dense_row(claim->a, row), dense_row(claim->b_transposed, column),
            claim->b_is_triangle ? column + 1 : claim->a.columns, claim->extended, &scale);
    exact *= claim->alpha;
    scale = fabs(claim->alpha) *
            (claim->by_norms ? check->a_norms[row] * check->b_norms[column] : scale);
    if (claim->beta != 0) {
        long double old = (long double)claim->beta * dense_row(claim->c, row)[column];
        exact += old;
        scale += fabs((double)old);
    }
    double actual = dense_row(claim->actual, row)[column];
    double bound = (claim->relative * scale) + claim->absolute;
    bound += claim->rounding * (fabs((double)exact) + bound);
    if (!agrees(actual, exact, bound) || (claim->by_norms && !isfinite(scale))) {
        trial_fail("%s[%" PRId64 "](%" PRId64 ", %" PRId64 "): %.17g against the reference's %.17g;"
                   " error %.3g, bound %.3g",
                   claim->name, claim->matrix, row, column, actual, (double)exact,
                   (double)fabsl(actual - exact), bound);
    }
    return isfinite(exact) ? (double)((actual - exact) * (actual - exact)) : 0;
}

static double check_row(const checker *check, int64_t row) {
    double squares = 0;
    for (int64_t column = 0; column < check->claim->actual.columns; column++) {
        squares += check_element(check, row, column);
    }
    return squares;
}

static double check_column(const checker *check, int64_t column) {
    double squares = 0;
    for (int64_t row = 0; row < check->claim->actual.rows; row++) {
        squares += check_element(check, row, column);
    }
    return squares;
}

static double column_weight(int64_t column) {
    random_state random = {(uint64_t)column};
    return random_uniform(&random, 0.5, 1) * (random_bits(&random) % 2 ? 1 : -1);
}

/* Each row's error in actual w = alpha A (B w) + beta C w, against the size of its terms. Columns
 * that are not finite have no weight. In a triangle, B w grows by a column with each row. */
static double *row_discrepancies(const checker *check) {
    const relation *claim = check->claim;
    int64_t depth = claim->a.columns;
    double *discrepancies = host_alloc(claim->actual.rows * 8);
    double *weights = host_alloc(claim->actual.columns * 8);
    double *weighted = host_alloc(depth * 8);
    double weighted_squares = 0;
    int64_t columns = 0;
    for (int64_t row = 0; row < claim->actual.rows; row++) {
        for (; columns < (claim->lower_only ? row + 1 : claim->actual.columns); columns++) {
            if (!isfinite(check->b_norms[columns])) {
                continue;
            }
            weights[columns] = column_weight(columns);
            weighted_squares += check->b_norms[columns] * check->b_norms[columns];
            for (int64_t index = 0; index < depth; index++) {
                weighted[index] +=
                    weights[columns] * dense_row(claim->b_transposed, columns)[index];
            }
        }
        double unused = 0;
        double sum =
            claim->alpha * (double)dot(dense_row(claim->a, row), weighted, depth, false, &unused);
        for (int64_t column = 0; column < columns; column++) {
            double old = claim->beta == 0 ? 0 : claim->beta * dense_row(claim->c, row)[column];
            if (weights[column] != 0) {
                sum += weights[column] * (old - dense_row(claim->actual, row)[column]);
            }
        }
        double scale = (check->a_norms[row] * sqrt(weighted_squares)) + 0x1p-1000;
        discrepancies[row] = isnan(sum) ? INFINITY : fabs(sum) / scale;
    }
    free(weights);
    free(weighted);
    return discrepancies;
}

static void check_suspects(const checker *check) {
    int64_t rows = check->claim->actual.rows;
    double *discrepancies = row_discrepancies(check);
    for (int64_t row = 0; row < rows; row++) {
        if (!isfinite(check->a_norms[row])) {
            check_row(check, row);
            discrepancies[row] = -1;
        }
    }
    for (int64_t column = 0; column < check->claim->actual.columns; column++) {
        if (!isfinite(check->b_norms[column])) {
            check_column(check, column);
        }
    }
    for (int suspect = 0; suspect < SUSPECT_ROWS; suspect++) {
        int64_t worst = 0;
        for (int64_t row = 1; row < rows; row++) {
            worst = discrepancies[row] > discrepancies[worst] ? row : worst;
        }
        check_row(check, worst);
        discrepancies[worst] = -1;
    }
    free(discrepancies);
}

double check_relation(const relation *claim) {
    checker check = {claim, row_norms(claim->a), row_norms(claim->b_transposed)};
    int64_t rows = claim->actual.rows;
    int64_t columns = claim->actual.columns;
    double squares = 0;
    if (claim->in_full || rows * columns * claim->a.columns * claim->batch <= FULL_CHECK_TERMS ||
        rows * columns <= ((2 * SAMPLED_LINES) + SUSPECT_ROWS) * (rows + columns)) {
        for (int64_t row = 0; row < rows; row++) {
            squares += check_row(&check, row);
        }
    } else {
        check_suspects(&check);
        for (int64_t line = 0; line < SAMPLED_LINES; line++) {
            squares += check_row(&check, line * (rows - 1) / (SAMPLED_LINES - 1));
            squares += check_column(&check, line * (columns - 1) / (SAMPLED_LINES - 1));
        }
    }
    free(check.a_norms);
    free(check.b_norms);
    return sqrt(squares);
}
