#include "base/platform.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char platform_cache_folder[] = ".cache";

char **platform_environment(void) {
    return environ;
}

int platform_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC);
}

int64_t platform_available_memory(void) {
    static const char label[] = "MemAvailable:";
    int64_t available = -1;
    text report = {0};
    if (file_read("/proc/meminfo", 1 << 20, &report) == INGOT_OK) {
        const char *line = strstr(text_string(&report), label);
        if (line) {
            available = strtoll(line + strlen(label), NULL, 10) * 1024;
        }
    }
    text_free(&report);
    return available;
}

void *platform_map_aliasable(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Moving no bytes of a shared mapping leaves it in place, and maps its pages again. */
bool platform_alias(void *pages, size_t bytes, void *target) {
    return mremap(pages, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, target) != MAP_FAILED;
}
