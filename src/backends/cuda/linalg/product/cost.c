#include "backends/cuda/linalg/product/cost.h"

#include "base/integer.h"

#include <math.h>

static double memory_nanoseconds(const cuda_hardware *hardware, double bytes) {
    const double bytes_per_nanosecond = 22; /* for each multiprocessor */
    return bytes / (bytes_per_nanosecond * hardware->multiprocessors);
}

/* Two limits on one piece of work overlap, but never perfectly. */
static double overlapped(double first, double second) {
    return sqrt(sqrt((first * first * first * first) + (second * second * second * second)));
}

/* The area of a rectangle that lies beyond a diagonal, `reach` from its corner. */
static double corner_area(double rows, double columns, double reach) {
    double whole = fmax(reach, 0);
    double past_rows = fmax(reach - rows, 0);
    double past_columns = fmax(reach - columns, 0);
    return ((whole * whole) - (past_rows * past_rows) - (past_columns * past_columns)) / 2;
}

int64_t wanted_tiles(const product_problem *problem, int64_t tile_rows, int64_t tile_columns) {
    const product_output *output = &problem->output;
    int64_t tiles = divide_up(output->rows, tile_rows) * divide_up(output->columns, tile_columns);
    int64_t reach =
        max_i64(output->columns - output->last_diagonal, output->rows + output->first_diagonal) -
        max_i64(tile_rows, tile_columns) / 2;
    double unwanted = corner_area((double)output->rows, (double)output->columns, (double)reach);
    return max_i64(tiles - (int64_t)(unwanted / (double)(tile_rows * tile_columns)), 1) *
           problem->batch;
}

static double traffic_bytes(const product_problem *problem, const product_plan *plan) {
    const product_output *output = &problem->output;
    double lines = ((double)output->rows * (double)matrices_of(problem, &problem->a)) +
                   ((double)output->columns * (double)matrices_of(problem, &problem->b));
    double passes = plan->parts == 1 && output->beta != 0 ? 2 : (double)plan->parts;
    return (lines * (double)problem->depth * (double)ingot_type_size(problem->type)) +
           (passes * (double)(wanted_tiles(problem, 1, 1) * ingot_type_size(output->type)));
}

double tiles_nanoseconds(const cuda_hardware *hardware, const product_problem *problem,
                         const product_plan *plan, tile_launch launch) {
    int64_t tiles = divide_up(launch.tiles, hardware->multiprocessors);
    int64_t waves = divide_up(tiles, launch.resident);
    double steps = (double)launch.steps;
    double work = (double)tiles * (launch.cost.tile_work + (steps * launch.cost.step_work));
    double latency =
        (double)waves * (launch.cost.tile_latency + (steps * launch.cost.step_latency));
    return 1500 + overlapped(overlapped(work, latency),
                             memory_nanoseconds(hardware, traffic_bytes(problem, plan)));
}

double pack_nanoseconds(const cuda_hardware *hardware, double bytes) {
    return 2500 + (1.2 * memory_nanoseconds(hardware, bytes));
}

double combine_nanoseconds(const cuda_hardware *hardware, int64_t partial_bytes) {
    return 2000 + memory_nanoseconds(hardware, (double)partial_bytes);
}
