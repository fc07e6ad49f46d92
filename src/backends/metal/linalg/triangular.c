/* Cholesky and the triangular solve, in f32 and in place. A matrix that is too large for a
 * workspace is halved. MPS gets a clean copy of each of the rest, one matrix at a time, since it
 * does not say what it does to the other triangle or to a batch's status. Small matrices get a
 * thread each. */
#include "backends/metal/linalg/linalg.h"

#include "backends/metal/linalg/mps.h"
#include "backends/metal/transfer.h"
#include "base/integer.h"

enum { LARGEST_SMALL_ORDER = 32 };
enum { MATRIX_WORKSPACE, SOURCE_WORKSPACE, RESULT_WORKSPACE };

/* A matrix as [first; below, last], with the part above left out. */
typedef struct halves {
    metal_view first;
    metal_view below;
    metal_view last;
} halves;

static halves halves_of(metal_view a) {
    int64_t half = round_up(a.rows / 2, LARGEST_SMALL_ORDER);
    return (halves){view_window(a, 0, 0, half, half), view_window(a, half, 0, a.rows, half),
                    view_window(a, half, half, a.rows, a.rows)};
}

static bool fits_workspace(const metal_encoder *encoder, metal_view a) {
    return a.rows * a.rows <= workspace_elements(encoder);
}

static ingot_status solve_on_mps(metal_encoder *encoder, metal_view a, metal_view x) {
    metal_view b;
    metal_view solution;
    TRY(view_in_workspace(encoder, SOURCE_WORKSPACE, x, &b));
    TRY(view_in_workspace(encoder, RESULT_WORKSPACE, x, &solution));
    TRY(view_blend(encoder, b, x, (blending){.alpha = 1}));
    for (int64_t i = 0; i < x.batch; i++) {
        TRY(mps_solve(encoder, view_members(a, i, 1), view_members(b, i, 1),
                      view_members(solution, i, 1)));
    }
    return view_blend(encoder, x, solution, (blending){.alpha = 1});
}

static ingot_status solve_in_workspace(metal_encoder *encoder, metal_view a, metal_view x,
                                       bool unit_diagonal) {
    int64_t limit = workspace_elements(encoder);
    int64_t columns = min_i64(x.columns, limit / a.rows);
    int64_t members = limit / (a.rows * max_i64(a.rows, columns));
    triangle_parameters cleaning = {.above = ABOVE_ZERO, .unit_diagonal = unit_diagonal};
    for (int64_t first = 0; first < x.batch; first += members) {
        metal_view some = view_members(a, first, members);
        metal_view clean;
        TRY(view_in_workspace(encoder, MATRIX_WORKSPACE, some, &clean));
        TRY(view_copy_triangle(encoder, clean, some, cleaning));
        for (int64_t column = 0; column < x.columns; column += columns) {
            TRY(solve_on_mps(
                encoder, clean,
                view_window(view_members(x, first, members), 0, column, x.rows, columns)));
        }
    }
    return INGOT_OK;
}

static ingot_status solve_lower(metal_encoder *encoder, metal_view a, metal_view x,
                                bool unit_diagonal) {
    if (a.rows <= LARGEST_SMALL_ORDER) {
        solve_parameters solving = {view_strided(x), view_strided(a), a.rows, unit_diagonal};
        return metal_launch(encoder, &(builtin_launch){BUILTIN_solve_small,
                                                       {x.columns, 1, x.batch},
                                                       &solving,
                                                       sizeof solving,
                                                       {x.start.buffer, a.start.buffer}});
    }
    if (fits_workspace(encoder, a)) {
        return solve_in_workspace(encoder, a, x, unit_diagonal);
    }
    halves parts = halves_of(a);
    metal_view top = view_window(x, 0, 0, parts.first.rows, x.columns);
    metal_view bottom = view_window(x, parts.first.rows, 0, x.rows, x.columns);
    TRY(solve_lower(encoder, parts.first, top, unit_diagonal));
    TRY(metal_multiply(encoder, (metal_product){-1, parts.below, top, 1, bottom, false}));
    return solve_lower(encoder, parts.last, bottom, unit_diagonal);
}

static metal_view upside_down(metal_view view) {
    view.start = view_window(view, view.rows - 1, 0, 1, 1).start;
    view.row_stride = -view.row_stride;
    return view;
}

ingot_status metal_solve(metal_encoder *encoder, const command *work) {
    const solve_command *solve = &work->solve;
    metal_view a = view_of(work, solve->a);
    metal_view x = view_of(work, solve->x);
    if (solve->x.data != solve->b.data || solve->alpha != 1) {
        TRY(view_blend(encoder, x, view_of(work, solve->b),
                       (blending){.alpha = (float)solve->alpha}));
    }
    /* Read from the last row and column, an upper triangle is a lower one. */
    if (solve->upper) {
        a = view_transposed(upside_down(view_transposed(upside_down(a))));
        x = upside_down(x);
    }
    return solve_lower(encoder, a, x, solve->unit_diagonal);
}

