/* Products with one column. A plan's variant is the logarithm of how many threads lie side by side
 * in the direction in which A is read. */
#include "backends/cuda/linalg/product/planner.h"
#include "base/integer.h"

extern const embedded_file cuda_image_product_vector;

typedef struct vector_layout {
    const char *kernel;
    int threads;
    int64_t block_rows;
    int64_t step; /* the depth that a block covers with one load by each thread */
    int steps_together;
} vector_layout;

#define NAMES(form) {[INGOT_F16] = form "_f16", form "_bf16", form "_f32", form "_f64"}

typedef enum vector_reader { READ_NARROW, READ_ALIGNED, READ_SHIFTED } vector_reader;

typedef struct vector_cost {
    tile_cost tile;   /* a step counts as loose if its elements have to be widened */
    double halving;   /* for each time that a block halves the number of its sums */
    double run_bytes; /* that each contiguous run of a block's reads wastes */
} vector_cost;

/* Down and across, by reader. */
static const vector_cost vector_costs[2][3] = {{{{65.1, 3.55, 248, 703, 100, 2150}, 271, 22.7},
                                                {{99, 399, 106, 794, 44.1, 201}, 3.92, 19.1},
                                                {{143, 158, 130, 1450, 55.3, 183}, 72.5, 25.8}},
                                               {{{67.7, 599, 121, 1170, 100, 45.4}, 3.63, 10.1},
                                                {{98.7, 561, 436, 776, 126, 44.4}, 2.57, 23.8},
                                                {{263, 538, 541, 1350, 91.9, 24.2}, 2.82, 28.9}}};

static vector_reader reader_of(const product_problem *problem) {
    const product_operand *a = &problem->a;
    const product_operand *x = &problem->b;
    ingot_type type = problem->type;
    bool across = runs_along(a);
    if (across ? is_wide_along(a, type) && is_wide_along(x, type) : is_wide_across(a, type)) {
        return READ_ALIGNED;
    }
    bool contiguous = across ? a->depth_stride == 1 && x->depth_stride == 1 : a->line_stride == 1;
    return contiguous && ingot_type_size(type) == 2 ? READ_SHIFTED : READ_NARROW;
}

static vector_layout layout_of(const product_problem *problem, int lanes_log2) {
    static const char *const across[][INGOT_F64 + 1] = {
        NAMES("across_narrow"), NAMES("across_aligned"), NAMES("across_shifted")};
    static const char *const down[][INGOT_F64 + 1] = {NAMES("down_narrow"), NAMES("down_aligned"),
                                                      NAMES("down_shifted")};
    vector_reader reader = reader_of(problem);
    int64_t packet = reader == READ_NARROW ? 1 : PACKET_BYTES / ingot_type_size(problem->type);
    if (runs_along(&problem->a)) {
        return (vector_layout){.kernel = across[reader][problem->type],
                               .threads = ACROSS_THREADS,
                               .block_rows = (int64_t)ACROSS_ROWS * (ACROSS_THREADS >> lanes_log2),
                               .step = packet << lanes_log2};
    }
    return (vector_layout){
        .kernel = down[reader][problem->type],
        .threads = DOWN_THREADS,
        .block_rows = (reader == READ_NARROW ? DOWN_NARROW_ROWS : packet) << lanes_log2,
        .step = DOWN_THREADS >> lanes_log2,
        .steps_together = reader == READ_ALIGNED ? DOWN_ALIGNED_ROUNDS : DOWN_ROUNDS};
}

static ingot_status run_vector(cuda_stream *stream, const product_problem *problem,
                               const product_plan *plan) {
    vector_layout layout = layout_of(problem, plan->variant);
    vector_parameters parameters = {.a = problem->a,
                                    .x = problem->b,
                                    .output = problem->output,
                                    .grid = grid_of(problem, plan, layout.block_rows, 1),
                                    .first_wave =
                                        (uint32_t)(stream->hardware->multiprocessors *
                                                   VECTOR_RESIDENT_THREADS / layout.threads),
                                    .lanes_log2 = plan->variant};
    cuda_launch_shape shape = {.blocks = {parameters.grid.tiles, plan->slices},
                               .cluster = {1, plan->slices},
                               .threads = {layout.threads}};
    return launch_early(stream, (cuda_builtin){&cuda_image_product_vector, layout.kernel}, shape,
                        &parameters);
}

void offer_vector_plans(planner *choice) {
    const product_problem *problem = choice->problem;
    bool across = runs_along(&problem->a);
    vector_reader reader = reader_of(problem);
    const vector_cost *cost = &vector_costs[across][reader];
    /* A thread's packets down a shifted matrix must be a multiple of four columns apart. */
    int most_lanes = !across && reader == READ_SHIFTED ? DOWN_THREADS / 4 : ACROSS_THREADS;
    for (int lanes_log2 = 0; 1 << lanes_log2 <= most_lanes; lanes_log2++) {
        vector_layout layout = layout_of(problem, lanes_log2);
        int64_t run_bytes =
            (across ? layout.step : layout.block_rows) * ingot_type_size(problem->type);
        int64_t apart = abs_i64(across ? problem->a.line_stride : problem->a.depth_stride);
        bool scattered = run_bytes < apart * ingot_type_size(problem->type);
        tile_cost tile = cost->tile;
        tile.tile_work += cost->halving * (across ? lanes_log2 : 8 - lanes_log2);
        tile_launch launch = {.cost = &tile,
                              .tiles = wanted_tiles(problem, layout.block_rows, 1),
                              .step = layout.step,
                              .steps_together = layout.steps_together,
                              .resident = VECTOR_RESIDENT_THREADS / layout.threads,
                              .loose_share =
                                  problem->type == INGOT_F16 || problem->type == INGOT_BF16,
                              .waste = scattered ? cost->run_bytes / (double)run_bytes : 0};
        product_plan plan = whole_plan(problem, run_vector, lanes_log2, layout.step);
        offer_in_parts(choice, plan, &launch);
        if (!across) {
            offer_in_slices(choice, plan, &launch);
        }
    }
}
