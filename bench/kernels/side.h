/* One way to run a case: Ingot, or the peer that the program is linked with. */
#ifndef INGOT_BENCH_KERNELS_SIDE_H
#define INGOT_BENCH_KERNELS_SIDE_H

#include "kernels/cases.h"

typedef struct side_functions {
    /* Copies the case's input to the device, and gives the state that the others take. */
    void *(*prepare)(const kernel_case *task, const char *kernel);

    /* The seconds that `calls` launches take, one after another, after one more to warm up. */
    double (*time)(void *state, int calls);

    /* Launches once on an output of zeros, copies that out, and frees the state. */
    void (*finish)(void *state, void *output);
} side_functions;

extern const side_functions metal_side;
extern const side_functions checked_side; /* on the CPU */
extern const side_functions peer_side;
extern const char *peer_name;
extern bool peer_simulates; /* known once it is open */
extern const bool peer_is_gpu;

/* Both return false, having said why, if there is no such device. */
bool metal_side_open(const char *device);
bool peer_side_open(void);

void metal_side_close(void);

#endif
