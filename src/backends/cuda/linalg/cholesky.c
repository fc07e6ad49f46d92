/* The Cholesky factorisation. Many small matrices take a few lanes or a block each. Otherwise it is
 * halves of the columns, recursively, with a product between them, down to panels that one launch
 * factors. */
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/triangular.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_factor_panel;
extern const embedded_file cuda_image_factor_resident;
extern const embedded_file cuda_image_first_update;
extern const embedded_file cuda_image_small_triangles;

enum {
    /* Narrower products than this run no faster than the panel kernel's own sums. */
    NARROWEST_PRODUCT = 256,
    /* By panel_load(). Up to the first, the time is that of the chain from column to column. Past
     * the second, a product gains more than the launches around it cost. */
    LATENCY_BOUND_LOAD = 4,
    MOST_PANEL_LOAD = 12
};

static ingot_matrix panel_of(ingot_matrix view, int64_t first, int64_t width) {
    return ingot_window(view, first, first, view.rows - first, width);
}

static chain_schedule panel_schedule(ingot_matrix panel) {
    int64_t rows = divide_up(panel.rows, TILE_ORDER);
    int64_t columns = divide_up(panel.columns, TILE_ORDER);
    int64_t mailbox_bytes = ((2 * columns) - 1) * TILE_ELEMENTS * ingot_type_size(panel.type);
    return (chain_schedule){.signal_bytes_per_chain = (rows * COUNTER_BYTES) + mailbox_bytes,
                            .chains = panel.batch,
                            .steps = (int)((rows * columns) - (columns * (columns - 1) / 2))};
}

/* Of one matrix. */
static int64_t packed_bytes(ingot_matrix panel) {
    int64_t tiles = packed_tiles_before(divide_up(panel.rows, TILE_ORDER),
                                        divide_up(panel.columns, TILE_ORDER));
    return tiles * (TILE_ORDER * ingot_type_size(panel.type) / PACKED_ROW_BYTES) *
           PACKED_CHUNK_BYTES;
}

static int64_t matrices_that_fit(const cuda_stream *stream, ingot_matrix panel) {
    return chains_that_fit(stream,
                           panel_schedule(panel).signal_bytes_per_chain + packed_bytes(panel));
}

static int64_t load_of(const cuda_stream *stream, ingot_matrix panel) {
    return panel_load(stream->hardware, (panel.rows - (panel.columns / 2)) * panel.batch,
                      panel.columns);
}

/* The columns to split off, so that a product does the work between them and the rest, or 0 if the
 * panel is better done in one launch. */
static int64_t split_of(const cuda_stream *stream, ingot_matrix panel) {
    int64_t most_load = MOST_PANEL_LOAD;
    if (panel.columns >= INT64_C(2) * NARROWEST_PRODUCT && load_of(stream, panel) > most_load) {
        return round_up(panel.columns / 2, NARROWEST_PRODUCT);
    }
    if (panel.columns > TILE_ORDER && matrices_that_fit(stream, panel) == 0) {
        return round_up(panel.columns / 2, TILE_ORDER);
    }
    return 0;
}

static ingot_status launch_panel(cuda_stream *stream, const cholesky_command *cholesky,
                                 int64_t first, int64_t width) {
    static const typed_kernel kernel = {&cuda_image_factor_panel, "factor_panel_f32",
                                        "factor_panel_f64"};
    ingot_matrix factor = panel_of(cholesky->factor, first, width);
    factor_panel_parameters panel = {
        .schedule = panel_schedule(factor),
        .source = tiled(first == 0 ? panel_of(cholesky->a, 0, width) : factor),
        .factor = tiled(factor),
        .status = width == factor.rows ? cholesky->status : NULL,
        .whole_factor = cholesky->factor,
        .packed_bytes_per_matrix = packed_bytes(factor),
        .in_halves = cholesky->precision != INGOT_PRECISION_IEEE,
        .is_first = first == 0};
    chain_launch launch = {.kernel = kernel_for(kernel, factor.type),
                           .shared_bytes = factor.type == INGOT_F64 ? FACTOR_PANEL_SHARED_BYTES_F64
                                                                    : FACTOR_PANEL_SHARED_BYTES_F32,
                           .team = 1,
                           /* A second block would slow the step that all others wait for. */
                           .blocks_per_multiprocessor =
                               load_of(stream, factor) <= LATENCY_BOUND_LOAD ? 1 : 2};
    cuda_workspace packed = {0};
    if (panel.packed_bytes_per_matrix > 0) {
        TRY(cuda_workspace_acquire(stream, panel.packed_bytes_per_matrix * factor.batch, &packed));
    }
    panel.packed = packed.data;
    ingot_status status = launch_shared_chains(stream, launch, &panel.schedule, &panel);
    cuda_workspace_release(stream, &packed);
    return status;
}

static ingot_matrix batch_part(ingot_matrix view, int64_t first, int64_t count) {
    view.data = (char *)view.data + (first * view.batch_stride * ingot_type_size(view.type));
    view.batch = min_i64(count, view.batch - first);
    return view;
}

/* As many matrices at a time as the workspace allows. */
static ingot_status factor_panel(cuda_stream *stream, const cholesky_command *cholesky,
                                 int64_t first, int64_t width) {
    int64_t count = max_i64(matrices_that_fit(stream, panel_of(cholesky->factor, first, width)), 1);
    for (int64_t matrix = 0; matrix < cholesky->factor.batch; matrix += count) {
        cholesky_command part = *cholesky;
        part.a = batch_part(cholesky->a, matrix, count);
        part.factor = batch_part(cholesky->factor, matrix, count);
        part.status = &cholesky->status[matrix];
        TRY(launch_panel(stream, &part, first, width));
    }
    return INGOT_OK;
}

