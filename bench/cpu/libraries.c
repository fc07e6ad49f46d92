#include "libraries.h"

#include "common/bench.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file that `variable` names, or else the one at `beside` in this program's folder. */
static void *open_library(const char *variable, const char *beside) {
    char path[PATH_MAX] = "";
    char resolved[PATH_MAX];
    const char *chosen = getenv(variable);
    if (!chosen && readlink("/proc/self/exe", path, sizeof path - 64) > 0) {
        (void)snprintf(strrchr(path, '/') + 1, 64, "%s", beside);
    }
    if (!chosen && !realpath(path, resolved)) {
        return NULL;
    }
    void *handle = dlopen(chosen ? chosen : resolved, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        bench_fail("%s", dlerror());
    }
    return handle;
}

/* SciPy's builds of OpenBLAS put a prefix on every name. */
static void find_function(void *handle, const char *first, const char *rest, void *slot) {
    char name[64];
    (void)snprintf(name, sizeof name, "scipy_%s%s", first, rest);
    void *function = dlsym(handle, name);
    function = function ? function : dlsym(handle, name + strlen("scipy_"));
    if (!function) {
        bench_fail("%s", dlerror());
    }
    memcpy(slot, (const void *)&function, sizeof function);
}

static routines find_routines(void *handle, const char *letter) {
    routines found;
    find_function(handle, letter, "gemm_", (void *)&found.gemm);
    find_function(handle, letter, "gemv_", (void *)&found.gemv);
    find_function(handle, letter, "syrk_", (void *)&found.syrk);
    find_function(handle, letter, "trsm_", (void *)&found.trsm);
    find_function(handle, letter, "potrf_", (void *)&found.potrf);
    find_function(handle, letter, "potrs_", (void *)&found.potrs);
    return found;
}

static library library_of(const char *name, void *handle) {
    return (library){name, find_routines(handle, "s"), find_routines(handle, "d")};
}

/* Whether OpenBLAS's kernels of that name use this processor's widest vectors. */
static bool is_current_kernel(const char *kernel) {
#ifdef __x86_64__
    bool wide = strcasestr("SkylakeX Cooperlake SapphireRapids", kernel);
    if (__builtin_cpu_supports("avx512vl")) {
        return wide;
    }
    return !__builtin_cpu_supports("avx2") || strcasestr("Haswell Zen Excavator", kernel);
#else
    return kernel != NULL;
#endif
}

static void describe_openblas(void *handle) {
    const char *(*configuration)(void);
    const char *(*kernel)(void);
    find_function(handle, "openblas_", "get_config", (void *)&configuration);
    find_function(handle, "openblas_", "get_corename", (void *)&kernel);
    printf("%s; it chose the kernels for %s\n", configuration(), kernel());
    if (!is_current_kernel(kernel())) {
        bench_fail("those are for an older instruction set than this processor's: unset "
                   "OPENBLAS_CORETYPE, or run bench/cpu/install_peers.sh for a current OpenBLAS");
    }
}

static void describe_mkl(void *handle) {
    const char *const limits[] = {"MKL_ENABLE_INSTRUCTIONS", "MKL_CBWR", "MKL_DEBUG_CPU_TYPE"};
    for (int i = 0; i < COUNT_OF(limits); i++) {
        if (getenv(limits[i])) {
            bench_fail("%s may hold MKL to an older instruction set: unset it", limits[i]);
        }
    }
    void (*version)(char *, int);
    char line[256] = "";
    find_function(handle, "MKL_", "Get_Version_String", (void *)&version);
    version(line, sizeof line - 1);
    printf("%s\n", line);
}

int libraries_open(int threads, library libraries[MOST_LIBRARIES]) {
    char number[16];
    (void)snprintf(number, sizeof number, "%d", threads);
    setenv("INGOT_THREADS", number, 1);
    setenv("OPENBLAS_NUM_THREADS", number, 1);
    setenv("MKL_NUM_THREADS", number, 1);
    setenv("INGOT_DEVICE", "cpu", 1);

    int count = 0;
    void *ingot = open_library("INGOT_BENCH_BLAS", "libingot_blas.so");
    if (!ingot) {
        bench_fail("libingot_blas.so is not beside this program");
    }
    libraries[count++] = library_of("Ingot", ingot);
    if (bench.no_peer || bench.list) {
        return count;
    }
    void *openblas = open_library("INGOT_BENCH_OPENBLAS", "peers/openblas.so");
    void *mkl = open_library("INGOT_BENCH_MKL", "peers/mkl.so");
    if (!openblas || !mkl) {
        printf("bench/cpu/install_peers.sh BUILD_FOLDER installs a current OpenBLAS and MKL\n");
    }
    openblas = openblas ? openblas : dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (openblas) {
        describe_openblas(openblas);
        libraries[count++] = library_of("OpenBLAS", openblas);
    }
    if (mkl) {
        describe_mkl(mkl);
        libraries[count++] = library_of("MKL", mkl);
    }
    return count;
}
