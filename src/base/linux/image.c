/* An image is loaded from a file in memory. */
#include "base/shared_object.h"

#include "base/status.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fill_file(int descriptor, const void *image, size_t bytes) {
    if (ftruncate(descriptor, (off_t)bytes) != 0) {
        return false;
    }
    void *view = mmap(NULL, bytes, PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (view == MAP_FAILED) {
        return false;
    }
    memcpy(view, image, bytes);
    munmap(view, bytes);
    return true;
}

/* The loader hands back an old object for a path that it has seen, and descriptors are reused. So
 * each path spells the file's inode in components that lead nowhere: a count of loads would not do,
 * since a process may hold several copies of this library. The process is named by its number so
 * that a debugger, which opens the same path, does not open a descriptor of its own. */
static void spell_unique_path(int descriptor, ino_t inode, text *path) {
    char process[32] = "";
    bool numbered = readlink("/proc/self", process, sizeof process - 1) > 0;
    text_format(path, "/proc/%s/fd/", numbered ? process : "self");
    for (ino_t bits = inode; bits > 0; bits >>= 1) {
        text_add(path, bits & 1 ? "./" : "/");
    }
    text_format(path, "%d", descriptor);
}

ingot_status shared_object_load(const void *image, size_t bytes, shared_object **object) {
    ingot_status status = INGOT_OK;
    text path = {0};
    struct stat file;
    int descriptor = memfd_create("ingot-kernel", MFD_CLOEXEC);
    if (descriptor < 0 || !fill_file(descriptor, image, bytes) || fstat(descriptor, &file) != 0) {
        status = FAIL(errno == ENOMEM ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_ERROR_IO,
                      "cannot make a file in memory: %s", strerror(errno));
    } else {
        spell_unique_path(descriptor, file.st_ino, &path);
        status = text_status(&path);
    }
    if (status == INGOT_OK && shared_object_open(path.data, object) != INGOT_OK) {
        status = FAIL_IN(INGOT_ERROR_DEVICE, "cannot load native code");
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    text_free(&path);
    return status;
}
