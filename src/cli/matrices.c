#include "cli/matrices.h"

#include "cli/progress.h"
#include "io/files.h"

#include "base/integer.h"
#include "base/machine.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

ingot_status parse_type(const command_line *line, const ingot_type *allowed, ingot_type *type) {
    const char *name = option_value(line, OPTION_TYPE);
    text known = {0};
    for (int i = 0; name && allowed[i] != INGOT_NO_TYPE; i++) {
        const char *before = allowed[i + 1] == INGOT_NO_TYPE ? " or " : ", ";
        text_format(&known, "%s%s", i ? before : "", ingot_type_name(allowed[i]));
        if (strcmp(name, ingot_type_name(allowed[i])) == 0) {
            *type = allowed[i];
            name = NULL;
        }
    }
    ingot_status status =
        name ? FAIL_USAGE("--type takes %s, not \"%s\"", text_string(&known), name) : INGOT_OK;
    text_free(&known);
    return status;
}

ingot_status matrix_read(const char *path, ingot_type type, matrix_file *matrix) {
    matrix->name = strcmp(path, "-") == 0 ? "standard input" : path;
    progress_show("reading", matrix->name);
    record element = type == INGOT_NO_TYPE ? (record){0} : record_of_scalars(type, 1);
    TRY(array_read(path, type == INGOT_NO_TYPE ? NULL : &element, &matrix->values));
    if (matrix->values.rank == 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s holds a single value, not a matrix", matrix->name);
    }
    return INGOT_OK;
}

ingot_status matrix_move_to_device(const workplace *place, ingot_type type, matrix_file *matrix) {
    array copy;
    TRY_IN(workplace_copy(place, &matrix->values, type, &copy), "%s", matrix->name);
    array_free(&matrix->values);
    matrix->values = copy;
    return INGOT_OK;
}

ingot_status check_memory(double bytes) {
    double memory = (double)machine_memory();
    if (bytes > memory) {
        return FAIL(
            INGOT_ERROR_OUT_OF_MEMORY,
            "out of memory: the dense matrices take %.1f GiB, and this machine has %.1f GiB",
            bytes * 0x1p-30, memory * 0x1p-30);
    }
    return INGOT_OK;
}

double value_count(const array *values) {
    double count = 1;
    for (int i = 0; i < values->rank; i++) {
        count *= (double)values->shape[i];
    }
    return count;
}

static int batch_rank(const array *values) {
    return values->rank > 2 ? values->rank - 2 : 0;
}

ingot_matrix matrix_view(const array *values) {
    const int first = batch_rank(values);
    int64_t batch = 1;
    for (int i = 0; i < first; i++) {
        batch *= values->shape[i];
    }
    int64_t rows = values->shape[first];
    int64_t columns = values->rank > 1 ? values->shape[first + 1] : 1;
    ingot_matrix one = ingot_row_major(values->data, values->element.slots->type, rows, columns);
    return ingot_batched(one, batch, rows * columns);
}

ingot_matrix matrix_repeated(ingot_matrix view, int64_t count) {
    return view.batch == 1 ? ingot_batched(view, count, 0) : view;
}

static ingot_status refuse_shapes(const matrix_file *a, const matrix_file *b, const char *why) {
    char shapes[2][SHAPE_TEXT_CAPACITY];
    return FAIL(INGOT_ERROR_ARGUMENT, "the shapes do not match: %s is %s and %s is %s, but %s",
                a->name, array_shape_text(&a->values, shapes[0]), b->name,
                array_shape_text(&b->values, shapes[1]), why);
}

ingot_status product_shape(const matrix_file *a, const matrix_file *b, array *product) {
    const array *left = &a->values;
    const array *right = &b->values;
    ingot_matrix left_view = matrix_view(left);
    ingot_matrix right_view = matrix_view(right);
    int64_t inner = left->shape[left->rank - 1];
    if (inner != right_view.rows) {
        char why[96];
        bool sideways = right_view.rows == 1 && right_view.columns == inner;
        snprintf(why, sizeof why, "the second needs %" PRId64 " row%s%s", inner,
                 inner == 1 ? "" : "s", sideways ? ": write a vector as a column" : "");
        return refuse_shapes(a, b, why);
    }
    bool same_batch = batch_rank(left) == batch_rank(right) &&
                      memcmp(left->shape, right->shape, batch_rank(left) * sizeof(int64_t)) == 0;
    if (!same_batch && left_view.batch != 1 && right_view.batch != 1) {
        return refuse_shapes(a, b, "batches must be alike, or of one matrix");
    }
    bool right_leads = left_view.batch == 1 && (right_view.batch != 1 || right->rank > left->rank);
    const array *leader = right_leads ? right : left;
    product->rank = batch_rank(leader);
    memcpy(product->shape, leader->shape, sizeof product->shape);
    if (left->rank > 1) {
        product->shape[product->rank++] = left_view.rows;
    }
    if (right->rank > 1) {
        product->shape[product->rank++] = right_view.columns;
    }
    return INGOT_OK;
}
