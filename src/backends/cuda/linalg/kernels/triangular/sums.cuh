/* A warp's sums of products A B^T, for 16 rows of B and `Blocks` times 16 rows of A. All three are
 * in shared memory, and a lane holds eight sums of each block. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SUMS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SUMS_CUH

#include "backends/cuda/linalg/kernels/triangular/view.cuh"

/* Where the tensor cores leave a lane's sums. */
INLINE Place place_in_fragment(int half, int element) {
    return {(lane_index() / 4) + (8 * (element / 2)),
            (8 * half) + (2 * (lane_index() % 4)) + (element % 2)};
}

enum class Side { LEFT, RIGHT };

/* 16 rows of 32 bytes, from `column` on, as the tensor cores take them: one A, or two of B. */
template <Side side> INLINE void load_fragment(float (&fragment)[4], Rows<float> rows, int column) {
    const int low_bit = lane_index() / 8 % 2;
    const int high_bit = lane_index() / 16;
    const int row = (lane_index() % 8) + (8 * (side == Side::LEFT ? low_bit : high_bit));
    load_matrices(fragment, &rows[row][column + (4 * (side == Side::LEFT ? high_bit : low_bit))]);
}

/* Subtracts the sums from the strip of `target` that starts at `column`, and zeroes them. */
template <class T, int Blocks>
INLINE void retire_fragments(T (&sums)[2 * Blocks][4], const Rows<T> (&target)[Blocks],
                             int column) {
    struct alignas(2 * sizeof(T)) Pair {
        T at[2];
    };
    const auto pair_at = [&](int index) -> Pair & {
        const Place at = place_in_fragment(index / 2 % 2, 2 * (index % 2));
        return reinterpret_cast<Pair &>(target[index / 4][at.row][column + at.column]);
    };
    Pair pairs[4 * Blocks];
#pragma unroll
    for (int index = 0; index < 4 * Blocks; index++) {
        pairs[index] = pair_at(index);
    }
#pragma unroll
    for (int index = 0; index < 4 * Blocks; index++) {
        T *sum = &sums[index / 2][2 * (index % 2)];
        pair_at(index) = {{pairs[index].at[0] - sum[0], pairs[index].at[1] - sum[1]}};
        sum[0] = 0;
        sum[1] = 0;
    }
}

/* In IEEE arithmetic: fused multiply-adds in f32, tensor cores in f64. */
template <class T, int Blocks> class Sums;

template <int Blocks> class Sums<float, Blocks> {
public:
    /* Over the strip that starts at `column`. */
    INLINE void add_strip(const Rows<float> (&a)[Blocks], Rows<float> b, int column) {
#pragma unroll
        for (int k = 0; k < STRIP; k += 4) {
            add_four(a, Right(b, column + k), column + k);
        }
    }

    /* The same, for a strip of A that is there only after `await()`. B is loaded before. */
    template <class Await>
    INLINE void add_late_strip(const Rows<float> (&a)[Blocks], Rows<float> b, int column,
                               Await await) {
        const Right right[] = {{b, column}, {b, column + 4}, {b, column + 8}, {b, column + 12}};
        await();
#pragma unroll
        for (int k = 0; k < STRIP; k += 4) {
            add_four(a, right[k / 4], column + k);
        }
    }

    /* Subtracts the sums from the strip of `target` that starts at `column`, and starts afresh. */
    INLINE void retire(const Rows<float> (&target)[Blocks], int column) {
        for_each_sum([&](int block, Place at, float &sum) {
            sum = target[block][at.row][column + at.column] - sum;
        });
        for_each_sum([&](int block, Place at, float &sum) {
            target[block][at.row][column + at.column] = sum;
            sum = 0;
        });
    }

    template <class Visit> INLINE void for_each_sum(Visit visit) {
#pragma unroll
        for (int index = 0; index < Blocks * 8; index++) {
            visit(index / 8, place(index / 4 % 2, index % 4), sums[index / 4][index % 4]);
        }
    }

private:
    /* Neighbouring lanes share a row or a column, which halves the cost of their loads. */
    INLINE static Place place(int half, int element) {
        const int lane = lane_index();
        return {((lane / 2) % 8) + (8 * half), (lane % 2) + (2 * (lane / 16)) + (4 * element)};
    }

    /* Four columns of the lane's rows of B. */
    struct Right {
        Packet<float> rows[4];

        INLINE Right(Rows<float> b, int column) {
#pragma unroll
            for (int element = 0; element < 4; element++) {
                rows[element] = packet_at(&b[place(0, element).column][column]);
            }
        }
    };

    INLINE void add_four(const Rows<float> (&a)[Blocks], const Right &right, int column) {
#pragma unroll
        for (int half = 0; half < 2 * Blocks; half++) {
            const Packet<float> left = packet_at(&a[half / 2][place(half % 2, 0).row][column]);
#pragma unroll
            for (int index = 0; index < 16; index++) {
                float &sum = sums[half][index % 4];
                sum = fma(left.at[index / 4], right.rows[index % 4].at[index / 4], sum);
            }
        }
    }

    float sums[2 * Blocks][4] = {};
};

