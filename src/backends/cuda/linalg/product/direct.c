/* Products straight from the caller's memory: any strides, any type, no workspace. */
#include "backends/cuda/linalg/kernels/product/direct_kernels.h"
#include "backends/cuda/linalg/product/planner.h"
#include "base/integer.h"

extern const embedded_file cuda_image_product_direct;
extern const embedded_file cuda_image_product_direct_sm90;

enum {
    /* The error bound of a shorter f32 sum has no room for the tensor cores' truncation. */
    SHALLOWEST_IN_PLANES = 32
};

typedef enum direct_engine {
    ENGINE_fma,
    ENGINE_repair,
    ENGINE_mma,
    ENGINE_dmma,
    ENGINE_wgmma,
    ENGINE_planes
} direct_engine;

enum { TYPE_half = INGOT_F16, TYPE_f32 = INGOT_F32, TYPE_f64 = INGOT_F64 };

typedef struct direct_kernel {
    const char *name;
    direct_engine engine;
    ingot_type type;
    int rows;
    int columns;
    int depth;
    int team_warps;
    int teams;
    int resident;
} direct_kernel;

#define ENTRY(engine, type, rows, columns, depth, warp_rows, warp_columns, teams, resident) \
    {#engine "_" #type "_" #rows "x" #columns "x" #depth,                                   \
     ENGINE_##engine,                                                                       \
     (ingot_type)TYPE_##type,                                                               \
     rows,                                                                                  \
     columns,                                                                               \
     depth,                                                                                 \
     (rows) * (columns) / ((warp_rows) * (warp_columns)),                                   \
     teams,                                                                                 \
     resident},

static const direct_kernel kernels[] = {PORTABLE_DIRECT_KERNELS(ENTRY)
                                            HOPPER_DIRECT_KERNELS(ENTRY)};

static const tile_cost kernel_costs[] = {
    {3180, 2990, 1110, 4530, 116, 1670}, /* fma f32 128 x 256 x 16 */
    {812, 1560, 751, 2590, 56.7, 866},   /* fma f32 128 x 128 x 8 */
    {492, 511, 1010, 985, 83.1, 139},    /* fma f32 64 x 64 x 16 */
    {361, 459, 701, 559, 87.6, 124},     /* fma f32 32 x 32 x 32 */
    {76.1, 152, 636, 562, 33.9, 5.66},   /* fma f32 16 x 16 x 16 */
    {493, 511, 1010, 985, 83.1, 139},    /* repair f32 64 x 64 x 16 */
    {433, 642, 833, 1310, 224, 40.4},    /* mma half 64 x 64 x 64 */
    {185, 594, 834, 1140, 131, 43.1},    /* mma half 64 x 64 x 32 */
    {435, 371, 753, 1280, 282, 75},      /* mma half 32 x 32 x 128 */
    {1510, 3160, 829, 835, 128, 700},    /* dmma f64 128 x 128 x 16 */
    {362, 804, 1030, 1270, 81.4, 342},   /* dmma f64 64 x 64 x 16 */
    {327, 614, 971, 426, 91.4, 41.9},    /* dmma f64 32 x 32 x 32 */
    {83.7, 160, 748, 357, 20.9, 10.4},   /* dmma f64 16 x 16 x 16 */
    {1650, 2200, 1710, 2410, 190, 1430}, /* planes f32 128 x 128 x 32 */
    {924, 1410, 1060, 2230, 247, 590},   /* planes f32 128 x 64 x 32 */
    {624, 633, 954, 1960, 215, 448},     /* planes f32 64 x 64 x 32 */
    {285, 1810, 1000, 1270, 209, 133},   /* wgmma half 128 x 128 x 32 */
    {250, 616, 951, 1080, 180, 19.8},    /* wgmma half 64 x 64 x 64 */
};
_Static_assert(COUNT_OF(kernel_costs) == COUNT_OF(kernels), "each kernel has its costs");

static bool needs_hopper(const direct_kernel *kernel) {
    return kernel->engine >= ENGINE_wgmma;
}

static bool is_in_planes(const direct_kernel *kernel) {
    return kernel->engine == ENGINE_planes;
}

static int64_t stage_bytes(const direct_kernel *kernel, int64_t lines) {
    static const int pads[] = {FMA_PAD, FMA_PAD, MMA_PAD, DMMA_PAD};
    if (needs_hopper(kernel)) {
        return lines * STEP_BYTES * (is_in_planes(kernel) ? 2 : 1);
    }
    return STAGE_ELEMENTS(lines, kernel->depth, pads[kernel->engine]) *
           ingot_type_size(kernel->type);
}

/* Two stages, whose place the sums take in the end. */
static int shared_bytes(const direct_kernel *kernel) {
    int sums = kernel->teams * kernel->rows * (kernel->columns + SUMS_PAD);
    return (int)max_i64(
        2 * (stage_bytes(kernel, kernel->rows) + stage_bytes(kernel, kernel->columns)),
        sums * ingot_type_size(sum_type(kernel->type)));
}

