/* ingot solve. A and B stay as f64 beside the copies that are solved in place, so that the residual
 * is that of the system in the files. */
#include "cli/commands.h"
#include "cli/matrices.h"
#include "cli/progress.h"
#include "cli/results.h"
#include "cli/system_checks.h"
#include "io/number.h"

#include <float.h>
#include <inttypes.h>

typedef struct job {
    workplace place;
    ingot_timer *timer;
    ingot_type type;
    matrix_file a;
    matrix_file b;
    array factor;
    array solution;
    ingot_matrix x; /* the solution's view */
    array pivots;   /* of each matrix of A, as are the determinants */
    array log_determinants;
    double seconds;
    double residual;
} job;

static ingot_status check_square(const matrix_file *a) {
    ingot_matrix view = matrix_view(&a->values);
    if (a->values.rank < 2 || view.rows != view.columns) {
        char shape[SHAPE_TEXT_CAPACITY];
        return FAIL(INGOT_ERROR_ARGUMENT, "%s must be a square matrix, but it is %s", a->name,
                    array_shape_text(&a->values, shape));
    }
    return INGOT_OK;
}

static ingot_status make_ones(job *self) {
    int64_t order = matrix_view(&self->a.values).rows;
    self->b.name = "the right-hand side";
    self->b.values =
        (array){.element = record_of_scalars(INGOT_F64, 1), .rank = 1, .shape = {order}};
    TRY(workplace_allocate(&self->place, &self->b.values));
    double *ones = matrix_view(&self->b.values).data;
    for (int64_t i = 0; i < order; i++) {
        ones[i] = 1;
    }
    return INGOT_OK;
}

static ingot_status load_system(const command_line *line, job *self) {
    const bool has_b = line->operands.count > 1;
    TRY(matrix_read(line->operands.words[0], INGOT_NO_TYPE, &self->a));
    TRY(check_square(&self->a));
    TRY(has_b ? matrix_read(line->operands.words[1], INGOT_F64, &self->b) : INGOT_OK);
    bool single = self->type == INGOT_F32 || self->a.values.element.slots->type == INGOT_F32;
    double kept_and_solved = (double)sizeof(double) + (double)ingot_type_size(self->type);
    double values = value_count(&self->a.values) + (has_b ? value_count(&self->b.values) : 0);
    TRY_IN(check_memory(values * kept_and_solved), "%s and its factor", self->a.name);

    TRY(workplace_open(line, &self->place));
    progress_show("checking", self->a.name);
    TRY(has_b ? matrix_move_to_device(&self->place, INGOT_F64, &self->b) : make_ones(self));
    self->solution.element = record_of_scalars(self->type, 1);
    TRY(product_shape(&self->a, &self->b, &self->solution));
    TRY(check_result(option_value(line, OPTION_OUTPUT), &self->solution));
    TRY(matrix_move_to_device(&self->place, INGOT_F64, &self->a));
    ingot_matrix a = matrix_view(&self->a.values);
    TRY(check_finite(self->a.name, a));
    TRY(check_finite(self->b.name, matrix_view(&self->b.values)));
    return check_symmetric(self->a.name, a, single ? FLT_EPSILON : DBL_EPSILON);
}

static ingot_status allocate_results(job *self) {
    ingot_matrix a = matrix_view(&self->a.values);
    ingot_matrix b = matrix_view(&self->b.values);
    self->pivots =
        (array){.element = record_of_scalars(INGOT_I32, 1), .rank = 1, .shape = {a.batch}};
    self->log_determinants = self->pivots;
    self->log_determinants.element = record_of_scalars(INGOT_F64, 1);
    TRY(workplace_allocate(&self->place, &self->pivots));
    TRY(workplace_allocate(&self->place, &self->log_determinants));
    TRY_IN(workplace_allocate(&self->place, &self->solution), "the solution");
    self->x = ingot_batched(ingot_row_major(self->solution.data, self->type, b.rows, b.columns),
                            a.batch == 1 ? b.batch : a.batch, b.rows * b.columns);
    return ingot_timer_create(self->place.device, &self->timer);
}