/* Where a block's failures go. */
typedef struct pivots {
    metal_place statuses;
    int64_t first; /* how many come before the block's */
} pivots;

static ingot_status launch_on_factors(metal_encoder *encoder, metal_builtin kernel, int64_t width,
                                      metal_view factor, pivots noted, objc_id verdict) {
    factor_parameters factoring = {view_strided(factor), factor.rows, noted.statuses.offset,
                                   noted.first};
    return metal_launch(encoder,
                        &(builtin_launch){kernel,
                                          {width, 1, factor.batch},
                                          &factoring,
                                          sizeof factoring,
                                          {factor.start.buffer, noted.statuses.buffer, verdict}});
}

/* The result starts as zeros, so wherever MPS stops, the next pivot is not positive. Its own status
 * has no offset in its buffer, and so can serve only one matrix. */
static ingot_status factor_on_mps(metal_encoder *encoder, metal_view factor, pivots noted) {
    metal_view source;
    metal_view result;
    metal_place verdict;
    TRY(view_in_workspace(encoder, SOURCE_WORKSPACE, factor, &source));
    TRY(view_in_workspace(encoder, RESULT_WORKSPACE, factor, &result));
    TRY(metal_workspace(encoder, MATRIX_WORKSPACE, sizeof(int32_t), &verdict));
    TRY(view_copy_triangle(encoder, source, factor,
                           (triangle_parameters){.above = ABOVE_MIRRORED}));
    TRY(view_clear(encoder, result));
    TRY(metal_fill(encoder, verdict, 0, sizeof(int32_t)));
    for (int64_t i = 0; i < factor.batch; i++) {
        TRY(mps_factor(encoder, view_members(source, i, 1), view_members(result, i, 1),
                       factor.batch == 1 ? verdict.buffer : NULL));
    }
    TRY(launch_on_factors(encoder, BUILTIN_find_pivot, 1, result, noted, verdict.buffer));
    return view_blend(encoder, factor, result, (blending){.alpha = 1, .lower_only = true});
}

static ingot_status factor_in_place(metal_encoder *encoder, metal_view factor, pivots noted) {
    if (factor.rows <= LARGEST_SMALL_ORDER) {
        return launch_on_factors(encoder, BUILTIN_factor_small, 1, factor, noted, NULL);
    }
    if (fits_workspace(encoder, factor)) {
        int64_t members = workspace_elements(encoder) / (factor.rows * factor.rows);
        for (int64_t first = 0; first < factor.batch; first += members) {
            pivots theirs = {place_after(noted.statuses, first * (int64_t)sizeof(int32_t)),
                             noted.first};
            TRY(factor_on_mps(encoder, view_members(factor, first, members), theirs));
        }
        return INGOT_OK;
    }
    halves parts = halves_of(factor);
    metal_view across = view_transposed(parts.below);
    TRY(factor_in_place(encoder, parts.first, noted));
    TRY(solve_lower(encoder, parts.first, across, false));
    TRY(metal_multiply(encoder, (metal_product){-1, parts.below, across, 1, parts.last, true}));
    noted.first += parts.first.rows;
    return factor_in_place(encoder, parts.last, noted);
}

/* Zeroed. If the program has none, the batch owns them, and they are read when it has ended. */
static ingot_status find_statuses(metal_encoder *encoder, const command *work, metal_place *place) {
    int64_t bytes = work->cholesky.factor.batch * (int64_t)sizeof(int32_t);
    if (work->cholesky.status) {
        *place = metal_place_of(work, (uintptr_t)work->cholesky.status);
        return metal_fill(encoder, *place, 0, bytes);
    }
    TRY(metal_new_place(encoder->device, bytes, true, place));
    return metal_add_step(
        encoder, (metal_step){.kind = STEP_VERDICT, .object = place->buffer, .work = work});
}

ingot_status metal_cholesky(metal_encoder *encoder, const command *work) {
    static const long packings[] = {[STORED_FULL] = PACKED_NOT,
                                    [STORED_BY_COLUMNS] = PACKED_BY_COLUMNS,
                                    [STORED_BY_ROWS] = PACKED_BY_ROWS};
    const cholesky_command *cholesky = &work->cholesky;
    metal_view factor = view_of(work, cholesky->factor);
    pivots noted = {0};
    TRY(find_statuses(encoder, work, &noted.statuses));
    if (cholesky->a.data != cholesky->factor.data) {
        triangle_parameters unpacking = {.packing = packings[cholesky->storage],
                                         .above = ABOVE_KEPT};
        TRY(view_copy_triangle(encoder, factor, view_of(work, cholesky->a), unpacking));
    }
    TRY(factor_in_place(encoder, factor, noted));
    return launch_on_factors(encoder, BUILTIN_mark_failures, factor.rows, factor, noted, NULL);
}
