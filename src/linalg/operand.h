/* The checks that all linear-algebra calls make of their views. */
#ifndef INGOT_LINALG_OPERAND_H
#define INGOT_LINALG_OPERAND_H

#include "runtime/recording.h"

#include <inttypes.h>

/* For messages: `FAIL(..., "a is " SHAPE, SHAPE_OF(a))`. */
#define SHAPE "%" PRId64 " x %" PRId64
#define SHAPE_OF(view) (view).rows, (view).columns

typedef enum operand_role {
    OPERAND_INPUT,
    OPERAND_REPLACEABLE, /* an input that may be the very view of an output */
    OPERAND_OUTPUT
} operand_role;

typedef struct operand {
    const char *name; /* the public parameter's */
    ingot_matrix *view;
    operand_role role;
} operand;

/* Checks each view on its own, and that the batch counts agree. */
ingot_status operands_check(const operand *operands, int count);

/* Checks the views' memory and overlap, declares their use, and replaces their pointers with device
 * addresses. An empty view's pointer is not looked at. */
ingot_status operands_bind(recording *record, const operand *operands, int count);

/* Checks that the views are all f32 or all f64. */
ingot_status operands_check_real(const operand *operands, int count);

ingot_status check_square(const char *name, ingot_matrix view);
ingot_status check_vector(const char *name, ingot_matrix view);

/* Checks that a CBLAS-valued enum is `first` or the value after it. */
ingot_status check_choice(int value, int first, const char *name, const char *choices);
ingot_status check_triangle(ingot_triangle triangle);

ingot_status read_precision(const ingot_linalg_options *options, ingot_precision *precision);

static inline bool view_is_empty(ingot_matrix view) {
    return view.rows == 0 || view.columns == 0 || view.batch == 0;
}

/* alpha or beta as arithmetic on the type sees it. */
static inline double scalar_for(ingot_type type, double value) {
    return type == INGOT_F64 ? value : (double)(float)value;
}

/* The view whose lower triangle is this one's `triangle`. */
static inline ingot_matrix as_lower(ingot_triangle triangle, ingot_matrix view) {
    return triangle == INGOT_LOWER ? view : ingot_transposed(view);
}

#endif
