#include "factors.h"

#include "lapack.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LARGEST_CHECKED_IN_FULL = 2000 };

typedef struct cholesky_trial {
    cholesky_case problem;
    dense *matrices; /* the lower triangle of each A, as it was stored */
    operand *a;
    operand *factor;
    operand *status;
    operand *b;
    operand *x;
    operand *logdet;
} cholesky_trial;

double backward_tolerance(ingot_type type, ingot_precision precision, int64_t n) {
    double tolerance = (8 + (4 * sqrt((double)n))) * unit_roundoff(type);
    return tolerance + (type == INGOT_F32 && precision == INGOT_PRECISION_TF32 ? 0x1p-9 : 0);
}

/* The eigenvalues of the part off the diagonal lie within 1.16 sqrt(n) of 0. */
static double well_conditioned(const position *at) {
    double value = uniform_source(at);
    return at->row == at->column ? (1.6 * sqrt((double)at->rows)) + 2 + value : value;
}

cholesky_case random_cholesky(ingot_type type, int64_t n, random_state *random) {
    static const int64_t right_sides[] = {1, 1, 1, 2, 5, 33};
    cholesky_case problem = {
        .type = type, .n = n, .batch = 1, .family = "well-conditioned", .source = well_conditioned};
    problem.triangle = random_bits(random) % 2 ? INGOT_LOWER : INGOT_UPPER;
    problem.storage = (factor_storage)random_between(random, IN_PLACE, PACKED);
    problem.right_sides = PICK(random, right_sides);
    problem.solve_in_place = random_bits(random) % 2;
    problem.without_status = random_bits(random) % 4 == 0;
    problem.a = random_layout(random, SHARED_BATCH);
    problem.factor = random_layout(random, SCATTERED);
    problem.b = random_layout(random, REPEATING);
    problem.x = random_layout(random, SCATTERED);
    problem.seed = random_bits(random) % 1000000;
    return problem;
}

static bool is_flawed(const cholesky_case *problem, int64_t matrix) {
    return problem->flaw != NO_FLAW && (problem->batch == 1 || matrix % 3 == 1);
}

/* The view in which the triangle is the lower one. */
static ingot_matrix as_lower(const cholesky_case *problem, ingot_matrix view) {
    return problem->triangle == INGOT_LOWER ? view : ingot_transposed(view);
}

/* A view of the one place that holds element (row, column) of each lower triangle. */
static ingot_matrix stored_element(const cholesky_trial *made, int64_t row, int64_t column) {
    const cholesky_case *problem = &made->problem;
    if (problem->storage != PACKED) {
        return ingot_window(as_lower(problem, made->a->view), row, column, 1, 1);
    }
    int64_t index = problem->triangle == INGOT_LOWER
                        ? row + (column * ((2 * problem->n) - column - 1) / 2)
                        : column + (row * (row + 1) / 2);
    return ingot_window(made->a->view, index, 0, 1, 1);
}

static double flawed_value(const cholesky_case *problem, const position *at, double value) {
    bool on_diagonal = at->row == at->column;
    if (problem->flaw == NEGATIVE_PIVOT) {
        bool chosen = at->row == problem->flawed_row || at->row == problem->n - 1;
        return chosen && on_diagonal ? -value : value;
    }
    if (at->row != problem->flawed_row) {
        return value;
    }
    if (problem->flaw == ZERO_PIVOT) {
        return 0;
    }
    return at->column == (problem->flaw == NAN_PIVOT ? at->row : at->row / 2) ? NAN : value;
}

static void fill_matrices(cholesky_trial *made, random_state *random) {
    const cholesky_case *problem = &made->problem;
    int64_t n = problem->n;
    position at = {.rows = n, .columns = n, .type = problem->type, .random = random};
    made->matrices = host_alloc(problem->batch * (int64_t)sizeof(dense));
    for (int64_t matrix = 0; matrix < problem->batch; matrix++) {
        made->matrices[matrix] = (dense){host_alloc(n * n * 8), n, n};
        bool repeats = matrix > 0 && made->a->view.batch_stride == 0;
        for (at.row = 0; at.row < n; at.row++) {
            for (at.column = 0; at.column <= at.row; at.column++) {
                ingot_matrix place = stored_element(made, at.row, at.column);
                double value = problem->source(&at);
                if (is_flawed(problem, matrix)) {
                    value = flawed_value(problem, &at, value);
                }
                if (!repeats) {
                    view_set(place, matrix, 0, 0, value);
                }
                dense_row(made->matrices[matrix], at.row)[at.column] =
                    view_get(place, matrix, 0, 0);
            }
        }
    }
}

