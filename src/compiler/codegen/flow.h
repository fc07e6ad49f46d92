/* How control and values flow through one function in SSA form. What these return lasts as long as
 * the module, and is NULL when memory runs out. */
#ifndef INGOT_COMPILER_CODEGEN_FLOW_H
#define INGOT_COMPILER_CODEGEN_FLOW_H

#include "compiler/codegen/module.h"

/* Blocks, as a list and as a flag for each block of the function. */
typedef struct block_set {
    int *members;
    int count;
    bool *has;
} block_set;

bool block_set_create(ir_module *module, const ir_function *function, block_set *set);
void block_set_add(block_set *set, int block);
void block_set_clear(block_set *set);

/* Fills in each instruction's inputs. */
bool flow_link(ir_module *module, ir_function *function);

/* Takes a phi's next pair from `*cursor`, which starts after its type. False at the end. */
bool flow_take_incoming(const ir_function *function, const char **cursor, ir_slice *value,
                        int *block);

/* Has the phis after `block` expect its threads from `label`, where the block now ends. */
void flow_rename_source(ir_module *module, ir_function *function, const ir_block *block,
                        const char *label);

/* What a pointer is an offset from. */
ir_slice flow_base_pointer(const ir_function *function, ir_slice pointer);

/* Whether an instruction may run where the kernel would not run it. */
bool flow_is_harmless(const ir_instruction *instruction);

/* Each block's place in an order where only the edges that close loops lead backwards. */
int *flow_ranks(ir_module *module, const ir_function *function);

/* For each block, the first one that all ways onward pass through, or -1. Only the blocks that are
 * `included` count, or all if that is NULL. */
int *flow_meeting_points(ir_module *module, const ir_function *function, const bool *included);

/* Makes `between` the blocks that can follow `branch` before `meeting` does. */
void flow_between(const ir_function *function, int branch, int meeting, block_set *between);

/* For each instruction, whether its result, or the way that it branches, can differ between threads
 * that run it together, given the names of the parameters that do. */
bool *flow_divergence(ir_module *module, ir_function *function, const char *varying_parameters);

#endif
