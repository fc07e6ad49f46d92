/* Copies a matrix, or a lower triangle in any storage, to where it will be worked on in place.
 * Tiles pass through shared memory, so each side is crossed in its own contiguous direction. */
#include "backends/cuda/linalg/kernels/triangular/tile.cuh"

namespace {

template <class T>
INLINE void load_packed_tile(SharedTile<T> &shared, const copy_parameters &copy, int64_t matrix,
                             int64_t tile_row, int64_t tile_column) {
    const int64_t order = copy.target.rows;
    const bool by_rows = copy.storage == STORED_BY_ROWS;
    const int along = thread_index() % TILE_ORDER;
#pragma unroll 4
    for (int across = thread_index() / TILE_ORDER; across < TILE_ORDER;
         across += TILE_THREADS / TILE_ORDER) {
        const Place place = by_rows ? Place{across, along} : Place{along, across};
        const int64_t i = (tile_row * TILE_ORDER) + place.row;
        const int64_t j = (tile_column * TILE_ORDER) + place.column;
        const int64_t index = by_rows ? j + (i * (i + 1) / 2) : i + (j * ((2 * order) - j - 1) / 2);
        if (i < order && j <= i) {
            shared[place.row][place.column] = *element_of<T>(copy.source, matrix, index, 0);
        }
    }
}

template <class T> INLINE void copy_tiles(const copy_parameters &copy) {
    __shared__ SharedTile<T> shared;
    const int64_t tile_columns = tile_count(copy.target.columns);
    const int64_t tiles = tile_count(copy.target.rows) * tile_columns;
    for (int64_t task = blockIdx.x; task < tiles * copy.target.batch; task += gridDim.x) {
        const int64_t matrix = task / tiles;
        const int64_t i = task % tiles / tile_columns;
        const int64_t j = task % tiles % tile_columns;
        if (copy.lower_only && j > i) {
            continue;
        }
        const Part part = copy.lower_only && i == j ? LOWER : WHOLE;
        if (copy.storage == STORED_FULL) {
            load_tile(shared, Tile<T>(copy.source, matrix, i, j), part, static_cast<T>(copy.scale));
        } else {
            load_packed_tile(shared, copy, matrix, i, j);
        }
        __syncthreads();
#pragma unroll
        for (int strip = 0; strip < TILE_STRIPS; strip++) {
            store_strip(Tile<T>(copy.target, matrix, i, j), shared, part, strip);
        }
        __syncthreads();
    }
}

} // namespace

extern "C" __global__
__launch_bounds__(TILE_THREADS) void copy_tiles_f32(const __grid_constant__ copy_parameters copy) {
    copy_tiles<float>(copy);
}

extern "C" __global__
__launch_bounds__(TILE_THREADS) void copy_tiles_f64(const __grid_constant__ copy_parameters copy) {
    copy_tiles<double>(copy);
}
