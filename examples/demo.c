/* Fits a Gaussian process on the best device: a Metal kernel forms the covariance matrix K, and a
 * Cholesky factor solves K w = y. The host then checks both results in double precision. */
#include <ingot/ingot.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 2048 };

static const float LENGTH = 0.05f;
static const float NOISE = 0.1f;

typedef struct model {
    float *points;
    float *targets;
    float *covariance;
    float *factor;
    float *weights;
} model;

static void check(ingot_status status) {
    if (status != INGOT_OK) {
        fprintf(stderr, "demo: %s\n", ingot_error_message());
        exit(EXIT_FAILURE);
    }
}

static float *floats(ingot_device *device, int64_t count, ingot_storage storage) {
    void *pointer = NULL;
    check(ingot_alloc(device, count * (int64_t)sizeof(float), storage, &pointer));
    return pointer;
}

static model make_model(ingot_device *device) {
    model made = {.points = floats(device, N, INGOT_SHARED),
                  .targets = floats(device, N, INGOT_SHARED),
                  .covariance = floats(device, (int64_t)N * N, INGOT_SHARED),
                  .factor = floats(device, (int64_t)N * N, INGOT_PRIVATE),
                  .weights = floats(device, N, INGOT_SHARED)};
    for (int i = 0; i < N; i++) {
        made.points[i] = (float)i / N;
        made.targets[i] = sinf(20 * made.points[i]);
    }
    return made;
}

static void fit(ingot_queue *queue, ingot_kernel *kernel, const model *data,
                ingot_timer *timers[2]) {
    check(ingot_timer_start(queue, timers[0]));
    check(ingot_dispatch(queue, kernel, ingot_threads(N, N, 1),
                         INGOT_ARGS(ingot_buffer(data->points), INGOT_VALUE((uint32_t)N),
                                    INGOT_VALUE(LENGTH), INGOT_VALUE(NOISE),
                                    ingot_buffer(data->covariance))));
    check(ingot_timer_stop(queue, timers[0]));

    ingot_matrix covariance = ingot_row_major(data->covariance, INGOT_F32, N, N);
    ingot_matrix factor = ingot_row_major(data->factor, INGOT_F32, N, N);
    check(ingot_timer_start(queue, timers[1]));
    check(ingot_cholesky(queue, INGOT_LOWER, covariance, factor, NULL, NULL));
    check(ingot_cholesky_solve(queue, INGOT_LOWER, factor,
                               ingot_vector(data->targets, INGOT_F32, N),
                               ingot_vector(data->weights, INGOT_F32, N), NULL));
    check(ingot_timer_stop(queue, timers[1]));
    check(ingot_wait(queue));
}

/* Unlike fmax(), it keeps a NaN. */
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double largest_covariance_error(const model *data) {
    double largest = 0;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            double distance = ((double)data->points[i] - data->points[j]) / LENGTH;
            double expected = exp(-0.5 * distance * distance) + (i == j ? NOISE : 0);
            largest = larger(largest, fabs(data->covariance[(i * N) + j] - expected));
        }
    }
    return largest;
}

/* |y - K w| / (|K| |w| + |y|), in the infinity norm. */
static double backward_error(const model *data) {
    double residual_norm = 0;
    double matrix_norm = 0;
    double weight_norm = 0;
    double target_norm = 0;
    for (int i = 0; i < N; i++) {
        double residual = data->targets[i];
        double row_sum = 0;
        for (int j = 0; j < N; j++) {
            double entry = data->covariance[(i * N) + j];
            residual -= entry * data->weights[j];
            row_sum += fabs(entry);
        }
        residual_norm = larger(residual_norm, fabs(residual));
        matrix_norm = larger(matrix_norm, row_sum);
        weight_norm = larger(weight_norm, fabsf(data->weights[i]));
        target_norm = larger(target_norm, fabsf(data->targets[i]));
    }
    return residual_norm / ((matrix_norm * weight_norm) + target_norm);
}

static bool report(const char *step, ingot_timer *timer, double error, double limit) {
    double seconds = 0;
    check(ingot_timer_read(timer, &seconds));
    printf("  %-38s %8.3f ms   error %.1e   %s\n", step, seconds * 1e3, error,
           error <= limit ? "ok" : "WRONG");
    return error <= limit;
}

int main(void) {
    ingot_device *device = NULL;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_queue *queue = NULL;
    ingot_timer *timers[2] = {NULL};
    check(ingot_device_open(NULL, &device));
    check(ingot_library_open(device, EXAMPLES_FOLDER "/demo.metal", NULL, &library));
    check(ingot_kernel_get(library, "covariance", NULL, &kernel));
    check(ingot_queue_create(device, &queue));
    check(ingot_timer_create(device, &timers[0]));
    check(ingot_timer_create(device, &timers[1]));

    /* The first fit loads the built-in kernels and touches fresh memory, so time a second. */
    model data = make_model(device);
    fit(queue, kernel, &data, timers);
    fit(queue, kernel, &data, timers);

    const ingot_device_info *info = ingot_device_describe(device);
    printf("A Gaussian process of %d points, in f32, on %s (%s)\n", N, info->name,
           info->description);
    bool right = report("covariance, by examples/demo.metal", timers[0],
                        largest_covariance_error(&data), 16 * FLT_EPSILON);
    right &= report("Cholesky factor and solve", timers[1], backward_error(&data), N * FLT_EPSILON);

    ingot_timer_destroy(timers[0]);
    ingot_timer_destroy(timers[1]);
    ingot_queue_destroy(queue);
    ingot_library_close(library);
    ingot_device_close(device);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
