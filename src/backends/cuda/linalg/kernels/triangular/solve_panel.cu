/* The triangular solve with many right-hand sides, as one launch in which tiles flow from block to
 * block; panel.cuh has the scheme. Each tile goes by mail to the next in its row. */
#include "backends/cuda/linalg/kernels/triangular/panel.cuh"

namespace {

/* Two stages in f64 would not fit the 99 KB that some GPUs give a block. */
template <class T> constexpr int STAGES = sizeof(T) == sizeof(float) ? 2 : 1;

template <class T> struct alignas(16) PanelMemory {
    SharedTile<T> tile;
    union {
        T chunks[STAGES<T>][2][TILE_ORDER][CHUNK_COLUMNS<T> + PACKET<T>]; /* while summing */
        SharedTile<T> triangle; /* afterwards: L(j, j - 1), and then L(j, j) */
    };
    T strips[2][TILE_ORDER][STRIP + PACKET<T>]; /* of X(i, j - 1), in turn */
};
static_assert(sizeof(PanelMemory<float>) == SOLVE_PANEL_SHARED_BYTES_F32);
static_assert(sizeof(PanelMemory<double>) == SOLVE_PANEL_SHARED_BYTES_F64);

/* The rows of tiles whose first `tiles` a task multiplies. */
template <class T> struct Operands {
    Tile<T> own;
    Tile<T> other;
    int tiles;
};

/* Calls add(own, other, chunks so far) on each pair of chunks, in shared memory. The next pair
 * travels to registers meanwhile, if it is known to be ready. */
template <class T, class Add>
INLINE void for_each_chunk(PanelMemory<T> &memory, Operands<T> operands, Progress &progress,
                           Add add) {
    const int chunks = operands.tiles * TILE_CHUNKS<T>;
    Patch<T> own;
    Patch<T> other;
#pragma unroll 1
    for (int added = 0, fetched = 0; added < chunks;) {
        auto &stage = memory.chunks[added % STAGES<T>];
        const bool staged = fetched > added;
        const int needed = (fetched / TILE_CHUNKS<T>)+1;
        if (staged) {
            own.stash(operands.own, rows_of(stage[0]));
            other.stash(operands.other, rows_of(stage[1]));
            __syncthreads();
        } else {
            progress.await(needed);
        }
        if (fetched < chunks && progress.has(needed)) {
            own.fetch(operands.own);
            other.fetch(operands.other);
            fetched++;
        }
        if (staged) {
            add(WarpRows<T>(rows_of(stage[0])), rows_of(stage[1]).from(WarpRows<T>::column(), 0),
                ++added);
            if constexpr (STAGES<T> == 1) {
                __syncthreads();
            }
        }
    }
}

/* Subtracts the operands' product from the tile, and ends with a barrier. Split sums that are not
 * finite are done again, so that an Inf or a NaN comes out where IEEE arithmetic puts it. */
template <class T>
INLINE void subtract_product(PanelMemory<T> &memory, const Operands<T> &operands, bool split,
                             Progress &progress) {
    constexpr int CHUNKS_PER_SUM = TERMS_PER_SUM / CHUNK_COLUMNS<T>;
    const WarpRows<T> target(rows_of(memory.tile));
    if constexpr (sizeof(T) == sizeof(float)) {
        if (split && operands.tiles > 0) {
            SplitSums<2> sums;
            for_each_chunk(memory, operands, progress, [&](WarpRows<T> own, Rows<T> other, int) {
                sums.add<CHUNK_COLUMNS<T>>(own.blocks, other);
            });
            if (__syncthreads_and(sums.are_finite()) != 0) {
                sums.retire(target.blocks, target.column());
                __syncthreads();
                return;
            }
        }
    }
    Sums<T, 2> sums;
    for_each_chunk(memory, operands, progress, [&](WarpRows<T> own, Rows<T> other, int chunks) {
        add_strips(sums, own.blocks, other, CHUNK_COLUMNS<T>);
        if (chunks % CHUNKS_PER_SUM == 0 || chunks == operands.tiles * TILE_CHUNKS<T>) {
            sums.retire(target.blocks, target.column());
        }
    });
    __syncthreads();
}

/* For a triangle whose diagonal was not inverted. */
template <class T> INLINE void divide_strip(T *row, Rows<T> triangle) {
#pragma unroll 1
    for (int column = 0; column < STRIP; column++) {
#pragma unroll 1
        for (int k = 0; k < column; k++) {
            row[column] = fma(-row[k], triangle[column][k], row[column]);
        }
        row[column] /= triangle[column][column];
    }
}

/* Subtracts X(i, j - 1) L(j, j - 1)^T as the strips of X arrive, and ends with a barrier. */
template <class T>
INLINE void subtract_neighbour(PanelMemory<T> &memory, Mail<T> mail, const Tile<T> &neighbour) {
    StripInbox<T> inbox;
    inbox.look(mail, 0);
    TileLoad<T>(neighbour).finish(memory.triangle);
    Sums<T, 2> sums;
#pragma unroll 1
    for (int strip = 0; strip < TILE_STRIPS; strip++) {
        const Rows<T> own = rows_of(memory.strips[strip % 2]);
        inbox.collect(mail, strip, own);
        if (strip + 1 < TILE_STRIPS) {
            inbox.look(mail, strip + 1);
        }
        sums.add_strip(WarpRows<T>(own).blocks,
                       rows_of(memory.triangle).from(WarpRows<T>::column(), strip * STRIP), 0);
    }
    sums.retire(WarpRows<T>(rows_of(memory.tile)).blocks, WarpRows<T>::column());
    __syncthreads();
}

/* Two warps substitute, a thread to a row. A third calls `meanwhile()` during the last strip. */
template <class T, class Meanwhile>
INLINE void solve_tile(PanelMemory<T> &memory, int columns, bool inverted, Mail<T> outbox,
                       Meanwhile meanwhile) {
    constexpr int WARPS = TILE_ORDER / WARP_LANES;
    sweep_strips(memory, rows_of(memory.tile), columns, WHOLE, false, [&](int warp, int strip) {
        const int column = strip * STRIP;
        if (warp >= WARPS) {
            hand_over<TILE_THREADS>();
            if (warp == WARPS && column + STRIP >= columns) {
                meanwhile();
            }
            return;
        }
        const Rows<T> triangle = rows_of(memory.triangle).from(column, column);
        T *row = &memory.tile[thread_index()][column];
        T values[STRIP];
        if (inverted) {
            substitute_strip(values, row, triangle);
        } else {
            divide_strip(row, triangle);
            load_row(values, row);
        }
        hand_over<TILE_THREADS>();
        if (outbox) {
            outbox.send(strip, thread_index(), values);
        }
    });
}

template <class T> INLINE void run_task(const solve_parameters &solve, const Task<Block> &task) {
    auto &memory = dynamic_shared_memory<PanelMemory<T>>();
    const triangular_system &system = solve.system;
    const int64_t matrix = task.chain / tile_count(system.x.matrix.rows);
    const int64_t i = task.chain % tile_count(system.x.matrix.rows);
    const int j = task.step;
    const auto mail = [&](int tile) {
        const int64_t offset = COUNTER_BYTES + bytes_of<T>(int64_t{tile} * TILE_ELEMENTS);
        return Mail<T>{task.signals<Packet<T>>(solve.schedule, offset)};
    };
    int *counter = task.signals<int>(solve.schedule, 0);
    const bool by_mail = counter != nullptr && j > 0;
    Progress progress(counter, counter);
    TileLoad<T> load(Tile<T>(system.b, matrix, i, j));
    TileLoad<T> triangle(Tile<T>(system.a, matrix, j, j));
    load.finish(memory.tile, static_cast<T>(system.alpha));
    subtract_product(memory,
                     {{system.x, matrix, i, 0}, {system.a, matrix, j, 0}, by_mail ? j - 1 : j},
                     solve.split_products, progress);
    if (by_mail) {
        subtract_neighbour(memory, mail(j - 1), Tile<T>(system.a, matrix, j, j - 1));
    }
    const int order = tile_extent(system.a.matrix.rows, j);
    const bool inverted =
        finish_triangle(triangle, memory.triangle, system.unit_diagonal ? 0 : order);
    solve_tile(memory, order, inverted, j + 1 < solve.schedule.steps ? mail(j) : Mail<T>{}, [&] {
        /* The counter must rise in order, and the mail may have overtaken it. */
        if (by_mail) {
            await_count(counter, j);
        }
    });
    store_tile(Tile<T>(system.x, matrix, i, j), memory.tile);
    publish(counter);
}

template <class T> INLINE void solve_panel(const solve_parameters &solve) {
    follow_earlier_kernels();
    for (Task<Block> task; task.advance(solve.schedule);) {
        run_task<T>(solve, task);
        __syncwarp();
    }
}

} // namespace

TYPED_KERNELS(solve_panel, solve_parameters, TILE_THREADS, 1)
