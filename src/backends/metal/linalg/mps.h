/* Metal Performance Shaders, on f32 matrices whose rows are contiguous. A queue keeps the kernels
 * that it has used of late: they are slow to make, and not to be shared between threads. */
#ifndef INGOT_BACKENDS_METAL_LINALG_MPS_H
#define INGOT_BACKENDS_METAL_LINALG_MPS_H

#include "backends/metal/linalg/view.h"

/* Whether an MPSMatrix can describe the view, for a product whose sums have `depth` terms. */
bool mps_takes(metal_view view, int64_t depth);

typedef struct mps_operand {
    metal_view stored;
    bool transposed;
} mps_operand;

/* C = alpha op(A) op(B) + beta C. MPS does not promise to leave C unread when beta is 0. */
ingot_status mps_multiply(metal_encoder *encoder, double alpha, mps_operand a, mps_operand b,
                          double beta, metal_view c);

/* These take one matrix each, and a lower triangle. `verdict` is NULL, or a buffer for an
 * MPSMatrixDecompositionStatus. */
ingot_status mps_factor(metal_encoder *encoder, metal_view a, metal_view factor, objc_id verdict);
ingot_status mps_solve(metal_encoder *encoder, metal_view a, metal_view b, metal_view x);

/* It may be NULL. */
void mps_cache_free(struct mps_cache *cache);

#endif
