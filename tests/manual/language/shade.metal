#include <metal_stdlib>
using namespace metal;

/* SAMPLE: struct Material */

kernel void shade(device Material &material) {
    material.tint *= material.colour.read(uint2(1, 0));
}
