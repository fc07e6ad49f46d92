/* The processor, as sysctl describes it. Level 0 is the performance cores. */
#include "base/caches.h"
#include "base/integer.h"
#include "base/pool.h"
#include "base/processor_name.h"

#include <stdio.h>
#include <sys/sysctl.h>
#include <unistd.h>

/* Some have 32 bits and some 64, and every Mac is little-endian. */
static int64_t number_named(const char *name, int64_t fallback) {
    int64_t number = 0;
    size_t bytes = sizeof number;
    return sysctlbyname(name, &number, &bytes, NULL, 0) == 0 && number > 0 ? number : fallback;
}

cache_sizes find_cache_sizes(void) {
    int64_t level1 = number_named("hw.l1dcachesize", 32 << 10);
    int64_t level2 = number_named("hw.l2cachesize", 512 << 10);
    return (cache_sizes){.level1 = number_named("hw.perflevel0.l1dcachesize", level1),
                         .level2 = number_named("hw.perflevel0.l2cachesize", level2) /
                                   number_named("hw.perflevel0.cpusperl2", 1)};
}

int processor_count(void) {
    return (int)max_i64(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

void processor_name(char *name, size_t capacity) {
    size_t bytes = capacity;
    if (sysctlbyname("machdep.cpu.brand_string", name, &bytes, NULL, 0) != 0) {
        snprintf(name, capacity, "processor");
    }
}
