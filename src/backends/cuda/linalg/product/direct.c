/* Products straight from the caller's memory: any strides, any type, no workspace. */
#include "backends/cuda/linalg/kernels/product/direct_kernels.h"
#include "backends/cuda/linalg/product/cost.h"
#include "base/integer.h"

extern const embedded_file cuda_image_product_direct;

typedef enum direct_engine { ENGINE_fma, ENGINE_dmma } direct_engine;

enum { TYPE_f16 = INGOT_F16, TYPE_bf16 = INGOT_BF16, TYPE_f32 = INGOT_F32, TYPE_f64 = INGOT_F64 };

typedef struct direct_kernel {
    const char *name;
    direct_engine engine;
    ingot_type type;
    int rows;
    int columns;
    int threads;
    int stages;
    int resident;
} direct_kernel;

#define ENTRY(job, engine, type, rows, columns, warp_rows, warp_columns, stages, resident) \
    {job "_" #engine "_" #type "_" #rows "x" #columns,                                     \
     ENGINE_##engine,                                                                      \
     (ingot_type)TYPE_##type,                                                              \
     rows,                                                                                 \
     columns,                                                                              \
     32 * (rows) * (columns) / ((warp_rows) * (warp_columns)),                             \
     stages,                                                                               \
     resident},
#define DIRECT_ENTRY(...) ENTRY("multiply", __VA_ARGS__)
#define REPAIR_ENTRY(...) ENTRY("repair", __VA_ARGS__)

static const direct_kernel direct_kernels[] = {DIRECT_KERNELS(DIRECT_ENTRY)};
static const direct_kernel repair_kernels[] = {REPAIR_KERNELS(REPAIR_ENTRY)};

/* The data-centre GPUs, whose f64 tensor cores are as fast as their f32 units. */
static bool has_fast_f64(const cuda_hardware *hardware) {
    return hardware->capability == 80 || hardware->capability == 90;
}

static int shared_bytes(const direct_kernel *kernel) {
    int size = kernel->type == INGOT_F64 ? 8 : 4;
    int pad = kernel->engine == ENGINE_dmma ? DMMA_PAD_BYTES : FMA_PAD_BYTES;
    return kernel->stages * DIRECT_STEP * (((kernel->rows + kernel->columns) * size) + (2 * pad));
}

static ingot_status launch_direct(cuda_stream *stream, const product_problem *problem,
                                  const product_plan *plan, const direct_kernel *kernel,
                                  const uint32_t *marks) {
    direct_parameters parameters = {.a = problem->a,
                                    .b = problem->b,
                                    .output = problem->output,
                                    .grid = grid_of(problem, plan, kernel->rows, kernel->columns),
                                    .marks = marks,
                                    .a_wide = is_wide_across(&problem->a, problem->type),
                                    .b_wide = is_wide_across(&problem->b, problem->type)};
    int64_t room = (int64_t)stream->hardware->multiprocessors * kernel->resident;
    cuda_launch_shape shape = {
        .blocks = {marks ? min_i64(parameters.grid.tiles, room) : parameters.grid.tiles},
        .threads = {kernel->threads},
        .shared_bytes = shared_bytes(kernel)};
    return launch_early(stream, (cuda_builtin){&cuda_image_product_direct, kernel->name}, shape,
                        &parameters);
}

static ingot_status run_direct(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    return launch_direct(stream, problem, plan, &direct_kernels[plan->variant], NULL);
}

ingot_status repair_strips(cuda_stream *stream, const product_problem *problem,
                           const product_plan *plan, const uint32_t *marks) {
    direct_engine engine = has_fast_f64(stream->hardware) ? ENGINE_dmma : ENGINE_fma;
    return launch_direct(stream, problem, plan, &repair_kernels[engine], marks);
}

static bool serves(const direct_kernel *kernel, const planner *choice) {
    const product_problem *problem = choice->problem;
    bool widens = kernel->engine == ENGINE_dmma && kernel->type == INGOT_F32;
    return kernel->type == problem->type &&
           shared_bytes(kernel) <= choice->hardware->shared_bytes_per_block &&
           (!widens ||
            (problem->precision != INGOT_PRECISION_IEEE && has_fast_f64(choice->hardware)));
}

void offer_direct_plans(planner *choice) {
    const product_problem *problem = choice->problem;
    for (int variant = 0; variant < COUNT_OF(direct_kernels); variant++) {
        const direct_kernel *kernel = &direct_kernels[variant];
        if (!serves(kernel, choice)) {
            continue;
        }
        int64_t tiles = wanted_tiles(problem, kernel->rows, kernel->columns);
        int64_t room = (int64_t)choice->hardware->multiprocessors * kernel->resident;
        int64_t steps = divide_up(problem->depth, DIRECT_STEP);
        double area = kernel->rows * kernel->columns;
        double step = (area * 0.075) + (kernel->rows + kernel->columns) * 0.4;
        for (int64_t parts = 1; parts > 0; parts = more_parts(parts, tiles, room, steps)) {
            product_plan plan = plan_in_parts(problem, run_direct, variant, parts, DIRECT_STEP);
            tile_launch launch = {.tiles = tiles * plan.parts,
                                  .steps = plan.part_depth / DIRECT_STEP,
                                  .resident = kernel->resident,
                                  .cost = {step, area * 0.1, 200, 1500}};
            plan.nanoseconds = tiles_nanoseconds(choice->hardware, problem, &plan, launch);
            planner_offer(choice, plan);
        }
    }
}
