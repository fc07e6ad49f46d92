/* The Cholesky factor of a panel, as one launch in which tiles flow from block to block; panel.cuh
 * has the scheme.
 *
 * The tiles that go by mail are those on the diagonal, to the rest of their column, and those just
 * under it, to the next one on it. */
#include "backends/cuda/linalg/kernels/triangular/packed.cuh"
#include "backends/cuda/linalg/kernels/triangular/panel.cuh"

namespace {

/* As many as fit the 99 KB that some GPUs give a block. */
template <class T> constexpr int STAGES = sizeof(T) == sizeof(float) ? 4 : 3;

template <class T> struct alignas(16) PanelMemory {
    SharedTile<T> tile;
    union {
        PackedChunk<T> stages[STAGES<T>][2]; /* while summing */
        SharedTile<T> triangle;              /* afterwards: L(j, j) */
    };
};
static_assert(sizeof(PanelMemory<float>) == FACTOR_PANEL_SHARED_BYTES_F32);
static_assert(sizeof(PanelMemory<double>) == FACTOR_PANEL_SHARED_BYTES_F64);

/* One task: tile (i, j) of a matrix. */
template <class T> class FactorTask {
public:
    /* Steps run down each column of tiles, but the diagonal tile of the next column comes as soon
     * as the tile to its left has, so that it is ready when its own column starts. */
    INLINE FactorTask(const factor_panel_parameters &panel, const Task<Block> &task)
        : panel(panel), task(task), memory(dynamic_shared_memory<PanelMemory<T>>()) {
        if (task.step == 0) {
            return;
        }
        int step = task.step - 1;
        for (; step >= tile_rows() - j; j++) {
            step -= tile_rows() - j;
        }
        const bool is_last = j + 1 == tile_columns();
        i = j + step + (step == 0 || is_last ? 1 : 0);
        j += step == 1 && !is_last ? 1 : 0;
    }

    INLINE void run() {
        StripInbox<T> first_strip;
        subtract_earlier_tiles(i == j ? max(j - 1, 0) : j,
                               [&] { first_strip.look(mail(j, j), 0); });
        if (i != j) {
            first_strip.collect(mail(j, j), 0, rows_of(memory.triangle));
            solve();
            if (j + 1 < tile_columns()) {
                pack_tile(packed_row(i) + (j * PACKED_CHUNKS<T>), memory.stages[0],
                          rows_of(memory.tile), plain_columns());
                publish(counter(i));
            }
            store_tile(tile(WHOLE), memory.tile);
            return;
        }
        if (j > 0) {
            subtract_neighbour();
        }
        factor();
        store_tile(tile(LOWER), memory.triangle);
        if (panel.status != nullptr && i == tile_rows() - 1) {
            report_status();
        }
        publish(counter(0));
    }

private:
    INLINE int tile_rows() const { return static_cast<int>(tile_count(panel.factor.matrix.rows)); }

    INLINE int tile_columns() const {
        return static_cast<int>(tile_count(panel.factor.matrix.columns));
    }
    INLINE Tile<T> tile(Part part) const { return {panel.factor, task.chain, i, j, part}; }

    INLINE PackedChunk<T> *packed_row(int row) const {
        return reinterpret_cast<PackedChunk<T> *>(panel.packed +
                                                  (task.chain * panel.packed_bytes_per_matrix)) +
               (packed_tiles_before(row, tile_columns()) * PACKED_CHUNKS<T>);
    }

    /* Whether that column of tiles is the factor's first. */
    INLINE bool is_first(int column) const { return panel.is_first && column == 0; }

    /* Of this tile. Halves would lose more of the factor's first products than is left of A. */
    INLINE int plain_columns() const {
        if (!panel.in_halves) {
            return TILE_ORDER;
        }
        return is_first(j) ? PACKED_COLUMNS<T> : 0;
    }

    /* Of the row's tiles left of the diagonal. Row 0, having none, counts the diagonal tiles. */
    INLINE int *counter(int row) const {
        return task.signals<int>(panel.schedule, int64_t{row} * COUNTER_BYTES);
    }

    /* Of a tile on the diagonal or just under it. */
    INLINE Mail<T> mail(int row, int column) const {
        const int64_t offset = (int64_t{tile_rows()} * COUNTER_BYTES) +
                               bytes_of<T>(int64_t{row + column} * TILE_ELEMENTS);
        return {task.signals<Packet<T>>(panel.schedule, offset)};
    }

    using Ring = ChunkRing<T, STAGES<T>>;

    /* Calls add(stages, columns so far) on the first `tiles` of rows i and j, `Step` chunks at a
     * time. Copies run as far ahead as the stages and the finished tiles allow. */
    template <int Step, class Add>
    INLINE void for_each_step(int tiles, Progress &progress, Ring &ring, Add add) {
        int ready = progress.of(tiles) * PACKED_CHUNKS<T>;
#pragma unroll 1
        for (int chunk = 0; chunk < tiles * PACKED_CHUNKS<T>; chunk += Step) {
            if (ring.started == chunk) {
                progress.await((chunk / PACKED_CHUNKS<T>)+1);
                ready = progress.of(tiles) * PACKED_CHUNKS<T>;
                ring.start_until(min(chunk + STAGES<T> - Step, ready));
            }
            finish_copy_groups(ring.started - chunk - Step);
            __syncthreads();
            ring.start_until(min(chunk + STAGES<T>, ready));
            add(&memory.stages[static_cast<unsigned>(chunk) % STAGES<T>],
                (chunk + Step) * PACKED_COLUMNS<T>);
        }
    }

    /* For the whole block, which has the factor's first `depth` columns of rows i and j. */
    INLINE void subtract_first(Rows<T> own, Rows<T> other, int depth) {
        const WarpRows<T> target(rows_of(memory.tile));
        subtract_first_strips(WarpRows<T>(own).blocks, other.from(target.column(), 0), depth,
                              target.blocks, target.column(),
                              i == j ? target.first_row() : NOTHING_ASIDE);
    }

    /* The sums that follow pass over this chunk. */
    INLINE void subtract_first_chunk(Ring &ring, int ready_tiles) {
        ring.start_until(min(STAGES<T>, ready_tiles * PACKED_CHUNKS<T>));
        finish_copy_groups(ring.started - 1);
        __syncthreads();
        subtract_first(rows_of(memory.stages[0][0].rows), rows_of(memory.stages[0][1].rows),
                       PACKED_COLUMNS<T>);
    }

    template <class Last>
    INLINE void subtract_plain(int tiles, Progress &progress, Ring &ring, Last last) {
        const WarpRows<T> target(rows_of(memory.tile));
        Sums<T, 2> sums;
        for_each_step<1>(tiles, progress, ring, [&](PackedChunk<T>(*stages)[2], int columns) {
            if (columns == tiles * TILE_ORDER) {
                last();
            }
            if (panel.is_first && columns == PACKED_COLUMNS<T>) {
                return;
            }
            add_strips(sums, WarpRows<T>(rows_of(stages[0][0].rows)).blocks,
                       rows_of(stages[0][1].rows).from(target.column(), 0), PACKED_COLUMNS<T>);
            if (columns % TERMS_PER_SUM == 0 || columns == tiles * TILE_ORDER ||
                (panel.is_first && columns == TILE_ORDER)) {
                sums.retire(target.blocks, target.column());
            }
        });
    }

    /* Shared memory is what limits these sums, so a warp takes a quarter of the tile, the largest
     * share that its registers hold, and only every other chunk. */
    template <class Last>
    INLINE void subtract_halves(int tiles, Progress &progress, Ring &ring, Last last) {
        const int turn = uniform(warp_index()) % 2;
        const int column = WarpRows<T>::column() - (turn * STRIP);
        HalfSums<2, 2> sums;
        for_each_step<2>(tiles, progress, ring, [&](PackedChunk<T>(*stages)[2], int columns) {
            if (columns == tiles * TILE_ORDER) {
                last();
            }
            if (panel.is_first && columns == TILE_ORDER && turn == 0) {
                return;
            }
            sums.add_chunk(WarpRows<T>(rows_of(stages[turn][0].rows)).blocks,
                           rows_of(stages[turn][1].rows).from(column, 0));
        });
#pragma unroll 1
        for (int round = 0; round < 2; round++) {
            if (round == 1) {
                __syncthreads();
            }
            if (round == turn) {
                sums.retire(WarpRows<T>(rows_of(memory.tile)).blocks, column);
            }
        }
    }

    /* Moves the diagonal to the padding at the end of each row, so that only sums take its place.
     */
    INLINE void set_diagonal_aside() {
        __syncthreads();
        if (const int row = thread_index(); row < TILE_ORDER) {
            memory.tile[row][TILE_ORDER] = memory.tile[row][row];
            memory.tile[row][row] = 0;
        }
    }

    /* Loads the tile, less the products of the first `tiles` of rows i and j. Calls `last()` before
     * the last of those. */
    template <class Last> INLINE void subtract_earlier_tiles(int tiles, Last last) {
        Progress progress(counter(i), counter(j));
        TileLoad<T> load(Tile<T>(panel.source, task.chain, i, j));
        progress.await(min(tiles, 1));
        load.finish(memory.tile);
        if (i == j) {
            set_diagonal_aside();
        }
        Ring ring(memory.stages, packed_row(Ring::row_of_thread() == 0 ? i : j));
        if (panel.is_first && tiles > 0) {
            subtract_first_chunk(ring, progress.of(tiles));
        }
        if (sizeof(T) == sizeof(double) || !panel.in_halves || tiles == 0) {
            subtract_plain(tiles, progress, ring, last);
        } else if constexpr (sizeof(T) == sizeof(float)) {
            subtract_halves(tiles, progress, ring, last);
        }
        __syncthreads();
    }

    /* Two warps substitute, a thread to a row, while two others wait for the triangle's next strip.
     */
    INLINE void solve() {
        constexpr int WARPS = TILE_ORDER / WARP_LANES;
        const Mail<T> inbox = mail(j, j);
        const Mail<T> outbox = i == j + 1 && i < tile_columns() ? mail(i, j) : Mail<T>{};
        const int row = thread_index() % TILE_ORDER;
        const auto lead = [&](int warp, int strip) {
            const int column = strip * STRIP;
            if (warp < WARPS) {
                T values[STRIP];
                substitute_strip(values, &memory.tile[row][column],
                                 rows_of(memory.triangle).from(column, column));
                hand_over<TILE_THREADS>();
                if (outbox) {
                    outbox.send(strip, row, values);
                }
            } else {
                hand_over<TILE_THREADS>();
                if (strip + 1 < TILE_STRIPS) {
                    inbox.receive(strip + 1, row, column + STRIP, memory.triangle);
                }
            }
        };
        sweep_strips(memory, rows_of(memory.tile), TILE_ORDER, WHOLE, is_first(j), lead);
    }

    /* Subtracts L(i, i - 1) L(i, i - 1)^T as its strips arrive. The two warps whose sums would lie
     * above the diagonal fetch them. */
    INLINE void subtract_neighbour() {
        const Mail<T> inbox = mail(i, i - 1);
        const WarpRows<T> own(rows_of(memory.triangle));
        const bool fetches = uniform(warp_index()) / 2 == 1;
        const auto receive = [&](int strip) {
            if (fetches) {
                inbox.receive(strip, thread_index() % TILE_ORDER, 0, memory.triangle);
            }
            __syncthreads();
        };
        if (is_first(j - 1)) {
            receive(0);
            if (!fetches) {
                subtract_first(rows_of(memory.triangle), rows_of(memory.triangle), STRIP);
            }
        }
        Sums<T, 2> sums;
#pragma unroll 1
        for (int strip = is_first(j - 1) ? 1 : 0; strip < TILE_STRIPS; strip++) {
            receive(strip);
            if (!fetches) {
                sums.add_strip(own.blocks, rows_of(memory.triangle).from(own.column(), 0),
                               strip * STRIP);
            }
        }
        sums.retire(WarpRows<T>(rows_of(memory.tile)).blocks, own.column());
        __syncthreads();
    }

    /* Factors `tile` into `triangle`. A warp takes 16 of the rows under the diagonal block in its
     * upper lanes, and repeats that block in its lower lanes, so warps need not speak. */
    INLINE void factor() {
        const Mail<T> outbox = i + 1 < tile_rows() ? mail(i, i) : Mail<T>{};
        const int order = tile_extent(panel.factor.matrix.rows, i);
        const auto lead = [&](int warp, int strip) {
            const int column = strip * STRIP;
            const int first_below = column + (STRIP * (warp + 1));
            if (warp != 0 && first_below >= order) {
                hand_over<TILE_THREADS>();
                return;
            }
            const bool in_block = lane_index() < STRIP || first_below >= order;
            const int row = (in_block ? column : first_below) + (lane_index() % STRIP);
            T values[STRIP];
            const T root = factor_rows<WARP_LANES>(values, [&](T(&loaded)[STRIP]) {
                load_row(loaded, &memory.tile[row][column]);
                return in_block && row < order
                           ? Diagonal<T>{memory.tile[row][TILE_ORDER], -memory.tile[row][row]}
                           : Diagonal<T>{1};
            });
            const bool keeps = thread_index() < STRIP || !in_block;
            if (keeps) {
                store_row(&memory.triangle[row][column], values);
            }
            hand_over<TILE_THREADS>();
            if (keeps && outbox) {
                outbox.send(strip, row, values);
            }
            if (thread_index() < STRIP) {
                memory.triangle[row][row] = root;
            }
        };
        sweep_strips(memory, rows_of(memory.triangle), order, LOWER, is_first(j), lead);
    }

    /* After the last tile. A bad pivot has left NaNs on the diagonal from itself to the end, so the
     * status need not travel with the tiles. */
    INLINE void report_status() const {
        const int last = tile_extent(panel.factor.matrix.rows, i) - 1;
        if (!isnan(uniform(memory.triangle[last][last]))) {
            if (thread_index() == 0) {
                panel.status[task.chain] = 0;
            }
            return;
        }
        if (i > 0) {
            await_count(counter(0), i);
        }
        __syncthreads();
        const auto diagonal = [&](int64_t index) -> T & {
            return *element_of<T>(panel.whole_factor, task.chain, index, index);
        };
        const int64_t order = panel.whole_factor.rows;
#pragma unroll 1
        for (int64_t index = thread_index(); index < order; index += TILE_THREADS) {
            if (isnan(diagonal(index)) && (index == 0 || !isnan(diagonal(index - 1)))) {
                panel.status[task.chain] = static_cast<int32_t>(index + 1);
            }
        }
        __syncthreads();
#pragma unroll 1
        for (int64_t index = thread_index(); index < order; index += TILE_THREADS) {
            diagonal(index) = not_a_number<T>();
        }
    }

    const factor_panel_parameters &panel;
    const Task<Block> &task;
    PanelMemory<T> &memory;
    int i = 0;
    int j = 0;
};

template <class T> INLINE void factor_panel(const factor_panel_parameters &panel) {
    follow_earlier_kernels();
    for (Task<Block> task; task.advance(panel.schedule);) {
        FactorTask<T>(panel, task).run();
        __syncwarp();
    }
}

} // namespace

TYPED_KERNELS(factor_panel, factor_panel_parameters, TILE_THREADS, 2)
