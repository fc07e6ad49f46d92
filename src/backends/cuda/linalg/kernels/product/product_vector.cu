// Matrix-vector products, which run at the speed of memory, and the adding up of a product's parts.
//
// `across` reads A along its rows and `down` along its columns. Each has a wide form, with 16-byte
// loads, and a narrow one for any strides. A thread issues all the loads of a round before it uses
// the first, and sums are combined in a fixed order.
#include "common.cuh"

namespace {

// A is read once, so its wide loads leave L1 to x. Narrow ones need L1 to merge sectors.
template <int Count, typename T>
DEVICE Packet<T, Count> stream_packet(const T *source, bool valid) {
    if constexpr (Count == 1) {
        return {{valid ? *source : T{}}};
    } else {
        Packet<uint32_t, 4> words = {};
        if (valid) {
            asm volatile("ld.global.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]),
                           "=r"(words.at[3])
                         : "l"(source));
        }
        Packet<T, Count> packet;
        memcpy(&packet, &words, sizeof packet);
        return packet;
    }
}

template <typename T> DEVICE const T *start_of(const product_operand &operand, const Part &part) {
    return static_cast<const T *>(operand.data) + (part.batch * operand.batch_stride) +
           (part.begin * operand.depth_stride);
}

// Adds `Rounds` packets of each row, `spacing` elements apart from `index` on, as far as `end`.
template <int Count, int Rounds, typename T>
DEVICE void add_across(Wide<T> (&sums)[ACROSS_ROWS], const vector_parameters &p,
                       const T *const (&rows)[ACROSS_ROWS], int live_rows, const T *x,
                       int64_t index, int spacing, int64_t end) {
    const int64_t a_stride = Count == 1 ? p.a.depth_stride : 1;
    const int64_t x_stride = Count == 1 ? p.x.depth_stride : 1;
    Packet<T, Count> left[Rounds][ACROSS_ROWS];
    Packet<T, Count> right[Rounds];
#pragma unroll
    for (int round = 0; round < Rounds; round++, index += spacing) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            left[round][r] =
                stream_packet<Count>(rows[r] + (index * a_stride), index < end && r < live_rows);
        }
        right[round] = index < end ? packet_at<Count>(x, index * x_stride) : Packet<T, Count>{};
    }
#pragma unroll
    for (int i = 0; i < Rounds * Count; i++) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            sums[r] +=
                widen(left[i / Count][r].at[i % Count]) * widen(right[i / Count].at[i % Count]);
        }
    }
}

// Leaves the sum over each team of `lanes` threads with its first thread.
template <typename Sum> DEVICE void sum_over_team(Sum (&sums)[ACROSS_ROWS], int lanes) {
    __shared__ Sum of_warps[ACROSS_THREADS / 32][ACROSS_ROWS];
    const int warp = thread_index() / 32;
    for (int distance = min(lanes, 32) / 2; distance > 0; distance /= 2) {
#pragma unroll
        for (Sum &sum : sums) {
            sum += __shfl_xor_sync(ALL_LANES, sum, distance);
        }
    }
    if (lanes <= 32) {
        return;
    }
    if (thread_index() % 32 == 0) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            of_warps[warp][r] = sums[r];
        }
    }
    __syncthreads();
    if ((thread_index() & (lanes - 1)) == 0) {
        for (int other = 1; other < lanes / 32; other++) {
#pragma unroll
            for (int r = 0; r < ACROSS_ROWS; r++) {
                sums[r] += of_warps[warp + other][r];
            }
        }
    }
}

