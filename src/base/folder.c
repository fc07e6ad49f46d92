#include "base/folder.h"

#include "base/platform.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int64_t nanoseconds(struct timespec moment) {
    /* Unsigned, since a file may carry any date. */
    return (int64_t)(((uint64_t)moment.tv_sec * 1000000000U) + (uint64_t)moment.tv_nsec);
}

bool file_look(const char *path, file_facts *facts) {
    struct stat found;
    if (stat(path, &found) != 0) {
        return false;
    }
    *facts = (file_facts){.is_folder = S_ISDIR(found.st_mode),
                          .bytes = found.st_size,
                          .modified = nanoseconds(found.PLATFORM_MODIFIED)};
    return true;
}

int64_t file_time_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

void file_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

void file_remove(const char *path) {
    unlink(path);
}

ingot_status path_absolute(const char *path, text *absolute) {
    if (path[0] != '/') {
        char current[PATH_MAX];
        if (!getcwd(current, sizeof current)) {
            return FAIL(INGOT_ERROR_IO, "cannot find the current folder: %s", strerror(errno));
        }
        text_format(absolute, "%s/", current);
    }
    text_add(absolute, path);
    return text_status(absolute);
}

bool path_resolve(const char *path, text *resolved) {
    char found[PATH_MAX];
    if (!realpath(path, found)) {
        return false;
    }
    text_add(resolved, found);
    return true;
}

ingot_status folder_create(const char *path) {
    char partial[PATH_MAX];
    size_t length = strlen(path);
    int error = length < sizeof partial ? 0 : ENAMETOOLONG;
    file_facts facts;
    for (size_t end = 1; !error && end <= length; end++) {
        if (end == length || path[end] == '/') {
            memcpy(partial, path, end);
            partial[end] = '\0';
            bool there = file_look(partial, &facts) || mkdir(partial, 0700) == 0;
            error = there || errno == EEXIST ? 0 : errno;
        }
    }
    return error ? FAIL(INGOT_ERROR_IO, "cannot create %s: %s", path, strerror(error)) : INGOT_OK;
}

bool folder_is_private(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
           (found.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

const char *folder_for_temporaries(void) {
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

ingot_status folder_create_temporary(text *path) {
    const char *parent = folder_for_temporaries();
    size_t start = path->length;
    TRY(path_absolute(parent, path));
    text_format(path, "/" TEMPORARY_PREFIX "%ld-XXXXXX", (long)getpid());
    TRY(text_status(path));
    if (!mkdtemp(path->data + start)) {
        return FAIL(INGOT_ERROR_IO, "cannot create a temporary folder in %s: %s", parent,
                    strerror(errno));
    }
    return INGOT_OK;
}

bool folder_for_caches(text *path) {
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && chosen[0] == '/') {
        text_add(path, chosen);
        return true;
    }
    if (home && home[0] == '/') {
        text_format(path, "%s/%s", home, platform_cache_folder);
        return true;
    }
    return false;
}

void folder_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return;
    }
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            visit(context, entry->d_name);
        }
    }
    closedir(folder);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* 0 if the name is not a temporary's. */
static pid_t maker_of(const char *name) {
    if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) != 0) {
        return 0;
    }
    const char *number = name + strlen(TEMPORARY_PREFIX);
    size_t digits = strspn(number, "0123456789");
    bool fits =
        digits < 10 && number[digits] == '-' && strlen(number + digits) == strlen("-XXXXXX");
    return fits ? (pid_t)strtol(number, NULL, 10) : 0;
}

/* The number does not tell alone: its process may be at work in another container or on another
 * machine, or it may have been given out again. */
static void remove_if_abandoned(void *folder, const char *name) {
    enum { SECONDS_IF_GONE = 10 * 60, SECONDS_IF_RUNNING = 7 * 24 * 60 * 60 };
    pid_t maker = maker_of(name);
    char path[PATH_MAX];
    struct stat found;
    if (maker == 0 || snprintf(path, PATH_MAX, "%s/%s", (const char *)folder, name) >= PATH_MAX ||
        lstat(path, &found) != 0 || found.st_uid != geteuid()) {
        return;
    }
    if (found.st_mtime < time(NULL) - (kill(maker, 0) ? SECONDS_IF_GONE : SECONDS_IF_RUNNING)) {
        folder_remove(path);
    }
}

void folder_sweep(const char *path) {
    folder_list(path, remove_if_abandoned, (void *)path);
}
