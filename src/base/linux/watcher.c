#include "base/watcher.h"

#include "base/integer.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux's interface, as far as Debian 12's headers lack it. */
typedef struct scan_request {
    uint64_t size;
    uint64_t flags;
    uint64_t start;
    uint64_t end;
    uint64_t walk_end;
    uint64_t runs;
    uint64_t run_count;
    uint64_t max_pages;
    uint64_t category_inverted;
    uint64_t category_mask;
    uint64_t category_anyof_mask;
    uint64_t return_mask;
} scan_request;

typedef struct scan_run {
    uint64_t start;
    uint64_t end;
    uint64_t categories;
} scan_run;

#define IOCTL_PAGEMAP_SCAN _IOWR('f', 16, scan_request)
#define IOCTL_NEW_USERFAULTFD _IO(0xAA, 0x00)

enum {
    FEATURE_WP_SHMEM = 1 << 12,
    FEATURE_WP_UNPOPULATED = 1 << 13, /* of the release that added CONTINUE_PROTECTED */
    FEATURE_WP_ASYNC = 1 << 15,
    CONTINUE_PROTECTED = 1 << 1,
    SCAN_PROTECT_MATCHING = 1 << 0,
    SCAN_CHECK_ASYNC = 1 << 1,
    CATEGORY_WRITTEN = 1 << 1
};

static int open_faults(watch_kind kind) {
    int flags = O_CLOEXEC | O_NONBLOCK | (kind == WATCH_FAULTS ? 0 : UFFD_USER_MODE_ONLY);
    int faults = (int)syscall(SYS_userfaultfd, flags);
    if (faults < 0 && errno == EPERM) {
        int device = open("/dev/userfaultfd", O_RDWR | O_CLOEXEC);
        if (device >= 0) {
            faults = ioctl(device, IOCTL_NEW_USERFAULTFD, flags);
            close(device);
        }
        errno = EPERM;
    }
    return faults;
}

static ingot_status negotiate(watcher *self) {
    bool writes = self->kind == WATCH_WRITES;
    if (self->faults < 0) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "userfaultfd: %s", strerror(errno));
    }
    struct uffdio_api api = {
        .api = UFFD_API,
        .features =
            FEATURE_WP_SHMEM | FEATURE_WP_UNPOPULATED |
            (writes ? FEATURE_WP_ASYNC : UFFD_FEATURE_MISSING_SHMEM | UFFD_FEATURE_MINOR_SHMEM)};
    if (ioctl(self->faults, UFFDIO_API, &api) != 0) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "it needs Linux %s", writes ? "6.7" : "6.4");
    }
    self->helper =
        writes ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : eventfd(0, EFD_CLOEXEC);
    if (self->helper < 0) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "%s: %s", writes ? "/proc/self/pagemap" : "eventfd",
                    strerror(errno));
    }
    return INGOT_OK;
}

ingot_status watcher_open(watch_kind kind, watcher *self) {
    *self = (watcher){.kind = kind, .faults = open_faults(kind), .helper = -1};
    ingot_status status = negotiate(self);
    if (status != INGOT_OK) {
        watcher_close(self);
    }
    return status;
}

void watcher_close(watcher *self) {
    if (self->faults >= 0) {
        close(self->faults);
    }
    if (self->helper >= 0) {
        close(self->helper);
    }
}

static char *map_aligned(int file, size_t bytes, size_t alignment) {
    char *room = mmap(NULL, bytes + alignment, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED) {
        return NULL;
    }
    size_t before = -(uintptr_t)room & (alignment - 1);
    char *start = room + before;
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) {
        munmap(room, bytes + alignment);
        return NULL;
    }
    munmap(room, before);
    munmap(start + bytes, alignment - before);
    /* A child's writes would reach the parent's memory unseen. */
    madvise(start, bytes, MADV_DONTFORK);
    return start;
}

static struct uffdio_range range_of(const watched_block *block, int64_t begin, int64_t end) {
    return (struct uffdio_range){(uintptr_t)(block->view + begin), (uint64_t)(end - begin)};
}

static bool start_watching(const watcher *self, const watched_block *block) {
    struct uffdio_register registration = {range_of(block, 0, block->bytes),
                                           .mode = UFFDIO_REGISTER_MODE_WP};
    if (self->kind != WATCH_WRITES) {
        registration.mode |= UFFDIO_REGISTER_MODE_MISSING | UFFDIO_REGISTER_MODE_MINOR;
    }
    struct uffdio_writeprotect protection = {registration.range, UFFDIO_WRITEPROTECT_MODE_WP};
    return ioctl(self->faults, UFFDIO_REGISTER, &registration) == 0 &&
           (self->kind != WATCH_WRITES ||
            ioctl(self->faults, UFFDIO_WRITEPROTECT, &protection) == 0);
}

