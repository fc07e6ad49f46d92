#include "backends/metal/linalg/linalg.h"

ingot_status metal_linalg(metal_encoder *encoder, const command *work) {
    if (work->kind == COMMAND_PRODUCT && work->product.c.type != INGOT_F64) {
        const product_command *product = &work->product;
        return metal_multiply(encoder,
                              (metal_product){product->alpha, view_of(work, product->a),
                                              view_of(work, product->b), product->beta,
                                              view_of(work, product->c), product->lower_only});
    }
    if (work->kind == COMMAND_CHOLESKY && work->cholesky.factor.type != INGOT_F64) {
        return metal_cholesky(encoder, work);
    }
    if (work->kind == COMMAND_SOLVE && work->solve.x.type != INGOT_F64) {
        return metal_solve(encoder, work);
    }
    return metal_on_host(encoder, work);
}
