#ifndef INGOT_BASE_SCRATCH_H
#define INGOT_BASE_SCRATCH_H

#include <stddef.h>

/* The calling thread's scratch memory, aligned to a page, or NULL. It is valid until the thread
 * asks again, and is kept until the thread ends, since fresh pages cost more than a small job. */
void *thread_scratch(size_t bytes);

#endif
