/* Functions that have no definition: the passes in src/compiler/codegen give them their meaning. */
#pragma once

#include <ingot/prelude.h>

namespace __ingot {

struct invocation;
struct exchange;

/* Why a thread may have to wait. */
enum stop_kind : int {
    stop_exchange,     /* for the lanes that take part in a SIMD-group function */
    stop_loop,         /* for the lanes that are still on a loop's previous trip */
    stop_polling_loop, /* the same, in a loop that may be waiting for another SIMD-group */
    stop_poll,         /* to let others run, in any other loop that may be waiting for them */
    stop_barrier,      /* for the whole group */
    stop_shuffle       /* an exchange in which extra lanes would change nothing */
};

/* On the CPU, what is done once for all the lanes that go on from a stop. */
typedef void collective(exchange &shared, uint lanes);

} // namespace __ingot

extern "C" {

/* On NVIDIA it gives the mask that the lanes who go on must synchronise with. On the CPU it
 * gives 0, and what is computed from that is not taken to be the same in all lanes. */
uint __ingot_stop(__ingot::stop_kind kind, __ingot::collective *work);

/* What a stop becomes when it is given its position. */
uint __ingot_stop_at(uint position, __ingot::stop_kind kind, __ingot::collective *work);

/* The calling thread's invocation. */
const __ingot::invocation *__ingot_context();

/* On the CPU the variable is placed after `base`. */
void *__ingot_threadgroup_variable(char *base, ulong bytes, ulong alignment);

/* Sets the bit of a slot that holds a texture of reals in __ingot_texture_slots. */
void __ingot_list_texture(int slot);
extern const ulong __ingot_texture_slots;

/* The second tells whether the kernel calls the first anywhere. */
void __ingot_expose_matrix_layout();
bool __ingot_matrix_layout_is_exposed();

/* Whether the pointer is in `space` and not in one of `others`, for the overload at `line`. The
 * bits are those of src/compiler/address_space.h. */
__attribute__((const, nomerge)) bool __ingot_is_in(const volatile void *pointer, uint space,
                                                   uint others, int line);

/* Gives `pointer`, of which a checked kernel could not otherwise tell where it leads. */
__attribute__((const)) void *__ingot_in_threadgroup(void *pointer);

/* Gives `pointer`, which leads to memory that no thread writes. Its first `readable` bytes may be
 * read sooner than the kernel asks. */
__attribute__((const)) const void *__ingot_constant(const void *pointer, ulong readable);
}
