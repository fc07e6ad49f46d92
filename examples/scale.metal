#include <metal_stdlib>
using namespace metal;

kernel void scale(device float *x, constant float &factor, uint i [[thread_position_in_grid]]) {
    x[i] *= factor;
}
