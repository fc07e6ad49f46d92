#include "solves.h"

#include "factors.h"
#include "reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct solve_trial {
    solve_case problem;
    operand *a;
    operand *b;
    operand *x;
} solve_trial;

solve_case random_solve(int64_t form, int64_t n, int64_t right_sides, random_state *random) {
    static const double alphas[] = {1, 1, -1, 0.7, -2.5};
    solve_case problem = {.side = form & 1 ? INGOT_RIGHT : INGOT_LEFT,
                          .triangle = form & 2 ? INGOT_UPPER : INGOT_LOWER,
                          .transpose = form & 4 ? INGOT_TRANSPOSE : INGOT_NO_TRANSPOSE,
                          .diagonal = form & 8 ? INGOT_UNIT : INGOT_NON_UNIT,
                          .type = form & 16 ? INGOT_F64 : INGOT_F32,
                          .n = n,
                          .right_sides = right_sides,
                          .batch = 1};
    problem.alpha = PICK(random, alphas);
    problem.in_place = random_bits(random) % 2;
    problem.a = random_layout(random, SHARED_BATCH);
    problem.b = random_layout(random, REPEATING);
    problem.x = random_layout(random, SCATTERED);
    problem.seed = random_bits(random) % 1000000;
    return problem;
}

/* Every form is a lower triangle on the left, in views that are transposed and run backward. */
static bool matrix_is_transposed(const solve_case *problem) {
    return (problem->transpose == INGOT_TRANSPOSE) != (problem->side == INGOT_RIGHT);
}

static bool runs_backward(const solve_case *problem) {
    return (problem->triangle == INGOT_UPPER) != matrix_is_transposed(problem);
}

static ingot_matrix rows_reversed(ingot_matrix view) {
    if (view.rows > 1) {
        view.data =
            (char *)view.data + ((view.rows - 1) * view.row_stride * ingot_type_size(view.type));
        view.row_stride = -view.row_stride;
    }
    return view;
}

static ingot_matrix plain_matrix(const solve_case *problem, ingot_matrix a) {
    a = matrix_is_transposed(problem) ? ingot_transposed(a) : a;
    if (runs_backward(problem)) {
        a = ingot_transposed(rows_reversed(ingot_transposed(rows_reversed(a))));
    }
    return a;
}

static ingot_matrix plain_sides(const solve_case *problem, ingot_matrix sides) {
    sides = problem->side == INGOT_RIGHT ? ingot_transposed(sides) : sides;
    return runs_backward(problem) ? rows_reversed(sides) : sides;
}

static double triangle_source(const position *at) {
    double value = uniform_source(at);
    return at->row == at->column ? value + copysign(1, value) : value / sqrt((double)at->rows);
}

static void fill_solve(const solve_trial *made, random_state *random) {
    const solve_case *problem = &made->problem;
    ingot_matrix a = plain_matrix(problem, made->a->view);
    ingot_matrix b = plain_sides(problem, made->b->view);
    view_fill(a, LOWER_PART, triangle_source, random);
    view_fill(b, WHOLE, uniform_source, random);
    for (int64_t matrix = 0; matrix < a.batch && problem->diagonal == INGOT_UNIT; matrix++) {
        for (int64_t row = 0; row < a.rows; row++) {
            view_set(a, matrix, row, row, NAN);
        }
    }
    int64_t row = 2 * problem->n / 3;
    if (problem->hazard == NAN_IN_B || problem->hazard == INF_IN_B) {
        view_set(b, 0, row, b.columns / 2, problem->hazard == NAN_IN_B ? NAN : INFINITY);
    } else if (problem->hazard == NAN_IN_A) {
        view_set(a, 0, row, row / 2, NAN);
    } else if (problem->hazard == ZERO_ON_DIAGONAL) {
        view_set(a, 0, row, row, 0);
    }
}

static ingot_status record_solve(const void *context) {
    const solve_trial *made = context;
    const solve_case *problem = &made->problem;
    ingot_linalg_options options = {.size = sizeof options, .precision = problem->precision};
    return ingot_trsm(test_queue, problem->side, problem->triangle, problem->transpose,
                      problem->diagonal, problem->alpha, made->a->view, made->b->view,
                      made->x->view, &options);
}

