// The source of version1.ingot, which the first release wrote and every later one must run.
// That archive is never made again.
#include <metal_stdlib>
using namespace metal;

struct Step {
    int start;
    short2 strides;
};

constant int scale [[function_constant(0)]];
constant ulong location [[function_constant(1)]];
constant int shift = is_function_constant_defined(location) ? 1000 : 0;

kernel void scaled(device int *out) {
    out[0] = scale + shift;
    if (is_function_constant_defined(location)) {
        out[1] = *reinterpret_cast<device int *>(location);
    }
}

kernel void reversed(device int *out, constant Step &step, threadgroup int *dynamic,
                     texture2d<uint, access::write> image, uint id [[thread_position_in_grid]],
                     uint local [[thread_index_in_threadgroup]],
                     uint size [[threads_per_threadgroup]]) {
    threadgroup int fixed[64];
    fixed[local] = step.start + int(id) * step.strides.y;
    dynamic[local] = simd_sum(1);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[id] = fixed[size - 1 - local] + dynamic[0];
    image.write(uint4(id), uint2(id, 0));
}
