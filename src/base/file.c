#include "base/file.h"

#include "base/host_memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16 };

static ingot_status system_failure(const char *verb, const char *path, int error) {
    ingot_status status = error == ENOENT ? INGOT_ERROR_NOT_FOUND : INGOT_ERROR_IO;
    return FAIL(status, "cannot %s %s: %s", verb, path, strerror(error));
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

/* These return 0 or an errno value. */

static int write_and_close(int descriptor, const char *data, size_t bytes) {
    int error = 0;
    while (bytes > 0 && !error) {
        ssize_t written = write(descriptor, data, bytes);
        if (written >= 0) {
            data += written;
            bytes -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    return close(descriptor) != 0 && !error ? errno : error;
}

static int write_beside(const struct stat *old, const void *data, size_t bytes, file_draft *draft) {
    static atomic_uint serial;
    text temporary = {0};
    int descriptor = -1;
    int error = draft->target ? EEXIST : errno;
    while (error == EEXIST) {
        temporary.length = 0;
        text_format(&temporary, "%s.%ld-%u.part", draft->target, (long)getpid(), serial++);
        descriptor = open(text_string(&temporary), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        error = descriptor < 0 ? errno : 0;
        error = temporary.failed && error ? ENOMEM : error;
    }
    if (error) {
        text_free(&temporary);
        return error;
    }
    draft->temporary = temporary.data;
    if (old) {
        fchmod(descriptor, old->st_mode & 0777);
    }
    return write_and_close(descriptor, data, bytes);
}

ingot_status file_draft_write(const char *path, const void *data, size_t bytes, file_draft *draft) {
    *draft = (file_draft){0};
    struct stat old;
    int error = 0;
    if (stat(path, &old) != 0) {
        draft->target = strdup(path);
        error = write_beside(NULL, data, bytes, draft);
    } else if (S_ISREG(old.st_mode)) {
        draft->target = realpath(path, NULL);
        error = write_beside(&old, data, bytes, draft);
    } else {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        error = descriptor < 0 ? errno : write_and_close(descriptor, data, bytes);
    }
    return error ? system_failure("write", path, error) : INGOT_OK;
}

ingot_status file_draft_finish(file_draft *draft, ingot_status status) {
    if (draft->temporary && status == INGOT_OK && rename(draft->temporary, draft->target) != 0) {
        status = system_failure("write", draft->target, errno);
    }
    if (draft->temporary && status != INGOT_OK) {
        unlink(draft->temporary);
    }
    free(draft->temporary);
    free(draft->target);
    *draft = (file_draft){0};
    return status;
}

ingot_status file_replace(const char *path, const void *data, size_t bytes) {
    file_draft draft;
    ingot_status status = file_draft_write(path, data, bytes, &draft);
    return file_draft_finish(&draft, status);
}
