/* The table of problems. */
#include "cuda/gpu.h"
#include "cuda/measure.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_CAPACITY = 256, RANDOM_SHAPES = 200, RANDOM_SEED = 2026 };

typedef struct section {
    const char *key;
    const char *title;
    const char *names[4]; /* {a,b} stands for each of a and b, as in a shell */
} section;

#define EACH_TRANSPOSE "{nn,nt,tn,tt}"

static const section sections[] = {
    {"f32-square",
     "f32 GEMM, square",
     {"gemm/f32/" EACH_TRANSPOSE "/{1024x1024x1024,2048x2048x2048,4096x4096x4096,8192x8192x8192}"}},
    {"f32-shapes",
     "f32 GEMM, other shapes",
     {"gemm/f32/nn/{256x256x256,512x512x512,4097x4095x4093,256x2304x768,256x768x3072}",
      "gemm/f32/nn/{256x50257x768,64x64x64/b48,1024x1024x64/b48,16x16x16/b65536}"}},
    {"f32-shapes-nt",
     "f32 GEMM, those shapes with B transposed",
     {"gemm/f32/nt/{256x256x256,512x512x512,4097x4095x4093,256x2304x768,256x768x3072}",
      "gemm/f32/nt/{256x50257x768,64x64x64/b48,1024x1024x64/b48,16x16x16/b65536}"}},
    {"half-square",
     "f16 and bf16 GEMM, square",
     {"gemm/{f16,bf16}/" EACH_TRANSPOSE "/{2048x2048x2048,4096x4096x4096,8192x8192x8192}"}},
    {"half-shapes",
     "f16 GEMM, unaligned shapes",
     {"gemm/f16/" EACH_TRANSPOSE "/{4097x4095x4093,256x50257x768}"}},
    {"precisions",
     "f64, tf32 and ieee GEMM",
     {"gemm/{f64,tf32,ieee}/" EACH_TRANSPOSE "/4096x4096x4096"}},
    {"gemv",
     "GEMV",
     {"gemv/{f32,f16}/{n,t}/"
      "{1024x1024,4096x4096,16384x16384,50257x768,1048576x32,32x1048576,4097x4095}"}},
    {"syrk", "SYRK", {"syrk/{f32,f64}/{lower,upper}/{1024x1024,4096x4096,8192x512}"}},
    {"f32-cholesky",
     "f32 Cholesky and one solve",
     {"cholesky+solve/f32/{lower,upper}/{64,256,1024,4096,8192,16384}"}},
    {"f64-cholesky",
     "f64 Cholesky and one solve",
     {"cholesky+solve/f64/{lower,upper}/{1024,2048,4096,8192,16384}"}},
    {"factor", "Cholesky alone", {"cholesky/{f32,f64}/lower/{1024,4096,8192}"}},
    {"batched-cholesky",
     "Batches of small Cholesky factors",
     {"cholesky/f32/{lower,upper}/{8,16,32,64,128}/b16384"}},
    {"trsm",
     "Triangular solves",
     {"trsm/f32/{lower,upper,lower-t,upper-t}/4096x{1,4096}", "trsm/f64/lower/4096x{1,4096}"}},
    {"data",
     "Squared-exponential covariance matrices, and positive ones",
     {"gemm/f32/nn/{1024x1024x1024,4096x4096x4096}/{covariance,sorted-covariance,positive}",
      "cholesky+solve/f32/lower/{1024,4096,8192}/{covariance,sorted-covariance}"}},
};

static void open_gpu(void) {
    if (!gpu_open()) {
        printf("Skipping the GPU's benchmark: %s\n", ingot_error_message());
        exit(EXIT_SUCCESS);
    }
    int versions[2][3] = {{0}};
    for (int part = MAJOR_VERSION; part <= PATCH_LEVEL; part++) {
        CHECK(cublasGetProperty((libraryPropertyType)part, &versions[0][part]));
        CHECK(cusolverGetProperty((libraryPropertyType)part, &versions[1][part]));
    }
    printf("Ingot %s, cuBLAS %d.%d.%d and cuSOLVER %d.%d.%d on %s\n", ingot_version(),
           versions[0][0], versions[0][1], versions[0][2], versions[1][0], versions[1][1],
           versions[1][2], ingot_device_describe(gpu.device)->description);
}

/* The patterns that have been run as rows of the table. */
static bool *pattern_is_row;

static void run_row(const char *name) {
    problem task;
    if (!problem_parse(name, &task)) {
        bench_fail("'%s' names no problem", name);
    }
    for (int index = 0; index < bench.pattern_count; index++) {
        pattern_is_row[index] |= strcmp(bench.patterns[index], name) == 0;
    }
    if (bench_selected(name)) {
        if (!gpu.device) {
            open_gpu();
        }
        measure(name, &task);
    }
}

static void run_each(const char *names) {
    const char *open = strchr(names, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        run_row(names);
        return;
    }
    for (const char *choice = open + 1; choice < close;) {
        int length = (int)strcspn(choice, ",}");
        char chosen[NAME_CAPACITY];
        snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(open - names), names, length, choice,
                 close + 1);
        run_each(chosen);
        choice += length + 1;
    }
}

/* From 16 to 8192, uniform in the logarithm. Half are multiples of 8, as real sizes often are. */
static int random_extent(uint64_t *state) {
    int extent = (int)exp2(4 + (9 * (double)(bench_random(state) >> 11) * 0x1p-53));
    return bench_random(state) % 2 ? extent : extent / 8 * 8;
}

static void run_random_shapes(void) {
    static const char *const types[] = {"f32", "f32", "f16", "bf16"};
    static const char *const transposes[] = {"nn", "nt", "tn", "tt"};
    uint64_t state = RANDOM_SEED;
    for (int shape = 0; shape < RANDOM_SHAPES; shape++) {
        const char *transpose = transposes[bench_random(&state) % COUNT_OF(transposes)];
        int m = random_extent(&state);
        int n = random_extent(&state);
        int k = random_extent(&state);
        char name[NAME_CAPACITY];
        snprintf(name, sizeof name, "gemm/%s/%s/%dx%dx%d", types[shape % COUNT_OF(types)],
                 transpose, m, n, k);
        run_row(name);
    }
}

int main(int argc, char **argv) {
    bench_start(argc, argv,
                "Times Ingot beside cuBLAS and cuSOLVER. A full name runs even if the table lacks "
                "it:\n" PROBLEM_NAMES);
    pattern_is_row = calloc((size_t)argc, sizeof *pattern_is_row);
    if (!pattern_is_row) {
        bench_fail("out of host memory");
    }
    for (const section *part = sections; part < sections + COUNT_OF(sections); part++) {
        bench_section(part->key, part->title);
        for (int index = 0; index < COUNT_OF(part->names) && part->names[index]; index++) {
            run_each(part->names[index]);
        }
    }
    bench_section("random", "GEMM, seeded random shapes");
    run_random_shapes();
    bench_section("named", "Named on the command line");
    for (int index = 0; index < bench.pattern_count; index++) {
        if (!pattern_is_row[index] && problem_parse(bench.patterns[index], &(problem){0})) {
            run_row(bench.patterns[index]);
        }
    }
    if (gpu.device) {
        gpu_close();
    }
    free(pattern_is_row);
    return bench_finish();
}
