// The inner loops of the direct products. An engine is one thread's share of a tile's sums. It
// `put`s what a loader has read into shared memory in the form that it wants, `multiply`s a step
// from there, and in the end `spill`s its sums to rows of shared memory.
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_ENGINES_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_ENGINES_CUH

#include "direct_kernels.h"
#include "fragments.cuh"
#include "loader.cuh"

// Each team of warps covers the tile, and takes its share of each step's depth.
template <int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Teams>
struct Tiling {
    static constexpr int rows = Rows;
    static constexpr int columns = Columns;
    static constexpr int depth = Depth;
    static constexpr int warp_rows = WarpRows;
    static constexpr int warp_columns = WarpColumns;
    static constexpr int teams = Teams;
    static constexpr int team_depth = Depth / Teams;
    static constexpr int team_warps = Rows * Columns / (WarpRows * WarpColumns);
    static constexpr int threads = 32 * team_warps * Teams;
    static constexpr int sums_pitch = Columns + SUMS_PAD;

    static DEVICE int warp() { return static_cast<int>(threadIdx.x / 32 % team_warps); }
    static DEVICE int team() { return Teams == 1 ? 0 : thread_index() / 32 / team_warps; }
    static DEVICE int warp_row() { return warp() / (Columns / WarpColumns) * WarpRows; }
    static DEVICE int warp_column() { return warp() % (Columns / WarpColumns) * WarpColumns; }
};

// What an engine is unless it says otherwise.
template <typename Shape, int Pad> struct PlainEngine {
    static constexpr bool in_planes = false; // it has is_finite(), and other sums must be redone
    static constexpr bool repairs = false;   // it heeds the marks of a split product's guard
    template <int Lines> static constexpr int stage_size = STAGE_ELEMENTS(Lines, Shape::depth, Pad);

    // Between a thread's puts and the barrier.
    static DEVICE void publish() {}

    // Waits for a multiplication that is still under way.
    static DEVICE void settle() {}
};

// f32 fused multiply-adds, from stages that lie as [depth][lines]. The lanes of a warp lie 8 down
// and 4 across, in an order in which shared memory serves half a warp's packets at once.
template <typename Shape> class FmaEngine : public PlainEngine<Shape, FMA_PAD> {
public:
    using Staged = float;
    static constexpr int pad = FMA_PAD;

    template <int Lines, typename Source> static DEVICE void put(float *stage, Source &loader) {
        constexpr int pitch = Lines + pad;
        if (loader.along()) {
            float *place = &stage[(Source::template near<Shape::depth>() * pitch) +
                                  Source::template far<Shape::depth>()];
            loader.deliver([&](int i, const Packet<float, 4> &packet) {
#pragma unroll
                for (int e = 0; e < 4; e++) {
                    place[(e * pitch) + (i * Source::template pass<Shape::depth>)] = packet.at[e];
                }
            });
        } else {
            float *place =
                &stage[(Source::template far<Lines>() * pitch) + Source::template near<Lines>()];
            loader.deliver([&](int i, const Packet<float, 4> &packet) {
                store_packet(place, i * Source::template pass<Lines> * pitch, packet);
            });
        }
    }

    DEVICE void multiply(const float *a, const float *b, const direct_parameters &) {
        a += Shape::team() * Shape::team_depth * (Shape::rows + pad);
        b += Shape::team() * Shape::team_depth * (Shape::columns + pad);
#pragma unroll
        for (int k = 0; k < Shape::team_depth; k++) {
            Packet<float, row_packet> left[rows / row_packet];
            Packet<float, 4> right[runs];
#pragma unroll
            for (int i = 0; i < rows; i += row_packet) {
                left[i / row_packet] = packet_at<row_packet>(a, (k * (Shape::rows + pad)) + row(i));
            }
#pragma unroll
            for (int run = 0; run < runs; run++) {
                right[run] = packet_at<4>(b, (k * (Shape::columns + pad)) + column(run));
            }
#pragma unroll
            for (int i = 0; i < rows; i++) {
#pragma unroll
                for (int turn = 0; turn < 4 * runs; turn++) {
                    // Going back and forth, each product shares an operand with the one before.
                    const int j = i % 2 == 0 ? turn : (4 * runs) - 1 - turn;
                    float &sum = sums_[i][j / 4].at[j % 4];
                    sum =
                        fmaf(left[i / row_packet].at[i % row_packet], right[j / 4].at[j % 4], sum);
                }
            }
        }
    }

    DEVICE void spill(float *tile) const {
#pragma unroll
        for (int i = 0; i < rows; i++) {
#pragma unroll
            for (int run = 0; run < runs; run++) {
                store_packet(tile, (row(i) * Shape::sums_pitch) + column(run), sums_[i][run]);
            }
        }
    }

private:
    static constexpr int rows = Shape::warp_rows / 8;
    static constexpr int runs = Shape::warp_columns / 16;
    static constexpr int row_packet = rows < 4 ? rows : 4;

    static DEVICE int row(int i) {
        const int down = (lane_index() / 8 * 2) + (lane_index() / 2 % 2);
        return Shape::warp_row() + (down * row_packet) + (i / 4 * 32) + (i % 4);
    }

    static DEVICE int column(int run) {
        const int across = (lane_index() / 4 % 2 * 2) + (lane_index() % 2);
        return Shape::warp_column() + (run * 16) + (across * 4);
    }

    Packet<float, 4> sums_[rows][runs] = {};
};

