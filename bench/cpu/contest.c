#include "contest.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

ingot_queue *contest_queue;

static ingot_device *device;
static int thread_count;
static library libraries[MOST_LIBRARIES];
static int library_count;
static void *allocations[8];
static int allocation_count;

void contests_open(int threads) {
    thread_count = threads;
    library_count = libraries_open(threads, libraries);
    bench_require(ingot_device_open("cpu", &device));
    bench_require(ingot_queue_create(device, &contest_queue));
    if (!bench.list) {
        printf("Ingot on %s\n", ingot_device_describe(device)->description);
    }
}

void contest_section(const char *key, const char *title) {
    char line[200];
    (void)snprintf(line, sizeof line, "%s, on %d thread%s", title, thread_count,
                   thread_count == 1 ? "" : "s");
    bench_section(key, line);
}

const char *contest_name(const char *format, ...) {
    static char name[128];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(name, 100, format, values);
    va_end(values);
    (void)snprintf(name + length, sizeof name - (size_t)length, "/%dt", thread_count);
    return bench_selected(name) ? name : NULL;
}

int calls_for(double operations) {
    return 1 + (int)(2e6 / (operations + 4e3));
}

/* Timing */

static double processor_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + (1e-9 * (double)used.tv_nsec);
}

/* A peer's threads spin for up to 0.2 s after a call, on the cores that the next side needs. */
static void await_quiet(void) {
    for (int naps = 0; thread_count > 1 && naps < 100; naps++) {
        double before = processor_seconds();
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        if (processor_seconds() - before < 1e-3) {
            return;
        }
    }
}

typedef struct side {
    const contest *entry;
    const routines *blas;
} side;

static double time_run(const side *one, int calls) {
    const contest *entry = one->entry;
    if (entry->restore) {
        entry->restore(entry->problem);
    }
    double start = bench_clock();
    entry->run(entry->problem, one->blas, calls);
    return (bench_clock() - start) / calls;
}

/* The best run in a short while, so that waking the threads and filling the caches do not count. */
static double sample(void *context) {
    const side *one = context;
    await_quiet();
    double best = INFINITY;
    double end = bench_clock() + (thread_count > 1 ? 20e-3 : 4e-3);
    for (int runs = 0; bench_clock() < end || (runs < 3 && best < 20e-3); runs++) {
        best = fmin(best, time_run(one, one->entry->calls));
    }
    return best;
}

void contest_hold(const contest *entry) {
    side sides[MOST_LIBRARIES];
    bench_side racers[MOST_LIBRARIES];
    double errors[MOST_LIBRARIES] = {0};
    double seconds[MOST_LIBRARIES] = {0};
    for (int i = 0; i < library_count; i++) {
        const routines *blas = entry->type == INGOT_F64 ? &libraries[i].f64 : &libraries[i].f32;
        sides[i] = (side){entry, i == 0 && entry->through_queue ? NULL : blas};
        racers[i] = (bench_side){sample, &sides[i]};
        time_run(&sides[i], 1);
        errors[i] = entry->error(entry->problem, sides[i].blas);
    }
    bench_race(racers, library_count, seconds);

    bench_row row = {entry->name,
                     entry->operations,
                     entry->bytes,
                     {seconds[0], errors[0]},
                     .tolerance = entry->tolerance};
    for (int i = 1; i < library_count; i++) {
        if (i == 1 || seconds[i] < row.peer.seconds) {
            row.peer = (bench_result){seconds[i], errors[i]};
            row.peer_form = libraries[i].name;
        }
    }
    bench_report(&row);
    while (allocation_count > 0) {
        bench_require(ingot_free(device, allocations[--allocation_count]));
    }
}

/* Matrices */

size_t matrix_bytes(ingot_matrix matrix) {
    return (size_t)(matrix.rows * matrix.columns * matrix.batch * ingot_type_size(matrix.type));
}

ingot_matrix random_matrix(ingot_type type, int64_t rows, int64_t columns, int64_t batch) {
    static uint64_t state;
    ingot_matrix all = ingot_column_major(NULL, type, rows, columns * batch);
    bench_require(ingot_alloc(device, (int64_t)matrix_bytes(all), INGOT_SHARED, &all.data));
    allocations[allocation_count++] = all.data;
    for (int64_t i = 0; i < rows * columns * batch; i++) {
        set_element(all, i, 0, (double)(int64_t)bench_random(&state) * 0x1p-63);
    }
    return ingot_batched(ingot_column_major(all.data, type, rows, columns), batch, rows * columns);
}

double element(ingot_matrix matrix, int64_t row, int64_t column) {
    int64_t index = (row * matrix.row_stride) + (column * matrix.column_stride);
    switch (matrix.type) {
    case INGOT_F64:
        return ((const double *)matrix.data)[index];
    case INGOT_F32:
        return ((const float *)matrix.data)[index];
    case INGOT_F16:
        return ingot_f16_to_float(((const uint16_t *)matrix.data)[index]);
    default:
        return ingot_bf16_to_float(((const uint16_t *)matrix.data)[index]);
    }
}

void set_element(ingot_matrix matrix, int64_t row, int64_t column, double value) {
    int64_t index = (row * matrix.row_stride) + (column * matrix.column_stride);
    if (matrix.type == INGOT_F64) {
        ((double *)matrix.data)[index] = value;
    } else if (matrix.type == INGOT_F32) {
        ((float *)matrix.data)[index] = (float)value;
    } else {
        ((uint16_t *)matrix.data)[index] =
            matrix.type == INGOT_F16 ? ingot_f16_from_double(value) : ingot_bf16_from_double(value);
    }
}

double unit_roundoff(ingot_type type) {
    return type == INGOT_F64   ? 0x1p-53
           : type == INGOT_F32 ? 0x1p-24
           : type == INGOT_F16 ? 0x1p-11
                               : 0x1p-8;
}

const void *scalar(ingot_type type, int value) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    return type == INGOT_F64 ? (const void *)&doubles[value] : &floats[value];
}
