/* Moving 64 x 64 tiles of strided views between global memory, registers and shared memory.
 *
 * A block moves a chunk of 64 rows and 16 packets at a time: a tile in f32, half of one in f64. A
 * thread's patch of it is made of squares a packet wide, which it turns over in registers if the
 * view runs down its columns or backward. So shared memory looks the same for every layout, and all
 * that are aligned move 16 bytes at a time. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_TILE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_TILE_CUH

#include "backends/cuda/linalg/kernels/triangular/view.cuh"

constexpr int TILE_STRIPS = TILE_ORDER / STRIP;
constexpr int CHUNK_PACKETS = CHUNK_BYTES / 16;
constexpr int PATCH_ROWS = 4;

template <class T> constexpr int CHUNK_COLUMNS = CHUNK_PACKETS * PACKET<T>;
template <class T> constexpr int TILE_CHUNKS = TILE_ORDER / CHUNK_COLUMNS<T>;

template <class T> using SharedTile = T[TILE_ORDER][TILE_ORDER + PACKET<T>];

/* Each value is the least row - column of the elements in that part. */
enum Part { WHOLE = -TILE_ORDER, LOWER = 0 };

INLINE int64_t tile_count(int64_t extent) {
    return (extent + TILE_ORDER - 1) / TILE_ORDER;
}

/* The rows or columns that the tile at `index` has. */
INLINE int tile_extent(int64_t extent, int64_t index) {
    const int64_t left = extent - (index * TILE_ORDER);
    return left < TILE_ORDER ? static_cast<int>(left) : TILE_ORDER;
}

/* A thread's way through a part of one tile, and on through the whole tiles to its right. */
template <class T> class Tile {
public:
    INLINE Tile(const tiled_view &view, int64_t matrix, int64_t tile_row, int64_t tile_column,
                Part part = WHOLE)
        : view(view) {
        const int rows = tile_extent(view.matrix.rows, tile_row);
        const int columns = tile_extent(view.matrix.columns, tile_column);
        next = element_of<T>(view.matrix, matrix, (tile_row * TILE_ORDER) + row(0),
                             (tile_column * TILE_ORDER) + column());
        if (view.aligned && part == WHOLE && rows == TILE_ORDER && columns == TILE_ORDER) {
            next -= view.backward ? PACKET<T> - 1 : 0;
            return;
        }
        row_lengths = 0;
#pragma unroll
        for (int index = 0; index < PATCH_ROWS; index++) {
            const int end = row(index) < rows ? min(columns, row(index) - part + 1) : 0;
            row_lengths |= max(end - column(), 0) << (8 * index);
        }
    }

    /* A warp covers whole lines of the view, and each 8 lanes distinct banks of shared memory. */
    INLINE int row(int index) const {
        const int square = view.turned ? (lane_index() / PACKET<T>)+(WARP_LANES / PACKET<T> *
                                                                     (warp_index() / TURNED_WARPS))
                                       : thread_index() / CHUNK_PACKETS;
        return (square * PACKET<T>)+(index % PACKET<T>)+(index / PACKET<T> * (TILE_ORDER / 2));
    }

    INLINE int column() const {
        return PACKET<T> *
               (view.turned ? (lane_index() % PACKET<T>)+(PACKET<T> * (warp_index() % TURNED_WARPS))
                            : thread_index() % CHUNK_PACKETS);
    }

    INLINE bool in_packets() const { return row_lengths < 0; }

    /* Calls visit(index, address) for each packet of the patch, as the view has them. */
    template <class Visit> INLINE void for_each_packet(Visit visit) const {
        T *address = next;
#pragma unroll
        for (int index = 0; index < PATCH_ROWS; index++) {
            visit(index, address);
            address = index + 1 == PACKET<T> ? step_by(next, view.half_bytes)
                                             : step_by(address, view.line_bytes);
        }
    }

    /* Calls visit(index, element, wanted, address) for each element of the patch. */
    template <class Visit> INLINE void for_each_element(int chunk, Visit visit) const {
        T *row_start = next;
#pragma unroll
        for (int index = 0; index < PATCH_ROWS; index++) {
            const int length = ((row_lengths >> (8 * index)) & 0xFF) - (chunk * CHUNK_COLUMNS<T>);
            T *address = row_start;
#pragma unroll
            for (int element = 0; element < PACKET<T>; element++) {
                visit(index, element, element < length, address);
                address = step_by(address, bytes_of<T>(view.matrix.column_stride));
            }
            row_start = index + 1 == PACKET<T>
                            ? step_by(next, view.half_bytes)
                            : step_by(row_start, bytes_of<T>(view.matrix.row_stride));
        }
    }

    INLINE void move_on() { next = step_by(next, view.chunk_bytes); }

    const tiled_view &view;

private:
    /* The warps that lie side by side in a chunk of a view whose lines are columns. */
    static constexpr int TURNED_WARPS = CHUNK_PACKETS / PACKET<T>;

    T *next;
    /* For each row of the patch, a byte that says how far the part reaches from column(). */
    int row_lengths = -1;
};

