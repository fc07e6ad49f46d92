/* A block's side of a chain_schedule. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SCHEDULE_CUH
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_SCHEDULE_CUH

#include "backends/cuda/linalg/kernels/triangular/instructions.cuh"
#include "backends/cuda/linalg/kernels/triangular/parameters.h"

struct Task {
    int64_t chain = blockIdx.x;
    int step = -1;

    /* Moves on to the block's next task, if there is one. It is a barrier too. */
    INLINE bool advance(const chain_schedule &schedule) {
        __shared__ unsigned claimed;
        __syncthreads();
        if (schedule.ticket == nullptr) {
            if (++step == schedule.steps) {
                step = 0;
                chain += gridDim.x;
            }
            return chain < schedule.chains;
        }
        if (thread_index() == 0) {
            claimed = atomicAdd(schedule.ticket, 1U);
        }
        __syncthreads();
        chain = claimed % static_cast<unsigned>(schedule.chains);
        step = static_cast<int>(claimed / static_cast<unsigned>(schedule.chains));
        return step < schedule.steps;
    }
};

/* Polls until `arrived()`. No wait lasts a second unless something has overwritten the signals, and
 * then a failed command is better than a hung GPU: the limit is half a minute or so of polls. */
template <class Condition> INLINE void spin_until(Condition arrived) {
    constexpr int POLL_LIMIT = 1 << 26;
    for (int polls = 0; !arrived(); polls++) {
        if (polls == POLL_LIMIT) {
            __trap();
        }
    }
}

#endif
