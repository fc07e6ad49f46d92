// Products straight from the caller's memory, for any strides and with no loss beyond the rounding
// of the sums.
//
// A block makes one tile of C. It keeps several steps of 16 in flight with asynchronous copies,
// which also turn each operand into one layout, so the same inner loop serves every transpose.
#include "direct_kernels.h"
#include "engines.cuh"

namespace {

// One thread's share of the copying of an operand's lines into the stages.
template <typename Element, typename Engine, int Lines> class Stager {
public:
    using Staged = typename Engine::Staged;
    static constexpr int pitch = Lines + Engine::pad;
    static constexpr int stage_size = DIRECT_STEP * pitch;

    DEVICE Stager(const product_operand &operand, bool wide, const Part &part, int64_t first_line,
                  int64_t lines)
        : operand_(operand), wide_(wide && !converts) {
        const int line = wide_ ? thread_index() % packets * packet : thread_index() / 8;
        depth_ = wide_ ? thread_index() / packets : thread_index() % 8;
        place_ = (depth_ * pitch) + line;
        lines_left_ = static_cast<int>(lesser<int64_t>(lines - first_line, Lines)) - line;
        source_ = static_cast<const Element *>(operand.data) + (part.batch * operand.batch_stride) +
                  ((first_line + line) * operand.line_stride) +
                  ((part.begin + depth_) * operand.depth_stride);
    }

    // Starts on the next step, of which the first `depth` indices exist.
    DEVICE void copy_step(Staged *stage, int depth) {
        if (wide_) {
            copy_packets(stage + place_, depth - depth_);
        } else {
            copy_elements(stage + place_, depth - depth_);
        }
        source_ += DIRECT_STEP * operand_.depth_stride;
    }

private:
    static constexpr bool converts = sizeof(Element) != sizeof(Staged);
    static constexpr int size = sizeof(Staged);
    static constexpr int packet = 16 / size;
    static constexpr int packets = Lines / packet;

    DEVICE void copy_packets(Staged *place, int depth_left) const {
        constexpr int pass = Engine::threads / packets;
        static_assert(DIRECT_STEP % pass == 0);
        const int bytes = max(0, min(lines_left_, packet)) * size;
        const Element *source = source_;
#pragma unroll
        for (int k = 0; k < DIRECT_STEP; k += pass) {
            copy_async<16>(&place[k * pitch], source, k < depth_left ? bytes : 0);
            source += pass * operand_.depth_stride;
        }
    }

    // A warp takes 8 indices of 4 lines: whole sectors, if the depth is contiguous.
    DEVICE void copy_elements(Staged *place, int depth_left) const {
        constexpr int pass = Engine::threads / 8;
#pragma unroll
        for (int k = 0; k < DIRECT_STEP; k += 8) {
            const Element *source = source_ + (k * operand_.depth_stride);
            const int lines_left = k < depth_left ? lines_left_ : 0;
#pragma unroll
            for (int line = 0; line < Lines; line += pass) {
                Staged *target = &place[(k * pitch) + line];
                if constexpr (converts) {
                    *target = widen(line < lines_left ? *source : Element{});
                } else {
                    copy_async<size>(target, source, line < lines_left ? size : 0);
                }
                source += pass * operand_.line_stride;
            }
        }
    }

    const product_operand &operand_;
    const Element *source_;
    int place_;
    int depth_;
    int lines_left_;
    bool wide_;
};

template <typename Element, int Stages, typename Engine>
DEVICE void accumulate(Engine &engine, const direct_parameters &p, const Part &part, int64_t row,
                       int64_t column) {
    using Left = Stager<Element, Engine, Engine::tile_rows>;
    using Right = Stager<Element, Engine, Engine::tile_columns>;
    extern __shared__ Packet<char, 16> shared_memory[];
    auto *stages = reinterpret_cast<typename Engine::Staged *>(shared_memory);
    const auto stage_at = [&](int stage) {
        return &stages[stage * (Left::stage_size + Right::stage_size)];
    };

    Left left(p.a, p.a_wide, part, row, p.output.rows);
    Right right(p.b, p.b_wide, part, column, p.output.columns);
    const auto copy_step = [&](int stage, int64_t depth_left) {
        if (depth_left > 0) {
            const int depth = static_cast<int>(lesser<int64_t>(depth_left, DIRECT_STEP));
            left.copy_step(stage_at(stage), depth);
            right.copy_step(stage_at(stage) + Left::stage_size, depth);
        }
        commit_copies();
    };

#pragma unroll 1
    for (int stage = 0; stage < Stages - 1; stage++) {
        copy_step(stage, part.depth - (int64_t{stage} * DIRECT_STEP));
    }
    int stage = 0;
#pragma unroll 1
    for (int64_t depth_left = part.depth; depth_left > 0; depth_left -= DIRECT_STEP) {
        await_copies<Stages - 2>();
        __syncthreads();
        copy_step((stage == 0 ? Stages : stage) - 1,
                  depth_left - (int64_t{Stages - 1} * DIRECT_STEP));
        engine.template multiply<DIRECT_STEP>(stage_at(stage), stage_at(stage) + Left::stage_size);
        stage = stage == Stages - 1 ? 0 : stage + 1;
    }
}

// Calls visit(element, sums) for each `Count` neighbouring sums in the thread's rows
// [first, first + Rows) that `wanted` accepts.
template <int Count, int Rows, typename Output, typename Engine, typename Wanted, typename Visit>
DEVICE void for_each_packet(Engine &engine, int first, const product_output &output, Output *corner,
                            Wanted wanted, Visit visit) {
    const int64_t column_stride = Count == 1 ? output.column_stride : 1;
#pragma unroll
    for (int i = first; i < first + Rows; i++) {
        Output *line = corner + (Engine::row(i) * output.row_stride);
#pragma unroll
        for (int j = 0; j < 4 * Engine::runs; j += Count) {
            const int column = Engine::column(j / 4) + (j % 4);
            auto *place =
                reinterpret_cast<Packet<Output, Count> *>(line + (column * column_stride));
            visit(place, &engine.sums[i][j / 4][j % 4], wanted(Engine::row(i), column));
        }
    }
}

// Reads several rows of C before it writes any, so that their loads are in flight together.
template <int Count, typename Output, typename Engine, typename Wanted>
DEVICE void store_packets(Engine &engine, const product_output &output, Output *corner,
                          Wanted wanted) {
    using Sum = typename Engine::Sum;
    using Stored = Packet<Output, Count>;
    constexpr int rows = Count > 1 && Engine::rows >= 4 ? 4 : 2;
    const auto alpha = static_cast<Sum>(output.alpha);
    const auto beta = static_cast<Sum>(output.beta);
    const auto scale = [&](const Stored *place, Sum *sums, bool keep) {
        const Stored old = keep && beta != 0 ? *place : Stored{};
#pragma unroll
        for (int c = 0; c < Count; c++) {
            sums[c] = (alpha * sums[c]) + (beta * widen(old.at[c]));
        }
    };
    const auto store = [&](Stored *place, const Sum *sums, bool keep) {
        Stored fresh;
#pragma unroll
        for (int c = 0; c < Count; c++) {
            narrow(fresh.at[c], sums[c]);
        }
        if (keep) {
            *place = fresh;
        }
    };
#pragma unroll
    for (int first = 0; first < Engine::rows; first += rows) {
        for_each_packet<Count, rows>(engine, first, output, corner, wanted, scale);
        for_each_packet<Count, rows>(engine, first, output, corner, wanted, store);
    }
}

// Writes the strips of the tile whose bytes are set in `strips`, which repeats every 64 rows.
template <typename Output, typename Engine>
DEVICE void store_tile(Engine &engine, const product_output &output, uint32_t matrix, int64_t row,
                       int64_t column, uint32_t strips) {
    Output *corner = element_at<Output>(output, matrix, row, column);
    const auto marked = [&](int i, int) { return (strips >> (i / STRIP_ROWS % 4 * 8) & 1) != 0; };
    if (output.aligned &&
        all_wanted(output, row, column, Engine::tile_rows, Engine::tile_columns)) {
        store_packets<sizeof(Output) == 8 ? 2 : 4>(engine, output, corner, marked);
    } else {
        const Window window(output, row, column);
        store_packets<1>(engine, output, corner,
                         [&](int i, int j) { return marked(i, j) && window.wants(i, j); });
    }
}

template <typename Element, int Stages, typename Engine>
DEVICE void make_tile(const direct_parameters &p, const Tile &tile, uint32_t strips) {
    const int64_t row = int64_t{tile.row} * Engine::tile_rows;
    const int64_t column = int64_t{tile.column} * Engine::tile_columns;
    if (!any_wanted(p.output, row, column, Engine::tile_rows, Engine::tile_columns)) {
        return;
    }
    Engine engine;
    accumulate<Element, Stages>(engine, p, part_of(p.grid, tile.matrix), row, column);
    const auto store = [&](auto type) {
        store_tile<decltype(type)>(engine, p.output, tile.matrix, row, column, strips);
    };
    if (sizeof(Element) == 2 && p.output.type != INGOT_F32) {
        store(Element{});
    } else {
        store(Wide<Element>{});
    }
}

template <typename Element, int Stages, typename Engine>
DEVICE void multiply(const direct_parameters &p) {
    const Tile tile = tile_of(p.grid, blockIdx.x);
    await_earlier_kernels();
    make_tile<Element, Stages, Engine>(p, tile, ~0U);
}

// Mostly there is nothing to repair, so the grid is only as large as the GPU.
template <typename Element, int Stages, typename Engine>
DEVICE void repair(const direct_parameters &p) {
    await_earlier_kernels();
    if (p.marks[0] == 0) {
        return;
    }
    for (uint32_t index = blockIdx.x; index < p.grid.tiles; index += gridDim.x) {
        const Tile tile = tile_of(p.grid, index);
        const uint32_t row = (tile.matrix * p.grid.tile_rows) + tile.row;
        const uint32_t strips = p.marks[1 + (row * p.grid.tile_columns) + tile.column];
        if (strips != 0) {
            make_tile<Element, Stages, Engine>(p, tile, strips);
            __syncthreads();
        }
    }
}

template <typename, int Rows, int Columns, int WarpRows, int WarpColumns>
using fma_engine = FmaEngine<Rows, Columns, WarpRows / 8, WarpColumns / 4>;

template <typename Element, int Rows, int Columns, int WarpRows, int WarpColumns>
using dmma_engine = DmmaEngine<Element, Rows, Columns, WarpRows, WarpColumns>;

using f16 = Half;
using bf16 = Bfloat;
using f32 = float;
using f64 = double;

} // namespace

#define KERNEL(job, engine, type, rows, columns, warp_rows, warp_columns, stages, blocks)    \
    extern "C" __global__ void __launch_bounds__(                                            \
        32 * (rows) * (columns) / ((warp_rows) * (warp_columns)), blocks)                    \
        job##_##engine##_##type##_##rows##x##columns(                                        \
            const __grid_constant__ direct_parameters p) {                                   \
        job<type, stages, engine##_engine<type, rows, columns, warp_rows, warp_columns>>(p); \
    }
#define DIRECT_KERNEL(...) KERNEL(multiply, __VA_ARGS__)
#define REPAIR_KERNEL(...) KERNEL(repair, __VA_ARGS__)

DIRECT_KERNELS(DIRECT_KERNEL)
REPAIR_KERNELS(REPAIR_KERNEL)
