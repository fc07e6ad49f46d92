// The end of a direct product. A tile's sums lie in shared memory, once for each team and for each
// block of the cluster, and are added up in a fixed order on their way to the output.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_TILE_SUMS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_TILE_SUMS_CUH

#include "loader.cuh"
#include "slices.cuh"

// The rows of the tile that this slice finishes.
template <typename Shape> DEVICE Span own_band(const direct_parameters &p) {
    const int begin = static_cast<int>(blockIdx.y) * p.band_rows;
    return {begin, min(begin + p.band_rows, Shape::rows)};
}

// Replaces the block's band by the sum of that band over all slices.
template <typename Shape, typename Sum> DEVICE void add_slices(Sum *tile, Span band) {
    constexpr int count = PACKET_BYTES / sizeof(Sum);
#pragma unroll 1
    for (int row = band.begin + static_cast<int>(threadIdx.x * count / Shape::columns);
         row < band.end; row += Shape::threads * count / Shape::columns) {
        Sum *own = &tile[(row * Shape::sums_pitch) + (threadIdx.x * count % Shape::columns)];
        store_packet(own, 0, sum_of_slices<count>(own));
    }
}

// Leaves in the first team's place the sum of all teams.
template <typename Shape, typename Sum> DEVICE void add_teams(Sum *tile) {
    constexpr int count = PACKET_BYTES / sizeof(Sum);
    constexpr int team_size = Shape::rows * Shape::sums_pitch;
#pragma unroll
    for (int i = 0; i < Shape::rows * Shape::columns; i += count * Shape::threads) {
        const int element = i + (count * thread_index());
        const int place =
            (element / Shape::columns * Shape::sums_pitch) + (element % Shape::columns);
        Packet<Sum, count> sums = packet_at<count>(tile, place);
#pragma unroll
        for (int team = 1; team < Shape::teams; team++) {
            add_packet(sums, packet_at<count>(tile, (team * team_size) + place));
        }
        store_packet(tile, place, sums);
    }
}

// Recomputes with fused multiply-adds each 4 x 4 block of sums that is not all finite.
DEVICE void recompute_not_finite(float *tile, int pitch, Corner<float> a, Corner<float> b,
                                 int64_t depth, const direct_parameters &p) {
    const int across = (b.lines + 3) / 4;
    const auto threads = static_cast<int>(blockDim.x);
    for (int block = thread_index(); block / across * 4 < a.lines; block += threads) {
        const int row = block / across * 4;
        const int column = block % across * 4;
        float *corner = &tile[(row * pitch) + column];
        bool finite = true;
#pragma unroll 1
        for (int i = 0; i < 16; i++) {
            finite = finite && isfinite(corner[(i / 4 * pitch) + (i % 4)]);
        }
        if (finite) {
            continue;
        }
        Packet<float, 4> sums[4] = {};
#pragma unroll 1
        for (int64_t k = 0; k < depth; k++) {
            const auto element = [&](Corner<float> lines, const product_operand &view, int line) {
                return lines.data[(min(line, lines.lines - 1) * view.line_stride) +
                                  (k * view.depth_stride)];
            };
#pragma unroll
            for (int i = 0; i < 16; i++) {
                float &sum = sums[i / 4].at[i % 4];
                sum = fmaf(element(a, p.a.view, row + (i / 4)),
                           element(b, p.b.view, column + (i % 4)), sum);
            }
        }
#pragma unroll
        for (int i = 0; i < 4; i++) {
            store_packet(corner, i * pitch, sums[i]);
        }
    }
}

// A tile by its first element.
struct TileCorner {
    uint32_t matrix;
    int row;
    int column;
};

// The strips that the guard of a split product marked in a column of a tile, a bit for each.
template <int Rows>
DEVICE uint32_t marked_strips(const direct_parameters &p, const TileCorner &corner, int column) {
    uint32_t strips = 0;
    // Strips past an edge repeat the last, so that all the loads are in flight together.
    const int last_row = static_cast<int>(p.output.rows) - 1;
    column = min(corner.column + column, static_cast<int>(p.output.columns) - 1);
#pragma unroll
    for (int i = 0; i < Rows / STRIP_ROWS; i++) {
        const int row = min(corner.row + (i * STRIP_ROWS), last_row);
        strips |= *mark_of(p.marks, p.output, corner.matrix, row, column) << i;
    }
    return strips;
}

