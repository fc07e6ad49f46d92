/* Products with one column. A plan's variant is the logarithm of how many threads lie side by side
 * in the direction in which A is read. */
#include "backends/cuda/linalg/product/cost.h"
#include "base/integer.h"

extern const embedded_file cuda_image_product_vector;

typedef struct vector_layout {
    const char *kernel;
    int threads;
    int64_t block_rows;
    int64_t step; /* the depth that a block covers with one load by each thread */
} vector_layout;

#define NAMES(form) {[INGOT_F16] = form "_f16", form "_bf16", form "_f32", form "_f64"}

static vector_layout layout_of(const product_problem *problem, int lanes_log2) {
    static const char *const across[2][INGOT_F64 + 1] = {NAMES("across_narrow"),
                                                         NAMES("across_wide")};
    static const char *const down[2][INGOT_F64 + 1] = {NAMES("down_narrow"), NAMES("down_wide")};
    ingot_type type = problem->type;
    int64_t packet = PACKET_BYTES / ingot_type_size(type);
    if (runs_along(&problem->a)) {
        bool wide = is_wide_along(&problem->a, type) && is_wide_along(&problem->b, type);
        return (vector_layout){.kernel = across[wide][type],
                               .threads = ACROSS_THREADS,
                               .block_rows = (int64_t)ACROSS_ROWS * (ACROSS_THREADS >> lanes_log2),
                               .step = (wide ? packet : 1) << lanes_log2};
    }
    bool wide = is_wide_across(&problem->a, type) && problem->output.rows % packet == 0;
    return (vector_layout){.kernel = down[wide][type],
                           .threads = DOWN_THREADS,
                           .block_rows = (wide ? packet : DOWN_NARROW_ROWS) << lanes_log2,
                           .step = DOWN_THREADS >> lanes_log2};
}

static ingot_status run_vector(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    vector_layout layout = layout_of(problem, plan->variant);
    vector_parameters parameters = {.a = problem->a,
                                    .x = problem->b,
                                    .output = problem->output,
                                    .grid = grid_of(problem, plan, layout.block_rows, 1),
                                    .lanes_log2 = plan->variant};
    cuda_launch_shape shape = {.blocks = {parameters.grid.tiles}, .threads = {layout.threads}};
    return launch_early(stream, (cuda_builtin){&cuda_image_product_vector, layout.kernel}, shape,
                        &parameters);
}

void offer_vector_plans(planner *choice) {
    const product_problem *problem = choice->problem;
    for (int lanes_log2 = 0; 1 << lanes_log2 <= ACROSS_THREADS; lanes_log2++) {
        vector_layout layout = layout_of(problem, lanes_log2);
        int resident = 1024 / layout.threads;
        int64_t tiles = wanted_tiles(problem, layout.block_rows, 1);
        int64_t room = (int64_t)choice->hardware->multiprocessors * resident;
        int64_t steps = divide_up(problem->depth, layout.step);
        double step = 700.0 / resident * (runs_along(&problem->a) ? 4 : 1) *
                      (1 + 4.0 / (1 << 2 * lanes_log2));
        for (int64_t parts = 1; parts > 0; parts = more_parts(parts, tiles, room, steps)) {
            product_plan plan = plan_in_parts(problem, run_vector, lanes_log2, parts, layout.step);
            tile_launch launch = {.tiles = tiles * plan.parts,
                                  .steps = plan.part_depth / layout.step,
                                  .resident = resident,
                                  .cost = {step / 2, 100, step * resident / 4, 1500}};
            plan.nanoseconds = tiles_nanoseconds(choice->hardware, problem, &plan, launch);
            planner_offer(choice, plan);
        }
    }
}
