/* The instructions that the triangular kernels use beyond plain C++. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_INSTRUCTIONS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_INSTRUCTIONS_CUH

#include <stdint.h>

#define INLINE __device__ __forceinline__

constexpr int WARP_LANES = 32;
constexpr unsigned ALL_LANES = 0xffffffffU;

INLINE int thread_index() {
    return static_cast<int>(threadIdx.x);
}

INLINE int lane_index() {
    return static_cast<int>(threadIdx.x % WARP_LANES);
}

INLINE int warp_index() {
    return static_cast<int>(threadIdx.x / WARP_LANES);
}

template <class Layout> INLINE Layout &dynamic_shared_memory() {
    extern __shared__ __align__(16) unsigned char dynamic_bytes[];
    return *reinterpret_cast<Layout *>(dynamic_bytes);
}

/* A walk through global memory by strides that are known only at run time. Left to itself, the
 * compiler multiplies each address out anew and branches around each load, at ten instructions an
 * element; with these it is four. */
template <class T> INLINE T *step_by(T *address, int64_t bytes) {
    asm("add.s64 %0, %0, %1;" : "+l"(address) : "l"(bytes));
    return address;
}

INLINE void load_if(bool wanted, float &value, const float *address) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
                 : "+f"(value)
                 : "l"(address), "r"(static_cast<int>(wanted))
                 : "memory");
}

INLINE void load_if(bool wanted, double &value, const double *address) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.f64 %0, [%1]; }"
                 : "+d"(value)
                 : "l"(address), "r"(static_cast<int>(wanted))
                 : "memory");
}

INLINE void store_if(bool wanted, float *address, float value) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.f32 [%0], %1; }"
                 :
                 : "l"(address), "f"(value), "r"(static_cast<int>(wanted))
                 : "memory");
}

INLINE void store_if(bool wanted, double *address, double value) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.f64 [%0], %1; }"
                 :
                 : "l"(address), "d"(value), "r"(static_cast<int>(wanted))
                 : "memory");
}

INLINE int load_acquire(const int *address) {
    int value;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

INLINE void store_release(int *address, int value) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

INLINE unsigned load_relaxed(const unsigned *address) {
    unsigned value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
}

INLINE unsigned long long load_relaxed(const unsigned long long *address) {
    unsigned long long value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address));
    return value;
}

INLINE void store_relaxed(unsigned *address, unsigned value) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value));
}

INLINE void store_relaxed(unsigned long long *address, unsigned long long value) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(value));
}

/* 1 / sqrt(value) to about 20 bits. A subnormal counts as zero. */
INLINE float estimate_inverse_root(float value) {
    float estimate;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(value));
    return estimate;
}

INLINE double estimate_inverse_root(double value) {
    double estimate;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(value));
    return estimate;
}

/* A warp's sums (16 x 8) += A (16 x 4) B^T (4 x 8), in IEEE arithmetic on the tensor cores. With
 * g = lane / 4 and t = lane % 4, a lane holds A(g, t), A(g + 8, t), B(g, t), and the sums of
 * columns 2t and 2t + 1 in row g and then in row g + 8. */
INLINE void multiply_fragments(double (&sums)[4], double a_top, double a_bottom, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a_top), "d"(a_bottom), "d"(b));
#else
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[0]), "+d"(sums[1])
        : "d"(a_top), "d"(b));
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[2]), "+d"(sums[3])
        : "d"(a_bottom), "d"(b));
#endif
}

#endif
