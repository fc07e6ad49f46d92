// Products on Hopper's tensor cores.
//
// A block stays on its multiprocessor and makes tiles of 128 rows by 64, 128 or 256 columns. One
// thread keeps a ring of stages full with the copy engine, running ahead into the next tile. Two
// warpgroups multiply 64 rows each, and hand their results back to the copy engine strip by strip.
// L2 cannot feed every multiprocessor at full speed, so blocks may work in pairs, one above the
// other: each fetches half of B for both.
#include "hopper.cuh"

namespace {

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
        corner = {matrix, part.batch, ((row * p_.cluster) + rank) * TENSOR_TILE_ROWS,
                  (p_.stairs.of_columns ? tread : along) * Columns};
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

template <int Columns>
DEVICE void load_stage(const hopper_parameters &p, const Ring<Columns> &ring, const Strip &corner,
                       int index) {
    barrier_expect(ring.full(), Ring<Columns>::stage_bytes);
#pragma unroll
    for (int line = 0; line < TENSOR_TILE_ROWS; line += BOX_LINES) {
        box_load(ring.a() + (line * STEP_BYTES),
                 box_of(p.a_map, p.product.a, corner.batch, corner.row + line, index), ring.full());
    }
#pragma unroll
    for (int line = 0; line < Columns; line += BOX_LINES) {
        const Box box = box_of(p.b_map, p.product.b, corner.batch, corner.column + line, index);
        if (p.cluster == 1) {
            box_load(ring.b() + (line * STEP_BYTES), box, ring.full());
        } else if (line / BOX_LINES % 2 == blockIdx.x % 2) {
            box_load_for_pair(ring.b() + (line * STEP_BYTES), box, ring.full());
        }
    }
}

template <Method method, int Columns>
DEVICE void produce(const hopper_parameters &p, Ring<Columns> ring) {
    constexpr int step_elements = STEP_BYTES / (method == Method::tf32 ? 4 : 2);
    Tour<Columns> tour(p);
    Strip corner;
    int first_step = 0;
    int steps = 0;
    while (tour.next(corner, first_step, steps)) {
#pragma unroll 1
        for (int step = first_step; step < first_step + steps; step++, ring.advance()) {
            ring.await_empty();
            load_stage(p, ring, corner, step * step_elements);
        }
    }
    // The block must outlive the last arrivals of its partner's warps.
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

// One step's products stay in flight while the next are issued.
template <typename Form, int Columns>
DEVICE void accumulate(float (&sums)[Columns / 2], Ring<Columns> &ring, uint32_t a_offset,
                       int steps, int cluster) {
    constexpr int a_quarter = Form::a_by_depth ? BOX_BYTES / 4 : STEP_BYTES / 4;
    constexpr int b_quarter = Form::b_by_depth ? BOX_BYTES / 4 : STEP_BYTES / 4;
    uint32_t previous = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        const uint64_t a = describe(ring.a() + a_offset);
        const uint64_t b = describe(ring.b());
        ring.await_full();
        products_begin();
#pragma unroll
        for (int quarter = 0; quarter < 4; quarter++) {
            product<Form>(sums, a + (quarter * a_quarter / 16), b + (quarter * b_quarter / 16),
                          step > 0 || quarter > 0);
        }
        products_commit();
        await_products<1>();
        if (step > 0) {
            release(previous, cluster);
        }
        previous = ring.empty();
    }
    await_products<0>();
    pin(sums);
    release(previous, cluster);
}

template <ingot_type Type, int Columns>
DEVICE void accumulate_halves(float (&sums)[Columns / 2], Ring<Columns> &ring, uint32_t a_offset,
                              int steps, const hopper_parameters &p) {
    if (p.product.a.by_depth && p.product.b.by_depth) {
        accumulate<ProductForm<Type, true, true>>(sums, ring, a_offset, steps, p.cluster);
    } else if (p.product.a.by_depth) {
        accumulate<ProductForm<Type, true, false>>(sums, ring, a_offset, steps, p.cluster);
    } else if (p.product.b.by_depth) {
        accumulate<ProductForm<Type, false, true>>(sums, ring, a_offset, steps, p.cluster);
    } else {
        accumulate<ProductForm<Type>>(sums, ring, a_offset, steps, p.cluster);
    }
}

// The tensor cores truncate, so each step starts from zero, small products first, and is added to
// the sums with rounding. Registers hold a step of 128 columns at most; one warpgroup adds while
// the other multiplies.
template <int Columns>
DEVICE void accumulate_split(float (&sums)[Columns / 2], Ring<Columns> &ring, uint32_t a_offset,
                             int steps, int cluster) {
    constexpr int width = Columns < 128 ? Columns : 128;
    constexpr int quarters[6][2] = {{2, 0}, {0, 2}, {3, 1}, {1, 3}, {0, 0}, {1, 1}};
    float of_step[width / 2];
#pragma unroll
    for (float &sum : sums) {
        sum = 0;
    }
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        const uint64_t a = describe(ring.a() + a_offset);
        ring.await_full();
#pragma unroll
        for (int column = 0; column < Columns; column += width) {
            const uint64_t b = describe(ring.b() + (column * STEP_BYTES));
            pin(of_step);
            products_begin();
#pragma unroll
            for (int i = 0; i < 6; i++) {
                product<ProductForm<INGOT_F16>>(of_step, a + (2 * quarters[i][0]),
                                                b + (2 * quarters[i][1]), i > 0);
            }
            products_commit();
            await_products<0>();
            pin(of_step);
            if (column + width == Columns) {
                release(ring.empty(), cluster);
            }
#pragma unroll
            for (int i = 0; i < width / 2; i++) {
                sums[(column / 2) + i] += of_step[i];
            }
        }
    }
}