/* Where a residual says nothing, each solution is compared with that of plain substitution. */
static void compare_with_substitution(const relation *claim, double alpha) {
    int64_t n = claim->a.rows;
    double *expected = host_alloc(n * 8);
    for (int64_t column = 0; column < claim->actual.columns; column++) {
        for (int64_t row = 0; row < n; row++) {
            expected[row] = 0;
            if (alpha != 0) {
                const double *line = dense_row(claim->a, row);
                double rest = alpha * dense_row(claim->actual, row)[column];
                for (int64_t index = 0; index < row; index++) {
                    rest -= line[index] * expected[index];
                }
                expected[row] = rest / line[row];
            }
            double actual = dense_row(claim->b_transposed, column)[row];
            if (!agrees(actual, expected[row], 10 * fabs(alpha) * claim->relative)) {
                trial_fail("X[%" PRId64 "], step %" PRId64 " of right side %" PRId64
                           ", is %.17g, not %.17g",
                           claim->matrix, row, column, actual, expected[row]);
            }
        }
    }
    free(expected);
}

static void judge_solve(const solve_trial *made, int64_t matrix) {
    const solve_case *problem = &made->problem;
    relation claim = {.name = "B = A X / alpha, in the order of substitution",
                      .matrix = matrix,
                      .batch = problem->batch,
                      .a = dense_copy(plain_matrix(problem, made->a->before), matrix, LOWER_PART),
                      .b_transposed = dense_copy(
                          ingot_transposed(plain_sides(problem, made->x->view)), matrix, WHOLE),
                      .actual = dense_copy(plain_sides(problem, made->b->before), matrix, WHOLE),
                      .extended = problem->type == INGOT_F64,
                      .relative = backward_tolerance(problem->type, problem->precision, problem->n),
                      .by_norms = true};
    for (int64_t row = 0; row < problem->n && problem->diagonal == INGOT_UNIT; row++) {
        dense_row(claim.a, row)[row] = 1;
    }
    if (problem->alpha == 0 || problem->hazard != NO_HAZARD) {
        compare_with_substitution(&claim, problem->alpha);
    } else {
        claim.alpha = 1 / problem->alpha;
        check_relation(&claim);
    }
    free(claim.a.values);
    free(claim.b_transposed.values);
    free(claim.actual.values);
}

void check_solve(solve_case problem) {
    static const char *const precisions[] = {"default", "ieee", "tf32"};
    static const char *const hazards[] = {"finite data", "a NaN in B", "an Inf in B", "a NaN in A",
                                          "a zero on the diagonal"};
    bool left = problem.side == INGOT_LEFT;
    random_state *random =
        trial_begin(problem.seed, "trsm %s %s %s %s alpha=%g, %s precision, %s",
                    left ? "left" : "right", problem.triangle == INGOT_LOWER ? "lower" : "upper",
                    problem.transpose == INGOT_TRANSPOSE ? "transposed" : "as-is",
                    problem.diagonal == INGOT_UNIT ? "unit" : "non-unit", problem.alpha,
                    precisions[problem.precision], hazards[problem.hazard]);
    int64_t rows = left ? problem.n : problem.right_sides;
    int64_t columns = left ? problem.right_sides : problem.n;
    solve_trial made = {.problem = problem};
    made.a = trial_operand("A", problem.type, problem.n, problem.n, problem.batch, problem.a);
    made.b = made.x = trial_operand("X", problem.type, rows, columns, problem.batch, problem.x);
    trial_output(made.x, WHOLE);
    if (!problem.in_place) {
        made.b = trial_operand("B", problem.type, rows, columns, problem.batch, problem.b);
    }
    if (problem.alpha != 0) {
        fill_solve(&made, random);
    }
    if (trial_run(record_solve, &made, INGOT_OK)) {
        for (int64_t matrix = 0; matrix < problem.batch; matrix++) {
            judge_solve(&made, matrix);
        }
    }
    trial_end();
}
