#include <metal_stdlib>

/* SAMPLE: kernel void splat */
/* SAMPLE: kernel void tally */
