#include "blas.h"

#include "engine.h"

/* Refuses the argument at that position of the Fortran routine, unless the condition holds. */
#define CHECK(position, condition)                \
    do {                                          \
        if (!(condition)) {                       \
            (void)routine_refuse(self, position); \
            return;                               \
        }                                         \
    } while (0)

void blas_gemm(routine *self, int layout, int transpose_a, int transpose_b, int m, int n, int k,
               double alpha, stored a, stored b, double beta, stored c) {
    engine_enter(self);
    bool a_by_rows = lies_by_rows(layout, transpose_a);
    bool b_by_rows = lies_by_rows(layout, transpose_b);
    bool c_by_rows = layout == ROW_MAJOR;
    CHECK(0, is_layout(layout));
    CHECK(1, is_transpose(transpose_a));
    CHECK(2, is_transpose(transpose_b));
    CHECK(3, m >= 0);
    CHECK(4, n >= 0);
    CHECK(5, k >= 0);
    CHECK(8, has_room(a_by_rows, a, m, k));
    CHECK(10, has_room(b_by_rows, b, k, n));
    CHECK(13, has_room(c_by_rows, c, m, n));
    ingot_matrix left = matrix_of(self, a_by_rows, a, m, k);
    ingot_matrix right = matrix_of(self, b_by_rows, b, k, n);
    ingot_matrix result = matrix_of(self, c_by_rows, c, m, n);
    engine_product(alpha, &left, &right, beta, &result, false);
}

void blas_gemv(routine *self, int layout, int transpose, int m, int n, double alpha, stored a,
               strided x, double beta, strided y) {
    engine_enter(self);
    CHECK(0, is_layout(layout));
    CHECK(1, is_transpose(transpose));
    CHECK(2, m >= 0);
    CHECK(3, n >= 0);
    CHECK(6, has_room(layout == ROW_MAJOR, a, m, n));
    CHECK(8, x.increment != 0);
    CHECK(11, y.increment != 0);
    /* Unlike GEMM, the standard does not scale y when the sums are empty. */
    if (m == 0 || n == 0) {
        return;
    }
    int rows = transpose == INGOT_NO_TRANSPOSE ? m : n;
    int columns = transpose == INGOT_NO_TRANSPOSE ? n : m;
    ingot_matrix matrix = matrix_of(self, lies_by_rows(layout, transpose), a, rows, columns);
    ingot_matrix vector = vector_of(self, x, columns);
    ingot_matrix result = vector_of(self, y, rows);
    engine_product(alpha, &matrix, &vector, beta, &result, false);
}

void blas_syrk(routine *self, int layout, int triangle, int transpose, int n, int k, double alpha,
               stored a, double beta, stored c) {
    engine_enter(self);
    bool a_by_rows = lies_by_rows(layout, transpose);
    CHECK(0, is_layout(layout));
    CHECK(1, is_triangle(triangle));
    CHECK(2, is_transpose(transpose));
    CHECK(3, n >= 0);
    CHECK(4, k >= 0);
    CHECK(7, has_room(a_by_rows, a, n, k));
    CHECK(10, has_room(false, c, n, n));
    ingot_matrix left = matrix_of(self, a_by_rows, a, n, k);
    ingot_matrix right = matrix_of(self, !a_by_rows, a, k, n);
    ingot_matrix lower = matrix_of(self, lower_lies_by_rows(layout, triangle), c, n, n);
    engine_product(alpha, &left, &right, beta, &lower, true);
}

static triangle_form form_of(int triangle, bool transposed, int diagonal) {
    return (triangle_form){.upper = (triangle == INGOT_UPPER) != transposed,
                           .unit_diagonal = diagonal == INGOT_UNIT};
}

void blas_trsm(routine *self, int layout, int side, int triangle, int transpose, int diagonal,
               int m, int n, double alpha, stored a, stored b) {
    engine_enter(self);
    bool right = side == INGOT_RIGHT;
    bool by_rows = layout == ROW_MAJOR;
    int order = right ? n : m;
    CHECK(0, is_layout(layout));
    CHECK(1, is_side(side));
    CHECK(2, is_triangle(triangle));
    CHECK(3, is_transpose(transpose));
    CHECK(4, is_diagonal(diagonal));
    CHECK(5, m >= 0);
    CHECK(6, n >= 0);
    CHECK(9, has_room(false, a, order, order));
    CHECK(11, has_room(by_rows, b, m, n));
    /* X op(A) = B is op(A)^T X^T = B^T. */
    bool transposed = (transpose != INGOT_NO_TRANSPOSE) != right;
    ingot_matrix coefficients = matrix_of(self, by_rows != transposed, a, order, order);
    ingot_matrix unknowns = matrix_of(self, by_rows != right, b, order, right ? m : n);
    if (alpha == 0) {
        engine_product(0, &coefficients, &unknowns, 0, &unknowns, false);
    } else {
        engine_solve(form_of(triangle, transposed, diagonal), alpha, &coefficients, &unknowns);
    }
}

void blas_trsv(routine *self, int layout, int triangle, int transpose, int diagonal, int n,
               stored a, strided x) {
    engine_enter(self);
    CHECK(0, is_layout(layout));
    CHECK(1, is_triangle(triangle));
    CHECK(2, is_transpose(transpose));
    CHECK(3, is_diagonal(diagonal));
    CHECK(4, n >= 0);
    CHECK(6, has_room(false, a, n, n));
    CHECK(8, x.increment != 0);
    if (n > 0) {
        ingot_matrix coefficients = matrix_of(self, lies_by_rows(layout, transpose), a, n, n);
        ingot_matrix unknowns = vector_of(self, x, n);
        engine_solve(form_of(triangle, transpose != INGOT_NO_TRANSPOSE, diagonal), 1, &coefficients,
                     &unknowns);
    }
}