/* Takes A's columns from `first` on to the factor's place, less the products of FIRST_COLUMNS. */
static ingot_status subtract_first_columns(cuda_stream *stream, const cholesky_command *cholesky,
                                           int64_t first) {
    static const typed_kernel kernel = {&cuda_image_first_update, "first_update_f32",
                                        "first_update_f64"};
    ingot_matrix factor = cholesky->factor;
    int64_t order = factor.rows - first;
    first_update_parameters update = {.source = tiled(panel_of(cholesky->a, first, order)),
                                      .first =
                                          tiled(ingot_window(factor, first, 0, order, TILE_ORDER)),
                                      .target = tiled(panel_of(factor, first, order))};
    int64_t tiles = divide_up(order, TILE_ORDER);
    cuda_launch_shape shape =
        triangular_shape(stream, tiles * (tiles + 1) / 2 * factor.batch, TILE_THREADS);
    shape.shared_bytes =
        factor.type == INGOT_F64 ? FIRST_UPDATE_SHARED_BYTES_F64 : FIRST_UPDATE_SHARED_BYTES_F32;
    return cuda_launch(stream, kernel_for(kernel, factor.type), shape, &update);
}

/* Subtracts the products of the columns from `first` to `middle` from the next `width`. Early ones
 * tend to be the largest, and would swamp the rest in a sum that rounds every term. So such a sum
 * starts afresh each time that the column's number has grown fourfold. */
static ingot_status subtract_columns(cuda_stream *stream, const cholesky_command *cholesky,
                                     int64_t first, int64_t middle, int64_t width) {
    ingot_matrix factor = cholesky->factor;
    bool restarts = factor.type == INGOT_F64 || cholesky->precision == INGOT_PRECISION_IEEE;
    for (int64_t begin = max_i64(first, FIRST_COLUMNS(ingot_type_size(factor.type))), end = 0;
         begin < middle; begin = end) {
        end = restarts ? min_i64(4 * begin, middle) : middle;
        product_command update = {
            .alpha = -1,
            .beta = 1,
            .a = ingot_window(factor, middle, begin, factor.rows - middle, end - begin),
            .b = ingot_transposed(ingot_window(factor, middle, begin, width, end - begin)),
            .c = panel_of(factor, middle, width),
            .lower_only = true,
            .precision = cholesky->precision};
        TRY(cuda_product(stream, &update));
    }
    return INGOT_OK;
}

/* Factors `width` columns from `first`, to which all earlier columns have been applied. */
static ingot_status factor_columns(cuda_stream *stream, const cholesky_command *cholesky,
                                   int64_t first, int64_t width) {
    ingot_matrix factor = cholesky->factor;
    int64_t left = split_of(stream, panel_of(factor, first, width));
    if (left == 0) {
        TRY(factor_panel(stream, cholesky, first, width));
        return first == 0 && width < factor.rows ? subtract_first_columns(stream, cholesky, width)
                                                 : INGOT_OK;
    }
    TRY(factor_columns(stream, cholesky, first, left));
    TRY(subtract_columns(stream, cholesky, first, first + left, width - left));
    return factor_columns(stream, cholesky, first + left, width - left);
}

static int64_t resident_bytes(ingot_matrix factor) {
    return RESIDENT_BYTES(divide_up(factor.rows, STRIP), ingot_type_size(factor.type));
}

/* A few matrices are quicker on the panel kernel, unless one warp holds all their rows. Many are
 * quicker in shared memory, as long as it holds two. */
static bool is_resident(const cuda_hardware *hardware, ingot_matrix factor) {
    return (factor.rows <= TILE_ORDER / 2 || factor.batch >= hardware->multiprocessors) &&
           factor.rows <= RESIDENT_MOST_THREADS &&
           2 * resident_bytes(factor) <= hardware->shared_bytes_per_block;
}

static ingot_status factor_resident(cuda_stream *stream, const cholesky_command *cholesky) {
    static const typed_kernel kernel = {&cuda_image_factor_resident, "factor_resident_f32",
                                        "factor_resident_f64"};
    ingot_matrix factor = cholesky->factor;
    /* On average half of the rows are left, and a warp with none only takes up registers. */
    int64_t threads = round_up(factor.rows / 2, 32);
    /* A grid holds any batch, since 2^31 factors of this order fit in no GPU. */
    cuda_launch_shape shape = triangular_shape(stream, factor.batch, (int)threads);
    shape.shared_bytes = (int)resident_bytes(factor);
    return cuda_launch(stream, kernel_for(kernel, factor.type), shape, cholesky);
}

ingot_status cuda_cholesky(cuda_stream *stream, const cholesky_command *cholesky) {
    static const typed_kernel small_kernels[] = {
        {&cuda_image_small_triangles, "factor_8_f32", "factor_8_f64"},
        {&cuda_image_small_triangles, "factor_16_f32", "factor_16_f64"}};
    cholesky_command command = *cholesky;
    ingot_matrix factor = command.factor;
    if (command.storage != STORED_FULL) {
        TRY(copy_tiles(stream, (copy_parameters){.scale = 1,
                                                 .source = tiled(command.a),
                                                 .target = tiled(factor),
                                                 .storage = command.storage,
                                                 .lower_only = true}));
        command.a = factor;
        command.storage = STORED_FULL;
    }
    if (factor.rows <= STRIP) {
        return launch_small(stream, small_kernels, factor, factor.batch, &command);
    }
    if (is_resident(stream->hardware, factor)) {
        return factor_resident(stream, &command);
    }
    return factor_columns(stream, &command, 0, factor.rows);
}
