#include "numbers.h"

kernel void left_out(device int *x) {
    *x = 0;
}

kernel void affine(device int *x) {
    *x = *x * FACTOR + TERM;
}
