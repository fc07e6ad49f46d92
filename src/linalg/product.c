/* GEMM, GEMV and SYRK. */
#include "linalg/product.h"

#include "base/integer.h"
#include "linalg/operand.h"

ingot_status add_product(recording *record, product_command product) {
    ingot_matrix c = product.c;
    product.alpha = scalar_for(c.type, product.alpha);
    product.beta = scalar_for(c.type, product.beta);
    if (product.alpha == 0 || product.a.columns == 0) {
        ingot_type type = product.a.type;
        product.alpha = 0;
        product.a = ingot_batched(ingot_row_major(NULL, type, c.rows, 0), c.batch, 0);
        product.b = ingot_batched(ingot_row_major(NULL, type, 0, c.columns), c.batch, 0);
    }
    if (view_is_empty(c) || (product.alpha == 0 && product.beta == 1)) {
        return INGOT_OK;
    }
    return recording_add(record, &(command){.kind = COMMAND_PRODUCT, .product = product});
}

static ingot_status check_product_types(const operand operands[3]) {
    ingot_type a = operands[0].view->type;
    ingot_type b = operands[1].view->type;
    ingot_type c = operands[2].view->type;
    bool narrow = a == INGOT_F16 || a == INGOT_BF16;
    bool floating = narrow || a == INGOT_F32 || a == INGOT_F64;
    if (!floating || b != a || (c != a && !(narrow && c == INGOT_F32))) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "%s is %s, %s is %s and %s is %s; they must have the same floating-point type, "
                    "except that 16-bit inputs may give f32",
                    operands[0].name, ingot_type_name(a), operands[1].name, ingot_type_name(b),
                    operands[2].name, ingot_type_name(c));
    }
    return INGOT_OK;
}

static ingot_status record_gemm(recording *record, product_command product, bool vectors,
                                const ingot_linalg_options *options) {
    const char *b_name = vectors ? "x" : "b";
    const char *c_name = vectors ? "y" : "c";
    const operand operands[] = {{"a", &product.a, OPERAND_INPUT},
                                {b_name, &product.b, OPERAND_INPUT},
                                {c_name, &product.c, OPERAND_OUTPUT}};
    TRY(read_precision(options, &product.precision));
    TRY(operands_check(operands, COUNT_OF(operands)));
    TRY(check_product_types(operands));
    if (vectors) {
        TRY(check_vector(b_name, product.b));
        TRY(check_vector(c_name, product.c));
    }
    if (product.a.columns != product.b.rows || product.c.rows != product.a.rows ||
        product.c.columns != product.b.columns) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the shapes do not match: a is " SHAPE ", %s is " SHAPE " and %s is " SHAPE,
                    SHAPE_OF(product.a), b_name, SHAPE_OF(product.b), c_name, SHAPE_OF(product.c));
    }
    TRY(operands_bind(record, operands, COUNT_OF(operands)));
    return add_product(record, product);
}

ingot_status ingot_gemm(ingot_queue *queue, double alpha, ingot_matrix a, ingot_matrix b,
                        double beta, ingot_matrix c, const ingot_linalg_options *options) {
    product_command product = {.alpha = alpha, .beta = beta, .a = a, .b = b, .c = c};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_gemm(&record, product, false, options)), "gemm");
    return INGOT_OK;
}

ingot_status ingot_gemv(ingot_queue *queue, double alpha, ingot_matrix a, ingot_matrix x,
                        double beta, ingot_matrix y, const ingot_linalg_options *options) {
    product_command product = {.alpha = alpha, .beta = beta, .a = a, .b = x, .c = y};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_gemm(&record, product, true, options)), "gemv");
    return INGOT_OK;
}

static ingot_status record_syrk(recording *record, ingot_triangle triangle, product_command product,
                                const ingot_linalg_options *options) {
    const operand operands[] = {{"a", &product.a, OPERAND_INPUT},
                                {"c", &product.c, OPERAND_OUTPUT}};
    TRY(read_precision(options, &product.precision));
    TRY(check_triangle(triangle));
    TRY(operands_check(operands, COUNT_OF(operands)));
    TRY(operands_check_real(operands, COUNT_OF(operands)));
    if (product.c.rows != product.a.rows || product.c.columns != product.a.rows) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the shapes do not match: a is " SHAPE ", so c must be " SHAPE ", not " SHAPE,
                    SHAPE_OF(product.a), product.a.rows, product.a.rows, SHAPE_OF(product.c));
    }
    TRY(operands_bind(record, operands, COUNT_OF(operands)));
    product.b = ingot_transposed(product.a);
    product.c = as_lower(triangle, product.c);
    return add_product(record, product);
}

ingot_status ingot_syrk(ingot_queue *queue, ingot_triangle triangle, double alpha, ingot_matrix a,
                        double beta, ingot_matrix c, const ingot_linalg_options *options) {
    product_command product = {.alpha = alpha, .beta = beta, .a = a, .c = c, .lower_only = true};
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(recording_end(&record, record_syrk(&record, triangle, product, options)), "syrk");
    return INGOT_OK;
}