// Storing

// Sends a warp's strips through its two slabs in turn, so that it fills one while the other drains.
class StripWriter {
public:
    DEVICE StripWriter(const hopper_parameters &p, char *slabs) : p_(p), slabs_(slabs) {}

    template <Method method> DEVICE void write(const StripSums &sums, const Strip &strip) {
        const product_output &output = p_.product.output;
        const auto alpha = static_cast<float>(output.alpha);
        if (!p_.mapped_output ||
            !all_wanted(output, strip.row, strip.column, STRIP_ROWS, STRIP_COLUMNS)) {
            await_box_stores<0>();
            store_strip<method>(slabs_, sums, output, strip);
        } else if (method != Method::half || output.type == INGOT_F32) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                send(strip, 32 * half, [&](char *slab) { fill_slab(slab, sums, half, alpha); });
            }
        } else if (output.type == INGOT_F16) {
            send(strip, 0, [&](char *slab) { fill_narrow<half_pair>(slab, sums, alpha); });
        } else {
            send(strip, 0, [&](char *slab) { fill_narrow<bfloat_pair>(slab, sums, alpha); });
        }
    }

private:
    template <uint32_t (*Round)(float, float)>
    static DEVICE void fill_narrow(char *slab, const StripSums &sums, float alpha) {
#pragma unroll
        for (int i = 0; i < STRIP_SUMS; i += 2) {
            const int place =
                swizzled((lane_index() / 4) + (i % 4 * 4), (i / 4 * 16) + (lane_index() % 4 * 4));
            *reinterpret_cast<uint32_t *>(slab + place) =
                Round(alpha * sums[i], alpha * sums[i + 1]);
        }
    }

    template <typename Fill> DEVICE void send(const Strip &strip, int offset, Fill fill) {
        char *slab = slabs_ + turn_;
        turn_ ^= SLAB_BYTES;
        await_box_stores<1>();
        __syncwarp();
        fill(slab);
        publish_to_copy_engine();
        __syncwarp();
        if (lane_index() == 0) {
            box_store({&p_.c_map, strip.column + offset, strip.row, strip.matrix},
                      shared_address(slab), p_.product.output.beta != 0);
        }
    }

    const hopper_parameters &p_;
    char *slabs_;
    int turn_ = 0;
};