// A team of threads shares ACROSS_ROWS rows, and so each load of x.
template <typename T, int Count> DEVICE void across(const vector_parameters &p) {
    constexpr int rounds = Count == 1 && sizeof(T) < 8 ? 6 : 2;
    const int lanes = 1 << p.lanes_log2;
    const int lane = thread_index() & (lanes - 1);
    const int teams = ACROSS_THREADS >> p.lanes_log2;
    const uint32_t matrix = blockIdx.x / p.grid.tile_rows;
    const int64_t block = blockIdx.x - (matrix * p.grid.tile_rows);
    const int64_t first_row = (block * teams * ACROSS_ROWS) + (thread_index() >> p.lanes_log2);
    const Part part = part_of(p.grid, matrix);
    const T *x = start_of<T>(p.x, part);
    const T *rows[ACROSS_ROWS];
    int live_rows = 0;
#pragma unroll
    for (int r = 0; r < ACROSS_ROWS; r++) {
        const int64_t row = first_row + (int64_t{r} * teams);
        rows[r] = start_of<T>(p.a, part) + (row * p.a.line_stride);
        live_rows += row < p.output.rows ? 1 : 0;
    }
    await_earlier_kernels();

    Wide<T> sums[ACROSS_ROWS] = {};
    const int64_t whole = part.depth / Count * Count;
    const int spacing = lanes * Count;
#pragma unroll 1
    for (int64_t index = int64_t{lane} * Count; index < whole; index += int64_t{rounds} * spacing) {
        add_across<Count, rounds>(sums, p, rows, live_rows, x, index, spacing, whole);
    }
#pragma unroll 1
    for (int64_t index = whole + lane; index < part.depth; index += lanes) {
        add_across<1, 1>(sums, p, rows, live_rows, x, index, 0, part.depth);
    }
    sum_over_team(sums, lanes);
#pragma unroll
    for (int r = 0; r < ACROSS_ROWS; r++) {
        if (lane == 0 && r < live_rows) {
            finish(p.output, matrix, first_row + (int64_t{r} * teams), 0, sums[r]);
        }
    }
}

// Adds up what the teams have for each of the block's rows, and writes it. A thread's `Rows` sums
// are packets of `Count` rows, a team's width apart.
template <int Count, int Rows, typename Sum>
DEVICE void finish_down(Sum (&sums)[Rows], const vector_parameters &p, uint32_t matrix,
                        int64_t first_row) {
    __shared__ Sum of_groups[DOWN_THREADS * Rows];
    const int lanes = 1 << p.lanes_log2;
    for (int distance = lanes; distance < 32; distance *= 2) {
#pragma unroll
        for (Sum &sum : sums) {
            sum += __shfl_xor_sync(ALL_LANES, sum, distance);
        }
    }
    const int group_log2 = max(p.lanes_log2, 5);
    const int lane = thread_index() & ((1 << group_log2) - 1);
    const int block_rows = lanes * Rows;
    if (lane < lanes) {
#pragma unroll
        for (int r = 0; r < Rows; r++) {
            const int row = (((r / Count * lanes) + lane) * Count) + (r % Count);
            of_groups[((thread_index() >> group_log2) * block_rows) + row] = sums[r];
        }
    }
    __syncthreads();
    for (int row = thread_index(); row < block_rows && first_row + row < p.output.rows;
         row += DOWN_THREADS) {
        Sum sum = 0;
        for (int group = 0; group < DOWN_THREADS >> group_log2; group++) {
            sum += of_groups[(group * block_rows) + row];
        }
        finish(p.output, matrix, first_row + row, 0, sum);
    }
}

