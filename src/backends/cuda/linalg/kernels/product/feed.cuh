// Filling the stages of a persistent kernel on Hopper with the copy engine.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FEED_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FEED_CUH

#include "probe.cuh"
#include "ring.cuh"

constexpr int FEED_WARPS = 4;

// The compiler can keep a value that comes from one lane in a uniform register.
DEVICE int uniform_warp() {
    return __shfl_sync(ALL_LANES, thread_index() / 32, 0);
}

// Boxes that lie wholly outside an operand are left out: they would only feed unwanted sums.
DEVICE int boxes_within(int64_t lines, int first, int most) {
    return max(0, min(static_cast<int>(lines) - first + BOX_LINES - 1, most)) / BOX_LINES;
}

// A warp's boxes of one tile, step after step. An instruction takes a lone warp several cycles, and
// a small tile's step only a few hundred, so the warps share the boxes and work out all that they
// can beforehand. The blocks that share a box each fetch some of its rows for all.
template <int StepElements, int Rows, int Columns> class Boxes {
public:
    DEVICE Boxes(const hopper_parameters &p, const Strip &corner, int first_step) {
        // A box that lies by depth is square, so tf32 needs two for each warpgroup.
        const int a_lines = StepElements == 32 && p.product.a.by_depth ? 32 : BOX_LINES;
        const int a_boxes = Rows / a_lines;
        const int warp = uniform_warp();
#pragma unroll
        for (int i = 0; i < count; i++) {
            const int number = warp + (i * FEED_WARPS);
            const bool of_a = number < a_boxes;
            const int line = of_a ? number * a_lines : (number - a_boxes) * BOX_LINES;
            const tensor_operand &operand = of_a ? p.product.a : p.product.b;
            const int first = of_a ? corner.row : corner.column;
            const int lines =
                static_cast<int>(of_a ? p.product.output.rows : p.product.output.columns);
            const int piece_rows =
                (of_a ? a_lines : int{BOX_LINES}) >> (of_a ? p.across_log2 : p.down_log2);
            const int skipped = piece_rows * (of_a ? column_in_cluster(p) : row_in_cluster(p));
            const int index = first_step * StepElements;
            const bool wanted =
                (of_a || line < Columns) && first + (line / BOX_LINES * BOX_LINES) < lines;
            copies_[i] = {.box = {of_a ? &p.a_map : &p.b_map,
                                  operand.by_depth ? first + line : index,
                                  skipped + (operand.by_depth ? index : first + line),
                                  operand.batch_pitch == 0 ? 0 : corner.batch},
                          .inner_step = operand.by_depth ? 0 : StepElements,
                          .outer_step = operand.by_depth ? StepElements : 0,
                          .place = ((of_a ? 0 : Rows) + line + skipped) * STEP_BYTES,
                          .sharers = wanted ? (of_a ? row_of_blocks(p) : column_of_blocks(p)) : 0};
        }
        const int boxes = boxes_within(p.product.output.rows, corner.row, Rows) +
                          boxes_within(p.product.output.columns, corner.column, Columns);
        bytes_ = warp == 0 ? boxes * BOX_BYTES : 0;
    }

    // Each warp arrives at the barrier, so that none can fall a lap behind.
    DEVICE void load_step(uint32_t stage, uint32_t full) {
        if (is_elected()) {
            barrier_expect(full, bytes_);
#pragma unroll
            for (const Copy &copy : copies_) {
                if ((copy.sharers & (copy.sharers - 1)) != 0) {
                    box_load_for(copy.sharers, stage + copy.place, copy.box, full);
                } else if (copy.sharers != 0) {
                    box_load(stage + copy.place, copy.box, full);
                }
            }
        }
#pragma unroll
        for (Copy &copy : copies_) {
            copy.box.inner += copy.inner_step;
            copy.box.outer += copy.outer_step;
        }
    }

private:
    static constexpr int most_boxes =
        (Rows / (StepElements == 32 ? 32 : BOX_LINES)) + (Columns / BOX_LINES);
    static constexpr int count = (most_boxes + FEED_WARPS - 1) / FEED_WARPS;

    struct Copy {
        Box box;
        int inner_step;
        int outer_step;
        int place;
        int sharers; // a bit for each block of the cluster that gets it
    };

    Copy copies_[count];
    int bytes_;
};

// Steps are on their way before the probes' verdict is read, which hides the wait for it.
DEVICE int steps_before_verdict(int steps) {
    return min(steps, 3);
}

template <int StepElements, bool Probed, int Rows, int Columns>
DEVICE void feed_by_engine(const hopper_parameters &p, Ring<Rows, Columns> &ring) {
    Tour<Rows, Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    for (bool first = true; tour.next(corner, first_step, steps); first = false) {
        Boxes<StepElements, Rows, Columns> boxes(p, corner, first_step);
        await_start(first);
#pragma unroll 1
        for (int step = 1; step <= steps; step++) {
            ring.await_empty();
            boxes.load_step(ring.a(), ring.full());
            ring.advance();
            if (Probed && first && step == steps_before_verdict(steps) &&
                is_left_to_repair(p.product)) {
                return;
            }
        }
    }
}

#endif
