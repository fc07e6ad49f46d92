#include "base/integer.h"
#include "runtime/address_table.h"
#include "support/test.h"

enum { ENTRIES = 200, SPACE = 4000 };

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
    for (int step = 0; step < 50000; step++) {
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
            assert_int_equal(address_table_insert(&table, memory), present[index]);
        }
        const char *pointer = space + random_between(&random, 0, SPACE);
        allocation *expected = model_find(pointer);
        long references = expected ? expected->references : 0;
        assert_ptr_equal(address_table_find(&table, pointer), expected);
        assert_true(!expected || expected->references == references + 1);
    }
}

static int64_t depth_of(const allocation *node) {
    return node ? 1 + max_i64(depth_of(node->children[0]), depth_of(node->children[1])) : 0;
}

/* Allocators hand out evenly spaced addresses in order, which is the worst case of a plain tree. */
static void depth_is_logarithmic_for_addresses_in_order(void **state) {
    (void)state;
    enum { LOGARITHM = 16, COUNT = 1 << LOGARITHM };
    static const uintptr_t spacings[] = {256, 4096, 2 << 20};
    allocation *nodes = test_calloc(COUNT, sizeof *nodes);
    for (int trial = 0; trial < COUNT_OF(spacings); trial++) {
        address_table table = {.lock = MUTEX_INIT};
        for (uintptr_t index = 0; index < COUNT; index++) {
            nodes[index].pointer = (char *)((index + 1) * spacings[trial]);
            nodes[index].bytes = 256;
            assert_true(address_table_insert(&table, &nodes[index]));
        }
        assert_in_range(depth_of(table.root), LOGARITHM, 4 * LOGARITHM);
    }
    test_free(nodes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_agrees_with_a_list),
        cmocka_unit_test(depth_is_logarithmic_for_addresses_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
