/* The triangular solve: one launch for a small order or a few right-hand sides, and otherwise
 * halves of the rows, recursively, with a product between them. */
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/triangular.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_panel;
extern const embedded_file cuda_image_small_triangles;
extern const embedded_file cuda_image_solve_vector;

enum {
    /* Up to this many, reading the triangle once for each beats a mostly empty tile of them. */
    FEW_RIGHT_HAND_SIDES = 4,
    /* What a tile of right-hand sides costs, in units in which a small solve costs lanes^2. */
    TILE_COST = 8192
};

static ingot_matrix rows_reversed(ingot_matrix view) {
    view.data = ingot_window(view, view.rows - 1, 0, 1, view.columns).data;
    view.row_stride = -view.row_stride;
    return view;
}

static ingot_matrix both_reversed(ingot_matrix view) {
    return rows_reversed(ingot_transposed(rows_reversed(ingot_transposed(view))));
}

/* An upper triangle is a lower one when the unknowns and the equations are counted backward. */
static triangular_system lower_system(const solve_command *solve) {
    return (triangular_system){.alpha = solve->alpha,
                               .a = solve->upper ? both_reversed(solve->a) : solve->a,
                               .b = solve->upper ? rows_reversed(solve->b) : solve->b,
                               .x = solve->upper ? rows_reversed(solve->x) : solve->x,
                               .unit_diagonal = solve->unit_diagonal};
}

static ingot_status solve_small(cuda_stream *stream, const solve_command *solve) {
    static const typed_kernel kernels[3] = {
        {&cuda_image_small_triangles, "solve_8_f32", "solve_8_f64"},
        {&cuda_image_small_triangles, "solve_16_f32", "solve_16_f64"},
        {&cuda_image_small_triangles, "solve_32_f32", "solve_32_f64"}};
    triangular_system system = lower_system(solve);
    return launch_small(stream, kernels, solve->x, solve->x.batch * solve->x.columns, &system);
}

static ingot_status solve_vectors(cuda_stream *stream, const solve_command *solve) {
    ingot_matrix x = solve->x;
    solve_parameters parameters = {
        .schedule = {.chains = x.batch * x.columns, .steps = (int)divide_up(x.rows, TILE_ORDER)},
        .system = lower_system(solve)};
    chain_launch launch = {
        .kernel = {&cuda_image_solve_vector, "solve_vector_f32", "solve_vector_f64"},
        .type = x.type,
        .signal_bytes_per_chain = round_up(x.rows, TILE_ORDER) * ingot_type_size(x.type)};
    return launch_chains(stream, launch, &parameters.schedule, &parameters);
}

static int64_t panel_length(ingot_matrix x) {
    return round_up(x.columns, TILE_ORDER) * x.batch;
}

static int64_t split_of(const cuda_stream *stream, ingot_matrix x) {
    return panel_split(stream->hardware, x.type, panel_length(x), x.rows);
}

static ingot_status solve_panel(cuda_stream *stream, const solve_command *solve) {
    ingot_matrix x = solve->x;
    solve_parameters parameters = {.schedule = {.chains = panel_length(x) / TILE_ORDER,
                                                .steps = (int)divide_up(x.rows, TILE_ORDER)},
                                   .system = lower_system(solve)};
    chain_launch launch = {.kernel = {&cuda_image_panel, "solve_panel_f32", "solve_panel_f64"},
                           .type = x.type,
                           .shared_bytes = PANEL_SHARED_ELEMENTS * (int)ingot_type_size(x.type),
                           .signal_bytes_per_chain = COUNTER_BYTES,
                           .latency_bound =
                               panel_is_latency_bound(stream->hardware, panel_length(x), x.rows)};
    return launch_chains(stream, launch, &parameters.schedule, &parameters);
}

/* The solve, in place, of some rows of X with their block of the diagonal. */
static solve_command diagonal_part(const solve_command *solve, int64_t first, int64_t rows) {
    solve_command part = *solve;
    part.alpha = 1;
    part.a = ingot_window(solve->a, first, first, rows, rows);
    part.x = ingot_window(solve->x, first, 0, rows, solve->x.columns);
    part.b = part.x;
    return part;
}

static ingot_status solve_tiles(cuda_stream *stream, const solve_command *solve) {
    int64_t top = split_of(stream, solve->x);
    if (top == 0) {
        return solve_panel(stream, solve);
    }
    TRY(copy_tiles(
        stream, (copy_parameters){.scale = solve->alpha, .source = solve->b, .target = solve->x}));
    int64_t bottom = solve->x.rows - top;
    solve_command halves[2] = {diagonal_part(solve, 0, top), diagonal_part(solve, top, bottom)};
    const solve_command *earlier = &halves[solve->upper];
    const solve_command *later = &halves[!solve->upper];
    product_command update = {.alpha = -1,
                              .beta = 1,
                              .a = solve->upper ? ingot_window(solve->a, 0, top, top, bottom)
                                                : ingot_window(solve->a, top, 0, bottom, top),
                              .b = earlier->x,
                              .c = later->x,
                              .precision = solve->precision};
    TRY(solve_tiles(stream, earlier));
    TRY(cuda_product(stream, &update));
    return solve_tiles(stream, later);
}

ingot_status cuda_solve(cuda_stream *stream, const solve_command *solve) {
    ingot_matrix x = solve->x;
    int64_t lanes = small_lanes(x.rows);
    if (x.rows <= SMALL_ORDER && min_i64(x.columns, TILE_ORDER) * lanes * lanes <= TILE_COST) {
        return solve_small(stream, solve);
    }
    if (x.columns <= FEW_RIGHT_HAND_SIDES) {
        return solve_vectors(stream, solve);
    }
    return solve_tiles(stream, solve);
}
