/* Products of operands that are laid out for the tensor cores: pack, multiply and, after a split,
 * repair. */
#include "backends/cuda/linalg/product/hopper.h"
#include "backends/cuda/linalg/product/planner.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_product_tensor;

enum {
    /* The error bound of a shorter sum has no room for what a split loses. */
    SHALLOWEST_SPLIT = 64
};

/* A plan's variant. Each method has the first few on Hopper, and other GPUs the first alone. */
static const tensor_tiling tilings[] = {{128, 1}, {64, 1}, {128, 2}, {256, 1}, {256, 2}, {192, 1}};
static const int hopper_variants[] = {
    [METHOD_HALF] = 6, [METHOD_TF32] = 5, [METHOD_SPLIT] = 5, [METHOD_F64] = 2};

/* A step of tf32 takes as long as one of 16-bit floats. */
static const tile_cost half_costs[] = {
    {342, 538, 225, 2070, 52.1, 1130}, {263, 129, 135, 1750, 63.3, 404},
    {256, 505, 259, 2180, 14, 1110},   {501, 1380, 421, 2820, 53.6, 2400},
    {352, 1630, 487, 2860, 11, 2420},  {381, 1240, 332, 2400, 53.9, 2010},
};
static const tile_cost split_costs[] = {
    {306, 654, 417, 3240, 0, 632},   {301, 263, 221, 2280, 0, 128},   {368, 616, 389, 3470, 0, 646},
    {554, 4430, 848, 4520, 0, 1930}, {586, 4360, 810, 4750, 0, 2200},
};
static const tile_cost f64_costs[] = {
    {1080, 1600, 665, 3450, 10.6, 5920},
    {535, 827, 429, 1980, 9.94, 2620},
};
static const tile_cost portable_costs[2] = {{600, 1000, 700, 2000, 30, 300},
                                            {1100, 1000, 900, 2000, 30, 300}};
static const stream_cost split_cost = {4990, 2.51};
static const stream_cost copy_cost = {2280, 1.65};

static const tile_cost *const hopper_costs[] = {half_costs, half_costs, split_costs, f64_costs};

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

static bool serves(const cuda_hardware *hardware, const product_problem *problem) {
    if ((problem->type == INGOT_F64 && !hardware->hopper) || problem->depth == 0 ||
        problem->depth > DEEPEST) {
        return false;
    }
    return method_of(problem) != METHOD_SPLIT ||
           (problem->precision == INGOT_PRECISION_DEFAULT && problem->depth >= SHALLOWEST_SPLIT);
}

/* The rows of an operand that is used in place may each straddle two lines of the cache. */
static double straddling_share(const product_problem *problem, const packing *layout) {
    const product_operand *sources[] = {&problem->a, &problem->b};
    double share = 0;
    for (int side = 0; side < 2; side++) {
        int64_t pitch = max_i64(sources[side]->line_stride, sources[side]->depth_stride);
        share += layout->operands[side].in_place && pitch % step_of(problem) != 0 ? 0.5 : 0;
    }
    return share;
}

static double packing_nanoseconds(const planner *choice, int64_t bytes) {
    if (method_of(choice->problem) == METHOD_SPLIT) {
        return stream_nanoseconds(choice->hardware, &split_cost, bytes);
    }
    return bytes > 0 ? stream_nanoseconds(choice->hardware, &copy_cost, bytes) : 0;
}

void offer_tensor_plans(planner *choice) {
    const product_problem *problem = choice->problem;
    if (!serves(choice->hardware, problem)) {
        return;
    }
    bool hopper = choice->hardware->hopper;
    tensor_method method = method_of(problem);
    packing layout = packing_for(choice->hardware, problem);
    int64_t variants = hopper ? hopper_variants[method] : 1;
    for (int variant = 0; variant < variants; variant++) {
        tensor_tiling tiling = tilings[variant];
        int64_t rows = (int64_t)TENSOR_TILE_ROWS * tiling.cluster;
        tile_launch launch = {.cost = hopper ? &hopper_costs[method][variant]
                                             : &portable_costs[method == METHOD_SPLIT],
                              .tiles = tiling.cluster * wanted_tiles(problem, rows, tiling.columns),
                              .step = step_of(problem),
                              .resident = hopper || method == METHOD_SPLIT ? 1 : 2,
                              .loose_share = straddling_share(problem, &layout),
                              .part_workspace = marks_bytes(problem, 1)};
        product_plan plan = whole_plan(problem, run_tensor, variant, launch.step);
        plan.workspace_bytes = layout.bytes;
        plan.nanoseconds = packing_nanoseconds(choice, layout.bytes);
        offer_in_parts(choice, plan, &launch);
    }
}
