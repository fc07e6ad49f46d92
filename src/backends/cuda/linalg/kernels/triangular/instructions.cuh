/* The instructions that the triangular kernels use beyond plain C++. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_INSTRUCTIONS_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_INSTRUCTIONS_CUH

#include <stdint.h>

#define INLINE __device__ __forceinline__

/* Makes the kernels NAME_f32 and NAME_f64 from the template NAME. The rest are launch bounds. */
#define TYPED_KERNEL(name, suffix, type, parameters, ...)                      \
    extern "C" __global__ __launch_bounds__(__VA_ARGS__) void name##_##suffix( \
        const __grid_constant__ parameters argument) {                         \
        name<type>(argument);                                                  \
    }
#define TYPED_KERNELS(name, ...)                \
    TYPED_KERNEL(name, f32, float, __VA_ARGS__) \
    TYPED_KERNEL(name, f64, double, __VA_ARGS__)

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

/* Tells the compiler that all lanes hold this value, so that it can keep it in a uniform register
 * and knows that a branch on it keeps the warp together. All lanes must call it. */
template <class T> INLINE T uniform(T value) {
    return __shfl_sync(ALL_LANES, value, 0);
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

INLINE unsigned shared_address(const void *pointer) {
    return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/* The elements that one 16-byte access moves. */
template <class T> constexpr int PACKET = 16 / sizeof(T);

template <class T> struct alignas(16) Packet {
    T at[PACKET<T>];
};

/* The compiler cannot merge these across branches, which would cost a selection for each element.
 */
template <class T> INLINE void load_global(Packet<T> &packet, const T *address) {
    uint4 bits;
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "l"(address)
                 : "memory");
    memcpy(&packet, &bits, sizeof bits);
}

template <class T> INLINE void store_global(T *address, Packet<T> packet) {
    uint4 bits;
    memcpy(&bits, &packet, sizeof bits);
    asm volatile("st.global.v4.u32 [%4], {%0, %1, %2, %3};"
                 :
                 : "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w), "l"(address)
                 : "memory");
}

template <class T> INLINE void store_shared(T *shared, Packet<T> packet) {
    uint4 bits;
    memcpy(&bits, &packet, sizeof bits);
    asm volatile("st.shared.v4.u32 [%4], {%0, %1, %2, %3};"
                 :
                 : "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w), "r"(shared_address(shared))
                 : "memory");
}

/* Starts to copy an element to shared memory, or a zero if it is not wanted. */
template <class T> INLINE void start_copy(bool wanted, T *shared, const T *address) {
    asm volatile("{ .reg .pred p; setp.eq.s32 p, %2, 0;"
                 " cp.async.ca.shared.global [%0], [%1], %3, p; }"
                 :
                 : "r"(shared_address(shared)), "l"(address), "r"(static_cast<int>(wanted)),
                   "n"(sizeof(T))
                 : "memory");
}

template <class T> INLINE void start_packet_copy(Packet<T> *shared, const Packet<T> *address) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(shared_address(shared)), "l"(address)
                 : "memory");
}

INLINE void close_copy_group() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits for all but the latest `pending` groups, or all but two. */
INLINE void finish_copy_groups(int pending) {
    if (pending >= 2) {
        asm volatile("cp.async.wait_group 2;" ::: "memory");
    } else if (pending == 1) {
        asm volatile("cp.async.wait_group 1;" ::: "memory");
    } else {
        asm volatile("cp.async.wait_group 0;" ::: "memory");
    }
}

INLINE void finish_copies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

/* Every kernel here may start before the one ahead of it has ended, and so begins with this. */
INLINE void follow_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

INLINE int load_acquire(const int *address) {
    int value;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

INLINE void increment_release(int *address) {
    asm volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(address) : "memory");
}

/* 16 bytes, in global or shared memory, that another block may be using at the same time. Each half
 * is whole; the two need not arrive together. */
INLINE uint4 load_relaxed(const void *address) {
    uint4 bits;
    asm volatile("{ .reg .b64 a, b; ld.relaxed.gpu.v2.u64 {a, b}, [%4];"
                 " mov.b64 {%0, %1}, a; mov.b64 {%2, %3}, b; }"
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "l"(address));
    return bits;
}

INLINE void store_relaxed(void *address, uint4 bits) {
    asm volatile("{ .reg .b64 a, b; mov.b64 a, {%0, %1}; mov.b64 b, {%2, %3};"
                 " st.relaxed.gpu.v2.u64 [%4], {a, b}; }"
                 :
                 : "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w), "l"(address));
}

/* A barrier at which some of a block's `Threads` threads wait and the others only leave word. */
template <int Threads> INLINE void hand_over() {
    asm volatile("bar.arrive 1, %0;" ::"n"(Threads) : "memory");
}

template <int Threads> INLINE void take_over() {
    asm volatile("bar.sync 1, %0;" ::"n"(Threads) : "memory");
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

/* The same in tf32, with a depth of 8: a lane holds columns t and t + 4 of A and of B. The tensor
 * cores read 11 significant bits of each factor, and round the sums toward zero. */
INLINE void multiply_fragments(float (&sums)[4], const float (&a)[4], const float *b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
          "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
}

/* The same in f16, with a depth of 16: each float holds the bits of two neighbouring elements. */
INLINE void multiply_halves(float (&sums)[4], const float (&a)[4], const float *b) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
          "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
}

INLINE float to_halves(float2 pair) {
    unsigned bits;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(pair.y), "f"(pair.x));
    return __uint_as_float(bits);
}

INLINE float2 from_halves(float bits) {
    float2 pair;
    asm("{ .reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
        : "=f"(pair.x), "=f"(pair.y)
        : "r"(__float_as_uint(bits)));
    return pair;
}

/* Loads four blocks of 8 x 4 elements, of which a lane gets (g, t). Lane 8 b + r names row r of
 * block b. */
INLINE void load_matrices(float (&a)[4], const float *shared) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=f"(a[0]), "=f"(a[1]), "=f"(a[2]), "=f"(a[3])
                 : "r"(shared_address(shared))
                 : "memory");
}

#endif
