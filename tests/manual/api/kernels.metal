constant int radius [[function_constant(0)]];

struct Parameters {
    uint width;
    float weight;
};

kernel void blur(device const float *in, device float *out, constant Parameters &given,
                 uint2 i [[thread_position_in_grid]]) {
    for (uint x = i.x; x < given.width && x <= i.x + radius; x++) {
        out[i.y * given.width + i.x] += given.weight * in[i.y * given.width + x];
    }
}
