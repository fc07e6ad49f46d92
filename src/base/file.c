#include "base/file.h"

#include "base/folder.h"
#include "base/host_memory.h"
#include "base/platform.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16, FOR_ALL = 0666, FOR_OWNER = 0600 };

static ingot_status system_failure(const char *verb, const char *path, int error) {
    ingot_status status = error == ENOMEM ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_ERROR_IO;
    return FAIL(error == ENOENT ? INGOT_ERROR_NOT_FOUND : status, "cannot %s %s: %s", verb, path,
                strerror(error));
}

static ingot_status read_all(int descriptor, const char *path, size_t limit, text *contents) {
    struct stat facts;
    size_t expected = fstat(descriptor, &facts) == 0 ? (size_t)facts.st_size : 0;
    size_t total = 0;
    while (expected <= limit && total <= limit) {
        size_t step = total < expected ? expected - total : READ_STEP;
        char *room = text_reserve(contents, total < expected ? step + READ_STEP : step);
        if (!room) {
            return FAIL_NO_MEMORY(path);
        }
        host_memory_expect_writes(room, step);
        ssize_t got = read(descriptor, room, step);
        if (got == 0) {
            return INGOT_OK;
        }
        if (got > 0) {
            text_advance(contents, (size_t)got);
            total += (size_t)got;
        } else if (errno != EINTR) {
            return system_failure("read", path, errno);
        }
    }
    return FAIL(INGOT_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
}

ingot_status file_read(const char *path, size_t limit, text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return system_failure("read", path, errno);
    }
    ingot_status status = read_all(descriptor, path, limit, contents);
    close(descriptor);
    return status;
}

/* It is the open file that is looked at, so nothing can take its place in between. */
ingot_status file_read_private(const char *path, size_t limit, text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) {
        return system_failure("read", path, errno);
    }
    struct stat facts;
    bool is_private = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
                      facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    ingot_status status = is_private
                              ? read_all(descriptor, path, limit, contents)
                              : FAIL(INGOT_ERROR_IO, "%s is not a file of this user alone", path);
    close(descriptor);
    return status;
}

/* These return 0 or an errno value. */

static int write_all(int descriptor, const char *data, size_t bytes) {
    while (bytes > 0) {
        ssize_t written = write(descriptor, data, bytes);
        if (written >= 0) {
            data += written;
            bytes -= (size_t)written;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static int write_and_close(int descriptor, const void *data, size_t bytes) {
    int error = descriptor < 0 ? errno : write_all(descriptor, data, bytes);
    return descriptor >= 0 && close(descriptor) != 0 && !error ? errno : error;
}

static int set_target(file_draft *draft, const char *path) {
    return snprintf(draft->target, PATH_MAX, "%s", path) < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Of the target's path, with the last slash. */
static int folder_length(const file_draft *draft) {
    const char *slash = strrchr(draft->target, '/');
    return slash ? (int)(slash + 1 - draft->target) : 0;
}

/* Gives the draft a free name beside its target, and creates the file unless it is open. */
static int take_name(file_draft *draft, mode_t mode) {
    static atomic_uint serial;
    int error = EEXIST;
    while (error == EEXIST) {
        if (snprintf(draft->temporary, PATH_MAX, "%.*s" TEMPORARY_PREFIX "%ld-%06x",
                     folder_length(draft), draft->target, (long)getpid(),
                     serial++ & 0xFFFFFFU) >= PATH_MAX) {
            return ENAMETOOLONG;
        }
        if (draft->is_open) {
            draft->is_named = platform_name_file(draft->descriptor, draft->temporary);
        } else {
            draft->descriptor =
                open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            draft->is_named = draft->is_open = draft->descriptor >= 0;
        }
        error = draft->is_named ? 0 : errno;
    }
    return error;
}

/* A file with no name goes with its process. Where there are none, a killed writer leaves its draft
 * behind, for folder_sweep(). */
static int open_draft(file_draft *draft, mode_t mode, bool sweeps) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(draft), draft->target);
    draft->descriptor = platform_create_unnamed(folder, mode);
    draft->is_open = draft->descriptor >= 0;
    if (!draft->is_open && sweeps) {
        folder_sweep(folder);
    }
    return draft->is_open ? 0 : take_name(draft, mode);
}

static int fill_draft(file_draft *draft, const void *data, size_t bytes) {
    /* A network's file system may not report that it is full until the file is closed. */
    draft->is_open = !draft->is_named;
    return draft->is_open ? write_all(draft->descriptor, data, bytes)
                          : write_and_close(draft->descriptor, data, bytes);
}

static int write_draft(const char *path, const void *data, size_t bytes, file_draft *draft) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), data, bytes);
    }
    int error = !exists ? set_target(draft, path) : realpath(path, draft->target) ? 0 : errno;
    error = error ? error : open_draft(draft, exists ? FOR_OWNER : FOR_ALL, true);
    if (!error && exists) {
        fchmod(draft->descriptor, old.st_mode & 0777);
    }
    return error ? error : fill_draft(draft, data, bytes);
}

static int put_in_place(file_draft *draft) {
    int error = draft->is_named ? 0 : take_name(draft, 0);
    return error || rename(draft->temporary, draft->target) == 0 ? error : errno;
}

ingot_status file_draft_write(const char *path, const void *data, size_t bytes, file_draft *draft) {
    *draft = (file_draft){0};
    int error = write_draft(path, data, bytes, draft);
    return error ? system_failure("write", path, error) : INGOT_OK;
}

ingot_status file_draft_finish(file_draft *draft, ingot_status status) {
    if (status == INGOT_OK && (draft->is_open || draft->is_named)) {
        int error = put_in_place(draft);
        status = error ? system_failure("write", draft->target, error) : INGOT_OK;
    }
    if (status != INGOT_OK && draft->is_named) {
        unlink(draft->temporary);
    }
    if (draft->is_open) {
        close(draft->descriptor);
    }
    draft->is_open = draft->is_named = false;
    return status;
}

ingot_status file_replace(const char *path, const void *data, size_t bytes) {
    file_draft draft;
    ingot_status status = file_draft_write(path, data, bytes, &draft);
    return file_draft_finish(&draft, status);
}

ingot_status file_replace_private(const char *path, const void *data, size_t bytes) {
    file_draft draft = {0};
    int error = set_target(&draft, path);
    error = error ? error : open_draft(&draft, FOR_OWNER, false);
    error = error ? error : fill_draft(&draft, data, bytes);
    return file_draft_finish(&draft, error ? system_failure("write", path, error) : INGOT_OK);
}

ingot_status file_create(const char *path, const void *data, size_t bytes) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FOR_OWNER);
    int error = write_and_close(descriptor, data, bytes);
    return error ? system_failure("write", path, error) : INGOT_OK;
}
