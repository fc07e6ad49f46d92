/* The tilings of the tensor path, and what each costs. */
#include "backends/cuda/linalg/product/planner.h"
#include "backends/cuda/linalg/product/tensor.h"
#include "base/integer.h"

#include <math.h>

enum {
    /* The error bound of a shorter sum has no room for what a split loses. */
    SHALLOWEST_SPLIT = 64,
    /* About as many as a ring of stages has on their way at once. */
    STEPS_IN_FLIGHT = 8
};

/* A plan's variant. Each method has the first few on Hopper, and other GPUs the first alone. */
static const tensor_tiling tilings[] = {
    {128, 128, 1, 1, false}, {128, 64, 1, 1, false},  {128, 128, 2, 1, false},
    {128, 256, 1, 1, false}, {128, 256, 2, 1, false}, {128, 64, 1, 2, false},
    {128, 64, 2, 2, false},  {128, 64, 1, 4, false},  {128, 128, 1, 2, false},
    {128, 192, 1, 1, false}, {128, 192, 2, 1, false}, {64, 64, 1, 1, false},
    {64, 64, 2, 2, false},   {64, 64, 1, 4, false},   {256, 128, 2, 1, false},
    {256, 128, 1, 1, true},  {128, 128, 1, 1, true}};

/* A step of tf32 takes as long as one of 16-bit floats. */
static const tile_cost half_costs[] = {
    {218, 254, 181, 1830, 137, 1250},   /* 128 x 128 */
    {137, 95.7, 105, 1430, 109, 589},   /* 128 x 64 */
    {251, 273, 216, 1850, 73.8, 1240},  /* 128 x 128, in 2 x 1 */
    {403, 2330, 383, 2360, 162, 2480},  /* 128 x 256 */
    {482, 1900, 441, 2630, 57.1, 2420}, /* 128 x 256, in 2 x 1 */
    {196, 102, 102, 1580, 46.3, 578},   /* 128 x 64, in 1 x 2 */
    {159, 102, 116, 1470, 47.9, 574},   /* 128 x 64, in 2 x 2 */
    {144, 98.9, 130, 1500, 28.9, 598},  /* 128 x 64, in 1 x 4 */
    {271, 269, 225, 1850, 67.5, 1270},  /* 128 x 128, in 1 x 2 */
    {280, 2140, 289, 1820, 137, 2010},  /* 128 x 192 */
    {369, 1410, 301, 2290, 77.5, 1930}, /* 128 x 192, in 2 x 1 */
    {113, 96.7, 97.9, 1360, 46.4, 419}, /* 64 x 64 */
    {115, 103, 93.7, 1460, 19.3, 421},  /* 64 x 64, in 2 x 2 */
    {115, 96.4, 104, 1490, 14.5, 443},  /* 64 x 64, in 1 x 4 */
    {493, 2060, 256, 2610, 167, 2440},  /* 256 x 128, in 2 x 1 */
    {892, 1720, 726, 2240, 0, 1900},    /* 256 x 128, shifted */
    {743, 1190, 755, 1320, 0, 641},     /* 128 x 128, shifted */
};
static const tile_cost split_costs[] = {
    {386, 647, 450, 3210, 0, 542},   /* 128 x 128 */
    {238, 258, 194, 2190, 0, 111},   /* 128 x 64 */
    {353, 624, 476, 3190, 0, 590},   /* 128 x 128, in 2 x 1 */
    {515, 4780, 886, 4870, 0, 1750}, /* 128 x 256 */
    {561, 4300, 869, 4990, 0, 1850}, /* 128 x 256, in 2 x 1 */
    {197, 265, 223, 2230, 0, 125},   /* 128 x 64, in 1 x 2 */
    {218, 263, 212, 2170, 0, 129},   /* 128 x 64, in 2 x 2 */
    {213, 263, 213, 2210, 0, 130},   /* 128 x 64, in 1 x 4 */
    {340, 628, 471, 3190, 0, 608},   /* 128 x 128, in 1 x 2 */
};
static const tile_cost f64_costs[] = {
    {1080, 1600, 665, 3450, 10.6, 5920},
    {535, 827, 429, 1980, 9.94, 2620},
};
static const tile_cost portable_costs[2] = {{600, 1000, 700, 2000, 30, 300},
                                            {1100, 1000, 900, 2000, 30, 300}};

/* The copy engine is slow over rows that do not start on a line of the cache, and slower if they do
 * not start on 32 bytes. */
typedef struct fetch_cost {
    double off_line_share;   /* how loose such a row is, if one that is off 32 bytes counts as 1 */
    double off_sector_waste; /* of the cache's rate */
    double off_line_waste;
    double turn;       /* that each fetch of a short row keeps others from its line */
    double late_start; /* when the blocks leave those of the next launch no room to start early */
} fetch_cost;

static const fetch_cost engine_cost = {0.593, 0.663, 0.102, 8, 646};
static const stream_cost split_cost = {5530, 2.46};
static const stream_cost copy_cost = {2660, 1.71};

static const tile_cost *const hopper_costs[] = {half_costs, half_costs, split_costs, f64_costs};

static const int hopper_variants[] = {[METHOD_HALF] = COUNT_OF(half_costs),
                                      [METHOD_TF32] = COUNT_OF(split_costs),
                                      [METHOD_SPLIT] = COUNT_OF(split_costs),
                                      [METHOD_F64] = COUNT_OF(f64_costs)};
_Static_assert(COUNT_OF(half_costs) == COUNT_OF(tilings), "each tiling has its costs");

