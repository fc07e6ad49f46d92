/* Triangular solves, and the pair of them that solves from a Cholesky factor. */
#include "base/integer.h"
#include "linalg/operand.h"
#include "linalg/product.h"

static ingot_status bind_solve(recording *record, const char *a_name, ingot_side side,
                               solve_command *solve, const ingot_linalg_options *options) {
    const operand operands[] = {{a_name, &solve->a, OPERAND_INPUT},
                                {"b", &solve->b, OPERAND_REPLACEABLE},
                                {"x", &solve->x, OPERAND_OUTPUT}};
    TRY(read_precision(options, &solve->precision));
    TRY(operands_check(operands, COUNT_OF(operands)));
    TRY(operands_check_real(operands, COUNT_OF(operands)));
    TRY(check_square(a_name, solve->a));
    ingot_matrix b = solve->b;
    if (solve->a.rows != (side == INGOT_LEFT ? b.rows : b.columns) || solve->x.rows != b.rows ||
        solve->x.columns != b.columns) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the shapes do not match: %s is " SHAPE " on the %s, b is " SHAPE
                    " and x is " SHAPE,
                    a_name, SHAPE_OF(solve->a), side == INGOT_LEFT ? "left" : "right", SHAPE_OF(b),
                    SHAPE_OF(solve->x));
    }
    return operands_bind(record, operands, COUNT_OF(operands));
}

static ingot_status add_solve(recording *record, solve_command solve) {
    solve.alpha = scalar_for(solve.x.type, solve.alpha);
    if (solve.alpha == 0 || view_is_empty(solve.x)) {
        return add_product(record, (product_command){.a = solve.a, .b = solve.b, .c = solve.x});
    }
    return recording_add(record, &(command){.kind = COMMAND_SOLVE, .solve = solve});
}

static void transpose_triangle(solve_command *solve) {
    solve->a = ingot_transposed(solve->a);
    solve->upper = !solve->upper;
}

static ingot_status record_trsm(recording *record, ingot_side side, ingot_transpose transpose,
                                solve_command solve, const ingot_linalg_options *options) {
    TRY(bind_solve(record, "a", side, &solve, options));
    if (transpose == INGOT_TRANSPOSE) {
        transpose_triangle(&solve);
    }
    if (side == INGOT_RIGHT) {
        transpose_triangle(&solve);
        solve.b = ingot_transposed(solve.b);
        solve.x = ingot_transposed(solve.x);
    }
    return add_solve(record, solve);
}

static ingot_status check_trsm_choices(ingot_side side, ingot_triangle triangle,
                                       ingot_transpose transpose, ingot_diagonal diagonal) {
    TRY(check_choice((int)side, INGOT_LEFT, "side", "INGOT_LEFT or INGOT_RIGHT"));
    TRY(check_triangle(triangle));
    TRY(check_choice((int)transpose, INGOT_NO_TRANSPOSE, "transpose",
                     "INGOT_NO_TRANSPOSE or INGOT_TRANSPOSE"));
    return check_choice((int)diagonal, INGOT_NON_UNIT, "diagonal", "INGOT_NON_UNIT or INGOT_UNIT");
}

ingot_status ingot_trsm(ingot_queue *queue, ingot_side side, ingot_triangle triangle,
                        ingot_transpose transpose, ingot_diagonal diagonal, double alpha,
                        ingot_matrix a, ingot_matrix b, ingot_matrix x,
                        const ingot_linalg_options *options) {
    TRY_IN(check_trsm_choices(side, triangle, transpose, diagonal), "trsm");
    solve_command solve = {.alpha = alpha,
                           .a = a,
                           .b = b,
                           .x = x,
                           .upper = triangle == INGOT_UPPER,
                           .unit_diagonal = diagonal == INGOT_UNIT};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_trsm(&record, side, transpose, solve, options)), "trsm");
    return INGOT_OK;
}

static ingot_status record_cholesky_solve(recording *record, ingot_triangle triangle,
                                          solve_command solve,
                                          const ingot_linalg_options *options) {
    TRY(check_triangle(triangle));
    TRY(bind_solve(record, "factor", INGOT_LEFT, &solve, options));
    solve.a = as_lower(triangle, solve.a);
    TRY(add_solve(record, solve));
    transpose_triangle(&solve);
    solve.b = solve.x;
    return add_solve(record, solve);
}

ingot_status ingot_cholesky_solve(ingot_queue *queue, ingot_triangle triangle, ingot_matrix factor,
                                  ingot_matrix b, ingot_matrix x,
                                  const ingot_linalg_options *options) {
    solve_command solve = {.alpha = 1, .a = factor, .b = b, .x = x};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_cholesky_solve(&record, triangle, solve, options)),
           "cholesky_solve");
    return INGOT_OK;
}
