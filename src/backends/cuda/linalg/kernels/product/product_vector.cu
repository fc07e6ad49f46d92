// Matrix-vector products, which run at the speed of memory, and the adding up of a product's parts.
//
// `across` reads A along its rows and `down` along its columns. A thread issues all the loads of a
// round before it uses the first, and sums are combined in a fixed order.
#include "packets.cuh"
#include "slices.cuh"

namespace {

// The three ways to read. Each `load`s what it can `unpack` later into `count` elements, of which
// the first `valid` exist. All addresses that one reader is given are a multiple of 8 bytes apart.

// Element by element, at any stride.
template <typename T> struct Narrow {
    using Element = T;
    using Held = Packet<T, 1>;
    static constexpr int count = 1;

    DEVICE explicit Narrow(const T *) {}
    DEVICE Held load(const T *source, int valid) const { return {{valid > 0 ? *source : T{}}}; }
    DEVICE Held stream(const T *source, int valid) const { return load(source, valid); }
    DEVICE Held unpack(const Held &held) const { return held; }
};

// Aligned packets. A is read once, so streaming it leaves L1 to x.
template <typename T> struct Aligned {
    using Element = T;
    using Held = Words;
    static constexpr int count = PACKET_BYTES / sizeof(T);

    DEVICE explicit Aligned(const T *) {}

    DEVICE Held load(const T *source, int valid) const {
        return valid > 0 ? *reinterpret_cast<const Words *>(source) : Words{};
    }

    DEVICE Held stream(const T *source, int valid) const {
        Words words = {};
        if (valid > 0) {
            asm volatile("ld.global.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]),
                           "=r"(words.at[3])
                         : "l"(source));
        }
        return words;
    }

    DEVICE Packet<T, count> unpack(const Held &held) const {
        return same_bits<Packet<T, count>>(held);
    }
};

// Packets that start anywhere.
template <typename T> class Shifted {
public:
    using Element = T;
    using Held = Straddle;
    static constexpr int count = PACKET_BYTES / sizeof(T);

    DEVICE explicit Shifted(const T *first) : offset_(straddle_offset(first)) {}

    DEVICE Held load(const T *source, int valid) const {
        return load_straddle(source, offset_, min(valid, count) * static_cast<int>(sizeof(T)),
                             valid > 0);
    }

    DEVICE Held stream(const T *source, int valid) const { return load(source, valid); }

    DEVICE Packet<T, count> unpack(const Held &held) const {
        return same_bits<Packet<T, count>>(realign(held, offset_));
    }

private:
    int offset_;
};

template <typename T> DEVICE const T *start_of(const product_operand &operand, const Part &part) {
    return static_cast<const T *>(operand.data) + (part.batch * operand.batch_stride) +
           (part.begin * operand.depth_stride);
}

// Adds `Rounds` packets of each row, `spacing` elements apart from `index` on, as far as `end`.
template <typename Reader, int Rounds, typename T>
DEVICE void add_across(Wide<T> (&sums)[ACROSS_ROWS], const vector_parameters &p,
                       const T *const (&rows)[ACROSS_ROWS], int live_rows, const T *x, int index,
                       int spacing, int end) {
    constexpr int count = Reader::count;
    const int64_t a_stride = count == 1 ? p.a.depth_stride : 1;
    const int64_t x_stride = count == 1 ? p.x.depth_stride : 1;
    typename Reader::Held left[Rounds][ACROSS_ROWS];
    typename Reader::Held right[Rounds];
#pragma unroll
    for (int round = 0; round < Rounds; round++, index += spacing) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            left[round][r] = Reader(rows[r]).stream(rows[r] + (index * a_stride),
                                                    index < end && r < live_rows ? count : 0);
        }
        right[round] = Reader(x).load(x + (index * x_stride), index < end ? count : 0);
    }
#pragma unroll
    for (int round = 0; round < Rounds; round++) {
        const Packet<T, count> of_x = Reader(x).unpack(right[round]);
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            const Packet<T, count> of_a = Reader(rows[r]).unpack(left[round][r]);
#pragma unroll
            for (int e = 0; e < count; e++) {
                sums[r] += widen(of_a.at[e]) * widen(of_x.at[e]);
            }
        }
    }
}

// Leaves the sum over each team of `lanes` threads with all of them, or the first of several warps.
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

