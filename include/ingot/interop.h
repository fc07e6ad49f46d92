/* Working with another library that uses the same device: on its memory, with no copy, and in the
 * order of its streams.
 *
 *     ingot_queue_create_on_stream(device, stream, &queue);
 *     ingot_import(queue, x, bytes, INGOT_READ_WRITE);
 *     ingot_dispatch(queue, kernel, grid, INGOT_ARGS(ingot_buffer(x)));
 *     ingot_commit(queue);
 */
#ifndef INGOT_INTEROP_H
#define INGOT_INTEROP_H

#include <ingot/memory.h>

/* Lets the commands that this queue records before its next commit or wait use memory that Ingot
 * did not allocate, where it lies. On NVIDIA `pointer` is an address in that GPU's memory, from any
 * CUDA allocator. On the CPU it is any of the process's. The "metal" device takes none.
 *
 * The range then counts as an allocation. Ranges may overlap, and become one, which commands may
 * write if they may write either. The memory must stay allocated until the work has ended, or be
 * freed in the order of the queue's stream. Products on NVIDIA may load, and discard, the rest of
 * the aligned 16 bytes at each end of a view. */
INGOT_API ingot_status ingot_import(ingot_queue *queue, const void *pointer, int64_t bytes,
                                    ingot_access access);

/* A queue whose commits go into `stream`, between what the program puts there before and after. It
 * is a cudaStream_t or CUstream of the GPU's primary context; NULL is the legacy default stream. It
 * must exist whenever the queue is committed or waited for. Other devices have no streams.
 *
 * - A wait, a signal or a notification also awaits the program's earlier work in the stream.
 * - Commands behind an ingot_await() go into the stream only when its event has come.
 * - A commit whose commands reach imported memory alone is just launches. It gives their failure
 *   itself, and may be captured in a CUDA graph, which can run for as long as the device is open.
 *   A timer, a replay, a trace or a Cholesky factorisation with no status makes it an ordinary one.
 * - Destroying the queue, or closing a library while it exists, waits for the whole GPU. */
INGOT_API ingot_status ingot_queue_create_on_stream(ingot_device *device, void *stream,
                                                    ingot_queue **queue);

#endif
