// The frame of the persistent kernels on Hopper.
//
// A block stays on its multiprocessor and makes tiles of 128 rows by 64 to 256 columns. One thread
// keeps a ring of stages full with the copy engine, running ahead into the next tile, and two
// warpgroups multiply 64 rows each. L2 cannot feed every multiprocessor at full speed, so blocks
// may work in pairs. One above the other, each fetches half of B for both; abreast, half of A.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PIPELINE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PIPELINE_CUH

#include "hopper.cuh"
#include "probe.cuh"

constexpr int A_BYTES = TENSOR_TILE_ROWS * STEP_BYTES;
constexpr int CONSUMER_WARPS = 8;

// The stages and their barriers, and one thread's place in the ring.
template <int Columns> class Ring {
public:
    static constexpr int stage_bytes = A_BYTES + (Columns * STEP_BYTES);
    static constexpr int stages = HOPPER_STAGE_BYTES / stage_bytes;

    DEVICE explicit Ring(uint32_t base) : base_(base) {}

    DEVICE uint32_t a() const { return base_ + (stage_ * stage_bytes); }
    DEVICE uint32_t b() const { return a() + A_BYTES; }
    DEVICE uint32_t full() const {
        return base_ + HOPPER_STAGE_BYTES + HOPPER_SLAB_BYTES + (16 * stage_);
    }
    DEVICE uint32_t empty() const { return full() + 8; }
    DEVICE void await_full() const { barrier_wait(full(), lap_); }
    DEVICE void await_empty() const { barrier_wait(empty(), lap_ ^ 1); }

    DEVICE void advance() {
        if (++stage_ == stages) {
            stage_ = 0;
            lap_ ^= 1;
        }
    }

private:
    uint32_t base_;
    uint32_t stage_ = 0;
    uint32_t lap_ = 0;
};

// The tiles of this block, in order. They are numbered by groups of a few treads, so that those in
// flight share lines in L2: first across the treads as far as the shortest goes, then what is left
// of each.
template <int Columns> class Tour {
public:
    DEVICE explicit Tour(const hopper_parameters &p)
        : p_(p), index_(blockIdx.x >> (p.cluster - 1)) {}

    DEVICE bool next(Strip &corner, int &first_step, int &steps) {
        if (index_ >= p_.product.grid.tiles) {
            return false;
        }
        const uint32_t matrix = index_ / p_.tiles_per_matrix;
        if (group_start_ <= matrix * p_.tiles_per_matrix) {
            group_start_ = matrix * p_.tiles_per_matrix;
            first_tread_ = 0;
        }
        int tread = 0;
        int along = 0;
        locate(tread, along);
        const int row = p_.stairs.of_columns ? along : tread;
        const int rank = static_cast<int>(blockIdx.x) & (p_.cluster - 1);
        const Part part = part_of(p_.product.grid, matrix);
        const int column = p_.stairs.of_columns ? tread : along;
        corner = {matrix, part.batch,
                  (p_.abreast ? row : (row * p_.cluster) + rank) * TENSOR_TILE_ROWS,
                  (p_.abreast ? (column * p_.cluster) + rank : column) * Columns};
        first_step = static_cast<int>(part.begin);
        steps = static_cast<int>(part.depth);
        index_ += gridDim.x >> (p_.cluster - 1);
        return true;
    }

private:
    static constexpr int group = 8;

    DEVICE int group_size() const {
        int size = 0;
#pragma unroll
        for (int i = 0; i < group; i++) {
            const int tread = first_tread_ + i;
            size += tread < p_.stairs.treads ? tread_length(&p_.stairs, tread) : 0;
        }
        return size;
    }

    DEVICE void locate(int &tread, int &along) {
        for (uint32_t size = group_size(); index_ - group_start_ >= size; size = group_size()) {
            group_start_ += size;
            first_tread_ += group;
        }
        const int treads = min(group, p_.stairs.treads - first_tread_);
        const int shortest = tread_length(&p_.stairs, first_tread_);
        const int place = static_cast<int>(index_ - group_start_);
        if (place < treads * shortest) {
            along = place / treads;
            tread = first_tread_ + (place % treads);
            return;
        }
        along = place - ((treads - 1) * shortest);
        for (tread = first_tread_; along >= tread_length(&p_.stairs, tread); tread++) {
            along -= tread_length(&p_.stairs, tread) - shortest;
        }
    }

    const hopper_parameters &p_;
    uint32_t index_;
    uint32_t group_start_ = 0;
    int first_tread_ = 0;
};

// Loading

DEVICE Box box_of(const tensor_map &map, const tensor_operand &operand, uint32_t batch, int line,
                  int index) {
    return {&map, operand.by_depth ? line : index, operand.by_depth ? index : line,
            operand.batch_pitch == 0 ? 0 : batch};
}

// Boxes that lie wholly outside an operand are left out: they would only feed unwanted sums.
DEVICE int boxes_within(int64_t lines, int first, int most) {
    return max(0, min(static_cast<int>(lines) - first + BOX_LINES - 1, most)) / BOX_LINES;
}

