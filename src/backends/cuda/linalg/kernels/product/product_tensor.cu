// Products on the tensor cores of sm_80 and newer, from operands whose depth is contiguous.
//
// A block of eight warps makes 128 x 128 sums, each warp 32 x 64. Asynchronous copies keep three
// steps of 128 bytes a line in shared memory, and ldmatrix feeds mma from there.
#include "fragments.cuh"
#include "strip.cuh"

namespace {

constexpr int TILE = TENSOR_TILE_ROWS;
constexpr int OPERAND_BYTES = TILE * STEP_BYTES;
static_assert(PORTABLE_TILE_COLUMNS == TILE);

// Reads the first `valid` of 16 bytes and fills the rest with zeros, bypassing the registers.
DEVICE void copy_async(void *to, const void *from, int valid) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(valid));
}

DEVICE void commit_copies() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

template <int Pending> DEVICE void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

template <Method method>
DEVICE Fragment fetch(const char *stage, Side side, int line, int quarter) {
    const int place = swizzled(line + (8 * block_line(side)) + (lane_index() % 8),
                               (32 * quarter) + (16 * block_depth(side)));
    Fragment fragment = load_fragment<false>(shared_address(stage + place));
    if constexpr (method == Method::tf32) {
#pragma unroll
        for (uint32_t &word : fragment.words) {
            asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(__uint_as_float(word)));
        }
    }
    return fragment;
}

DEVICE int warp_row() {
    return thread_index() / 64 * 2 * STRIP_ROWS;
}

DEVICE int warp_column() {
    return thread_index() / 32 % 2 * STRIP_COLUMNS;
}

// The small products of a split step come first, while the sum that they are truncated to is small.
DEVICE void add_split_step(float *sums, const Fragment (&a)[4], const Fragment (&b)[4]) {
    constexpr int pairs[6][2] = {{2, 0}, {0, 2}, {3, 1}, {1, 3}, {0, 0}, {1, 1}};
    float step[8] = {};
#pragma unroll
    for (int i = 0; i < 6; i++) {
        multiply_fragments<Half>(step, a[pairs[i][0]], b[pairs[i][1]]);
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        sums[i] += step[i];
    }
}

template <Method method, typename Element>
DEVICE void multiply_step(StripSums (&sums)[2], const char *stage) {
    constexpr int together = method == Method::split ? 4 : 1;
#pragma unroll
    for (int quarter = 0; quarter < 4; quarter += together) {
        Fragment a[2][together];
#pragma unroll
        for (int i = 0; i < 2 * together; i++) {
            a[i % 2][i / 2] =
                fetch<method>(stage, Side::a, warp_row() + (i % 2 * STRIP_ROWS), quarter + (i / 2));
        }
#pragma unroll
        for (int column = 0; column < STRIP_COLUMNS; column += 16) {
            Fragment b[together];
#pragma unroll
            for (int i = 0; i < together; i++) {
                b[i] = fetch<method>(stage + OPERAND_BYTES, Side::b, warp_column() + column,
                                     quarter + i);
            }
#pragma unroll
            for (int i = 0; i < 2; i++) {
                if constexpr (method == Method::split) {
                    add_split_step(&sums[i][column / 2], a[i], b);
                } else {
                    multiply_fragments<Element>(&sums[i][column / 2], a[i][0], b[0]);
                }
            }
        }
    }
}

DEVICE void copy_operand(char *stage, const tensor_operand &operand, uint32_t batch, int first_line,
                         int64_t lines, int64_t first_byte, int64_t bytes) {
    constexpr int pass = PORTABLE_THREADS / 8;
    const int byte = thread_index() % 8 * 16;
    const int line = thread_index() / 8;
    const int valid = max(0, static_cast<int>(lesser<int64_t>(bytes - first_byte - byte, 16)));
    const int lines_left = static_cast<int>(lines) - first_line - line;
    const char *source = operand.data + (batch * operand.batch_pitch) +
                         ((first_line + line) * operand.pitch) + first_byte + byte;
#pragma unroll
    for (int i = 0; i < TILE; i += pass, source += pass * operand.pitch) {
        copy_async(stage + swizzled(line + i, byte), source, i < lines_left ? valid : 0);
    }
}

template <Method method, typename Element> DEVICE void multiply(const tensor_parameters &p) {
    extern __shared__ Packet<char, 128> stage_memory[];
    char *const memory = reinterpret_cast<char *>(stage_memory);
    const Tile tile = tile_of(p.grid, blockIdx.x);
    const Part part = part_of(p.grid, tile.matrix);
    const int row = static_cast<int>(tile.row) * TILE;
    const int column = static_cast<int>(tile.column) * TILE;
    const int steps = static_cast<int>(part.depth);
    await_earlier_kernels();
    if (!any_wanted(p.output, row, column, TILE, TILE)) {
        return;
    }

    StripSums sums[2] = {};
    const auto stage_of = [&](int step) {
        return &memory[step % PORTABLE_STAGES * 2 * OPERAND_BYTES];
    };
#pragma unroll 1
    for (int step = 1 - PORTABLE_STAGES; step < steps; step++) {
        await_copies<PORTABLE_STAGES - 2>();
        __syncthreads();
        const int ahead = step + PORTABLE_STAGES - 1;
        if (ahead < steps) {
            const int64_t byte = (part.begin + ahead) * STEP_BYTES;
            copy_operand(stage_of(ahead), p.a, part.batch, row, p.output.rows, byte, p.depth_bytes);
            copy_operand(stage_of(ahead) + OPERAND_BYTES, p.b, part.batch, column, p.output.columns,
                         byte, p.depth_bytes);
        }
        commit_copies();
        if (step >= 0) {
            multiply_step<method, Element>(sums, stage_of(step));
        }
    }
    __syncthreads();

#pragma unroll
    for (int i = 0; i < 2; i++) {
        const Strip strip = {tile.matrix, part.batch, row + warp_row() + (i * STRIP_ROWS),
                             column + warp_column()};
        if (any_wanted(p.output, strip.row, strip.column, STRIP_ROWS, STRIP_COLUMNS) &&
            (method != Method::split || accept_strip(sums[i], p, strip))) {
            store_strip<method>(&memory[thread_index() / 32 * 2 * SLAB_BYTES], sums[i], p.output,
                                strip);
        }
    }
}

} // namespace

#define KERNEL(name, method, element, blocks)                              \
    extern "C" __global__ void __launch_bounds__(PORTABLE_THREADS, blocks) \
        name(const __grid_constant__ tensor_parameters p) {                \
        multiply<Method::method, element>(p);                              \
    }

KERNEL(multiply_f16, half, Half, 2)
KERNEL(multiply_bf16, half, Bfloat, 2)
KERNEL(multiply_tf32, tf32, float, 2)
KERNEL(multiply_split, split, Half, 1)
