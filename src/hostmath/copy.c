/* Copies, which pass through scratch in blocks so that any two layouts meet in the cache. */
#include "hostmath/copy.h"

enum { BLOCK_ROWS = 512, BLOCK_COLUMNS = 32 };

typedef struct copy {
    view from; /* a matrix like `to`, or a packed triangle */
    view to;
    band band;
} copy;

static void share_strips(const team *crew, team_task *task, const copy *job) {
    double cycles = cycles_for(crew->kernels, 0, (double)job->to.rows * (double)job->to.columns);
    team_share(crew, members_for(cycles, crew->members), divide_up(job->to.columns, BLOCK_COLUMNS),
               task, job);
}

static void copy_strip(const team *alone, const void *context, int64_t strip) {
    const copy *job = context;
    int64_t column = strip * BLOCK_COLUMNS;
    int64_t columns = min_i64(BLOCK_COLUMNS, job->to.columns - column);
    range rows = band_rows(job->band, job->to.rows, column, columns);
    for (int64_t row = rows.first; row < rows.end; row += BLOCK_ROWS) {
        int64_t height = min_i64(BLOCK_ROWS, rows.end - row);
        band part = band_from(job->band, row, column);
        view from = window(job->from, row, column, height, columns);
        view to = window(job->to, row, column, height, columns);
        if (from.row_stride != 1) {
            from = pack_columns(alone, from, part, a_area(alone));
        }
        alone->kernels->unpack(1, from.data, from.column_stride, 0, &to, part);
    }
}

void copy_band(const team *crew, view from, view to, band part) {
    if (from.data == to.data) {
        return;
    }
    copy job = {from, to, part};
    if (runs_along_rows(from)) {
        job = (copy){transposed(from), transposed(to), band_transposed(part)};
    }
    share_strips(crew, copy_strip, &job);
}

typedef struct copy_batch {
    const ingot_matrix *from;
    const ingot_matrix *to;
    band band;
} copy_batch;

static void copy_item(const team *crew, const void *context, int64_t index) {
    const copy_batch *batch = context;
    copy_band(crew, view_of(batch->from, index), view_of(batch->to, index), batch->band);
}

ingot_status hostmath_copy(const hostmath *host, const ingot_matrix *from, const ingot_matrix *to,
                           bool lower_only) {
    const kernel_table *kernels = kernels_for(host, to->type);
    double cycles = cycles_for(kernels, 0, (double)to->rows * (double)to->columns);
    return team_run_batch(host, kernels, to->batch, cycles, copy_item,
                          &(copy_batch){from, to, lower_only ? LOWER_TRIANGLE : EVERYTHING});
}

/* Where row 0 of a column would be, in a triangle packed column after column. */
static int64_t packed_column(band triangle, int64_t order, int64_t column) {
    return triangle.lowest == 0 ? column * (2 * order - column - 1) / 2 : column * (column + 1) / 2;
}

static void expand_strip(const team *alone, const void *context, int64_t strip) {
    const copy *job = context;
    const kernel_table *kernels = alone->kernels;
    int64_t column = strip * BLOCK_COLUMNS;
    int64_t columns = min_i64(BLOCK_COLUMNS, job->to.columns - column);
    range rows = band_rows(job->band, job->to.rows, column, columns);
    for (int64_t row = rows.first; row < rows.end; row += BLOCK_ROWS) {
        int64_t height = min_i64(BLOCK_ROWS, rows.end - row);
        int64_t step = padded_step(kernels->type, height);
        view block = column_major(a_area(alone), kernels->type, height, columns, step);
        for (int64_t j = 0; j < columns; j++) {
            int64_t start = packed_column(job->band, job->to.rows, column + j) + row;
            view line = window(job->from, start, 0, height, 1);
            pack_columns(alone, line, band_from(job->band, row, column + j),
                         element_at(block, 0, j));
        }
        view to = window(job->to, row, column, height, columns);
        kernels->unpack(1, block.data, step, 0, &to, band_from(job->band, row, column));
    }
}

typedef struct expansion {
    const ingot_matrix *packed;
    const ingot_matrix *full;
    bool by_rows;
} expansion;

static void expand_item(const team *crew, const void *context, int64_t index) {
    const expansion *batch = context;
    copy job = {view_of(batch->packed, index), view_of(batch->full, index), LOWER_TRIANGLE};
    if (batch->by_rows) {
        job = (copy){job.from, transposed(job.to), UPPER_TRIANGLE};
    }
    share_strips(crew, expand_strip, &job);
}

ingot_status hostmath_expand(const hostmath *host, const ingot_matrix *packed, bool by_rows,
                             const ingot_matrix *full) {
    const kernel_table *kernels = kernels_for(host, full->type);
    double cycles = cycles_for(kernels, 0, (double)full->rows * (double)full->rows);
    return team_run_batch(host, kernels, full->batch, cycles, expand_item,
                          &(expansion){packed, full, by_rows});
}