// The blocks of a pair take turns at the boxes that they share.
DEVICE void fetch(uint32_t stage, int line, const Box &box, uint32_t full, bool shared) {
    if (!shared) {
        box_load(stage + (line * STEP_BYTES), box, full);
    } else if (line / BOX_LINES % 2 == blockIdx.x % 2) {
        box_load_for_pair(stage + (line * STEP_BYTES), box, full);
    }
}

template <int StepElements, int Columns>
DEVICE void load_stage(const hopper_parameters &p, const Ring<Columns> &ring, const Strip &corner,
                       int index) {
#pragma unroll
    for (int line = 0; line < TENSOR_TILE_ROWS; line += StepElements == 32 ? 32 : BOX_LINES) {
        // A box that lies by depth is square, so tf32 needs two for each warpgroup.
        if ((line % BOX_LINES == 0 || p.product.a.by_depth) &&
            corner.row + (line / BOX_LINES * BOX_LINES) < static_cast<int>(p.product.output.rows)) {
            fetch(ring.a(), line,
                  box_of(p.a_map, p.product.a, corner.batch, corner.row + line, index), ring.full(),
                  p.abreast);
        }
    }
#pragma unroll
    for (int line = 0; line < Columns; line += BOX_LINES) {
        if (corner.column + line < static_cast<int>(p.product.output.columns)) {
            fetch(ring.b(), line,
                  box_of(p.b_map, p.product.b, corner.batch, corner.column + line, index),
                  ring.full(), p.cluster > 1 && !p.abreast);
        }
    }
}

// Steps are on their way before the probes' verdict is read, which hides the wait for it.
DEVICE int steps_before_verdict(int steps) {
    return min(steps, 3);
}

template <int StepElements, bool Probed, int Columns>
DEVICE void produce(const hopper_parameters &p, Ring<Columns> &ring) {
    Tour<Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    for (bool first = true; tour.next(corner, first_step, steps); first = false) {
        const int boxes = boxes_within(p.product.output.rows, corner.row, TENSOR_TILE_ROWS) +
                          boxes_within(p.product.output.columns, corner.column, Columns);
        await_earlier_kernels();
#pragma unroll 1
        for (int step = first_step; step < first_step + steps; step++) {
            ring.await_empty();
            barrier_expect(ring.full(), boxes * BOX_BYTES);
            load_stage<StepElements>(p, ring, corner, step * StepElements);
            ring.advance();
            if (Probed && first && step + 1 == first_step + steps_before_verdict(steps) &&
                is_left_to_repair(p.product)) {
                return;
            }
        }
    }
}

// The block must outlive the last arrivals of its partner's warps.
template <int Columns> DEVICE void drain(Ring<Columns> &ring) {
#pragma unroll 1
    for (int stage = 0; stage < Ring<Columns>::stages; stage++, ring.advance()) {
        ring.await_empty();
    }
}

// Multiplying

// The compiler can keep a value that comes from one lane in a uniform register.
DEVICE int consumer_warp() {
    return __shfl_sync(ALL_LANES, thread_index() / 32, 0) - 4;
}

DEVICE void release(uint32_t empty, int cluster) {
    if (lane_index() < cluster) {
        barrier_arrive(empty, lane_index());
    }
}

// A warpgroup whose rows are all outside the output leaves shared memory to the other.
template <int Columns> DEVICE void pass_over(Ring<Columns> &ring, int steps, int cluster) {
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        ring.await_full();
        __syncwarp();
        release(ring.empty(), cluster);
    }
}

// Calls make(ring, corner, steps) in each consumer warp, for each of the block's tiles.
template <bool Probed, int Columns, typename Make>
DEVICE void consume(const hopper_parameters &p, Ring<Columns> ring, Make make) {
    Tour<Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    for (bool first = true; tour.next(corner, first_step, steps); first = false) {
        await_earlier_kernels();
        if (Probed && first && is_left_to_repair(p.product)) {
            fill_marks(p.product.marks, p.product.mark_words, 0x01010101, 32 * CONSUMER_WARPS);
            pass_over(ring, steps_before_verdict(steps), p.cluster);
            return;
        }
        if (corner.row + (consumer_warp() / 4 * BOX_LINES) < p.product.output.rows) {
            make(ring, corner, steps);
        } else {
            pass_over(ring, steps, p.cluster);
        }
    }
    await_box_stores<0>();
}

// The stages, then the slabs, then the barriers.
DEVICE char *pipeline_memory() {
    extern __shared__ __align__(1024) char swizzled_memory[];
    return swizzled_memory;
}

template <int StepElements, int Columns, bool Probed = false, typename Make>
DEVICE void run_pipeline(const hopper_parameters &p, Make make) {
    Ring<Columns> ring(shared_address(pipeline_memory()));
    if (thread_index() == 0) {
        map_prefetch(&p.a_map);
        map_prefetch(&p.b_map);
        if (p.mapped_columns > 0) {
            map_prefetch(&p.c_map);
        }
        Ring<Columns> place = ring;
        for (int stage = 0; stage < Ring<Columns>::stages; stage++, place.advance()) {
            barrier_create(place.full(), 1);
            barrier_create(place.empty(), CONSUMER_WARPS * p.cluster);
        }
    }
    barriers_publish();
    if (consumer_warp() < 0) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (thread_index() == 0) {
            produce<StepElements, Probed>(p, ring);
            drain(ring);
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume<Probed>(p, ring, make);
    }
}

#endif
