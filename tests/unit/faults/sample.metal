// A little of everything that the compiler's stages treat apart.
#include <metal_stdlib>
#include "step.h"
using namespace metal;

constant int offset [[function_constant(0)]];
constant int unset [[function_constant(1)]];

namespace helpers {
int first(device int *values) { return values[0]; }
int first(threadgroup int *values) { return values[0]; }
}

template <class T>
kernel void mix(device T *out, constant Step &step, texture2d<uint, access::write> image,
                uint id [[thread_position_in_grid]], uint size [[threads_per_threadgroup]]) {
    threadgroup int shared[64];
    shared[id] = step.start + int(id) * step.strides.yx.x;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    int total = is_function_constant_defined(unset) ? unset : offset;
#pragma unroll
    for (uint turn = 0; turn < id % 2 + 1; turn++) {
        total += turn == 0 ? simd_sum(SCALE) : int(1.5h);
    }
    out[id] = shared[size - 1 - id] + helpers::first(shared) + total;
    image.write(uint4(id), uint2(id, 0));
}

template [[host_name("mix_int")]] kernel decltype(mix<int>) mix<int>;
