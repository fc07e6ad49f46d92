/* The Cholesky factorisation, and the log determinant from its factor. */
#include "base/integer.h"
#include "linalg/operand.h"

static ingot_status check_source_shape(const cholesky_command *cholesky) {
    ingot_matrix a = cholesky->a;
    int64_t order = cholesky->factor.rows;
    TRY(check_square("factor", cholesky->factor));
    if (order > INT32_MAX) {
        return FAIL(INGOT_ERROR_LIMIT, "the order %" PRId64 " is more than a status can hold",
                    order);
    }
    if (cholesky->storage == STORED_FULL) {
        if (a.rows != order || a.columns != order) {
            return FAIL(INGOT_ERROR_ARGUMENT,
                        "the shapes do not match: a is " SHAPE " and factor is " SHAPE, SHAPE_OF(a),
                        SHAPE_OF(cholesky->factor));
        }
        return INGOT_OK;
    }
    TRY(check_vector("packed", a));
    if (a.rows != order * (order + 1) / 2) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the shapes do not match: packed has %" PRId64 " elements, but a " SHAPE
                    " factor needs %" PRId64,
                    a.rows, order, order, order * (order + 1) / 2);
    }
    return INGOT_OK;
}

static ingot_status record_cholesky(recording *record, ingot_triangle triangle,
                                    cholesky_command cholesky,
                                    const ingot_linalg_options *options) {
    bool full = cholesky.storage == STORED_FULL;
    int64_t batch = cholesky.factor.batch;
    ingot_matrix statuses =
        ingot_batched(ingot_vector(cholesky.status, INGOT_I32, cholesky.status ? 1 : 0), batch, 1);
    const operand operands[] = {
        {full ? "a" : "packed", &cholesky.a, full ? OPERAND_REPLACEABLE : OPERAND_INPUT},
        {"factor", &cholesky.factor, OPERAND_OUTPUT},
        {"status", &statuses, OPERAND_OUTPUT}};
    TRY(read_precision(options, &cholesky.precision));
    TRY(check_triangle(triangle));
    TRY(operands_check(operands, COUNT_OF(operands)));
    TRY(operands_check_real(operands, 2));
    TRY(check_source_shape(&cholesky));
    TRY(operands_bind(record, operands, COUNT_OF(operands)));

    if (view_is_empty(cholesky.factor)) {
        if (view_is_empty(statuses)) {
            return INGOT_OK;
        }
        fill_command success = {.destination = (uintptr_t)statuses.data,
                                .bytes = batch * (int64_t)sizeof(int32_t)};
        return recording_add(record, &(command){.kind = COMMAND_FILL, .fill = success});
    }
    cholesky.a = full ? as_lower(triangle, cholesky.a) : cholesky.a;
    cholesky.factor = as_lower(triangle, cholesky.factor);
    cholesky.status = statuses.data;
    return recording_add(record, &(command){.kind = COMMAND_CHOLESKY, .cholesky = cholesky});
}

static ingot_status factorize(ingot_queue *queue, ingot_triangle triangle,
                              cholesky_command cholesky, const ingot_linalg_options *options) {
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_cholesky(&record, triangle, cholesky, options)),
           "cholesky");
    return INGOT_OK;
}

ingot_status ingot_cholesky(ingot_queue *queue, ingot_triangle triangle, ingot_matrix a,
                            ingot_matrix factor, int32_t *status,
                            const ingot_linalg_options *options) {
    cholesky_command cholesky = {
        .a = a, .storage = STORED_FULL, .factor = factor, .status = status};
    return factorize(queue, triangle, cholesky, options);
}

ingot_status ingot_cholesky_packed(ingot_queue *queue, ingot_triangle triangle, ingot_matrix packed,
                                   ingot_matrix factor, int32_t *status,
                                   const ingot_linalg_options *options) {
    /* The columns of an upper triangle are the rows of its transpose. */
    symmetric_storage storage = triangle == INGOT_LOWER ? STORED_BY_COLUMNS : STORED_BY_ROWS;
    cholesky_command cholesky = {
        .a = packed, .storage = storage, .factor = factor, .status = status};
    return factorize(queue, triangle, cholesky, options);
}

static ingot_status record_logdet(recording *record, logdet_command logdet,
                                  const ingot_linalg_options *options) {
    const operand operands[] = {{"factor", &logdet.factor, OPERAND_INPUT},
                                {"result", &logdet.result, OPERAND_OUTPUT}};
    ingot_precision unused = INGOT_PRECISION_DEFAULT;
    TRY(read_precision(options, &unused));
    TRY(operands_check(operands, COUNT_OF(operands)));
    TRY(operands_check_real(&operands[0], 1));
    TRY(operands_check_real(&operands[1], 1));
    TRY(check_square("factor", logdet.factor));
    if (logdet.result.rows != 1 || logdet.result.columns != 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "result is " SHAPE "; it must be a batch of 1 x 1",
                    SHAPE_OF(logdet.result));
    }
    TRY(operands_bind(record, operands, COUNT_OF(operands)));
    if (view_is_empty(logdet.result)) {
        return INGOT_OK;
    }
    return recording_add(record, &(command){.kind = COMMAND_LOGDET, .logdet = logdet});
}

ingot_status ingot_cholesky_logdet(ingot_queue *queue, ingot_matrix factor, ingot_matrix result,
                                   const ingot_linalg_options *options) {
    logdet_command logdet = {.factor = factor, .result = result};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_logdet(&record, logdet, options)), "cholesky_logdet");
    return INGOT_OK;
}
