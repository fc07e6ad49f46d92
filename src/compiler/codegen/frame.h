/* Where a CPU thread's values are while it waits at a stop.
 *
 * A frame holds, for each value that is kept, an array with an element for each thread. So a loop
 * over neighbouring threads loads and stores it a vector at a time. */
#ifndef INGOT_COMPILER_CODEGEN_FRAME_H
#define INGOT_COMPILER_CODEGEN_FRAME_H

#include "compiler/codegen/module.h"

/* The parameters of the thread that count up along a run: neighbours in one row of a group. */
#define COUNTING_PARAMETERS "index x grid_x"

typedef enum residence {
    RESIDENCE_OWN,        /* in the frame, if it outlives a stop */
    RESIDENCE_UNIFORM,    /* the same, and a run's first thread speaks for the others */
    RESIDENCE_FIXED,      /* known before a run starts */
    RESIDENCE_RECOMPUTED, /* cheap, and the vectoriser gains from seeing how it steps */
    RESIDENCE_VARIABLE    /* the address of a thread's own memory */
} residence;

typedef struct value_plan {
    residence residence;
    int cost;       /* of recomputing it, in instructions */
    uint64_t *live; /* a bit for each stop that it outlives; NULL if there is none */
    ir_slice type;  /* if it outlives any */
    int64_t offset; /* of its array in the frame */
    int64_t bytes;  /* of an element */
} value_plan;

typedef struct frame_plan {
    value_plan *values; /* for each instruction */
    int *stops;         /* instructions, in the order of the text */
    int stop_count;
    int *stops_before; /* for each instruction, and for the end */
    int *kept;         /* the instructions whose results go in the frame */
    int kept_count;
    bool polls;
    bool by_simdgroup; /* each SIMD-group has a frame and is run on its own; else the group has */
    int64_t bytes;     /* of a frame */
} frame_plan;

ingot_status frame_plan_create(ir_module *module, ir_function *thread, int64_t max_threads,
                               frame_plan *plan);

bool frame_outlives(const value_plan *value, int stop);

/* Whether the thread uses any of these parameters. */
bool thread_uses(const ir_function *thread, const char *names);

#endif
