/* Cholesky of tiny matrices, one to a lane: the textbook algorithm, with vectors for numbers.
 *
 * A group of LANES matrices becomes one matrix of vectors, through transposes within blocks. It is
 * factored looking left, WIDTH columns at a time. A bad pivot leaves 0 or NaN on the diagonal, and
 * spoils only what comes after it in its own lane. */
#ifndef INGOT_HOSTMATH_KERNELS_FACTOR_LANES_H
#define INGOT_HOSTMATH_KERNELS_FACTOR_LANES_H

#include "hostmath/kernels/tile.h"

enum { WIDTH = 4 };

typedef struct lane_matrix {
    vector *data;
    int64_t order;
    int64_t step;
} lane_matrix;

/* A group in the caller's memory, as lines: the rows or the columns of the lower triangle,
 * whichever lie together. Spare lanes repeat the last matrix. */
typedef struct lane_lines {
    real *matrices[LANES];
    int64_t line_stride;
    int64_t element_stride;
} lane_lines;

/* BLOCK_LANES neighbours in each matrix, and the vectors that stand for them. */
INLINE void move_block(bool inward, const lane_lines *lines, int64_t offset, vector *vectors,
                       int64_t step) {
    vector square[BLOCK_LANES];
    real *places[BLOCK_LANES][BLOCKS];
    UNROLLED
    for (int64_t i = 0; i < BLOCK_LANES; i++) {
        UNROLLED
        for (int64_t block = 0; block < BLOCKS; block++) {
            places[i][block] = lines->matrices[i + (block * BLOCK_LANES)] + offset;
        }
        square[i] = inward ? load_blocks((const real *const *)places[i]) : vectors[i * step];
    }
    transpose_blocks(square);
    UNROLLED
    for (int64_t i = 0; i < BLOCK_LANES; i++) {
        if (inward) {
            vectors[i * step] = square[i];
        } else {
            store_blocks(places[i], square[i]);
        }
    }
}

/* The same for LANES neighbours, of which only some are `written` outward. Matrices that are a page
 * apart share one set of the cache, so a line of it may not last from one block to the next. */
INLINE void move_vector(bool inward, const lane_lines *lines, int64_t offset, vector *vectors,
                        int64_t step, range written) {
    vector square[LANES];
    UNROLLED
    for (int64_t i = 0; i < LANES; i++) {
        square[i] = inward ? load(lines->matrices[i] + offset) : vectors[i * step];
    }
    transpose(square);
    UNROLLED
    for (int64_t i = 0; i < LANES; i++) {
        if (inward) {
            vectors[i * step] = square[i];
        } else {
            store_lanes(lines->matrices[i] + offset, lanes_between(written.first, written.end),
                        square[i]);
        }
    }
}

INLINE void move_element(bool inward, const lane_lines *lines, int64_t offset, real *lanes) {
    UNROLLED
    for (int64_t lane = 0; lane < LANES; lane++) {
        real *element = lines->matrices[lane] + offset;
        *(inward ? lanes + lane : element) = *(inward ? element : lanes + lane);
    }
}

/* A line of contiguous elements. Where masks are cheap it moves in vectors that count from the
 * matrix's edge, and so keep to the lines of the cache. A line's last block or vector overlaps the
 * one before. Some of the other triangle may be read, and goes unused. */
INLINE void move_line(bool inward, const lane_lines *lines, int64_t start, range along,
                      int64_t order, vector *vectors, int64_t step) {
    int64_t i = along.first;
    if (HAS_CHEAP_MASKS && order >= LANES && (!inward || along.end - i > BLOCK_LANES)) {
        while (i < along.end) {
            int64_t at = i >= order - LANES ? order - LANES : vector_start(i);
            i = at + LANES;
            move_vector(inward, lines, start + at, vectors + (at * step), step,
                        lanes_of(along, at));
        }
    }
    for (; !HAS_CHEAP_MASKS && BLOCKS > 1 && along.end - i >= LANES; i += LANES) {
        move_vector(inward, lines, start + i, vectors + (i * step), step, (range){0, LANES});
    }
    for (; i < along.end; i += BLOCK_LANES) {
        int64_t at = min_i64(i, max_i64(along.end - BLOCK_LANES, 0));
        move_block(inward, lines, start + at, vectors + (at * step), step);
    }
}

