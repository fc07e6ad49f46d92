/* Choosing the kernels. */
#include "base/status.h"
#include "base/thread.h"
#include "hostmath/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

/* The builtin also asks whether the system saves the registers. Not every compiler's knows F16C. */
static bool has_avx2(void) {
    unsigned words[4] = {0};
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) && (words[2] & bit_F16C);
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

static bool always(void) {
    return true;
}

/* The best first. */
static const instruction_set instruction_sets[] = {
#if defined(__x86_64__)
    {"avx512", has_avx512, &avx512_f32_kernels, &avx512_f64_kernels, &avx512_bf16_kernels},
    {"avx2", has_avx2, &avx2_f32_kernels, &avx2_f64_kernels, NULL},
#elif defined(__aarch64__)
    {"neon", always, &neon_f32_kernels, &neon_f64_kernels, NULL},
#endif
    {"portable", always, &portable_f32_kernels, &portable_f64_kernels, NULL},
};

ingot_status instruction_set_find(const char *name, const instruction_set **found) {
    char present[64] = "";
    for (int i = 0; i < COUNT_OF(instruction_sets); i++) {
        const instruction_set *set = &instruction_sets[i];
        if (!set->is_present()) {
            continue;
        }
        if (!name || !*name || strcmp(name, set->name) == 0) {
            *found = set;
            return INGOT_OK;
        }
        size_t used = strlen(present);
        (void)snprintf(present + used, sizeof present - used, "%s%s", used ? ", " : "", set->name);
    }
    return FAIL(INGOT_ERROR_UNSUPPORTED, "this processor has no instruction set \"%s\"; it has %s",
                name, present);
}

const char *instruction_set_name(const instruction_set *instructions) {
    return instructions->name;
}

static hostmath this_machine;

static void look_at_this_machine(void) {
    this_machine.caches = find_cache_sizes();
    (void)instruction_set_find(getenv("INGOT_CPU_ISA"), &this_machine.instructions);
}

ingot_status hostmath_init(thread_pool *pool, hostmath *host) {
    static once looking = ONCE_INIT;
    once_run(&looking, look_at_this_machine);
    *host = this_machine;
    host->pool = pool;
    if (host->instructions) {
        return INGOT_OK;
    }
    /* Once more, for this thread's message. */
    ingot_status status = instruction_set_find(getenv("INGOT_CPU_ISA"), &host->instructions);
    return status == INGOT_OK ? status : FAIL_IN(status, "INGOT_CPU_ISA");
}
