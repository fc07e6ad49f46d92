#include "base/platform.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

const char platform_cache_folder[] = ".cache";

char **platform_environment(void) {
    return environ;
}

int platform_pipe(int ends[2]) {
    return pipe2(ends, O_CLOEXEC);
}

void platform_limit_child(pid_t child, double seconds) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_CPU, &limit) == 0 && seconds < (double)limit.rlim_cur) {
        limit.rlim_cur = limit.rlim_max = (rlim_t)seconds;
        prlimit(child, RLIMIT_CPU, &limit, NULL);
    }
}

/* Without privileges, such a file can be named only through /proc. */
int platform_create_unnamed(const char *folder, mode_t mode) {
    bool can_be_named = access("/proc/self/fd", X_OK) == 0;
    return can_be_named ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode) : -1;
}

bool platform_name_file(int descriptor, const char *path) {
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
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
