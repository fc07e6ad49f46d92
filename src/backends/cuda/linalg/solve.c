/* The triangular solve: one launch for a small order or a few right-hand sides, and otherwise
 * halves of the rows, recursively, with a product between them. */
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/triangular.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_small_triangles;
extern const embedded_file cuda_image_solve_panel;
extern const embedded_file cuda_image_solve_vector;

enum {
    /* Up to this many, reading the triangle once for each beats a mostly empty tile of them. */
    FEW_RIGHT_HAND_SIDES = 4,
    /* Many vectors up to this long are quicker with a warp each than with a block. */
    SHORT_VECTOR = 128,
    /* What a tile of right-hand sides costs, in units in which a small solve costs lanes^2. */
    TILE_COST = 8192,
    /* With this many chains for each multiprocessor, whole chains balance the load well enough. */
    PLENTY_OF_CHAINS = 4,
    /* Narrower products than this run no faster than the panel kernel's own sums. */
    NARROWEST_PRODUCT = 128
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
    ingot_matrix b = solve->upper ? rows_reversed(solve->b) : solve->b;
    ingot_matrix x = solve->upper ? rows_reversed(solve->x) : solve->x;
    return (triangular_system){.alpha = solve->alpha,
                               .a = tiled(solve->upper ? both_reversed(solve->a) : solve->a),
                               .b = tiled(ingot_transposed(b)),
                               .x = tiled(ingot_transposed(x)),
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

static ingot_status launch_chains(cuda_stream *stream, chain_launch launch,
                                  solve_parameters *solve) {
    chain_schedule *schedule = &solve->schedule;
    if (schedule->chains >= (int64_t)PLENTY_OF_CHAINS * stream->hardware->multiprocessors ||
        schedule->chains > chains_that_fit(stream, schedule->signal_bytes_per_chain)) {
        return launch_whole_chains(stream, launch, schedule->chains, solve);
    }
    return launch_shared_chains(stream, launch, schedule, solve);
}

static ingot_status solve_vectors(cuda_stream *stream, const solve_command *solve) {
    static const typed_kernel kernel = {&cuda_image_solve_vector, "solve_vector_f32",
                                        "solve_vector_f64"};
    const cuda_hardware *hardware = stream->hardware;
    ingot_matrix x = solve->x;
    int64_t chains = x.batch * x.columns;
    int64_t tiles = divide_up(x.rows, TILE_ORDER);
    int64_t team = min_i64(tiles, LARGEST_TEAM);
    /* A cluster's blocks wait for one another, which pays only while there are some to spare. */
    if (!hardware->hopper || chains * team > INT64_C(2) * hardware->multiprocessors) {
        team = 1;
    }
    solve_parameters parameters = {
        .schedule = {.signal_bytes_per_chain = tiles * TILE_ORDER * ingot_type_size(x.type),
                     .chains = chains,
                     .steps = (int)divide_up(tiles, team)},

        .system = lower_system(solve)};
    chain_launch launch = {
        .kernel = kernel_for(kernel, x.type), .team = (int)team, .blocks_per_multiprocessor = 2};
    return launch_chains(stream, launch, &parameters);
}

static int64_t panel_chains(ingot_matrix x) {
    return divide_up(x.columns, TILE_ORDER) * x.batch;
}

/* The rows to split off, so that a product does the work between them and the rest, or 0 if the
 * panel is better done in one launch. */
static int64_t split_of(const cuda_hardware *hardware, ingot_matrix x) {
    int64_t load = panel_load(hardware, panel_chains(x) * TILE_ORDER, x.rows);
    if (x.rows < INT64_C(2) * NARROWEST_PRODUCT || load <= 3) {
        return 0;
    }
    return round_up(x.rows / 2, NARROWEST_PRODUCT);
}

static bool splits_products(const cuda_hardware *hardware, ingot_precision precision) {
    /* The other GPUs, which are made for graphics, are no faster in tf32 than in f32. */
    bool has_fast_tf32 =
        hardware->capability == 80 || (hardware->capability >= 90 && hardware->capability < 120);
    return has_fast_tf32 && precision != INGOT_PRECISION_IEEE;
}

static ingot_status solve_panel(cuda_stream *stream, const solve_command *solve) {
    static const typed_kernel kernel = {&cuda_image_solve_panel, "solve_panel_f32",
                                        "solve_panel_f64"};
    ingot_matrix x = solve->x;
    int64_t tiles = divide_up(x.rows, TILE_ORDER);
    int64_t mailbox_bytes = (tiles - 1) * TILE_ELEMENTS * ingot_type_size(x.type);
    solve_parameters parameters = {
        .schedule = {.signal_bytes_per_chain = COUNTER_BYTES + mailbox_bytes,
                     .chains = panel_chains(x),
                     .steps = (int)tiles},
        .system = lower_system(solve),
        .split_products = splits_products(stream->hardware, solve->precision)};
    chain_launch launch = {.kernel = kernel_for(kernel, x.type),
                           .shared_bytes = x.type == INGOT_F64 ? SOLVE_PANEL_SHARED_BYTES_F64
                                                               : SOLVE_PANEL_SHARED_BYTES_F32,
                           .team = 1,
                           .blocks_per_multiprocessor = 1};
    return launch_chains(stream, launch, &parameters);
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
    int64_t top = split_of(stream->hardware, solve->x);
    if (top == 0) {
        return solve_panel(stream, solve);
    }
    TRY(copy_tiles(stream, (copy_parameters){.scale = solve->alpha,
                                             .source = tiled(solve->b),
                                             .target = tiled(solve->x)}));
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

static bool is_small(const cuda_hardware *hardware, ingot_matrix x) {
    int64_t lanes = small_lanes(x.rows);
    if (x.rows <= lanes) {
        return min_i64(x.columns, TILE_ORDER) * lanes * lanes <= TILE_COST;
    }
    return x.rows <= SHORT_VECTOR && x.columns <= FEW_RIGHT_HAND_SIDES &&
           x.columns * x.batch >= (int64_t)PLENTY_OF_CHAINS * hardware->multiprocessors;
}

/* A tile of right-hand sides takes about as long as six waves of blocks that have a vector each. A
 * block's start costs as much as three tiles. */
static bool has_few_vectors(const cuda_hardware *hardware, ingot_matrix x) {
    int64_t tiles = divide_up(x.rows, TILE_ORDER);
    int64_t waves =
        divide_up(x.batch * x.columns * (tiles + 3), INT64_C(2) * hardware->multiprocessors);
    return x.columns <= FEW_RIGHT_HAND_SIDES || waves <= 6;
}

ingot_status cuda_solve(cuda_stream *stream, const solve_command *solve) {
    if (is_small(stream->hardware, solve->x)) {
        return solve_small(stream, solve);
    }
    if (has_few_vectors(stream->hardware, solve->x)) {
        return solve_vectors(stream, solve);
    }
    return solve_tiles(stream, solve);
}
