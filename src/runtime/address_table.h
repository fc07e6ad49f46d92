/* A device's allocations by address, found in logarithmic time. Any thread may call. */
#ifndef INGOT_RUNTIME_ADDRESS_TABLE_H
#define INGOT_RUNTIME_ADDRESS_TABLE_H

#include "base/thread.h"
#include "runtime/allocation.h"

typedef struct address_table {
    mutex lock;
    struct address_entry *leaves;
    int64_t leaf_count;
} address_table;

/* Takes over the caller's reference, unless it fails: as it does if the allocation overlaps
 * another. */
ingot_status address_table_insert(address_table *table, allocation *memory);

/* The same for imported memory, which grows to take the place of all that it overlaps. */
ingot_status address_table_merge(address_table *table, allocation *memory);

/* The allocation that holds `pointer`, or else ends there, with a new reference; or NULL. */
allocation *address_table_find(address_table *table, const void *pointer);

/* The allocation that begins at `pointer`, with the table's reference; or NULL. */
allocation *address_table_remove(address_table *table, const void *pointer);

/* Releases every allocation. */
void address_table_clear(address_table *table);

#endif
