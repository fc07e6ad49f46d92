// Products on Hopper's warpgroup instructions. Each warp gets a row of strips, and hands its
// results back to the copy engine strip by strip.
#include "pipeline.cuh"

namespace {

// One step's products stay in flight while the next are issued.
template <typename Form, int Boxes, int Rows, int Columns>
DEVICE void accumulate(float (&sums)[Boxes][Columns / 2], Ring<Rows, Columns> &ring,
                       uint32_t a_offset, int steps, int cluster) {
    constexpr int a_quarter = Form::a_by_depth ? BOX_BYTES / 4 : STEP_BYTES / 4;
    constexpr int b_quarter = Form::b_by_depth ? BOX_BYTES / 4 : STEP_BYTES / 4;
    uint32_t previous = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        const uint32_t a = describe(ring.a() + a_offset);
        const uint32_t b = describe(ring.b());
        ring.await_full();
        products_begin();
#pragma unroll
        for (int quarter = 0; quarter < 4; quarter++) {
#pragma unroll
            for (int box = 0; box < Boxes; box++) {
                product<Form>(sums[box], a + (((2 * box * BOX_BYTES) + (quarter * a_quarter)) / 16),
                              b + (quarter * b_quarter / 16), true);
            }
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

template <ingot_type Type, int Boxes, int Rows, int Columns>
DEVICE void accumulate_halves(float (&sums)[Boxes][Columns / 2], Ring<Rows, Columns> &ring,
                              uint32_t a_offset, int steps, const hopper_parameters &p) {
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

// The tensor cores cannot transpose tf32, so an A that lies by depth goes through registers. One
// warpgroup reads while the other multiplies.
template <int Columns>
DEVICE void accumulate_held(float (&sums)[Columns / 2], Ring<TENSOR_TILE_ROWS, Columns> &ring,
                            int warp, int steps, int cluster) {
    const auto place = [&](int i) {
        const int line = (warp % 2 * STRIP_ROWS) + (lane_index() / 4) + (i % 2 * 8);
        return (warp / 2 * BOX_BYTES / 2) + swizzled((lane_index() % 4) + (i / 2 * 4), 4 * line);
    };
    const int places[4] = {place(0), place(1), place(2), place(3)};
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        const uint32_t b = describe(ring.b());
        uint32_t held[4][4];
        ring.await_full();
#pragma unroll
        for (int i = 0; i < 16; i++) {
            asm volatile("ld.shared.b32 %0, [%1];"
                         : "=r"(held[i / 4][i % 4])
                         : "r"(ring.a() + places[i % 4] + (i / 4 * 8 * STEP_BYTES))
                         : "memory");
        }
        products_begin();
#pragma unroll
        for (int quarter = 0; quarter < 4; quarter++) {
            held_product(sums, held[quarter], b + (quarter * STEP_BYTES / 4 / 16));
        }
        products_commit();
        await_products<0>();
        pin(sums);
        release(ring.empty(), cluster);
    }
}

// The tensor cores truncate, so each step starts from zero, small products first, and is added to
// the sums with rounding. Registers hold a step of 128 columns at most; one warpgroup adds while
// the other multiplies.
template <int Columns>
DEVICE void accumulate_split(float (&sums)[Columns / 2], Ring<TENSOR_TILE_ROWS, Columns> &ring,
                             uint32_t a_offset, int steps, int cluster) {
    constexpr int width = Columns < 128 ? Columns : 128;
    constexpr int quarters[6][2] = {{2, 0}, {0, 2}, {3, 1}, {1, 3}, {0, 0}, {1, 1}};
    float of_step[width / 2];
#pragma unroll 1
    for (int step = 0; step < steps; step++, ring.advance()) {
        const uint32_t a = describe(ring.a() + a_offset);
        ring.await_full();
#pragma unroll
        for (int column = 0; column < Columns; column += width) {
            const uint32_t b = describe(ring.b() + (column * STEP_BYTES));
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

    template <Method method, int Count>
    DEVICE void write_row(float (&sums)[Count], const Strip &strip) {
        const product_output &output = p_.product.output;
        const bool mapped = strip.column + (2 * Count) <= p_.mapped_columns;
        if (method != Method::half || !mapped || output.type == INGOT_F32) {
            for_each_strip(sums, strip, output, [&](StripSums &of_strip, const Strip &at) {
                if (method != Method::split || accept_strip(of_strip, p_.product, at)) {
                    write<method>(of_strip, at, mapped);
                }
            });
        } else if (output.type == INGOT_F16) {
            write_narrow<half_pair>(sums, strip);
        } else {
            write_narrow<bfloat_pair>(sums, strip);
        }
    }

private:
    template <Method method>
    DEVICE void write(const StripSums &sums, const Strip &strip, bool mapped) {
        const product_output &output = p_.product.output;
        if (!mapped ||
            !within_diagonals(output, strip.row, strip.column, STRIP_ROWS, STRIP_COLUMNS)) {
            await_box_stores<0>();
            store_strip<method>(slabs_, sums, output, strip);
            return;
        }
#pragma unroll
        for (int half = 0; half < 2; half++) {
            send(strip, 32 * half, [&](char *slab) {
                fill_slab(slab, sums, half, static_cast<float>(output.alpha));
            });
        }
    }

    // A whole row of strips to a mapped 16-bit output. The copy engine drops what lies outside.
    template <uint32_t (*Round)(float, float), int Count>
    DEVICE void write_narrow(const float (&sums)[Count], const Strip &strip) {
        const auto alpha = static_cast<float>(p_.product.output.alpha);
#pragma unroll
        for (int first = 0; first < Count; first += STRIP_SUMS) {
            uint32_t pairs[4][4];
#pragma unroll
            for (int i = 0; i < STRIP_SUMS; i += 2) {
                pairs[i / 8][i / 2 % 4] =
                    Round(alpha * sums[first + i], alpha * sums[first + i + 1]);
            }
            send(strip, 2 * first, [&](char *slab) {
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    store_blocks(
                        slab + swizzled(lane_index() % 16, (32 * i) + (lane_index() / 16 * 16)),
                        pairs[i]);
                }
            });
        }
    }

    template <typename Fill> DEVICE void send(const Strip &strip, int offset, Fill fill) {
        char *slab = slabs_ + turn_;
        turn_ ^= SLAB_BYTES;
        await_box_stores<1>();
        __syncwarp();
        fill(slab);
        fence_copy_engine();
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

template <Method method, int Rows, int Columns, Feed feed>
DEVICE void multiply(const hopper_parameters &p) {
    const int warp = consumer_warp();
    const uint32_t a_offset = warp / 4 * BOX_BYTES;
    StripWriter writer(p, &pipeline_memory()[HOPPER_STAGE_BYTES + (warp * 2 * SLAB_BYTES)]);
    constexpr int step_elements = STEP_BYTES / (method == Method::tf32 ? 4 : 2);
    constexpr bool probed = method == Method::split;
    constexpr int boxes = (Rows + TENSOR_TILE_ROWS - 1) / TENSOR_TILE_ROWS;
    run_pipeline<step_elements, Rows, Columns, feed, probed>(
        p, [&](Ring<Rows, Columns> &ring, Strip strip, int steps) {
            strip.row += warp * STRIP_ROWS;
            float sums[boxes][Columns / 2] = {};
            pin(sums);
            if constexpr (method == Method::split) {
                prefetch_summaries<Columns>(p.product, strip);
                accumulate_split(sums[0], ring, a_offset, steps, p.cluster);
            } else if constexpr (method == Method::tf32) {
                if (p.product.a.by_depth) {
                    accumulate_held(sums[0], ring, warp, steps, p.cluster);
                } else {
                    accumulate<ProductForm<INGOT_F32>>(sums, ring, a_offset, steps, p.cluster);
                }
            } else if (p.product.bfloat) {
                accumulate_halves<INGOT_BF16>(sums, ring, a_offset, steps, p);
            } else {
                accumulate_halves<INGOT_F16>(sums, ring, a_offset, steps, p);
            }
#pragma unroll
            for (int box = 0; box < boxes; box++, strip.row += TENSOR_TILE_ROWS) {
                writer.write_row<method>(sums[box], strip);
            }
        });
}

} // namespace

#define KERNEL(method, rows, columns, feed)                         \
    extern "C" __global__ void __launch_bounds__(HOPPER_THREADS, 1) \
        multiply_##method##_##rows##x##columns##_##feed(            \
            const __grid_constant__ hopper_parameters p) {          \
        multiply<Method::method, rows, columns, Feed::feed>(p);     \
    }
#define KERNELS(method)             \
    KERNEL(method, 128, 64, engine) \
    KERNEL(method, 128, 128, engine) KERNEL(method, 128, 256, engine)

KERNELS(half)
KERNEL(half, 128, 192, engine)
KERNEL(half, 64, 64, engine)
KERNEL(half, 256, 128, engine)
KERNEL(half, 256, 128, shifted)
KERNEL(half, 128, 128, shifted)
KERNELS(tf32)
KERNELS(split)
