#include <metal_stdlib>
using namespace metal;

/* Declared variables and two parameters fill the 32 KB between them. */
kernel void fill_memory(device uint *sums, threadgroup uint *first [[threadgroup(0)]],
                        threadgroup uint4 *second [[threadgroup(1)]],
                        uint at [[thread_position_in_grid]],
                        uint index [[thread_index_in_threadgroup]]) {
    threadgroup uint declared[2][1024];
    threadgroup ushort2 pairs[1024];
    declared[0][index] = at;
    declared[1][index] = 2 * at;
    pairs[index] = ushort2(at, 3 * at);
    first[index] = 5 * at;
    second[index] = uint4(7, 11, 13, 17) * at;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint other = 1023 - index;
    uint4 four = second[other];
    sums[at] = declared[0][other] + declared[1][other] + pairs[other].x + pairs[other].y +
               first[other] + four.x + four.y + four.z + four.w;
}

kernel void overfill_memory(device uint *sums, uint at [[thread_position_in_grid]],
                            uint index [[thread_index_in_threadgroup]]) {
    threadgroup uint rows[63][256];
    threadgroup uint last[256];
    for (uint row = 0; row < 63; row++) {
        rows[row][index] = (row + 1) * at;
    }
    last[index] = 64 * at;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    sums[at] = last[255 - index];
    for (uint row = 0; row < 63; row++) {
        sums[at] += rows[row][255 - index];
    }
}

/* Half of the threads leave before each barrier. */
kernel void sum_and_leave(device const uint *values, device uint *sums,
                          uint2 at [[thread_position_in_grid]], uint2 threads [[threads_per_grid]],
                          uint2 group [[threadgroup_position_in_grid]],
                          uint2 groups [[threadgroups_per_grid]],
                          uint2 size [[threads_per_threadgroup]],
                          uint index [[thread_index_in_threadgroup]]) {
    threadgroup uint partial[1024];
    partial[index] = values[at.y * threads.x + at.x];
    for (uint count = size.x * size.y; count > 1;) {
        uint kept = (count + 1) / 2;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (index >= kept) {
            return;
        }
        if (index + kept < count) {
            partial[index] += partial[index + kept];
        }
        count = kept;
    }
    sums[group.y * groups.x + group.x] = partial[0];
}

struct Mixed {
    uchar small;
    half fraction;
    ulong wide;
    float3 vector;
};

/* Values of every size, and memory that is indexed at run time, outlast barriers in a loop. */
kernel void keep_values(device uint *ring, device ulong *results, constant uint &rounds,
                        uint index [[thread_index_in_threadgroup]],
                        uint size [[threads_per_threadgroup]]) {
    Mixed own[5] = {};
    bool odd = index % 2;
    ushort narrow = index;
    half fraction = index % 64;
    device uint *slot = ring + index;
    for (uint round = 0; round < rounds; round++) {
        *slot = index + round;
        threadgroup_barrier(mem_flags::mem_device);
        uint next = ring[(index + 1) % size];
        thread Mixed &chosen = own[next % 5];
        threadgroup_barrier(mem_flags::mem_device);
        chosen.small += 1;
        chosen.fraction += 0.5h;
        chosen.wide += ulong(next) << 32;
        chosen.vector += float3(1, 2, 3);
        odd ^= next % 3 == 0;
        narrow += next;
        fraction += 1;
    }
    Mixed last = own[index % 5];
    results[index] = last.wide + last.small + uint(2 * last.fraction) + uint(last.vector.z) + odd +
                     narrow + uint(fraction);
}

/* It would like more registers than each of 1024 threads can have. */
kernel void many_values(device uint *values, constant uint &rounds,
                        uint index [[thread_index_in_threadgroup]]) {
    uint own[96];
#pragma unroll
    for (int i = 0; i < 96; i++) {
        own[i] = values[index] + i;
    }
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 96; i++) {
            own[i] = own[i] * 3 ^ own[(i + 1) % 96];
        }
    }
    values[index] = own[0];
}

[[max_total_threads_per_threadgroup(96)]] kernel void reverse_few(device uint *values, uint index
                                                                  [[thread_index_in_threadgroup]]) {
    uint value = values[95 - index];
    threadgroup_barrier(mem_flags::mem_device);
    values[index] = value;
}

/* All lanes read a word, and the first then spoils it with no barrier between. */
kernel void pass_in_step(device uint *seen, uint t [[thread_index_in_threadgroup]],
                         uint lane [[thread_index_in_simdgroup]],
                         uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    threadgroup uint words[2];
    uint total = simd_sum(t);
    if (lane == 31) {
        words[simdgroup] = total;
    }
    simdgroup_barrier(mem_flags::mem_threadgroup);
    seen[t] = words[simdgroup];
    if (lane == 0) {
        words[simdgroup] = 0;
    }
}

/* The last steps of a reduction as CUDA taught them, with volatile in place of barriers. */
kernel void sum_in_step(device uint *total, uint t [[thread_index_in_threadgroup]]) {
    threadgroup uint partial[64];
    volatile threadgroup uint *shared = partial;
    shared[t] = t * t;
    shared[t + 32] = (t + 32) * (t + 32);
    for (uint reach = 32; reach > 0; reach /= 2) {
        shared[t] += shared[t + reach];
    }
    if (t == 0) {
        *total = shared[0];
    }
}

/* A maximum and then a sum go through the same words, with no barrier after the maximum is read. */
kernel void reduce_twice(device uint *sums, uint t [[thread_index_in_threadgroup]],
                         uint lane [[thread_index_in_simdgroup]],
                         uint simdgroup [[simdgroup_index_in_threadgroup]]) {
    threadgroup uint words[2];
    uint most = simd_max(t);
    if (lane == 0) {
        words[simdgroup] = most;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint sum = simd_sum(max(words[0], words[1]) - t);
    if (lane == 0) {
        words[simdgroup] = sum;
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    sums[t] = words[0] + words[1];
}

/* Every lane clears its vector of a second row, for which the host has left no room. */
kernel void clear_too_much(device uint *sums, threadgroup uint4 *rows,
                           uint lane [[thread_index_in_simdgroup]]) {
    rows[lane] = lane;
    rows[32 + lane] = 0;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    sums[lane] = rows[31 - lane].x + rows[31 - lane].w;
}
