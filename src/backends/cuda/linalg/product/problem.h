/* A product in the form that its kernels take. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PROBLEM_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PROBLEM_H

#include "backends/cuda/linalg/kernels/product/parameters.h"
#include "runtime/linalg_command.h"

/* The output runs along its rows, unless it is a vector, which is always a column. */
typedef struct product_problem {
    product_operand a;
    product_operand b;
    product_output output;
    int64_t depth;
    int64_t batch;
    ingot_type type; /* of A and B */
    ingot_precision precision;
} product_problem;

typedef enum product_axis { AXIS_BATCH, AXIS_ROWS, AXIS_COLUMNS, AXIS_DEPTH } product_axis;

product_problem problem_from(const product_command *command);

int64_t problem_extent(const product_problem *problem, product_axis axis);

/* Two problems that, run in order, do the work of one; the first has `extent` along the axis. */
void problem_cut(const product_problem *problem, product_axis axis, int64_t extent,
                 product_problem pieces[2]);

/* Whether an operand can be read 16 bytes at a time: along each line, or across the lines. */
bool is_wide_along(const product_operand *operand, ingot_type type);
bool is_wide_across(const product_operand *operand, ingot_type type);

/* Whether it is better read along each line than across the lines. */
bool runs_along(const product_operand *operand);

/* How many different matrices an operand has. */
int64_t matrices_of(const product_problem *problem, const product_operand *operand);

bool is_triangular(const product_output *output);

/* The type in which sums are kept. */
ingot_type sum_type(ingot_type type);

#endif
