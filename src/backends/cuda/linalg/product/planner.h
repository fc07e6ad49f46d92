/* Choosing a plan. Each path offers its kernels with their costs, and the quickest wins.
 *
 * The costs are nanoseconds on an H100, fitted to timings of the plans of many shapes; other GPUs
 * differ by their number of multiprocessors, their cache and their memory's rate alone. Only the
 * order of the estimates matters. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLANNER_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLANNER_H

#include "backends/cuda/linalg/product/plan.h"

/* Keeps the quickest plan that it is offered, of those within a limit on the workspace. */
typedef struct planner {
    const cuda_hardware *hardware;
    const product_problem *problem;
    int64_t workspace_limit;
    int64_t part_bytes;
    double traffic_bytes; /* the least that any plan reads and writes */
    product_plan best;
} planner;

/* What a kernel's tile costs, for each step of the depth and once. */
typedef struct tile_cost {
    double step_work; /* of a multiprocessor's time, which other tiles cannot use */
    double tile_work;
    double step_latency; /* from start to end, however idle the multiprocessor is */
    double tile_latency;
    double loose_step;  /* more for a step that cannot be read in aligned packets */
    double loose_store; /* more for a tile that cannot be written so */
} tile_cost;

/* A launch whose blocks make tiles of the output. */
typedef struct tile_launch {
    const tile_cost *cost;
    int64_t tiles; /* of one slice of one part */
    int cluster;   /* the blocks of one, if they make different tiles */
    int64_t step;
    int steps_together;     /* whose loads are in flight at once, if several */
    int resident;           /* tiles that a multiprocessor works on at once */
    double loose_share;     /* of each step's elements */
    double cache_bytes;     /* that all tiles read from L2, if that can limit them */
    int64_t part_workspace; /* that each part needs, besides its sums */
    double waste;           /* of the memory's bandwidth, for each byte that is used */
} tile_launch;

/* The tiles of all matrices that hold wanted elements, roughly. */
int64_t wanted_tiles(const product_problem *problem, int64_t tile_rows, int64_t tile_columns);

/* A launch that only moves memory. */
typedef struct stream_cost {
    double latency;
    double passes; /* over the bytes, at the memory's speed */
} stream_cost;

double stream_nanoseconds(const cuda_hardware *hardware, const stream_cost *cost, int64_t bytes);

planner planner_for(const cuda_hardware *hardware, const product_problem *problem,
                    int64_t workspace_limit);

/* The plan comes with the time and the workspace that it needs besides this launch. It is offered
 * as it is; whole and in each worthwhile number of parts; or with its parts in slices. */
void offer_launch(planner *choice, product_plan plan, const tile_launch *launch);
void offer_in_parts(planner *choice, product_plan plan, const tile_launch *launch);
void offer_in_slices(planner *choice, product_plan plan, const tile_launch *launch);

void offer_vector_plans(planner *choice);
void offer_direct_plans(planner *choice);
void offer_tensor_plans(planner *choice);

#endif
