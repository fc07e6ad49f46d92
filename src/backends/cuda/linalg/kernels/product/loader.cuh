// One thread's share of reading an operand of a direct product, a step at a time, into registers.
//
// It reads packets of 16 bytes in the operand's `near` direction, the one with the shorter stride.
// Neighbouring threads take neighbouring packets, and a thread's own lie a pass apart in the `far`
// direction. What is outside the operand reads as zero.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_LOADER_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_LOADER_CUH

#include "packets.cuh"

// Where a tile's lines and its share of the depth begin in an operand.
template <typename T> struct Corner {
    const T *data;
    int lines; // that exist, at most the tile's
};

template <typename T, int Lines, int Depth, int Threads> class Loader {
public:
    static constexpr int width = PACKET_BYTES / sizeof(T);
    static constexpr int count = Lines * Depth / width / Threads;
    static_assert(count * width * Threads == Lines * Depth);

    DEVICE Loader(const direct_operand &operand, Corner<T> corner) : operand_(operand) {
        const int line = along() ? far<Depth>() : near<Lines>();
        index_ = along() ? near<Depth>() : far<Lines>();
        lines_left_ = corner.lines - line;
        source_ =
            corner.data + (line * operand.view.line_stride) + (index_ * operand.view.depth_stride);
    }

    DEVICE bool along() const { return operand_.along; }

    // Where the thread's first packet lies, and how far apart its others are, in a step that is
    // `Near` elements wide.
    template <int Near> static DEVICE int near() {
        return static_cast<int>(threadIdx.x * width % Near);
    }
    template <int Near> static constexpr int pass = Threads * width / Near;
    template <int Near> static DEVICE int far() {
        const int row = static_cast<int>(threadIdx.x * width / Near);
        // Short rows that are stored at once must be four apart to lie in different banks.
        return Near * sizeof(T) > 128 || pass<Near> < 8
                   ? row
                   : (row & ~5) | (row % 2 * 4) | (row / 4 % 2);
    }

    // Brings the step `ahead` of the next into L2. Its first `depth` indices exist.
    DEVICE void prefetch_step(int ahead, int depth) {
        each_packet(source_ + (ahead * Depth * operand_.view.depth_stride), depth,
                    [](Held &, const T *source, bool wanted) {
                        if (wanted) {
                            prefetch(source);
                        }
                    });
    }

    // Starts on the next step of a wide operand, away from its edges.
    DEVICE void load_whole() {
        valid_ = width;
        const T *source = source_;
#pragma unroll
        for (int i = 0; i < count; i++, source += operand_.pass_stride) {
            hold(held_[i], load_global<uint4>(source));
        }
        source_ += Depth * operand_.view.depth_stride;
    }

    // Starts on any next step.
    DEVICE void load(int depth) {
        valid_ = along() ? depth - index_ : lines_left_;
        if (operand_.wide && (narrow || valid_ >= width || valid_ <= 0)) {
            each_packet(source_, depth, [](Held &held, const T *source, bool wanted) {
                hold(held, wanted ? load_global<uint4>(source) : uint4{});
            });
        } else if constexpr (narrow) {
            load_halves(depth);
        } else {
            each_packet(source_, depth, [&](Held &held, const T *source, bool wanted) {
#pragma unroll
                for (int e = 0; e < width; e++, source += operand_.near_stride) {
                    held.at[e] = wanted && e < valid_ ? *source : 0;
                }
            });
        }
        source_ += Depth * operand_.view.depth_stride;
    }

    // Calls use(i, packet) with the packets of the latest step.
    template <typename Use> DEVICE void deliver(Use use) {
        if constexpr (narrow) {
            if (!operand_.wide || valid_ < width) {
                tidy_halves();
            }
        }
#pragma unroll
        for (int i = 0; i < count; i++) {
            use(i,
                reinterpret_cast<const Packet<Bits, width * sizeof(T) / sizeof(Bits)> &>(held_[i]));
        }
    }

private:
    static constexpr bool narrow = sizeof(T) == 2;
    using Held = std::conditional_t<narrow, Straddle, Packet<T, width>>;
    using Bits = std::conditional_t<narrow, uint32_t, T>;

    static DEVICE void hold(Held &held, uint4 words) { memcpy(&held, &words, sizeof words); }

    // Passes and steps are multiples of four elements, so all of a thread's packets share this.
    DEVICE int offset() const { return operand_.near_stride == 1 ? straddle_offset(source_) : 0; }

    template <typename Read> DEVICE void each_packet(const T *source, int depth, Read read) {
        const int depth_left = depth - index_;
        const int far_left = along() ? lines_left_ : depth_left;
        const int rows_apart = along() ? pass<Depth> : pass<Lines>;
        const int packets = min(depth_left, lines_left_) > 0 ? far_left : 0;
#pragma unroll
        for (int i = 0; i < count; i++, source += operand_.pass_stride) {
            read(held_[i], source, i * rows_apart < packets);
        }
    }

    DEVICE void load_halves(int depth) {
        if (operand_.near_stride == 1) {
            each_packet(source_, depth, [&](Straddle &held, const T *source, bool wanted) {
                held = load_straddle(source, offset(), 2 * valid_, wanted);
            });
            return;
        }
        // Other strides are rare enough to be shifted in one element at a time.
#pragma unroll 1
        for (int e = 0; e < width; e++) {
            each_packet(source_ + (e * operand_.near_stride), depth,
                        [&](Straddle &held, const T *source, bool wanted) {
                            held.words[4] =
                                wanted && e < valid_ ? load_global<uint16_t>(source) : 0;
                            store_packet(held.words, 0, realign(held, 2));
                        });
        }
    }

    DEVICE void tidy_halves() {
        Words mask = {{~0U, ~0U, ~0U, ~0U}};
        keep_first(mask, 2 * min(valid_, width));
#pragma unroll
        for (Straddle &held : held_) {
            const Words packet = realign(held, offset());
#pragma unroll
            for (int i = 0; i < 4; i++) {
                held.words[i] = packet.at[i] & mask.at[i];
            }
        }
    }

    const direct_operand &operand_;
    const T *source_;
    int index_;
    int lines_left_;
    int valid_ = 0; // elements from this thread's first on, in the near direction
    Held held_[count] = {};
};

#endif
