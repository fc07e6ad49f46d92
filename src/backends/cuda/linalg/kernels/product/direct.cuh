// Products straight from the caller's memory, for any strides and with no workspace.
//
// A block makes one tile of C. Each step of the depth goes from global memory to registers, and
// from there into one of two stages of shared memory, while the step before it is multiplied. The
// sums leave through shared memory too, so that stores run along the rows of C.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_CUH

#include "engines.cuh"
#include "tile_sums.cuh"

// Warps may reach this barrier from different places in the code.
DEVICE void sync_block() {
    asm volatile("bar.sync 1;" ::: "memory");
}

// Both operands of a tile, read step after step.
template <typename Element, typename Shape> class StepReader {
public:
    Loader<Element, Shape::rows, Shape::depth, Shape::threads> left;
    Loader<Element, Shape::columns, Shape::depth, Shape::threads> right;
    const int steps;

    DEVICE StepReader(const direct_parameters &p, Corner<Element> a, Corner<Element> b,
                      int64_t depth)
        : left(p.a, a), right(p.b, b),
          steps(static_cast<int>((depth + Shape::depth - 1) / Shape::depth)),
          last_depth_(static_cast<int>((depth - 1) % Shape::depth) + 1),
          whole_steps_(p.a.wide && p.b.wide && a.lines == Shape::rows && b.lines == Shape::columns
                           ? static_cast<int>(depth / Shape::depth)
                           : 0) {}

    // Runs ahead of the earlier kernels' end.
    DEVICE void prefetch_start() {
#pragma unroll 1
        for (int step = 0; step < min(steps, 2); step++) {
            left.prefetch_step(step, depth_of(step));
            right.prefetch_step(step, depth_of(step));
        }
    }

    DEVICE void load(int step) {
        if (step < whole_steps_) {
            left.load_whole();
            right.load_whole();
        } else if (step < steps) {
            left.load(depth_of(step));
            right.load(depth_of(step));
        }
    }

private:
    DEVICE int depth_of(int step) const { return step == steps - 1 ? last_depth_ : Shape::depth; }

    int last_depth_;
    int whole_steps_; // that need no look at edges or alignment
};

// When a block has its multiprocessor to itself, half of its warps lag: they multiply a step while
// the others stage the next, and the other way round.
template <bool Staggered, typename Shape, typename Engine, typename Reader>
DEVICE void accumulate(Engine &engine, typename Engine::Staged *stages, Reader reader,
                       const direct_parameters &p) {
    constexpr int a_size = Engine::template stage_size<Shape::rows>;
    constexpr int size = a_size + Engine::template stage_size<Shape::columns>;
    reader.prefetch_start();
    await_earlier_kernels();

    const int lag =
        Staggered ? __shfl_sync(ALL_LANES, thread_index() / (Shape::threads / 2), 0) : 0;
#pragma unroll 1
    for (int step = -1; step < reader.steps + lag; step++) {
        const bool exists = step >= 0 && step < reader.steps;
        if (exists) {
            Engine::template put<Shape::rows>(&stages[(step & 1) * size], reader.left);
            Engine::template put<Shape::columns>(&stages[((step & 1) * size) + a_size],
                                                 reader.right);
            Engine::publish();
        }
        reader.load(step + 1);
        engine.settle();
        if (exists && lag == 0) {
            sync_block();
        }
        if (step >= lag) {
            const auto *stage = &stages[((step - lag) & 1) * size];
            engine.multiply(stage, stage + a_size, p);
        }
        if (exists && lag != 0) {
            sync_block();
        }
    }
    engine.settle();
}

template <typename Element>
DEVICE Corner<Element> corner_of(const product_operand &view, uint32_t batch, int64_t index,
                                 int line, int64_t lines, int most) {
    return {static_cast<const Element *>(view.data) + (batch * view.batch_stride) +
                (line * view.line_stride) + (index * view.depth_stride),
            min(static_cast<int>(lines) - line, most)};
}

template <typename Element, typename Shape, typename Engine, bool Staggered>
DEVICE void make_tile(const direct_parameters &p, const TileCorner &corner) {
    extern __shared__ __align__(1024) Words shared_memory[];
    const Part part = slice_of(p.grid, corner.matrix);
    const int64_t depth = part.depth;
    const auto a = corner_of<Element>(p.a.view, part.batch, part.begin, corner.row, p.output.rows,
                                      Shape::rows);
    const auto b = corner_of<Element>(p.b.view, part.batch, part.begin, corner.column,
                                      p.output.columns, Shape::columns);
    Engine engine;
    accumulate<Staggered, Shape>(engine, reinterpret_cast<typename Engine::Staged *>(shared_memory),
                                 StepReader<Element, Shape>(p, a, b, depth), p);

    auto *tile = reinterpret_cast<Wide<Element> *>(shared_memory);
    __syncthreads();
    engine.spill(&tile[Shape::team() * Shape::rows * Shape::sums_pitch]);
    bool overflowed = false;
    if constexpr (Engine::in_planes) {
        overflowed = __syncthreads_or(!engine.is_finite()) != 0;
    } else if constexpr (Shape::teams > 1) {
        __syncthreads();
    }
    if constexpr (Shape::teams > 1) {
        add_teams<Shape>(tile);
    }
    if constexpr (Engine::in_planes) {
        if (overflowed) {
            __syncthreads();
            recompute_not_finite(tile, Shape::sums_pitch, a, b, depth, p);
        }
    }
    store_tile<Element, Shape, Engine::repairs>(tile, p, corner);
}

template <typename Shape> DEVICE TileCorner corner_at(const product_grid &grid, uint32_t index) {
    const Tile tile = tile_of(grid, index);
    return {tile.matrix, static_cast<int>(tile.row) * Shape::rows,
            static_cast<int>(tile.column) * Shape::columns};
}

// Mostly there is nothing to repair, so a repair's grid is only as large as the GPU.
template <typename Element, typename Shape, typename Engine, bool Staggered>
DEVICE void multiply(const direct_parameters &p) {
    const bool repairs = Engine::repairs && p.marks;
    if (repairs) {
        await_earlier_kernels();
        if (p.marks[0] == 0) {
            return;
        }
    }
    uint32_t index = blockIdx.x;
    do {
        const TileCorner corner = corner_at<Shape>(p.grid, index);
        const int column = thread_index() % Shape::columns;
        if (repairs
                ? __syncthreads_or(marked_strips<Shape::rows>(p, corner, column) != 0) != 0
                : any_wanted(p.output, corner.row, corner.column, Shape::rows, Shape::columns)) {
            make_tile<Element, Shape, Engine, Staggered>(p, corner);
        }
        index += gridDim.x;
    } while (repairs && index < p.grid.tiles);
}

// `ENGINE_engine` and `type` name an engine and an element.
#define DIRECT_KERNEL(engine, type, rows, columns, depth, warp_rows, warp_columns, teams,  \
                      resident)                                                            \
    extern "C" __global__ void __launch_bounds__(                                          \
        (Tiling<rows, columns, depth, warp_rows, warp_columns, teams>::threads), resident) \
        engine##_##type##_##rows##x##columns##x##depth(                                    \
            const __grid_constant__ direct_parameters p) {                                 \
        using Shape = Tiling<rows, columns, depth, warp_rows, warp_columns, teams>;        \
        multiply<type, Shape, engine##_engine<Shape>, (resident) == 1>(p);                 \
    }

#endif