ingot_status watcher_map(const watcher *self, int64_t bytes, int64_t alignment,
                         watched_block *block) {
    *block = (watched_block){.bytes = round_up(bytes, WATCH_GRANULE)};
    int file = memfd_create("ingot-shared", MFD_CLOEXEC);
    if (file >= 0 && ftruncate(file, block->bytes) == 0) {
        block->view =
            map_aligned(file, (size_t)block->bytes, (size_t)max_i64(alignment, WATCH_GRANULE));
        block->alias = map_aligned(file, (size_t)block->bytes, WATCH_GRANULE);
    }
    ingot_status status = INGOT_OK;
    if (!block->view || !block->alias || !start_watching(self, block)) {
        status = FAIL(INGOT_ERROR_OUT_OF_MEMORY, "cannot watch %" PRId64 " bytes: %s", bytes,
                      strerror(errno));
        watcher_unmap(block);
    }
    if (file >= 0) {
        close(file);
    }
    return status;
}

void watcher_unmap(watched_block *block) {
    if (block->view) {
        munmap(block->view, (size_t)block->bytes);
    }
    if (block->alias) {
        munmap(block->alias, (size_t)block->bytes);
    }
    *block = (watched_block){0};
}

ingot_status watcher_take_written(const watcher *self, const watched_block *block, int64_t begin,
                                  int64_t end, written_run *report, void *context) {
    scan_run runs[128] = {0};
    uintptr_t view = (uintptr_t)block->view;
    scan_request request = {.size = sizeof request,
                            .flags = SCAN_PROTECT_MATCHING | SCAN_CHECK_ASYNC,
                            .start = view + (uint64_t)begin,
                            .end = view + (uint64_t)end,
                            .runs = (uintptr_t)runs,
                            .run_count = COUNT_OF(runs),
                            .category_mask = CATEGORY_WRITTEN,
                            .return_mask = CATEGORY_WRITTEN};
    for (; request.start < request.end; request.start = request.walk_end) {
        int count = ioctl(self->helper, IOCTL_PAGEMAP_SCAN, &request);
        if (count < 0) {
            return FAIL(INGOT_ERROR_IO, "cannot find the written pages: %s", strerror(errno));
        }
        for (int i = 0; i < count; i++) {
            report(context, (int64_t)(runs[i].start - view), (int64_t)(runs[i].end - view));
        }
    }
    return INGOT_OK;
}

bool watcher_next_fault(const watcher *self, page_fault *fault) {
    struct pollfd sources[] = {{.fd = self->faults, .events = POLLIN},
                               {.fd = self->helper, .events = POLLIN}};
    struct uffd_msg message;
    while (read(self->faults, &message, sizeof message) != sizeof message) {
        if (poll(sources, COUNT_OF(sources), -1) > 0 && sources[1].revents) {
            return false;
        }
    }
    *fault = (page_fault){.address = message.arg.pagefault.address,
                          .write = message.arg.pagefault.flags & UFFD_PAGEFAULT_FLAG_WRITE,
                          .present = message.arg.pagefault.flags & UFFD_PAGEFAULT_FLAG_WP};
    return true;
}

void watcher_interrupt(const watcher *self) {
    eventfd_write(self->helper, 1);
}

void watcher_show(const watcher *self, const watched_block *block, int64_t begin, int64_t end,
                  bool writable) {
    /* Only a page that the file already has can be shown. */
    madvise(block->alias + begin, (size_t)(end - begin), MADV_POPULATE_WRITE);
    int64_t page = sysconf(_SC_PAGESIZE);
    for (int64_t next = begin; next < end;) {
        struct uffdio_continue request = {range_of(block, next, end),
                                          .mode = UFFDIO_CONTINUE_MODE_DONTWAKE |
                                                  (writable ? 0 : CONTINUE_PROTECTED)};
        ioctl(self->faults, UFFDIO_CONTINUE, &request);
        /* It stops at a page that is shown already. */
        next += request.mapped > 0 ? request.mapped : page;
    }
    struct uffdio_range range = range_of(block, begin, end);
    ioctl(self->faults, UFFDIO_WAKE, &range);
}

void watcher_protect(const watcher *self, const watched_block *block, int64_t begin, int64_t end,
                     bool writable) {
    struct uffdio_writeprotect request = {range_of(block, begin, end),
                                          writable ? 0 : UFFDIO_WRITEPROTECT_MODE_WP};
    ioctl(self->faults, UFFDIO_WRITEPROTECT, &request);
}

void watcher_release(const watcher *self, uintptr_t address) {
    struct uffdio_range range = {address - (address % WATCH_GRANULE), WATCH_GRANULE};
    ioctl(self->faults, UFFDIO_WAKE, &range);
}

void watcher_hide(const watched_block *block, int64_t begin, int64_t end) {
    madvise(block->view + begin, (size_t)(end - begin), MADV_DONTNEED);
}
