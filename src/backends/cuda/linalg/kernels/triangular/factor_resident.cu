/* Cholesky factors that fit in shared memory, a block to a matrix.
 *
 * It looks left: for each strip of columns, warps take 32 rows at a time and subtract their
 * products over all earlier columns. The warp with the diagonal block factors its rows, and then
 * the others substitute. Only the lower blocks are kept, so that many matrices share a
 * multiprocessor and hide one another's chains of pivots and trips to memory. */
#include "backends/cuda/linalg/kernels/triangular/first_strip.cuh"
#include "backends/cuda/linalg/kernels/triangular/pivots.cuh"

namespace {

/* The 16 rows from 16 `block` on. */
template <class T> INLINE Rows<T> block_rows(int block) {
    return {reinterpret_cast<T *>(&dynamic_shared_memory<char>() +
                                  RESIDENT_BYTES(block, int{sizeof(T)})),
            (STRIP * (block + 1)) + PACKET<T>};
}

INLINE int warp_count() {
    return static_cast<int>(blockDim.x) / WARP_LANES;
}

/* Calls move(wanted, shared, global) for each element of the lower blocks. A warp takes two lines
 * of a block at a time, along whichever direction is contiguous. */
template <class T, class Move>
INLINE void cross_triangle(const ingot_matrix &view, int64_t matrix, Move move) {
    constexpr int STEPS = STRIP / 2;
    const int order = static_cast<int>(view.rows);
    const bool by_rows = runs_along_rows(view);
    const int along = lane_index() % STRIP;
    const int across = lane_index() / STRIP;
    const Place place = by_rows ? Place{across, along} : Place{along, across};
    const int64_t step_bytes = bytes_of<T>(2 * (by_rows ? view.row_stride : view.column_stride));
    const auto steps_before = [&](int line) { return (1U << ((line + 1 - across) / 2)) - 1; };
    const unsigned in_triangle = by_rows ? ~steps_before(along) : steps_before(along + 1);
    int strip = warp_index();
#pragma unroll 1
    for (int block = 0; block < strip_count(order); strip -= ++block) {
        const Rows<T> rows = block_rows<T>(block);
        const int height = min(order - (block * STRIP), STRIP);
        const unsigned in_matrix = by_rows ? steps_before(height) : (along < height ? ~0U : 0U);
#pragma unroll 1
        for (; strip <= block; strip += warp_count()) {
            const unsigned wanted = strip == block ? in_matrix & in_triangle : in_matrix;
            const int column = (strip * STRIP) + place.column;
            T *global = element_of<T>(view, matrix, (block * STRIP) + place.row, column);
#pragma unroll
            for (int step = 0; step < STEPS; step++) {
                move(((wanted >> step) & 1U) != 0,
                     &rows[place.row][column + (step * 2 * (by_rows ? rows.pitch : 1))], global);
                global = step_by(global, step_bytes);
            }
        }
    }
}

template <int Blocks, class T>
INLINE void subtract_earlier(const Rows<T> (&own)[Blocks], int strip) {
    subtract_first_strips(own, block_rows<T>(strip), strip * STRIP, own, strip * STRIP);
}

/* A lane's row of two blocks. Where there is only one, the upper lanes repeat it. */
template <class T> struct LaneRow {
    bool is_repeat;
    T *strip_start;

    INLINE LaneRow(int block, int strip, int strips)
        : is_repeat(lane_index() >= STRIP && block + 1 == strips),
          strip_start(&block_rows<T>(lane_index() < STRIP || is_repeat
                                         ? block
                                         : block + 1)[lane_index() % STRIP][strip * STRIP]) {}
};

/* Returns the diagonal element in the lower lanes, and leaves its reciprocal in its place. */
template <class T> INLINE T factor_top(int strip, int order) {
    const LaneRow<T> row(strip, strip, strip_count(order));
    const int within = lane_index() % STRIP;
    T values[STRIP];
    const T root = factor_rows<WARP_LANES>(values, [&](T(&loaded)[STRIP]) {
        load_row(loaded, row.strip_start);
        return Diagonal<T>{(strip * STRIP) + within < order ? row.strip_start[within] : T(1)};
    });
    if (!row.is_repeat) {
        store_row(row.strip_start, values);
    }
    return root;
}

/* `turn` says which rows are this warp's: 0 for those on the diagonal. */
template <class T> INLINE void factor_strip(int strip, int order, int turn) {
    const int strips = strip_count(order);
#pragma unroll 1
    for (int block = strip + (2 * turn); strip > 0 && block < strips; block += 2 * warp_count()) {
        if (block + 1 < strips) {
            subtract_earlier<2, T>({block_rows<T>(block), block_rows<T>(block + 1)}, strip);
        } else {
            subtract_earlier<1, T>({block_rows<T>(block)}, strip);
        }
    }
    __syncwarp();
    const T root = turn == 0 ? factor_top<T>(strip, order) : T(0);
    __syncthreads();
    const Rows<T> triangle = block_rows<T>(strip).from(0, strip * STRIP);
#pragma unroll 1
    for (int block = strip + (2 * (turn == 0 ? warp_count() : turn)); block < strips;
         block += 2 * warp_count()) {
        const LaneRow<T> row(block, strip, strips);
        if (!row.is_repeat) {
            T values[STRIP];
            substitute_strip(values, row.strip_start, triangle);
        }
    }
    __syncthreads();
    if (turn == 0 && lane_index() < STRIP) {
        triangle[lane_index()][lane_index()] = root;
    }
}

template <class T> INLINE T &diagonal(int index) {
    return block_rows<T>(index / STRIP)[index % STRIP][index];
}

/* A bad pivot has left NaNs on the diagonal from itself to the end. */
template <class T> INLINE void report_status(int32_t &status, int order) {
    const bool failed = isnan(diagonal<T>(order - 1));
    if (thread_index() == 0) {
        int good = 0;
#pragma unroll 1
        for (; failed && !isnan(diagonal<T>(good)); good++) {
            diagonal<T>(good) = not_a_number<T>();
        }
        status = failed ? good + 1 : 0;
    }
    if (failed) {
        __syncthreads();
    }
}

template <class T> INLINE void factor_resident(const cholesky_command &cholesky) {
    const int order = static_cast<int>(cholesky.factor.rows);
    /* The top rows take longest, so they go round the warps, and with them round the schedulers. */
    int turn = (uniform(warp_index()) + static_cast<int>(blockIdx.x % 8)) % warp_count();
    follow_earlier_kernels();
    cross_triangle<T>(cholesky.a, blockIdx.x, [](bool wanted, T *shared, T *global) {
        start_copy(wanted, shared, global);
    });
    finish_copies();
    __syncthreads();
#pragma unroll 1
    for (int strip = 0; strip < strip_count(order); strip++) {
        factor_strip<T>(strip, order, turn);
        turn = turn + 1 == warp_count() ? 0 : turn + 1;
    }
    __syncthreads();
    report_status<T>(cholesky.status[blockIdx.x], order);
    cross_triangle<T>(cholesky.factor, blockIdx.x,
                      [](bool wanted, T *shared, T *global) { store_if(wanted, global, *shared); });
}

} // namespace

TYPED_KERNELS(factor_resident, cholesky_command, RESIDENT_MOST_THREADS, 2)
