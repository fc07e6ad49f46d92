/* What the host and the kernels of the factorisations and solves agree on. Every triangle here is a
 * lower one: the host turns an upper one around by reversing its rows and columns. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PARAMETERS_H
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_TRIANGULAR_PARAMETERS_H

#include "runtime/linalg_command.h"

enum {
    /* The columns that a lane holds in registers while it factors or substitutes. */
    STRIP = 16,
    TILE_ORDER = 64,
    TILE_ELEMENTS = TILE_ORDER * TILE_ORDER,
    TILE_THREADS = 256,
    /* The block moves this much of each of a tile's rows at a time. */
    CHUNK_BYTES = 256,
    SOLVE_PANEL_SHARED_BYTES_F32 = 97280,
    SOLVE_PANEL_SHARED_BYTES_F64 = 87040,
    FACTOR_PANEL_SHARED_BYTES_F32 = 91136,
    FACTOR_PANEL_SHARED_BYTES_F64 = 89088,
    FIRST_UPDATE_SHARED_BYTES_F32 = 52224,
    FIRST_UPDATE_SHARED_BYTES_F64 = 101376,
    /* A packed chunk holds this much of each of a tile's rows. */
    PACKED_ROW_BYTES = 128,
    PACKED_CHUNK_BYTES = TILE_ORDER * (PACKED_ROW_BYTES + 16),
    /* Counters that blocks poll have a 32-byte sector each. */
    COUNTER_BYTES = 32,
    /* The largest cluster that every Hopper GPU can place. */
    LARGEST_TEAM = 8,

    SMALL_THREADS = 128,
    RESIDENT_MOST_THREADS = 256
};

/* The shared memory of a triangle's first `strips` strips of rows, when each row ends with its
 * block on the diagonal and 16 bytes of padding. */
#define RESIDENT_BYTES(strips, element_bytes) \
    (STRIP * (strips) * ((STRIP / 2 * ((strips) + 1) * (element_bytes)) + 16))

/* A view that blocks cross tile by tile, with what they would otherwise work out for each. Its
 * lines are its rows or its columns, whichever are closer to contiguous. */
typedef struct tiled_view {
    ingot_matrix matrix;
    int64_t line_bytes;
    int64_t half_bytes;  /* to the lower half of a tile */
    int64_t chunk_bytes; /* to the right by CHUNK_BYTES of elements */
    bool turned;         /* the lines are columns */
    bool backward;       /* they run toward lower addresses */
    bool aligned;        /* they are contiguous, and made of aligned packets of 16 bytes */
} tiled_view;

/* Independent chains of steps, where a step may wait for earlier steps of its own chain. A step is
 * the work of a team: a block, or a cluster if the launch has them.
 *
 * With a ticket, teams claim steps in order, so whatever a step waits for is running or done, no
 * matter how many teams are resident. Without one, a team takes a whole chain and never waits. */
typedef struct chain_schedule {
    unsigned *ticket; /* zeroed, or NULL */
    char *signals;    /* zeroed memory through which steps speak; NULL when the ticket is */
    int64_t signal_bytes_per_chain;
    int64_t chains;
    int steps;
} chain_schedule;

/* Factors the leading columns of a matrix; a chain is one matrix and a step one tile. The signals
 * are a counter for each row of tiles, and then two tiles of mailboxes for each column. */
typedef struct factor_panel_parameters {
    chain_schedule schedule;
    tiled_view source;
    tiled_view factor; /* square, or taller and a whole number of tiles wide */
    /* For the panel that ends the factorisation; `status` is NULL in the others. */
    int32_t *status;
    ingot_matrix whole_factor;
    /* For each matrix, row after row, the tiles under the diagonal that are not in the last column.
     * It need not be zeroed. */
    char *packed;
    int64_t packed_bytes_per_matrix;
    bool in_halves; /* f32 tiles are packed for the tensor cores */
    bool is_first;  /* the panel starts the factor */
} factor_panel_parameters;

/* The columns of a factor whose products no matrix product sums. */
#define FIRST_COLUMNS(element_bytes) ((element_bytes) == 4 ? 32 : 64)

/* target = source - first first^T, in the lower triangle and over FIRST_COLUMNS. */
typedef struct first_update_parameters {
    tiled_view source;
    tiled_view first; /* the factor's first column of tiles, from the target's first row down */
    tiled_view target;
} first_update_parameters;

/* The packed tiles of the rows before `row`, in a panel that is `columns` tiles wide. */
#ifdef __CUDACC__
__device__
#endif
    static inline int64_t
    packed_tiles_before(int64_t row, int64_t columns) {
    const int64_t growing = row < columns ? row : columns;
    return (growing * (growing - 1) / 2) + ((row - growing) * (columns - 1));
}

/* X A^T = alpha B, for a lower triangle A: each right-hand side is a row. */
typedef struct triangular_system {
    double alpha;
    tiled_view a;
    tiled_view b;
    tiled_view x;
    bool unit_diagonal;
} triangular_system;

/* In solve_panel, a chain is TILE_ORDER right-hand sides, whose signals are a counter and a tile of
 * mailboxes for each step but the last. In
 * solve_vector it is one right-hand side, with a mailbox for each unknown. In both, a step is
 * TILE_ORDER unknowns for each block of the team. */
typedef struct solve_parameters {
    chain_schedule schedule;
    triangular_system system;
    bool split_products; /* f32 sums may use the tensor cores */
} solve_parameters;

/* target = scale source. */
typedef struct copy_parameters {
    double scale;
    tiled_view source;
    tiled_view target;
    symmetric_storage storage;
    bool lower_only;
} copy_parameters;

typedef struct clear_parameters {
    void *data;
    int64_t packets; /* of 16 bytes */
} clear_parameters;

#endif
