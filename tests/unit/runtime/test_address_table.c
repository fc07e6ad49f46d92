#include "base/integer.h"
#include "runtime/address_table.h"
#include "support/test.h"

enum { ENTRIES = 1000, SPACE = 20000 };

static char space[SPACE + 64];
static allocation entries[ENTRIES];
static bool present[ENTRIES];

/* An empty allocation takes up its one address. */
static const char *end_of(const allocation *memory) {
    return memory->pointer + max_i64(memory->bytes, 1);
}

static bool model_has_room(const allocation *memory) {
    for (int index = 0; index < ENTRIES; index++) {
        if (present[index] && entries[index].pointer < end_of(memory) &&
            memory->pointer < end_of(&entries[index])) {
            return false;
        }
    }
    return true;
}

static allocation *model_find(const char *pointer) {
    allocation *ending_there = NULL;
    for (int index = 0; index < ENTRIES; index++) {
        allocation *memory = &entries[index];
        if (present[index] && memory->pointer <= pointer && pointer < end_of(memory)) {
            return memory;
        }
        if (present[index] && pointer == memory->pointer + memory->bytes) {
            ending_there = memory;
        }
    }
    return ending_there;
}

static void the_table_agrees_with_a_list(void **state) {
    (void)state;
    address_table table = {.lock = MUTEX_INIT};
    random_state random = {1};
    for (int step = 0; step < 20000; step++) {
        int64_t index = random_between(&random, 0, ENTRIES - 1);
        allocation *memory = &entries[index];
        if (present[index]) {
            assert_ptr_equal(address_table_remove(&table, memory->pointer), memory);
            assert_null(address_table_remove(&table, memory->pointer));
            present[index] = false;
        } else {
            memory->pointer = space + random_between(&random, 0, SPACE);
            memory->bytes = random_between(&random, 0, 40);
            present[index] = model_has_room(memory);
            assert_int_equal(address_table_insert(&table, memory) == INGOT_OK, present[index]);
        }
        const char *pointer = space + random_between(&random, 0, SPACE);
        allocation *expected = model_find(pointer);
        long references = expected ? expected->references : 0;
        assert_ptr_equal(address_table_find(&table, pointer), expected);
        assert_true(!expected || expected->references == references + 1);
    }
    for (int index = 0; index < ENTRIES; index++) {
        if (present[index]) {
            assert_ptr_equal(address_table_remove(&table, entries[index].pointer), &entries[index]);
        }
    }
    assert_int_equal(table.leaf_count, 0);
    address_table_clear(&table);
}

/* Allocators hand out addresses in order, upwards or downwards. */
static void addresses_in_order_fill_few_leaves(void **state) {
    (void)state;
    enum { COUNT = 1 << 14 };
    allocation *nodes = test_calloc(COUNT, sizeof *nodes);
    for (int downwards = 0; downwards < 2; downwards++) {
        address_table table = {.lock = MUTEX_INIT};
        for (uintptr_t index = 0; index < COUNT; index++) {
            char *pointer = (char *)((downwards ? COUNT - index : index + 1) * 256);
            nodes[index] = (allocation){.references = 1, .pointer = pointer, .bytes = 256};
            assert_ok(address_table_insert(&table, &nodes[index]));
        }
        for (int index = 0; index < COUNT; index++) {
            assert_ptr_equal(address_table_find(&table, nodes[index].pointer + 255), &nodes[index]);
        }
        assert_in_range(table.leaf_count, 2, COUNT / 32);
        address_table_clear(&table);
    }
    test_free(nodes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_agrees_with_a_list),
        cmocka_unit_test(addresses_in_order_fill_few_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
