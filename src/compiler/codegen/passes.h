/* The passes over a kernel's IR. Their other half is <ingot/execution/markers.h>, which declares
 * the functions that they give a meaning to. */
#ifndef INGOT_COMPILER_CODEGEN_PASSES_H
#define INGOT_COMPILER_CODEGEN_PASSES_H

#include "compiler/codegen/module.h"
#include "compiler/compiler.h"
#include "compiler/kernel_abi.h"

#define THREAD_FUNCTION "__ingot_thread"
#define INVOKE_FUNCTION "__ingot_invoke"
#define PLACED_STOP "__ingot_stop_at"
#define ANCHOR "__ingot_anchor"

/* The functions that the back ends call, or that the passes put calls of into a kernel. */
#define EXECUTOR_ROOTS "@" INGOT_ABI_ENTRY " @" THREAD_FUNCTION " @__ingot_wait @__ingot_poll"

/* The parameters of the thread that differ within a SIMD-group. */
#define LANE_PARAMETERS "index x y z grid_x"

/* As in markers.h. */
typedef enum stop_kind {
    STOP_EXCHANGE,
    STOP_LOOP,
    STOP_POLLING_LOOP,
    STOP_POLL,
    STOP_BARRIER,
    STOP_SHUFFLE
} stop_kind;

/* Before optimisation, while blocks are in the order of the source. */

/* Has most functions inlined. */
ingot_status pass_select_functions(ir_module *module);

/* Marks the long functions of integers that would be inlined many times over. */
ingot_status find_repeated_functions(ir_module *module, bool *repeated);

/* Gives each stop its position, adds those of loops, and hands each thread its context. It tells
 * the executor if the kernel is sure to have none, so that less of that has to be optimised. */
ingot_status pass_place_stops(ir_module *module, target_kind target);

ingot_status pass_place_threadgroup_variables(ir_module *module, target_kind target,
                                              int64_t *bytes);

/* The same saving, for a kernel that has no texture of reals. */
void pass_rule_out_textures(ir_module *module);

/* For NVIDIA: gives the entry point's parameter its size. */
void pass_count_slots(ir_module *module, int64_t count);

/* Leaves no undefined behaviour in integer division and shifts. */
void pass_define_arithmetic(ir_module *module);

/* Copies aligned structs and vectors 16 bytes at a time, which NVIDIA's back end would not. */
void pass_widen_copies(ir_module *module);

/* Keeps the processor's calling convention from leaving vector instructions in a thread's code,
 * which could then not be vectorised across threads. */
void pass_split_passed_vectors(ir_module *module);

/* Tells a kernel whether it can see which lane holds which element of a SIMD-group matrix. */
void pass_find_exposed_layout(ir_module *module);

/* After inlining, in SSA form. */

ingot_status pass_check_definitions(const ir_module *module);

/* Decides each call of overloads that differ by address space. Its edits take effect at once. */
ingot_status pass_choose_overloads(ir_module *module);

/* Moves shuffles out of the branches that they open. It is to be run until nothing changes. */
ingot_status pass_lift_shuffles(ir_module *module, ir_function *thread, bool *changed);

/* Removes the stops that a SIMD-group's lanes cannot reach apart, as far as the target allows. */
ingot_status pass_resolve_stops(ir_module *module, ir_function *thread, target_kind target);

/* Lists the textures of reals for the entry point, if the thread is short enough to be compiled
 * again for each of their usual formats. */
void pass_list_textures(ir_module *module, ir_function *thread);

/* Puts the target's quickest instructions in place of saturating conversions and fast division. */
void pass_select_arithmetic(ir_module *module, target_kind target);

ingot_status pass_mark_constant_loads(ir_module *module);

/* For NVIDIA: a pointer that is read from device memory can only lead to device memory. */
void pass_mark_device_pointers(ir_module *module, ir_function *thread);

/* For NVIDIA: joins products of 8 x 8 matrices in pairs, and cancels double transposes. */
ingot_status pass_join_products(ir_module *module, ir_function *thread);

/* Has every thread run the initialisers of program-scope variables that did not fold away. */
void pass_inline_initialisers(ir_module *module);

/* For the CPU: adds stops where lanes seem to pass values through threadgroup memory. */
ingot_status pass_keep_lanes_in_step(ir_module *module, ir_function *thread);

/* For the CPU: one processor thread runs a whole group, so threadgroup atomics need no lock. */
void pass_unlock_group_atomics(ir_module *module, ir_function *thread);

/* For the CPU: replaces the thread by a loop over threads for each stretch between its stops.
 * `frame_bytes` is the memory in which a group keeps its threads' values. */
ingot_status pass_make_regions(ir_module *module, ir_function *thread, int64_t max_threads,
                               int64_t *frame_bytes);

/* After vectorisation. */

/* Whether the processor is one on which a masked store takes as long as twenty plain ones. */
bool masked_stores_are_slow(const ir_module *module);

/* Keeps masked stores for the masks that are neither full nor empty. */
void pass_avoid_masked_stores(ir_module *module);

/* Shared by passes. */

/* Replaces a marker that returns its first argument by that argument. */
void marker_pass_through(ir_module *module, ir_instruction *marker);

/* Gives a value, such as "i32 0", to a constant that the executor declares. */
void constant_define(ir_module *module, const char *name, const char *value);

/* Of a placed stop. */
int64_t stop_position(const ir_instruction *stop);
stop_kind stop_kind_of(const ir_instruction *stop);

/* Rewrites the header with internal linkage, and with `attributes` added. */
void function_make_private(ir_module *module, ir_function *function, const char *attributes);
void function_add_parameters(ir_module *module, ir_function *function, const char *parameters);

/* The group of its attributes, such as #3. */
ir_slice function_attributes(const ir_function *function);
bool function_has_attribute(const ir_module *module, const ir_function *function, const char *word);

#endif
