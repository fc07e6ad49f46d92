/* Products of operands that are laid out for the tensor cores: pack, multiply and, after a split,
 * repair. */
#include "backends/cuda/linalg/product/hopper.h"
#include "backends/cuda/linalg/product/planner.h"
#include "base/integer.h"
#include "base/status.h"

#include <math.h>

extern const embedded_file cuda_image_product_tensor;

enum {
    /* The error bound of a shorter sum has no room for what a split loses. */
    SHALLOWEST_SPLIT = 64
};

/* A plan's variant. Each method has the first few on Hopper, and other GPUs the first alone. */
static const tensor_tiling tilings[] = {{128, 1, false}, {64, 1, false},  {128, 2, false},
                                        {256, 1, false}, {256, 2, false}, {64, 2, true},
                                        {192, 1, false}, {192, 2, false}};
static const int hopper_variants[] = {
    [METHOD_HALF] = 8, [METHOD_TF32] = 6, [METHOD_SPLIT] = 6, [METHOD_F64] = 2};

/* A step of tf32 takes as long as one of 16-bit floats. */
static const tile_cost half_costs[] = {
    {346, 142, 237, 1980, 144, 1300},   {269, 62.9, 171, 1660, 125, 480},
    {280, 254, 266, 2060, 56.1, 1240},  {519, 723, 416, 2950, 183, 2770},
    {411, 1650, 481, 2860, 34.6, 2630}, {203, 94.7, 211, 1770, 39.9, 428},
    {390, 735, 349, 2400, 143, 2160},   {340, 1110, 374, 2490, 48.4, 1980},
};
static const tile_cost split_costs[] = {
    {430, 640, 429, 3050, 0, 563},   {297, 261, 241, 2010, 0, 114},   {346, 626, 453, 2970, 0, 625},
    {520, 4550, 866, 4620, 0, 1750}, {572, 4120, 830, 4840, 0, 1830}, {260, 264, 258, 2010, 0, 129},
};
static const tile_cost f64_costs[] = {
    {1080, 1600, 665, 3450, 10.6, 5920},
    {535, 827, 429, 1980, 9.94, 2620},
};
static const tile_cost portable_costs[2] = {{600, 1000, 700, 2000, 30, 300},
                                            {1100, 1000, 900, 2000, 30, 300}};
static const stream_cost split_cost = {6620, 2.7};
static const stream_cost copy_cost = {2500, 1.71};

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

/* The copy engine takes twice as long over a row that does not start on 32 bytes, and a little
 * longer over one that straddles two lines of the cache. A block fetches half of what it shares. */
static double straddling_share(const product_problem *problem, const packing *layout,
                               tensor_tiling tiling) {
    const product_operand *sources[] = {&problem->a, &problem->b};
    const double fetched[] = {(double)cluster_rows(tiling), (double)cluster_columns(tiling)};
    const int64_t lines[] = {problem->output.rows, problem->output.columns};
    double slow = 0;
    for (int side = 0; side < 2; side++) {
        int64_t pitch = max_i64(sources[side]->line_stride, sources[side]->depth_stride) *
                        ingot_type_size(problem->type);
        if (layout->operands[side].in_place && pitch % STEP_BYTES != 0) {
            slow += (pitch % 32 != 0 ? 1 : 0.3) * fmin(fetched[side], (double)lines[side]);
        }
    }
    return slow / (fetched[0] + fetched[1]);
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
        int64_t clusters = wanted_tiles(problem, cluster_rows(tiling), cluster_columns(tiling));
        tile_launch launch = {.cost = hopper ? &hopper_costs[method][variant]
                                             : &portable_costs[method == METHOD_SPLIT],
                              .tiles = tiling.cluster * clusters,
                              .step = step_of(problem),
                              .resident = hopper || method == METHOD_SPLIT ? 1 : 2,
                              .loose_share = straddling_share(problem, &layout, tiling),
                              .part_workspace = marks_bytes(problem, 1)};
        product_plan plan = whole_plan(problem, run_tensor, variant, launch.step);
        plan.workspace_bytes = layout.bytes;
        plan.nanoseconds = packing_nanoseconds(choice, layout.bytes);
        offer_in_parts(choice, plan, &launch);
    }
}
