/* Each kernel takes an input, an output and a size. kernels.cu and kernels.cl have the same
 * algorithms, and cases.c their grids. */
#include <metal_stdlib>
using namespace metal;

kernel void elementwise(device const float4 *in, device float4 *out, constant uint &n,
                        uint i [[thread_position_in_grid]]) {
    if (i < n / 4) {
        float4 x = in[i];
        out[i] = (x * 0.5f + 2.0f) * x + 1.0f;
    }
}

kernel void reduction(device const float *in, device float *out, constant uint &n,
                      uint group [[threadgroup_position_in_grid]],
                      uint t [[thread_position_in_threadgroup]]) {
    threadgroup float partial[256];
    float sum = 0;
    for (uint j = 0; j < 8; j++) {
        uint i = group * 2048 + j * 256 + t;
        sum += i < n ? in[i] : 0;
    }
    partial[t] = sum;
    for (uint reach = 128; reach > 0; reach /= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (t < reach) {
            partial[t] += partial[t + reach];
        }
    }
    if (t == 0) {
        out[group] = partial[0];
    }
}

kernel void scan(device const float4 *in, device float4 *out, constant uint &n,
                 uint i [[thread_position_in_grid]], uint lane [[thread_index_in_simdgroup]],
                 uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    threadgroup float totals[8];
    float4 x = in[i];
    x.y += x.x;
    x.z += x.y;
    x.w += x.z;
    float before = simd_prefix_exclusive_sum(x.w);
    if (lane == 31) {
        totals[simdgroup] = before + x.w;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint s = 0; s < 7; s++) {
        before += s < simdgroup ? totals[s] : 0;
    }
    out[i] = x + before;
}

