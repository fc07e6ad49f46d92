#include "disk.h"

#include "wrap.h"

#include "base/folder.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

disk_state disk;

static bool refuses(const char *path) {
    if (!disk.is_limited || (disk.part && !strstr(path, disk.part)) || disk.steps++ < disk.limit) {
        return false;
    }
    if (!disk.error) {
        raise(SIGKILL);
    }
    errno = disk.error;
    return true;
}

/* Gives how many of the bytes go through, or -1. A write that is cut short has the next one fail.
 */
static ssize_t allowance(int descriptor, size_t bytes) {
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (!disk.is_limited || readlink(link, path, sizeof path - 1) <= 0) {
        return (ssize_t)bytes;
    }
    if (refuses(path)) {
        return -1;
    }
    bool counts = !disk.part || strstr(path, disk.part);
    return (ssize_t)(counts && disk.steps++ >= disk.limit ? (bytes + 1) / 2 : bytes);
}

WRAP(ssize_t, write, int descriptor, const void *data, size_t bytes) {
    ssize_t allowed = allowance(descriptor, bytes);
    return allowed < 0 ? -1 : real_write(descriptor, data, (size_t)allowed);
}

/* Writing over what a file has needs no more room. */
WRAP(ssize_t, pwrite, int descriptor, const void *data, size_t bytes, off_t offset) {
    struct stat facts;
    bool grows = fstat(descriptor, &facts) != 0 || offset + (off_t)bytes > facts.st_size;
    ssize_t allowed = grows ? allowance(descriptor, bytes) : (ssize_t)bytes;
    return allowed < 0 ? -1 : real_pwrite(descriptor, data, (size_t)allowed, offset);
}

WRAP(int, mkdir, const char *path, mode_t mode) {
    return refuses(path) ? -1 : real_mkdir(path, mode);
}

WRAP(char *, mkdtemp, char *path) {
    return refuses(path) ? NULL : real_mkdtemp(path);
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return refuses(to) ? -1 : real_linkat(from_folder, from, to_folder, to, flags);
}

WRAP(int, rename, const char *from, const char *to) {
    return refuses(to) ? -1 : real_rename(from, to);
}

WRAP(int, platform_create_unnamed, const char *folder, mode_t mode) {
    return disk.has_no_unnamed_files ? -1 : real_platform_create_unnamed(folder, mode);
}

static void count_entry(void *total, const char *name) {
    (void)name;
    ++*(int64_t *)total;
}

int64_t entry_count(const char *folder) {
    int64_t total = 0;
    folder_list(folder, count_entry, &total);
    return total;
}
