/* The triangular solve with one right-hand side, as one launch.
 *
 * A task is 64 rows. Its block streams their tiles from the left, one tile ahead of the solution
 * that earlier tasks post, and then one warp substitutes with the diagonal tile. The time is that
 * of the chain from task to task, so an element of the solution is its own flag: it crosses in one
 * store and one load, with no fence. */
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"
#include "backends/cuda/linalg/kernels/triangular/schedule.cuh"
#include "backends/cuda/linalg/kernels/triangular/tile.cuh"

namespace {

/* A mailbox holds the complement of its value's bits, and zero until it is posted. The one value
 * that this cannot carry is a NaN, which travels as another. */
INLINE void post(float *mailbox, float value) {
    const unsigned bits = ~__float_as_uint(value);
    store_relaxed(reinterpret_cast<unsigned *>(mailbox), bits == 0 ? 1U : bits);
}

INLINE void post(double *mailbox, double value) {
    const auto bits = ~static_cast<unsigned long long>(__double_as_longlong(value));
    store_relaxed(reinterpret_cast<unsigned long long *>(mailbox), bits == 0 ? 1ULL : bits);
}

template <class Bits> INLINE Bits collect_bits(const void *mailbox) {
    Bits bits = 0;
    spin_until([&] {
        bits = load_relaxed(static_cast<const Bits *>(mailbox));
        return bits != 0;
    });
    return ~bits;
}

INLINE float collect(const float *mailbox) {
    return __uint_as_float(collect_bits<unsigned>(mailbox));
}

INLINE double collect(const double *mailbox) {
    return __longlong_as_double(static_cast<long long>(collect_bits<unsigned long long>(mailbox)));
}

template <class T> struct alignas(16) VectorMemory {
    SharedTile<T> triangle;
    T partial_sums[STRIP][TILE_PITCH];
    T reciprocals[TILE_ORDER];
    T solution[2][TILE_ORDER]; /* of even and odd tiles */
};

/* One right-hand side's solution, and where its finished elements can be had. */
template <class T> struct Solution {
    T *first;
    int64_t stride;
    T *mailboxes; /* NULL if one block does all the rows */

    INLINE T get(int64_t row) const {
        return mailboxes == nullptr ? first[row * stride] : collect(&mailboxes[row]);
    }

    INLINE void set(int64_t row, T value) const {
        if (mailboxes != nullptr) {
            post(&mailboxes[row], value);
        }
        first[row * stride] = value;
    }
};

/* Leaves in `partial_sums` the products of `tiles` tiles with the solution. */
template <class T>
INLINE void sum_earlier_tiles(VectorMemory<T> &memory, Tile<T> rows, int tiles,
                              const Solution<T> &x) {
    T sums[TILE_STRIPS] = {};
    Patch<T, TILE_STRIPS> next;
    if (tiles > 0) {
        next.fetch_next(rows);
    }
    for (int tile = 0; tile < tiles; tile++) {
        const Patch<T, TILE_STRIPS> current = next;
        if (tile + 1 < tiles) {
            next.fetch_next(rows);
        }
        T *solution = memory.solution[tile % 2];
        if (thread_index() < TILE_ORDER) {
            solution[thread_index()] = x.get((int64_t{tile} * TILE_ORDER) + thread_index());
        }
        __syncthreads();
#pragma unroll
        for (int strip = 0; strip < TILE_STRIPS; strip++) {
#pragma unroll
            for (int group = 0; group < TILE_STRIPS; group++) {
                sums[group] =
                    fma(current.values[group][strip], solution[rows.column(strip)], sums[group]);
            }
        }
    }
#pragma unroll
    for (int group = 0; group < TILE_STRIPS; group++) {
        memory.partial_sums[rows.place.column][rows.row(group)] = sums[group];
    }
}

template <class T> INLINE T total_of_row(const VectorMemory<T> &memory, int row) {
    T totals[4] = {};
#pragma unroll
    for (int part = 0; part < STRIP; part++) {
        totals[part % 4] += memory.partial_sums[part][row];
    }
    return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

/* A warp substitutes with the diagonal tile, lane i holding rows i and i + 32. Every lane solves
 * each 4 x 4 block on the diagonal for itself, so the chain has one shuffle for four rows. */
template <bool Divides, class T>
INLINE void substitute(VectorMemory<T> &memory, T top, T bottom, int rows, T *solution) {
#pragma unroll 2
    for (int first = 0; first < rows; first += 4) {
        const Quad<T> reciprocals = load_quad(memory.reciprocals[first]);
        const Quad<T> top_row = load_quad(memory.triangle[lane_index()][first]);
        const Quad<T> bottom_row = load_quad(memory.triangle[lane_index() + WARP_LANES][first]);
        const T held = first < WARP_LANES ? top : bottom;
        Quad<T> block[4];
        Quad<T> x;
#pragma unroll
        for (int row = 0; row < 4; row++) {
            block[row] = load_quad(memory.triangle[first + row][first]);
            x.at[row] = __shfl_sync(ALL_LANES, held, (first + row) % WARP_LANES);
        }
#pragma unroll
        for (int k = 0; k < 4; k++) {
            x.at[k] = Divides ? x.at[k] / block[k].at[k] : x.at[k] * reciprocals.at[k];
#pragma unroll
            for (int row = k + 1; row < 4; row++) {
                x.at[row] = fma(-block[row].at[k], x.at[k], x.at[row]);
            }
            top = fma(-top_row.at[k], x.at[k], top);
            bottom = fma(-bottom_row.at[k], x.at[k], bottom);
        }
        if (lane_index() == 0) {
            store_quad(solution[first], x);
        }
    }
    __syncwarp();
}

template <class T>
INLINE void solve_rows(VectorMemory<T> &memory, const triangular_system &system, int64_t matrix,
                       int64_t column, int tile, const Solution<T> &x) {
    const Tile<T> triangle(system.a, matrix, tile, tile);
    const int64_t first_row = int64_t{tile} * TILE_ORDER;
    T b[2] = {};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row = lane_index() + (half * WARP_LANES);
        if (warp_index() == 0 && row < triangle.rows) {
            b[half] = *element_of<T>(system.b, matrix, first_row + row, column);
        }
    }
    load_tile(memory.triangle, triangle, system.unit_diagonal ? STRICTLY_LOWER : LOWER);
    __syncthreads();
    const T diagonal = memory.triangle[thread_index() % TILE_ORDER][thread_index() % TILE_ORDER];
    if (thread_index() < TILE_ORDER) {
        memory.reciprocals[thread_index()] = 1 / diagonal;
    }
    sum_earlier_tiles(memory, Tile<T>(system.a, matrix, tile, 0), tile, x);
    const bool divides = __syncthreads_or(!has_reciprocal(diagonal)) != 0;
    if (warp_index() != 0) {
        return;
    }
    const auto alpha = static_cast<T>(system.alpha);
    const T top = fma(alpha, b[0], -total_of_row(memory, lane_index()));
    const T bottom = fma(alpha, b[1], -total_of_row(memory, lane_index() + WARP_LANES));
    if (divides) {
        substitute<true>(memory, top, bottom, triangle.rows, memory.solution[0]);
    } else {
        substitute<false>(memory, top, bottom, triangle.rows, memory.solution[0]);
    }
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int row = lane_index() + (half * WARP_LANES);
        if (row < triangle.rows) {
            x.set(first_row + row, memory.solution[0][row]);
        }
    }
}

template <class T> INLINE void solve_vector(const solve_parameters &solve) {
    __shared__ VectorMemory<T> memory;
    const triangular_system &system = solve.system;
    const chain_schedule &schedule = solve.schedule;
    for (Task task; task.advance(schedule);) {
        const int64_t matrix = task.chain / system.x.columns;
        const int64_t column = task.chain % system.x.columns;
        Solution<T> x{element_of<T>(system.x, matrix, 0, column), system.x.row_stride, nullptr};
        if (schedule.signals != nullptr) {
            x.mailboxes =
                static_cast<T *>(schedule.signals) + (task.chain * schedule.steps * TILE_ORDER);
        }
        solve_rows(memory, system, matrix, column, task.step, x);
    }
}

} // namespace

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void solve_vector_f32(const __grid_constant__ solve_parameters solve) {
    solve_vector<float>(solve);
}

extern "C" __global__
__launch_bounds__(TILE_THREADS,
                  2) void solve_vector_f64(const __grid_constant__ solve_parameters solve) {
    solve_vector<double>(solve);
}
