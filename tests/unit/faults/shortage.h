/* Makes each allocation of a scenario fail in turn. That is whatever can run out: the heap, mapped
 * pages, threads, and every use of an arena or a text, since any may be the one that grows it. */
#ifndef INGOT_TESTS_UNIT_FAULTS_SHORTAGE_H
#define INGOT_TESTS_UNIT_FAULTS_SHORTAGE_H

#include "support/test.h"

/* Runs the scenario with no failure, and then twice for each allocation: with that one failing
 * alone, and with all failing from it on until a call says so. It must keep no descriptor, mapping
 * or thread; the heap is for ASan to check.
 *
 * With thousands of allocations, one fails alone for each chain of three calls that leads to some,
 * and with tens of thousands, one for each line that makes some. With $INGOT_TEST_CALL_DEPTH it is
 * one for each chain of that length, in both ways. */
void fail_each_allocation(void (*scenario)(void));

/* Lists a test that calls it. If the test fails, this prints whose allocation was refused. */
#define SHORTAGE_TEST(test) cmocka_unit_test_teardown(test, shortage_end)
int shortage_end(void **state);

/* Whether the call failed, which it may only for the lack of memory that was arranged, and with a
 * message. Memory is then plentiful again. */
#define ran_short(call) check_shortage((call), __FILE__, __LINE__)
bool check_shortage(ingot_status status, const char *file, int line);

/* A call that fails must succeed when it is made again. */
#define PERSIST(call)         \
    while (ran_short(call)) { \
    }

/* Between these the test's own allocations neither count nor fail. They may nest. */
void shortage_pause(void);
void shortage_resume(void);

#endif
