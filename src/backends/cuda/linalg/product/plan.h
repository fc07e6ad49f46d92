/* The ways in which a product can be run. Each path lists its own, with what they cost. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLAN_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_PLAN_H

#include "backends/cuda/linalg/product/problem.h"
#include "backends/cuda/stream.h"

enum { WORKSPACE_ALIGNMENT = 256 };

typedef struct product_plan product_plan;

/* Writes part p of matrix b as matrix b * parts + p of the output. */
typedef ingot_status plan_runner(cuda_stream *stream, const product_problem *problem,
                                 const product_plan *plan);

struct product_plan {
    plan_runner *run;
    int variant; /* which of its path's kernels or tilings */
    int64_t parts;
    int64_t part_depth;
    int64_t workspace_bytes;
    double nanoseconds;
};

/* Keeps the quickest plan that it is offered, of those within a limit on the workspace. */
typedef struct planner {
    const cuda_hardware *hardware;
    const product_problem *problem;
    int64_t workspace_limit;
    product_plan best;
} planner;

/* The depth in at most `parts` parts of whole steps. */
product_plan plan_in_parts(const product_problem *problem, plan_runner *run, int variant,
                           int64_t parts, int64_t step);

/* The next number of parts that is worth a try, or 0. `blocks` is what one part takes, and `room`
 * how many the GPU holds at once. */
int64_t more_parts(int64_t parts, int64_t blocks, int64_t room, int64_t steps);

/* Adds what it takes to combine the plan's parts. */
void planner_offer(planner *choice, product_plan plan);

/* Runs the plan and combines its parts. */
ingot_status plan_run(cuda_stream *stream, const product_problem *problem,
                      const product_plan *plan);

/* The tiles of the output, all parts of all matrices, whether wanted or not. */
product_grid grid_of(const product_problem *problem, const product_plan *plan, int64_t tile_rows,
                     int64_t tile_columns);

/* Every kernel of a product can be started early. */
ingot_status launch_early(cuda_stream *stream, cuda_builtin kernel, cuda_launch_shape shape,
                          const void *parameters);

void offer_vector_plans(planner *choice);
void offer_direct_plans(planner *choice);
void offer_tensor_plans(planner *choice);

/* Recomputes the strips that the guard of a split product marked. */
ingot_status repair_strips(cuda_stream *stream, const product_problem *problem,
                           const product_plan *plan, const uint32_t *marks);

#endif