/* A thread's share of a chunk: a packet of each of its rows. */
template <class T> class Patch {
public:
    /* Starts to load the next chunk; elements outside the part become zero. Which of the tile's
     * chunks it is matters only if the part is not as wide as a tile. */
    INLINE void fetch(Tile<T> &tile, int chunk = 0) {
        if (tile.in_packets()) {
            tile.for_each_packet(
                [&](int index, T *address) { load_global(packets[index], address); });
        } else {
            tile.for_each_element(chunk, [&](int index, int element, bool wanted, T *address) {
                packets[index].at[element] = 0;
                load_if(wanted, packets[index].at[element], address);
            });
        }
        tile.move_on();
    }

    /* Calls use(index, packet) for each row of what was fetched. */
    template <class Use> INLINE void for_each_row(const Tile<T> &tile, Use use) const {
        with_layout(tile, [&](bool turned, bool backward) {
#pragma unroll
            for (int index = 0; index < PATCH_ROWS; index++) {
                Packet<T> packet;
#pragma unroll
                for (int element = 0; element < PACKET<T>; element++) {
                    const Place place = in_view(index, element, turned, backward);
                    packet.at[element] = packets[place.row].at[place.column];
                }
                use(index, packet);
            }
        });
    }

    INLINE void stash(const Tile<T> &tile, Rows<T> shared) const {
        T *first = &shared[tile.row(0)][tile.column()];
        for_each_row(tile, [&](int index, Packet<T> packet) {
            store_shared(first + ((tile.row(index) - tile.row(0)) * shared.pitch), packet);
        });
    }

    INLINE void scale(T factor) {
#pragma unroll
        for (int index = 0; index < PATCH_ROWS * PACKET<T>; index++) {
            packets[index / PACKET<T>].at[index % PACKET<T>] *= factor;
        }
    }

    /* Stores the tile's next chunk. */
    INLINE static void store(Tile<T> &tile, int chunk, Rows<T> shared) {
        Packet<T> rows[PATCH_ROWS];
#pragma unroll
        for (int index = 0; index < PATCH_ROWS; index++) {
            rows[index] = packet_at(&shared[tile.row(index)][tile.column()]);
        }
        if (!tile.in_packets()) {
            tile.for_each_element(chunk, [&](int index, int element, bool wanted, T *address) {
                store_if(wanted, address, rows[index].at[element]);
            });
        } else {
            with_layout(tile, [&](bool turned, bool backward) {
                Packet<T> lines[PATCH_ROWS];
#pragma unroll
                for (int index = 0; index < PATCH_ROWS * PACKET<T>; index++) {
                    const Place place =
                        in_view(index / PACKET<T>, index % PACKET<T>, turned, backward);
                    lines[place.row].at[place.column] =
                        rows[index / PACKET<T>].at[index % PACKET<T>];
                }
                tile.for_each_packet(
                    [&](int index, T *address) { store_global(address, lines[index]); });
            });
        }
        tile.move_on();
    }

private:
    /* Each layout gets its own code, in which the registers are known. */
    template <class Work> INLINE static void with_layout(const Tile<T> &tile, Work work) {
        if (!tile.in_packets() || (!tile.view.turned && !tile.view.backward)) {
            work(false, false);
        } else if (!tile.view.backward) {
            work(true, false);
        } else if (tile.view.turned) {
            work(true, true);
        } else {
            work(false, true);
        }
    }

    /* Which of the view's packets holds an element of the patch, and where. */
    INLINE static Place in_view(int index, int element, bool turned, bool backward) {
        const int within = index % PACKET<T>;
        const int along = turned ? within : element;
        return {turned ? index - within + element : index,
                backward ? PACKET<T> - 1 - along : along};
    }

    Packet<T> packets[PATCH_ROWS];
};

/* A whole tile on its way to shared memory. */
template <class T> class TileLoad {
public:
    INLINE explicit TileLoad(const Tile<T> &source) : tile(source) {
#pragma unroll
        for (int chunk = 0; chunk < TILE_CHUNKS<T>; chunk++) {
            patches[chunk].fetch(tile, chunk);
        }
    }

    INLINE void finish(SharedTile<T> &shared, T scale = 1) {
#pragma unroll
        for (int chunk = 0; chunk < TILE_CHUNKS<T>; chunk++) {
            patches[chunk].scale(scale);
            patches[chunk].stash(tile, rows_of(shared).from(0, chunk * CHUNK_COLUMNS<T>));
        }
    }

private:
    Tile<T> tile;
    Patch<T> patches[TILE_CHUNKS<T>];
};

template <class T> INLINE void store_tile(Tile<T> tile, SharedTile<T> &shared) {
#pragma unroll 1
    for (int chunk = 0; chunk < TILE_CHUNKS<T>; chunk++) {
        Patch<T>::store(tile, chunk, rows_of(shared).from(0, chunk * CHUNK_COLUMNS<T>));
    }
}

#endif
