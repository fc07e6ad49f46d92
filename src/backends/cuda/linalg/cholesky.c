/* The Cholesky factorisation: halves of the columns, recursively, with a product between them, down
 * to panels that one launch factors. */
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/triangular.h"
#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_panel;
extern const embedded_file cuda_image_small_triangles;

/* The rows that an average column of a panel has, over the whole batch. */
static int64_t panel_length(const cholesky_command *cholesky, int64_t first, int64_t width) {
    return (cholesky->factor.rows - first - (width / 2)) * cholesky->factor.batch;
}

static int64_t split_of(const cuda_stream *stream, const cholesky_command *cholesky, int64_t first,
                        int64_t width) {
    return panel_split(stream->hardware, cholesky->factor.type,
                       panel_length(cholesky, first, width), width);
}

static ingot_status factor_panel(cuda_stream *stream, const cholesky_command *cholesky,
                                 int64_t first, int64_t width) {
    ingot_matrix factor = cholesky->factor;
    int64_t height = factor.rows - first;
    int64_t tile_rows = divide_up(height, TILE_ORDER);
    int64_t tile_columns = divide_up(width, TILE_ORDER);
    int64_t tiles = (tile_rows * tile_columns) - (tile_columns * (tile_columns - 1) / 2);
    factor_panel_parameters panel = {.schedule = {.chains = factor.batch, .steps = (int)tiles},
                                     .source =
                                         ingot_window(cholesky->a, first, first, height, width),
                                     .factor = ingot_window(factor, first, first, height, width),
                                     .status = width == height ? cholesky->status : NULL,
                                     .whole_factor = factor};
    chain_launch launch = {
        .kernel = {&cuda_image_panel, "factor_panel_f32", "factor_panel_f64"},
        .type = factor.type,
        .shared_bytes = PANEL_SHARED_ELEMENTS * (int)ingot_type_size(factor.type),
        .signal_bytes_per_chain = tile_rows * COUNTER_BYTES,
        .latency_bound =
            panel_is_latency_bound(stream->hardware, panel_length(cholesky, first, width), width)};
    return launch_chains(stream, launch, &panel.schedule, &panel);
}

/* Factors `width` columns from `first`, to which all earlier columns have been applied. */
static ingot_status factor_columns(cuda_stream *stream, const cholesky_command *cholesky,
                                   int64_t first, int64_t width) {
    int64_t left = split_of(stream, cholesky, first, width);
    if (left == 0) {
        return factor_panel(stream, cholesky, first, width);
    }
    TRY(factor_columns(stream, cholesky, first, left));

    ingot_matrix factor = cholesky->factor;
    int64_t middle = first + left;
    int64_t height = factor.rows - middle;
    product_command update = {
        .alpha = -1,
        .beta = 1,
        .a = ingot_window(factor, middle, first, height, left),
        .b = ingot_transposed(ingot_window(factor, middle, first, width - left, left)),
        .c = ingot_window(factor, middle, middle, height, width - left),
        .lower_only = true,
        .precision = cholesky->precision};
    TRY(cuda_product(stream, &update));
    return factor_columns(stream, cholesky, middle, width - left);
}

ingot_status cuda_cholesky(cuda_stream *stream, const cholesky_command *cholesky) {
    static const typed_kernel small_kernels[3] = {
        {&cuda_image_small_triangles, "factor_8_f32", "factor_8_f64"},
        {&cuda_image_small_triangles, "factor_16_f32", "factor_16_f64"},
        {&cuda_image_small_triangles, "factor_32_f32", "factor_32_f64"}};
    cholesky_command command = *cholesky;
    int64_t order = command.factor.rows;
    /* The kernels read full storage, and products update in place. */
    if (command.storage != STORED_FULL || split_of(stream, &command, 0, order) != 0) {
        TRY(copy_tiles(stream, (copy_parameters){.scale = 1,
                                                 .source = command.a,
                                                 .target = command.factor,
                                                 .storage = command.storage,
                                                 .lower_only = true}));
        command.a = command.factor;
        command.storage = STORED_FULL;
    }
    if (order <= SMALL_ORDER) {
        return launch_small(stream, small_kernels, command.factor, command.factor.batch, &command);
    }
    return factor_columns(stream, &command, 0, order);
}
