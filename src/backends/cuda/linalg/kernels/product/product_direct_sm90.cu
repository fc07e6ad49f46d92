// The direct products on Hopper's warpgroup instructions.
#include "direct.cuh"
#include "hopper.cuh"

namespace {

// Stages are boxes of 16-bit floats, swizzled as the copy engine would leave them. Each warpgroup
// makes 64 rows of the tile.
template <typename Shape> class WarpgroupEngine : public TensorEngine<float, Shape, 0> {
    static_assert(Shape::warp_rows == STRIP_ROWS && Shape::warp_columns == Shape::columns);

public:
    using Staged = char;

    static DEVICE void publish() { fence_copy_engine(); }

protected:
    static constexpr int count = Shape::columns / 2;
    using Sums = float[count];

    DEVICE Sums &sums() { return reinterpret_cast<Sums &>(this->sums_); }

    // Where in a stage the thread's first packet goes, and how far apart its others are.
    template <int Lines, typename Source> static DEVICE int first_place(const Source &loader) {
        const int near = Source::template near<Lines>();
        return loader.along() ? swizzled(Source::template far<Shape::depth>(),
                                         2 * Source::template near<Shape::depth>())
                              : (near / BOX_LINES * BOX_BYTES) +
                                    swizzled(Source::template far<Lines>(), near % BOX_LINES * 2);
    }

    template <int Lines, typename Source> static DEVICE int places_apart(const Source &loader) {
        constexpr int along = Source::template pass<Shape::depth>;
        constexpr int across = Source::template pass<Lines>;
        return STEP_BYTES * (loader.along() ? along : across);
    }

    // The compiler can keep a value that comes from one lane in a uniform register.
    static DEVICE uint32_t describe_stage(const char *stage) {
        return __shfl_sync(ALL_LANES, describe(shared_address(stage)), 0);
    }

    static DEVICE uint32_t describe_own(const char *a) {
        return describe_stage(&a[thread_index() / 128 * BOX_BYTES]);
    }

    // 16 of the depth, in a descriptor's units.
    template <bool Along> static constexpr int quarter = (Along ? STEP_BYTES : BOX_BYTES) / 4 / 16;
};

// f16 or bf16. A step is multiplied while the threads stage the next.
template <typename Shape> class HalvesEngine : public WarpgroupEngine<Shape> {
    using Base = WarpgroupEngine<Shape>;

public:
    template <int Lines> static constexpr int stage_size = STEP_BYTES * Lines;

    template <int Lines, typename Source> static DEVICE void put(char *stage, Source &loader) {
        char *const place = &stage[Base::template first_place<Lines>(loader)];
        const int apart = Base::template places_apart<Lines>(loader);
        loader.deliver([&](int i, const Words &packet) {
            *reinterpret_cast<Words *>(&place[i * apart]) = packet;
        });
    }

    DEVICE void multiply(const char *a, const char *b, const direct_parameters &p) {
        const uint32_t left = Base::describe_own(a);
        const uint32_t right = Base::describe_stage(b);
        Base::with_layouts(p, [&](auto a_along, auto b_along) {
            with_constant(p.bfloat, [&](auto bfloat) {
                start<ProductForm<decltype(bfloat)::value ? INGOT_BF16 : INGOT_F16,
                                  !decltype(a_along)::value, !decltype(b_along)::value>>(left,
                                                                                         right);
            });
        });
    }

    DEVICE void settle() {
        await_products<0>();
        pin(this->sums());
    }

private:
    template <typename Form> DEVICE void start(uint32_t a, uint32_t b) {
        pin(this->sums());
        products_begin();
#pragma unroll
        for (int i = 0; i < Shape::depth / 16; i++) {
            product<Form>(this->sums(), a + (i * Base::template quarter<!Form::a_by_depth>),
                          b + (i * Base::template quarter<!Form::b_by_depth>), true);
        }
        products_commit();
    }
};

constexpr int PLANES = 3;

// Makes every bit of a subnormal part of a normal bf16.
constexpr float LIFT = 0x1p24F;

// f32, with each element as the sum of three planes of bf16; docs/nvidia-products.md says why that
// is as accurate as fused multiply-adds on any data. A plane's step takes half of a box: of each
// row if the operand lies along its lines, and otherwise half of the rows.
template <typename Shape> class PlanesEngine : public WarpgroupEngine<Shape> {
    using Base = WarpgroupEngine<Shape>;
    static_assert(Shape::depth * 2 == BOX_LINES);

public:
    static constexpr bool in_planes = true;
    static constexpr bool repairs = true;
    template <int Lines> static constexpr int stage_size = 2 * STEP_BYTES * Lines;

    template <int Lines, typename Source> static DEVICE void put(char *stage, Source &loader) {
        const int own = Base::template first_place<Lines>(loader);
        const int apart = Base::template places_apart<Lines>(loader);
        char *const places[PLANES] = {&stage[own],
                                      &stage[own ^ ((loader.along() ? STEP_BYTES : BOX_BYTES) / 2)],
                                      &stage[own + (Lines * STEP_BYTES)]};
        loader.deliver([&](int i, Packet<float, 4> rest) {
#pragma unroll
            for (float &element : rest.at) {
                element *= LIFT;
            }
#pragma unroll
            for (char *place : places) {
                const uint2 pairs = {peel(rest.at[0], rest.at[1]), peel(rest.at[2], rest.at[3])};
                *reinterpret_cast<uint2 *>(&place[i * apart]) = pairs;
            }
        });
    }

    DEVICE void multiply(const char *a, const char *b, const direct_parameters &p) {
        const uint32_t left = Base::describe_own(a);
        const uint32_t right = Base::describe_stage(b);
        this->with_layouts(p, [&](auto a_along, auto b_along) {
            multiply_laid<decltype(a_along)::value, decltype(b_along)::value>(left, right);
        });
    }

    DEVICE void spill(float *tile) {
#pragma unroll
        for (int i = 0; i < count; i++) {
            sums()[i] = (sums()[i] + minor_[i]) * (1 / (LIFT * LIFT));
        }
        Base::spill(tile);
    }

    // An Inf, a NaN or an overflow of the lifted values spoils the sums that it touches.
    DEVICE bool is_finite() {
        float zero = 0;
#pragma unroll
        for (const float sum : sums()) {
            zero = fmaf(sum, 0, zero);
        }
        return zero == 0;
    }

private:
    using Base::count;
    using Base::sums;

    // Takes the leading bf16 off two values.
    static DEVICE uint32_t peel(float &first, float &second) {
        const uint32_t pair = bfloat_pair(first, second);
        first -= __uint_as_float(pair << 16);
        second -= __uint_as_float(pair & 0xffff0000U);
        return pair;
    }

    // Half a step of a plane, from the start of the stage, in a descriptor's units.
    template <bool Along, int Lines> static DEVICE int offset(int plane, int half) {
        return (plane / 2 * Lines * STEP_BYTES / 16) +
               (((plane % 2 * 2) + half) * Base::template quarter<Along>);
    }

    // The tensor cores truncate, so the product of the leading planes starts from zero in each step
    // and is added with rounding. The others are 256 times smaller, and can stay where they are.
    template <bool AAlong, bool BAlong> DEVICE void multiply_laid(uint32_t a, uint32_t b) {
        constexpr int pairs[6][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 2}, {2, 0}};
        typename Base::Sums major;
        pin(minor_);
        products_begin();
#pragma unroll
        for (int i = 0; i < 12; i++) {
            product<ProductForm<INGOT_BF16, !AAlong, !BAlong>>(
                i < 2 ? major : minor_, a + offset<AAlong, Shape::rows>(pairs[i / 2][0], i % 2),
                b + offset<BAlong, Shape::columns>(pairs[i / 2][1], i % 2), i > 0);
        }
        products_commit();
        await_products<0>();
        pin(major);
        pin(minor_);
#pragma unroll
        for (int i = 0; i < count; i++) {
            sums()[i] += major[i];
        }
    }

    typename Base::Sums minor_ = {};
};

template <typename Shape> using planes_engine = PlanesEngine<Shape>;
template <typename Shape> using wgmma_engine = HalvesEngine<Shape>;
using half = Half;
using f32 = float;

} // namespace

HOPPER_DIRECT_KERNELS(DIRECT_KERNEL)
