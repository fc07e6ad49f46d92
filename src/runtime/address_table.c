/* A treap: a search tree by address that is also a heap by a hash of the address, and so is
 * balanced whatever the order of insertion. */
#include "runtime/address_table.h"

#include "base/integer.h"

enum { LOWER, HIGHER };

static uintptr_t start_of(const allocation *memory) {
    return (uintptr_t)memory->pointer;
}

/* An empty allocation still owns its address. */
static uintptr_t last_of(const allocation *memory) {
    return start_of(memory) + (uintptr_t)max_i64(memory->bytes - 1, 0);
}

static uint64_t priority_of(const allocation *memory) {
    uint64_t mixed = start_of(memory) * 0x9E3779B97F4A7C15U;
    return (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93U;
}

static allocation *last_starting_by(allocation *node, uintptr_t address) {
    allocation *best = NULL;
    while (node) {
        bool candidate = start_of(node) <= address;
        best = candidate ? node : best;
        node = node->children[candidate ? HIGHER : LOWER];
    }
    return best;
}

/* Divides `tree` between the two sides of `root`. */
static void split_under(allocation *root, allocation *tree) {
    allocation **ends[2] = {&root->children[LOWER], &root->children[HIGHER]};
    while (tree) {
        int side = start_of(tree) > start_of(root);
        *ends[side] = tree;
        ends[side] = &tree->children[!side];
        tree = *ends[side];
    }
    *ends[LOWER] = NULL;
    *ends[HIGHER] = NULL;
}

/* Replaces the node at `link` with its two subtrees, merged. */
static void unlink_node(allocation **link) {
    allocation *trees[2] = {(*link)->children[LOWER], (*link)->children[HIGHER]};
    while (trees[LOWER] && trees[HIGHER]) {
        int side = priority_of(trees[HIGHER]) > priority_of(trees[LOWER]);
        *link = trees[side];
        link = &trees[side]->children[!side];
        trees[side] = *link;
    }
    *link = trees[LOWER] ? trees[LOWER] : trees[HIGHER];
}

bool address_table_insert(address_table *table, allocation *memory) {
    mutex_lock(&table->lock);
    allocation *neighbour = last_starting_by(table->root, last_of(memory));
    bool vacant = !neighbour || last_of(neighbour) < start_of(memory);
    if (vacant) {
        allocation **link = &table->root;
        while (*link && priority_of(*link) > priority_of(memory)) {
            link = &(*link)->children[start_of(memory) > start_of(*link)];
        }
        split_under(memory, *link);
        *link = memory;
    }
    mutex_unlock(&table->lock);
    return vacant;
}

allocation *address_table_find(address_table *table, const void *pointer) {
    mutex_lock(&table->lock);
    allocation *memory = last_starting_by(table->root, (uintptr_t)pointer);
    if (memory && (uintptr_t)pointer - start_of(memory) <= (uintptr_t)memory->bytes) {
        allocation_retain(memory);
    } else {
        memory = NULL;
    }
    mutex_unlock(&table->lock);
    return memory;
}

allocation *address_table_remove(address_table *table, const void *pointer) {
    mutex_lock(&table->lock);
    allocation **link = &table->root;
    while (*link && (*link)->pointer != pointer) {
        link = &(*link)->children[(uintptr_t)pointer > start_of(*link)];
    }
    allocation *memory = *link;
    if (memory) {
        unlink_node(link);
    }
    mutex_unlock(&table->lock);
    return memory;
}

void address_table_clear(address_table *table) {
    while (table->root) {
        allocation_release(address_table_remove(table, table->root->pointer));
    }
}
