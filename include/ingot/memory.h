/* Memory. A buffer is a pointer, and any pointer into an allocation is a valid argument. */
#ifndef INGOT_MEMORY_H
#define INGOT_MEMORY_H

#include <ingot/status.h>

typedef enum ingot_storage {
    /* One pointer for the host and for commands. Work sees what the host wrote before its commit,
     * and the host sees the results after the wait. In between, the host may use any byte that
     * the work does not. A forked child must not touch a GPU's shared buffers. */
    INGOT_SHARED = 0,
    /* Reached by commands alone: do arithmetic on the pointer, but never follow it. */
    INGOT_PRIVATE = 1,
    /* One copy, in the host's memory, for a few words that a running kernel and the host share by
     * atomic loads and stores. A GPU reaches it slowly, and its read-modify-writes are atomic only
     * among its own threads. Allocating or freeing it may wait for the device to be idle. */
    INGOT_COHERENT = 2
} ingot_storage;

/* What commands may do to memory. */
typedef enum ingot_access { INGOT_READ_WRITE = 0, INGOT_READ_ONLY = 1 } ingot_access;

/* Allocates `bytes` (0 is allowed) that read as zero, aligned to 256 bytes. */
INGOT_API ingot_status ingot_alloc(ingot_device *device, int64_t bytes, ingot_storage storage,
                                   void **pointer);

/* The same, with the pointer and the device address both aligned to a power of two. */
INGOT_API ingot_status ingot_alloc_aligned(ingot_device *device, int64_t bytes, int64_t alignment,
                                           ingot_storage storage, void **pointer);

/* Lets commands use memory that the program already has, such as a mapped file. Changes are seen
 * as for INGOT_SHARED: the host's at commit, the work's after the wait. INGOT_READ_ONLY memory is
 * never written: linear algebra refuses it as an output, and a dispatch refuses it for a parameter
 * that is not const. The memory must stay mapped until ingot_free(), and until the work that uses
 * it has completed. */
INGOT_API ingot_status ingot_wrap(ingot_device *device, const void *pointer, int64_t bytes,
                                  ingot_access access);

/* Frees an allocation, or forgets wrapped memory, by its first byte. Work that is recorded or
 * running keeps what it uses. NULL does nothing. */
INGOT_API ingot_status ingot_free(ingot_device *device, const void *pointer);

/* The first byte and the size of the allocation that holds `pointer`. Either output may be NULL. */
INGOT_API ingot_status ingot_find_allocation(ingot_device *device, const void *pointer,
                                             void **start, int64_t *bytes);

/* The address at which kernels see a byte, which may differ from the host's. It holds for the
 * life of the allocation. A dispatch that reaches memory only through such an address must declare
 * it with ingot_uses(). */
INGOT_API ingot_status ingot_device_address(ingot_device *device, const void *pointer,
                                            uint64_t *address);

/* Records a copy between two ranges of the device's memory that do not overlap. */
INGOT_API ingot_status ingot_copy(ingot_queue *queue, void *destination, const void *source,
                                  int64_t bytes);

/* Records the setting of each byte of a range to `value`. */
INGOT_API ingot_status ingot_fill(ingot_queue *queue, void *destination, uint8_t value,
                                  int64_t bytes);

#endif