static ingot_status run_tensor(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    return run_in_tiles(stream, problem, plan, tilings[plan->variant]);
}

static bool serves(const cuda_hardware *hardware, const product_problem *problem) {
    if ((problem->type == INGOT_F64 && !hardware->hopper) || problem->depth == 0 ||
        problem->depth > DEEPEST) {
        return false;
    }
    return method_of(problem) != METHOD_SPLIT ||
           (problem->precision == INGOT_PRECISION_DEFAULT && problem->depth >= SHALLOWEST_SPLIT);
}

static bool needs_shifting(const product_operand *operand, ingot_type type) {
    return (operand->depth_stride == 1 || operand->line_stride == 1) &&
           !is_wide_along(operand, type) && !is_wide_across(operand, type);
}

static double packing_nanoseconds(const planner *choice, int64_t bytes) {
    if (method_of(choice->problem) == METHOD_SPLIT) {
        return stream_nanoseconds(choice->hardware, &split_cost, bytes);
    }
    return bytes > 0 ? stream_nanoseconds(choice->hardware, &copy_cost, bytes) : 0;
}

/* How the clusters fetch one operand. */
typedef struct fetching {
    double loose_lines; /* of a cluster's */
    double cache_bytes;
    double queueing; /* for the steps in flight */
} fetching;

static fetching fetching_of(const planner *choice, const packing *layout, tensor_tiling tiling,
                            int side) {
    const product_problem *problem = choice->problem;
    const product_operand *source = side == 0 ? &problem->a : &problem->b;
    const int64_t lines[] = {problem->output.rows, problem->output.columns};
    const int64_t extents[] = {cluster_rows(tiling), cluster_columns(tiling)};
    int64_t readers = divide_up(lines[1 - side], extents[1 - side]);
    int64_t steps = divide_up(problem->depth, tensor_step(problem));
    fetching result = {.cache_bytes = (double)(readers * lines[side]) * (double)steps * STEP_BYTES *
                                      (double)problem->batch};
    int64_t pitch =
        max_i64(source->line_stride, source->depth_stride) * ingot_type_size(problem->type);
    if (!layout->operands[side].in_place || (side == 1 && tiling.shifts_b) ||
        pitch % STEP_BYTES == 0) {
        return result;
    }
    bool off_sector = pitch % 32 != 0;
    result.loose_lines =
        (off_sector ? 1 : engine_cost.off_line_share) * (double)min_i64(extents[side], lines[side]);
    result.cache_bytes *=
        1 + (off_sector ? engine_cost.off_sector_waste : engine_cost.off_line_waste);
    if (pitch < STEP_BYTES) {
        int64_t at_once =
            min_i64(readers, choice->hardware->multiprocessors / cluster_blocks(tiling));
        result.queueing = engine_cost.turn * (double)(at_once * STEP_BYTES) / (double)pitch;
    }
    return result;
}

static void offer_tiling(planner *choice, const packing *layout, int variant, tile_cost cost) {
    const product_problem *problem = choice->problem;
    const cuda_hardware *hardware = choice->hardware;
    tensor_tiling tiling = tilings[variant];
    fetching a = fetching_of(choice, layout, tiling, 0);
    fetching b = fetching_of(choice, layout, tiling, 1);
    int64_t clusters = wanted_tiles(problem, cluster_rows(tiling), cluster_columns(tiling));
    double wanted_share = (double)wanted_tiles(problem, 1, 1) /
                          (double)(problem->output.rows * problem->output.columns * problem->batch);
    tile_launch launch = {.cost = &cost,
                          .tiles = cluster_blocks(tiling) * clusters,
                          .cluster = cluster_blocks(tiling),
                          .step = tensor_step(problem),
                          .resident =
                              hardware->hopper || method_of(problem) == METHOD_SPLIT ? 1 : 2,
                          .loose_share = (a.loose_lines + b.loose_lines) /
                                         (cluster_rows(tiling) + cluster_columns(tiling)),
                          .cache_bytes = wanted_share * (a.cache_bytes + b.cache_bytes),
                          .part_workspace = marks_bytes(problem, 1)};
    product_plan plan = whole_plan(problem, run_tensor, variant, launch.step);
    plan.workspace_bytes = layout->bytes;
    plan.nanoseconds = packing_nanoseconds(choice, layout->bytes);
    if (hardware->hopper) {
        cost.tile_latency += fmax(a.queueing, b.queueing);
        cost.step_latency += fmax(a.queueing, b.queueing) / STEPS_IN_FLIGHT;
        bool crowds = layout->bytes == 0 && 2 * launch.tiles > hardware->multiprocessors;
        plan.nanoseconds += crowds ? engine_cost.late_start : 0;
    }
    offer_in_parts(choice, plan, &launch);
}

void offer_tensor_plans(planner *choice) {
    const product_problem *problem = choice->problem;
    if (!serves(choice->hardware, problem)) {
        return;
    }
    tensor_method method = method_of(problem);
    packing layout = packing_for(choice->hardware, problem, false);
    if (!choice->hardware->hopper) {
        offer_tiling(choice, &layout, 0, portable_costs[method == METHOD_SPLIT]);
        return;
    }
    for (int variant = 0; variant < hopper_variants[method]; variant++) {
        if (!tilings[variant].shifts_b) {
            offer_tiling(choice, &layout, variant, hopper_costs[method][variant]);
        } else if (needs_shifting(&problem->b, problem->type)) {
            packing of_a_alone = packing_for(choice->hardware, problem, true);
            offer_tiling(choice, &of_a_alone, variant, hopper_costs[method][variant]);
        }
    }
}
