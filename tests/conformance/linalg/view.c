#include "view.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN = 256 };

layout random_layout(random_state *random, layout last) {
    return (layout)random_between(random, BY_ROWS, last);
}

int64_t random_extent(random_state *random, int64_t limit) {
    int64_t kind = random_between(random, 0, 9);
    int64_t extent = random_between(random, 1, limit);
    if (kind < 2) {
        extent = random_between(random, kind, 5);
    } else if (kind < 6) {
        extent = ((extent + 15) / 16 * 16) + (kind < 4 ? 0 : random_between(random, -1, 1));
    }
    return extent < limit ? extent : limit;
}

static void lay_out_lines(ingot_matrix *view, layout kind, random_state *random) {
    bool by_rows = kind == BY_ROWS || kind == PADDED_ROWS || kind == ODD_ROWS;
    int64_t line = by_rows ? view->columns : view->rows;
    int64_t gap = 0;
    if (kind == PADDED_ROWS || kind == PADDED_COLUMNS) {
        line = ((line / 16) + 1) * 16;
        gap = 16 * random_between(random, 0, 2);
    } else if (kind == ODD_ROWS || kind == ODD_COLUMNS) {
        line = (line + 1) | 1;
        gap = random_between(random, 0, 3);
    }
    view->row_stride = by_rows ? line : 1;
    view->column_stride = by_rows ? 1 : line;
    view->batch_stride = (line * (by_rows ? view->rows : view->columns)) + gap;
}

static void scatter(ingot_matrix *view, random_state *random) {
    static const int64_t unused_strides[] = {0, 1, -7, INT64_C(1) << 40};
    int64_t *strides[] = {&view->row_stride, &view->column_stride, &view->batch_stride};
    const int64_t extents[] = {view->rows, view->columns, view->batch};
    int64_t first = random_between(random, 0, 2);
    int64_t direction = random_between(random, 1, 2);
    int64_t step = random_between(random, 1, 2);
    for (int64_t level = 0; level < 3; level++) {
        int64_t axis = (first + (level * direction)) % 3;
        if (extents[axis] <= 1) {
            *strides[axis] = PICK(random, unused_strides);
            continue;
        }
        *strides[axis] = random_bits(random) % 2 ? step : -step;
        step = (step * extents[axis]) + random_between(random, 0, 2);
    }
}

static void choose_strides(ingot_matrix *view, layout kind, random_state *random) {
    if (kind < SCATTERED) {
        lay_out_lines(view, kind, random);
    } else if (kind == SCATTERED) {
        scatter(view, random);
    } else {
        lay_out_lines(view, random_layout(random, ODD_COLUMNS), random);
    }
    if (kind == SHARED_BATCH) {
        view->batch_stride = 0;
    } else if (kind == REPEATING) {
        int64_t *stride = random_bits(random) % 2 ? &view->row_stride : &view->column_stride;
        *stride = random_bits(random) % 2 ? 0 : random_between(random, -1, 8);
    }
}

int64_t lay_out(ingot_matrix *view, layout kind, random_state *random, int64_t *origin) {
    choose_strides(view, kind, random);
    const int64_t strides[] = {view->row_stride, view->column_stride, view->batch_stride};
    const int64_t extents[] = {view->rows, view->columns, view->batch};
    int64_t below = MARGIN;
    int64_t above = MARGIN;
    for (int axis = 0; axis < 3; axis++) {
        int64_t reach = extents[axis] > 1 ? (extents[axis] - 1) * strides[axis] : 0;
        *(reach < 0 ? &below : &above) += llabs(reach);
    }
    if (kind == ODD_ROWS || kind == ODD_COLUMNS) {
        below += random_between(random, 0, 7) | 1;
    } else if (kind == SCATTERED) {
        below += random_between(random, 0, 7);
    }
    *origin = below;
    return below + above + 1;
}

static int64_t index_of(ingot_matrix view, int64_t matrix, int64_t row, int64_t column) {
    return (matrix * view.batch_stride) + (row * view.row_stride) + (column * view.column_stride);
}

