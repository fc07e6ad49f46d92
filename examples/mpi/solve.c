/* One large system over several processes:
 *
 *     mpirun -n 2 build/examples/mpi_solve [ORDER]
 *
 * Each rank takes a device, and fills its blocks of the matrix with a Metal kernel. ScaLAPACK then
 * factors and solves in that same memory, with libingot_blas doing its arithmetic. */
#include <ingot/ingot.h>

#include <float.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ScaLAPACK has no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridinfo(int context, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int context);
int numroc_(const int *n, const int *block, const int *rank, const int *first, const int *ranks);
void psposv_(const char *triangle, const int *n, const int *count, float *a, const int *a_row,
             const int *a_column, const int *a_descriptor, float *b, const int *b_row,
             const int *b_column, const int *b_descriptor, int *info, size_t triangle_length);

enum { BLOCK = 256 };

/* As in fill.metal. */
typedef struct layout {
    int block;
    int grid_rows;
    int grid_columns;
    int grid_row;
    int grid_column;
    int leading;
} layout;

static _Noreturn void fail(const char *message) {
    (void)fprintf(stderr, "mpi_solve: %s\n", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(ingot_status status) {
    if (status != INGOT_OK) {
        fail(ingot_error_message());
    }
}

/* The ranks of one machine take its GPUs in turn, or the CPU if it has none. The choice goes into
 * $INGOT_DEVICE, where libingot_blas finds it too. */
static ingot_device *open_device_of_rank(void) {
    MPI_Comm machine;
    int local_rank = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);

    /* The list has the usable GPUs first, and then the CPU. */
    int usable = 0;
    while (!ingot_device_list(usable)->unavailable &&
           strcmp(ingot_device_list(usable)->name, "cpu") != 0) {
        usable++;
    }
    setenv("INGOT_DEVICE", usable > 0 ? ingot_device_list(local_rank % usable)->name : "cpu", 0);
    ingot_device *device = NULL;
    check(ingot_device_open(NULL, &device));
    return device;
}

static float *fill_blocks(ingot_device *device, layout place, int rows, int columns) {
    ingot_library *library = NULL;
    ingot_kernel *fill = NULL;
    ingot_queue *queue = NULL;
    float *blocks = NULL;
    int64_t bytes = (int64_t)place.leading * columns * (int64_t)sizeof *blocks;
    check(ingot_library_open(device, KERNEL_PATH, NULL, &library));
    check(ingot_kernel_get(library, "fill", NULL, &fill));
    check(ingot_alloc(device, bytes, INGOT_SHARED, (void **)&blocks));
    check(ingot_queue_create(device, &queue));
    check(ingot_dispatch(queue, fill, ingot_threads(rows, columns, 1),
                         INGOT_ARGS(ingot_buffer(blocks), INGOT_BYTES(place))));
    check(ingot_wait(queue));
    ingot_queue_destroy(queue);
    ingot_library_close(library);
    return blocks;
}

/* The largest of |A x - 1| / (|A| |x| + 1), with A from its formula. Each rank takes some rows. */
static double backward_error(const float *x, int n, int rank, int ranks) {
    double worst = 0;
    for (int row = rank; row < n; row += ranks) {
        double residual = -1;
        double scale = 1;
        for (int column = 0; column < n; column++) {
            double term = x[column] * (row == column ? 2.0 : 1.0 / (1 + abs(row - column)));
            residual += term;
            scale += fabs(term);
        }
        worst = fmax(worst, isfinite(residual) ? fabs(residual) / scale : INFINITY);
    }
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return worst;
}

/* Solves A x = 1, and gives every rank the whole of x. */
static float *solve(int context, layout place, int n, int rows, float *blocks) {
    const int one = 1;
    const int a_descriptor[9] = {1, context, n, n, BLOCK, BLOCK, 0, 0, place.leading};
    const int b_descriptor[9] = {1, context, n, 1, BLOCK, BLOCK, 0, 0, place.leading};
    float *b = calloc((size_t)place.leading, sizeof *b);
    float *x = calloc((size_t)n, sizeof *x);
    if (!b || !x) {
        fail("out of memory");
    }
    for (int row = 0; row < rows; row++) {
        b[row] = 1;
    }
    int info = 0;
    psposv_("L", &n, &one, blocks, &one, &one, a_descriptor, b, &one, &one, b_descriptor, &info, 1);
    if (info != 0) {
        fail("ScaLAPACK could not factor the matrix");
    }
    for (int row = 0; place.grid_column == 0 && row < rows; row++) {
        x[((row / BLOCK * place.grid_rows + place.grid_row) * BLOCK) + (row % BLOCK)] = b[row];
    }
    MPI_Allreduce(MPI_IN_PLACE, x, n, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    free(b);
    return x;
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long order = argc > 1 ? strtol(argv[1], NULL, 10) : 4000;
    if (order < 1 || order > INT32_MAX) {
        fail("the order must be a positive number");
    }

    int n = (int)order;
    int grid[2] = {0, 0};
    int context = 0;
    layout place = {.block = BLOCK};
    MPI_Dims_create(ranks, 2, grid);
    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "Row", grid[0], grid[1]);
    Cblacs_gridinfo(context, &place.grid_rows, &place.grid_columns, &place.grid_row,
                    &place.grid_column);
    int rows = numroc_(&n, &place.block, &place.grid_row, &(int){0}, &place.grid_rows);
    int columns = numroc_(&n, &place.block, &place.grid_column, &(int){0}, &place.grid_columns);
    place.leading = rows > 0 ? rows : 1;

    ingot_device *device = open_device_of_rank();
    float *blocks = fill_blocks(device, place, rows, columns);
    printf("rank %d: %d x %d elements on %s\n", rank, rows, columns,
           ingot_device_describe(device)->name);
    double start = MPI_Wtime();
    float *x = solve(context, place, n, rows, blocks);
    double seconds = MPI_Wtime() - start;
    double error = backward_error(x, n, rank, ranks);
    bool right = error <= (n + 4.0) * FLT_EPSILON;
    if (rank == 0) {
        printf("order %d on %d ranks: %.3f s, backward error %.1e, %s\n", n, ranks, seconds, error,
               right ? "right" : "WRONG");
    }

    free(x);
    ingot_device_close(device);
    Cblacs_gridexit(context);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
