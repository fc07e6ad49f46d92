#include "backends/cuda/linalg/product/problem.h"

#include "base/integer.h"

static bool starts_on_packets(const void *data, int64_t stride, int64_t batch_stride,
                              ingot_type type) {
    int64_t size = ingot_type_size(type);
    return (uintptr_t)data % PACKET_BYTES == 0 && stride * size % PACKET_BYTES == 0 &&
           batch_stride * size % PACKET_BYTES == 0;
}

bool is_wide_along(const product_operand *operand, ingot_type type) {
    return operand->depth_stride == 1 &&
           starts_on_packets(operand->data, operand->line_stride, operand->batch_stride, type);
}

bool is_wide_across(const product_operand *operand, ingot_type type) {
    return operand->line_stride == 1 &&
           starts_on_packets(operand->data, operand->depth_stride, operand->batch_stride, type);
}

bool runs_along(const product_operand *operand) {
    return operand->line_stride == 0 ||
           (operand->depth_stride != 0 &&
            abs_i64(operand->depth_stride) <= abs_i64(operand->line_stride));
}

int64_t matrices_of(const product_problem *problem, const product_operand *operand) {
    return operand->batch_stride == 0 ? 1 : problem->batch;
}

bool is_triangular(const product_output *output) {
    return output->first_diagonal > 1 - output->rows || output->last_diagonal < output->columns - 1;
}

ingot_type sum_type(ingot_type type) {
    return type == INGOT_F64 ? INGOT_F64 : INGOT_F32;
}

/* The stride of an extent of 1 means nothing, and may be anything. */
static ingot_matrix without_idle_strides(ingot_matrix view) {
    view.row_stride = view.rows > 1 ? view.row_stride : 0;
    view.column_stride = view.columns > 1 ? view.column_stride : 0;
    view.batch_stride = view.batch > 1 ? view.batch_stride : 0;
    return view;
}

static product_operand operand_with_rows_of(ingot_matrix view) {
    return (product_operand){view.data, view.row_stride, view.column_stride, view.batch_stride};
}

/* Moves a diagonal that cuts nothing off to where even the tiles at the edges are clear of it. */
static void settle_diagonals(product_output *output) {
    const int64_t clearance = 1024;
    if (output->first_diagonal <= 1 - output->rows) {
        output->first_diagonal = -output->rows - clearance;
    }
    if (output->last_diagonal >= output->columns - 1) {
        output->last_diagonal = output->columns + clearance;
    }
}

/* A batch that shares B, and whose A and C lie one below the other, is one tall product. */
static void stack_batch(product_problem *problem) {
    product_output *output = &problem->output;
    if (problem->b.batch_stride == 0 && !is_triangular(output) &&
        problem->a.batch_stride == output->rows * problem->a.line_stride &&
        output->batch_stride == output->rows * output->row_stride) {
        output->rows *= problem->batch;
        output->first_diagonal = -output->rows;
        output->batch_stride = 0;
        problem->a.batch_stride = 0;
        problem->batch = 1;
    }
}

product_problem problem_from(const product_command *command) {
    ingot_matrix a = without_idle_strides(command->a);
    ingot_matrix b = ingot_transposed(without_idle_strides(command->b));
    ingot_matrix c = without_idle_strides(command->c);
    if (command->lower_only) {
        c.columns = min_i64(c.columns, c.rows);
    }
    bool turned = c.columns > 1 && abs_i64(c.row_stride) < abs_i64(c.column_stride);
    c = turned ? ingot_transposed(c) : c;
    product_problem problem = {
        .a = operand_with_rows_of(turned ? b : a),
        .b = operand_with_rows_of(turned ? a : b),
        .output = {.data = c.data,
                   .rows = c.rows,
                   .columns = c.columns,
                   .row_stride = c.row_stride,
                   .column_stride = c.column_stride,
                   .batch_stride = c.batch_stride,
                   .first_diagonal = command->lower_only && turned ? 0 : -c.rows,
                   .last_diagonal = command->lower_only && !turned ? 0 : c.columns,
                   .alpha = command->alpha,
                   .beta = command->beta,
                   .type = c.type,
                   .aligned = c.column_stride == 1 &&
                              starts_on_packets(c.data, c.row_stride, c.batch_stride, c.type)},
        .depth = a.columns,
        .batch = c.batch,
        .type = a.type,
        .precision = command->precision};
    stack_batch(&problem);
    settle_diagonals(&problem.output);
    return problem;
}

int64_t problem_extent(const product_problem *problem, product_axis axis) {
    const int64_t extents[] = {problem->batch, problem->output.rows, problem->output.columns,
                               problem->depth};
    return extents[axis];
}

static void *advanced(const void *data, int64_t elements, ingot_type type) {
    return (void *)((uintptr_t)data + (uintptr_t)(elements * ingot_type_size(type)));
}

static product_problem problem_slice(product_problem problem, product_axis axis, int64_t first,
                                     int64_t extent) {
    product_output *output = &problem.output;
    int64_t *const extents[] = {&problem.batch, &output->rows, &output->columns, &problem.depth};
    const int64_t a_strides[] = {problem.a.batch_stride, problem.a.line_stride, 0,
                                 problem.a.depth_stride};
    const int64_t b_strides[] = {problem.b.batch_stride, 0, problem.b.line_stride,
                                 problem.b.depth_stride};
    const int64_t c_strides[] = {output->batch_stride, output->row_stride, output->column_stride,
                                 0};
    const int64_t diagonal_shifts[] = {0, first, -first, 0};
    *extents[axis] = extent;
    problem.a.data = advanced(problem.a.data, first * a_strides[axis], problem.type);
    problem.b.data = advanced(problem.b.data, first * b_strides[axis], problem.type);
    output->data = advanced(output->data, first * c_strides[axis], output->type);
    output->first_diagonal += diagonal_shifts[axis];
    output->last_diagonal += diagonal_shifts[axis];
    settle_diagonals(output);
    output->aligned = output->aligned && (uintptr_t)output->data % PACKET_BYTES == 0;
    return problem;
}

void problem_cut(const product_problem *problem, product_axis axis, int64_t extent,
                 product_problem pieces[2]) {
    pieces[0] = problem_slice(*problem, axis, 0, extent);
    pieces[1] = problem_slice(*problem, axis, extent, problem_extent(problem, axis) - extent);
    if (axis == AXIS_DEPTH) {
        pieces[1].output.beta = 1;
    }
}
