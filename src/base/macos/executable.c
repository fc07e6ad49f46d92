#include "base/platform.h"

#include <limits.h>
#include <mach-o/dyld.h>
#include <stdio.h>
#include <stdlib.h>

bool platform_executable(char *path, size_t capacity) {
    char started[PATH_MAX];
    char resolved[PATH_MAX];
    uint32_t room = sizeof started;
    return _NSGetExecutablePath(started, &room) == 0 && realpath(started, resolved) &&
           (size_t)snprintf(path, capacity, "%s", resolved) < capacity;
}