// Fetches what the guard will need into L1, which the copy engine leaves alone.
template <int Columns>
DEVICE void prefetch_summaries(const tensor_parameters &p, const Strip &strip) {
    const bool of_a = lane_index() == 31;
    const int64_t lines = of_a ? p.output.rows : p.output.columns;
    const int line = of_a ? strip.row : strip.column + (16 * lane_index() % Columns);
    if (line < lines) {
        asm volatile(
            "prefetch.global.L1 [%0];" ::"l"(summaries_of(of_a ? p.a : p.b, strip.batch) + line));
    }
}

template <Method method, int Columns>
DEVICE void consume(const hopper_parameters &p, Ring<Columns> ring, char *slabs) {
    const int warp = consumer_warp();
    const uint32_t a_offset = warp / 4 * BOX_BYTES;
    StripWriter writer(p, &slabs[warp * 2 * SLAB_BYTES]);
    Tour<Columns> tour(p);
    Strip strip;
    int first_step = 0;
    int steps = 0;
    while (tour.next(strip, first_step, steps)) {
        strip.row += warp * STRIP_ROWS;
        float sums[Columns / 2];
        if constexpr (method == Method::split) {
            prefetch_summaries<Columns>(p.product, strip);
            accumulate_split(sums, ring, a_offset, steps, p.cluster);
        } else if constexpr (method == Method::tf32) {
            accumulate<ProductForm<INGOT_F32>>(sums, ring, a_offset, steps, p.cluster);
        } else if (p.product.bfloat) {
            accumulate_halves<INGOT_BF16>(sums, ring, a_offset, steps, p);
        } else {
            accumulate_halves<INGOT_F16>(sums, ring, a_offset, steps, p);
        }
#pragma unroll
        for (int i = 0; i < Columns / 2; i += STRIP_SUMS, strip.column += STRIP_COLUMNS) {
            auto &of_strip = reinterpret_cast<StripSums &>(sums[i]);
            if (any_wanted(p.product.output, strip.row, strip.column, STRIP_ROWS, STRIP_COLUMNS) &&
                (method != Method::split || accept_strip(of_strip, p.product, strip))) {
                writer.write<method>(of_strip, strip);
            }
        }
    }
    await_box_stores<0>();
}

template <Method method, int Columns> DEVICE void multiply(const hopper_parameters &p) {
    extern __shared__ char shared_memory[];
    char *const memory = shared_memory + (-shared_address(shared_memory) % 1024);
    const Ring<Columns> ring(shared_address(memory));
    if (thread_index() == 0) {
        map_prefetch(&p.a_map);
        map_prefetch(&p.b_map);
        Ring<Columns> place = ring;
        for (int stage = 0; stage < Ring<Columns>::stages; stage++, place.advance()) {
            barrier_create(place.full(), 1);
            barrier_create(place.empty(), CONSUMER_WARPS * p.cluster);
        }
    }
    barriers_publish();
    await_earlier_kernels();
    if (consumer_warp() < 0) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        if (thread_index() == 0) {
            produce<method>(p, ring);
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        consume<method>(p, ring, memory + HOPPER_STAGE_BYTES);
    }
}

} // namespace

#define KERNEL(method, columns)                                                      \
    extern "C" __global__ void __launch_bounds__(HOPPER_THREADS, 1)                  \
        multiply_##method##_##columns(const __grid_constant__ hopper_parameters p) { \
        multiply<Method::method, columns>(p);                                        \
    }
#define KERNELS(method) KERNEL(method, 64) KERNEL(method, 128) KERNEL(method, 256)

KERNELS(half)
KERNELS(tf32)
KERNELS(split)
