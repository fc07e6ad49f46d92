/* The four kernels of tract's basic_matmul.metal, unmodified, against sums in double precision. */
#include "support/device.h"

#include <math.h>

enum { SENTINELS = 8 };

typedef struct problem {
    ingot_type type;
    int32_t m, k, n;
    int32_t transpose_lhs, transpose_rhs;
    void *lhs, *rhs, *output;
} problem;

static const int32_t shapes[][3] = {{1, 1, 1}, {4, 32, 4}, {7, 5, 3}, {33, 257, 18}, {10, 0, 6}};

static double get(const problem *self, const void *values, int64_t i) {
    return self->type == INGOT_F32 ? ((const float *)values)[i]
                                   : ingot_f16_to_float(((const uint16_t *)values)[i]);
}

/* Random numbers, or NaNs if there is no generator, with NaNs after them. */
static void *filled(const problem *self, int64_t count, random_state *random) {
    void *values = shared_alloc((count + SENTINELS) * ingot_type_size(self->type));
    for (int64_t i = 0; i < count + SENTINELS; i++) {
        double value = random && i < count ? random_uniform(random, -1, 1) : NAN;
        if (self->type == INGOT_F32) {
            ((float *)values)[i] = (float)value;
        } else {
            ((uint16_t *)values)[i] = ingot_f16_from_double(value);
        }
    }
    return values;
}

static void prepare(problem *self) {
    random_state random = {(uint64_t)self->k};
    self->lhs = filled(self, (int64_t)self->m * self->k, &random);
    self->rhs = filled(self, (int64_t)self->k * self->n, &random);
    self->output = filled(self, (int64_t)self->m * self->n, NULL);
}

/* A lane adds every 32nd product in the operands' own type, and five steps add the lanes. */
static void check(const problem *self) {
    assert_ok(ingot_wait(test_queue));
    double roundings = ceil(self->k / 32.0) + 6;
    double unit = self->type == INGOT_F32 ? 0x1p-24 : 0x1p-11;
    int64_t count = (int64_t)self->m * self->n;
    for (int64_t at = 0; at < count; at++) {
        int64_t row = at / self->n;
        int64_t column = at % self->n;
        double sum = 0;
        double magnitude = 0;
        for (int64_t i = 0; i < self->k; i++) {
            int64_t left = self->transpose_lhs ? (i * self->m) + row : (row * self->k) + i;
            int64_t right = self->transpose_rhs ? (column * self->k) + i : (i * self->n) + column;
            double product = get(self, self->lhs, left) * get(self, self->rhs, right);
            sum += product;
            magnitude += fabs(product);
        }
        assert_true(fabs(get(self, self->output, at) - sum) <= roundings * unit * magnitude);
    }
    for (int64_t at = count; at < count + SENTINELS; at++) {
        assert_true(isnan(get(self, self->output, at)));
    }
}

static ingot_kernel *reference_kernel(const char *name) {
    return kernel_from_file(external_path("reference/basic_matmul.metal"), name);
}

static void check_matvec(const char *name, ingot_type type) {
    ingot_kernel *kernel = reference_kernel(name);
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        problem p = {.type = type, .m = shapes[s][0], .k = shapes[s][1], .n = 1};
        prepare(&p);
        assert_ok(
            ingot_dispatch(test_queue, kernel, ingot_groups(1, (p.m + 3) / 4, 1),
                           INGOT_ARGS(ingot_buffer(p.lhs), ingot_buffer(p.rhs),
                                      ingot_buffer(p.output), INGOT_VALUE(p.m), INGOT_VALUE(p.k))));
        check(&p);
    }
}

static void check_matmul(const char *name, ingot_type type) {
    ingot_kernel *kernel = reference_kernel(name);
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        for (int32_t transposes = 0; transposes < 4; transposes++) {
            problem p = {.type = type,
                         .m = shapes[s][0],
                         .k = shapes[s][1],
                         .n = shapes[s][2],
                         .transpose_lhs = transposes / 2,
                         .transpose_rhs = transposes % 2};
            prepare(&p);
            assert_ok(ingot_dispatch(
                test_queue, kernel, ingot_groups((p.n + 3) / 4, (p.m + 3) / 4, 1),
                INGOT_ARGS(ingot_buffer(p.lhs), ingot_buffer(p.rhs), ingot_buffer(p.output),
                           INGOT_VALUE(p.m), INGOT_VALUE(p.k), INGOT_VALUE(p.n),
                           INGOT_VALUE(p.transpose_lhs), INGOT_VALUE(p.transpose_rhs))));
            check(&p);
        }
    }
}

static void matvec_in_float(void **state) {
    (void)state;
    check_matvec("matmul::basic_matvec_f32", INGOT_F32);
}

static void matvec_in_half(void **state) {
    (void)state;
    check_matvec("matmul::basic_matvec_f16", INGOT_F16);
}

static void matmul_in_float_with_every_transpose(void **state) {
    (void)state;
    check_matmul("matmul::basic_matmul_f32", INGOT_F32);
}

static void matmul_in_half_with_every_transpose(void **state) {
    (void)state;
    check_matmul("matmul::basic_matmul_f16", INGOT_F16);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matvec_in_float),
                                       cmocka_unit_test(matvec_in_half),
                                       cmocka_unit_test(matmul_in_float_with_every_transpose),
                                       cmocka_unit_test(matmul_in_half_with_every_transpose)};
    return RUN_ON_DEVICE(tests);
}
