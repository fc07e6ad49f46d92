/* What the kernels of exchange.cu and their host code share. */
#ifndef INGOT_BACKENDS_CUDA_KERNELS_EXCHANGE_H
#define INGOT_BACKENDS_CUDA_KERNELS_EXCHANGE_H

#include "backends/mirror/piece.h"

enum { EXCHANGE_THREADS = 256 };

typedef struct exchange_parameters {
    mirror_stage *stage;
} exchange_parameters;

#endif
