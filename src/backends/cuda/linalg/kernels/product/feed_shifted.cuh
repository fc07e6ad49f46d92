// Filling the stages with a 16-bit B whose rows start anywhere, which the copy engine cannot take.
//
// Its packets go through registers to be shifted. While one step's are stored, the next step's are
// on their way to the registers, and those of two more to L2.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FEED_SHIFTED_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FEED_SHIFTED_CUH

#include "feed.cuh"
#include "packets.cuh"

// A step of the tile's lines is two boxes, and a thread has a packet in every 16th row of each. So
// all of its packets are shifted alike.
class ShiftedPackets {
public:
    static constexpr int lines = 2 * BOX_LINES;

    DEVICE ShiftedPackets(const tensor_parameters &p, const Strip &corner, int first_step)
        : by_depth_(p.b.by_depth), pitch_(p.b.pitch) {
        const int first_index = first_step * STEP_BYTES / 2;
        const int far = (by_depth_ ? first_index : corner.column) + row();
        const int near = (2 * (by_depth_ ? corner.column : first_index)) + byte();
        source_ = p.b.data + (corner.batch * p.b.batch_pitch) + (far * pitch_) + near;
        rows_left_ = static_cast<int>(by_depth_ ? p.depth_bytes / 2 : p.output.columns) - far;
        bytes_left_ = static_cast<int>(by_depth_ ? 2 * p.output.columns : p.depth_bytes) - near;
        offset_ = straddle_offset(source_);
    }

    // The eight threads of a row of packets take one of them each.
    DEVICE void look_ahead(int steps) const {
        const int i = byte() / PACKET_BYTES;
        const int rows = rows_on(i) + (by_depth_ ? steps * BOX_LINES : 0);
        const int bytes = bytes_on(i) - byte() + (by_depth_ ? 0 : steps * STEP_BYTES);
        if (rows < rows_left_ && bytes < bytes_left_) {
            prefetch(source_ + (rows * pitch_) + bytes);
        }
    }

    DEVICE void load() {
        for_each([&](int i, int bytes) {
            held_[i] = load_straddle(source_ + (rows_on(i) * pitch_) + bytes_on(i), offset_, bytes,
                                     bytes > 0);
        });
    }

    // Moves on to the next step too.
    DEVICE void store(uint32_t stage) {
        for_each([&](int i, int bytes) {
            Words words = realign(held_[i], offset_);
            if (bytes < PACKET_BYTES) {
                keep_first(words, bytes);
            }
            store_shared(stage + swizzled(row(), byte()) + (i * pass_rows * STEP_BYTES), words);
        });
        source_ += by_depth_ ? BOX_LINES * pitch_ : int64_t{STEP_BYTES};
        rows_left_ -= by_depth_ ? BOX_LINES : 0;
        bytes_left_ -= by_depth_ ? 0 : STEP_BYTES;
    }

private:
    static constexpr int pass_rows = 32 * FEED_WARPS * PACKET_BYTES / STEP_BYTES;
    static constexpr int per_box = BOX_LINES / pass_rows;
    static constexpr int count = lines / pass_rows;
    static_assert(count == STEP_BYTES / PACKET_BYTES);

    static DEVICE int row() { return thread_index() * PACKET_BYTES / STEP_BYTES; }
    static DEVICE int byte() { return thread_index() * PACKET_BYTES % STEP_BYTES; }
    DEVICE int rows_on(int i) const { return (by_depth_ ? i % per_box : i) * pass_rows; }
    DEVICE int bytes_on(int i) const { return by_depth_ ? i / per_box * STEP_BYTES : 0; }

    DEVICE int bytes_within(int i) const {
        const int bytes = rows_on(i) < rows_left_ ? bytes_left_ - bytes_on(i) : 0;
        return min(max(bytes, 0), int{PACKET_BYTES});
    }

    // Calls use(i, its bytes that lie in B). Away from B's edges, that count is a constant.
    template <typename Use> DEVICE void for_each(Use use) const {
        const bool all_whole = __all_sync(ALL_LANES, bytes_within(count - 1) == PACKET_BYTES) != 0;
        with_constant(all_whole, [&](auto whole) {
#pragma unroll
            for (int i = 0; i < count; i++) {
                use(i, decltype(whole)::value ? PACKET_BYTES : bytes_within(i));
            }
        });
    }

    const bool by_depth_;
    const int64_t pitch_;
    const char *source_;
    int rows_left_;
    int bytes_left_;
    int offset_;
    Straddle held_[count];
};

// Each warp arrives at a stage's barrier twice: for its boxes of A, and for its packets of B.
template <int Rows, int Columns>
DEVICE void feed_shifted(const hopper_parameters &p, Ring<Rows, Columns> &ring) {
    static_assert(Columns == ShiftedPackets::lines);
    Tour<Rows, Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    for (bool first = true; tour.next(corner, first_step, steps); first = false) {
        Boxes<STEP_BYTES / 2, Rows, 0> boxes(p, corner, first_step);
        ShiftedPackets packets(p.product, corner, first_step);
        packets.look_ahead(1);
        packets.look_ahead(2);
        await_start(first);
        packets.load();
#pragma unroll 1
        for (int step = 1; step <= steps; step++, ring.advance()) {
            ring.await_empty();
            boxes.load_step(ring.a(), ring.full());
            packets.store(ring.b());
            fence_copy_engine();
            __syncwarp();
            if (is_elected()) {
                barrier_arrive(ring.full());
            }
            if (step < steps) {
                packets.load();
                packets.look_ahead(2);
            }
        }
    }
}

#endif
