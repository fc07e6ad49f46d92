/* 8 x 8 matrices on the tensor cores. Four lanes hold a row, two neighbours each, which is how
 * mma.sync takes its left operand and its sum. It takes the right operand transposed. */
#pragma once

#include <ingot/execution/nvidia/lanes.h>

namespace __ingot {

__INGOT_INLINE uint own_row() {
    return __nvvm_read_ptx_sreg_tid_x() / 4 % 8;
}

__INGOT_INLINE uint own_column() {
    return __nvvm_read_ptx_sreg_tid_x() % 4 * 2;
}

__INGOT_INLINE uint transposed(uint pair) {
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(pair) : "r"(pair));
    return pair;
}

/* The instruction moves 16 bits at a time. */
__INGOT_INLINE float2 transposed(float2 pair) {
    uint x = bit_cast<uint>(pair.x);
    uint y = bit_cast<uint>(pair.y);
    uint low = transposed(uint(__nvvm_prmt(x, y, 0x5410)));
    uint high = transposed(uint(__nvvm_prmt(x, y, 0x7632)));
    return {bit_cast<float>(__nvvm_prmt(low, high, 0x5410)),
            bit_cast<float>(__nvvm_prmt(low, high, 0x7632))};
}

/* The two loads become one where the compiler can prove that they are aligned. */
template <class T>
__INGOT_INLINE element_pair<T> load_matrix(const T *source, ulong stride, bool transpose) {
    const T *own = source + own_row() * stride + own_column();
    element_pair<T> pair;
    if constexpr (sizeof(T) == 2) {
        typedef half two_halves __attribute__((ext_vector_type(2)));
        pair =
            __builtin_bit_cast(uint, (two_halves{((const half *)own)[0], ((const half *)own)[1]}));
    } else {
        pair = {own[0], own[1]};
    }
    if (transpose) {
        meet();
        return transposed(pair);
    }
    return pair;
}

/* Kernels count on the lanes' being in step here, as they are on Apple's GPUs. */
template <class T>
__INGOT_INLINE void store_matrix(element_pair<T> pair, T *destination, ulong stride,
                                 bool transpose) {
    __nvvm_bar_warp_sync(meet());
    auto values = bit_cast<metal::vec<T, 2>>(transpose ? transposed(pair) : pair);
    T *own = destination + own_row() * stride + own_column();
    own[0] = values.x;
    own[1] = values.y;
    __nvvm_bar_warp_sync(~0u);
}

/* src/compiler/codegen/products.c fills the lower half of these products with another. */
#define __INGOT_PRODUCT(type)                                         \
    asm("mma.sync.aligned.m16n8k8.row.col.f32." type "." type ".f32 " \
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %8, %9, %10};"        \
        : "=f"(sum.x), "=f"(sum.y), "=f"(unused.x), "=f"(unused.y)    \
        : "r"(a), "r"(0), "r"(transposed(b)), "f"(sum.x), "f"(sum.y), "f"(0.0f), "f"(0.0f))

template <class T> __INGOT_INLINE float2 narrow_product(uint a, uint b, float2 sum) {
    float2 unused;
    if constexpr (__is_same(T, half)) {
        __INGOT_PRODUCT("f16");
    } else {
        __INGOT_PRODUCT("bf16");
    }
    return sum;
}

#undef __INGOT_PRODUCT

__INGOT_INLINE uint half_product(uint a, uint b, uint sum) {
    uint unused;
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%5, %6};"
        : "=r"(sum), "=r"(unused)
        : "r"(a), "r"(0), "r"(transposed(b)), "r"(sum), "r"(0));
    return sum;
}

#ifdef __INGOT_FAST_MATH__

/* The first 11 bits. The tensor cores cut the largest numbers short rather than let them overflow.
 */
__INGOT_INLINE float leading_part(float value) {
    uint bits = bit_cast<uint>(value);
    return __builtin_fabsf(value) < 0x1p127f ? bit_cast<float>((bits + 0x1000) & ~0x1FFF) : value;
}

__INGOT_INLINE float4 tf32_product(float2 upper, float2 lower, float2 b, float4 sum) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};"
        : "=f"(sum.x), "=f"(sum.y), "=f"(sum.z), "=f"(sum.w)
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(b.x), "r"(b.y), "f"(sum.x),
          "f"(sum.y), "f"(sum.z), "f"(sum.w));
    return sum;
}

/* Each operand is split in two. The upper half of the product gets that of the leading parts, and
 * the lower half the corrections, which an infinite operand spoils and does not need. Tensor cores
 * round toward zero, so the running sum is kept out of them. */
__INGOT_INLINE float2 float_product(float2 a, float2 b, float2 sum) {
#pragma clang fp reassociate(off)
    b = transposed(b);
    float2 a_leading = {leading_part(a.x), leading_part(a.y)};
    float2 b_leading = {leading_part(b.x), leading_part(b.y)};
    float2 a_rest = {a.x - a_leading.x, a.y - a_leading.y};
    float2 b_rest = {b.x - b_leading.x, b.y - b_leading.y};
    float4 parts =
        tf32_product(a_leading, a_rest, b_leading, tf32_product(0, a_leading, b_rest, 0));
    return {sum.x + (__builtin_isfinite(parts.z) ? parts.x + parts.z : parts.x),
            sum.y + (__builtin_isfinite(parts.w) ? parts.y + parts.w : parts.y)};
}

#else

__INGOT_INLINE float2 float_product(float2 a, float2 b, float2 sum) {
#pragma unroll
    for (uint k = 0; k < 8; k++) {
        float left = __nvvm_shfl_sync_idx_f32(~0u, a[k % 2], own_row() * 4 + k / 2, 31);
        uint source = k * 4 + own_column() / 2;
        sum = {__builtin_fmaf(left, __nvvm_shfl_sync_idx_f32(~0u, b.x, source, 31), sum.x),
               __builtin_fmaf(left, __nvvm_shfl_sync_idx_f32(~0u, b.y, source, 31), sum.y)};
    }
    return sum;
}

#endif

template <class D, class A, class B, class C>
__INGOT_INLINE element_pair<D> multiply_matrices(element_pair<A> a, element_pair<B> b,
                                                 element_pair<C> c) {
    meet();
    if constexpr (!__is_same(A, B) || sizeof(A) == 4) {
        return narrowed<D>(float_product(widened<A>(a), widened<B>(b), widened<C>(c)));
    } else if constexpr (__is_same(A, half) && __is_same(C, half) && __is_same(D, half)) {
        return half_product(a, b, c);
    } else {
        return narrowed<D>(narrow_product<A>(a, b, widened<C>(c)));
    }
}

} // namespace __ingot
