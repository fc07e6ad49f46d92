/* Factors of order 16 at most and solves of order 32 at most, for large batches.
 *
 * A group of 8, 16 or 32 lanes takes a matrix, with a row in each lane and no block barrier.
 * Triangles pass through shared memory, so that lanes read and write along whichever direction is
 * contiguous. Rows past the order are those of the identity. */
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"

namespace {

template <class T, int Lanes> using SmallTriangle = T[Lanes][Lanes + 1];

/* A lane's share of a triangle: one element of each row, or of each column. */
template <class T, int Lanes> class Crossing {
public:
    /* An idle group has an order of 0. */
    INLINE Crossing(const ingot_matrix &view, int64_t matrix, int order, bool with_diagonal) {
        const int gap = with_diagonal ? 0 : 1;
        const int lane = lane_index() % Lanes;
        const bool by_rows = runs_along_rows(view);
        first = element_of<T>(view, matrix, by_rows ? 0 : lane, by_rows ? lane : 0);
        step_bytes = bytes_of<T>(by_rows ? view.row_stride : view.column_stride);
        shared_first = by_rows ? lane : lane * (Lanes + 1);
        shared_stride = by_rows ? Lanes + 1 : 1;
        const int count = by_rows ? order - lane - gap : lane + 1 - gap;
        steps = lane < order && count > 0 ? ALL_LANES >> (WARP_LANES - count) : 0;
        steps <<= by_rows && steps != 0 ? lane + gap : 0;
    }

    INLINE void load(SmallTriangle<T, Lanes> &shared) const {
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

    INLINE void store(SmallTriangle<T, Lanes> &shared) const {
        T *address = first;
#pragma unroll
        for (int step = 0; step < Lanes; step++) {
            store_if(takes(step), address, element(shared, step));
            address = step_by(address, step_bytes);
        }
    }

private:
    INLINE bool takes(int step) const { return ((steps >> step) & 1U) != 0; }

    INLINE T &element(SmallTriangle<T, Lanes> &shared, int step) const {
        return reinterpret_cast<T *>(&shared)[shared_first + (step * shared_stride)];
    }

    T *first;
    int64_t step_bytes;
    int shared_first;
    int shared_stride;
    unsigned steps; /* a bit for each that lies in the triangle */
};

/* Calls work(problem, triangle) for each problem, in every lane of the group that takes it. Groups
 * stay in step for their shuffles, so some get a problem past the last. */
template <class T, int Lanes, class Work> INLINE void for_each_problem(int64_t count, Work work) {
    constexpr int GROUPS = SMALL_THREADS / Lanes;
    __shared__ SmallTriangle<T, Lanes> triangles[GROUPS];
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
    for_each_problem<T, Lanes>(count, [&](int64_t matrix, SmallTriangle<T, Lanes> &triangle) {
        const int order = matrix < count ? static_cast<int>(cholesky.factor.rows) : 0;
        Crossing<T, Lanes>(cholesky.a, matrix, order, true).load(triangle);
        __syncwarp();
        T row[Lanes];
        const T root = factor_rows<Lanes>(row, [&](T(&loaded)[Lanes]) {
#pragma unroll
            for (int column = 0; column < Lanes; column++) {
                loaded[column] = triangle[lane][column];
            }
            return triangle[lane][lane];
        });
        const unsigned failed = (__ballot_sync(ALL_LANES, isnan(root)) >> (lane_index() - lane)) &
                                (ALL_LANES >> (WARP_LANES - Lanes));
#pragma unroll
        for (int column = 0; column < Lanes; column++) {
            triangle[lane][column] = row[column];
        }
        triangle[lane][lane] = failed == 0 ? root : not_a_number<T>();
        __syncwarp();
        Crossing<T, Lanes>(cholesky.factor, matrix, order, true).store(triangle);
        if (lane == 0 && order > 0) {
            cholesky.status[matrix] = __ffs(static_cast<int>(failed));
        }
    });
}

/* A problem is one right-hand side. */
template <class T, int Lanes> INLINE void solve_small(const triangular_system &system) {
    const int lane = lane_index() % Lanes;
    const int64_t count = system.x.matrix.batch * system.x.matrix.rows;
    for_each_problem<T, Lanes>(count, [&](int64_t problem, SmallTriangle<T, Lanes> &triangle) {
        const int64_t matrix = problem / system.x.matrix.rows;
        const int64_t side = problem % system.x.matrix.rows;
        const int order = problem < count ? static_cast<int>(system.x.matrix.columns) : 0;
        T value = lane < order ? *element_of<T>(system.b.matrix, matrix, side, lane) : T(1);
        Crossing<T, Lanes>(system.a.matrix, matrix, order, !system.unit_diagonal).load(triangle);
        __syncwarp();
        value *= static_cast<T>(system.alpha);
#pragma unroll 2
        for (int k = 0; k < static_cast<int>(system.x.matrix.columns); k++) {
            const T x = __shfl_sync(ALL_LANES, value, k, Lanes) / triangle[k][k];
            const T updated = fma(-triangle[lane][k], x, value);
            value = lane > k ? updated : (lane == k ? x : value);
        }
        if (lane < order) {
            *element_of<T>(system.x.matrix, matrix, side, lane) = value;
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
SMALL_KERNELS(solve, 32, triangular_system, 6)