// What the engines on the tensor cores share. A stage lies as its operand does, and the sums are
// blocks of 16 x 16.
template <typename Sum, typename Shape, int Pad>
class TensorEngine : public PlainEngine<Shape, Pad> {
public:
    template <int Lines, typename Staged, typename Source>
    static DEVICE void put(Staged *stage, Source &loader) {
        constexpr int depth = Shape::depth;
        stage += loader.along() ? place<true, Lines>(Source::template far<depth>(),
                                                     Source::template near<depth>())
                                : place<false, Lines>(Source::template near<Lines>(),
                                                      Source::template far<Lines>());
        const int apart = loader.along() ? place<true, Lines>(Source::template pass<depth>, 0)
                                         : place<false, Lines>(0, Source::template pass<Lines>);
        loader.deliver([&](int i, const auto &packet) {
            *reinterpret_cast<Words *>(&stage[i * apart]) = same_bits<Words>(packet);
        });
    }

    DEVICE void spill(Sum *tile) const {
        tile += ((Shape::warp_row() + (lane_index() / 4)) * Shape::sums_pitch) +
                Shape::warp_column() + (lane_index() % 4 * 2);
#pragma unroll
        for (int i = 0; i < down * across * 4; i++) {
            const int row = (i / 4 / across * 16) + (i % 2 * 8);
            const int column = (i / 4 % across * 16) + (i / 2 % 2 * 8);
            const Sum *pair = &sums_[i / 4 / across][i / 4 % across][i % 4 * 2];
            store_packet(tile, (row * Shape::sums_pitch) + column,
                         Packet<Sum, 2>{{pair[0], pair[1]}});
        }
    }

protected:
    static constexpr int down = Shape::warp_rows / 16;
    static constexpr int across = Shape::warp_columns / 16;

    template <bool Along, int Lines> static DEVICE int place(int line, int index) {
        return Along ? (line * (Shape::depth + Pad)) + index : (index * (Lines + Pad)) + line;
    }

    // Calls use(a_along, b_along) with constants.
    template <typename Use> static DEVICE void with_layouts(const direct_parameters &p, Use use) {
        with_constant(p.a.along, [&](auto a_along) {
            with_constant(p.b.along, [&](auto b_along) { use(a_along, b_along); });
        });
    }

    Sum sums_[down][across][8] = {};
};