// A thread keeps to `Count` neighbouring columns. It reads several rows of C before it writes any,
// so that their loads are in flight together.
template <int Count, typename Output, typename Shape, bool Marked, typename Sum>
DEVICE void store_columns(const Sum *tile, const direct_parameters &p, const TileCorner &corner,
                          Span band) {
    constexpr int pass = Shape::threads * Count / Shape::columns;
    constexpr int together = Shape::rows < 4 * pass ? Shape::rows / pass : 4;
    const product_output &output = p.output;
    const int column = static_cast<int>(threadIdx.x * Count % Shape::columns);
    const Span rows = wanted_rows(output, corner.row, corner.column + column, band.end);
    const uint32_t strips = Marked && p.marks ? marked_strips<Shape::rows>(p, corner, column) : ~0U;
    const int begin = max(rows.begin, band.begin);
    int row =
        begin + ((static_cast<int>(threadIdx.x * Count / Shape::columns) - begin) & (pass - 1));
    const auto wanted = [&](int i) {
        return row + (i * pass) < rows.end &&
               (!Marked || (strips >> ((row + (i * pass)) / STRIP_ROWS) & 1) != 0);
    };
    const auto alpha = static_cast<Sum>(output.alpha);
    const auto beta = static_cast<Sum>(output.beta);
    const int64_t apart = pass * output.row_stride;
    Output *place =
        element_at<Output>(output, corner.matrix, corner.row + row, corner.column + column);
#pragma unroll 1
    for (; row < rows.end; row += together * pass) {
        Packet<Output, Count> old[together] = {};
        if (beta != 0) {
#pragma unroll
            for (int i = 0; i < together; i++) {
                old[i] = wanted(i) ? packet_at<Count>(place, i * apart) : old[i];
            }
        }
        Packet<Sum, Count> sums[together] = {};
#pragma unroll
        for (int i = 0; i < together; i++) {
            sums[i] =
                wanted(i)
                    ? packet_at<Count>(tile, ((row + (i * pass)) * Shape::sums_pitch) + column)
                    : sums[i];
        }
#pragma unroll
        for (int i = 0; i < together; i++, place += apart) {
            Packet<Output, Count> fresh;
#pragma unroll
            for (int c = 0; c < Count; c++) {
                narrow(fresh.at[c], (alpha * sums[i].at[c]) + (beta * widen(old[i].at[c])));
            }
            if (wanted(i)) {
                store_packet(place, 0, fresh);
            }
        }
    }
}

// Stores the tile, once each thread of the block has done its share of the first team's sums.
template <typename Element, typename Shape, bool Marked>
DEVICE void store_tile(Wide<Element> *tile, const direct_parameters &p, const TileCorner &corner) {
    constexpr int count = PACKET_BYTES / sizeof(*tile);
    const product_output &output = p.output;
    const Span band = own_band<Shape>(p);
    if (slices() > 1) {
        arrive_at_slices<true>();
        await_slices();
        add_slices<Shape>(tile, band);
        arrive_at_slices<false>();
    }
    __syncthreads();
    const bool wide =
        output.aligned &&
        (output.columns % count == 0 || corner.column + Shape::columns <= output.columns) &&
        within_diagonals(output, corner.row, corner.column, Shape::rows, Shape::columns);
    const auto store = [&](auto type) {
        if (wide) {
            store_columns<count, decltype(type), Shape, Marked>(tile, p, corner, band);
        } else {
            store_columns<1, decltype(type), Shape, Marked>(tile, p, corner, band);
        }
    };
    if constexpr (sizeof(Element) == 2) {
        with_output_type(output, store);
    } else {
        store(Element{});
    }
    if (slices() > 1) {
        await_slices();
    }
}

#endif
