// Prepares operands for the tensor cores. One launch serves both A and B.
#include "probe.cuh"

namespace {

// The job of this block, and the block's number in it.
DEVICE const pack_job &job_of(const pack_parameters &p, uint32_t &block) {
    const bool second = blockIdx.x >= p.jobs[0].blocks;
    block = blockIdx.x - (second ? p.jobs[0].blocks : 0);
    return p.jobs[second ? 1 : 0];
}

// Copying

// Moves 64 x 64 elements through shared memory, so that reads and writes both run along whatever
// is contiguous. The packed lines are a whole number of such tiles long.
template <typename Bits> DEVICE void copy(const pack_parameters &p) {
    constexpr int side = COPY_DEPTH;
    using Word = std::conditional_t<sizeof(Bits) == 8, uint64_t, uint32_t>;
    constexpr int per_word = sizeof(Bits) == 2 ? 2 : 1;
    constexpr int pass = COPY_THREADS / side;
    __shared__ union {
        Bits elements[side][side + per_word];
        Word words[side][(side / per_word) + 1];
    } tile;
    uint32_t block = 0;
    const pack_job &job = job_of(p, block);
    const auto across = static_cast<uint32_t>((p.depth + side - 1) / side);
    const auto down = static_cast<uint32_t>((job.lines + side - 1) / side);
    const int64_t batch = block / across / down;
    const int64_t first_line = int64_t{block / across % down} * side;
    const int64_t first_index = int64_t{block % across} * side;
    const int lines = static_cast<int>(lesser<int64_t>(job.lines - first_line, side));
    const int depth = static_cast<int>(lesser<int64_t>(p.depth - first_index, side));

    const product_operand &from = job.source;
    const bool along = llabs(from.depth_stride) <= llabs(from.line_stride);
    const int near = thread_index() % side;
    const int far = thread_index() / side;
    const int64_t far_stride = along ? from.line_stride : from.depth_stride;
    const int far_count = near < (along ? depth : lines) ? (along ? lines : depth) : 0;
    const Bits *source = static_cast<const Bits *>(from.data) + (batch * from.batch_stride) +
                         ((first_line + (along ? far : near)) * from.line_stride) +
                         ((first_index + (along ? near : far)) * from.depth_stride);
    await_earlier_kernels();
    Bits held[side / pass];
#pragma unroll
    for (int i = 0; i < side; i += pass, source += pass * far_stride) {
        held[i / pass] = far + i < far_count ? *source : 0;
    }
#pragma unroll
    for (int i = 0; i < side; i += pass) {
        (along ? tile.elements[far + i][near] : tile.elements[near][far + i]) = held[i / pass];
    }
    __syncthreads();

    constexpr int words = side / per_word;
    char *target = static_cast<char *>(job.packed) + (first_index * sizeof(Bits)) +
                   (((batch * job.lines) + first_line) * job.pitch);
    for (int line = thread_index() / words; line < lines; line += COPY_THREADS / words) {
        reinterpret_cast<Word *>(target + (line * job.pitch))[thread_index() % words] =
            tile.words[line][thread_index() % words];
    }
}

// Splitting; docs/nvidia-products.md gives the reasons for these figures.

constexpr int TOP_EXPONENT = 14;  // of a line's largest element, once scaled
constexpr int LARGEST_SHIFT = 63; // so that the product of two scales is a normal float
constexpr float WHOLE = 0.25F;    // from here up, two halves lose nothing to their range
constexpr float LARGE = 128.0F;   // a dense line has 5/8 of its elements from here up
constexpr uint32_t FEWEST_WHOLE = 16;

// A thread holds this many steps' worth, 8 neighbouring elements of each.
constexpr int HELD = SPLIT_HELD_STEPS;
using Octet = Packet<float, 8>;

struct Census {
    uint32_t nonzero;
    uint32_t whole;
    uint32_t large;
};

// The block's 8 lines, four lanes to each. Its warps take the steps in turn.
class LineReader {
public:
    DEVICE LineReader(const pack_job &job, int64_t depth, int64_t batch, int64_t line)
        : stride_(job.source.depth_stride), depth_(line < job.lines ? static_cast<int>(depth) : 0),
          wide_(job.wide) {
        source_ = static_cast<const float *>(job.source.data) + (batch * job.source.batch_stride) +
                  (line * job.source.line_stride);
    }

    static DEVICE int step(int round, int i) {
        return (((round * HELD) + i) * static_cast<int>(blockDim.x / 32)) + (thread_index() / 32);
    }

    DEVICE void read(Octet (&held)[HELD], int round) const {
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            const int index = (step(round, i) * SPLIT_STEP) + (thread_index() % 4 * 8);
            if (wide_ && index + 8 <= depth_) {
                auto *halves = reinterpret_cast<Packet<float, 4> *>(&held[i]);
                halves[0] = packet_at<4>(source_, index);
                halves[1] = packet_at<4>(source_, index + 4);
            } else {
                const float *source = source_ + (index * stride_);
#pragma unroll
                for (int e = 0; e < 8; e++, source += stride_) {
                    held[i].at[e] = index + e < depth_ ? *source : 0;
                }
            }
        }
    }

private:
    const float *source_;
    int64_t stride_;
    int depth_;
    bool wide_;
};

// Combines a value over all the threads that share this one's line.
template <typename Combine>
DEVICE uint32_t over_line(uint32_t value, uint32_t (&of_warps)[SPLIT_MOST_WARPS][SPLIT_LINES],
                          Combine combine) {
    const auto over_lanes = [&](uint32_t own) {
        own = combine(own, __shfl_xor_sync(ALL_LANES, own, 1));
        return combine(own, __shfl_xor_sync(ALL_LANES, own, 2));
    };
    const int line = thread_index() % 32 / 4;
    value = over_lanes(value);
    if (thread_index() % 4 == 0) {
        of_warps[thread_index() / 32][line] = value;
    }
    __syncthreads();
    value = 0;
    for (uint32_t warp = threadIdx.x % 4; warp < blockDim.x / 32; warp += 4) {
        value = combine(value, of_warps[warp][line]);
    }
    return over_lanes(value);
}

