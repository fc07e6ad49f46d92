#include "kernels/cases.h"

#include "common/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double input(const kernel_case *self, int64_t i) {
    switch (self->input_type) {
    case INGOT_U8:
        return ((const uint8_t *)self->input)[i] / 255.0;
    case INGOT_F16:
        return ingot_f16_to_float(((const uint16_t *)self->input)[i]);
    case INGOT_BF16:
        return ingot_bf16_to_float(((const uint16_t *)self->input)[i]);
    default:
        return ((const float *)self->input)[i];
    }
}

static double sum_of(const kernel_case *self, int64_t first, int64_t count) {
    double sum = 0;
    for (int64_t i = first; i < first + count; i++) {
        sum += input(self, i);
    }
    return sum;
}

static double polynomial(const kernel_case *self, int64_t i) {
    double x = input(self, i);
    return (x * x / 2) + (2 * x) + 1;
}

static double group_sum(const kernel_case *self, int64_t i) {
    return sum_of(self, i * 2048, 2048);
}

static double prefix_sum(const kernel_case *self, int64_t i) {
    return sum_of(self, i - (i % 1024), (i % 1024) + 1);
}

static double share_of_row(const kernel_case *self, int64_t i) {
    double sum = 0;
    for (int64_t j = i - (i % 2048); j <= (i | 2047); j++) {
        sum += exp(input(self, j));
    }
    return exp(input(self, i)) / sum;
}

static double mirror_image(const kernel_case *self, int64_t i) {
    return input(self, (i % self->n * self->n) + (i / self->n));
}

static double five_points(const kernel_case *self, int64_t i) {
    int64_t n = self->n;
    if (i < n || i >= n * (n - 1) || i % n == 0 || i % n == n - 1) {
        return 0;
    }
    return (sum_of(self, i - 1, 3) + (3 * input(self, i)) + input(self, i - n) +
            input(self, i + n)) /
           8;
}

static double bin_count(const kernel_case *self, int64_t bin) {
    const float *values = self->input;
    int32_t count = 0;
    for (int64_t i = 0; i < self->inputs; i++) {
        count += (int32_t)(values[i] * 256) == (int32_t)bin;
    }
    return count;
}

static double row_times_column(const kernel_case *self, int64_t i) {
    int64_t n = self->n;
    double sum = 0;
    for (int64_t k = 0; k < n; k++) {
        sum += input(self, (i / n * n) + k) * input(self, (k * n) + (i % n));
    }
    return sum;
}

static double pull(const kernel_case *self, int64_t i) {
    double sum = 0;
    for (int64_t other = 0; i % 4 < 3 && other < self->inputs; other += 4) {
        double d[3];
        double square = 0.01;
        for (int axis = 0; axis < 3; axis++) {
            d[axis] = input(self, other + axis) - input(self, i - (i % 4) + axis);
            square += d[axis] * d[axis];
        }
        sum += d[i % 4] * input(self, other + 3) / (square * sqrt(square));
    }
    return sum;
}

static double blurred(const kernel_case *self, int64_t i) {
    int64_t n = self->n;
    double sum = 0;
    for (int64_t tap = 0; tap < 9; tap++) {
        int64_t across = (tap % 3) - 1;
        int64_t down = (tap / 3) - 1;
        int64_t x = (i / 4 % n) + across;
        int64_t y = (i / 4 / n) + down;
        x -= x < 0 || x == n ? across : 0;
        y -= y < 0 || y == n ? down : 0;
        sum += (across ? 1 : 2) * (down ? 1 : 2) * input(self, (4 * ((y * n) + x)) + (i % 4));
    }
    return sum / 16;
}

/* Each group of 256 threads takes `share` of the n inputs. */
static kernel_case linear(const char *name, family kind, int64_t n, int64_t share,
                          int64_t outputs) {
    return (kernel_case){.name = name,
                         .family = kind,
                         .n = (uint32_t)n,
                         .groups = {n / share, 1},
                         .group_size = {256, 1},
                         .input_type = INGOT_F32,
                         .inputs = n,
                         .outputs = outputs};
}

