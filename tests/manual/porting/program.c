#include <metal_compute.h>

int main(void) {
    float *x = NULL;
    float factor = 2;
    metalCheck(initKernels("scale", NULL));
    metalCheck(metalMalloc((void **)&x, sizeof *x));
    *x = 21;
    launchKernel("scale", 1, 1, 0, 2, Buffer, x, Scalar, &factor);
    metalCheck(metalCommitCommandsAndWait());
    return *x != 42;
}
