// What all kernels of a product share: element types, the order of tiles, and writing results.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_COMMON_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_COMMON_CUH

#include "parameters.h"

#include <type_traits>

#define DEVICE __device__ __forceinline__

constexpr unsigned ALL_LANES = 0xffffffffU;

// Every kernel calls this before it touches global memory, so that it can be launched early.
DEVICE void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE int thread_index() {
    return static_cast<int>(threadIdx.x);
}

DEVICE int lane_index() {
    return static_cast<int>(threadIdx.x % 32);
}

template <typename T> DEVICE T lesser(T a, T b) {
    return a < b ? a : b;
}

template <typename T, int Count> struct alignas(sizeof(T) * Count) Packet {
    T at[Count];
};

template <int Count, typename T> DEVICE Packet<T, Count> packet_at(const T *base, int64_t index) {
    return *reinterpret_cast<const Packet<T, Count> *>(base + index);
}

template <int Count, typename T>
DEVICE void store_packet(T *base, int64_t index, const Packet<T, Count> &packet) {
    *reinterpret_cast<Packet<T, Count> *>(base + index) = packet;
}

template <int Count, typename T>
DEVICE void add_packet(Packet<T, Count> &sums, const Packet<T, Count> &terms) {
#pragma unroll
    for (int i = 0; i < Count; i++) {
        sums.at[i] += terms.at[i];
    }
}

DEVICE uint32_t shared_address(const void *pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Calls `use` with the condition as a type.
template <typename Use> DEVICE void with_constant(bool condition, Use use) {
    if (condition) {
        use(std::true_type{});
    } else {
        use(std::false_type{});
    }
}

// Types

struct Half {
    uint16_t bits;
};

struct Bfloat {
    uint16_t bits;
};

DEVICE float widen(Half value) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
}

DEVICE float widen(Bfloat value) {
    return __uint_as_float(static_cast<uint32_t>(value.bits) << 16);
}

DEVICE float widen(float value) {
    return value;
}

DEVICE double widen(double value) {
    return value;
}

// The type in which sums of T are kept.
template <typename T> using Wide = decltype(widen(T{}));