// Short rows are bound by instructions, so where several lanes have the sums, each writes one.
template <typename Sum>
DEVICE void finish_across(const Sum (&sums)[ACROSS_ROWS], const vector_parameters &p,
                          uint32_t matrix, int64_t first_row, int live_rows) {
    const int lanes = 1 << p.lanes_log2;
    const int writers = lanes <= 32 ? lanes : 1;
    const int lane = thread_index() & (lanes - 1);
#pragma unroll 1
    for (int row = lane; lane < writers && row < live_rows; row += writers) {
        Sum sum = sums[0];
#pragma unroll
        for (int r = 1; r < ACROSS_ROWS; r++) {
            sum = r == row ? sums[r] : sum;
        }
        finish(p.output, matrix, first_row + (row * (ACROSS_THREADS >> p.lanes_log2)), 0, sum);
    }
}

// A team of threads shares ACROSS_ROWS rows, and so each load of x.
template <typename Reader, int Rounds> DEVICE void across(const vector_parameters &p) {
    using T = typename Reader::Element;
    constexpr int count = Reader::count;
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
    const int depth = static_cast<int>(part.depth);
    const int whole = depth / count * count;
    const int spacing = lanes * count;
#pragma unroll 1
    for (int index = lane * count; index < min(whole, 2 * spacing); index += spacing) {
#pragma unroll
        for (int r = 0; r < ACROSS_ROWS; r++) {
            if (r < live_rows && blockIdx.x < p.first_wave) {
                prefetch(rows[r] + (index * p.a.depth_stride));
            }
        }
    }
    await_earlier_kernels();

    Wide<T> sums[ACROSS_ROWS] = {};
    if (Rounds > 1 && whole <= spacing) {
        add_across<Reader, 1>(sums, p, rows, live_rows, x, lane * count, spacing, whole);
    } else {
#pragma unroll 1
        for (int index = lane * count; index < whole; index += Rounds * spacing) {
            add_across<Reader, Rounds>(sums, p, rows, live_rows, x, index, spacing, whole);
        }
    }
#pragma unroll 1
    for (int index = whole + lane; index < depth; index += lanes) {
        add_across<Narrow<T>, 1>(sums, p, rows, live_rows, x, index, 0, depth);
    }
    sum_over_team(sums, lanes);
    finish_across(sums, p, matrix, first_row, live_rows);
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
    const int rows = min(block_rows, static_cast<int>(p.output.rows - first_row));
    for (int row = thread_index(); row < rows; row += DOWN_THREADS) {
        Sum sum = 0;
        for (int group = 0; group < DOWN_THREADS >> group_log2; group++) {
            sum += of_groups[(group * block_rows) + row];
        }
        if (slices() == 1) {
            finish(p.output, matrix, first_row + row, 0, sum);
        }
        of_groups[row] = sum;
    }
    if (slices() == 1) {
        return;
    }
    __syncwarp();
    arrive_at_slices<true>();
    await_slices();
    for (int row = thread_index() + (DOWN_THREADS * static_cast<int>(blockIdx.y)); row < rows;
         row += DOWN_THREADS * slices()) {
        finish(p.output, matrix, first_row + row, 0, sum_of_slices<1>(&of_groups[row]).at[0]);
    }
    __syncwarp();
    arrive_at_slices<false>();
    await_slices();
}

// A team of threads lies down a column, and the teams of a block take the columns in turn. What a
// packet holds past the last row goes into sums that are dropped.
template <typename Reader, int Rounds> DEVICE void down(const vector_parameters &p) {
    using T = typename Reader::Element;
    constexpr int count = Reader::count;
    constexpr int packets = count == 1 ? DOWN_NARROW_ROWS : 1;
    const int lanes = 1 << p.lanes_log2;
    const int teams = DOWN_THREADS >> p.lanes_log2;
    const uint32_t matrix = blockIdx.x / p.grid.tile_rows;
    const int block = static_cast<int>(blockIdx.x - (matrix * p.grid.tile_rows));
    const int first_row = block * lanes * packets * count;
    const int row = first_row + ((thread_index() & (lanes - 1)) * count);
    const int rows_left = static_cast<int>(p.output.rows) - row;
    const Part part = slice_of(p.grid, matrix);
    const int depth = static_cast<int>(part.depth);
    int index = thread_index() >> p.lanes_log2;
    const T *a = start_of<T>(p.a, part) + (row * p.a.line_stride) + (index * p.a.depth_stride);
    const T *x = start_of<T>(p.x, part) + (index * p.x.depth_stride);
    const Reader reader(a);
#pragma unroll 1
    for (int i = 0; i < packets && i * lanes < rows_left && blockIdx.x < p.first_wave; i++) {
#pragma unroll
        for (int round = 0; round < Rounds; round++) {
            if (index + (round * teams) < depth) {
                prefetch(a + (round * teams * p.a.depth_stride) + (i * lanes * p.a.line_stride));
            }
        }
    }
    await_earlier_kernels();

    Wide<T> sums[packets * count] = {};
#pragma unroll 1
    while (index < depth) {
        typename Reader::Held left[Rounds][packets];
        T right[Rounds];
#pragma unroll
        for (int round = 0; round < Rounds; round++) {
#pragma unroll
            for (int i = 0; i < packets; i++) {
                left[round][i] = reader.stream(a + (i * lanes * p.a.line_stride),
                                               index < depth ? rows_left - (i * lanes) : 0);
            }
            right[round] = index < depth ? *x : T{};
            index += teams;
            a += teams * p.a.depth_stride;
            x += teams * p.x.depth_stride;
        }
#pragma unroll
        for (int i = 0; i < Rounds * packets; i++) {
            const Packet<T, count> of_a = reader.unpack(left[i / packets][i % packets]);
#pragma unroll
            for (int e = 0; e < count; e++) {
                sums[(i % packets * count) + e] += widen(of_a.at[e]) * widen(right[i / packets]);
            }
        }
    }
    finish_down<count>(sums, p, matrix, first_row);
}