double view_get(ingot_matrix view, int64_t matrix, int64_t row, int64_t column) {
    int64_t index = index_of(view, matrix, row, column);
    switch (view.type) {
    case INGOT_F16:
        return ingot_f16_to_float(((const uint16_t *)view.data)[index]);
    case INGOT_BF16:
        return ingot_bf16_to_float(((const uint16_t *)view.data)[index]);
    case INGOT_F32:
        return ((const float *)view.data)[index];
    default:
        return ((const double *)view.data)[index];
    }
}

void view_set(ingot_matrix view, int64_t matrix, int64_t row, int64_t column, double value) {
    int64_t index = index_of(view, matrix, row, column);
    switch (view.type) {
    case INGOT_F16:
        ((uint16_t *)view.data)[index] = ingot_f16_from_double(value);
        break;
    case INGOT_BF16:
        ((uint16_t *)view.data)[index] = ingot_bf16_from_double(value);
        break;
    case INGOT_F32:
        ((float *)view.data)[index] = (float)value;
        break;
    default:
        ((double *)view.data)[index] = value;
    }
}

/* The elements of a part that lie in one row, or in one column, of a matrix. */
typedef struct run {
    int64_t first;
    int64_t end;
} run;

static run run_of(part which, bool along_rows, int64_t line, int64_t length) {
    if (which == WHOLE) {
        return (run){0, length};
    }
    return (which == LOWER_PART) == along_rows ? (run){0, line + 1} : (run){line, length};
}

static bool runs_along_rows(ingot_matrix view) {
    return llabs(view.column_stride) <= llabs(view.row_stride);
}

void view_fill(ingot_matrix view, part which, element_source *source, random_state *random) {
    bool along_rows = runs_along_rows(view);
    position at = {.rows = view.rows, .columns = view.columns, .type = view.type, .random = random};
    int64_t *line = along_rows ? &at.row : &at.column;
    int64_t *along = along_rows ? &at.column : &at.row;
    for (int64_t matrix = 0; matrix < view.batch; matrix++) {
        for (*line = 0; *line < (along_rows ? view.rows : view.columns); ++*line) {
            run span = run_of(which, along_rows, *line, along_rows ? view.columns : view.rows);
            for (*along = span.first; *along < span.end; ++*along) {
                view_set(view, matrix, at.row, at.column, source(&at));
            }
        }
    }
}

void view_copy(ingot_matrix destination, ingot_matrix source, part which) {
    bool along_rows = runs_along_rows(source);
    ingot_matrix lines = along_rows ? source : ingot_transposed(source);
    int64_t size = ingot_type_size(source.type);
    for (int64_t matrix = 0; matrix < lines.batch; matrix++) {
        for (int64_t line = 0; line < lines.rows; line++) {
            run span = run_of(which, along_rows, line, lines.columns);
            int64_t together = lines.column_stride == 1 ? span.end - span.first : 1;
            for (int64_t along = span.first; along < span.end; along += together) {
                int64_t offset = index_of(lines, matrix, line, along) * size;
                memcpy((char *)destination.data + offset, (const char *)source.data + offset,
                       (size_t)(together * size));
            }
        }
    }
}

void poison(void *memory, ingot_type type, int64_t count) {
    if (type == INGOT_F64) {
        for (int64_t index = 0; index < count; index++) {
            ((uint64_t *)memory)[index] = 0x7FF5A5A5A5A5A5A5U;
        }
        return;
    }
    /* The bf16 pattern, twice over, is a signalling NaN in f32 too. */
    uint16_t pattern = type == INGOT_F16 ? 0x7D5A : 0x7FA5;
    int64_t halves = count * ingot_type_size(type) / 2;
    for (int64_t index = 0; index < halves; index++) {
        ((uint16_t *)memory)[index] = pattern;
    }
}

double unit_roundoff(ingot_type type) {
    static const double values[] = {
        [INGOT_F16] = 0x1p-11, [INGOT_BF16] = 0x1p-8, [INGOT_F32] = 0x1p-24, [INGOT_F64] = 0x1p-53};
    return values[type];
}

double smallest_subnormal(ingot_type type) {
    static const double values[] = {[INGOT_F16] = 0x1p-24,
                                    [INGOT_BF16] = 0x1p-133,
                                    [INGOT_F32] = 0x1p-149,
                                    [INGOT_F64] = 0x1p-1074};
    return values[type];
}

double uniform_source(const position *at) {
    return random_uniform(at->random, -1, 1);
}
