#include "raw.h"

#include "common/bench.h"

#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

static const char KERNEL[] = ".version 7.0\n"
                             ".target sm_80\n"
                             ".address_size 64\n"
                             ".visible .entry bump(.param .u64 count, .param .u32 step) {\n"
                             "  .reg .u64 address; .reg .u32 sum, term;\n"
                             "  ld.param.u64 address, [count];\n"
                             "  ld.param.u32 term, [step];\n"
                             "  ld.global.u32 sum, [address];\n"
                             "  add.u32 sum, sum, term;\n"
                             "  st.global.u32 [address], sum;\n"
                             "}\n";

static void *driver;
static CUfunction kernel;
static CUstream stream;
static CUgraphExec graph;

static void check(CUresult result, const char *name) {
    if (result != CUDA_SUCCESS) {
        bench_fail("%s failed with error %d", name, (int)result);
    }
}

static void look_up(const char *name, void *slot) {
    void *address = dlsym(driver, name);
    if (!address) {
        bench_fail("the driver has no %s", name);
    }
    memcpy(slot, (void *)&address, sizeof address);
}

/* Each place looks its function up once, by the versioned name that cuda.h gives it. */
#define SPELL(name) #name
#define CALL(name, ...)                               \
    do {                                              \
        static __typeof__(name) *function_;           \
        if (!function_) {                             \
            look_up(SPELL(name), (void *)&function_); \
        }                                             \
        check(function_(__VA_ARGS__), #name);         \
    } while (0)

void raw_open(void) {
    CUcontext context = NULL;
    CUmodule module = NULL;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CALL(cuDevicePrimaryCtxRetain, &context, 0);
    CALL(cuCtxSetCurrent, context);
    CALL(cuModuleLoadData, &module, KERNEL);
    CALL(cuModuleGetFunction, &kernel, module, "bump");
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
}

void raw_launch(uint64_t address, uint32_t step) {
    void *arguments[] = {&address, &step};
    CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL);
}

void raw_begin_graph(void) {
    CALL(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

void raw_end_graph(void) {
    CUgraph captured = NULL;
    CALL(cuStreamEndCapture, stream, &captured);
    CALL(cuGraphInstantiateWithFlags, &graph, captured, 0);
}

void raw_launch_graph(void) {
    CALL(cuGraphLaunch, graph, stream);
}

void raw_wait(void) {
    CALL(cuStreamSynchronize, stream);
}

double raw_download_seconds(uint64_t address, int64_t bytes) {
    double seconds[5];
    void *pinned = NULL;
    CALL(cuMemHostAlloc, &pinned, (size_t)bytes, 0);
    for (int i = 0; i < COUNT_OF(seconds); i++) {
        double start = bench_clock();
        CALL(cuMemcpyDtoH, pinned, address, (size_t)bytes);
        seconds[i] = bench_clock() - start;
    }
    CALL(cuMemFreeHost, pinned);
    return bench_median(seconds, COUNT_OF(seconds));
}
