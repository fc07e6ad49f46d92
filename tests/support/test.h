/* What all tests share: cmocka, assertions on statuses, seeded numbers and optional data. */
#ifndef INGOT_TESTS_SUPPORT_TEST_H
#define INGOT_TESTS_SUPPORT_TEST_H

#include <ingot/ingot.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A failed assertion never returns, which cmocka does not tell the static analyzer. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_abort())
#define assert_non_null(pointer) assert_true(pointer)
#endif

#define assert_ok(call) check_status((call), INGOT_OK, NULL, __FILE__, __LINE__)

/* The call fails with `status`, and its message holds each of the strings that follow. */
#define assert_refused(call, status, ...) \
    check_status((call), (status), (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

void check_status(ingot_status actual, ingot_status expected, const char *const *phrases,
                  const char *file, int line);

/* The same numbers on every machine. Any seed will do. */
typedef struct random_state {
    uint64_t counter;
} random_state;

uint64_t random_bits(random_state *random);
int64_t random_between(random_state *random, int64_t lowest, int64_t highest); /* both included */
double random_uniform(random_state *random, double low, double high);

/* The path of other people's test material, which is not part of the project: `name` under
 * $INGOT_TEST_DATA, or under ../shared. Skips the test if it is absent. Valid until the next
 * call. */
const char *external_path(const char *name);

#endif
