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
    if (p.marks && __all_sync(ALL_LANES, dense) == 0) {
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
        if (lane_index() == 0) {
            *mark_of(p.marks, p.output, strip.matrix, strip.row, strip.column) = 1;
            p.marks[0] = 1;
        }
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

// Each lane writes two columns, 32 apart, from slabs that hold alpha times the sums.
template <typename Output>
DEVICE void drain_slabs(const char *slabs, const product_output &output, const Strip &strip) {
    const int column = strip.column + lane_index();
    const Span rows[2] = {wanted_rows(output, strip.row, column, STRIP_ROWS),
                          wanted_rows(output, strip.row, column + 32, STRIP_ROWS)};
    const auto beta = static_cast<float>(output.beta);
    const int64_t row_stride = output.row_stride;
    const int64_t apart = 32 * output.column_stride;
    Output *place = element_at<Output>(output, strip.matrix, strip.row, column);
#pragma unroll 1
    for (int first = 0; first < STRIP_ROWS; first += 8) {
        Output old[8][2] = {};
        if (beta != 0) {
#pragma unroll
            for (int i = 0; i < 16; i++) {
                if (rows[i % 2].holds(first + (i / 2))) {
                    old[i / 2][i % 2] = place[(i / 2 * row_stride) + (i % 2 * apart)];
                }
            }
        }
#pragma unroll
        for (int i = 0; i < 8; i++, place += row_stride) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const char *sum = &slabs[(half * SLAB_BYTES) + (first * STEP_BYTES) +
                                         swizzled(i, 4 * lane_index())];
                Output fresh;
                narrow(fresh,
                       fmaf(beta, widen(old[i][half]), *reinterpret_cast<const float *>(sum)));
                if (rows[half].holds(first + i)) {
                    place[half * apart] = fresh;
                }
            }
        }
    }
}

// Writes a strip to any output, by way of the warp's slabs so that its accesses run along rows.
template <Method method>
DEVICE void store_strip(char *slabs, const StripSums &sums, const product_output &output,
                        const Strip &strip) {
    __syncwarp();
    fill_slab(slabs, sums, 0, static_cast<float>(output.alpha));
    fill_slab(slabs + SLAB_BYTES, sums, 1, static_cast<float>(output.alpha));
    __syncwarp();
    const auto drain = [&](auto type) { drain_slabs<decltype(type)>(slabs, output, strip); };
    if constexpr (method == Method::half) {
        with_output_type(output, drain);
    } else {
        drain(float{});
    }
}

// Calls use(sums, strip) for each wanted one of a row of strips. The loop is not unrolled, since
// code that runs once is bound by fetching it; the sums move up to the front in turn.
template <int Count, typename Use>
DEVICE void for_each_strip(float (&sums)[Count], Strip strip, const product_output &output,
                           Use use) {
#pragma unroll 1
    for (int left = Count; left > 0; left -= STRIP_SUMS, strip.column += STRIP_COLUMNS) {
        if (any_wanted(output, strip.row, strip.column, STRIP_ROWS, STRIP_COLUMNS)) {
            use(reinterpret_cast<StripSums &>(sums), strip);
        }
#pragma unroll
        for (int i = STRIP_SUMS; i < Count; i++) {
            sums[i - STRIP_SUMS] = sums[i];
        }
    }
}

#endif
