// The frame of the persistent kernels on Hopper.
//
// A block stays on its multiprocessor and makes tiles of 64 to 256 rows and columns. One warpgroup
// keeps a ring of stages full, running ahead into the next tile, and two others multiply 64 rows at
// a time. L2 cannot feed every multiprocessor at full speed, so blocks may work in a cluster: those
// abreast share the fetching of A, and those one above the other that of B.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PIPELINE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_PIPELINE_CUH

#include "feed.cuh"
#include "feed_shifted.cuh"

// How B gets to the stages.
enum class Feed : uint8_t { engine, shifted };

DEVICE int consumer_warp() {
    return uniform_warp() - FEED_WARPS;
}

DEVICE void release(uint32_t empty, int cluster) {
    if (lane_index() < cluster) {
        barrier_arrive(empty, lane_index());
    }
}

// A warpgroup whose rows are all outside the output leaves shared memory to the other.
template <int Rows, int Columns>
DEVICE void pass_over(Ring<Rows, Columns> &ring, int steps, int cluster) {
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        ring.await_full();
        __syncwarp();
        release(ring.empty(), cluster);
    }
}

// Calls make(ring, corner, steps) in each consumer warp, for each of the block's tiles.
template <bool Probed, int Rows, int Columns, typename Make>
DEVICE void consume(const hopper_parameters &p, Ring<Rows, Columns> ring, Make make) {
    Tour<Rows, Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    for (bool first = true; tour.next(corner, first_step, steps); first = false) {
        await_start(first);
        if (Probed && first && is_left_to_repair(p.product)) {
            fill_marks(p.product.marks, p.product.mark_words, 0x01010101, 32 * CONSUMER_WARPS);
            pass_over(ring, steps_before_verdict(steps), p.cluster);
            return;
        }
        const int own_row = consumer_warp() / 4 * BOX_LINES;
        if (own_row < Rows && corner.row + own_row < p.product.output.rows) {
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

// The block must outlive the last arrivals of its partners' warps.
template <int Rows, int Columns> DEVICE void drain(Ring<Rows, Columns> &ring) {
#pragma unroll 1
    for (int stage = 0; stage < Ring<Rows, Columns>::stages; stage++, ring.advance()) {
        ring.await_empty();
    }
}

// Two consumers do this, since the feeding warps have their first boxes to work out.
template <Feed feed, int Rows, int Columns>
DEVICE void prepare(const hopper_parameters &p, Ring<Rows, Columns> ring) {
    if (thread_index() == 32 * FEED_WARPS) {
        for (int stage = 0; stage < Ring<Rows, Columns>::stages; stage++, ring.advance()) {
            barrier_create(ring.full(), feed == Feed::engine ? FEED_WARPS : 2 * FEED_WARPS);
            barrier_create(ring.empty(), CONSUMER_WARPS * p.cluster);
        }
    } else if (thread_index() == 32 * (FEED_WARPS + 1)) {
        map_prefetch(&p.a_map);
        if (feed == Feed::engine) {
            map_prefetch(&p.b_map);
        }
        if (p.mapped_columns > 0) {
            map_prefetch(&p.c_map);
        }
    }
    __syncwarp();
}

template <int StepElements, int Rows, int Columns, Feed feed = Feed::engine, bool Probed = false,
          typename Make>
DEVICE void run_pipeline(const hopper_parameters &p, Make make) {
    // Without the shuffle, the compiler works the address out anew in each step.
    Ring<Rows, Columns> ring(__shfl_sync(ALL_LANES, shared_address(pipeline_memory()), 0));
    prepare<feed>(p, ring);
    barriers_publish();
    // The three warpgroups start with 168 registers each, and trade them.
    constexpr int feed_registers = feed == Feed::engine ? 40 : 104;
    if (consumer_warp() < 0) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(feed_registers));
        if constexpr (feed == Feed::shifted) {
            feed_shifted(p, ring);
        } else {
            feed_by_engine<StepElements, Probed>(p, ring);
        }
        if (thread_index() == 0) {
            drain(ring);
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(((3 * 168) - feed_registers) / 2));
        consume<Probed>(p, ring, make);
    }
}

#endif
