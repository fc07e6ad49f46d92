/* The algorithms of kernels.metal in CUDA, built with fast math as those are. The blur reads
 * through the texture unit. */
#include <string.h>

namespace {

constexpr unsigned all = ~0u;

__global__ void elementwise(const float4 *in, float4 *out, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    auto f = [](float x) { return (x * 0.5f + 2.0f) * x + 1.0f; };
    if (i < n / 4) {
        float4 x = in[i];
        out[i] = {f(x.x), f(x.y), f(x.z), f(x.w)};
    }
}

__global__ void reduction(const float *in, float *out, unsigned n) {
    __shared__ float partial[256];
    float sum = 0;
    for (unsigned j = 0; j < 8; j++) {
        unsigned i = blockIdx.x * 2048 + j * 256 + threadIdx.x;
        sum += i < n ? in[i] : 0;
    }
    partial[threadIdx.x] = sum;
#pragma unroll
    for (unsigned reach = 128; reach > 0; reach /= 2) {
        __syncthreads();
        if (threadIdx.x < reach) {
            partial[threadIdx.x] += partial[threadIdx.x + reach];
        }
    }
    if (threadIdx.x == 0) {
        out[blockIdx.x] = partial[0];
    }
}

__global__ void scan(const float4 *in, float4 *out, unsigned) {
    __shared__ float totals[8];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned lane = threadIdx.x % 32;
    float4 x = in[i];
    x.y += x.x;
    x.z += x.y;
    x.w += x.z;
    float sum = x.w;
#pragma unroll
    for (unsigned step = 1; step < 32; step *= 2) {
        float other = __shfl_up_sync(all, sum, step);
        sum += lane >= step ? other : 0;
    }
    float before = sum - x.w;
    if (lane == 31) {
        totals[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    for (unsigned s = 0; s < 7; s++) {
        before += s < threadIdx.x / 32 ? totals[s] : 0;
    }
    out[i] = {x.x + before, x.y + before, x.z + before, x.w + before};
}

template <bool Largest> __device__ float across_warp(float value) {
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
        float other = __shfl_xor_sync(all, value, step);
        value = Largest ? fmaxf(value, other) : value + other;
    }
    return value;
}

__global__ void softmax(const float *in, float *out, unsigned) {
    __shared__ float peaks[8];
    __shared__ float sums[8];
    unsigned first = blockIdx.x * 2048 + threadIdx.x;
    unsigned lane = threadIdx.x % 32;
    float x[8];
    float peak = -INFINITY;
    float sum = 0;
    for (unsigned j = 0; j < 8; j++) {
        x[j] = in[first + j * 256];
        peak = fmaxf(peak, x[j]);
    }
    peak = across_warp<true>(peak);
    if (lane == 0) {
        peaks[threadIdx.x / 32] = peak;
    }
    __syncthreads();
    peak = across_warp<true>(peaks[lane % 8]);
    for (unsigned j = 0; j < 8; j++) {
        x[j] = expf(x[j] - peak);
        sum += x[j];
    }
    sum = across_warp<false>(sum);
    if (lane == 0) {
        sums[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    float scale = 1 / across_warp<false>(lane < 8 ? sums[lane] : 0);
    for (unsigned j = 0; j < 8; j++) {
        out[first + j * 256] = x[j] * scale;
    }
}

__global__ void transpose_tiles(const float *in, float *out, unsigned n) {
    __shared__ float tile[32][33];
    uint3 t = threadIdx;
    for (unsigned j = 0; j < 32; j += 8) {
        tile[t.y + j][t.x] = in[(blockIdx.y * 32 + t.y + j) * n + blockIdx.x * 32 + t.x];
    }
    __syncthreads();
    for (unsigned j = 0; j < 32; j += 8) {
        out[(blockIdx.x * 32 + t.y + j) * n + blockIdx.y * 32 + t.x] = tile[t.x][t.y + j];
    }
}

__device__ uint2 position() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y};
}

__global__ void stencil(const float *in, float *out, unsigned n) {
    auto [x, y] = position();
    unsigned i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

__global__ void histogram(const float *in, unsigned *out, unsigned) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned j = 0; j < 64; j++) {
        atomicAdd(&bins[unsigned(in[blockIdx.x * 16384 + j * 256 + threadIdx.x] * 256)], 1);
    }
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void matmul(const float *in, float *out, unsigned n) {
    __shared__ float a[64][16];
    __shared__ float b[16][64];
    uint3 t = threadIdx;
    unsigned row = blockIdx.y * 64 + t.y;
    unsigned column = blockIdx.x * 64 + t.x;
    float sums[4][4] = {};
    for (unsigned step = 0; step < n; step += 16) {
        for (unsigned j = 0; j < 64; j += 16) {
            a[t.y + j][t.x] = in[(row + j) * n + step + t.x];
            b[t.y][t.x + j] = in[(step + t.y) * n + column + j];
        }
        __syncthreads();
#pragma unroll
        for (unsigned k = 0; k < 16; k++) {
            for (unsigned i = 0; i < 16; i++) {
                sums[i / 4][i % 4] += a[t.y + i / 4 * 16][k] * b[k][t.x + i % 4 * 16];
            }
        }
        __syncthreads();
    }
    for (unsigned i = 0; i < 16; i++) {
        out[(row + i / 4 * 16) * n + column + i % 4 * 16] = sums[i / 4][i % 4];
    }
}

__global__ void bodies(const float4 *in, float4 *out, unsigned n) {
    unsigned i = position().x;
    float4 own = in[i];
    float4 pull = {};
    for (unsigned j = 0; j < n; j++) {
        float4 other = in[j];
        float3 d = {other.x - own.x, other.y - own.y, other.z - own.z};
        float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        float strength = other.w * inverse * inverse * inverse;
        pull = {pull.x + d.x * strength, pull.y + d.y * strength, pull.z + d.z * strength, 0};
    }
    out[i] = pull;
}

__global__ void blur(cudaTextureObject_t in, float4 *out, unsigned n) {
    uint2 at = position();
    float4 sum = {};
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float w = float((2 - x * x) * (2 - y * y)) / 16.0f;
            float4 p =
                tex2D<float4>(in, float(at.x) + (float(x) + 0.5f), float(at.y) + (float(y) + 0.5f));
            sum = {sum.x + w * p.x, sum.y + w * p.y, sum.z + w * p.z, sum.w + w * p.w};
        }
    }
    out[at.y * n + at.x] = sum;
}

} // namespace

extern "C" const void *cuda_kernel(const char *name) {
#define FIND(kernel)                   \
    if (strcmp(name, #kernel) == 0) {  \
        return (const void *)(kernel); \
    }
    FIND(elementwise)
    FIND(reduction)
    FIND(scan)
    FIND(softmax)
    FIND(transpose_tiles)
    FIND(stencil)
    FIND(histogram)
    FIND(matmul)
    FIND(bodies)
    FIND(blur)
    return nullptr;
}
