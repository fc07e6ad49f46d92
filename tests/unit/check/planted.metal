// Each kernel of this folder has one bug when `bug` is set, and is correct otherwise. A line that
// the report must name ends in `finds: KIND`.
//
// They run as two groups of 64 threads. `out` and `in` have 128 floats, `counters` has 4 words,
// `scratch` has 64 floats, and `image` is 16 x 8.
#include <metal_stdlib>
using namespace metal;

#define PLANTED(name)                                                                         \
    kernel void name(device float *out, device const float *in, device atomic_uint *counters, \
                     threadgroup float *scratch, texture2d<float, access::read_write> image,  \
                     constant bool &bug, uint i [[thread_position_in_grid]],                  \
                     uint t [[thread_index_in_threadgroup]],                                  \
                     uint lane [[thread_index_in_simdgroup]],                                 \
                     uint simdgroup [[simdgroup_index_in_threadgroup]],                       \
                     uint group [[threadgroup_position_in_grid]])

inline void sync() {
    threadgroup_barrier(mem_flags::mem_threadgroup);
}
