#include "backends/cuda/linalg/product/plan.h"

#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_product_vector;

/* At most a warp's worth of threads share the parts of one packet of sums. */
enum { MOST_TEAMS_LOG2 = 5 };

product_plan whole_plan(const product_problem *problem, plan_runner *run, int variant,
                        int64_t step) {
    int64_t depth = max_i64(round_up(problem->depth, step), step);
    return (product_plan){.run = run,
                          .variant = variant,
                          .slices = 1,
                          .parts = 1,
                          .part_depth = depth,
                          .slice_depth = depth};
}

/* The sums of one part of each matrix. Rows, or a lone column, are whole packets. */
static product_output partial_output(const product_problem *problem, void *data) {
    product_output output = problem->output;
    bool vector = output.columns == 1;
    output.data = data;
    output.type = sum_type(problem->type);
    int64_t packet = PACKET_BYTES / ingot_type_size(output.type);
    output.row_stride = vector ? 1 : round_up(output.columns, packet);
    output.column_stride = 1;
    output.batch_stride = round_up(output.rows * output.row_stride, packet);
    output.alpha = 1;
    output.beta = 0;
    output.aligned = !vector;
    return output;
}

int64_t part_bytes(const product_problem *problem) {
    product_output output = partial_output(problem, NULL);
    return problem->batch * output.batch_stride * ingot_type_size(output.type);
}

static product_output as_row(product_output column) {
    product_output row = column;
    row.rows = 1;
    row.columns = column.rows;
    row.column_stride = column.row_stride;
    row.first_diagonal = -column.last_diagonal;
    row.last_diagonal = -column.first_diagonal;
    return row;
}

static ingot_status combine(cuda_stream *stream, const product_problem *problem, int64_t parts,
                            const product_output *partial) {
    bool vector = partial->columns == 1;
    combine_parameters parameters = {
        .partial = partial->data,
        .output = vector ? as_row(problem->output) : problem->output,
        .pitch = (uint32_t)(vector ? partial->batch_stride : partial->row_stride),
        .batch = (uint32_t)problem->batch,
        .parts = (int)parts};
    int64_t packets = part_bytes(problem) / PACKET_BYTES;
    int64_t room = (int64_t)stream->hardware->multiprocessors * VECTOR_RESIDENT_THREADS;
    while (parameters.teams_log2 < MOST_TEAMS_LOG2 && packets << parameters.teams_log2 < room &&
           COMBINE_ROUNDS << parameters.teams_log2 < parts) {
        parameters.teams_log2++;
    }
    cuda_builtin kernel = {&cuda_image_product_vector,
                           problem->type == INGOT_F64 ? "combine_f64" : "combine_f32"};
    cuda_launch_shape shape = {
        .blocks = {divide_up(packets, COMBINE_THREADS >> parameters.teams_log2)},
        .threads = {COMBINE_THREADS}};
    return launch_early(stream, kernel, shape, &parameters);
}

ingot_status plan_run(cuda_stream *stream, const product_problem *problem,
                      const product_plan *plan) {
    if (plan->parts == 1) {
        return plan->run(stream, problem, plan);
    }
    cuda_workspace partial = {0};
    TRY(cuda_workspace_acquire(
        stream, round_up(plan->parts * part_bytes(problem), WORKSPACE_ALIGNMENT), &partial));
    product_problem in_parts = *problem;
    in_parts.output = partial_output(problem, partial.data);
    ingot_status status = plan->run(stream, &in_parts, plan);
    if (status == INGOT_OK) {
        status = combine(stream, problem, plan->parts, &in_parts.output);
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
                          .slice_depth = plan->slice_depth,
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
