// The warp-wide products of the tensor cores of sm_80 and newer. With g = lane / 4 and
// t = lane % 4, the four sums of a 16 x 8 product are (g, 2 t), (g, 2 t + 1), (g + 8, 2 t) and
// (g + 8, 2 t + 1).
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FRAGMENTS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_FRAGMENTS_CUH

#include "common.cuh"

// 16 lines by 32 bytes of depth, as four blocks of 8 lines by 16 bytes.
struct Fragment {
    uint32_t words[4];
};

// Which operand of the product a fragment is. It decides the order of the blocks.
enum class Side : uint8_t { a, b };

// The block whose rows this lane gives the address of, as halves of the lines and of the depth.
DEVICE int block_line(Side side) {
    return lane_index() / (side == Side::a ? 8 : 16) % 2;
}

DEVICE int block_depth(Side side) {
    return lane_index() / (side == Side::a ? 16 : 8) % 2;
}

#define LDMATRIX(form)                                                                      \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(f.words[0]), "=r"(f.words[1]), "=r"(f.words[2]), "=r"(f.words[3])   \
                 : "r"(address)                                                             \
                 : "memory")

// A block's rows are lines, or if `Turned`, indices of the depth.
template <bool Turned> DEVICE Fragment load_fragment(uint32_t address) {
    Fragment f;
    if constexpr (Turned) {
        LDMATRIX(".trans");
    } else {
        LDMATRIX("");
    }
    return f;
}

#define MMA(shape, type)                                                                  \
    asm("mma.sync.aligned." shape ".row.col.f32." type "." type ".f32 {%0, %1, %2, %3}, " \
        "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                   \
        : "+f"(four[0]), "+f"(four[1]), "+f"(four[2]), "+f"(four[3])                      \
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]),             \
          "r"(b.words[2 * half]), "r"(b.words[(2 * half) + 1]))

// Adds a 16 x 16 product to eight sums. Floats are multiplied as tf32.
template <typename T>
DEVICE void multiply_fragments(float *sums, const Fragment &a, const Fragment &b) {
#pragma unroll
    for (int half = 0; half < 2; half++) {
        float *four = &sums[4 * half];
        if constexpr (std::is_same_v<T, float>) {
            MMA("m16n8k8", "tf32");
        } else if constexpr (std::is_same_v<T, Bfloat>) {
            MMA("m16n8k16", "bf16");
        } else {
            MMA("m16n8k16", "f16");
        }
    }
}

// A 16 x 8 x 8 product in f64: a[h][i] is element (g + 8 i, t + 4 h) of A, and b[h] is (t + 4 h, g)
// of B.
DEVICE void multiply_f64(double *sums, const double (&a)[2][2], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a[0][0]), "d"(a[0][1]), "d"(a[1][0]), "d"(a[1][1]), "d"(b[0]), "d"(b[1]));
#else
#pragma unroll
    for (int i = 0; i < 4; i++) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i % 2 * 2]), "+d"(sums[(i % 2 * 2) + 1])
            : "d"(a[i / 2][i % 2]), "d"(b[i / 2]));
    }
#endif
}

#endif
