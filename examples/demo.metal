#include <metal_stdlib>
using namespace metal;

// The squared-exponential covariance of n points, with noise on the diagonal.
kernel void covariance(device const float *points [[buffer(0)]],
                       constant uint &n [[buffer(1)]],
                       constant float &length [[buffer(2)]],
                       constant float &noise [[buffer(3)]],
                       device float *matrix [[buffer(4)]],
                       uint2 position [[thread_position_in_grid]]) {
    float distance = (points[position.x] - points[position.y]) / length;
    float value = exp(-0.5f * distance * distance);
    matrix[position.y * n + position.x] = value + (position.x == position.y ? noise : 0.0f);
}
