/* Kernels that check expressions against values worked out beforehand. test_expressions.c runs
 * them. */
#pragma once

#include <metal_stdlib>
using namespace metal;

struct verdict {
    int checks;
    int failures;
    int failed_lines[30];
};

/* `one` is 1, but the compiler cannot know, so what is made from it is worked out on the device. */
#define CHECKS(name) kernel void name(device verdict &result, constant int &one)

#define CHECK(...) note(result, all(__VA_ARGS__), __LINE__)
#define CHECK_NEAR(value, ...) CHECK(abs((value) - (__VA_ARGS__)) < 1e-5)
#define CHECK_TYPE(T, ...) static_assert(is_same_v<T, remove_cv_t<decltype(__VA_ARGS__)>>, "")

__attribute__((noinline)) void note(device verdict &result, bool holds, int line) {
    result.checks++;
    if (!holds) {
        result.failed_lines[min(result.failures++, 29)] = line;
    }
}
