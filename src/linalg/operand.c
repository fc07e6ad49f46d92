#include "linalg/operand.h"

#include "base/integer.h"
#include "base/options.h"
#include "linalg/overlap.h"

/* Bytes; beyond any allocation, and small enough to add up. */
static const int64_t LARGEST_REACH = INT64_C(1) << 59;

ingot_status operands_check(const operand *operands, int count) {
    for (int i = 0; i < count; i++) {
        const char *name = operands[i].name;
        ingot_matrix view = *operands[i].view;
        if (ingot_type_size(view.type) == 0) {
            return FAIL(INGOT_ERROR_ARGUMENT, "%s has no type (%d)", name, (int)view.type);
        }
        if (view.rows < 0 || view.columns < 0 || view.batch < 0) {
            return FAIL(INGOT_ERROR_ARGUMENT,
                        "%s has a negative extent: a batch of %" PRId64 ", each " SHAPE "%s", name,
                        view.batch, SHAPE_OF(view),
                        view.rows == -1 && view.columns == -1
                            ? ", as for a window that leaves its matrix"
                            : "");
        }
        if (view.batch != operands[0].view->batch) {
            return FAIL(INGOT_ERROR_ARGUMENT,
                        "the batch counts differ: %s has %" PRId64 " and %s has %" PRId64
                        " (a batch stride of 0 repeats an input)",
                        operands[0].name, operands[0].view->batch, name, view.batch);
        }
    }
    return INGOT_OK;
}

ingot_status operands_check_real(const operand *operands, int count) {
    ingot_type type = operands[0].view->type;
    if (type != INGOT_F32 && type != INGOT_F64) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s is %s; it must be f32 or f64", operands[0].name,
                    ingot_type_name(type));
    }
    for (int i = 1; i < count; i++) {
        if (operands[i].view->type != type) {
            return FAIL(INGOT_ERROR_ARGUMENT, "the types differ: %s is %s and %s is %s",
                        operands[0].name, ingot_type_name(type), operands[i].name,
                        ingot_type_name(operands[i].view->type));
        }
    }
    return INGOT_OK;
}

static ingot_status bind_view(recording *record, ingot_matrix *view, bool written) {
    const int64_t extents[] = {view->rows, view->columns, view->batch};
    const int64_t strides[] = {view->row_stride, view->column_stride, view->batch_stride};
    int64_t size = ingot_type_size(view->type);
    int64_t lowest = 0;
    int64_t end = size;
    for (int axis = 0; axis < COUNT_OF(extents); axis++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(extents[axis] - 1, strides[axis], &reach) ||
            reach > LARGEST_REACH / size || reach < -LARGEST_REACH / size) {
            return FAIL(INGOT_ERROR_ARGUMENT,
                        "an extent of %" PRId64 " with a stride of %" PRId64
                        " leaves its allocation",
                        extents[axis], strides[axis]);
        }
        lowest += min_i64(reach, 0) * size;
        end += max_i64(reach, 0) * size;
    }
    if ((uintptr_t)view->data % (uintptr_t)size != 0) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "pointer %p is misaligned: %s needs a multiple of %" PRId64 " bytes",
                    view->data, ingot_type_name(view->type), size);
    }
    uint64_t address = 0;
    TRY(recording_use_range(record, view->data, lowest, end, written, &address));
    view->data = (void *)(uintptr_t)address;
    /* The stride of a single element means nothing, but back ends multiply by it. */
    view->row_stride = view->rows > 1 ? view->row_stride : 1;
    view->column_stride = view->columns > 1 ? view->column_stride : 1;
    view->batch_stride = view->batch > 1 ? view->batch_stride : 0;
    return INGOT_OK;
}

static ingot_status check_output(const operand *output, const operand *operands, int count) {
    ingot_matrix view = *output->view;
    if (view_overlaps_itself(view)) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the output %s overlaps itself: a batch of %" PRId64 ", each " SHAPE
                    ", with strides of %" PRId64 " (batch), %" PRId64 " (row) and %" PRId64
                    " (column)",
                    output->name, view.batch, SHAPE_OF(view), view.batch_stride, view.row_stride,
                    view.column_stride);
    }
    for (const operand *other = operands; other < operands + count; other++) {
        bool replaceable = other->role == OPERAND_REPLACEABLE && other->view->type == view.type;
        if (other == output || view_is_empty(*other->view) ||
            (replaceable && views_coincide(view, *other->view))) {
            continue;
        }
        if (views_overlap(view, *other->view)) {
            return FAIL(INGOT_ERROR_ARGUMENT, "the output %s overlaps %s%s", output->name,
                        other->name, replaceable ? "; to work in place, pass the same view" : "");
        }
    }
    return INGOT_OK;
}

ingot_status operands_bind(recording *record, const operand *operands, int count) {
    for (int i = 0; i < count; i++) {
        ingot_matrix *view = operands[i].view;
        if (view_is_empty(*view)) {
            *view = ingot_batched(ingot_strided(NULL, view->type, view->rows, view->columns, 0, 0),
                                  view->batch, 0);
        } else {
            TRY_IN(bind_view(record, view, operands[i].role == OPERAND_OUTPUT), "%s",
                   operands[i].name);
        }
    }
    for (int i = 0; i < count; i++) {
        if (operands[i].role == OPERAND_OUTPUT && !view_is_empty(*operands[i].view)) {
            TRY(check_output(&operands[i], operands, count));
        }
    }
    return INGOT_OK;
}

ingot_status check_square(const char *name, ingot_matrix view) {
    if (view.rows != view.columns) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s is " SHAPE "; it must be square", name,
                    SHAPE_OF(view));
    }
    return INGOT_OK;
}

ingot_status check_vector(const char *name, ingot_matrix view) {
    if (view.columns != 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s is " SHAPE "; a vector has one column", name,
                    SHAPE_OF(view));
    }
    return INGOT_OK;
}

ingot_status check_choice(int value, int first, const char *name, const char *choices) {
    if (value != first && value != first + 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s is %d; it must be %s", name, value, choices);
    }
    return INGOT_OK;
}

ingot_status check_triangle(ingot_triangle triangle) {
    return check_choice((int)triangle, INGOT_UPPER, "triangle", "INGOT_UPPER or INGOT_LOWER");
}

ingot_status read_precision(const ingot_linalg_options *options, ingot_precision *precision) {
    ingot_linalg_options settled;
    TRY(options_read(options, &settled, sizeof settled));
    if ((unsigned)settled.precision > INGOT_PRECISION_TF32) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a precision", (int)settled.precision);
    }
    *precision = settled.precision;
    return INGOT_OK;
}
