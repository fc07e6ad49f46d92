/* Commands as a back end receives them: checked, and with device addresses. */
#ifndef INGOT_RUNTIME_COMMAND_H
#define INGOT_RUNTIME_COMMAND_H

#include "base/arena.h"
#include "base/status.h"
#include "compiler/kernel_abi.h"
#include "runtime/allocation.h"
#include "runtime/linalg_command.h"

#include <ingot/event.h>
#include <ingot/queue.h>

/* Rows of bytes; none is empty, and the two sides do not overlap. */
typedef struct copy_command {
    uint64_t destination;
    uint64_t source;
    int64_t row_bytes;
    int64_t rows;
    int64_t destination_pitch;
    int64_t source_pitch;
    /* If not NULL, a texture from allocate_texture stands for the side whose address is 0. */
    const allocation *texture;
} copy_command;

typedef struct fill_command {
    uint64_t destination;
    int64_t bytes; /* at least 1 */
    uint8_t value;
} fill_command;

/* The entry point's parameter. */
typedef struct launch_block {
    ingot_abi_launch grid;
    uint64_t slots[];
} launch_block;

/* Enough for any MSL type: long4 needs the most. */
enum { VALUE_ALIGNMENT = 32 };

/* An argument passed by value. The slot holds its address on the host; a back end whose kernels
 * cannot read that moves it. */
typedef struct inline_value {
    struct inline_value *next;
    uint64_t *slot;
    const char *data; /* aligned, and padded, to VALUE_ALIGNMENT */
    int64_t bytes;
    bool writable; /* the kernel may change its copy */
} inline_value;

/* The grid is not empty, and its count of groups fits an int64_t. */
typedef struct dispatch_command {
    void *kernel; /* from the back end's load_kernel */
    const char *name;
    launch_block *launch;
    /* If not 0, the device address of three counts of groups, for grid_set_groups(). */
    uint64_t indirect;
    const struct check_request *check; /* if the kernel is a checked one */
    inline_value *values;
    int64_t threadgroup_bytes;    /* dynamic */
    int64_t *threadgroup_lengths; /* for each parameter; 0 for other kinds, and if it is unbound */
} dispatch_command;

typedef enum timer_mark { TIMER_START, TIMER_STOP } timer_mark;

typedef struct mark_command {
    void *timer; /* from the back end's create_timer */
    timer_mark mark;
} mark_command;

/* The commands hold no mark, replay or indirect dispatch, and there is at least one. */
typedef struct replay_command {
    const struct command *commands;
    void *sequence; /* from the back end's prepare_sequence */
} replay_command;

typedef enum command_kind {
    COMMAND_COPY,
    COMMAND_FILL,
    COMMAND_DISPATCH,
    COMMAND_MARK,
    COMMAND_REPLAY,
    COMMAND_PRODUCT,
    COMMAND_CHOLESKY,
    COMMAND_SOLVE,
    COMMAND_LOGDET
} command_kind;

typedef struct command {
    struct command *next;
    command_kind kind;
    /* The uses from `uses` up to `uses_end` hold each address of the command. */
    const struct memory_use *uses;
    const struct memory_use *uses_end;
    union {
        copy_command copy;
        fill_command fill;
        dispatch_command dispatch;
        mark_command mark;
        replay_command replay;
        product_command product;
        cholesky_command cholesky;
        solve_command solve;
        logdet_command logdet;
    };
} command;

/* Bytes `begin` to `end` of an allocation hold all that some command may touch of it. */
typedef struct memory_use {
    struct memory_use *next;
    allocation *memory;
    int64_t begin;
    int64_t end;
    bool written;
    bool declared; /* a kernel reaches it through an address or an id, and not as a parameter */
} memory_use;

typedef struct event_point {
    ingot_event *event; /* a reference, or NULL */
    uint64_t value;
} event_point;

/* Commands that start together. A command that fails does not stop those after it. */
typedef struct command_batch {
    command *commands;
    memory_use *uses; /* in no order, and with repeats */
    arena storage;    /* the back end may take from it too */
    failure failed;
    /* Set with the failure if the device was lost before the batch was known to have ended. */
    bool lost;
    void *native;
    struct command_batch *next_to_run; /* for backends/cpu/runner.h */

    /* The runtime's own. */
    command *last_command;
    struct held_handle *handles;
    struct traced_command *traced;
    event_point gate;   /* before the commands */
    event_point signal; /* after them */
    ingot_notification *notify;
    void *notify_context;
    bool attended;
    bool suspected; /* it started while the device was not known to be lost */
    struct command_batch *next;
} command_batch;

#endif
