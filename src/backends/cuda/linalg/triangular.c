#include "backends/cuda/linalg/triangular.h"

#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_copy_tiles;

enum { WORKSPACE_ALIGNMENT = 256 };

cuda_builtin kernel_for(typed_kernel kernel, ingot_type type) {
    return (cuda_builtin){kernel.image, type == INGOT_F64 ? kernel.f64 : kernel.f32};
}

tiled_view tiled(ingot_matrix view) {
    int64_t size = ingot_type_size(view.type);
    bool turned = abs_i64(view.column_stride) > abs_i64(view.row_stride);
    int64_t along = turned ? view.row_stride : view.column_stride;
    int64_t line_bytes = (turned ? view.column_stride : view.row_stride) * size;
    int64_t batch_bytes = view.batch > 1 ? view.batch_stride * size : 0;
    uintptr_t edge = (uintptr_t)view.data + (uintptr_t)(along < 0 ? size : 0);
    return (tiled_view){.matrix = view,
                        .line_bytes = line_bytes,
                        .half_bytes = view.row_stride * size * (TILE_ORDER / 2),
                        .chunk_bytes = view.column_stride * CHUNK_BYTES,
                        .turned = turned,
                        .backward = along < 0,
                        .aligned = abs_i64(along) == 1 && edge % 16 == 0 && line_bytes % 16 == 0 &&
                                   batch_bytes % 16 == 0};
}

cuda_launch_shape triangular_shape(const cuda_stream *stream, int64_t blocks, int threads) {
    return (cuda_launch_shape){.blocks = {min_i64(blocks, INT32_MAX)},
                               .threads = {threads},
                               .early_start = stream->hardware->hopper};
}

int64_t chains_that_fit(const cuda_stream *stream, int64_t bytes_per_chain) {
    /* The ticket takes one unit, and each piece is rounded up to another. */
    return max_i64(stream->workspace_left - (INT64_C(3) * WORKSPACE_ALIGNMENT), 0) /
           bytes_per_chain;
}

static ingot_status clear_signals(cuda_stream *stream, void *data, int64_t bytes) {
    clear_parameters clear = {.data = data, .packets = divide_up(bytes, 16)};
    return cuda_launch(
        stream, (cuda_builtin){&cuda_image_copy_tiles, "clear_signals"},
        triangular_shape(stream, divide_up(clear.packets, TILE_THREADS), TILE_THREADS), &clear);
}

static ingot_status launch_teams(cuda_stream *stream, chain_launch launch, int64_t teams,
                                 const void *parameters) {
    cuda_launch_shape shape = triangular_shape(stream, teams * launch.team, TILE_THREADS);
    shape.cluster[0] = launch.team;
    shape.shared_bytes = launch.shared_bytes;
    return cuda_launch(stream, launch.kernel, shape, parameters);
}

ingot_status launch_whole_chains(cuda_stream *stream, chain_launch launch, int64_t chains,
                                 const void *parameters) {
    return launch_teams(stream, launch, chains, parameters);
}

ingot_status launch_shared_chains(cuda_stream *stream, chain_launch launch,
                                  chain_schedule *schedule, const void *parameters) {
    if (schedule->steps == 1) {
        return launch_whole_chains(stream, launch, schedule->chains, parameters);
    }
    int64_t bytes = WORKSPACE_ALIGNMENT + (schedule->chains * schedule->signal_bytes_per_chain);
    cuda_workspace workspace = {0};
    TRY(cuda_workspace_acquire(stream, bytes, &workspace));
    schedule->ticket = workspace.data;
    schedule->signals = (char *)workspace.data + WORKSPACE_ALIGNMENT;
    int64_t blocks = (int64_t)stream->hardware->multiprocessors * launch.blocks_per_multiprocessor;
    int64_t teams = min_i64(schedule->chains * schedule->steps, divide_up(blocks, launch.team));
    ingot_status status = clear_signals(stream, workspace.data, bytes);
    if (status == INGOT_OK) {
        status = launch_teams(stream, launch, teams, parameters);
    }
    cuda_workspace_release(stream, &workspace);
    return status;
}

int small_lanes(int64_t order) {
    if (order <= 8) {
        return 8;
    }
    return order <= 16 ? 16 : 32;
}

ingot_status launch_small(cuda_stream *stream, const typed_kernel kernels[], ingot_matrix view,
                          int64_t problems, const void *parameters) {
    int lanes = small_lanes(view.rows);
    cuda_launch_shape shape =
        triangular_shape(stream, divide_up(problems, SMALL_THREADS / lanes), SMALL_THREADS);
    return cuda_launch(stream, kernel_for(kernels[lanes / 16], view.type), shape, parameters);
}

ingot_status copy_tiles(cuda_stream *stream, copy_parameters copy) {
    static const typed_kernel kernel = {&cuda_image_copy_tiles, "copy_tiles_f32", "copy_tiles_f64"};
    ingot_matrix source = copy.source.matrix;
    ingot_matrix target = copy.target.matrix;
    if (copy.scale == 1 && copy.storage == STORED_FULL && source.data == target.data &&
        source.row_stride == target.row_stride && source.column_stride == target.column_stride &&
        source.batch_stride == target.batch_stride) {
        return INGOT_OK;
    }
    int64_t tiles =
        divide_up(target.rows, TILE_ORDER) * divide_up(target.columns, TILE_ORDER) * target.batch;
    cuda_launch_shape shape = triangular_shape(stream, tiles, TILE_THREADS);
    return cuda_launch(stream, kernel_for(kernel, target.type), shape, &copy);
}

int64_t panel_load(const cuda_hardware *hardware, int64_t length, int64_t width) {
    /* A tile's substitution and its trips to memory count as two. */
    return divide_up(length, TILE_ORDER) * ((divide_up(width, TILE_ORDER) / 2) + 2) /
           hardware->multiprocessors;
}
