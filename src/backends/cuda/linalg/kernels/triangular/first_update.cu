/* Subtracts the products of a factor's first columns from all that lies beyond its first
 * panel. A matrix product would sum them from zero, and first_strip.cuh says why that will not do.
 */
#include "backends/cuda/linalg/kernels/triangular/panel.cuh"

namespace {

template <class T> struct alignas(16) UpdateMemory {
    SharedTile<T> tile;
    SharedTile<T> own;
    SharedTile<T> other;
};
static_assert(sizeof(UpdateMemory<float>) == FIRST_UPDATE_SHARED_BYTES_F32);
static_assert(sizeof(UpdateMemory<double>) == FIRST_UPDATE_SHARED_BYTES_F64);

template <class T>
INLINE void update_tile(const first_update_parameters &update, int64_t matrix, int64_t i,
                        int64_t j) {
    UpdateMemory<T> &memory = dynamic_shared_memory<UpdateMemory<T>>();
    TileLoad<T> load(Tile<T>(update.source, matrix, i, j));
    TileLoad<T>(Tile<T>(update.first, matrix, i, 0)).finish(memory.own);
    TileLoad<T>(Tile<T>(update.first, matrix, j, 0)).finish(memory.other);
    load.finish(memory.tile);
    __syncthreads();
    const WarpRows<T> target(rows_of(memory.tile));
    subtract_first_strips(WarpRows<T>(rows_of(memory.own)).blocks,
                          rows_of(memory.other).from(target.column(), 0),
                          FIRST_COLUMNS(int{sizeof(T)}), target.blocks, target.column());
    __syncthreads();
    store_tile(Tile<T>(update.target, matrix, i, j, i == j ? LOWER : WHOLE), memory.tile);
}

/* The triangle of tiles is folded into a rectangle: each row shares one with its opposite. */
template <class T> INLINE void first_update(const first_update_parameters &update) {
    follow_earlier_kernels();
    const int64_t order = tile_count(update.target.matrix.rows);
    const int64_t tiles = order * (order + 1) / 2;
    for (int64_t task = blockIdx.x; task < tiles * update.target.matrix.batch; task += gridDim.x) {
        const int64_t row = task % tiles / (order + 1);
        const int64_t place = task % tiles % (order + 1);
        const bool is_opposite = place > row;
        update_tile<T>(update, task / tiles, is_opposite ? order - 1 - row : row,
                       is_opposite ? place - row - 1 : place);
        __syncthreads();
    }
}

} // namespace

TYPED_KERNEL(first_update, f32, float, first_update_parameters, TILE_THREADS, 3)
TYPED_KERNEL(first_update, f64, double, first_update_parameters, TILE_THREADS, 2)
