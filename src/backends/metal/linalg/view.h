/* Batches of matrices in Metal's buffers, and the kernels that copy them. */
#ifndef INGOT_BACKENDS_METAL_LINALG_VIEW_H
#define INGOT_BACKENDS_METAL_LINALG_VIEW_H

#include "backends/metal/encoder.h"
#include "backends/metal/parameters.h"

/* As an ingot_matrix, but that it starts at a place. */
typedef struct metal_view {
    metal_place start;
    ingot_type type;
    int64_t rows;
    int64_t columns;
    int64_t batch;
    int64_t row_stride;
    int64_t column_stride;
    int64_t batch_stride;
} metal_view;

/* A matrix of the command. An extent of 1 gets the stride 0, and an empty matrix no buffer. */
metal_view view_of(const command *work, ingot_matrix matrix);

/* One with the extents of `like`, row after row with no gaps. */
metal_view view_packed(metal_place start, ingot_type type, metal_view like);

/* The same in f32, in one of the queue's workspaces. */
ingot_status view_in_workspace(metal_encoder *encoder, int which, metal_view like,
                               metal_view *view);

/* The most elements that one workspace is to hold. */
int64_t workspace_elements(const metal_encoder *encoder);

metal_view view_transposed(metal_view view);

/* Each stops at the view's edges. */
metal_view view_window(metal_view view, int64_t row, int64_t column, int64_t rows, int64_t columns);
metal_view view_members(metal_view view, int64_t first, int64_t count);

/* Whether neighbours in a column lie closer than neighbours in a row. */
bool view_runs_down(metal_view view);

strided view_strided(metal_view view);

/* to = alpha from + beta to. Neither is read if its factor is 0. Only f16, bf16 and f32 can be
 * scaled or converted. */
typedef struct blending {
    float alpha;
    float beta;
    bool lower_only; /* just the elements with row + shift >= column */
    int64_t shift;
} blending;

ingot_status view_blend(metal_encoder *encoder, metal_view to, metal_view from, blending how);

/* Copies the lower triangle of f32 matrices. `how` need not have its views or its order. */
ingot_status view_copy_triangle(metal_encoder *encoder, metal_view to, metal_view from,
                                triangle_parameters how);

/* Sets each element of a packed view to 0. */
ingot_status view_clear(metal_encoder *encoder, metal_view packed);

#endif
