/* Products on the 16-bit and tf32 tensor cores: pack, multiply and, after a split, repair. */
#include "backends/cuda/linalg/product/cost.h"
#include "backends/cuda/linalg/product/hopper.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_product_tensor;

enum {
    /* The error bound of a shorter sum has no room for what a split loses. */
    SHALLOWEST_SPLIT = 64,
    /* The kernels count the depth in 32 bits. */
    DEEPEST = 1 << 29
};

/* A plan's variant. Other GPUs than Hopper have the first alone. */
static const tensor_tiling tilings[] = {{128, 1}, {128, 2}, {64, 1}, {256, 1}, {256, 2}};

static int64_t step_of(const product_problem *problem) {
    return STEP_BYTES / ingot_type_size(problem->type);
}

static ingot_status launch_portable(cuda_stream *stream, const product_problem *problem,
                                    const tensor_parameters *product) {
    const char *names[] = {product->bfloat ? "multiply_bf16" : "multiply_f16", "multiply_tf32",
                           "multiply_split"};
    cuda_launch_shape shape = {.blocks = {product->grid.tiles},
                               .threads = {PORTABLE_THREADS},
                               .shared_bytes = PORTABLE_SHARED_BYTES};
    return launch_early(stream,
                        (cuda_builtin){&cuda_image_product_tensor, names[method_of(problem)]},
                        shape, product);
}

static ingot_status multiply(cuda_stream *stream, const product_problem *problem,
                             const product_plan *plan, char *workspace) {
    tensor_tiling tiling = tilings[plan->variant];
    tensor_parameters product = {.output = problem->output,
                                 .grid = grid_of(problem, plan, TENSOR_TILE_ROWS, tiling.columns),
                                 .bfloat = problem->type == INGOT_BF16};
    product.grid.depth = divide_up(problem->depth, step_of(problem));
    product.grid.part_depth = plan->part_depth / step_of(problem);
    TRY(pack_operands(stream, problem, plan->parts, workspace, &product));
    TRY(stream->hardware->hopper ? launch_on_hopper(stream, problem, tiling, &product)
                                 : launch_portable(stream, problem, &product));
    return product.marks ? repair_strips(stream, problem, plan, product.marks) : INGOT_OK;
}

static ingot_status run_tensor(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    int64_t bytes =
        packing_for(stream->hardware, problem).bytes + marks_bytes(problem, plan->parts);
    cuda_workspace workspace = {0};
    if (bytes > 0) {
        TRY(cuda_workspace_acquire(stream, bytes, &workspace));
    }
    ingot_status status = multiply(stream, problem, plan, workspace.data);
    cuda_workspace_release(stream, &workspace);
    return status;
}

static bool serves(const product_problem *problem) {
    if (problem->type == INGOT_F64 || problem->depth == 0 || problem->depth > DEEPEST) {
        return false;
    }
    return method_of(problem) != METHOD_SPLIT ||
           (problem->precision == INGOT_PRECISION_DEFAULT && problem->depth >= SHALLOWEST_SPLIT);
}

void offer_tensor_plans(planner *choice) {
    const cuda_hardware *hardware = choice->hardware;
    const product_problem *problem = choice->problem;
    if (!serves(problem)) {
        return;
    }
    bool split = method_of(problem) == METHOD_SPLIT;
    int64_t packed_bytes = packing_for(hardware, problem).bytes;
    double packing_time =
        packed_bytes > 0 ? pack_nanoseconds(hardware, 2 * (double)packed_bytes) : 0;
    int64_t step = step_of(problem);
    int64_t steps = divide_up(problem->depth, step);
    for (int variant = 0; variant < (hardware->hopper ? COUNT_OF(tilings) : 1); variant++) {
        tensor_tiling tiling = tilings[variant];
        int64_t tiles =
            tiling.cluster *
            wanted_tiles(problem, (int64_t)TENSOR_TILE_ROWS * tiling.cluster, tiling.columns);
        double step_work = (split ? 1.5 : 1) * (tiling.columns * 2.4 + 100.0 / tiling.cluster);
        for (int64_t parts = 1; parts > 0;
             parts = more_parts(parts, tiles, hardware->multiprocessors, steps)) {
            product_plan plan = plan_in_parts(problem, run_tensor, variant, parts, step);
            tile_launch launch = {.tiles = tiles * plan.parts,
                                  .steps = plan.part_depth / step,
                                  .resident = 1,
                                  .cost = {step_work, tiling.columns * 6, 0, 0}};
            plan.workspace_bytes = packed_bytes + marks_bytes(problem, plan.parts);
            plan.nanoseconds = (split ? 3500 : 1500) + packing_time +
                               tiles_nanoseconds(hardware, problem, &plan, launch);
            planner_offer(choice, plan);
        }
    }
}
