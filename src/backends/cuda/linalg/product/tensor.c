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
    {148, 679, 286, 1570, 21, 1080},  {175, 222, 152, 1360, 67, 322},
    {135, 647, 262, 1510, 9.8, 1170}, {466, 1250, 374, 2460, 28, 2400},
    {338, 1420, 438, 1920, 16, 2570}, {327, 974, 300, 1990, 24, 1870},
};
static const tile_cost split_costs[] = {
    {479, 638, 380, 3630, 0.01, 1040},  {326, 293, 144, 2670, 0.01, 344},
    {516, 611, 313, 4190, 0.01, 907},   {861, 6300, 566, 1600, 0.01, 2050},
    {851, 6330, 580, 1610, 0.01, 2260},
};
static const tile_cost f64_costs[] = {
    {1130, 2500, 600, 2000, 10, 1000},
    {590, 1300, 300, 2000, 10, 500},
};
static const tile_cost portable_costs[2] = {{600, 1000, 700, 2000, 30, 300},
                                            {1100, 1000, 900, 2000, 30, 300}};
static const stream_cost split_cost = {3800, 3.4};
static const stream_cost copy_cost = {2120, 2.3};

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