// A packed step is 32 high halves, then their 32 low halves.
DEVICE void split_octet(const Octet &octet, float scale, char *step, Census &census) {
    Packet<uint32_t, 4> high;
    Packet<uint32_t, 4> low;
#pragma unroll
    for (int e = 0; e < 8; e += 2) {
        const float first = octet.at[e] * scale;
        const float second = octet.at[e + 1] * scale;
        const uint32_t pair = half_pair(first, second);
        high.at[e / 2] = pair;
        low.at[e / 2] = half_pair(first - widen(Half{static_cast<uint16_t>(pair)}),
                                  second - widen(Half{static_cast<uint16_t>(pair >> 16)}));
    }
#pragma unroll
    for (const float value : octet.at) {
        census.nonzero += value != 0 ? 1 : 0;
        census.whole += fabsf(value * scale) >= WHOLE ? 1 : 0;
        census.large += fabsf(value * scale) >= LARGE ? 1 : 0;
    }
    auto *place = reinterpret_cast<Packet<uint32_t, 4> *>(step) + (thread_index() % 4);
    place[0] = high;
    place[4] = low;
}

DEVICE float power_of_two(int exponent) {
    return __int_as_float((exponent + 127) << 23);
}

DEVICE line_summary summarise(const Census &census, int shift, int64_t depth) {
    if (census.nonzero == 0) {
        return {-1, -power_of_two(100)};
    }
    // An Inf or a NaN has the largest exponent of all.
    if (shift < -LARGEST_SHIFT || census.whole < FEWEST_WHOLE) {
        return {power_of_two(-shift), __int_as_float(0x7fffffff)};
    }
    const bool dense = 8 * int64_t{census.large} >= 5 * depth;
    const auto lossy = static_cast<float>(census.nonzero - census.whole);
    return {dense ? -power_of_two(-shift) : power_of_two(-shift),
            lossy * power_of_two(17) / static_cast<float>(depth)};
}

// Reads each line once for its largest element and once more to split it, going backward: the last
// round is still in registers, and those before it are most likely in a cache.
DEVICE void split(const pack_parameters &p) {
    __shared__ uint32_t of_warps[4][SPLIT_MOST_WARPS][SPLIT_LINES];
    uint32_t block = 0;
    const pack_job &job = job_of(p, block);
    const auto down =
        static_cast<uint32_t>((job.lines + BOX_LINES - 1) / BOX_LINES * (BOX_LINES / SPLIT_LINES));
    const int64_t batch = block / down;
    const int64_t line = (int64_t{block % down} * SPLIT_LINES) + (thread_index() % 32 / 4);
    const int steps = static_cast<int>(job.pitch / STEP_BYTES);
    const int rounds = ((steps - 1) / (HELD * static_cast<int>(blockDim.x / 32))) + 1;
    const LineReader reader(job, p.depth, batch, line);

    Octet held[HELD];
    uint32_t largest = 0;
    for (int round = 0; round < rounds; round++) {
        reader.read(held, round);
#pragma unroll
        for (int e = 0; e < 8 * HELD; e++) {
            largest = max(largest, __float_as_uint(held[e / 8].at[e % 8]) << 1);
        }
    }
    largest = over_line(largest, of_warps[0], [](uint32_t a, uint32_t b) { return max(a, b); });
    const int shift = min(TOP_EXPONENT + 127 - static_cast<int>(largest >> 24), LARGEST_SHIFT);

    Census census = {};
    char *packed = static_cast<char *>(job.packed) + (((batch * job.lines) + line) * job.pitch);
    for (int round = rounds - 1; round >= 0; round--) {
#pragma unroll
        for (int i = 0; i < HELD; i++) {
            const int64_t step = LineReader::step(round, i);
            if (step < steps && line < job.lines) {
                split_octet(held[i], power_of_two(shift), packed + (step * STEP_BYTES), census);
            }
        }
        if (round > 0) {
            reader.read(held, round - 1);
        }
    }
    const auto add = [](uint32_t a, uint32_t b) { return a + b; };
    census = {over_line(census.nonzero, of_warps[1], add),
              over_line(census.whole, of_warps[2], add), over_line(census.large, of_warps[3], add)};
    if (thread_index() < 32 && thread_index() % 4 == 0) {
        job.summaries[(batch * down * SPLIT_LINES) + line] = summarise(census, shift, p.depth);
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(COPY_THREADS)
    copy_16(const __grid_constant__ pack_parameters p) {
    copy<uint16_t>(p);
}

extern "C" __global__ void __launch_bounds__(COPY_THREADS)
    copy_32(const __grid_constant__ pack_parameters p) {
    copy<uint32_t>(p);
}

extern "C" __global__ void __launch_bounds__(COPY_THREADS)
    copy_64(const __grid_constant__ pack_parameters p) {
    copy<uint64_t>(p);
}

extern "C" __global__ void __launch_bounds__(32 * SPLIT_MOST_WARPS, 1)
    split_f32(const __grid_constant__ pack_parameters p) {
    await_earlier_kernels();
    fill_marks(p.marks, p.mark_words, 0, blockDim.x);
    const uint32_t splitting = p.jobs[0].blocks + p.jobs[1].blocks;
    if (blockIdx.x < splitting) {
        split(p);
    } else {
        probe_sum(p, static_cast<int>(blockIdx.x - splitting));
    }
}