// Two values rounded to a 16-bit type, the first in the low half.
DEVICE uint32_t half_pair(float first, float second) {
    uint32_t pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

DEVICE uint32_t bfloat_pair(float first, float second) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

template <typename T> DEVICE void narrow(T &place, T value) {
    place = value;
}

DEVICE void narrow(Half &place, float value) {
    place.bits = static_cast<uint16_t>(half_pair(value, 0));
}

DEVICE void narrow(Bfloat &place, float value) {
    place.bits = static_cast<uint16_t>(bfloat_pair(value, 0));
}

// Calls `use` with a value of the type that an output of f32 sums has.
template <typename Use> DEVICE void with_output_type(const product_output &output, Use use) {
    if (output.type == INGOT_F32) {
        use(float{});
    } else if (output.type == INGOT_F16) {
        use(Half{});
    } else {
        use(Bfloat{});
    }
}

// Tiles

// One part of one matrix.
struct Part {
    uint32_t batch;
    int64_t begin;
    int64_t depth;
};

DEVICE Part part_of(const product_grid &grid, uint32_t matrix) {
    const uint32_t batch = matrix / grid.parts;
    const int64_t begin = (matrix - (batch * grid.parts)) * grid.part_depth;
    return {batch, begin, lesser(grid.part_depth, grid.depth - begin)};
}

struct Tile {
    uint32_t matrix;
    uint32_t row;
    uint32_t column;
};

// Tiles run down the columns of a few rows at a time, so that those in flight share lines in L2.
DEVICE Tile tile_of(const product_grid &grid, uint32_t index) {
    constexpr uint32_t group = 16;
    const uint32_t per_matrix = grid.tile_rows * grid.tile_columns;
    const uint32_t matrix = index / per_matrix;
    index -= matrix * per_matrix;
    const uint32_t first_row = index / grid.tile_columns / group * group;
    index -= first_row * grid.tile_columns;
    const uint32_t height = lesser(group, grid.tile_rows - first_row);
    return {matrix, first_row + (index % height), index / height};
}

// Results

DEVICE bool is_wanted(const product_output &output, int64_t row, int64_t column) {
    return row < output.rows && column < output.columns && column - row >= output.first_diagonal &&
           column - row <= output.last_diagonal;
}

DEVICE bool any_wanted(const product_output &output, int64_t row, int64_t column, int rows,
                       int columns) {
    return row < output.rows && column < output.columns &&
           column - row + columns > output.first_diagonal &&
           column - row - rows < output.last_diagonal;
}

DEVICE bool within_diagonals(const product_output &output, int64_t row, int64_t column, int rows,
                             int columns) {
    return column - row - rows + 1 >= output.first_diagonal &&
           column - row + columns - 1 <= output.last_diagonal;
}

struct Span {
    int begin;
    int end;

    DEVICE bool holds(int index) const { return index >= begin && index < end; }
};

// The wanted ones of `count` elements down a column, counted from `row`.
DEVICE Span wanted_rows(const product_output &output, int row, int column, int count) {
    const int end =
        min(static_cast<int>(output.rows), column - static_cast<int>(output.first_diagonal) + 1);
    return {column - static_cast<int>(output.last_diagonal) - row,
            column < output.columns ? min(end - row, count) : 0};
}

// The wanted elements of a row, counted from `column`.
DEVICE Span wanted_columns(const product_output &output, int row, int column) {
    const int end =
        min(static_cast<int>(output.columns), row + static_cast<int>(output.last_diagonal) + 1);
    return {row + static_cast<int>(output.first_diagonal) - column,
            row < output.rows ? end - column : 0};
}

// The byte that says whether the guard of a split product rejected an element's strip.
DEVICE uint8_t *mark_of(uint32_t *marks, const product_output &output, uint32_t matrix,
                        uint32_t row, uint32_t column) {
    const auto down = static_cast<uint32_t>((output.rows + STRIP_ROWS - 1) / STRIP_ROWS);
    const auto across = static_cast<uint32_t>((output.columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS);
    const uint32_t strip_row = (matrix * down) + (row / STRIP_ROWS);
    return reinterpret_cast<uint8_t *>(&marks[1]) + (strip_row * across) + (column / STRIP_COLUMNS);
}

// The last `threads` threads of each block share the work; those of other slices repeat it.
DEVICE void fill_marks(uint32_t *marks, int64_t words, uint32_t value, int64_t threads) {
    for (int64_t word = (blockIdx.x * threads) + (blockDim.x - 1 - threadIdx.x); word < words;
         word += gridDim.x * threads) {
        marks[word] = value;
    }
}

template <typename T>
DEVICE T *element_at(const product_output &output, int64_t matrix, int64_t row, int64_t column) {
    return static_cast<T *>(output.data) + (matrix * output.batch_stride) +
           (row * output.row_stride) + (column * output.column_stride);
}

template <typename T, typename Sum>
DEVICE void finish_element(const product_output &output, T *place, Sum sum) {
    sum *= static_cast<Sum>(output.alpha);
    if (output.beta != 0) {
        sum += static_cast<Sum>(output.beta) * widen(*place);
    }
    narrow(*place, sum);
}

DEVICE void finish(const product_output &output, int64_t matrix, int64_t row, int64_t column,
                   float sum) {
    with_output_type(output, [&](auto type) {
        finish_element(output, element_at<decltype(type)>(output, matrix, row, column), sum);
    });
}

DEVICE void finish(const product_output &output, int64_t matrix, int64_t row, int64_t column,
                   double sum) {
    finish_element(output, element_at<double>(output, matrix, row, column), sum);
}

#endif
