/* What the host and the kernels of the factorisations and solves agree on. Every triangle here is a
 * lower one: the host turns an upper one around by reversing its rows and columns. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PARAMETERS_H
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PARAMETERS_H

#include "runtime/linalg_command.h"

enum {
    TILE_ORDER = 64,
    TILE_THREADS = 256,
    /* Rows in shared memory are padded by 4 elements, which spreads any 8 of them over the banks
     * and keeps them aligned for 16-byte loads. */
    TILE_PITCH = TILE_ORDER + 4,
    CHUNK_DEPTH = 32,
    CHUNK_PITCH = CHUNK_DEPTH + 4,
    PANEL_SHARED_ELEMENTS = TILE_ORDER * (TILE_PITCH + (2 * CHUNK_PITCH)),
    /* Counters that blocks poll have a 32-byte sector each. */
    COUNTER_BYTES = 32,
    /* The largest order at which a matrix has one lane of a warp for each row. */
    SMALL_ORDER = 32,
    SMALL_THREADS = 128
};

/* Independent chains of steps, where a step may wait for earlier steps of its own chain.
 *
 * With a ticket, blocks claim steps in order, so whatever a step waits for is running or done, no
 * matter how many blocks are resident. Without one, a block takes a whole chain and never waits. */
typedef struct chain_schedule {
    unsigned *ticket; /* zeroed, or NULL */
    void *signals;    /* zeroed memory through which steps speak; NULL when the ticket is */
    int64_t chains;
    int steps;
} chain_schedule;

/* Factors the leading columns of a matrix; a chain is one matrix and a step one tile. The signals
 * are a counter for each row of tiles. */
typedef struct factor_panel_parameters {
    chain_schedule schedule;
    ingot_matrix source;
    ingot_matrix factor; /* square, or taller and a whole number of tiles wide */
    /* For the panel that ends the factorisation; `status` is NULL in the others. */
    int32_t *status;
    ingot_matrix whole_factor;
} factor_panel_parameters;

/* A X = alpha B, for a lower triangle A. */
typedef struct triangular_system {
    double alpha;
    ingot_matrix a;
    ingot_matrix b;
    ingot_matrix x;
    bool unit_diagonal;
} triangular_system;

/* In solve_panel, a chain is TILE_ORDER right-hand sides, with a counter for its signal. In
 * solve_vector it is one right-hand side, with an element for each row of its steps. A step is
 * TILE_ORDER rows in both. */
typedef struct solve_parameters {
    chain_schedule schedule;
    triangular_system system;
} solve_parameters;

/* target = scale source. */
typedef struct copy_parameters {
    double scale;
    ingot_matrix source;
    ingot_matrix target;
    symmetric_storage storage;
    bool lower_only;
} copy_parameters;

#endif
