/* The linear-algebra commands. MPS does the arithmetic of all but small f32 matrices. The kernels
 * of kernels.metal bring operands into its form, and the host does what needs f64. */
#ifndef INGOT_BACKENDS_METAL_LINALG_LINALG_H
#define INGOT_BACKENDS_METAL_LINALG_LINALG_H

#include "backends/metal/linalg/view.h"

ingot_status metal_linalg(metal_encoder *encoder, const command *work);

/* The parts of this folder. */

/* As a product_command. */
typedef struct metal_product {
    double alpha;
    metal_view a;
    metal_view b;
    double beta;
    metal_view c;
    bool lower_only;
} metal_product;

ingot_status metal_multiply(metal_encoder *encoder, metal_product product);
ingot_status metal_cholesky(metal_encoder *encoder, const command *work);
ingot_status metal_solve(metal_encoder *encoder, const command *work);

/* Waits for the queue, and runs the CPU's kernels on the same memory. */
ingot_status metal_on_host(metal_encoder *encoder, const command *work);

#endif
