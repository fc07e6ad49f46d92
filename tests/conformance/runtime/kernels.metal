#include <metal_stdlib>
using namespace metal;

// Does not commute with itself, so results show the order of commands.
kernel void multiply_add(device uint *values, constant uint &factor, constant uint &term,
                         uint index [[thread_position_in_grid]]) {
    values[index] = values[index] * factor + term;
}

kernel void scale(device const float *input [[buffer(3)]], device float *output [[buffer(1)]],
                  constant float &factor [[buffer(7)]], uint index [[thread_position_in_grid]]) {
    output[index] = input[index] * factor;
}

// Adds 1 to every other byte. Thread 0 first takes `delay` dependent steps, so that the host has
// time to act while the dispatch runs.
kernel void bump_even_bytes(device uchar *bytes, device uint *sink, constant uint &delay,
                            uint index [[thread_position_in_grid]]) {
    if (index == 0) {
        uint state = delay;
        for (uint step = 0; step < delay; step++) {
            state = (state ^ (state >> 15)) * 0x2C1B3C6Du + 1;
        }
        *sink = state;
    }
    bytes[2 * index] += 1;
}

struct Link {
    device const uint *source;
    device uint *destination;
};

kernel void copy_through(constant Link &link, uint index [[thread_position_in_grid]]) {
    link.destination[index] = link.source[index];
}

kernel void own_address(device const uchar *pointer, device ulong &address) {
    address = reinterpret_cast<ulong>(pointer);
}

kernel void take_ticket(device uint &next, device uint &taken) {
    taken = next++;
}

kernel void count_visits(device atomic_uint *visits, uint3 position [[thread_position_in_grid]],
                         uint3 extent [[threads_per_grid]]) {
    uint index = (position.z * extent.y + position.y) * extent.x + position.x;
    atomic_fetch_add_explicit(&visits[index], 1, memory_order_relaxed);
}

kernel void report_shape(device uint *shape, uint3 position [[thread_position_in_grid]],
                         uint3 size [[threads_per_threadgroup]],
                         uint3 groups [[threadgroups_per_grid]],
                         uint width [[threads_per_simdgroup]]) {
    if (all(position == 0)) {
        for (int axis = 0; axis < 3; axis++) {
            shape[axis] = size[axis];
            shape[3 + axis] = groups[axis];
        }
        shape[6] = width;
    }
}

[[max_total_threads_per_threadgroup(64)]]
kernel void small_groups(device uint *sizes, uint index [[thread_position_in_grid]],
                         uint size [[threads_per_threadgroup]]) {
    sizes[index] = size;
}

// Reverses a group's values through 1 KB of its own and two parameters' threadgroup memory.
kernel void reverse(device uint *values, threadgroup uchar *low, threadgroup uint *high,
                    uint index [[thread_position_in_threadgroup]],
                    uint size [[threads_per_threadgroup]]) {
    threadgroup uint middle[256];
    low[index] = values[index] & 0xFF;
    middle[index] = values[index] & 0xFF00;
    high[index] = values[index] & 0xFFFF0000;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint other = size - 1 - index;
    values[index] = low[other] | middle[other] | high[other];
}

struct Mixed {
    char tag;
    float4 weights;
    short count;
};

kernel void gather_values(device float *output, constant Mixed &mixed, constant float3 &three,
                          constant long &wide, constant bool &flag, constant half &narrow,
                          constant float *list) {
    output[0] = mixed.tag + mixed.weights.w + mixed.count;
    output[1] = three.z;
    output[2] = float(wide >> 32);
    output[3] = flag;
    output[4] = narrow;
    output[5] = list[1023];
}

kernel void optional_inputs(device uint *output [[buffer(0)]],
                            device const uint *first [[buffer(1)]],
                            device const uint *second [[buffer(2)]]) {
    output[0] = first ? *first : 100;
    output[1] = second ? *second : 200;
}

constant uint multiplier [[function_constant(0)]];
constant float offset [[function_constant(5)]];
constant bool elsewhere [[function_constant(6)]];

kernel void specialised(device float *output) {
    output[0] = multiplier;
    output[1] = is_function_constant_defined(offset) ? offset : -1.0f;
}

kernel void transpose_image(texture2d<float, access::read> source,
                            texture2d<float, access::write> destination,
                            uint2 position [[thread_position_in_grid]]) {
    destination.write(source.read(position), position.yx);
}
