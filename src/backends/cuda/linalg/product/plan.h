/* A way to run a product, and what the runners of all paths share. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLAN_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLAN_H

#include "backends/cuda/linalg/product/problem.h"
#include "backends/cuda/stream.h"

enum {
    WORKSPACE_ALIGNMENT = 256,
    /* All but the direct kernels count the depth in 32 bits. */
    DEEPEST = 1 << 29,
    /* A cluster runs within a group of this many multiprocessors. */
    GROUP_MULTIPROCESSORS = 16
};

/* The share of the multiprocessors that are in whole groups. */
static const double CLUSTER_REACH = 0.91;

typedef struct product_plan product_plan;

/* Writes part p of matrix b as matrix b * parts + p of the output. */
typedef ingot_status plan_runner(cuda_stream *stream, const product_problem *problem,
                                 const product_plan *plan);

struct product_plan {
    plan_runner *run;
    int variant; /* which of its path's kernels or tilings */
    int slices;  /* of a part, which the blocks of a cluster add up among themselves */
    int64_t parts;
    int64_t part_depth;
    int64_t slice_depth;
    int64_t workspace_bytes;
    double nanoseconds;
};

/* A plan that leaves the depth whole, to go through it in steps. */
product_plan whole_plan(const product_problem *problem, plan_runner *run, int variant,
                        int64_t step);

/* The workspace that the sums of one part take. */
int64_t part_bytes(const product_problem *problem);

/* Runs the plan and combines its parts. */
ingot_status plan_run(cuda_stream *stream, const product_problem *problem,
                      const product_plan *plan);

/* The tiles of the output, all parts of all matrices, whether wanted or not. */
product_grid grid_of(const product_problem *problem, const product_plan *plan, int64_t tile_rows,
                     int64_t tile_columns);

/* Every kernel of a product can be started early. */
ingot_status launch_early(cuda_stream *stream, cuda_builtin kernel, cuda_launch_shape shape,
                          const void *parameters);

/* Recomputes the strips that the guard of a split product marked. */
ingot_status repair_strips(cuda_stream *stream, const product_problem *problem,
                           const product_plan *plan, uint32_t *marks);

#endif
