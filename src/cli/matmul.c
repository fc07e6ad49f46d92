/* ingot matmul */
#include "cli/commands.h"
#include "cli/matrices.h"
#include "cli/progress.h"
#include "cli/results.h"

typedef struct job {
    workplace place;
    matrix_file a;
    matrix_file b;
} job;

static ingot_type type_of_files(const job *self) {
    ingot_type type = self->a.values.element.slots->type;
    return type_is_float(type) && type == self->b.values.element.slots->type ? type : INGOT_F64;
}

static ingot_status record_product(const job *self, const array *product) {
    ingot_matrix a = matrix_view(&self->a.values);
    ingot_matrix b = matrix_view(&self->b.values);
    a = self->a.values.rank == 1 ? ingot_transposed(a) : a;
    int64_t batch = a.batch == 1 ? b.batch : a.batch;
    ingot_matrix c = ingot_batched(ingot_row_major(product->data, a.type, a.rows, b.columns), batch,
                                   a.rows * b.columns);
    return ingot_gemm(self->place.queue, 1, matrix_repeated(a, batch), matrix_repeated(b, batch), 0,
                      c, NULL);
}

static ingot_status multiply(const command_line *line, job *self) {
    static const ingot_type types[] = {INGOT_F16, INGOT_BF16, INGOT_F32, INGOT_F64, INGOT_NO_TYPE};
    const char *output = option_value(line, OPTION_OUTPUT);
    ingot_type type = INGOT_NO_TYPE;
    TRY(parse_type(line, types, &type));
    TRY(matrix_read(line->operands.words[0], type, &self->a));
    TRY(matrix_read(line->operands.words[1], type, &self->b));
    type = type_of_files(self);
    array product = {.element = record_of_scalars(type, 1)};
    TRY(product_shape(&self->a, &self->b, &product));
    TRY(check_result(output, &product));
    double values =
        value_count(&self->a.values) + value_count(&self->b.values) + value_count(&product);
    TRY_IN(check_memory(values * (double)ingot_type_size(type)), "the product of %s and %s",
           self->a.name, self->b.name);

    TRY(workplace_open(line, &self->place));
    progress_show("multiplying", "");
    TRY(matrix_move_to_device(&self->place, type, &self->a));
    TRY(matrix_move_to_device(&self->place, type, &self->b));
    TRY_IN(workplace_allocate(&self->place, &product), "the product");
    TRY(record_product(self, &product));
    TRY(ingot_wait(self->place.queue));
    return write_result(output, &product);
}

ingot_status command_matmul(const command_line *line) {
    job self = {0};
    ingot_status status = multiply(line, &self);
    array_free(&self.a.values);
    array_free(&self.b.values);
    workplace_close(&self.place);
    return status;
}