/* Each group of 256 threads, `width` to a row, takes a tile of an n x n matrix. */
static kernel_case square(const char *name, family kind, int64_t n, int64_t width,
                          int64_t tile_width, int64_t tile_height) {
    return (kernel_case){.name = name,
                         .family = kind,
                         .n = (uint32_t)n,
                         .groups = {n / tile_width, n / tile_height},
                         .group_size = {width, 256 / width},
                         .input_type = INGOT_F32,
                         .inputs = n * n,
                         .outputs = n * n};
}

static kernel_case solved_by(kernel_case self, double (*expected)(const kernel_case *, int64_t)) {
    self.expected = expected;
    return self;
}

static kernel_case product(kernel_case self, ingot_type type) {
    self.input_type = type;
    self.operations = 2 * pow(self.n, 3);
    return solved_by(self, row_times_column);
}

void cases_list(int64_t side, kernel_case cases[CASE_COUNT]) {
    const family plain = FAMILY_PLAIN;
    const family together = FAMILY_SYNCHRONISING;
    int64_t n = side * side;

    kernel_case histogram = linear("histogram", together, n, 16384, 256);
    histogram.counts = true;
    int64_t body_count = side == SIDE_FOR_GPU ? 65536 : 2 * side;
    kernel_case bodies = linear("bodies", plain, body_count, 256, 4 * body_count);
    bodies.inputs = bodies.outputs;
    bodies.operations = 20 * pow(bodies.n, 2);
    kernel_case blur = square("blur", plain, side / 2, 32, 32, 8);
    blur.input_type = INGOT_U8;
    blur.inputs = blur.outputs = n;

    const kernel_case all[CASE_COUNT] = {
        solved_by(linear("elementwise", plain, n, 1024, n), polynomial),
        solved_by(square("stencil", plain, side, 32, 32, 8), five_points),
        solved_by(bodies, pull),
        solved_by(blur, blurred),
        solved_by(linear("reduction", together, n, 2048, n / 2048), group_sum),
        solved_by(linear("scan", together, n, 1024, n), prefix_sum),
        solved_by(linear("softmax", together, n, 2048, n), share_of_row),
        solved_by(square("transpose_tiles", together, side, 32, 32, 32), mirror_image),
        solved_by(histogram, bin_count),
        product(square("matmul", together, side / 4, 16, 64, 64), INGOT_F32),
        product(square("product_half", FAMILY_MATRICES, side / 2, 256, 128, 128), INGOT_F16),
        product(square("product_bfloat", FAMILY_MATRICES, side / 2, 256, 128, 128), INGOT_BF16)};
    memcpy(cases, all, sizeof all);
}

int64_t case_input_bytes(const kernel_case *self) {
    return self->inputs * ingot_type_size(self->input_type);
}

void case_draw_input(kernel_case *self) {
    self->input = malloc((size_t)case_input_bytes(self));
    if (!self->input) {
        bench_fail("out of memory");
    }
    uint64_t state = self->n;
    for (int64_t i = 0; i < self->inputs; i++) {
        float value = (float)(bench_random(&state) >> 40) * 0x1p-24F;
        if (self->input_type == INGOT_F32) {
            ((float *)self->input)[i] = value;
        } else if (self->input_type == INGOT_U8) {
            ((uint8_t *)self->input)[i] = (uint8_t)(value * 256);
        } else {
            ((uint16_t *)self->input)[i] = self->input_type == INGOT_F16
                                               ? ingot_f16_from_double(value)
                                               : ingot_bf16_from_double(value);
        }
    }
}

double case_error(const kernel_case *self, const void *output) {
    uint64_t state = 1;
    double errors = 0;
    double sizes = 0;
    for (int sample = 0; sample < (self->counts ? 4 : 200); sample++) {
        int64_t i = sample < 2 ? sample * (self->outputs - 1)
                               : (int64_t)(bench_random(&state) % (uint64_t)self->outputs);
        double expected = self->expected(self, i);
        double actual =
            self->counts ? (double)((const uint32_t *)output)[i] : ((const float *)output)[i];
        errors += (actual - expected) * (actual - expected);
        sizes += expected * expected;
    }
    return sqrt(errors / sizes);
}