template <typename Shape> class DmmaEngine : public TensorEngine<double, Shape, DMMA_PAD> {
    using Base = TensorEngine<double, Shape, DMMA_PAD>;

public:
    using Staged = double;

    DEVICE void multiply(const double *a, const double *b, const direct_parameters &p) {
        Base::with_layouts(p, [&](auto a_along, auto b_along) {
            multiply_laid<decltype(a_along)::value, decltype(b_along)::value>(a, b);
        });
    }

private:
    template <bool AAlong, bool BAlong>
    DEVICE void multiply_laid(const double *a, const double *b) {
        const auto in_a = [](int line, int k) {
            return Base::template place<AAlong, Shape::rows>(line, k);
        };
        const auto in_b = [](int line, int k) {
            return Base::template place<BAlong, Shape::columns>(line, k);
        };
        const int first = (Shape::team() * Shape::team_depth) + (lane_index() % 4);
        a += in_a(Shape::warp_row() + (lane_index() / 4), first);
        b += in_b(Shape::warp_column() + (lane_index() / 4), first);
#pragma unroll
        for (int k = 0; k < Shape::team_depth; k += 8) {
#pragma unroll
            for (int i = 0; i < Base::down; i++) {
                const double left[2][2] = {{a[in_a(16 * i, k)], a[in_a((16 * i) + 8, k)]},
                                           {a[in_a(16 * i, k + 4)], a[in_a((16 * i) + 8, k + 4)]}};
#pragma unroll
                for (int j = 0; j < 2 * Base::across; j++) {
                    const double right[2] = {b[in_b(8 * j, k)], b[in_b(8 * j, k + 4)]};
                    multiply_f64(&this->sums_[i][j / 2][j % 2 * 4], left, right);
                }
            }
        }
    }
};

// f16 or bf16.
template <typename Shape> class MmaEngine : public TensorEngine<float, Shape, MMA_PAD> {
    using Base = TensorEngine<float, Shape, MMA_PAD>;

public:
    using Staged = uint16_t;

    DEVICE void multiply(const uint16_t *a, const uint16_t *b, const direct_parameters &p) {
        Base::with_layouts(p, [&](auto a_along, auto b_along) {
            multiply_laid<decltype(a_along)::value, decltype(b_along)::value>(a, b, p.bfloat);
        });
    }

private:
    // Each lane gives the address of one row of one block.
    template <bool Along, int Lines, int Count>
    static DEVICE void fetch(Fragment (&fragments)[Count], const uint16_t *stage, Side side,
                             int warp_line, int k) {
        const int row = lane_index() % 8;
        const int line = warp_line + (8 * block_line(side)) + (Along ? row : 0);
        const int index =
            (Shape::team() * Shape::team_depth) + (8 * block_depth(side)) + (Along ? 0 : row);
        const uint32_t own =
            shared_address(&stage[Base::template place<Along, Lines>(line, index)]);
#pragma unroll
        for (int i = 0; i < Count; i++) {
            fragments[i] =
                load_fragment<!Along>(own + (2 * Base::template place<Along, Lines>(16 * i, k)));
        }
    }

    template <bool AAlong, bool BAlong>
    DEVICE void multiply_laid(const uint16_t *a, const uint16_t *b, bool bfloat) {
        with_constant(bfloat, [&](auto is_bfloat) {
            using T = std::conditional_t<decltype(is_bfloat)::value, Bfloat, Half>;
#pragma unroll
            for (int k = 0; k < Shape::team_depth; k += 16) {
                Fragment left[Base::down];
                Fragment right[Base::across];
                fetch<AAlong, Shape::rows>(left, a, Side::a, Shape::warp_row(), k);
                fetch<BAlong, Shape::columns>(right, b, Side::b, Shape::warp_column(), k);
#pragma unroll
                for (int i = 0; i < Base::down * Base::across; i++) {
                    multiply_fragments<T>(this->sums_[i / Base::across][i % Base::across],
                                          left[i / Base::across], right[i % Base::across]);
                }
            }
        });
    }
};

#endif
