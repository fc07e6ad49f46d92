#include <metal_stdlib>
using namespace metal;

/* The same order as in test_positions.c. */
struct Attributes {
    packed_uint3 in_grid, in_group, group, threads, groups, group_size, whole_group_size;
    uint index, lane, simdgroup, simdgroups, whole_simdgroups, width, quad_lane, quad, quads,
        visits;
};

template <bool Synchronises>
kernel void
attributes(device Attributes *all, uint3 in_grid [[thread_position_in_grid]],
           ushort3 in_group [[thread_position_in_threadgroup]],
           uint3 group [[threadgroup_position_in_grid]], uint3 threads [[threads_per_grid]],
           uint3 groups [[threadgroups_per_grid]], ushort3 group_size [[threads_per_threadgroup]],
           uint3 whole_group_size [[dispatch_threads_per_threadgroup]],
           ushort index [[thread_index_in_threadgroup]], uint lane [[thread_index_in_simdgroup]],
           uint simdgroup [[simdgroup_index_in_threadgroup]],
           uint simdgroups [[simdgroups_per_threadgroup]],
           uint whole_simdgroups [[dispatch_simdgroups_per_threadgroup]],
           uint width [[threads_per_simdgroup]], uint quad_lane [[thread_index_in_quadgroup]],
           uint quad [[quadgroup_index_in_threadgroup]],
           uint quads [[quadgroups_per_threadgroup]]) {
    device Attributes &own = all[(in_grid.z * threads.y + in_grid.y) * threads.x + in_grid.x];
    if (Synchronises) {
        threadgroup_barrier(mem_flags::mem_none);
    }
    own = {in_grid,
           uint3(in_group),
           group,
           threads,
           groups,
           uint3(group_size),
           whole_group_size,
           index,
           lane,
           simdgroup,
           simdgroups,
           whole_simdgroups,
           width,
           quad_lane,
           quad,
           quads,
           own.visits + 1};
}

template [[host_name("attributes")]] kernel decltype(attributes<false>) attributes<false>;
template
    [[host_name("attributes_after_barrier")]] kernel decltype(attributes<true>) attributes<true>;

/* It cannot tell where its groups end. */
kernel void number_threads(device uint *numbers, uint3 at [[thread_position_in_grid]],
                           uint3 threads [[threads_per_grid]]) {
    uint number = (at.z * threads.y + at.y) * threads.x + at.x;
    numbers[number] += number + 1;
}

kernel void last_threads(device uint *found, constant uint &from,
                         uint at [[thread_position_in_grid]]) {
    if (at >= from) {
        found[at - from] = at;
    }
}

/* Attributes at program scope, which parameters, variables and members may hide. */
static uint3 place [[thread_position_in_grid]];
namespace grid {
uint3 extent [[threads_per_grid]];

uint number() {
    return (place.z * extent.y + place.y) * extent.x + place.x;
}
} // namespace grid

struct Hider {
    uint place;
    uint get() const thread { return place; }
};

uint same(uint place) {
    return Hider{place}.get();
}

__attribute__((noinline)) uint next_number() {
    uint place = grid::number();
    return same(place) + 1;
}

kernel void number_from_globals(device uint *numbers) {
    uint3 size = grid::extent;
    numbers[(place.z * size.y + place.y) * size.x + place.x] += next_number();
}
