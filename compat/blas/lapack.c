#include "lapack.h"

#include "engine.h"
#include "packed.h"

#include <math.h>

/* Where the arguments stand in the Fortran routine. The triangle is first, and n second. */
typedef struct positions {
    int a;
    int b;
} positions;

static positions positions_for(int steps) {
    int a = steps & SOLVES ? 4 : 3;
    return (positions){a, steps & IS_PACKED ? a + 1 : a + 2};
}

static int check_arguments(const routine *self, int steps, const lapack_problem *problem) {
    positions at = positions_for(steps);
    bool by_rows = problem->layout == ROW_MAJOR;
    int least = by_rows || problem->n > 0 ? problem->n : 1;
    bool a_fits = (steps & IS_PACKED) || problem->a.leading >= least;
    bool b_fits =
        !(steps & SOLVES) || problem->b.leading >= (by_rows ? problem->right_hand_sides : least);
    int short_leading = !a_fits ? at.a + 1 : !b_fits ? at.b + 1 : 0;
    if (!is_layout(problem->layout)) {
        return routine_refuse_info(self, -1);
    }
    if (by_rows && short_leading) {
        return routine_refuse_info(self, -(short_leading + 1));
    }
    int position = !triangle_of(problem->triangle) ? 1
                   : problem->n < 0                ? 2
                   : problem->right_hand_sides < 0 ? 3
                                                   : short_leading;
    return position ? routine_refuse(self, position) : 0;
}

static bool run_has_nan(const routine *self, const void *data, int64_t first, int64_t end) {
    int found = 0;
    if (self->type == INGOT_F64) {
        for (int64_t i = first; i < end; i++) {
            found |= isnan(((const double *)data)[i]);
        }
    } else {
        for (int64_t i = first; i < end; i++) {
            found |= isnan(((const float *)data)[i]);
        }
    }
    return found;
}

static bool a_has_nan(const routine *self, int steps, const lapack_problem *problem, bool by_rows) {
    int64_t n = problem->n;
    if (steps & IS_PACKED) {
        return run_has_nan(self, problem->a.data, 0, n * (n + 1) / 2);
    }
    bool found = false;
    for (int64_t line = 0; line < n && !found; line++) {
        int64_t start = line * problem->a.leading;
        found = run_has_nan(self, problem->a.data, by_rows ? start : start + line,
                            by_rows ? start + line + 1 : start + n);
    }
    return found;
}

static bool b_has_nan(const routine *self, const lapack_problem *problem) {
    bool by_rows = problem->layout == ROW_MAJOR;
    int64_t length = by_rows ? problem->right_hand_sides : problem->n;
    int64_t lines = by_rows ? problem->n : problem->right_hand_sides;
    bool found = false;
    for (int64_t line = 0; line < lines && !found; line++) {
        int64_t start = line * problem->b.leading;
        found = run_has_nan(self, problem->b.data, start, start + length);
    }
    return found;
}

int lapack_run(routine *self, int steps, const lapack_problem *problem) {
    engine_enter(self);
    int info = check_arguments(self, steps, problem);
    if (info != 0 || problem->n == 0) {
        return info;
    }
    int n = problem->n;
    bool by_rows = lower_lies_by_rows(problem->layout, triangle_of(problem->triangle));
    if ((steps & REFUSES_NAN) && lapacke_checks_for_nan()) {
        if (a_has_nan(self, steps, problem, by_rows)) {
            return -(positions_for(steps).a + 1);
        }
        if (b_has_nan(self, problem)) {
            return -(positions_for(steps).b + 1);
        }
    }
    ingot_matrix x =
        matrix_of(self, problem->layout == ROW_MAJOR, problem->b, n, problem->right_hand_sides);
    if (steps & IS_PACKED) {
        packed_triangle a = {(void *)problem->a.data, self->type, n, .upper = by_rows};
        return steps & FACTORS ? packed_factor(&a) : packed_solve(&a, &x);
    }
    ingot_matrix lower = matrix_of(self, by_rows, problem->a, n, n);
    info = steps & FACTORS ? engine_cholesky(&lower) : 0;
    if (info == 0 && (steps & SOLVES)) {
        ingot_matrix upper = matrix_of(self, !by_rows, problem->a, n, n);
        engine_solve((triangle_form){.diagonal_of_roots = true}, 1, &lower, &x);
        engine_solve((triangle_form){.upper = true, .diagonal_of_roots = true}, 1, &upper, &x);
    }
    return info;
}
