/* Moving 64 x 64 tiles of strided views between global memory, registers and shared memory.
 *
 * A tile is four strips of 16 columns. A thread moves the elements at its place plus multiples of
 * 16 rows and 16 columns, one at a time, so no alignment is needed. The place alone depends on the
 * layout, which is why row-major and column-major views run the same code at the same speed. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_TILE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_TILE_CUH

#include "backends/cuda/linalg/kernels/triangular/instructions.cuh"
#include "backends/cuda/linalg/kernels/triangular/parameters.h"

constexpr int STRIP = 16;
constexpr int TILE_STRIPS = TILE_ORDER / STRIP;

template <class T> using SharedTile = T[TILE_ORDER][TILE_PITCH];

/* Four elements of a row in shared memory, moved 16 bytes at a time. */
template <class T> struct alignas(16) Quad {
    T at[4];
};

template <class T> INLINE Quad<T> load_quad(const T &first) {
    return reinterpret_cast<const Quad<T> &>(first);
}

template <class T> INLINE void store_quad(T &first, Quad<T> quad) {
    reinterpret_cast<Quad<T> &>(first) = quad;
}

/* Each value is the least row - column of the elements in that part. */
enum Part { WHOLE = -TILE_ORDER, LOWER = 0, STRICTLY_LOWER = 1 };

struct Place {
    int row;
    int column;
};

INLINE bool runs_along_rows(const ingot_matrix &view) {
    return llabs(view.column_stride) <= llabs(view.row_stride);
}

/* A warp covers whole 32-byte sectors of the view and distinct banks of shared memory. */
INLINE Place place_in(const ingot_matrix &view) {
    const int lane = lane_index();
    const int warp = warp_index();
    if (runs_along_rows(view)) {
        return {(warp % 4) + (4 * (lane / 16)) + (8 * (warp / 4)), lane % 16};
    }
    return {(lane % 4) + (4 * (lane / 16)) + (8 * (warp % 2)), ((lane / 4) % 4) + (4 * (warp / 2))};
}

INLINE int64_t tile_count(int64_t extent) {
    return (extent + TILE_ORDER - 1) / TILE_ORDER;
}

/* The rows or columns that the tile at `index` has. */
INLINE int tile_extent(int64_t extent, int64_t index) {
    const int64_t left = extent - (index * TILE_ORDER);
    return left < TILE_ORDER ? static_cast<int>(left) : TILE_ORDER;
}

template <class T>
INLINE T *element_of(const ingot_matrix &view, int64_t matrix, int64_t row, int64_t column) {
    return static_cast<T *>(view.data) + (matrix * view.batch_stride) + (row * view.row_stride) +
           (column * view.column_stride);
}

template <class T> INLINE int64_t bytes_of(int64_t elements) {
    return elements * static_cast<int64_t>(sizeof(T));
}

/* A thread's share of one tile of a view: four groups of rows in each strip. */
template <class T> struct Tile {
    Place place;
    T *first;
    int64_t group_bytes;
    int64_t strip_bytes;
    int rows;
    int columns;

    INLINE Tile(const ingot_matrix &view, int64_t matrix, int64_t tile_row, int64_t tile_column)
        : place(place_in(view)),
          first(element_of<T>(view, matrix, (tile_row * TILE_ORDER) + place.row,
                              (tile_column * TILE_ORDER) + place.column)),
          group_bytes(bytes_of<T>(view.row_stride * STRIP)),
          strip_bytes(bytes_of<T>(view.column_stride * STRIP)),
          rows(tile_extent(view.rows, tile_row)), columns(tile_extent(view.columns, tile_column)) {}

    INLINE int row(int group) const { return place.row + (group * STRIP); }
    INLINE int column(int strip) const { return place.column + (strip * STRIP); }

    INLINE bool holds(int group, int strip, Part part) const {
        const int end = row(group) < rows ? min(columns, row(group) - part + 1) : 0;
        return strip * STRIP < end - place.column;
    }
};

/* A thread's share of some whole strips. */
template <class T, int Strips> struct Patch {
    T values[TILE_STRIPS][Strips] = {};

    /* Takes the tile's first strips and moves the tile past them. The values of rows that it lacks
     * stay as they were. */
    INLINE void fetch_next(Tile<T> &tile) {
#pragma unroll
        for (int strip = 0; strip < Strips; strip++) {
            const T *address = tile.first;
#pragma unroll
            for (int group = 0; group < TILE_STRIPS; group++) {
                load_if(tile.row(group) < tile.rows, values[group][strip], address);
                address = step_by(address, tile.group_bytes);
            }
            tile.first = step_by(tile.first, tile.strip_bytes);
        }
    }

    template <int Pitch> INLINE void stash(Place place, T (*shared)[Pitch], T scale = 1) const {
#pragma unroll
        for (int group = 0; group < TILE_STRIPS; group++) {
#pragma unroll
            for (int strip = 0; strip < Strips; strip++) {
                shared[place.row + (group * STRIP)][place.column + (strip * STRIP)] =
                    values[group][strip] * scale;
            }
        }
    }
};

/* Loads a part of the tile, times `scale`. The rest becomes zero, but for ones on the diagonal of a
 * triangle. */
template <class T>
INLINE void load_tile(SharedTile<T> &shared, const Tile<T> &tile, Part part, T scale = 1) {
    const T diagonal_fill = part != WHOLE && tile.place.row == tile.place.column ? 1 : 0;
    Patch<T, TILE_STRIPS> patch;
    const T *group_first = tile.first;
#pragma unroll
    for (int group = 0; group < TILE_STRIPS; group++) {
        const T *address = group_first;
        patch.values[group][group] = diagonal_fill;
#pragma unroll
        for (int strip = 0; strip < TILE_STRIPS; strip++) {
            load_if(tile.holds(group, strip, part), patch.values[group][strip], address);
            address = step_by(address, tile.strip_bytes);
        }
        group_first = step_by(group_first, tile.group_bytes);
    }
    patch.stash(tile.place, shared, scale);
}

template <class T>
INLINE void store_strip(const Tile<T> &tile, const SharedTile<T> &shared, Part part, int strip) {
    T values[TILE_STRIPS];
#pragma unroll
    for (int group = 0; group < TILE_STRIPS; group++) {
        values[group] = shared[tile.row(group)][tile.column(strip)];
    }
    T *address = step_by(tile.first, strip * tile.strip_bytes);
#pragma unroll
    for (int group = 0; group < TILE_STRIPS; group++) {
        store_if(tile.holds(group, strip, part), address, values[group]);
        address = step_by(address, tile.group_bytes);
    }
}

#endif
