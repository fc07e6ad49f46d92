/* What the fuzzers share, and libFuzzer's interface. */
#ifndef INGOT_TESTS_FUZZ_HARNESS_H
#define INGOT_TESTS_FUZZ_HARNESS_H

#include "base/text.h"

/* A promise of the parser's. Breaking it is a finding, as a sanitizer's report is. */
#define EXPECT(condition) ((condition) ? (void)0 : report_broken(#condition, __FILE__, __LINE__))
_Noreturn void report_broken(const char *condition, const char *file, int line);

/* A copy with no spare room after its zero byte, so that ASan sees any read past that. */
text exact_copy(const void *data, size_t bytes);

int LLVMFuzzerInitialize(int *argument_count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t capacity);

#endif