kernel void softmax(device const float *in, device float *out, constant uint &n,
                    uint row [[threadgroup_position_in_grid]],
                    uint t [[thread_position_in_threadgroup]],
                    uint lane [[thread_index_in_simdgroup]],
                    uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    threadgroup float peaks[8], sums[8];
    float x[8], peak = -INFINITY, sum = 0;
    for (uint j = 0; j < 8; j++) {
        x[j] = in[row * 2048 + j * 256 + t];
        peak = max(peak, x[j]);
    }
    peak = simd_max(peak);
    if (lane == 0) {
        peaks[simdgroup] = peak;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    peak = simd_max(peaks[lane % 8]);
    for (uint j = 0; j < 8; j++) {
        x[j] = exp(x[j] - peak);
        sum += x[j];
    }
    sum = simd_sum(sum);
    if (lane == 0) {
        sums[simdgroup] = sum;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float scale = 1 / simd_sum(lane < 8 ? sums[lane] : 0);
    for (uint j = 0; j < 8; j++) {
        out[row * 2048 + j * 256 + t] = x[j] * scale;
    }
}

kernel void transpose_tiles(device const float *in, device float *out, constant uint &n,
                            uint2 group [[threadgroup_position_in_grid]],
                            uint2 t [[thread_position_in_threadgroup]]) {
    threadgroup float tile[32][33];
    for (uint j = 0; j < 32; j += 8) {
        tile[t.y + j][t.x] = in[(group.y * 32 + t.y + j) * n + group.x * 32 + t.x];
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint j = 0; j < 32; j += 8) {
        out[(group.x * 32 + t.y + j) * n + group.y * 32 + t.x] = tile[t.x][t.y + j];
    }
}

kernel void stencil(device const float *in, device float *out, constant uint &n,
                    uint2 at [[thread_position_in_grid]]) {
    uint i = at.y * n + at.x;
    if (at.x > 0 && at.y > 0 && at.x < n - 1 && at.y < n - 1) {
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

kernel void histogram(device const float *in, device atomic_uint *out, constant uint &n,
                      uint group [[threadgroup_position_in_grid]],
                      uint t [[thread_position_in_threadgroup]]) {
    threadgroup atomic_uint bins[256];
    atomic_store_explicit(&bins[t], 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint j = 0; j < 64; j++) {
        uint bin = uint(in[group * 16384 + j * 256 + t] * 256);
        atomic_fetch_add_explicit(&bins[bin], 1, memory_order_relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    atomic_fetch_add_explicit(&out[t], atomic_load_explicit(&bins[t], memory_order_relaxed),
                              memory_order_relaxed);
}

/* The square of a matrix, in tiles of 64 x 64 with 4 x 4 for each thread. */
kernel void matmul(device const float *in, device float *out, constant uint &n,
                   uint2 group [[threadgroup_position_in_grid]],
                   uint2 t [[thread_position_in_threadgroup]]) {
    threadgroup float a[64][16], b[16][64];
    float sums[4][4] = {};
    for (uint step = 0; step < n; step += 16) {
        for (uint j = 0; j < 64; j += 16) {
            a[t.y + j][t.x] = in[(group.y * 64 + t.y + j) * n + step + t.x];
            b[t.y][t.x + j] = in[(step + t.y) * n + group.x * 64 + t.x + j];
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
#pragma unroll
        for (uint k = 0; k < 16; k++) {
            for (uint i = 0; i < 4; i++) {
                for (uint j = 0; j < 4; j++) {
                    sums[i][j] += a[t.y + 16 * i][k] * b[k][t.x + 16 * j];
                }
            }
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    for (uint i = 0; i < 4; i++) {
        for (uint j = 0; j < 4; j++) {
            out[(group.y * 64 + t.y + 16 * i) * n + group.x * 64 + t.x + 16 * j] = sums[i][j];
        }
    }
}

kernel void bodies(device const float4 *in, device float4 *out, constant uint &n,
                   uint i [[thread_position_in_grid]]) {
    float3 own = in[i].xyz, pull = 0;
    for (uint j = 0; j < n; j++) {
        float4 other = in[j];
        float3 d = other.xyz - own;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        pull += d * (other.w * inverse * inverse * inverse);
    }
    out[i] = float4(pull, 0);
}

/* A 3 x 3 binomial blur of an rgba8unorm texture. */
kernel void blur(texture2d<float> in, device float4 *out, constant uint &n,
                 uint2 at [[thread_position_in_grid]]) {
    constexpr sampler nearest(coord::pixel, address::clamp_to_edge, filter::nearest);
    float4 sum = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float weight = (2 - x * x) * (2 - y * y) / 16.0f;
            sum += weight * in.sample(nearest, float2(at) + float2(x + 0.5f, y + 0.5f));
        }
    }
    out[at.y * n + at.x] = sum;
}

/* The square of a matrix of 16-bit numbers, in tiles of 128 x 128 with 64 x 32 for each SIMD-group,
 * by SIMD-group matrices or by each lane's own multiply-adds. The next step's operands are on their
 * way while this one's are multiplied. */
template <class T, bool Matrices>
[[max_total_threads_per_threadgroup(256)]] kernel void
product(device const T *in, device float *out, constant uint &n,
        uint2 group [[threadgroup_position_in_grid]], uint t [[thread_index_in_threadgroup]],
        uint lane [[thread_index_in_simdgroup]],
        uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    threadgroup T a[128][40], b[32][136];
    uint top = simdgroup / 4 * 64, left = simdgroup % 4 * 32;
    /* Eight lanes store at once, and rows that are four apart share no bank. */
    uint row_a = t / 32 * 8 + t / 4 % 2 * 4 + t / 8 % 4;
    device const T *from_a = in + (group.y * 128 + row_a) * n + t % 4 * 8;
    device const T *from_b = in + t / 16 * n + group.x * 128 + t % 16 * 8;
    simdgroup_float8x8 tiles[8][4] = {};
    float2 sums[8][4] = {};
    uint4 next_a[2], next_b[2];
    for (uint j = 0; j < 2; j++) {
        next_a[j] = *(device const uint4 *)(from_a + 64 * j * n);
        next_b[j] = *(device const uint4 *)(from_b + 16 * j * n);
    }
    for (uint step = 32; step <= n; step += 32) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (uint j = 0; j < 2; j++) {
            *(threadgroup uint4 *)&a[row_a + 64 * j][t % 4 * 8] = next_a[j];
            *(threadgroup uint4 *)&b[t / 16 + 16 * j][t % 16 * 8] = next_b[j];
        }
        threadgroup_barrier(mem_flags::mem_threadgroup);
        for (uint j = 0, ahead = min(step, n - 32); j < 2; j++) {
            next_a[j] = *(device const uint4 *)(from_a + 64 * j * n + ahead);
            next_b[j] = *(device const uint4 *)(from_b + (16 * j + ahead) * n);
        }
#pragma unroll
        for (uint k = 0; k < 32; k += Matrices ? 8 : 1) {
            simdgroup_matrix<T, 8, 8> row, columns[4];
            for (uint j = 0; Matrices && j < 4; j++) {
                simdgroup_load(columns[j], &b[k][left + 8 * j], 136);
            }
#pragma unroll
            for (uint i = 0; i < 8; i++) {
                if (Matrices) {
                    simdgroup_load(row, &a[top + 8 * i][k], 40);
                }
                for (uint j = 0; j < 4; j++) {
                    if (Matrices) {
                        simdgroup_multiply_accumulate(tiles[i][j], row, columns[j], tiles[i][j]);
                    } else {
                        auto pair = (threadgroup vec<T, 2> *)&b[k][left + 8 * j + lane % 4 * 2];
                        sums[i][j] += float(a[top + 8 * i + lane / 4][k]) * float2(*pair);
                    }
                }
            }
        }
    }
    out += (group.y * 128 + top) * n + group.x * 128 + left;
#pragma unroll
    for (uint i = 0; i < 8; i++) {
        for (uint j = 0; j < 4; j++) {
            if (Matrices) {
                simdgroup_store(tiles[i][j], out + 8 * i * n + 8 * j, n);
            } else {
                *(device float2 *)(out + (8 * i + lane / 4) * n + 8 * j + lane % 4 * 2) =
                    sums[i][j];
            }
        }
    }
}

typedef decltype(product<half, true>) half_product;
typedef decltype(product<bfloat, true>) bfloat_product;
template [[host_name("product_half")]] kernel half_product product<half, true>;
template [[host_name("product_half_fma")]] kernel half_product product<half, false>;
template [[host_name("product_bfloat")]] kernel bfloat_product product<bfloat, true>;
template [[host_name("product_bfloat_fma")]] kernel bfloat_product product<bfloat, false>;
