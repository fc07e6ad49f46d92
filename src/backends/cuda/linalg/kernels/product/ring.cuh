// What the warps of a persistent kernel on Hopper agree on: the ring of stages, and the order of
// the block's tiles.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_RING_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_RING_CUH

#include "hopper.cuh"

constexpr int CONSUMER_WARPS = 8;

// The stages and their barriers, and one thread's place in the ring.
template <int Rows, int Columns> class Ring {
public:
    static constexpr int stage_bytes = (Rows + Columns) * STEP_BYTES;
    static constexpr int stages = HOPPER_STAGE_BYTES / stage_bytes;

    DEVICE explicit Ring(uint32_t base) : base_(base) {}

    DEVICE uint32_t a() const { return base_ + (stage_ * stage_bytes); }
    DEVICE uint32_t b() const { return a() + (Rows * STEP_BYTES); }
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

// The blocks of a cluster are numbered row by row. Those of a row share A, and those of a column B.
DEVICE int cluster_log2(const hopper_parameters &p) {
    return p.across_log2 + p.down_log2;
}

DEVICE int row_in_cluster(const hopper_parameters &p) {
    return (static_cast<int>(blockIdx.x) & (p.cluster - 1)) >> p.across_log2;
}

DEVICE int column_in_cluster(const hopper_parameters &p) {
    return static_cast<int>(blockIdx.x) & ((1 << p.across_log2) - 1);
}

// A bit for each block in this one's row, and in its column.
DEVICE int row_of_blocks(const hopper_parameters &p) {
    return ((1 << (1 << p.across_log2)) - 1) << (row_in_cluster(p) << p.across_log2);
}

DEVICE int column_of_blocks(const hopper_parameters &p) {
    return p.first_column_of_blocks << column_in_cluster(p);
}

// What a warp must wait for before its first tile. It works that tile out meanwhile.
DEVICE void await_start(bool is_first_tile) {
    if (is_first_tile) {
        await_barriers();
        await_earlier_kernels();
    }
}

// The tiles of this block, in order. They are numbered by groups of a few treads, so that those in
// flight share lines in L2: first across the treads as far as the shortest goes, then what is left
// of each.
template <int Rows, int Columns> class Tour {
public:
    DEVICE explicit Tour(const hopper_parameters &p)
        : p_(p), index_(blockIdx.x >> cluster_log2(p)) {}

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
        const Part part = part_of(p_.product.grid, matrix);
        const int column = p_.stairs.of_columns ? tread : along;
        corner = {matrix, part.batch, ((row << p_.down_log2) + row_in_cluster(p_)) * Rows,
                  ((column << p_.across_log2) + column_in_cluster(p_)) * Columns};
        first_step = static_cast<int>(part.begin);
        steps = static_cast<int>(part.depth);
        index_ += gridDim.x >> cluster_log2(p_);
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

    // A block's first tile waits for this, so a rectangle takes a short cut.
    DEVICE void find_group() {
        if (tread_length(&p_.stairs, 0) == p_.stairs.longest) {
            const uint32_t size = group * p_.stairs.longest;
            const uint32_t groups = (index_ - group_start_) / size;
            group_start_ += groups * size;
            first_tread_ += static_cast<int>(groups) * group;
            return;
        }
        for (uint32_t size = group_size(); index_ - group_start_ >= size; size = group_size()) {
            group_start_ += size;
            first_tread_ += group;
        }
    }

    DEVICE void locate(int &tread, int &along) {
        find_group();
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

#endif
