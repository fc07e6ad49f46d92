/* The cost model. Its constants are nanoseconds on an H100, fitted to timings of every plan on
 * random shapes; other GPUs differ by their number of multiprocessors alone. Only the order of
 * the estimates matters. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_COST_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_COST_H

#include "backends/cuda/linalg/product/plan.h"

/* What a tile costs, for each step of the depth and once. */
typedef struct tile_cost {
    double step_work; /* of a multiprocessor's time, which other tiles cannot use */
    double tile_work;
    double step_latency; /* from start to end, however idle the multiprocessor is */
    double tile_latency;
} tile_cost;

/* A launch whose blocks each make tiles of the output. */
typedef struct tile_launch {
    int64_t tiles;
    int64_t steps;
    int resident; /* tiles that a multiprocessor works on at once */
    tile_cost cost;
} tile_launch;

/* The tiles of all matrices that hold wanted elements, roughly. */
int64_t wanted_tiles(const product_problem *problem, int64_t tile_rows, int64_t tile_columns);

double tiles_nanoseconds(const cuda_hardware *hardware, const product_problem *problem,
                         const product_plan *plan, tile_launch launch);

/* A launch that reads and writes this many bytes. */
double pack_nanoseconds(const cuda_hardware *hardware, double bytes);

double combine_nanoseconds(const cuda_hardware *hardware, int64_t partial_bytes);

#endif
