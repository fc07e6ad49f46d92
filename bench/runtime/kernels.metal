#include <metal_stdlib>
using namespace metal;

kernel void bump(device uint *count, constant uint &step) {
    *count += step;
}

kernel void embed(device float *out, const device uint *tokens, const device float *table,
                  constant uint &width, uint i [[thread_position_in_grid]]) {
    out[i] = table[tokens[i / width] * width + i % width];
}

kernel void activate(device float *out, const device float *in, const device float *bias,
                     constant uint &width, uint i [[thread_position_in_grid]]) {
    out[i] = tanh(in[i] + bias[i % width]);
}
