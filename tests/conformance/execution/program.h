/* Random programs of branches, loops, calls and jumps around SIMD-group functions. Each can be
 * written as MSL, and run here as Apple's GPUs run it: in lockstep, under a mask.
 *
 * A thread has two numbers. `h` differs from lane to lane. `u` starts alike in all, and differs
 * only if lanes go different ways, so it misleads a compiler that is too quick to call it uniform.
 */
#ifndef INGOT_TESTS_EXECUTION_PROGRAM_H
#define INGOT_TESTS_EXECUTION_PROGRAM_H

#include "support/test.h"

enum { MOST_STATEMENTS = 1024, HELPERS = 2, MOST_THREADS = 128, SOURCE_CAPACITY = 1 << 18 };

typedef enum statement_kind {
    STATEMENT_MIX,
    STATEMENT_EXCHANGE,
    STATEMENT_BARRIER,
    STATEMENT_CALL,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN
} statement_kind;

/* What decides a condition or a count of trips. */
typedef enum decider { BY_NOTHING, BY_SEED, BY_U, BY_SIMDGROUP, BY_ROW, BY_H, DECIDERS } decider;

typedef enum exchange_form { BALLOT, SUM, PREFIX, FIRST, ITSELF, EXCHANGE_FORMS } exchange_form;
typedef enum loop_form { LOOP_FOR, LOOP_WHILE, LOOP_DO, LOOP_ENDLESS, LOOP_FORMS } loop_form;

typedef struct statement {
    statement_kind kind;
    int form; /* of an exchange or a loop, or the helper that is called */
    decider decider;
    uint32_t salt;
    struct statement *body;
    struct statement *otherwise;
    struct statement *next;
} statement;

typedef struct random_program {
    statement statements[MOST_STATEMENTS];
    int count;
    statement *helpers[HELPERS];
    statement *kernel;
} random_program;

void program_draw(random_program *program, uint64_t seed);

/* The kernel is `run(device uint2 *results, constant uint &seed)`, for one group. */
void program_write(const random_program *program, char source[SOURCE_CAPACITY]);

void program_interpret(const random_program *program, uint32_t seed, int width, int height,
                       uint32_t (*results)[2]);

#endif
