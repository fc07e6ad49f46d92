// f64 products on Hopper. With the copy engine doing the loads, the warps issue little but their
// products. Each makes 32 rows by half of the tile's columns, and stores them from its registers.
#include "fragments.cuh"
#include "packets.cuh"
#include "pipeline.cuh"

namespace {

constexpr int WARP_ROWS = 32;
constexpr int STEP = STEP_BYTES / sizeof(double);

// Blocks of 16 x 8.
template <int Columns> using WarpSums = double[WARP_ROWS / 16][Columns / 2 / 8][4];

// `a` and `b` are the warp's first lines. A and B need only agree on the order of the depth, and in
// this one half a warp reads all banks.
template <int Columns>
DEVICE void multiply_step(WarpSums<Columns> &sums, const char *a, const char *b) {
    const auto element = [](const char *lines, int line, int quarter) {
        const int index = (2 * quarter) + (lane_index() % 2) + (lane_index() % 4 / 2 * 8);
        return *reinterpret_cast<const double *>(
            &lines[(line * STEP_BYTES) + swizzled(lane_index() / 4, 8 * index)]);
    };
#pragma unroll
    for (int quarter = 0; quarter < 4; quarter += 2) {
#pragma unroll
        for (int j = 0; j < Columns / 2 / 8; j++) {
            const double right[2] = {element(b, 8 * j, quarter), element(b, 8 * j, quarter + 1)};
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 16; i++) {
                const double left[2][2] = {
                    {element(a, 16 * i, quarter), element(a, (16 * i) + 8, quarter)},
                    {element(a, 16 * i, quarter + 1), element(a, (16 * i) + 8, quarter + 1)}};
                multiply_f64(sums[i][j], left, right);
            }
        }
    }
}

// Has what the warp will add to ready in L2.
template <int Columns>
DEVICE void prefetch_output(const product_output &output, const Strip &corner) {
#pragma unroll
    for (int column = 0; column < Columns / 2; column += STEP) {
        if (output.beta != 0 &&
            is_wanted(output, corner.row + lane_index(), corner.column + column)) {
            prefetch(element_at<double>(output, corner.matrix, corner.row + lane_index(),
                                        corner.column + column));
        }
    }
}

// Two at a time if all are wanted and the rows are aligned, and otherwise one by one.
template <int Count, int Columns>
DEVICE void store_sums(const WarpSums<Columns> &sums, const product_output &output,
                       const Strip &corner) {
    constexpr int packets = Columns / 2 / 4 / Count;
    const int column = corner.column + (lane_index() % 4 * 2);
    const int64_t stride = Count == 1 ? output.column_stride : 1;
    const auto offset = [](int packet) { return (packet * Count / 2 * 8) + (packet * Count % 2); };
#pragma unroll
    for (int i = 0; i < WARP_ROWS / 8; i++) {
        const int row = corner.row + (8 * i) + (lane_index() / 4);
        const Span columns = wanted_columns(output, row, column);
        const auto wanted = [&](int packet) { return Count > 1 || columns.holds(offset(packet)); };
        double *place = element_at<double>(output, corner.matrix, row, column);
        Packet<double, Count> results[packets] = {};
#pragma unroll
        for (int j = 0; j < packets; j++) {
            if (output.beta != 0 && wanted(j)) {
                results[j] = packet_at<Count>(place, offset(j) * stride);
            }
        }
#pragma unroll
        for (int j = 0; j < packets; j++) {
#pragma unroll
            for (int c = 0; c < Count; c++) {
                const double sum = sums[i / 2][offset(j) / 8][(i % 2 * 2) + (offset(j) % 2) + c];
                results[j].at[c] = (output.alpha * sum) + (output.beta * results[j].at[c]);
            }
            if (wanted(j)) {
                store_packet(place, offset(j) * stride, results[j]);
            }
        }
    }
}

template <int Columns> DEVICE void multiply(const hopper_parameters &p) {
    const product_output &output = p.product.output;
    const int warp_row = consumer_warp() / 2 * WARP_ROWS;
    const int warp_column = consumer_warp() % 2 * (Columns / 2);
    run_pipeline<STEP, TENSOR_TILE_ROWS, Columns>(p, [&](auto &ring, Strip corner, int steps) {
        corner.row += warp_row;
        corner.column += warp_column;
        if (!any_wanted(output, corner.row, corner.column, WARP_ROWS, Columns / 2)) {
            pass_over(ring, steps, 1);
            return;
        }
        prefetch_output<Columns>(output, corner);
        WarpSums<Columns> sums = {};
#pragma unroll 1
        for (int step = 0; step < steps; step++, ring.advance()) {
            const char *stage = &pipeline_memory()[ring.a() - shared_address(pipeline_memory())];
            ring.await_full();
            multiply_step<Columns>(sums, &stage[warp_row * STEP_BYTES],
                                   &stage[(TENSOR_TILE_ROWS + warp_column) * STEP_BYTES]);
            fence_copy_engine();
            __syncwarp();
            release(ring.empty(), 1);
        }
        if (output.aligned && corner.row + WARP_ROWS <= output.rows &&
            corner.column + (Columns / 2) <= output.columns &&
            within_diagonals(output, corner.row, corner.column, WARP_ROWS, Columns / 2)) {
            store_sums<2, Columns>(sums, output, corner);
        } else {
            store_sums<1, Columns>(sums, output, corner);
        }
    });
}

} // namespace

#define KERNEL(columns)                                                                    \
    extern "C" __global__ void __launch_bounds__(HOPPER_THREADS, 1)                        \
        multiply_f64_128x##columns##_engine(const __grid_constant__ hopper_parameters p) { \
        multiply<columns>(p);                                                              \
    }

KERNEL(64)
KERNEL(128)
