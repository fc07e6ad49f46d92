/* The Cholesky factor of a panel, and the triangular solve with many right-hand sides, each as one
 * launch in which tiles flow from block to block.
 *
 * Both compute rows of tiles X with X L^T = B: in the factorisation X is L itself, and in the solve
 * it is the transposed solution. Tile (i, j) is one task, which subtracts X(i, k) L(j, k)^T for all
 * k < j and then substitutes with L(j, j), or factors itself if it is L(j, j). Each row of tiles
 * counts the strips that it has finished. A task consumes them as they appear, so later columns do
 * their sums while earlier ones are still being factored: the look-ahead is as deep as there are
 * blocks. When a strip arrives changes no bit of the result.
 *
 * Nothing is inverted but single diagonal elements, so the error is that of substitution. */
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"
#include "backends/cuda/linalg/kernels/triangular/schedule.cuh"
#include "backends/cuda/linalg/kernels/triangular/sums.cuh"

namespace {

constexpr int CHUNK_STRIPS = CHUNK_DEPTH / STRIP;
/* Sums start afresh after 128 terms, so that their error grows no faster than a blocked BLAS's. */
constexpr int STRIPS_PER_SUM = 8;

template <class T> struct alignas(16) PanelMemory {
    SharedTile<T> tile;
    union {
        T chunks[2][TILE_ORDER][CHUNK_PITCH]; /* while summing */
        SharedTile<T> triangle;               /* afterwards: L(j, j) */
    };
};
static_assert(sizeof(PanelMemory<float>) == PANEL_SHARED_ELEMENTS * sizeof(float));

/* The finished strips of a task's own row of tiles, i, and of the row j of L. */
class Progress {
public:
    /* A row that is known to be ready has no counter. */
    INLINE Progress(const chain_schedule &schedule, int64_t own_row, int64_t triangle_row)
        : own_counter(counter(schedule, own_row)),
          triangle_counter(counter(schedule, triangle_row)),
          own(own_counter == nullptr ? EVERYTHING : 0),
          triangle(triangle_counter == nullptr ? EVERYTHING : 0) {}

    INLINE bool has(int own_strips, int triangle_strips) const {
        return own >= own_strips && triangle >= triangle_strips;
    }

    INLINE int triangle_strips() const { return triangle; }

    /* For the whole block, with a barrier between any two calls. */
    INLINE void await(int own_strips, int triangle_strips) {
        __shared__ int seen[2];
        if (has(own_strips, triangle_strips)) {
            return;
        }
        if (thread_index() < 2 * WARP_LANES && lane_index() == 0) {
            const bool is_own = warp_index() == 0;
            const int *address = is_own ? own_counter : triangle_counter;
            const int needed = is_own ? own_strips : triangle_strips;
            int count = is_own ? own : triangle;
            if (count < needed) {
                spin_until([&] {
                    count = load_acquire(address);
                    return count >= needed;
                });
            }
            seen[warp_index()] = count;
        }
        __syncthreads();
        own = seen[0];
        triangle = seen[1];
    }

    /* After a barrier that follows the stores. The last warp pays for the fence, while the first
     * ones work on the next strip. */
    INLINE void publish(int strips) const {
        if (own_counter != nullptr && thread_index() == TILE_THREADS - 1) {
            store_release(own_counter, strips);
        }
    }

    static constexpr int64_t NO_ROW = -1;

private:
    static constexpr int EVERYTHING = 0x7fffffff;

    INLINE static int *counter(const chain_schedule &schedule, int64_t row) {
        if (schedule.signals == nullptr || row == NO_ROW) {
            return nullptr;
        }
        return reinterpret_cast<int *>(static_cast<char *>(schedule.signals) +
                                       (row * COUNTER_BYTES));
    }

