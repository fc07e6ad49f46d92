#include "packed.h"

#include "engine.h"
#include "hostmath/view.h"

#include <stdlib.h>
#include <string.h>

enum { WORK_MEMORY_ERROR = -1010 };

/* Room for whole columns. The step keeps the elements of a row out of one another's cache set. */
static ingot_matrix allocate_columns(const packed_triangle *a, int64_t columns) {
    int64_t step = round_up(a->order, 32) + 16;
    void *data = aligned_alloc(64, (size_t)step * (size_t)columns * (size_t)element_bytes(a->type));
    return ingot_strided(data, a->type, a->order, columns, 1, step);
}

/* Between `full` and as many packed columns, from `first` on. */
static void move_columns(const packed_triangle *a, int64_t first, ingot_matrix full, bool to_full) {
    int64_t bytes = element_bytes(a->type);
    for (int64_t j = first; j < first + full.columns; j++) {
        int64_t start = a->upper ? j * (j + 1) / 2 : j * (2 * a->order - j + 1) / 2;
        int64_t length = a->upper ? j + 1 : a->order - j;
        char *in_packed = a->data + (start * bytes);
        char *in_full = element_at(view_of(&full, 0), a->upper ? 0 : j, j - first);
        memcpy(to_full ? in_full : in_packed, to_full ? in_packed : in_full, length * bytes);
    }
}

int packed_factor(const packed_triangle *a) {
    ingot_matrix full = allocate_columns(a, a->order);
    if (!full.data) {
        return WORK_MEMORY_ERROR;
    }
    move_columns(a, 0, full, true);
    ingot_matrix lower = a->upper ? ingot_transposed(full) : full;
    int info = engine_cholesky(&lower);
    move_columns(a, 0, full, false);
    free(full.data);
    return info;
}

/* The part that one panel of columns has in solving T X = B, or T^T X = B. */
static void apply_panel(const packed_triangle *t, bool transposed, int64_t first,
                        ingot_matrix panel, ingot_matrix x) {
    int64_t width = panel.columns;
    int64_t others_first = t->upper ? 0 : first + width;
    int64_t others_count = t->upper ? first : t->order - others_first;
    move_columns(t, first, panel, true);
    ingot_matrix square = ingot_window(panel, first, 0, width, width);
    ingot_matrix coupling = ingot_window(panel, others_first, 0, others_count, width);
    ingot_matrix these = ingot_window(x, first, 0, width, x.columns);
    ingot_matrix others = ingot_window(x, others_first, 0, others_count, x.columns);
    if (transposed) {
        square = ingot_transposed(square);
        coupling = ingot_transposed(coupling);
        engine_product(-1, &coupling, &others, 1, &these, false);
    }
    engine_solve((triangle_form){.upper = t->upper != transposed}, 1, &square, &these);
    if (!transposed) {
        engine_product(-1, &coupling, &these, 1, &others, false);
    }
}

/* The factor is unpacked a panel at a time: narrow enough to stay in the cache when there are few
 * right-hand sides, and wide enough for fast products when there are many. */
int packed_solve(const packed_triangle *factor, const ingot_matrix *x) {
    if (x->columns == 0) {
        return 0;
    }
    int64_t order = factor->order;
    int64_t width = min_i64(order, x->columns < 8 ? 32 : 192);
    ingot_matrix room = allocate_columns(factor, width);
    if (!room.data) {
        return WORK_MEMORY_ERROR;
    }
    int64_t count = divide_up(order, width);
    for (int64_t turn = 0; turn < 2 * count; turn++) {
        bool forward = turn < count;
        int64_t first = (forward ? turn : (2 * count) - 1 - turn) * width;
        ingot_matrix panel = ingot_window(room, 0, 0, order, min_i64(width, order - first));
        apply_panel(factor, forward == factor->upper, first, panel, *x);
    }
    free(room.data);
    return 0;
}