static ingot_status record_cholesky(const void *context) {
    const cholesky_trial *made = context;
    const cholesky_case *problem = &made->problem;
    ingot_linalg_options options = {.size = sizeof options, .precision = problem->precision};
    ingot_status status = (problem->storage == PACKED ? ingot_cholesky_packed : ingot_cholesky)(
        test_queue, problem->triangle, made->a->view, made->factor->view,
        made->status ? made->status->view.data : NULL, &options);
    if (status == INGOT_OK && made->x) {
        status = ingot_cholesky_solve(test_queue, problem->triangle, made->factor->view,
                                      made->b->view, made->x->view, &options);
    }
    if (status == INGOT_OK && made->logdet) {
        status = ingot_cholesky_logdet(test_queue, made->factor->view, made->logdet->view, NULL);
    }
    return status;
}

static relation backward_claim(const cholesky_case *problem, const char *name, int64_t matrix) {
    return (relation){.name = name,
                      .matrix = matrix,
                      .batch = problem->batch,
                      .alpha = 1,
                      .extended = problem->type == INGOT_F64,
                      .relative = backward_tolerance(problem->type, problem->precision, problem->n),
                      .by_norms = true};
}

bool sums_from_zero(void) {
    return test_device_is_cpu() || test_device_is_metal();
}

static double error_of_lapack(relation claim, ingot_type type, bool upper) {
    claim.name = "A = L L^T of LAPACK";
    dense factor = lapack_factor(claim.actual, type, upper);
    claim.a = claim.b_transposed = factor;
    double error = check_relation(&claim);
    free(factor.values);
    return error;
}

static void judge_factor(const cholesky_trial *made, int64_t matrix, dense factor) {
    relation claim = backward_claim(&made->problem, "A = L L^T", matrix);
    claim.a = claim.b_transposed = factor;
    claim.actual = made->matrices[matrix];
    claim.lower_only = claim.b_is_triangle = true;
    claim.in_full = made->problem.against_lapack && factor.rows <= LARGEST_CHECKED_IN_FULL;
    double error = check_relation(&claim);
    if (made->problem.against_lapack) {
        double of_lower = error_of_lapack(claim, made->problem.type, false);
        double of_upper = error_of_lapack(claim, made->problem.type, true);
        bool by_worse = made->problem.by_worse_triangle || sums_from_zero();
        double lapack_error = by_worse ? fmax(of_lower, of_upper) : fmin(of_lower, of_upper);
        print_message("%s, n = %" PRId64 " in %s: %.2f of LAPACK's backward error\n",
                      made->problem.family, factor.rows, ingot_type_name(made->problem.type),
                      error / lapack_error);
        if (!(error <= 2 * lapack_error)) {
            trial_fail("backward error %.3g, against LAPACK's %.3g", error, lapack_error);
        }
    }
}

static void judge_solution(const cholesky_trial *made, int64_t matrix) {
    relation claim = backward_claim(&made->problem, "B = A X", matrix);
    claim.relative *= 3; /* a factor and two solves */
    claim.a = made->matrices[matrix];
    for (int64_t row = 0; row < claim.a.rows; row++) {
        for (int64_t column = 0; column < row; column++) {
            dense_row(claim.a, column)[row] = dense_row(claim.a, row)[column];
        }
    }
    claim.b_transposed = dense_copy(ingot_transposed(made->x->view), matrix, WHOLE);
    claim.actual = dense_copy(made->b->before, matrix, WHOLE);
    check_relation(&claim);
    free(claim.b_transposed.values);
    free(claim.actual.values);
}

static void judge_logdet(const cholesky_trial *made, int64_t matrix, dense factor) {
    long double expected = 0;
    double magnitude = 0;
    for (int64_t row = 0; row < factor.rows; row++) {
        double term = 2 * log(dense_row(factor, row)[row]);
        expected += term;
        magnitude += fabs(term) + 1;
    }
    double actual = view_get(made->logdet->view, matrix, 0, 0);
    double bound = ((double)(factor.rows + 4) * unit_roundoff(INGOT_F64) * magnitude) +
                   (unit_roundoff(made->logdet->view.type) * fabs((double)expected));
    if (!agrees(actual, expected, bound)) {
        trial_fail("log det[%" PRId64 "] is %.17g, not %.17g", matrix, actual, (double)expected);
    }
}

