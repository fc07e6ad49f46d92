/* Large batches of small problems: factors of order 16 at most, and solves with a few right-hand
 * sides.
 *
 * A group of 8, 16 or 32 lanes takes a problem, with a row in each lane and no block barrier.
 * Square blocks pass through shared memory, so that lanes read and write along whichever direction
 * is contiguous. Rows past the order are those of the identity. */
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"

namespace {

template <class T, int Lanes> using Square = T[Lanes][Lanes + 1];

/* Each value is the least row - column of the elements in that part. */
enum Part { WHOLE = -WARP_LANES, LOWER = 0, STRICTLY_LOWER = 1 };

/* A lane's share of a part of a square block: one element of each row, or of each column. */
template <class T, int Lanes> class Crossing {
public:
    /* An idle group has no rows. */
    INLINE Crossing(const ingot_matrix &view, int64_t matrix, Place corner, int rows, Part part) {
        const int lane = lane_index() % Lanes;
        const bool by_rows = runs_along_rows(view);
        first = element_of<T>(view, matrix, corner.row + (by_rows ? 0 : lane),
                              corner.column + (by_rows ? lane : 0));
        step_bytes = bytes_of<T>(by_rows ? view.row_stride : view.column_stride);
        shared_first = by_rows ? lane : lane * (Lanes + 1);
        shared_stride = by_rows ? Lanes + 1 : 1;
        const int begin = by_rows ? lane + part : 0;
        const int end = by_rows ? rows : (lane < rows ? lane + 1 - part : 0);
        steps = steps_before(end) & ~steps_before(begin);
    }

    INLINE void load(Square<T, Lanes> &shared) const {
        T values[Lanes] = {};
        const T *address = first;
#pragma unroll
        for (int step = 0; step < Lanes; step++) {
            load_if(takes(step), values[step], address);
            address = step_by(address, step_bytes);
        }
#pragma unroll
        for (int step = 0; step < Lanes; step++) {
            element(shared, step) = values[step];
        }
        const int lane = lane_index() % Lanes;
        if (!takes(lane)) {
            shared[lane][lane] = 1;
        }
    }

    INLINE void store(Square<T, Lanes> &shared) const {
        T *address = first;
#pragma unroll
        for (int step = 0; step < Lanes; step++) {
            store_if(takes(step), address, element(shared, step));
            address = step_by(address, step_bytes);
        }
    }

private:
    INLINE static unsigned steps_before(int step) {
        return __funnelshift_lc(ALL_LANES, 0, max(step, 0));
    }

    INLINE bool takes(int step) const { return ((steps >> step) & 1U) != 0; }

    INLINE T &element(Square<T, Lanes> &shared, int step) const {
        return reinterpret_cast<T *>(&shared)[shared_first + (step * shared_stride)];
    }

    T *first;
    int64_t step_bytes;
    int shared_first;
    int shared_stride;
    unsigned steps; /* a bit for each that lies in the part */
};

/* Calls work(problem, triangle) for each problem, in every lane of the group that takes it. Groups
 * stay in step for their shuffles, so some get a problem past the last. */
template <class T, int Lanes, class Work> INLINE void for_each_problem(int64_t count, Work work) {
    constexpr int GROUPS = SMALL_THREADS / Lanes;
    __shared__ Square<T, Lanes> triangles[GROUPS];
    const int group = thread_index() / Lanes;
    follow_earlier_kernels();
    for (int64_t first = int64_t{blockIdx.x} * GROUPS; first < count;
         first += int64_t{gridDim.x} * GROUPS) {
        work(first + group, triangles[group]);
        __syncwarp();
    }
}

template <class T, int Lanes> INLINE void factor_small(const cholesky_command &cholesky) {
    const int lane = lane_index() % Lanes;
    const int64_t count = cholesky.factor.batch;
    for_each_problem<T, Lanes>(count, [&](int64_t matrix, Square<T, Lanes> &triangle) {
        const int order = matrix < count ? static_cast<int>(cholesky.factor.rows) : 0;
        Crossing<T, Lanes>(cholesky.a, matrix, {}, order, LOWER).load(triangle);
        __syncwarp();
        T row[Lanes];
        const T root = factor_rows<Lanes>(row, [&](T(&loaded)[Lanes]) {
#pragma unroll
            for (int column = 0; column < Lanes; column++) {
                loaded[column] = triangle[lane][column];
            }
            return Diagonal<T>{triangle[lane][lane]};
        });
        const unsigned failed = (__ballot_sync(ALL_LANES, isnan(root)) >> (lane_index() - lane)) &
                                (ALL_LANES >> (WARP_LANES - Lanes));
#pragma unroll
        for (int column = 0; column < Lanes; column++) {
            triangle[lane][column] = row[column];
        }
        triangle[lane][lane] = failed == 0 ? root : not_a_number<T>();
        __syncwarp();
        Crossing<T, Lanes>(cholesky.factor, matrix, {}, order, LOWER).store(triangle);
        if (lane == 0 && order > 0) {
            cholesky.status[matrix] = __ffs(static_cast<int>(failed));
        }
    });
}

/* Substitutes with a triangle of which each lane has a row, and returns the lane's unknown. */
template <int Lanes, int Unrolled, class T, class Divide>
INLINE T eliminate(T rest, const T *row, Divide divide) {
#pragma unroll Unrolled
    for (int k = 0; k + 1 < Lanes; k++) {
        const T known = __shfl_sync(ALL_LANES, divide(rest), k, Lanes);
        if (lane_index() % Lanes > k) {
            rest = fma(-row[k], known, rest);
        }
    }
    return divide(rest);
}

/* Solves for the unknowns from `first` on, as many as there are lanes. Each lane reads back only
 * those earlier ones that it wrote itself. */
template <class T, int Lanes>
INLINE void solve_block(const triangular_system &system, int64_t matrix, int64_t side, int first,
                        int rows, Square<T, Lanes> &square) {
    const int lane = lane_index() % Lanes;
    const ingot_matrix &a = system.a.matrix;
    const ingot_matrix &x = system.x.matrix;
    const T b = lane < rows ? *element_of<T>(system.b.matrix, matrix, side, first + lane) : T(1);
    T sum = 0;
#pragma unroll 1
    for (int column = 0; Lanes == WARP_LANES && column < first; column += Lanes) {
        const T known = rows > 0 ? *element_of<T>(x, matrix, side, column + lane) : T(0);
        Crossing<T, Lanes>(a, matrix, {first, column}, rows, WHOLE).load(square);
        __syncwarp();
#pragma unroll
        for (int k = 0; k < Lanes; k++) {
            sum = fma(square[lane][k], __shfl_sync(ALL_LANES, known, k), sum);
        }
        __syncwarp();
    }
    Crossing<T, Lanes>(a, matrix, {first, first}, rows,
                       system.unit_diagonal ? STRICTLY_LOWER : LOWER)
        .load(square);
    __syncwarp();
    T rest = fma(static_cast<T>(system.alpha), b, -sum);
    const T diagonal = square[lane][lane];
    if (__all_sync(ALL_LANES, has_reciprocal(diagonal))) {
        const T reciprocal = 1 / diagonal;
        rest = eliminate<Lanes, Lanes>(rest, square[lane],
                                       [&](T value) { return value * reciprocal; });
    } else {
        rest = eliminate<Lanes, 1>(rest, square[lane], [&](T value) { return value / diagonal; });
    }
    if (lane < rows) {
        *element_of<T>(x, matrix, side, first + lane) = rest;
    }
}

/* A problem is one right-hand side. */
template <class T, int Lanes> INLINE void solve_small(const triangular_system &system) {
    const ingot_matrix &x = system.x.matrix;
    const int64_t count = x.batch * x.rows;
    const int order = static_cast<int>(x.columns);
    for_each_problem<T, Lanes>(count, [&](int64_t problem, Square<T, Lanes> &square) {
#pragma unroll 1
        for (int first = 0; first < order; first += Lanes) {
            solve_block<T, Lanes>(system, problem / x.rows, problem % x.rows, first,
                                  problem < count ? min(order - first, Lanes) : 0, square);
            __syncwarp();
        }
    });
}

} // namespace

#define SMALL_KERNELS(name, lanes, parameters, blocks)                          \
    template <class T> INLINE void name##_##lanes(const parameters &argument) { \
        name##_small<T, lanes>(argument);                                       \
    }                                                                           \
    TYPED_KERNELS(name##_##lanes, parameters, SMALL_THREADS, blocks)

SMALL_KERNELS(factor, 8, cholesky_command, 8)
SMALL_KERNELS(factor, 16, cholesky_command, 5)
SMALL_KERNELS(solve, 8, triangular_system, 8)
SMALL_KERNELS(solve, 16, triangular_system, 8)
SMALL_KERNELS(solve, 32, triangular_system, 5)