// A team of threads shares the parts of each packet of sums. Their count fits 32 bits.
template <typename Sum> DEVICE void combine(const combine_parameters &p) {
    constexpr int count = PACKET_BYTES / sizeof(Sum);
    using Sums = Packet<Sum, count>;
    __shared__ Sums of_teams[COMBINE_THREADS];
    const int teams = 1 << p.teams_log2;
    const int width = COMBINE_THREADS >> p.teams_log2;
    const int team = (thread_index() << p.teams_log2) / COMBINE_THREADS;
    const uint32_t first = ((blockIdx.x * width) + (threadIdx.x & (width - 1))) * count;
    const uint32_t line = first / p.pitch;
    const uint32_t matrix = line / static_cast<uint32_t>(p.output.rows);
    const uint32_t row = line - (matrix * static_cast<uint32_t>(p.output.rows));
    const uint32_t column = first - (line * p.pitch);
    const bool wanted = matrix < p.batch && any_wanted(p.output, row, column, 1, count);
    const int64_t part_stride = p.output.rows * p.pitch;
    const Sum *partial = static_cast<const Sum *>(p.partial) + (part_stride * p.parts * matrix) +
                         (row * p.pitch) + column;
    await_earlier_kernels();

    Sums sums = {};
#pragma unroll 1
    for (int part = team; wanted && part < p.parts;) {
#pragma unroll
        for (int i = 0; i < COMBINE_ROUNDS; i++, part += teams) {
            add_packet(sums,
                       part < p.parts ? packet_at<count>(partial, part * part_stride) : Sums{});
        }
    }
    of_teams[thread_index()] = sums;
    __syncthreads();
    for (int other = 1; other < teams && team == 0; other++) {
        add_packet(sums, of_teams[thread_index() + (other * width)]);
    }
#pragma unroll
    for (int c = 0; c < count; c++) {
        if (wanted && team == 0 && is_wanted(p.output, row, column + c)) {
            finish(p.output, matrix, row, column + c, sums.at[c]);
        }
    }
}

} // namespace

#define KERNEL(function, threads, Reader, rounds, name)                                        \
    extern "C" __global__ void __launch_bounds__(threads, VECTOR_RESIDENT_THREADS / (threads)) \
        function##_##name(const __grid_constant__ vector_parameters p) {                       \
        function<Reader, rounds>(p);                                                           \
    }
#define KERNELS(T, name)                                                             \
    KERNEL(across, ACROSS_THREADS, Narrow<T>, sizeof(T) == 4 ? 6 : 3, narrow_##name) \
    KERNEL(across, ACROSS_THREADS, Aligned<T>, 2, aligned_##name)                    \
    KERNEL(down, DOWN_THREADS, Narrow<T>, DOWN_ROUNDS, narrow_##name)                \
    KERNEL(down, DOWN_THREADS, Aligned<T>, DOWN_ALIGNED_ROUNDS, aligned_##name)
#define SHIFTED_KERNELS(T, name)                                  \
    KERNEL(across, ACROSS_THREADS, Shifted<T>, 1, shifted_##name) \
    KERNEL(down, DOWN_THREADS, Shifted<T>, DOWN_ROUNDS, shifted_##name)

KERNELS(Half, f16)
KERNELS(Bfloat, bf16)
KERNELS(float, f32)
KERNELS(double, f64)
SHIFTED_KERNELS(Half, f16)
SHIFTED_KERNELS(Bfloat, bf16)

extern "C" __global__ void combine_f32(const __grid_constant__ combine_parameters p) {
    combine<float>(p);
}

extern "C" __global__ void combine_f64(const __grid_constant__ combine_parameters p) {
    combine<double>(p);
}
