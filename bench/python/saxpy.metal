kernel void saxpy(device float *y, device const float *x, constant float &a,
                  uint i [[thread_position_in_grid]]) {
    y[i] += a * x[i];
}
