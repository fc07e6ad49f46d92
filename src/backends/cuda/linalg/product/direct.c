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
    {1340, 2630, 3140, 1210, 367, 633}, /* fma f32 128 x 128 x 16 */
    {474, 663, 746, 826, 60, 351},      /* fma f32 64 x 64 x 16 */
    {348, 480, 570, 226, 99, 23},       /* fma f32 32 x 32 x 32 */
    {76, 111, 550, 322, 28, 8.7},       /* fma f32 16 x 16 x 16 */
    {444, 469, 766, 1200, 88, 163},     /* repair f32 64 x 64 x 16 */
    {444, 667, 775, 1050, 296, 56},     /* mma half 64 x 64 x 64 */
    {186, 545, 812, 860, 184, 86},      /* mma half 64 x 64 x 32 */
    {305, 625, 714, 967, 326, 27},      /* mma half 32 x 32 x 128 */
    {1540, 1700, 1430, 1200, 308, 655}, /* dmma f64 128 x 128 x 16 */
    {380, 909, 894, 840, 93, 258},      /* dmma f64 64 x 64 x 16 */
    {384, 487, 771, 234, 57, 41},       /* dmma f64 32 x 32 x 32 */
    {77, 153, 651, 183, 26, 10},        /* dmma f64 16 x 16 x 16 */
    {1540, 1700, 1430, 1200, 308, 655}, /* planes f32 128 x 128 x 32 */
    {830, 879, 998, 1200, 166, 327},    /* planes f32 128 x 64 x 32 */
    {647, 913, 959, 1300, 217, 422},    /* planes f32 64 x 64 x 32 */
    {407, 969, 752, 1770, 327, 254},    /* wgmma half 128 x 128 x 32 */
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
