// The inner loops of the direct products. An engine is one thread's share of a tile: it multiplies
// stages of A and B that lie in shared memory as [depth][lines + pad], and keeps its sums as runs
// of four neighbouring columns: sums[i][r][c] belongs at (row(i), column(r) + c).
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_ENGINES_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_ENGINES_CUH

#include "common.cuh"
#include "direct_kernels.h"

// f32 fused multiply-adds. The lanes of a warp lie 8 down and 4 across, and each reads packets of
// neighbouring lines, so that no load from shared memory has a bank conflict.
template <int TileRows, int TileColumns, int ThreadRows, int ThreadColumns> struct FmaEngine {
    using Staged = float;
    using Sum = float;
    static constexpr int tile_rows = TileRows;
    static constexpr int tile_columns = TileColumns;
    static constexpr int rows = ThreadRows;
    static constexpr int runs = ThreadColumns / 4;
    static constexpr int threads = TileRows * TileColumns / (ThreadRows * ThreadColumns);
    static constexpr int pad = FMA_PAD_BYTES / sizeof(float);
    static constexpr int row_packet = rows < 4 ? rows : 4;
    static constexpr int warps_across = TileColumns / (16 * runs);

    Sum sums[rows][runs][4] = {};

    static DEVICE int row(int i) {
        const int warp = thread_index() / 32 / warps_across;
        const int lane = thread_index() % 32 / 4;
        return (warp * 8 * rows) + (lane * row_packet) + (i / 4 * 32) + (i % 4);
    }

    static DEVICE int column(int run) {
        const int warp = thread_index() / 32 % warps_across;
        return (((warp * runs) + run) * 16) + (thread_index() % 4 * 4);
    }

    template <int Depth> DEVICE void multiply(const Staged *a, const Staged *b) {
#pragma unroll
        for (int k = 0; k < Depth; k++) {
            Packet<float, row_packet> left[rows / row_packet];
            Packet<float, 4> right[runs];
#pragma unroll
            for (int i = 0; i < rows; i += row_packet) {
                left[i / row_packet] = packet_at<row_packet>(a, (k * (TileRows + pad)) + row(i));
            }
#pragma unroll
            for (int run = 0; run < runs; run++) {
                right[run] = packet_at<4>(b, (k * (TileColumns + pad)) + column(run));
            }
#pragma unroll
            for (int i = 0; i < rows; i++) {
#pragma unroll
                for (int j = 0; j < ThreadColumns; j++) {
                    Sum &sum = sums[i][j / 4][j % 4];
                    sum =
                        fmaf(left[i / row_packet].at[i % row_packet], right[j / 4].at[j % 4], sum);
                }
            }
        }
    }
};

// A 16 x 8 x 8 product on the f64 tensor cores. With g = lane / 4 and t = lane % 4, a[h][i] is
// element (g + 8 i, t + 4 h) of A, b_h is (t + 4 h, g) of B, and the sums are (g, 2 t),
// (g, 2 t + 1), (g + 8, 2 t) and (g + 8, 2 t + 1).
DEVICE void multiply_f64(double &sum_0, double &sum_1, double &sum_2, double &sum_3,
                         const double (&a)[2][2], double b_0, double b_1) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+d"(sum_0), "+d"(sum_1), "+d"(sum_2), "+d"(sum_3)
        : "d"(a[0][0]), "d"(a[0][1]), "d"(a[1][0]), "d"(a[1][1]), "d"(b_0), "d"(b_1));
#else
    const auto quarter = [](double &first, double &second, double left, double right) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(first), "+d"(second)
            : "d"(left), "d"(right));
    };
    quarter(sum_0, sum_1, a[0][0], b_0);
    quarter(sum_2, sum_3, a[0][1], b_0);
    quarter(sum_0, sum_1, a[1][0], b_1);
    quarter(sum_2, sum_3, a[1][1], b_1);
#endif
}

// f64 sums of f64 or f32 elements on the tensor cores. Within each 16 lines, the instruction's two
// groups of 8 are the even and the odd lines, so one load fetches an element of both.
template <typename Element, int TileRows, int TileColumns, int WarpRows, int WarpColumns>
struct DmmaEngine {
    using Staged = Element;
    using Sum = double;
    static constexpr int tile_rows = TileRows;
    static constexpr int tile_columns = TileColumns;
    static constexpr int rows = WarpRows / 8;
    static constexpr int runs = WarpColumns / 16;
    static constexpr int threads = 32 * TileRows * TileColumns / (WarpRows * WarpColumns);
    static constexpr int pad = DMMA_PAD_BYTES / sizeof(Element);
    static constexpr int warps_across = TileColumns / WarpColumns;

    Sum sums[rows][runs][4] = {};

    static DEVICE int warp_row() { return thread_index() / 32 / warps_across * WarpRows; }
    static DEVICE int warp_column() { return thread_index() / 32 % warps_across * WarpColumns; }

    static DEVICE int row(int i) {
        return warp_row() + (i / 2 * 16) + (thread_index() % 32 / 4 * 2) + (i % 2);
    }

    static DEVICE int column(int run) {
        return warp_column() + (run * 16) + (thread_index() % 4 * 4);
    }

    template <int Lines>
    static DEVICE void load(double (&fragment)[2][2], const Staged *stage, int k, int line) {
#pragma unroll
        for (int h = 0; h < 2; h++) {
            const int depth = k + (4 * h) + (thread_index() % 4);
            const int index = (depth * (Lines + pad)) + line + (thread_index() % 32 / 4 * 2);
            const Packet<Staged, 2> pair = packet_at<2>(stage, index);
            fragment[h][0] = pair.at[0];
            fragment[h][1] = pair.at[1];
        }
    }

    template <int Depth> DEVICE void multiply(const Staged *a, const Staged *b) {
#pragma unroll
        for (int k = 0; k < Depth; k += 8) {
            double right[runs][2][2];
#pragma unroll
            for (int run = 0; run < runs; run++) {
                load<TileColumns>(right[run], b, k, warp_column() + (16 * run));
            }
#pragma unroll
            for (int i = 0; i < rows; i += 2) {
                double left[2][2];
                load<TileRows>(left, a, k, warp_row() + (8 * i));
#pragma unroll
                for (int j = 0; j < 2 * runs; j++) {
                    Sum(&even)[4] = sums[i][j / 2];
                    Sum(&odd)[4] = sums[i + 1][j / 2];
                    const int c = j % 2;
                    multiply_f64(even[c], even[c + 2], odd[c], odd[c + 2], left, right[j / 2][0][c],
                                 right[j / 2][1][c]);
                }
            }
        }
    }
};

#endif
