// Finishing a strip: the 16 x 64 sums that a warp holds as the tensor cores leave them. With
// g = lane / 4 and t = lane % 4, sums[4 j + 2 h + c] is element (g + 8 h, 8 j + 2 t + c).
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_STRIP_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_STRIP_CUH

#include "common.cuh"

// What the tensor cores multiply: 16-bit floats, f32 as tf32, or f32 split in two f16.
enum class Method : uint8_t { half, tf32, split };

constexpr int STRIP_SUMS = 32;
using StripSums = float[STRIP_SUMS];

// A strip, or a row of them, by its first element.
struct Strip {
    uint32_t matrix;
    uint32_t batch;
    int row;
    int column;
};

DEVICE int lane_index() {
    return thread_index() % 32;
}

DEVICE uint32_t boxes_in(int64_t lines) {
    return static_cast<uint32_t>((lines + BOX_LINES - 1) / BOX_LINES);
}

DEVICE const line_summary *summaries_of(const tensor_operand &operand, uint32_t batch) {
    return operand.summaries + (batch * operand.batch_summaries);
}

// The guard of docs/nvidia-products.md. Either undoes the scaling of a split product's sums, or
// marks the strip for repair and returns false.
DEVICE bool accept_strip(StripSums &sums, const tensor_parameters &p, const Strip &strip) {
    const line_summary *of_a = summaries_of(p.a, strip.batch) + strip.row + (lane_index() / 4);
    const line_summary *of_b = summaries_of(p.b, strip.batch) + strip.column;
    const line_summary rows[2] = {of_a[0], of_a[8]};
    Packet<line_summary, 2> columns[STRIP_SUMS / 4];
    bool dense = rows[0].unscale < 0 && rows[1].unscale < 0;
#pragma unroll
    for (int j = 0; j < STRIP_SUMS / 4; j++) {
        columns[j] = packet_at<2>(of_b, (8 * j) + (lane_index() % 4 * 2));
        dense = dense && columns[j].at[0].unscale < 0 && columns[j].at[1].unscale < 0;
    }
    bool accepted = true;
    if (__all_sync(ALL_LANES, dense) == 0) {
#pragma unroll
        for (int i = 0; i < STRIP_SUMS; i++) {
            const line_summary &row = rows[i / 2 % 2];
            const line_summary &column = columns[i / 4].at[i % 2];
            accepted &=
                fmaxf(row.unscale, column.unscale) < 0 || row.need + column.need <= fabsf(sums[i]);
        }
        accepted = __all_sync(ALL_LANES, accepted) != 0;
    }
    if (!accepted) {
        const uint32_t row = (strip.matrix * boxes_in(p.output.rows)) + (strip.row / BOX_LINES);
        const uint32_t tile = (row * boxes_in(p.output.columns)) + (strip.column / BOX_LINES);
        reinterpret_cast<uint8_t *>(&p.marks[1 + tile])[strip.row / STRIP_ROWS % 4] = 1;
        p.marks[0] = 1;
        return false;
    }
#pragma unroll
    for (int i = 0; i < STRIP_SUMS; i++) {
        sums[i] *= fabsf(rows[i / 2 % 2].unscale * columns[i / 4].at[i % 2].unscale);
    }
    return true;
}

// Lines of 128 bytes in shared memory have their 16-byte pieces permuted by the line's number, as
// the copy engine's 128-byte swizzle has them.
DEVICE int swizzled(int line, int byte) {
    return (line * STEP_BYTES) + (byte ^ (line % 8 * 16));
}

// A slab is 16 such lines: a strip of a 16-bit type, or half a strip of floats. A warp owns two.
constexpr int SLAB_BYTES = STRIP_ROWS * STEP_BYTES;

DEVICE void fill_slab(char *slab, const StripSums &sums, int half, float alpha) {
#pragma unroll
    for (int i = 0; i < STRIP_SUMS / 2; i += 2) {
        const float *pair = &sums[(half * STRIP_SUMS / 2) + i];
        const int place =
            swizzled((lane_index() / 4) + (i % 4 * 4), (i / 4 * 32) + (lane_index() % 4 * 8));
        *reinterpret_cast<Packet<float, 2> *>(slab + place) = {{alpha * pair[0], alpha * pair[1]}};
    }
}

template <typename Output>
DEVICE void drain_slab(const char *slab, const product_output &output, const Strip &strip,
                       int column) {
    const Window window(output, strip.row, column);
    const auto beta = static_cast<float>(output.beta);
    Output *const top = element_at<Output>(output, strip.matrix, strip.row, column + lane_index());
    Output old[STRIP_ROWS] = {};
    if (beta != 0) {
#pragma unroll
        for (int row = 0; row < STRIP_ROWS; row++) {
            if (window.wants(row, lane_index())) {
                old[row] = top[row * output.row_stride];
            }
        }
    }
#pragma unroll
    for (int row = 0; row < STRIP_ROWS; row++) {
        const float sum = *reinterpret_cast<const float *>(slab + swizzled(row, 4 * lane_index()));
        Output fresh;
        narrow(fresh, fmaf(beta, widen(old[row]), sum));
        if (window.wants(row, lane_index())) {
            top[row * output.row_stride] = fresh;
        }
    }
}

// Writes a strip to any output, by way of the warp's slabs so that a warp's accesses run along
// rows.
template <Method method>
DEVICE void store_strip(char *slabs, const StripSums &sums, const product_output &output,
                        const Strip &strip) {
    __syncwarp();
    fill_slab(slabs, sums, 0, static_cast<float>(output.alpha));
    fill_slab(slabs + SLAB_BYTES, sums, 1, static_cast<float>(output.alpha));
    __syncwarp();
#pragma unroll 1
    for (int half = 0; half < 2; half++) {
        const auto drain = [&](auto type) {
            drain_slab<decltype(type)>(&slabs[half * SLAB_BYTES], output, strip,
                                       strip.column + (32 * half));
        };
        if constexpr (method == Method::half) {
            with_output_type(output, drain);
        } else {
            drain(float{});
        }
    }
}

#endif