    int *own_counter;
    int *triangle_counter;
    int own;
    int triangle;
};

/* Sums the products of the first `depth` strips of two rows of tiles. The next chunk travels to
 * registers while this one is multiplied, if it is known to be ready. */
template <class T>
INLINE void sum_earlier_strips(Sums<T> &sums, PanelMemory<T> &memory, Tile<T> own, Tile<T> triangle,
                               int depth, Progress &progress) {
    Patch<T, CHUNK_STRIPS> patches[2];
    bool fetched = false;
    for (int strip = 0; strip < depth; strip += CHUNK_STRIPS) {
        const int next = strip + CHUNK_STRIPS;
        if (!fetched) {
            progress.await(next, next);
            patches[0].fetch_next(own);
            patches[1].fetch_next(triangle);
        }
        patches[0].stash(own.place, memory.chunks[0]);
        patches[1].stash(triangle.place, memory.chunks[1]);
        __syncthreads();
        fetched = next < depth && progress.has(next + CHUNK_STRIPS, next + CHUNK_STRIPS);
        if (fetched) {
            patches[0].fetch_next(own);
            patches[1].fetch_next(triangle);
        }
        sums.template add_products<TILE_STRIPS, CHUNK_DEPTH>(memory.chunks[0], memory.chunks[1], 0);
        if (next % STRIPS_PER_SUM == 0) {
#pragma unroll
            for (int retired = 0; retired < TILE_STRIPS; retired++) {
                sums.retire_strip(memory.tile, retired);
            }
        }
        __syncthreads();
    }
}

template <class T> INLINE void load_row(T (&values)[STRIP], const T *row) {
#pragma unroll
    for (int k = 0; k < STRIP; k += 4) {
        const Quad<T> quad = load_quad(row[k]);
#pragma unroll
        for (int element = 0; element < 4; element++) {
            values[k + element] = quad.at[element];
        }
    }
}

template <class T> INLINE void store_row(T *row, const T (&values)[STRIP]) {
#pragma unroll
    for (int k = 0; k < STRIP; k += 4) {
        store_quad(row[k], {{values[k], values[k + 1], values[k + 2], values[k + 3]}});
    }
}

/* Factors a strip of `tile` into `triangle`. A warp takes 16 of the rows under the diagonal block
 * in its upper lanes, and repeats that block in its lower lanes, so warps need not speak. */
template <class T> INLINE void factor_strip(PanelMemory<T> &memory, int strip) {
    const int column = strip * STRIP;
    const int first_below = column + (STRIP * (warp_index() + 1));
    if (warp_index() != 0 && first_below >= TILE_ORDER) {
        return;
    }
    const bool in_block = lane_index() < STRIP || first_below >= TILE_ORDER;
    const int row = (in_block ? column : first_below) + (lane_index() % STRIP);
    T values[STRIP];
    load_row(values, &memory.tile[row][column]);
    const T root = factor_rows<WARP_LANES>(values, memory.tile[row][row]);
    const bool keeps_block = thread_index() < STRIP;
    if (keeps_block || !in_block) {
        store_row(&memory.triangle[row][column], values);
    }
    if (keeps_block) {
        memory.triangle[row][row] = root;
    }
}

/* Substitutes in a strip of `tile`, one thread to a row. */
template <class T> INLINE void solve_strip(PanelMemory<T> &memory, int strip) {
    const int first = strip * STRIP;
    const T(*block)[TILE_PITCH] = &memory.triangle[first];
    T *row = &memory.tile[thread_index()][first];
    const T diagonal = block[lane_index() % STRIP][first + (lane_index() % STRIP)];
    if (!__all_sync(ALL_LANES, has_reciprocal(diagonal))) {
#pragma unroll 1
        for (int column = 0; column < STRIP; column++) {
#pragma unroll 1
            for (int k = 0; k < column; k++) {
                row[column] = fma(-row[k], block[column][first + k], row[column]);
            }
            row[column] /= block[column][first + column];
        }
        return;
    }
    const T reciprocal = 1 / diagonal;
    T values[STRIP];
    load_row(values, row);
#pragma unroll
    for (int group = 0; group < STRIP; group += 4) {
#pragma unroll
        for (int column = group; column < STRIP; column++) {
            const Quad<T> quad = load_quad(block[column][first + group]);
#pragma unroll
            for (int k = 0; k < 4; k++) {
                if (group + k < column) {
                    values[column] = fma(-values[group + k], quad.at[k], values[column]);
                } else if (group + k == column) {
                    values[column] *= __shfl_sync(ALL_LANES, reciprocal, column);
                }
            }
        }
    }
    store_row(row, values);
}

INLINE int strip_count(int columns) {
    return (columns + STRIP - 1) / STRIP;
}

/* Finishes a diagonal tile, which has `depth` strips to its left. */
template <class T>
INLINE void factor_tile(Sums<T> &sums, PanelMemory<T> &memory, const Tile<T> &output, int depth,
                        const Progress &progress) {
#pragma unroll 1
    for (int strip = 0; strip < strip_count(output.columns); strip++) {
        sums.retire_strip(memory.tile, strip);
        __syncthreads();
        if (strip > 0) {
            progress.publish(depth + strip);
        }
        factor_strip(memory, strip);
        __syncthreads();
        store_strip(output, memory.triangle, LOWER, strip);
        sums.add_solved_strip(memory.triangle, memory.triangle, strip);
    }
    __syncthreads();
    progress.publish(depth + TILE_STRIPS);
}

/* Finishes any other tile, following the strips of `triangle` as they appear. */
template <class T>
INLINE void solve_tile(Sums<T> &sums, PanelMemory<T> &memory, const Tile<T> &output,
                       Tile<T> triangle, Part part, int depth, Progress &progress) {
    int loaded = 0;
#pragma unroll 1
    for (int strip = 0; strip < strip_count(output.columns); strip++) {
        sums.retire_strip(memory.tile, strip);
        if (strip >= loaded) {
            progress.await(0, depth + strip + 1);
            loaded = min(progress.triangle_strips() - depth, TILE_STRIPS);
            triangle.columns = min(output.columns, loaded * STRIP);
            load_tile(memory.triangle, triangle, part);
        }
        __syncthreads();
        if (strip == CHUNK_STRIPS) {
            progress.publish(depth + strip);
        }
        if (thread_index() < TILE_ORDER) {
            solve_strip(memory, strip);
        }
        __syncthreads();
        store_strip(output, memory.tile, WHOLE, strip);
        sums.add_solved_strip(memory.tile, memory.triangle, strip);
    }
    __syncthreads();
    progress.publish(depth + TILE_STRIPS);
}

/* After the last tile, which depends on all the others. A bad pivot has left NaNs on the diagonal
 * from itself to the end, so the status need not travel with the tiles. */
template <class T>
INLINE void report_status(const factor_panel_parameters &panel, int64_t matrix, T last) {
    if (!isnan(last)) {
        if (thread_index() == 0) {
            panel.status[matrix] = 0;
        }
        return;
    }
    const auto diagonal = [&](int64_t index) -> T & {
        return *element_of<T>(panel.whole_factor, matrix, index, index);
    };
    const int64_t order = panel.whole_factor.rows;
#pragma unroll 1
    for (int64_t index = thread_index(); index < order; index += TILE_THREADS) {
        if (isnan(diagonal(index)) && (index == 0 || !isnan(diagonal(index - 1)))) {
            panel.status[matrix] = static_cast<int32_t>(index + 1);
        }
    }
    __syncthreads();
#pragma unroll 1
    for (int64_t index = thread_index(); index < order; index += TILE_THREADS) {
        diagonal(index) = not_a_number<T>();
    }
}

/* Steps run down each column of tiles from its diagonal. */
INLINE Place tile_of_step(int step, int tile_rows) {
    int column = 0;
    for (; step >= tile_rows - column; column++) {
        step -= tile_rows - column;
    }
    return {column + step, column};
}

template <class T> INLINE void factor_panel(const factor_panel_parameters &panel) {
    auto &memory = dynamic_shared_memory<PanelMemory<T>>();
    const int tile_rows = static_cast<int>(tile_count(panel.factor.rows));
    for (Task task; task.advance(panel.schedule);) {
        const int64_t matrix = task.chain;
        const auto [i, j] = tile_of_step(task.step, tile_rows);
        const int depth = j * TILE_STRIPS;
        Progress progress(panel.schedule, (matrix * tile_rows) + i, (matrix * tile_rows) + j);
        Sums<T> sums;
        load_tile(memory.tile, Tile<T>(panel.source, matrix, i, j), i == j ? LOWER : WHOLE);
        __syncthreads();
        sum_earlier_strips(sums, memory, Tile<T>(panel.factor, matrix, i, 0),
                           Tile<T>(panel.factor, matrix, j, 0), depth, progress);
        const Tile<T> output(panel.factor, matrix, i, j);
        if (i != j) {
            solve_tile(sums, memory, output, Tile<T>(panel.factor, matrix, j, j), LOWER, depth,
                       progress);
            continue;
        }
        factor_tile(sums, memory, output, depth, progress);
        if (panel.status != nullptr && i == tile_rows - 1) {
            report_status(panel, matrix, memory.triangle[output.rows - 1][output.rows - 1]);
        }
    }
}

INLINE ingot_matrix transposed(const ingot_matrix &view) {
    return {view.data,  view.type,          view.columns,    view.rows,
            view.batch, view.column_stride, view.row_stride, view.batch_stride};
}

template <class T> INLINE void solve_panel(const solve_parameters &solve) {
    auto &memory = dynamic_shared_memory<PanelMemory<T>>();
    const triangular_system &system = solve.system;
    const ingot_matrix b = transposed(system.b);
    const ingot_matrix x = transposed(system.x);
    for (Task task; task.advance(solve.schedule);) {
        const int64_t matrix = task.chain / tile_count(x.rows);
        const int64_t i = task.chain % tile_count(x.rows);
        const int j = task.step;
        const int depth = j * TILE_STRIPS;
        Progress progress(solve.schedule, task.chain, Progress::NO_ROW);
        Sums<T> sums;
        load_tile(memory.tile, Tile<T>(b, matrix, i, j), WHOLE, static_cast<T>(system.alpha));
        __syncthreads();
        sum_earlier_strips(sums, memory, Tile<T>(x, matrix, i, 0), Tile<T>(system.a, matrix, j, 0),
                           depth, progress);
        solve_tile(sums, memory, Tile<T>(x, matrix, i, j), Tile<T>(system.a, matrix, j, j),
                   system.unit_diagonal ? STRICTLY_LOWER : LOWER, depth, progress);
    }
}

} // namespace

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void factor_panel_f32(const __grid_constant__ factor_panel_parameters panel) {
    factor_panel<float>(panel);
}

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void factor_panel_f64(const __grid_constant__ factor_panel_parameters panel) {
    factor_panel<double>(panel);
}

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void solve_panel_f32(const __grid_constant__ solve_parameters solve) {
    solve_panel<float>(solve);
}

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void solve_panel_f64(const __grid_constant__ solve_parameters solve) {
    solve_panel<double>(solve);
}
