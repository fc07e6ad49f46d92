/* The names under which C, and headers shared with C, know Metal's vectors and matrices. This file
 * is preprocessed with the program, so only those that include it pay for it. */
#pragma once

#include <metal_stdlib>

#define __INGOT_SIMD_VECTOR(name) \
    typedef name simd_##name;     \
    typedef name vector_##name;

/* Unlike Metal's packed vectors, those of this header come only with two or four components. */
#define __INGOT_SIMD_VECTORS(T)               \
    typedef T simd_##T##1;                    \
    __INGOT_SIMD_VECTOR(T##2)                 \
    __INGOT_SIMD_VECTOR(T##3)                 \
    __INGOT_SIMD_VECTOR(T##4)                 \
    typedef packed_##T##2 simd_packed_##T##2; \
    typedef packed_##T##4 simd_packed_##T##4;

#define __INGOT_SIMD_MATRIX(name)    \
    typedef metal::name simd_##name; \
    typedef metal::name matrix_##name;

#define __INGOT_SIMD_MATRICES(columns) \
    __INGOT_SIMD_MATRIX(columns##x2)   \
    __INGOT_SIMD_MATRIX(columns##x3)   \
    __INGOT_SIMD_MATRIX(columns##x4)

__INGOT_SIMD_VECTORS(char)
__INGOT_SIMD_VECTORS(uchar)
__INGOT_SIMD_VECTORS(short)
__INGOT_SIMD_VECTORS(ushort)
__INGOT_SIMD_VECTORS(int)
__INGOT_SIMD_VECTORS(uint)
__INGOT_SIMD_VECTORS(long)
__INGOT_SIMD_VECTORS(ulong)
__INGOT_SIMD_VECTORS(half)
__INGOT_SIMD_VECTORS(float)

__INGOT_SIMD_MATRICES(half2)
__INGOT_SIMD_MATRICES(half3)
__INGOT_SIMD_MATRICES(half4)
__INGOT_SIMD_MATRICES(float2)
__INGOT_SIMD_MATRICES(float3)
__INGOT_SIMD_MATRICES(float4)

typedef bool simd_bool;

namespace simd {
using namespace metal;
}

#undef __INGOT_SIMD_VECTOR
#undef __INGOT_SIMD_VECTORS
#undef __INGOT_SIMD_MATRIX
#undef __INGOT_SIMD_MATRICES
