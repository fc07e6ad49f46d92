/* The problems that the kernels solve. */
#ifndef INGOT_BENCH_KERNELS_CASES_H
#define INGOT_BENCH_KERNELS_CASES_H

#include <ingot/types.h>

typedef enum family { FAMILY_PLAIN, FAMILY_SYNCHRONISING, FAMILY_MATRICES } family;

typedef struct kernel_case {
    const char *name; /* of the kernel too */
    family family;
    uint32_t n;
    int64_t groups[2];
    int64_t group_size[2];
    ingot_type input_type; /* numbers from 0 to 1; bytes are an n x n rgba8unorm texture */
    bool counts;
    int64_t inputs;
    int64_t outputs;   /* floats, or else counts */
    double operations; /* 0 if it is bound by memory */
    double (*expected)(const struct kernel_case *self, int64_t output);
    void *input;
} kernel_case;

enum { CASE_COUNT = 12 };

/* Most have side x side elements. */
enum { SIDE_FOR_GPU = 8192, SIDE_FOR_CPU = 2048, SIDE_FOR_SIMULATOR = 256 };
void cases_list(int64_t side, kernel_case cases[CASE_COUNT]);

int64_t case_input_bytes(const kernel_case *self);
void case_draw_input(kernel_case *self);

/* Normwise, over a sample of the outputs. */
double case_error(const kernel_case *self, const void *output);

#endif
