/* Every interleaving of three writers to one pixel, one atomic operation at a time, for two
 * protocols: that of write_in_one_pass() in stdlib/ingot/visibility_buffer.h, and the one that it
 * mends, from ue5-nanite-macos, which keeps a count beside the depth and checks it against the
 * ticket. Memory is sequentially consistent here; in the kernel, fences make it so. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

enum { WRITERS = 3, PARTS = 3, TABLE_SIZE = 1 << 17, DONE = 255 };

/* Words are bytes: a tag in the high four bits, and a value in the low four. */
typedef struct writer {
    uint8_t step;
    uint8_t seen;
    uint8_t ticket;
} writer;

typedef struct world {
    uint8_t depth;
    uint8_t tickets;
    uint8_t parts[PARTS];
    uint8_t is_stored; /* in the table */
    writer writers[WRITERS];
} world;

/* Makes one step for a writer, whose payload is its number in each part. */
typedef void protocol(world *now, int number, uint8_t depth);

static uint8_t tagged(int tag, int value) {
    return (uint8_t)(tag << 4 | value);
}

/* The steps from `first` on. */
static void write_part(world *now, int number, int first) {
    writer *self = &now->writers[number];
    uint8_t *part = &now->parts[self->step - first];
    uint8_t word = tagged(self->ticket, number);
    *part = word > *part ? word : *part;
    self->step = self->step + 1 == first + PARTS ? DONE : self->step + 1;
}

static void check_after_ticket(world *now, int number, uint8_t depth) {
    writer *self = &now->writers[number];
    switch (self->step) {
    case 0: /* the first look; a stale one only leads to the next step */
        self->step = tagged(depth, 0) < now->depth ? DONE : 1;
        break;
    case 1:
        self->step = now->depth >= tagged(depth, 0) ? DONE : 2;
        now->depth = self->step == DONE ? now->depth : tagged(depth, 0);
        break;
    case 2:
        self->ticket = ++now->tickets;
        self->step = 3;
        break;
    case 3:
        self->step = now->depth == tagged(depth, 0) ? 4 : DONE;
        break;
    default:
        write_part(now, number, 4);
    }
}

static void skip_the_check(world *now, int number, uint8_t depth) {
    if (now->writers[number].step == 3) {
        now->writers[number].step = 4;
    }
    check_after_ticket(now, number, depth);
}

static void count_beside_depth(world *now, int number, uint8_t depth) {
    writer *self = &now->writers[number];
    switch (self->step) {
    case 0:
        self->seen = now->depth;
        self->step = tagged(depth, 0) <= self->seen ? DONE : 1;
        break;
    case 1: /* compare and exchange */
        self->step = now->depth == self->seen ? 2 : 0;
        now->depth = self->step ? tagged(depth, (self->seen & 15) + 1) : now->depth;
        break;
    case 2:
        self->step = now->tickets == (self->seen & 15) ? 3 : 0;
        self->ticket = ++now->tickets;
        break;
    default:
        write_part(now, number, 3);
    }
}

typedef struct search {
    protocol *step;
    uint8_t depths[WRITERS];
    world *table;
    int64_t states;
    int64_t endings;
    int64_t wrong_endings;
} search;

static bool is_new(search *self, world now) {
    now.is_stored = 1;
    uint32_t hash = 0;
    for (size_t i = 0; i < sizeof now; i++) {
        hash = (hash ^ ((const uint8_t *)&now)[i]) * 16777619U;
    }
    for (; self->table[hash % TABLE_SIZE].is_stored; hash++) {
        if (memcmp(&self->table[hash % TABLE_SIZE], &now, sizeof now) == 0) {
            return false;
        }
    }
    self->table[hash % TABLE_SIZE] = now;
    assert_true(++self->states < TABLE_SIZE / 2);
    return true;
}

/* The greatest depth, with the whole payload of one writer that has it. */
static bool keeps_promise(const search *self, const world *end) {
    const int owner = end->parts[0] & 15;
    bool kept = end->parts[0] >> 4 != 0 && end->depth >> 4 == self->depths[owner];
    for (int i = 0; i < WRITERS; i++) {
        kept &= self->depths[i] <= self->depths[owner];
    }
    for (int i = 1; i < PARTS; i++) {
        kept &= end->parts[i] == end->parts[0];
    }
    return kept;
}

static void explore(search *self, const world *now) {
    if (!is_new(self, *now)) {
        return;
    }
    bool ended = true;
    for (int number = 0; number < WRITERS; number++) {
        if (now->writers[number].step != DONE) {
            world next = *now;
            self->step(&next, number, self->depths[number]);
            explore(self, &next);
            ended = false;
        }
    }
    self->endings += ended;
    self->wrong_endings += ended && !keeps_promise(self, now);
}

/* Over every assignment of three depths, ties included. */
static search explore_all(protocol *step) {
    search all = {.step = step, .table = malloc(TABLE_SIZE * sizeof(world))};
    if (!all.table) {
        abort();
    }
    for (int choice = 0; choice < 27; choice++) {
        memset(all.table, 0, TABLE_SIZE * sizeof(world));
        all.depths[0] = (uint8_t)(1 + (choice % 3));
        all.depths[1] = (uint8_t)(1 + (choice / 3 % 3));
        all.depths[2] = (uint8_t)(1 + (choice / 9));
        explore(&all, &(world){0});
    }
    free(all.table);
    all.table = NULL;
    print_message("%lld states, %lld endings, %lld wrong\n", (long long)all.states,
                  (long long)all.endings, (long long)all.wrong_endings);
    return all;
}

static void the_protocol_keeps_its_promise_in_every_interleaving(void **state) {
    (void)state;
    search all = explore_all(check_after_ticket);
    assert_true(all.endings > 27);
    assert_int_equal(all.wrong_endings, 0);
}

static void it_would_not_without_its_second_look(void **state) {
    (void)state;
    assert_true(explore_all(skip_the_check).wrong_endings > 0);
}

static void a_count_beside_the_depth_can_leave_a_stale_payload(void **state) {
    (void)state;
    assert_true(explore_all(count_beside_depth).wrong_endings > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_protocol_keeps_its_promise_in_every_interleaving),
        cmocka_unit_test(it_would_not_without_its_second_look),
        cmocka_unit_test(a_count_beside_the_depth_can_leave_a_stale_payload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