template <int Blocks> class Sums<double, Blocks> {
public:
    /* The order of the terms is free, so a lane takes four neighbouring columns. */
    INLINE void add_strip(const Rows<double> (&a)[Blocks], Rows<double> b, int column) {
        const int row = lane_index() / 4;
#pragma unroll
        for (int pair = 0; pair < 4; pair += 2) {
            const int k = column + (4 * (lane_index() % 4)) + pair;
            const Packet<double> right[2] = {packet_at(&b[row][k]), packet_at(&b[row + 8][k])};
#pragma unroll
            for (int block = 0; block < Blocks; block++) {
                const Packet<double> top = packet_at(&a[block][row][k]);
                const Packet<double> bottom = packet_at(&a[block][row + 8][k]);
#pragma unroll
                for (int index = 0; index < 4; index++) {
                    multiply_fragments(sums[(2 * block) + (index % 2)], top.at[index / 2],
                                       bottom.at[index / 2], right[index % 2].at[index / 2]);
                }
            }
        }
    }

    template <class Await>
    INLINE void add_late_strip(const Rows<double> (&a)[Blocks], Rows<double> b, int column,
                               Await await) {
        await();
        add_strip(a, b, column);
    }

    INLINE void retire(const Rows<double> (&target)[Blocks], int column) {
        retire_fragments(sums, target, column);
    }

    template <class Visit> INLINE void for_each_sum(Visit visit) {
#pragma unroll
        for (int index = 0; index < Blocks * 8; index++) {
            visit(index / 8, place_in_fragment(index / 4 % 2, index % 4),
                  sums[index / 4][index % 4]);
        }
    }

private:
    double sums[2 * Blocks][4] = {};
};

/* Over the first `depth` columns. */
template <class T, int Blocks>
INLINE void add_strips(Sums<T, Blocks> &sums, const Rows<T> (&a)[Blocks], Rows<T> b, int depth) {
#pragma unroll 1
    for (int column = 0; column < depth; column += STRIP) {
        sums.add_strip(a, b, column);
    }
}

/* f32 on the tensor cores: each factor is split into 11 high bits and a rest, and three of the four
 * products are summed. A factor that is not finite, or is over 2^114, makes its sums NaN. */
template <int Blocks> class SplitSums {
public:
    /* The tensor cores round toward zero, so they sum the large products of one strip only. */
    template <int Depth> INLINE void add(const Rows<float> (&a)[Blocks], Rows<float> b) {
#pragma unroll
        for (int column = 0; column < Depth; column += STRIP) {
            float large[2 * Blocks][4] = {};
            add_eight(large, a, b, column);
            add_eight(large, a, b, column + 8);
#pragma unroll
            for (int index = 0; index < Blocks * 8; index++) {
                sums[index / 4][index % 4] += large[index / 4][index % 4];
            }
        }
    }

    INLINE bool are_finite() const {
        float probe = 0;
#pragma unroll
        for (int index = 0; index < Blocks * 8; index++) {
            probe = fma(sums[index / 4][index % 4], 0.0F, probe);
        }
        return probe == 0;
    }

    INLINE void retire(const Rows<float> (&target)[Blocks], int column) {
#pragma unroll
        for (int index = 0; index < Blocks * 8; index++) {
            sums[index / 4][index % 4] += small[index / 4][index % 4];
        }
        retire_fragments(sums, target, column);
    }

private:
    template <Side side> struct Fragment {
        float high[4];
        float low[4];

        INLINE Fragment(Rows<float> rows, int column) {
            load_fragment<side>(low, rows, column);
#pragma unroll
            for (int index = 0; index < 4; index++) {
                /* Veltkamp's split. */
                high[index] = fma(low[index], -8192.0F, __fmul_rn(low[index], 8193.0F));
                low[index] -= high[index];
            }
        }
    };

    INLINE void add_eight(float (&large)[2 * Blocks][4], const Rows<float> (&a)[Blocks],
                          Rows<float> b, int column) {
        const Fragment<Side::RIGHT> right(b, column);
#pragma unroll
        for (int block = 0; block < Blocks; block++) {
            const Fragment<Side::LEFT> left(a[block], column);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const int index = (2 * block) + half;
                multiply_fragments(small[index], left.low, &right.high[2 * half]);
                multiply_fragments(large[index], left.high, &right.high[2 * half]);
                multiply_fragments(small[index], left.high, &right.low[2 * half]);
            }
        }
    }

    float sums[2 * Blocks][4] = {};
    float small[2 * Blocks][4] = {};
};

#endif
