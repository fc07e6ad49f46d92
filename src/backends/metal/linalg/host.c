/* Apple's GPUs have no f64. The host reaches shared memory where it lies, and private memory
 * through a copy of just the elements of a view. */
#include "backends/metal/linalg/linalg.h"

#include "backends/cpu/linalg.h"
#include "base/clock.h"

enum { MOST_OPERANDS = 3 };

typedef struct host_operand {
    ingot_matrix *matrix; /* of a copy of the command; it is pointed at the host's memory */
    bool written;
    bool lower_only;
    metal_view given;
    metal_view staged; /* with no buffer, unless the memory is private */
} host_operand;

typedef struct host_work {
    command copy;
    ingot_matrix statuses;
    host_operand operands[MOST_OPERANDS];
} host_work;

static void list_operands(host_work *self) {
    command *work = &self->copy;
    host_operand *operands = self->operands;
    if (work->kind == COMMAND_PRODUCT) {
        operands[0].matrix = &work->product.a;
        operands[1].matrix = &work->product.b;
        operands[2] =
            (host_operand){&work->product.c, true, .lower_only = work->product.lower_only};
    } else if (work->kind == COMMAND_SOLVE) {
        operands[0].matrix = &work->solve.a;
        operands[1].matrix = &work->solve.b;
        operands[2] = (host_operand){&work->solve.x, .written = true};
    } else if (work->kind == COMMAND_CHOLESKY) {
        int32_t *status = work->cholesky.status;
        self->statuses = ingot_batched(ingot_vector(status, INGOT_I32, status ? 1 : 0),
                                       work->cholesky.factor.batch, 1);
        operands[0].matrix = &work->cholesky.a;
        operands[1] = (host_operand){&work->cholesky.factor, true, .lower_only = true};
        operands[2] = (host_operand){&self->statuses, .written = true};
    } else {
        /* Only the diagonal is read, so each row may as well repeat its element of that. */
        ingot_matrix *factor = &work->logdet.factor;
        factor->row_stride = factor->rows > 1 ? factor->row_stride + factor->column_stride : 0;
        factor->column_stride = 0;
        operands[0].matrix = factor;
        operands[1] = (host_operand){&work->logdet.result, .written = true};
    }
}

/* What a stride of 0 repeats is copied once. */
static metal_view without_repeats(metal_view view) {
    view.rows = view.row_stride ? view.rows : 1;
    view.columns = view.column_stride ? view.columns : 1;
    view.batch = view.batch_stride ? view.batch : 1;
    return view;
}

static ingot_status bring_to_host(metal_encoder *encoder, const command *work,
                                  host_operand *operand) {
    ingot_matrix *matrix = operand->matrix;
    metal_view given = view_of(work, *matrix);
    if (!given.start.buffer || given.start.contents) {
        matrix->data = given.start.buffer ? given.start.contents + given.start.offset : NULL;
        return INGOT_OK;
    }
    operand->given = without_repeats(given);
    metal_view *staged = &operand->staged;
    *staged = view_packed((metal_place){0}, given.type, operand->given);
    int64_t bytes = staged->batch * staged->batch_stride * ingot_type_size(given.type);
    TRY(metal_new_place(encoder->device, bytes, true, &staged->start));
    matrix->data = staged->start.contents;
    matrix->row_stride = given.row_stride ? staged->row_stride : 0;
    matrix->column_stride = given.column_stride ? staged->column_stride : 0;
    matrix->batch_stride = given.batch_stride ? staged->batch_stride : 0;
    return view_blend(encoder, *staged, operand->given, (blending){.alpha = 1});
}

static ingot_status compute(thread_pool *pool, host_work *self) {
    command *work = &self->copy;
    switch (work->kind) {
    case COMMAND_PRODUCT:
        return cpu_product(pool, &work->product);
    case COMMAND_SOLVE:
        return cpu_solve(pool, &work->solve);
    case COMMAND_CHOLESKY:
        work->cholesky.status = self->statuses.data;
        return cpu_cholesky(pool, work->cholesky);
    default:
        return cpu_logdet(&work->logdet);
    }
}

static ingot_status run(metal_encoder *encoder, const command *work, host_work *self) {
    thread_pool *pool = NULL;
    TRY(metal_host_threads(encoder->device, &pool));
    for (int i = 0; i < MOST_OPERANDS && self->operands[i].matrix; i++) {
        TRY(bring_to_host(encoder, work, &self->operands[i]));
    }
    metal_drain(encoder);
    TRY(metal_add_step(encoder, (metal_step){.kind = STEP_HOST, .start = clock_seconds()}));
    /* A factor that failed has results too. */
    failure failed = {0};
    failure_keep(&failed, compute(pool, self));
    encoder->last_step->end = clock_seconds();
    for (int i = 0; i < MOST_OPERANDS; i++) {
        const host_operand *operand = &self->operands[i];
        if (operand->written && operand->staged.start.buffer) {
            blending copying = {.alpha = 1, .lower_only = operand->lower_only};
            failure_keep(&failed, view_blend(encoder, operand->given, operand->staged, copying));
        }
    }
    return failure_raise(&failed);
}

ingot_status metal_on_host(metal_encoder *encoder, const command *work) {
    host_work self = {.copy = *work};
    list_operands(&self);
    ingot_status status = run(encoder, work, &self);
    for (int i = 0; i < MOST_OPERANDS; i++) {
        ns_release(self.operands[i].staged.start.buffer);
    }
    return status;
}
