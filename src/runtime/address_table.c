/* A sorted list of sorted leaves. A search reads two short runs of keys, where a tree would miss
 * the cache and the TLB at each of its levels. */
#include "runtime/address_table.h"

#include "base/integer.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAF_CAPACITY = 128 };

typedef struct address_entry {
    uintptr_t start;
    void *item; /* a leaf, or in a leaf an allocation */
} address_entry;

/* Never empty. */
typedef struct leaf {
    int64_t count;
    address_entry entries[LEAF_CAPACITY];
} leaf;

/* How many of the entries start at or below the address. */
static int64_t rank_of(const address_entry *entries, int64_t count, uintptr_t address) {
    int64_t low = 0;
    while (count > 0) {
        int64_t half = count / 2;
        bool beyond = entries[low + half].start <= address;
        low += beyond ? count - half : 0;
        count = half;
    }
    return low;
}

static void insert_entry(address_entry *entries, int64_t *count, int64_t at, address_entry entry) {
    memmove(entries + at + 1, entries + at, (size_t)((*count)++ - at) * sizeof entry);
    entries[at] = entry;
}

static void remove_entry(address_entry *entries, int64_t *count, int64_t at) {
    memmove(entries + at, entries + at + 1, (size_t)(--*count - at) * sizeof *entries);
}

/* Where an address belongs. The rank is 0 only below every allocation. */
typedef struct place {
    int64_t leaf_number;
    leaf *in;
    int64_t rank;
} place;

static place place_of(const address_table *table, uintptr_t address) {
    if (table->leaf_count == 0) {
        return (place){0};
    }
    int64_t number = max_i64(rank_of(table->leaves, table->leaf_count, address) - 1, 0);
    leaf *in = table->leaves[number].item;
    return (place){number, in, rank_of(in->entries, in->count, address)};
}

static allocation *allocation_before(place at) {
    return at.rank > 0 ? at.in->entries[at.rank - 1].item : NULL;
}

/* An empty allocation still owns its address. */
static uintptr_t last_of(const allocation *memory) {
    return (uintptr_t)memory->pointer + (uintptr_t)max_i64(memory->bytes - 1, 0);
}

/* Adds a leaf with a copy of these entries. */
static ingot_status add_leaf(address_table *table, int64_t number, const address_entry *entries,
                             int64_t count) {
    address_entry *leaves =
        realloc(table->leaves, (size_t)(table->leaf_count + 1) * sizeof *leaves);
    table->leaves = leaves ? leaves : table->leaves;
    leaf *added = leaves ? malloc(sizeof *added) : NULL;
    if (!added) {
        return FAIL_NO_MEMORY("the table of allocations");
    }
    added->count = count;
    memcpy(added->entries, entries, (size_t)count * sizeof *entries);
    insert_entry(leaves, &table->leaf_count, number, (address_entry){entries[0].start, added});
    return INGOT_OK;
}

static ingot_status insert(address_table *table, allocation *memory) {
    address_entry entry = {(uintptr_t)memory->pointer, memory};
    place at = place_of(table, last_of(memory));
    if (!at.in) {
        return add_leaf(table, 0, &entry, 1);
    }
    if (at.rank > 0 && last_of(allocation_before(at)) >= entry.start) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the %" PRId64 " bytes at %p overlap memory that the device already has",
                    memory->bytes, (void *)memory->pointer);
    }
    if (at.in->count == LEAF_CAPACITY) {
        int64_t half = LEAF_CAPACITY / 2;
        TRY(add_leaf(table, at.leaf_number + 1, at.in->entries + half, half));
        at.in->count = half;
        return insert(table, memory);
    }
    insert_entry(at.in->entries, &at.in->count, at.rank, entry);
    table->leaves[at.leaf_number].start = at.in->entries[0].start;
    return INGOT_OK;
}

ingot_status address_table_insert(address_table *table, allocation *memory) {
    mutex_lock(&table->lock);
    ingot_status status = insert(table, memory);
    mutex_unlock(&table->lock);
    return status;
}

allocation *address_table_find(address_table *table, const void *pointer) {
    mutex_lock(&table->lock);
    allocation *memory = allocation_before(place_of(table, (uintptr_t)pointer));
    if (memory && (uintptr_t)pointer - (uintptr_t)memory->pointer <= (uintptr_t)memory->bytes) {
        allocation_retain(memory);
    } else {
        memory = NULL;
    }
    mutex_unlock(&table->lock);
    return memory;
}

static void remove_before(address_table *table, place at) {
    remove_entry(at.in->entries, &at.in->count, at.rank - 1);
    if (at.in->count > 0) {
        table->leaves[at.leaf_number].start = at.in->entries[0].start;
    } else {
        free(at.in);
        remove_entry(table->leaves, &table->leaf_count, at.leaf_number);
    }
}

static void widen(allocation *memory, const allocation *other) {
    uintptr_t start = (uintptr_t)memory->pointer;
    uintptr_t end = start + (uintptr_t)memory->bytes;
    uintptr_t other_start = (uintptr_t)other->pointer;
    uintptr_t other_end = other_start + (uintptr_t)other->bytes;
    memory->device_address = other_start < start ? other_start : start;
    memory->pointer = (char *)(uintptr_t)memory->device_address;
    memory->bytes = (int64_t)((other_end > end ? other_end : end) - memory->device_address);
    memory->read_only &= other->read_only;
}

ingot_status address_table_merge(address_table *table, allocation *memory) {
    mutex_lock(&table->lock);
    for (;;) {
        place at = place_of(table, last_of(memory));
        allocation *other = allocation_before(at);
        if (!other || last_of(other) < (uintptr_t)memory->pointer) {
            break;
        }
        widen(memory, other);
        remove_before(table, at);
        allocation_release(other);
    }
    ingot_status status = insert(table, memory);
    mutex_unlock(&table->lock);
    return status;
}

allocation *address_table_remove(address_table *table, const void *pointer) {
    mutex_lock(&table->lock);
    place at = place_of(table, (uintptr_t)pointer);
    allocation *memory = allocation_before(at);
    if (memory && memory->pointer == pointer) {
        remove_before(table, at);
    } else {
        memory = NULL;
    }
    mutex_unlock(&table->lock);
    return memory;
}

void address_table_clear(address_table *table) {
    for (int64_t i = 0; i < table->leaf_count; i++) {
        leaf *in = table->leaves[i].item;
        for (int64_t j = 0; j < in->count; j++) {
            allocation_release(in->entries[j].item);
        }
        free(in);
    }
    free(table->leaves);
    table->leaves = NULL;
    table->leaf_count = 0;
}