static ingot_status factor_and_solve(job *self) {
    ingot_queue *queue = self->place.queue;
    array sides;
    progress_show("solving", self->a.name);
    TRY_IN(workplace_copy(&self->place, &self->a.values, self->type, &self->factor), "%s",
           self->a.name);
    TRY_IN(workplace_copy(&self->place, &self->b.values, self->type, &sides), "%s", self->b.name);
    ingot_matrix factor = matrix_view(&self->factor);
    ingot_matrix determinants =
        ingot_batched(ingot_vector(self->log_determinants.data, INGOT_F64, 1), factor.batch, 1);
    TRY(ingot_timer_start(queue, self->timer));
    TRY(ingot_cholesky(queue, INGOT_LOWER, factor, factor, self->pivots.data, NULL));
    TRY(ingot_cholesky_solve(queue, INGOT_LOWER, matrix_repeated(factor, self->x.batch),
                             matrix_repeated(matrix_view(&sides), self->x.batch), self->x, NULL));
    TRY(ingot_timer_stop(queue, self->timer));
    TRY(ingot_cholesky_logdet(queue, factor, determinants, NULL));
    TRY(ingot_wait(queue));
    return ingot_timer_read(self->timer, &self->seconds);
}

static ingot_status check_pivots(const job *self) {
    const int32_t *pivots = self->pivots.data;
    const int64_t batch = self->pivots.shape[0];
    for (int64_t i = 0; i < batch; i++) {
        if (pivots[i] != 0) {
            message_set("the matrix is not positive definite%s: pivot %" PRId32 " of %" PRId64
                        " is not positive",
                        self->type == INGOT_F32 ? " in f32" : "", pivots[i], self->x.rows);
            return fail_in_matrix(INGOT_ERROR_NOT_POSITIVE_DEFINITE, self->a.name, i, batch);
        }
    }
    return INGOT_OK;
}

static ingot_matrix like_solution(const job *self, const array *values) {
    ingot_matrix view = self->x;
    view.data = values->data;
    view.type = INGOT_F64;
    return view;
}

static ingot_status measure_residual(job *self) {
    array widened;
    progress_show("checking the solution", "");
    TRY(workplace_copy(&self->place, &self->solution, INGOT_F64, &widened));
    ingot_matrix x = like_solution(self, &widened);
    TRY_IN(check_finite("the solution", x), "%s overflows", ingot_type_name(self->type));

    array difference = widened;
    TRY(workplace_allocate(&self->place, &difference));
    ingot_matrix residual = like_solution(self, &difference);
    ingot_matrix a = matrix_repeated(matrix_view(&self->a.values), x.batch);
    ingot_matrix b = matrix_repeated(matrix_view(&self->b.values), x.batch);
    TRY(ingot_gemm(self->place.queue, 1, a, x, 0, residual, NULL));
    TRY(ingot_wait(self->place.queue));
    const int64_t sides = array_count(&self->b.values);
    for (int64_t i = 0; i < array_count(&difference); i++) {
        ((double *)difference.data)[i] -= ((const double *)b.data)[i % sides];
    }
    self->residual = backward_error(a, b, x, residual);
    return INGOT_OK;
}

static void report(const job *self) {
    const ingot_device_info *device = ingot_device_describe(self->place.device);
    progress_hide();
    fprintf(stderr, "device: %s (%s)\n", device->name, device->description);
    fprintf(stderr, "time: %.3f ms\n", 1e3 * self->seconds);
    fprintf(stderr, "residual: %.2e\n", self->residual);
    for (int64_t i = 0; i < self->log_determinants.shape[0]; i++) {
        char spelled[NUMBER_TEXT_CAPACITY];
        number_format(INGOT_F64, (const double *)self->log_determinants.data + i, spelled);
        fprintf(stderr, "log det: %s\n", spelled);
    }
}

static ingot_status solve(const command_line *line, job *self) {
    static const ingot_type types[] = {INGOT_F32, INGOT_F64, INGOT_NO_TYPE};
    TRY(parse_type(line, types, &self->type));
    TRY(load_system(line, self));
    TRY(allocate_results(self));
    TRY(factor_and_solve(self));
    TRY(check_pivots(self));
    TRY(measure_residual(self));
    TRY(write_result(option_value(line, OPTION_OUTPUT), &self->solution));
    report(self);
    return INGOT_OK;
}

ingot_status command_solve(const command_line *line) {
    job self = {.type = INGOT_F64};
    ingot_status status = solve(line, &self);
    array_free(&self.a.values);
    array_free(&self.b.values);
    ingot_timer_destroy(self.timer);
    workplace_close(&self.place);
    return status;
}
