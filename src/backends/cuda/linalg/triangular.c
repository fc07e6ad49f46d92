#include "backends/cuda/linalg/triangular.h"

#include "base/integer.h"
#include "base/status.h"

extern const embedded_file cuda_image_copy_tiles;

#ifndef KNOB
#define KNOB(name, value) (value)
#endif

enum {
    MOST_BLOCKS = INT32_MAX,
    /* With this many chains for each multiprocessor, whole chains balance the load well enough. */
    PLENTY_OF_CHAINS = 16,
    /* Narrower products than this run no faster than the panel kernels' own sums. */
    NARROWEST_PRODUCT = 256
};

static cuda_builtin kernel_for(typed_kernel kernel, ingot_type type) {
    return (cuda_builtin){kernel.image, type == INGOT_F64 ? kernel.f64 : kernel.f32};
}

ingot_status launch_chains(cuda_stream *stream, chain_launch launch, chain_schedule *schedule,
                           const void *parameters) {
    cuda_builtin kernel = kernel_for(launch.kernel, launch.type);
    int64_t multiprocessors = stream->hardware->multiprocessors;
    cuda_launch_shape shape = {.blocks = {min_i64(schedule->chains, MOST_BLOCKS)},
                               .threads = {TILE_THREADS},
                               .shared_bytes = launch.shared_bytes};
    /* Up to three steps depend each on the one before, so there is nothing to share out. */
    if (schedule->steps <= KNOB(SOLO, 3) ||
        schedule->chains >= PLENTY_OF_CHAINS * multiprocessors) {
        return cuda_launch(stream, kernel, shape, parameters);
    }
    int64_t bytes = COUNTER_BYTES + (schedule->chains * launch.signal_bytes_per_chain);
    if (round_up(bytes, 256) > stream->workspace_left) {
        return cuda_launch(stream, kernel, shape, parameters);
    }

    cuda_workspace workspace = {0};
    TRY(cuda_workspace_acquire(stream, bytes, &workspace));
    schedule->ticket = workspace.data;
    schedule->signals = (char *)workspace.data + COUNTER_BYTES;
    shape.blocks[0] = min_i64(schedule->chains * schedule->steps,
                              multiprocessors * (launch.latency_bound ? 1 : 2));
    ingot_status status =
        CUDA_CALL(cuMemsetD8Async, (CUdeviceptr)workspace.data, 0, (size_t)bytes, stream->handle);
    if (status == INGOT_OK) {
        status = cuda_launch(stream, kernel, shape, parameters);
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

ingot_status launch_small(cuda_stream *stream, const typed_kernel kernels[3], ingot_matrix view,
                          int64_t problems, const void *parameters) {
    int lanes = small_lanes(view.rows);
    cuda_launch_shape shape = {
        .blocks = {min_i64(divide_up(problems, SMALL_THREADS / lanes), MOST_BLOCKS)},
        .threads = {SMALL_THREADS}};
    return cuda_launch(stream, kernel_for(kernels[lanes / 16], view.type), shape, parameters);
}

ingot_status copy_tiles(cuda_stream *stream, copy_parameters copy) {
    static const typed_kernel kernel = {&cuda_image_copy_tiles, "copy_tiles_f32", "copy_tiles_f64"};
    ingot_matrix source = copy.source;
    ingot_matrix target = copy.target;
    if (copy.scale == 1 && copy.storage == STORED_FULL && source.data == target.data &&
        source.row_stride == target.row_stride && source.column_stride == target.column_stride &&
        source.batch_stride == target.batch_stride) {
        return INGOT_OK;
    }
    int64_t tiles =
        divide_up(target.rows, TILE_ORDER) * divide_up(target.columns, TILE_ORDER) * target.batch;
    cuda_launch_shape shape = {.blocks = {min_i64(tiles, MOST_BLOCKS)}, .threads = {TILE_THREADS}};
    return cuda_launch(stream, kernel_for(kernel, target.type), shape, &copy);
}

/* The products of two tiles that each multiprocessor does for an average column of tiles. The chain
 * from one column to the next takes as long as about four of them. */
static int64_t products_per_column(const cuda_hardware *hardware, int64_t length, int64_t width) {
    return divide_up(length, TILE_ORDER) * (divide_up(width, TILE_ORDER) / 2 + 2) /
           hardware->multiprocessors;
}

int64_t panel_split(const cuda_hardware *hardware, ingot_type type, int64_t length, int64_t width) {
    /* Products gain less over the panel kernels in f64, where both use the tensor cores. */
    int64_t limit = KNOB(SPLIT, type == INGOT_F64 ? 16 : 8);
    if (width < INT64_C(2) * KNOB(NARROW, NARROWEST_PRODUCT) ||
        products_per_column(hardware, length, width) <= limit) {
        return 0;
    }
    return round_up(width / 2, KNOB(NARROW, NARROWEST_PRODUCT));
}

bool panel_is_latency_bound(const cuda_hardware *hardware, int64_t length, int64_t width) {
    return products_per_column(hardware, length, width) <= KNOB(LATENCY, 4);
}