static void judge_failed_solution(const cholesky_trial *made, int64_t matrix) {
    for (int64_t row = 0; row < made->problem.n; row++) {
        for (int64_t column = 0; column < made->problem.right_sides; column++) {
            double value = view_get(made->x->view, matrix, row, column);
            if (!isnan(value)) {
                trial_fail("X[%" PRId64 "](%" PRId64 ", %" PRId64 ") of a failed factor is %g",
                           matrix, row, column, value);
            }
        }
    }
}

static void judge_matrix(const cholesky_trial *made, int64_t matrix) {
    const cholesky_case *problem = &made->problem;
    bool flawed = is_flawed(problem, matrix);
    int64_t expected = flawed ? problem->flawed_row + 1 : 0;
    int64_t status = made->status ? ((const int32_t *)made->status->view.data)[matrix] : expected;
    if (status != expected) {
        trial_fail("status[%" PRId64 "] is %" PRId64 ", not %" PRId64, matrix, status, expected);
    }
    dense factor = dense_copy(as_lower(problem, made->factor->view), matrix, LOWER_PART);
    for (int64_t row = 0; row < problem->n; row++) {
        double pivot = dense_row(factor, row)[row];
        if (flawed ? !isnan(pivot) : !(pivot > 0)) {
            trial_fail("diagonal element %" PRId64 " of %s factor %" PRId64 " is %g", row,
                       flawed ? "failed" : "good", matrix, pivot);
            break;
        }
    }
    if (!flawed) {
        judge_factor(made, matrix, factor);
    }
    if (made->x) {
        (flawed ? judge_failed_solution : judge_solution)(made, matrix);
        judge_logdet(made, matrix, factor);
    }
    free(factor.values);
}

static void make_factor_operands(cholesky_trial *made) {
    const cholesky_case *problem = &made->problem;
    int64_t n = problem->n;
    int64_t batch = problem->batch;
    layout input = problem->flaw != NO_FLAW && problem->a == SHARED_BATCH ? BY_ROWS : problem->a;
    made->a = made->factor = trial_operand("factor", problem->type, n, n, batch, problem->factor);
    trial_output(made->factor, problem->triangle == INGOT_LOWER ? LOWER_PART : UPPER_PART);
    if (problem->storage == SEPARATE) {
        made->a = trial_operand("A", problem->type, n, n, batch, input);
    } else if (problem->storage == PACKED) {
        input = input == PADDED_ROWS ? BY_ROWS : input;
        made->a = trial_operand("packed A", problem->type, n * (n + 1) / 2, 1, batch, input);
    }
    if (!problem->without_status) {
        made->status = trial_operand("status", INGOT_I32, batch, 1, 1, ODD_COLUMNS);
        trial_output(made->status, WHOLE);
    }
}

static void make_solve_operands(cholesky_trial *made, random_state *random) {
    const cholesky_case *problem = &made->problem;
    int64_t batch = problem->batch;
    made->b = made->x =
        trial_operand("X", problem->type, problem->n, problem->right_sides, batch, problem->x);
    if (!problem->solve_in_place) {
        made->b =
            trial_operand("B", problem->type, problem->n, problem->right_sides, batch, problem->b);
    }
    view_fill(made->b->view, WHOLE, uniform_source, random);
    ingot_type result_type = random_bits(random) % 2 ? INGOT_F32 : INGOT_F64;
    made->logdet = trial_operand("log det", result_type, 1, 1, batch, SCATTERED);
    trial_output(made->x, WHOLE);
    trial_output(made->logdet, WHOLE);
}

void check_cholesky(cholesky_case problem) {
    static const char *const precisions[] = {"default", "ieee", "tf32"};
    static const char *const flaws[] = {"no flaw", "a negative pivot", "a zero pivot",
                                        "a NaN pivot", "a NaN in a row"};
    random_state *random = trial_begin(
        problem.seed, "cholesky %s n=%" PRId64 ", %s precision, %s data, %s (row %" PRId64 ")",
        problem.triangle == INGOT_LOWER ? "lower" : "upper", problem.n,
        precisions[problem.precision], problem.family, flaws[problem.flaw], problem.flawed_row);
    cholesky_trial made = {.problem = problem};
    make_factor_operands(&made);
    fill_matrices(&made, random);
    bool wait_fails = problem.flaw != NO_FLAW && problem.without_status;
    if (!wait_fails) {
        make_solve_operands(&made, random);
    }
    bool ran = trial_run(record_cholesky, &made,
                         wait_fails ? INGOT_ERROR_NOT_POSITIVE_DEFINITE : INGOT_OK);
    for (int64_t matrix = 0; matrix < problem.batch; matrix++) {
        if (ran) {
            judge_matrix(&made, matrix);
        }
        free(made.matrices[matrix].values);
    }
    free(made.matrices);
    trial_end();
}