/* A line that is shorter than a block is written by elements. */
INLINE void move_lines(bool inward, bool are_rows, const lane_lines *lines, lane_matrix a) {
    int64_t step = are_rows ? a.step : 1;
    for (int64_t line = 0; line < a.order; line++) {
        range along = are_rows ? (range){0, line + 1} : (range){line, a.order};
        vector *vectors = a.data + (are_rows ? line : line * a.step);
        int64_t start = line * lines->line_stride;
        if (lines->element_stride == 1 &&
            (inward ? a.order : along.end - along.first) >= BLOCK_LANES) {
            move_line(inward, lines, start, along, a.order, vectors, step);
            continue;
        }
        for (int64_t i = along.first; i < along.end; i++) {
            move_element(inward, lines, start + (i * lines->element_stride),
                         (real *)(vectors + (i * step)));
        }
    }
}

INLINE void move_groups(bool inward, const ingot_matrix *batch, int64_t first, int64_t groups,
                        lane_matrix a) {
    view one = view_of(batch, 0);
    bool are_rows = runs_along_rows(one);
    lane_lines lines = {.line_stride = are_rows ? one.row_stride : one.column_stride,
                        .element_stride = are_rows ? one.column_stride : one.row_stride};
    for (; groups > 0; groups--, first += LANES, a.data += a.order * a.step) {
        UNROLLED
        for (int64_t lane = 0; lane < LANES; lane++) {
            lines.matrices[lane] = (real *)batch->data +
                                   (min_i64(first + lane, batch->batch - 1) * batch->batch_stride);
        }
        if (are_rows) {
            move_lines(inward, true, &lines, a);
        } else {
            move_lines(inward, false, &lines, a);
        }
    }
}

KERNEL void gather_groups(const ingot_matrix *batch, int64_t first, int64_t groups, vector *a) {
    move_groups(true, batch, first, groups, (lane_matrix){a, batch->rows, batch->rows | 1});
}

KERNEL void scatter_groups(const ingot_matrix *batch, int64_t first, int64_t groups, vector *a) {
    move_groups(false, batch, first, groups, (lane_matrix){a, batch->rows, batch->rows | 1});
}

/* `rows` rows from `row` down in `columns` columns from `first` on, less what the first `depth`
 * columns contribute. On the diagonal, only the lower triangle. */
INLINE void reduce_in_lanes(int rows, int columns, bool diagonal, lane_matrix a, int64_t row,
                            int64_t first, int64_t depth, vector rest[WIDTH][WIDTH]) {
    UNROLLED
    for (int j = 0; j < columns; j++) {
        UNROLLED
        for (int i = diagonal ? j : 0; i < rows; i++) {
            rest[j][i] = ZERO;
        }
    }
    ROLLED
    for (const vector *earlier = a.data; earlier < a.data + (depth * a.step); earlier += a.step) {
        vector down[WIDTH];
        UNROLLED
        for (int i = 0; i < rows; i++) {
            down[i] = earlier[row + i];
        }
        UNROLLED
        for (int j = 0; j < columns; j++) {
            vector across = diagonal ? down[j] : earlier[first + j];
            UNROLLED
            for (int i = diagonal ? j : 0; i < rows; i++) {
                rest[j][i] = accumulate(down[i], across, rest[j][i]);
            }
        }
    }
    UNROLLED
    for (int j = 0; j < columns; j++) {
        UNROLLED
        for (int i = diagonal ? j : 0; i < rows; i++) {
            rest[j][i] = a.data[row + i + ((first + j) * a.step)] - rest[j][i];
        }
    }
}

INLINE lane_matrix group_of(lane_matrix a, int64_t group) {
    return (lane_matrix){a.data + (group * a.order * a.step), a.order, a.step};
}

/* The groups take turns at each column, so that their square roots overlap. */
INLINE void factor_diagonals_in_lanes(int count, lane_matrix all, int64_t groups, int64_t first,
                                      vector reciprocals[][WIDTH]) {
    UNROLLED
    for (int j = 0; j < count; j++) {
        for (int64_t group = 0; group < groups; group++) {
            lane_matrix a = group_of(all, group);
            vector *square = a.data + (first * (a.step + 1));
            vector rest[WIDTH][WIDTH];
            reduce_in_lanes(count - j, count - j, true, a, first + j, first + j, j == 0 ? first : 0,
                            rest);
            vector root = square_root(rest[0][0]);
            square += j * (a.step + 1);
            square[0] = root;
            reciprocals[group][j] = 1 / root;
            UNROLLED
            for (int i = 1; i < count - j; i++) {
                rest[0][i] *= reciprocals[group][j];
                square[i] = rest[0][i];
                UNROLLED
                for (int later = 1; later <= i; later++) {
                    square[i + (later * a.step)] =
                        multiply_add(-rest[0][i], rest[0][later], rest[later][i]);
                }
            }
        }
    }
}

