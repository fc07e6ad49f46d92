/* Cholesky factors. A large matrix is halved until one kernel can factor it in the cache, which
 * turns nearly all of the work into solves and products. Tiny ones go one to a vector lane. */
#include "hostmath/copy.h"
#include "hostmath/product.h"
#include "hostmath/solve.h"

#include <math.h>

enum { LEAF_ORDER = 384, LARGEST_IN_LANES = 32 };

static void set_element(view matrix, int64_t row, int64_t column, double value) {
    void *element = element_at(matrix, row, column);
    if (matrix.type == INGOT_F64) {
        *(double *)element = value;
    } else {
        *(float *)element = (float)value;
    }
}

static double get_element(view matrix, int64_t row, int64_t column) {
    const void *element = element_at(matrix, row, column);
    return matrix.type == INGOT_F64 ? *(const double *)element : *(const float *)element;
}

/* Returns the status. */
static int64_t factor_matrix(const team *crew, view a, view factor) {
    const kernel_table *kernels = crew->kernels;
    if (a.rows <= LEAF_ORDER) {
        view work = pack_columns(crew, a, LOWER_TRIANGLE, b_area(crew));
        int64_t status = kernels->factor(work.data, work.rows, work.column_stride);
        kernels->unpack(1, work.data, work.column_stride, 0, &factor, LOWER_TRIANGLE);
        return status;
    }

    int64_t cut = halve_order(kernels, a.rows);
    int64_t rest = a.rows - cut;
    view top = window(factor, 0, 0, cut, cut);
    view below = window(factor, cut, 0, rest, cut);
    view corner = window(factor, cut, cut, rest, rest);
    int64_t status = factor_matrix(crew, window(a, 0, 0, cut, cut), top);
    if (status != 0) {
        return status;
    }
    solve(crew, &(triangular_system){.alpha = 1,
                                     .a = top,
                                     .b = transposed(window(a, cut, 0, rest, cut)),
                                     .x = transposed(below)});
    copy_band(crew, window(a, cut, cut, rest, rest), corner, LOWER_TRIANGLE);
    multiply(crew, &(product){-1, 1, below, transposed(below), corner, LOWER_TRIANGLE});
    status = factor_matrix(crew, corner, corner);
    return status != 0 ? cut + status : 0;
}

typedef struct cholesky_batch {
    const ingot_matrix *a;
    const ingot_matrix *factor;
    int32_t *statuses;
} cholesky_batch;

static void factor_item(const team *crew, const void *context, int64_t index) {
    const cholesky_batch *batch = context;
    view factor = view_of(batch->factor, index);
    batch->statuses[index] = (int32_t)factor_matrix(crew, view_of(batch->a, index), factor);
}

/* One row or column of the lower triangle, whichever lies together in memory, in several matrices;
 * and where it goes in a matrix of vectors. */
typedef struct line {
    view across_batch; /* a row for each matrix */
    panels in_lanes;
} line;

static inline line line_of(const team *crew, const ingot_matrix *matrices, range group,
                           int64_t index, int64_t step) {
    const kernel_table *kernels = crew->kernels;
    view first = view_of(matrices, group.first);
    bool is_row = runs_along_rows(first);
    int64_t column = is_row ? 0 : index;
    int64_t vector_bytes = kernels->lanes * element_bytes(kernels->type);
    return (line){.across_batch = {.data = element_at(first, index, column),
                                   .rows = group.end - group.first,
                                   .columns = is_row ? index + 1 : first.rows - index,
                                   .row_stride = matrices->batch_stride,
                                   .column_stride = is_row ? first.column_stride : first.row_stride,
                                   .type = first.type},
                  .in_lanes = {.data = a_area(crew) + ((index + column * step) * vector_bytes),
                               .step = (is_row ? step : 1) * kernels->lanes,
                               .panel_stride = kernels->tile_rows}};
}

static void factor_group(const team *crew, const void *context, int64_t index) {
    const cholesky_batch *batch = context;
    const kernel_table *kernels = crew->kernels;
    int64_t order = batch->a->rows;
    int64_t step = order | 1;
    range group = {index * kernels->lanes, min_i64((index + 1) * kernels->lanes, batch->a->batch)};
    for (int64_t i = 0; i < order; i++) {
        line from = line_of(crew, batch->a, group, i, step);
        kernels->pack(&from.across_batch, EVERYTHING, &from.in_lanes);
    }
    kernels->factor_lanes(a_area(crew), order, step, batch->statuses + group.first,
                          group.end - group.first);
    for (int64_t i = 0; i < order; i++) {
        line to = line_of(crew, batch->factor, group, i, step);
        kernels->unpack(1, to.in_lanes.data, to.in_lanes.step, 0, &to.across_batch, EVERYTHING);
    }
}

ingot_status hostmath_cholesky(const hostmath *host, const ingot_matrix *a,
                               const ingot_matrix *factor, int32_t *statuses) {
    const kernel_table *kernels = kernels_for(host, a->type);
    cholesky_batch batch = {a, factor, statuses};
    double order = (double)a->rows;
    double cycles = cycles_for(kernels, order * order * order / 6, order * order);
    double pivot_cycles = 40 * order;
    if (a->rows <= LARGEST_IN_LANES && 2 * a->batch > kernels->lanes) {
        return team_run_batch(host, kernels, divide_up(a->batch, kernels->lanes),
                              (cycles * (double)kernels->lanes) + pivot_cycles, factor_group,
                              &batch);
    }
    return team_run_batch(host, kernels, a->batch, cycles + pivot_cycles, factor_item, &batch);
}

void hostmath_mark_failures(const ingot_matrix *factor, const int32_t *statuses) {
    for (int64_t index = 0; index < factor->batch; index++) {
        for (int64_t i = 0; statuses[index] != 0 && i < factor->rows; i++) {
            set_element(view_of(factor, index), i, i, NAN);
        }
    }
}

void hostmath_logdet(const ingot_matrix *factor, const ingot_matrix *result) {
    for (int64_t index = 0; index < factor->batch; index++) {
        view matrix = view_of(factor, index);
        double sum = 0;
        for (int64_t i = 0; i < matrix.rows; i++) {
            sum += log(get_element(matrix, i, i));
        }
        set_element(view_of(result, index), 0, 0, 2 * sum);
    }
}
