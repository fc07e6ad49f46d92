#include "backends/metal/linalg/view.h"

#include "backends/metal/transfer.h"
#include "base/integer.h"

/* Enough to keep any of Apple's GPUs busy. */
enum { MOST_WORKSPACE_ELEMENTS = 4096 * 4096 };

metal_view view_of(const command *work, ingot_matrix matrix) {
    bool is_empty = matrix.rows == 0 || matrix.columns == 0 || matrix.batch == 0;
    return (metal_view){.start = is_empty ? (metal_place){0}
                                          : metal_place_of(work, (uintptr_t)matrix.data),
                        .type = matrix.type,
                        .rows = matrix.rows,
                        .columns = matrix.columns,
                        .batch = matrix.batch,
                        .row_stride = matrix.rows > 1 && !is_empty ? matrix.row_stride : 0,
                        .column_stride = matrix.columns > 1 && !is_empty ? matrix.column_stride : 0,
                        .batch_stride = matrix.batch > 1 && !is_empty ? matrix.batch_stride : 0};
}

metal_view view_packed(metal_place start, ingot_type type, metal_view like) {
    return (metal_view){start,      type,         like.rows, like.columns,
                        like.batch, like.columns, 1,         like.rows * like.columns};
}

static int64_t packed_bytes(metal_view view) {
    return view.batch * view.rows * view.columns * ingot_type_size(view.type);
}

ingot_status view_in_workspace(metal_encoder *encoder, int which, metal_view like,
                               metal_view *view) {
    *view = view_packed((metal_place){0}, INGOT_F32, like);
    return metal_workspace(encoder, which, packed_bytes(*view), &view->start);
}

int64_t workspace_elements(const metal_encoder *encoder) {
    int64_t share = encoder->device->options.workspace_limit / WORKSPACE_COUNT;
    return min_i64(share / (int64_t)sizeof(float), MOST_WORKSPACE_ELEMENTS);
}

metal_view view_transposed(metal_view view) {
    return (metal_view){view.start, view.type,          view.columns,    view.rows,
                        view.batch, view.column_stride, view.row_stride, view.batch_stride};
}

metal_view view_window(metal_view view, int64_t row, int64_t column, int64_t rows,
                       int64_t columns) {
    int64_t skipped = (row * view.row_stride) + (column * view.column_stride);
    view.start.offset += skipped * ingot_type_size(view.type);
    view.rows = min_i64(rows, view.rows - row);
    view.columns = min_i64(columns, view.columns - column);
    return view;
}

metal_view view_members(metal_view view, int64_t first, int64_t count) {
    view.start.offset += first * view.batch_stride * ingot_type_size(view.type);
    view.batch = min_i64(count, view.batch - first);
    return view;
}

bool view_runs_down(metal_view view) {
    return view.rows > 1 &&
           (view.columns == 1 || abs_i64(view.row_stride) < abs_i64(view.column_stride));
}

static long element_type(ingot_type type) {
    switch (type) {
    case INGOT_F32:
        return ELEMENT_F32;
    case INGOT_F16:
        return ELEMENT_F16;
    case INGOT_BF16:
        return ELEMENT_BF16;
    default:
        return ingot_type_size(type) == sizeof(double) ? ELEMENT_64_BITS : ELEMENT_32_BITS;
    }
}

strided view_strided(metal_view view) {
    int64_t bytes = ingot_type_size(view.type);
    return (strided){view.start.offset, view.row_stride * bytes, view.column_stride * bytes,
                     view.batch_stride * bytes, element_type(view.type)};
}

/* Neighbouring threads get neighbouring elements of `to`. */
ingot_status view_blend(metal_encoder *encoder, metal_view to, metal_view from, blending how) {
    blend_parameters mixing = {.side = how.lower_only,
                               .shift = how.lower_only ? how.shift : 0,
                               .alpha = how.alpha,
                               .beta = how.beta};
    if (view_runs_down(to)) {
        to = view_transposed(to);
        from = view_transposed(from);
        mixing.side = -mixing.side;
    }
    mixing.to = view_strided(to);
    mixing.from = view_strided(from);
    /* Apple's GPUs flush subnormal numbers in arithmetic, so a plain copy does none. */
    if (how.alpha == 1 && how.beta == 0 && to.type == INGOT_F32 && from.type == INGOT_F32) {
        mixing.to.type = ELEMENT_32_BITS;
    }
    return metal_launch(encoder, &(builtin_launch){BUILTIN_blend,
                                                   {to.columns, to.rows, to.batch},
                                                   &mixing,
                                                   sizeof mixing,
                                                   {to.start.buffer, from.start.buffer}});
}

ingot_status view_copy_triangle(metal_encoder *encoder, metal_view to, metal_view from,
                                triangle_parameters how) {
    how.to = view_strided(to);
    how.from = view_strided(from);
    how.order = to.rows;
    return metal_launch(encoder, &(builtin_launch){BUILTIN_copy_triangle,
                                                   {to.columns, to.rows, to.batch},
                                                   &how,
                                                   sizeof how,
                                                   {to.start.buffer, from.start.buffer}});
}

ingot_status view_clear(metal_encoder *encoder, metal_view packed) {
    return metal_fill(encoder, packed.start, 0, packed_bytes(packed));
}