INLINE void factor_rows_in_lanes(int rows, lane_matrix a, int64_t row, int64_t first,
                                 const vector reciprocals[WIDTH]) {
    vector rest[WIDTH][WIDTH];
    reduce_in_lanes(rows, WIDTH, false, a, row, first, first, rest);
    UNROLLED
    for (int j = 0; j < WIDTH; j++) {
        vector *column = a.data + ((first + j) * a.step);
        UNROLLED
        for (int i = 0; i < rows; i++) {
            rest[j][i] *= reciprocals[j];
            column[row + i] = rest[j][i];
            UNROLLED
            for (int later = j + 1; later < WIDTH; later++) {
                rest[later][i] = multiply_add(-rest[j][i], column[first + later], rest[later][i]);
            }
        }
    }
}

/* The memory of the matrices that come next, to be asked for a little at a time. */
typedef struct upcoming {
    const char *data;
    int64_t bytes;
} upcoming;

INLINE upcoming upcoming_of(const ingot_matrix *batch, int64_t first, int64_t count) {
    bool is_dense = batch->batch_stride > 0 && batch->batch_stride <= 2 * batch->rows * batch->rows;
    if (!is_dense || first >= batch->batch) {
        return (upcoming){NULL, 0};
    }
    int64_t stride = batch->batch_stride * REAL_BYTES;
    return (upcoming){(const char *)batch->data + (first * stride), count * stride};
}

KERNEL void factor_groups(vector *data, int64_t order, int64_t step, int64_t groups,
                          upcoming next) {
    const lane_matrix all = {data, order, step};
    int64_t asked = 0;
    for (int64_t first = 0; first < order; first += WIDTH) {
        vector reciprocals[MOST_LANE_GROUPS][WIDTH];
        if (order - first >= WIDTH) {
            factor_diagonals_in_lanes(WIDTH, all, groups, first, reciprocals);
        } else if (order - first == 3) {
            factor_diagonals_in_lanes(3, all, groups, first, reciprocals);
        } else if (order - first == 2) {
            factor_diagonals_in_lanes(2, all, groups, first, reciprocals);
        } else {
            factor_diagonals_in_lanes(1, all, groups, first, reciprocals);
        }
        for (int64_t group = 0; group < groups; group++) {
            lane_matrix a = group_of(all, group);
            int64_t row = first + WIDTH;
            for (int64_t rows = 0; row < order; row += rows) {
                /* There are about order^2 / 24 such steps for each group. */
                for (int i = 0; i < 26 * VECTOR_BYTES / 64 && asked < next.bytes;
                     i++, asked += 64) {
                    prefetch_to_level2(next.data, asked);
                }
                rows = order - row == 4 ? 2 : min_i64(order - row, 3);
                if (rows == 3) {
                    factor_rows_in_lanes(3, a, row, first, reciprocals[group]);
                } else if (rows == 2) {
                    factor_rows_in_lanes(2, a, row, first, reciprocals[group]);
                } else {
                    factor_rows_in_lanes(1, a, row, first, reciprocals[group]);
                }
            }
        }
    }
}

/* A comparison gives -1 in each lane where it holds. */
INLINE void find_statuses(lane_matrix a, int32_t *statuses, int64_t count) {
    integers sound = ZERO < 1;
    integers first_bad = -sound;
    for (int64_t i = 0; i < a.order; i++) {
        sound &= a.data[i * (a.step + 1)] > 0;
        first_bad -= sound;
    }
    first_bad &= ~sound;
    UNROLLED
    for (int64_t lane = 0; lane < LANES; lane++) {
        if (count >= LANES || lane < count) {
            statuses[lane] = (uint8_t)first_bad[lane];
        }
    }
}

KERNEL void factor_lanes(const cholesky_batch *batch, int64_t first, int64_t count, void *scratch) {
    int64_t order = batch->a->rows;
    int64_t step = order | 1;
    int64_t groups = divide_up(count, LANES);
    gather_groups(batch->a, first, groups, scratch);
    factor_groups(scratch, order, step, groups, upcoming_of(batch->a, first + count, count));
    scatter_groups(batch->factor, first, groups, scratch);
    for (int64_t group = 0; group < groups; group++) {
        lane_matrix a = group_of((lane_matrix){scratch, order, step}, group);

        find_statuses(a, batch->statuses + first + (group * LANES), count - (group * LANES));
    }
}

#endif
