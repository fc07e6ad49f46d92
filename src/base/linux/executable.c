#include "base/platform.h"

#include <unistd.h>

bool platform_executable(char *path, size_t capacity) {
    ssize_t length = readlink("/proc/self/exe", path, capacity);
    if (length <= 0 || (size_t)length == capacity) {
        return false;
    }
    path[length] = '\0';
    return true;
}
