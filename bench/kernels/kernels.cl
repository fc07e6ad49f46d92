/* The algorithms of kernels.metal in OpenCL C. PoCL 3 has no sub-groups, so the scan and the
 * softmax combine a group's values in local memory. */

#define MEET() barrier(CLK_LOCAL_MEM_FENCE)

kernel void elementwise(global const float4 *in, global float4 *out, uint n) {
    size_t i = get_global_id(0);
    if (i < n / 4) {
        float4 x = in[i];
        out[i] = (x * 0.5f + 2.0f) * x + 1.0f;
    }
}

kernel void reduction(global const float *in, global float *out, uint n) {
    local float partial[256];
    size_t t = get_local_id(0);
    float sum = 0;
#pragma unroll
    for (uint j = 0; j < 8; j++) {
        size_t i = get_group_id(0) * 2048 + j * 256 + t;
        sum += i < n ? in[i] : 0;
    }
    partial[t] = sum;
    for (uint reach = 128; reach > 0; reach /= 2) {
        MEET();
        if (t < reach) {
            partial[t] += partial[t + reach];
        }
    }
    if (t == 0) {
        out[get_group_id(0)] = partial[0];
    }
}

/* One thread goes through the group's values, which on a CPU beats a tree of barriers. */
kernel void scan(global const float4 *in, global float4 *out, uint n) {
    local float before[256];
    size_t t = get_local_id(0);
    float4 x = in[get_global_id(0)];
    x.y += x.x;
    x.z += x.y;
    x.w += x.z;
    before[t] = x.w;
    MEET();
    if (t == 0) {
        float sum = 0;
        for (uint i = 0; i < 256; i++) {
            float next = before[i];
            before[i] = sum;
            sum += next;
        }
    }
    MEET();
    out[get_global_id(0)] = x + before[t];
}

float across_group(local float *values, float value, bool largest) {
    values[get_local_id(0)] = value;
    MEET();
    if (get_local_id(0) == 0) {
        for (uint i = 1; i < 256; i++) {
            value = largest ? fmax(value, values[i]) : value + values[i];
        }
        values[0] = value;
    }
    MEET();
    return values[0];
}

kernel void softmax(global const float *in, global float *out, uint n) {
    local float peaks[256], sums[256];
    size_t first = get_group_id(0) * 2048 + get_local_id(0);
    float x[8], peak = -FLT_MAX, sum = 0;
#pragma unroll
    for (uint j = 0; j < 8; j++) {
        x[j] = in[first + j * 256];
        peak = fmax(peak, x[j]);
    }
    peak = across_group(peaks, peak, true);
#pragma unroll
    for (uint j = 0; j < 8; j++) {
        x[j] = exp(x[j] - peak);
        sum += x[j];
    }
    float scale = 1 / across_group(sums, sum, false);
#pragma unroll
    for (uint j = 0; j < 8; j++) {
        out[first + j * 256] = x[j] * scale;
    }
}

kernel void transpose_tiles(global const float *in, global float *out, uint n) {
    local float tile[32][33];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t left = get_group_id(0) * 32, top = get_group_id(1) * 32;
#pragma unroll
    for (uint j = 0; j < 32; j += 8) {
        tile[y + j][x] = in[(top + y + j) * n + left + x];
    }
    MEET();
#pragma unroll
    for (uint j = 0; j < 32; j += 8) {
        out[(left + y + j) * n + top + x] = tile[x][y + j];
    }
}

kernel void stencil(global const float *in, global float *out, uint n) {
    size_t x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

kernel void histogram(global const float *in, global uint *out, uint n) {
    local uint bins[256];
    size_t t = get_local_id(0);
    bins[t] = 0;
    MEET();
    for (uint j = 0; j < 64; j++) {
        atomic_inc(&bins[(uint)(in[get_group_id(0) * 16384 + j * 256 + t] * 256)]);
    }
    MEET();
    atomic_add(&out[t], bins[t]);
}

kernel void matmul(global const float *in, global float *out, uint n) {
    local float a[64][16], b[16][64];
    size_t x = get_local_id(0), y = get_local_id(1);
    size_t row = get_group_id(1) * 64 + y, column = get_group_id(0) * 64 + x;
    float sums[16] = {0};
    for (uint step = 0; step < n; step += 16) {
#pragma unroll
        for (uint j = 0; j < 64; j += 16) {
            a[y + j][x] = in[(row + j) * n + step + x];
            b[y][x + j] = in[(step + y) * n + column + j];
        }
        MEET();
#pragma unroll
        for (uint k = 0; k < 16; k++) {
#pragma unroll
            for (uint i = 0; i < 16; i++) {
                sums[i] += a[y + i / 4 * 16][k] * b[k][x + i % 4 * 16];
            }
        }
        MEET();
    }
#pragma unroll
    for (uint i = 0; i < 16; i++) {
        out[(row + i / 4 * 16) * n + column + i % 4 * 16] = sums[i];
    }
}

kernel void bodies(global const float4 *in, global float4 *out, uint n) {
    float3 own = in[get_global_id(0)].xyz, pull = 0;
    for (uint j = 0; j < n; j++) {
        float3 d = in[j].xyz - own;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        pull += d * (in[j].w * inverse * inverse * inverse);
    }
    out[get_global_id(0)] = (float4)(pull, 0);
}

constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(read_only image2d_t in, global float4 *out, uint n) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += (2 - x * x) * (2 - y * y) / 16.0f * read_imagef(in, nearest, at + (int2)(x, y));
        }
    }
    out[at.y * n + at.x] = sum;
}