static int threads_of(const direct_kernel *kernel) {
    return 32 * kernel->team_warps * kernel->teams;
}

static bool is_wide(const product_operand *view, ingot_type type) {
    return runs_along(view) ? is_wide_along(view, type) : is_wide_across(view, type);
}

static direct_operand direct_operand_of(const product_operand *view, const direct_kernel *kernel,
                                        int lines) {
    bool along = runs_along(view);
    int64_t pass = (int64_t)threads_of(kernel) * PACKET_BYTES / ingot_type_size(kernel->type) /
                   (along ? kernel->depth : lines);
    return (direct_operand){.view = *view,
                            .near_stride = along ? view->depth_stride : view->line_stride,
                            .pass_stride = pass * (along ? view->line_stride : view->depth_stride),
                            .along = along,
                            .wide = is_wide(view, kernel->type)};
}

static ingot_status launch_direct(cuda_stream *stream, const product_problem *problem,
                                  const product_plan *plan, uint32_t *marks) {
    const direct_kernel *kernel = &kernels[plan->variant];
    direct_parameters parameters = {.a = direct_operand_of(&problem->a, kernel, kernel->rows),
                                    .b = direct_operand_of(&problem->b, kernel, kernel->columns),
                                    .output = problem->output,
                                    .grid = grid_of(problem, plan, kernel->rows, kernel->columns),

                                    .band_rows = (int)divide_up(kernel->rows, plan->slices),
                                    .bfloat = problem->type == INGOT_BF16,
                                    .marks = marks};
    int64_t room = (int64_t)stream->hardware->multiprocessors * kernel->resident / plan->slices;
    cuda_launch_shape shape = {
        .blocks = {marks ? min_i64(parameters.grid.tiles, room) : parameters.grid.tiles,
                   plan->slices},
        .threads = {threads_of(kernel)},
        .cluster = {1, plan->slices},
        .shared_bytes = shared_bytes(kernel)};
    return launch_early(stream,
                        (cuda_builtin){needs_hopper(kernel) ? &cuda_image_product_direct_sm90
                                                            : &cuda_image_product_direct,
                                       kernel->name},
                        shape, &parameters);
}

static ingot_status run_direct(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    return launch_direct(stream, problem, plan, NULL);
}

static bool serves(const direct_kernel *kernel, const planner *choice) {
    const product_problem *problem = choice->problem;
    return ingot_type_size(kernel->type) == ingot_type_size(problem->type) &&
           (choice->hardware->hopper || !needs_hopper(kernel)) &&
           shared_bytes(kernel) <= choice->hardware->shared_bytes_per_block &&
           (!is_in_planes(kernel) ||
            (problem->precision != INGOT_PRECISION_IEEE && problem->depth >= SHALLOWEST_IN_PLANES));
}

static tile_launch launch_of(const product_problem *problem, int variant) {
    const direct_kernel *kernel = &kernels[variant];
    int loose_lines = (is_wide(&problem->a, problem->type) ? 0 : kernel->rows) +
                      (is_wide(&problem->b, problem->type) ? 0 : kernel->columns);
    return (tile_launch){.cost = &kernel_costs[variant],
                         .tiles = wanted_tiles(problem, kernel->rows, kernel->columns),
                         .step = kernel->depth,
                         .resident = kernel->resident,
                         .loose_share = (double)loose_lines / (kernel->rows + kernel->columns)};
}

void offer_direct_plans(planner *choice) {
    for (int variant = 0; variant < COUNT_OF(kernels); variant++) {
        if (kernels[variant].engine != ENGINE_repair && serves(&kernels[variant], choice)) {
            tile_launch launch = launch_of(choice->problem, variant);
            product_plan plan = whole_plan(choice->problem, run_direct, variant, launch.step);
            offer_in_parts(choice, plan, &launch);
            offer_in_slices(choice, plan, &launch);
        }
    }
}

ingot_status repair_strips(cuda_stream *stream, const product_problem *problem,
                           const product_plan *plan, uint32_t *marks) {
    planner choice = planner_for(stream->hardware, problem, INT64_MAX);
    product_plan repair = *plan;
    for (repair.variant = 0; repair.variant < COUNT_OF(kernels); repair.variant++) {
        const direct_kernel *kernel = &kernels[repair.variant];
        bool repairs = is_in_planes(kernel) || kernel->engine == ENGINE_repair;
        if (repairs && serves(kernel, &choice)) {
            tile_launch launch = launch_of(problem, repair.variant);
            offer_launch(&choice, repair, &launch);
            offer_in_slices(&choice, repair, &launch);
        }
    }
    return launch_direct(stream, problem, &choice.best, marks);
}