// A team of threads lies down a column, and the teams of a block take the columns in turn. The wide
// form needs the rows to be a multiple of its packets.
template <typename T, int Count> DEVICE void down(const vector_parameters &p) {
    constexpr int packets = Count == 1 ? DOWN_NARROW_ROWS : 1;
    constexpr int rounds = sizeof(T) == 8 ? 4 : 6;
    const int lanes = 1 << p.lanes_log2;
    const int64_t teams = DOWN_THREADS >> p.lanes_log2;
    const uint32_t matrix = blockIdx.x / p.grid.tile_rows;
    const int64_t block = blockIdx.x - (matrix * p.grid.tile_rows);
    const int64_t first_row = block * lanes * packets * Count;
    const int64_t row = first_row + (int64_t{thread_index() & (lanes - 1)} * Count);
    const int rows_left = static_cast<int>(lesser<int64_t>(p.output.rows - row, INT32_MAX));
    const Part part = part_of(p.grid, matrix);
    int64_t index = thread_index() >> p.lanes_log2;
    const T *a = start_of<T>(p.a, part) + (row * p.a.line_stride) + (index * p.a.depth_stride);
    const T *x = start_of<T>(p.x, part) + (index * p.x.depth_stride);
    await_earlier_kernels();

    Wide<T> sums[packets * Count] = {};
#pragma unroll 1
    while (index < part.depth) {
        Packet<T, Count> left[rounds][packets];
        T right[rounds];
#pragma unroll
        for (int round = 0; round < rounds; round++) {
#pragma unroll
            for (int i = 0; i < packets; i++) {
                left[round][i] = stream_packet<Count>(a + (int64_t{i} * lanes * p.a.line_stride),
                                                      index < part.depth && i * lanes < rows_left);
            }
            right[round] = index < part.depth ? *x : T{};
            index += teams;
            a += teams * p.a.depth_stride;
            x += teams * p.x.depth_stride;
        }
#pragma unroll
        for (int round = 0; round < rounds; round++) {
#pragma unroll
            for (int r = 0; r < packets * Count; r++) {
                sums[r] += widen(left[round][r / Count].at[r % Count]) * widen(right[round]);
            }
        }
    }
    finish_down<Count>(sums, p, matrix, first_row);
}

template <typename Sum> DEVICE void combine(const combine_parameters &p) {
    __shared__ Sum of_teams[COMBINE_THREADS];
    const int teams = 1 << p.teams_log2;
    const int width = COMBINE_THREADS >> p.teams_log2;
    const int team = thread_index() / width;
    // The workspace holds fewer than 2^31 sums.
    const uint32_t element = (blockIdx.x * width) + (threadIdx.x % width);
    const uint32_t line = element / static_cast<uint32_t>(p.output.columns);
    const uint32_t matrix = line / static_cast<uint32_t>(p.output.rows);
    const int64_t row = line - (matrix * p.output.rows);
    const int64_t column = element - (line * p.output.columns);
    const bool wanted = matrix < p.batch && is_wanted(p.output, row, column);
    const int64_t part_stride = p.output.rows * p.pitch;
    const Sum *partial = static_cast<const Sum *>(p.partial) + (part_stride * p.parts * matrix) +
                         (row * p.pitch) + column;
    await_earlier_kernels();

    Sum sum = 0;
    for (int first = team; wanted && first < p.parts; first += 8 * teams) {
#pragma unroll
        for (int i = 0; i < 8; i++) {
            const int part = first + (i * teams);
            sum += part < p.parts ? partial[part * part_stride] : 0;
        }
    }
    of_teams[thread_index()] = sum;
    __syncthreads();
    if (wanted && team == 0) {
        for (int other = 1; other < teams; other++) {
            sum += of_teams[thread_index() + (other * width)];
        }
        finish(p.output, matrix, row, column, sum);
    }
}

} // namespace

#define KERNEL(name, threads, function, ...)                                \
    extern "C" __global__ void __launch_bounds__(threads, 1024 / (threads)) \
        name(const __grid_constant__ vector_parameters p) {                 \
        function<__VA_ARGS__>(p);                                           \
    }
#define KERNELS(name, T)                                                  \
    KERNEL(across_narrow_##name, ACROSS_THREADS, across, T, 1)            \
    KERNEL(across_wide_##name, ACROSS_THREADS, across, T, 16 / sizeof(T)) \
    KERNEL(down_narrow_##name, DOWN_THREADS, down, T, 1)                  \
    KERNEL(down_wide_##name, DOWN_THREADS, down, T, 16 / sizeof(T))

KERNELS(f16, Half)
KERNELS(bf16, Bfloat)
KERNELS(f32, float)
KERNELS(f64, double)

extern "C" __global__ void combine_f32(const __grid_constant__ combine_parameters p) {
    combine<float>(p);
}

extern "C" __global__ void combine_f64(const __grid_constant__ combine_parameters p) {
    combine<double>(p);
}
