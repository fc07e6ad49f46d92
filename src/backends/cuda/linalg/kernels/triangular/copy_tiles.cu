/* Copies a matrix, or a lower triangle in any storage, to where it will be worked on in place.
 * Tiles pass through shared memory, so each side is crossed in its own contiguous direction. */
#include "backends/cuda/linalg/kernels/triangular/tile.cuh"

namespace {

template <class T>
INLINE void load_packed_tile(SharedTile<T> &shared, const copy_parameters &copy, int64_t matrix,
                             int64_t tile_row, int64_t tile_column) {
    const int64_t order = copy.target.matrix.rows;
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
            shared[place.row][place.column] = *element_of<T>(copy.source.matrix, matrix, index, 0);
        }
    }
}

template <class T> INLINE void copy_tiles(const copy_parameters &copy) {
    __shared__ __align__(16) SharedTile<T> shared;
    follow_earlier_kernels();
    const int64_t tile_columns = tile_count(copy.target.matrix.columns);
    const int64_t tiles = tile_count(copy.target.matrix.rows) * tile_columns;
    for (int64_t task = blockIdx.x; task < tiles * copy.target.matrix.batch; task += gridDim.x) {
        const int64_t matrix = task / tiles;
        const int64_t i = task % tiles / tile_columns;
        const int64_t j = task % tiles % tile_columns;
        if (copy.lower_only && j > i) {
            continue;
        }
        if (copy.storage == STORED_FULL) {
            TileLoad<T>(Tile<T>(copy.source, matrix, i, j))
                .finish(shared, static_cast<T>(copy.scale));
        } else {
            load_packed_tile(shared, copy, matrix, i, j);
        }
        __syncthreads();
        store_tile(Tile<T>(copy.target, matrix, i, j, copy.lower_only && i == j ? LOWER : WHOLE),
                   shared);
        __syncthreads();
    }
}

} // namespace

TYPED_KERNELS(copy_tiles, copy_parameters, TILE_THREADS)

/* Unlike the driver's fill, it lets the kernels around it overlap their starts. */
extern "C" __global__
__launch_bounds__(TILE_THREADS) void clear_signals(const __grid_constant__ clear_parameters clear) {
    follow_earlier_kernels();
    const int64_t index = (int64_t{blockIdx.x} * TILE_THREADS) + thread_index();
    if (index < clear.packets) {
        static_cast<uint4 *>(clear.data)[index] = {};
    }
}
