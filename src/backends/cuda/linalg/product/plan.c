#include "backends/cuda/linalg/product/plan.h"

#include "backends/cuda/linalg/product/cost.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_product_vector;

enum {
    /* Shorter parts spend their time filling the pipeline. */
    FEWEST_PART_STEPS = 2,
    /* How many parts a thread of the combining kernel has in flight. */
    PARTS_PER_THREAD = 8,
    MOST_TEAMS_LOG2 = 5
};

product_plan plan_in_parts(const product_problem *problem, plan_runner *run, int variant,
                           int64_t parts, int64_t step) {
    int64_t part_depth = max_i64(round_up(divide_up(problem->depth, parts), step), step);
    return (product_plan){.run = run,
                          .variant = variant,
                          .parts = max_i64(divide_up(problem->depth, part_depth), 1),
                          .part_depth = part_depth};
}

int64_t more_parts(int64_t parts, int64_t blocks, int64_t room, int64_t steps) {
    int64_t next = parts < 4 ? parts + 1 : 2 * parts;
    int64_t filling = room / blocks;
    if (parts < filling && filling < next) {
        next = filling;
    }
    return next * blocks <= 3 * room && next * FEWEST_PART_STEPS <= steps ? next : 0;
}

static int64_t partial_pitch(const product_problem *problem) {
    int64_t columns = problem->output.columns;
    return columns == 1 ? 1 : round_up(columns, PACKET_BYTES / sizeof(float));
}

static int64_t partial_bytes(const product_problem *problem, int64_t parts) {
    int64_t sums = problem->batch * parts * problem->output.rows * partial_pitch(problem);
    return round_up(sums * ingot_type_size(sum_type(problem->type)), WORKSPACE_ALIGNMENT);
}

void planner_offer(planner *choice, product_plan plan) {
    if (plan.parts > 1) {
        int64_t bytes = partial_bytes(choice->problem, plan.parts);
        plan.workspace_bytes += bytes;
        plan.nanoseconds += combine_nanoseconds(choice->hardware, bytes);
    }
    if (plan.workspace_bytes <= choice->workspace_limit &&
        (!choice->best.run || plan.nanoseconds < choice->best.nanoseconds)) {
        choice->best = plan;
    }
}

static ingot_status combine(cuda_stream *stream, const product_problem *problem, int64_t parts,
                            const void *partial) {
    combine_parameters parameters = {.partial = partial,
                                     .pitch = partial_pitch(problem),
                                     .batch = problem->batch,
                                     .output = problem->output,
                                     .parts = (int)parts};
    while (parameters.teams_log2 < MOST_TEAMS_LOG2 &&
           PARTS_PER_THREAD << parameters.teams_log2 < parts) {
        parameters.teams_log2++;
    }
    int64_t elements = problem->batch * problem->output.rows * problem->output.columns;
    cuda_builtin kernel = {&cuda_image_product_vector,
                           problem->type == INGOT_F64 ? "combine_f64" : "combine_f32"};
    cuda_launch_shape shape = {
        .blocks = {divide_up(elements, COMBINE_THREADS >> parameters.teams_log2)},
        .threads = {COMBINE_THREADS}};
    return launch_early(stream, kernel, shape, &parameters);
}

ingot_status plan_run(cuda_stream *stream, const product_problem *problem,
                      const product_plan *plan) {
    if (plan->parts == 1) {
        return plan->run(stream, problem, plan);
    }
    cuda_workspace partial = {0};
    TRY(cuda_workspace_acquire(stream, partial_bytes(problem, plan->parts), &partial));
    product_problem in_parts = *problem;
    product_output *output = &in_parts.output;
    output->data = partial.data;
    output->row_stride = partial_pitch(problem);
    output->column_stride = 1;
    output->batch_stride = output->rows * output->row_stride;
    output->alpha = 1;
    output->beta = 0;
    output->type = sum_type(problem->type);
    output->aligned = output->columns > 1;
    ingot_status status = plan->run(stream, &in_parts, plan);
    if (status == INGOT_OK) {
        status = combine(stream, problem, plan->parts, partial.data);
    }
    cuda_workspace_release(stream, &partial);
    return status;
}

product_grid grid_of(const product_problem *problem, const product_plan *plan, int64_t tile_rows,
                     int64_t tile_columns) {
    int64_t down = divide_up(problem->output.rows, tile_rows);
    int64_t across = divide_up(problem->output.columns, tile_columns);
    return (product_grid){.depth = problem->depth,
                          .part_depth = plan->part_depth,
                          .parts = (uint32_t)plan->parts,
                          .tile_rows = (uint32_t)down,
                          .tile_columns = (uint32_t)across,
                          .tiles = (uint32_t)(down * across * plan->parts * problem->batch)};
}

ingot_status launch_early(cuda_stream *stream, cuda_builtin kernel, cuda_launch_shape shape,
                          const void *parameters) {
    shape.early_start = stream->hardware->hopper;
    return cuda_launch(stream, kernel, shape, parameters);
}
