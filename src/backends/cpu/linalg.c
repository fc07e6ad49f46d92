/* Every precision is met by plain arithmetic in the type itself, so the CPU ignores the choice. */
#include "backends/cpu/linalg.h"

#include "base/status.h"
#include "hostmath/hostmath.h"

#include <stdlib.h>

ingot_status cpu_product(thread_pool *pool, const product_command *product) {
    hostmath host;
    TRY(hostmath_init(pool, &host));
    return hostmath_product(&host, product->alpha, &product->a, &product->b, product->beta,
                            &product->c, product->lower_only);
}

static ingot_status factor_with_status(thread_pool *pool, const cholesky_command *cholesky) {
    hostmath host;
    TRY(hostmath_init(pool, &host));
    const ingot_matrix *a = &cholesky->a;
    if (cholesky->storage != STORED_FULL) {
        TRY(hostmath_expand(&host, a, cholesky->storage == STORED_BY_ROWS, &cholesky->factor));
        a = &cholesky->factor;
    }
    TRY(hostmath_cholesky(&host, a, &cholesky->factor, cholesky->status));
    hostmath_mark_failures(&cholesky->factor, cholesky->status);
    return INGOT_OK;
}

ingot_status cpu_cholesky(thread_pool *pool, cholesky_command cholesky) {
    if (cholesky.status) {
        return factor_with_status(pool, &cholesky);
    }
    cholesky.status = calloc((size_t)cholesky.factor.batch, sizeof *cholesky.status);
    if (!cholesky.status) {
        return FAIL_NO_MEMORY("the statuses of a Cholesky factorisation");
    }
    ingot_status status = factor_with_status(pool, &cholesky);
    if (status == INGOT_OK) {
        status = cholesky_failure(cholesky.status, cholesky.factor.batch);
    }
    free(cholesky.status);
    return status;
}

ingot_status cpu_solve(thread_pool *pool, const solve_command *solve) {
    hostmath host;
    TRY(hostmath_init(pool, &host));
    triangle_form form = {.upper = solve->upper, .unit_diagonal = solve->unit_diagonal};
    return hostmath_solve(&host, form, solve->alpha, &solve->a, &solve->b, &solve->x);
}

ingot_status cpu_logdet(const logdet_command *logdet) {
    hostmath_logdet(&logdet->factor, &logdet->result);
    return INGOT_OK;
}
